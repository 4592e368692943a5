"""The grammar of expressions, and the rules on brackets. Precedence is Python's."""

from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from circuitnn.language.advice.pasting import pasting_hint
from circuitnn.language.advice.respelling import respelt
from circuitnn.language.constants import literal_value, member, sliced
from circuitnn.language.printing import NAME, QUOTED_NAME, unquote_name
from circuitnn.model import limits
from circuitnn.model.deadline import count_work
from circuitnn.model.errors import CircuitError
from circuitnn.model.expression import COMPARISONS, Node
from circuitnn.model.numbers import parse_number

# Keywords are only looked for where an operator fits, so a gate may be named `or` or `nand`.
_GRAMMAR = rf"""
?expression: either | either _IF either _ELSE expression -> choice
?either: exclusive | either OR exclusive -> binary
?exclusive: both | exclusive XOR both -> binary
?both: negation | both AND negation -> binary
?negation: comparison | NOT negation -> unary
?comparison: bit_or | comparison COMPARE bit_or -> binary
?bit_or: bit_xor | bit_or BAR bit_xor -> binary
?bit_xor: bit_and | bit_xor CARET bit_and -> binary
?bit_and: shift | bit_and AMPERSAND shift -> binary
?shift: sum | shift SHIFT sum -> binary
?sum: product | sum SIGN product -> binary
?product: factor | product TIMES factor -> binary
?factor: power | SIGN factor -> unary | TILDE factor -> unary
?power: atom | atom POWER factor -> binary
?atom: NAME -> name
     | NUMBER -> number
     | "(" expression ")" -> bracketed
     | NAME "(" [argument ("," argument)*] ")" -> call
     | atom "[" expression [":" expression] "]" -> index
     | atom MEMBER -> member
?argument: expression | NAME "=" expression -> keyword

NAME: /{NAME}|{QUOTED_NAME}/
NUMBER: /0[xXbB]\w+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?![\w.])/
NOT.2: /not(?=~|\s+[\w(~`])/i
OR.2: /or\b/i
XOR.2: /xor\b/i
AND.2: /and\b/i
_IF.2: /if\b/i
_ELSE.2: /else\b/i
SHIFT.2: /<<|>>/
COMPARE: /[=!<>]=|[<>]/
SIGN: /[+-]/
MEMBER: /\.{NAME}/
POWER.2: "**"
TIMES: /[*%]|\/\//
BAR: "|"
CARET: "^"
AMPERSAND: "&"
TILDE: "~"
%ignore /\s+/
"""

_BITWISE = {"&", "^", "|"}
_CHAINED = {"+", "*", "and", "xor", "or", *_BITWISE}
_OPERATOR_HINTS = {
    "&&": "Write & or 'and'.",
    "||": "Write | or 'or'.",
    "!": "Write ~ for NOT.",
    "'": "Write a'b + c as ~a & b | c, and a number as 0b0011, 0x3F or 10.",
    "[": "List a gate's inputs with no brackets, as in XOR(a, b).",
    "=>": "Write >= to compare, or IMPLY(p, q) for 'p implies q'.",
    "?": "Write 'x if s else y'.",
    "/": "Write // to divide by a constant, rounding down.",
    "{": "Write concat(a, b) to join values, and repeat(a, 4) for copies.",
    "=": "Write == to compare, and <= or >= with no space.",
    **dict.fromkeys(("->", "implies"), "Write IMPLY(p, q) for 'p implies q'."),
    "for": "A loop is a line of its own, 'for i in range(n):', with its entries below. For a sum of bits,"
    " write popcount(x).",
}


def _node(op: str, operands: list[Node], deeper: bool = False, **fields: Any) -> Node:
    nesting = max((operand.nesting for operand in operands), default=0) + deeper
    return Node(op, operands, nesting=_checked_nesting(nesting), **fields)


def _checked_nesting(nesting: int) -> int:
    if nesting > limits.EXPRESSION_NESTING:
        raise CircuitError(
            f"the expression is nested past the limit of {limits.EXPRESSION_NESTING} levels",
            hint="Name some of its parts as gates of their own.",
        )
    return nesting


def _is_bare(node: Node, ops: set[str]) -> bool:
    return node.op in ops and not node.bracketed


