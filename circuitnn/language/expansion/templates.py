"""An expression with parameters and loop variables, as steps that build it for any of their values.

A part that holds only constants becomes a number. A choice on a constant becomes the chosen side, and the
other side is never looked at, so `c[i - 1] if i > 0 else 0` is sound.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

from circuitnn.language.constants import (
    BINARY,
    FUNCTIONS,
    OPERATORS,
    Constants,
    apply_operator,
    member,
    sliced,
)
from circuitnn.language.values import Rational
from circuitnn.model import limits
from circuitnn.model.expression import Node
from circuitnn.model.numbers import format_number

# It works on a stack of numbers and nodes, and may give a count of the steps after it to skip.
type Step = Callable[[list[Any], Constants], int | None]


class _Linear(NamedTuple):
    """`offset + Σ factor * variable`. Nearly every index is one, and it takes a single step."""

    offset: Rational
    factors: dict[str, Rational]

    def function(self) -> Callable[[Constants], Rational]:
        offset, terms = self.offset, list(self.factors.items())
        if len(terms) == 1:
            [(name, factor)] = terms
            return lambda values: offset + factor * values[name]
        return lambda values: sum([factor * values[name] for name, factor in terms], offset)


class _Bit(NamedTuple):
    bus: Node
    position: Callable[[Constants], Rational]

    def node(self, values: Constants) -> Node:
        index = self.position(values)
        if type(index) is int and 0 <= index < limits.GATES:
            return Node("slice", [], self.bus.text, 0, (index, index))
        return sliced(self.bus, index, index)


class _Part(NamedTuple):
    steps: list[Step]
    # An expression that needs no more gates than this one does for any values.
    least: Node
    # Whether its steps leave a number, and not a node.
    is_constant: bool = False
    # The part as it was written, if it holds no parameter and no loop variable.
    written: Node | None = None
    linear: _Linear | None = None
    # For one bit of a name, as in `g[i - 1]`.
    bit: _Bit | None = None


class ExpressionTemplate:
    """`uses` are the file's sub-circuits, whose names win over `min`, `max` and `abs`."""

    def __init__(
        self, root: Node, parameters: Constants, variables: Collection[str], uses: Collection[str]
    ) -> None:
        self.root = root
        self._parameters, self._variables, self._uses = parameters, variables, uses
        self._whole = root.fold(self._part)
        # Gives the expression for some values of the variables.
        self.node: Callable[[Constants], Node] = partial(_run, _node_steps(self._whole))
        if self._whole.bit:
            self.node = self._whole.bit.node
        elif root.op == "call" and not self._whole.is_constant and not root.port:
            self.node = _plain_call(root, [each.fold(self._part) for each in root.operands]) or self.node
        self.is_constant, self.least = self._whole.is_constant, self._whole.least

    def value(self, values: Constants) -> Rational:
        """For a template that `is_constant`."""
        result: Rational = _run(self._whole.steps, values)
        return result

    def _part(self, node: Node, operands: list[_Part]) -> _Part:
        if node.op == "number":
            return _linear_part(_Linear(node.value, {}), node)
        is_named = node.text in self._parameters or node.text in self._variables
        if is_named and node.op in ("name", "slice") and not operands:
            known = node.text in self._parameters
            name = _linear_part(
                _Linear(self._parameters[node.text], {}) if known else _Linear(0, {node.text: 1})
            )
            if node.op == "name":
                return name
            return _node_part(Node("slice", [], span=node.span), [name])
        written = node if all(operand.written for operand in operands) else None
        is_arithmetic = self._is_arithmetic(node) and all(operand.is_constant for operand in operands)
        if is_arithmetic and (linear := _linear(node, operands)):
            return _linear_part(linear, written)
        if node.op == "if" and operands[1].is_constant and (is_arithmetic or not written):
            return _choice(node, *operands)._replace(written=written)
        if is_arithmetic:
            steps = [step for operand in operands for step in operand.steps]
            return _Part([*steps, _operator_step(node)], _ZERO, True, written)
        if written:
            return _Part([_push(node)], node, written=node)
        if node.op == "index" and all(bound.is_constant for bound in operands[1:]):
            return _slice_part(operands[0], operands[1:])
        return _node_part(node, operands)

    def _is_arithmetic(self, node: Node) -> bool:
        if node.op == "call":
            is_plain = bool(node.operands) and not node.port and not any(node.keywords)
            return is_plain and node.text.lower() in FUNCTIONS and node.text not in self._uses
        return node.op in OPERATORS


_ZERO = Node("number", [], "0")


def _run(steps: list[Step], values: Constants) -> Any:
    stack: list[Any] = []
    skip: int | None = 0
    for step in steps:
        skip = skip - 1 if skip else step(stack, values)
    return stack[0]


