"""One expression, translated to gates."""

from collections.abc import Callable, Collection, Sequence
from functools import reduce

from circuitnn.language import arithmetic
from circuitnn.language.constants import apply_operator
from circuitnn.language.drafts import Bit, Drafts
from circuitnn.language.scope import Scope
from circuitnn.language.values import Value, Word, total
from circuitnn.language.widths import common_width
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError, counted, did_you_mean
from circuitnn.model.expression import Node
from circuitnn.model.standard_gates import STANDARD_GATES

GATE_FUNCTIONS = (*STANDARD_GATES, "XOR", "XNOR")
BUILT_INS = (*GATE_FUNCTIONS, "POPCOUNT", "SIGNED")
_LOGICAL = {"and": "&", "xor": "^", "or": "|"}


class Translator:
    """`instantiate` builds a call of one of the sub-circuits in `uses`."""

    def __init__(
        self,
        scope: Scope,
        drafts: Drafts,
        uses: Collection[str] = (),
        instantiate: Callable[[Node, list[Value]], Value] | None = None,
    ) -> None:
        self._scope = scope
        self._drafts = drafts
        self._uses = uses
        self._instantiate = instantiate

    def value(self, root: Node) -> Value:
        return root.fold(self._visit)

    def gate_inputs(self, values: Sequence[Value]) -> list[Bit]:
        """Arguments as the inputs of a gate: a bus stands for its bits."""
        bits: list[Bit] = []
        for value in values:
            bits += self._word(value, "a gate input") if value.width else [self._bit(value, "a gate input")]
            limits.check_connection_count(len(bits))
        return bits

    def _visit(self, node: Node, operands: list[Value]) -> Value:
        drafts = self._drafts
        match node.op:
            case "name":
                return self._scope.whole(node.text)
            case "number":
                return self._number(node)
            case "slice" if not operands:
                return Value.unsigned(self._scope.bits(node.text, *node.span))
            case "slice":
                return Value.unsigned(
                    arithmetic.bits_of(drafts, operands[0], node.span[0] + 1)[node.span[1] :]
                )
            case "call":
                return self._call(node, operands)
            case "index" | "member":
                raise CircuitError("an index must be a constant", hint="Use a number, as in a[3].")
            case "**" | "//":
                if any(operand.low != operand.high for operand in operands):
                    raise CircuitError(f"{node.op} takes constants", hint="For powers of two, use << or >>.")
                return Value.number(apply_operator(node, [operand.low for operand in operands]))
            case "+":
                return total(operands)
            case "neg":
                return operands[0].times(-1)
            case "*":
                return reduce(lambda left, right: arithmetic.multiply(drafts, left, right), operands)
            case "<<" | ">>" | "%":
                return self._by_constant(node.op, *operands)
            case "~":
                return self._inverted(operands[0])
            case "&" | "^" | "|":
                width = common_width(node.operands, [operand.width for operand in operands])
                return arithmetic.bitwise(drafts, node.op, operands, width)
            case "not":
                return Value.unsigned([~self._bit(operands[0], "the operand of 'not'")])
            case "and" | "xor" | "or":
                bits = [self._bit(operand, f"an operand of '{node.op}'") for operand in operands]
                return arithmetic.bitwise(drafts, _LOGICAL[node.op], [Value.unsigned([b]) for b in bits], 1)
            case "if":
                then, condition, otherwise = operands
                width = common_width(node.operands[::2], [then.width, otherwise.width])
                return arithmetic.choose(drafts, self._bit(condition, "a condition"), then, otherwise, width)
            case comparison:
                return Value.unsigned([arithmetic.compare(drafts, comparison, *operands)])

    def _number(self, node: Node) -> Value:
        if node.text in self._scope:
            raise CircuitError(
                f"{node.text} is both a number and the name of a signal",
                hint=f"Write `{node.text}` for the signal, or {int(node.value):#x} for the number.",
            )
        return Value.number(node.value)

    def _bit(self, value: Value, role: str) -> Bit:
        low, high = value.integer_range()
        if low < 0 or high > 1:
            raise CircuitError(
                f"{role} must be a single bit, but this {describe_range(low, high)}",
                hint="Pick a bit, as in x[0], or compare, as in x != 0. On buses, use ~ & ^ |.",
            )
        return arithmetic.bits_of(self._drafts, value, 1)[0]

    def _word(self, value: Value, user: str) -> Word:
        if value.width is None:
            raise CircuitError(
                f"{user} needs a width, and arithmetic and numbers have none",
                hint="Give it one with a slice, as in (a + b)[3:0].",
            )
        return arithmetic.bits_of(self._drafts, value, value.width)

    def _inverted(self, value: Value) -> Value:
        bits = [~bit for bit in self._word(value, "~")]
        full = (1 << len(bits)) - 1
        return Value.within(bits, full - int(value.high), full - int(value.low), len(bits))

    def _by_constant(self, op: str, value: Value, right: Value) -> Value:
        value.integer_range()
        amount, most = right.integer_range()
        if op == "%":
            if amount != most or amount <= 0 or amount.bit_count() != 1:
                raise CircuitError("% takes a constant power of two", hint="Write, say, (a + b) % 16.")
            limits.check_bus_width(amount.bit_length() - 1)
            return arithmetic.wrap(self._drafts, value, amount.bit_length() - 1)
        if amount != most or amount < 0:
            raise CircuitError(
                f"{op} takes a constant that is not negative",
                hint=f"For a variable shift, choose: a {op} 1 if s else a.",
            )
        if op == ">>":
            return arithmetic.shift_right(self._drafts, value, amount)
        limits.check_bus_width(amount)
        return value.times(1 << amount)

    def _call(self, node: Node, operands: list[Value]) -> Value:
        function = node.text.upper()
        if node.text in self._uses and self._instantiate:
            return self._instantiate(node, operands)
        if function not in BUILT_INS:
            advice = "A sub-circuit is declared under 'uses', and called under 'gates'."
            hint = did_you_mean(node.text, [*GATE_FUNCTIONS, "popcount", "signed", *self._uses], advice)
            raise CircuitError(f"unknown gate '{node.text}'", hint=hint)
        if node.port:
            raise CircuitError(f"{node.text} has no output '{node.port}'", hint=f"Leave out '.{node.port}'.")
        if any(node.keywords) or not operands:
            raise CircuitError(
                f"{node.text} takes its inputs by position", hint=f"Write {node.text}(a, ...)."
            )
        if function == "POPCOUNT":
            return total([self._count(operand) for operand in operands])
        if function == "SIGNED":
            if len(operands) != 1:
                raise CircuitError(f"signed takes 1 input, not {len(operands)}", hint="Write signed(a).")
            return arithmetic.signed(self._word(operands[0], "signed"))
        bits = self.gate_inputs(operands)
        if function in STANDARD_GATES:
            return Value.unsigned([self._drafts.standard(function, bits)])
        odd = self._drafts.parity(bits)
        return Value.unsigned([odd if function == "XOR" else ~odd])

    def _count(self, value: Value) -> Value:
        if value.low < 0:
            raise CircuitError(
                "popcount of a negative number has no value", hint="Take a slice first, as in (a - b)[3:0]."
            )
        bits = arithmetic.bits_of(self._drafts, value)
        return Value([(1, [bit]) for bit in bits], 0, 0, len(bits))


def fitted(drafts: Drafts, value: Value, name: str, width: int) -> Word:
    """The bits of a value that must fit a declared width."""
    low, high = value.integer_range()
    if low < 0 or high >> width:
        wrap = f"(...) % {1 << width}" if width <= 32 else f"(...)[{width - 1}:0]"
        hint = f"Widen it, or write {wrap} to wrap around."
        raise CircuitError(
            f"'{name}' has {counted(width, 'bit')}, but its value {describe_range(low, high)}",
            hint=f"For OR, write | in place of +. To wrap around, write {wrap}." if width == 1 else hint,
        )
    return arithmetic.bits_of(drafts, value, width)


def describe_range(low: int, high: int) -> str:
    def short(number: int) -> str:
        size = abs(number).bit_length()
        return str(number) if size <= 64 else f"{'minus ' * (number < 0)}a number of {size:,} bits"

    return f"is {short(low)}" if low == high else f"ranges from {short(low)} to {short(high)}"