@v_args(inline=True)
class _NodeBuilder(Transformer[Token, Node]):
    def name(self, token: Token) -> Node:
        count_work(16)
        return Node("name", [], unquote_name(str(token)))

    def number(self, token: Token) -> Node:
        value = parse_number(token)
        return Node("number", [], str(token), value.numerator if value.denominator == 1 else value)

    def bracketed(self, inner: Node) -> Node:
        inner.bracketed = True
        inner.nesting = _checked_nesting(inner.nesting + 1)
        return inner

    def keyword(self, name: Token, value: Node) -> tuple[str, Node]:
        return unquote_name(str(name)), value

    def call(self, name: Token, *arguments: Node | tuple[str, Node] | None) -> Node:
        pairs = [(None, each) if isinstance(each, Node) else each for each in arguments if each is not None]
        keywords = tuple(keyword for keyword, _ in pairs)
        return _node(
            "call", [value for _, value in pairs], True, text=unquote_name(str(name)), keywords=keywords
        )

    def index(self, whole: Node, high: Node, low: Node | None) -> Node:
        bounds = [high] if low is None else [high, low]
        values = [value for value in map(literal_value, bounds) if value is not None]
        if len(values) == len(bounds):
            return sliced(whole, values[0], values[-1])
        return _node("index", [whole, *bounds], True)

    def member(self, whole: Node, token: Token) -> Node:
        return member(whole, token[1:])

    def choice(self, then: Node, condition: Node, otherwise: Node) -> Node:
        return _node("if", [then, condition, otherwise])

    def unary(self, token: Token, operand: Node) -> Node:
        op = token.lower()
        if op == "not" and _is_bare(operand, _BITWISE):
            raise CircuitError(
                f"'not' beside '{operand.op}' needs brackets",
                hint=f"Write (not a) {operand.op} b, or not (a {operand.op} b).",
            )
        return _node("neg" if op == "-" else op, [operand], True, bracketed=op == "+")

    def binary(self, left: Node, token: Token, right: Node) -> Node:
        count_work(16)
        op = token.lower()
        if op == "-":
            op, right = "+", _node("neg", [right])
        if op in COMPARISONS:
            _check_comparison(left, op, right)
        if op in _CHAINED and _is_bare(left, {op}):
            left.operands.append(right)
            left.nesting = max(left.nesting, right.nesting)
            return left
        return _node(op, [left, right], op == "**")


def _check_comparison(left: Node, op: str, right: Node) -> None:
    if _is_bare(left, COMPARISONS):
        raise CircuitError(
            "a chain of comparisons needs brackets", hint=f"Write (a {left.op} b) & (b {op} c)."
        )
    for side in (left, right):
        if _is_bare(side, _BITWISE):
            raise CircuitError(
                f"'{op}' beside '{side.op}' needs brackets",
                hint=f"Write (a {op} b) {side.op} c, or a {op} (b {side.op} c).",
            )


@cache
def _parser(with_division: bool) -> Lark:
    grammar = _GRAMMAR + '%extend TIMES: "/"' * with_division
    return Lark(grammar, start="expression", parser="lalr", transformer=_NodeBuilder())


def parse_tree(text: str, with_division: bool = False) -> Node:
    """Exact division is for constants, such as a threshold of `n / 2`."""
    try:
        root = _parser(with_division).parse(text)
    except UnexpectedInput as error:
        at_end = getattr(error, "token", None) is not None and error.token.type == "$END"  # type: ignore[attr-defined]
        raise _syntax_error(text, len(text) if at_end else error.pos_in_stream or 0) from None
    assert isinstance(root, Node)
    return root


def respelling(text: str) -> str:
    """The expression that text in another notation, such as Verilog's, stands for. Empty if there is none."""
    ours = respelt(text)
    try:
        _parser(False).parse(ours)
    except UnexpectedInput, CircuitError:
        return ""
    return ours if ours != text else ""


def _syntax_error(text: str, position: int) -> CircuitError:
    start = max(0, position - 50)
    excerpt = text[start : position + 30].replace("\n", " ")
    details = excerpt, " " * (position - start) + "^"
    if position == len(text):
        advice = "Close the bracket." if text.count("(") > text.count(")") else "Add what is missing."
        return CircuitError("the expression ends too early", hint=advice, details=details)
    cause = f"unexpected '{text[position]}' in the expression"
    if ours := respelling(text):
        return CircuitError(cause, hint=f"Write: {ours}", details=details)
    # The parser stops at a word, or at either character of an operator.
    word = text[position:].partition(" ")[0].lower()
    pairs = text[position : position + 2], text[max(0, position - 1) : position + 1]
    hints = (_OPERATOR_HINTS.get(each) for each in (word, *pairs, text[position]))
    known_hint = next(filter(None, hints), pasting_hint(text[position]))
    advice = known_hint or "Put an operator between values, as in 2*a. Put an unusual name in `backticks`."
    return CircuitError(cause, hint=advice, details=details)