def _push(item: Node) -> Step:
    return lambda stack, _: stack.append(item)


def _linear(node: Node, operands: list[_Part]) -> _Linear | None:
    terms = [operand.linear for operand in operands if operand.linear]
    varying = [term for term in terms if term.factors]
    if len(terms) < len(operands) or node.op not in ("+", "neg", "*"):
        return None
    if node.op == "+":
        factors: dict[str, Rational] = {}
        for term in varying:
            for name, factor in term.factors.items():
                factors[name] = factors.get(name, 0) + factor
        return _Linear(sum(term.offset for term in terms), factors)
    if len(varying) > 1:
        return None
    fixed = [term.offset for term in terms if not term.factors]
    scale = -(fixed or [1])[0] if node.op == "neg" else apply_operator(node, fixed)
    offset, factors = varying[0] if varying else (1, {})
    times = BINARY["*"]
    return _Linear(times(scale, offset), {name: times(scale, factor) for name, factor in factors.items()})


def _linear_part(linear: _Linear, written: Node | None = None) -> _Part:
    function = linear.function()
    return _Part([lambda stack, values: stack.append(function(values))], _ZERO, True, written, linear)


def _operator_step(node: Node) -> Step:
    count = len(node.operands)

    def step(stack: list[Any], _: Constants) -> None:
        stack[-count:] = [apply_operator(node, stack[-count:])]

    return step


def _choice(node: Node, then: _Part, condition: _Part, otherwise: _Part) -> _Part:
    is_constant = then.is_constant and otherwise.is_constant
    first, second = (side.steps if is_constant else _node_steps(side) for side in (then, otherwise))
    steps: list[Step] = [
        *condition.steps,
        lambda stack, _: 0 if stack.pop() else len(first) + 1,
        *first,
        lambda *_: len(second),
        *second,
    ]
    return _Part([*steps, _bracket] if node.bracketed and not is_constant else steps, _ZERO, is_constant)


def _bracket(stack: list[Any], _: Constants) -> None:
    """The chosen side keeps the brackets that stood around the choice."""
    if (node := stack[-1]).operands:
        stack[-1] = node.with_operands(node.operands)
        stack[-1].bracketed = True


def _slice_part(whole: _Part, bounds: list[_Part]) -> _Part:
    high, low = bounds[0].linear, bounds[-1].linear
    is_even = high and low and high.factors == low.factors
    width = int(high.offset - low.offset) + 1 if is_even and high and low else 1
    least = Node("slice", [], span=(min(max(width, 1), limits.BUS_BITS) - 1, 0))
    if len(bounds) == 1 and high and whole.written and whole.written.op == "name":
        bit = _Bit(whole.written, high.function())
        return _Part([lambda stack, values: stack.append(bit.node(values))], least, bit=bit)
    count = len(bounds)

    def pick(stack: list[Any], _: Constants) -> None:
        stack[-count - 1 :] = [sliced(stack[-count - 1], stack[-count], stack[-1])]

    least.operands = [whole.least]
    return _Part([*_node_steps(whole), *(step for bound in bounds for step in bound.steps), pick], least)


def _plain_call(call: Node, operands: list[_Part]) -> Callable[[Constants], Node] | None:
    """The fast path for `GATE(names and bits)`. Like the parser's, it gives a node with no nesting."""
    sources: list[Any] = [each.bit or each.written for each in operands]
    if not all(isinstance(each, _Bit) or (each and each.op == "name") for each in sources):
        return None

    def build(values: Constants) -> Node:
        nodes = [each.node(values) if type(each) is _Bit else each for each in sources]
        return Node("call", nodes, call.text, 0, (0, 0), call.keywords)

    return build


def _node_part(node: Node, operands: list[_Part]) -> _Part:
    count = len(operands)

    def rebuild(stack: list[Any], _: Constants) -> None:
        stack[-count:] = [
            member(stack[-1], node.text) if node.op == "member" else node.with_operands(stack[-count:])
        ]

    steps = [step for operand in operands for step in _node_steps(operand)]
    least = (
        Node("name", [])
        if node.op == "member"
        else node.with_operands([operand.least for operand in operands])
    )
    return _Part([*steps, rebuild], least)


def _node_steps(part: _Part) -> list[Step]:
    if part.written:
        return [_push(part.written)]
    return [*part.steps, _number_to_node] if part.is_constant else part.steps


def _number_to_node(stack: list[Any], _: Constants) -> None:
    size = abs(stack[-1])
    if size.denominator == 1:
        size = int(size)
    text = hex(size) if isinstance(size, int) and size >> 64 else format_number(size)
    number = Node("number", [], text, size)
    stack[-1] = number if stack[-1] >= 0 else Node("neg", [number], bracketed=True, nesting=1)
