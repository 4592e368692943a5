"""One expression, translated to gates."""

from collections.abc import Callable, Collection, Sequence
from functools import reduce
from math import inf

from circuitnn.language.advice.lint import Lint
from circuitnn.language.constants import LOGICAL, apply_operator
from circuitnn.language.drafts import Bit, Drafts
from circuitnn.language.operators import arithmetic, division, selection
from circuitnn.language.scope import Scope
from circuitnn.language.targets import Target
from circuitnn.language.values import Value, Word, bits_needed, total
from circuitnn.language.widths import common_width, kept_bits, written_width
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError, Place, counted, did_you_mean
from circuitnn.model.expression import Node
from circuitnn.model.ports import value_bounds
from circuitnn.model.standard_gates import STANDARD_GATES

GATE_FUNCTIONS = (*STANDARD_GATES, "XOR", "XNOR")
# How each of the other functions is called. A file's sub-circuits may take these names.
_USAGE = {
    "POPCOUNT": "popcount(a)",
    "SIGNED": "signed(a)",
    "ABS": "abs(a - b)",
    "MIN": "min(a, b)",
    "MAX": "max(a, b)",
    "CONCAT": "concat(high, low)",
    "REPEAT": "repeat(a, 4)",
    "MUX": "MUX(sel, x0, x1), or d[sel] for one bit of a bus",
}
BUILT_INS = (*GATE_FUNCTIONS, *_USAGE)
# The least and the most inputs of those that do not take one or more.
_INPUT_COUNTS = {
    **{"SIGNED": (1, 1), "ABS": (1, 1), "REPEAT": (2, 2)},
    **{"MIN": (2, inf), "MAX": (2, inf), "MUX": (3, inf)},
}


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
        self._root: Node | None = None
        self._kept: dict[Node, int] | None = None

    def value(self, root: Node) -> Value:
        self._root, self._kept = root, None
        return root.fold(self._visit)

    def linted_value(self, root: Node, target: Target | None, lint: Lint, place: Place) -> Value:
        """Like `value`, with a warning for any part that looks like a mistake. A check has no `target`."""

        def visit(node: Node, operands: list[Value]) -> Value:
            value = self._visit(node, operands)
            if operands:
                lint.check_node(node, operands, target if node is root else None, place)
            return value

        self._root, self._kept = root, None
        return root.fold(visit)

    def gate_inputs(self, values: Sequence[Value]) -> list[Bit]:
        """Arguments as the inputs of a gate: a bus stands for its bits."""
        bits: list[Bit] = []
        for value in values:
            bits += self._word(value, "a gate input") if value.width else [self.bit(value, "a gate input")]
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
            case "index":
                return self._indexed(*operands)
            case "member":
                hint = "To choose by a signal, write MUX(sel, x[0].sum, x[1].sum)."
                raise CircuitError("the index of a sub-circuit's copy must be a constant", hint=hint)
            case "**" | "//" if all(operand.low == operand.high for operand in operands):
                return Value.number(apply_operator(node, [operand.low for operand in operands]))
            case "**":
                raise CircuitError("** takes constants", hint="Write a*a for a**2, and 1 << n for 2**n.")
            case "//" | "%":
                return self._divided(node.op, *operands)
            case "+":
                return total(operands)
            case "neg":
                return operands[0].times(-1)
            case "*":
                return reduce(lambda left, right: arithmetic.multiply(drafts, left, right), operands)
            case "<<" | ">>":
                return self._shifted(node, *operands)
            case "~":
                return self._inverted(operands[0])
            case "&" | "^" | "|":
                width = common_width(node.operands, [operand.unsigned_width for operand in operands])
                return arithmetic.bitwise(drafts, node.op, operands, width)
            case "not":
                return Value.unsigned([~self.bit(operands[0], "the operand of 'not'")])
            case "and" | "xor" | "or":
                bits = [self.bit(operand, f"an operand of '{node.op}'") for operand in operands]
                return arithmetic.bitwise(drafts, LOGICAL[node.op], [Value.unsigned([b]) for b in bits], 1)
            case "if":
                then, condition, otherwise = operands
                width = common_width(node.operands[::2], [then.unsigned_width, otherwise.unsigned_width])
                return arithmetic.choose(drafts, self.bit(condition, "a condition"), then, otherwise, width)
            case comparison:
                return Value.unsigned([arithmetic.compare(drafts, comparison, *operands)])

    def _number(self, node: Node) -> Value:
        if node.text in self._scope:
            raise CircuitError(
                f"{node.text} is both a number and the name of a signal",
                hint=f"Write `{node.text}` for the signal, or {int(node.value):#x} for the number.",
            )
        return Value.number(node.value)

    def bit(self, value: Value, role: str) -> Bit:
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
        full = (1 << len(bits)) - 1 if value.low >= 0 else -1
        return Value.within(bits, full - int(value.high), full - int(value.low), len(bits))

    def _divided(self, op: str, value: Value, right: Value) -> Value:
        divisor, most = right.integer_range()
        if divisor != most or divisor <= 0:
            raise CircuitError(
                f"{op} takes a positive constant, but this {describe_range(divisor, most)}",
                hint=f"Write, say, a {op} 10. To choose among divisors, write MUX(sel, a {op} 3, a {op} 5).",
            )
        return (division.remainder if op == "%" else division.quotient)(self._drafts, value, divisor)

    def _shifted(self, node: Node, value: Value, amount: Value) -> Value:
        value.integer_range()
        least, most = _not_negative(amount, f"the amount of a {node.op}")
        if node.op == ">>" and least == most:
            return arithmetic.shift_right(self._drafts, value, least)
        if node.op == ">>":
            return selection.shift_right(self._drafts, value, amount)
        if least == most:
            limits.check_bus_width(least)
            return value.times(1 << least)
        if self._kept is None:
            self._kept = kept_bits(self._root or node)
        if most > limits.BUS_BITS and node not in self._kept:
            raise CircuitError(
                f"this shifts left by more than the limit of {limits.BUS_BITS:,} bits",
                hint="Say which bits you want, as in (a << n)[31:0].",
            )
        return selection.shift_left(self._drafts, value, amount, self._kept.get(node))

    def _indexed(self, whole: Value, index: Value, low: Value | None = None) -> Value:
        if low is not None:
            hint = "For four bits from bit i up, write (a >> i)[3:0]."
            raise CircuitError("the ends of a slice must be constants", hint=hint)
        _not_negative(index, "an index")
        return Value.unsigned([selection.bit_at(self._drafts, whole, index)])

    def _call(self, node: Node, operands: list[Value]) -> Value:
        function = node.text.upper()
        if node.text in self._uses and self._instantiate:
            return self._instantiate(node, operands)
        if function not in BUILT_INS:
            raise CircuitError(f"unknown gate '{node.text}'", hint=self._unknown_gate_hint(node))
        if node.port:
            raise CircuitError(f"{node.text} has no output '{node.port}'", hint=f"Leave out '.{node.port}'.")
        hint = f"Write {_USAGE.get(function, f'{node.text}(a, ...)')}."
        if any(node.keywords) or not operands:
            raise CircuitError(f"{node.text} takes its inputs by position", hint=hint)
        least, most = _INPUT_COUNTS.get(function, (1, inf))
        if not least <= len(operands) <= most:
            wanted = counted(least, "input") + " or more" * (least < most)
            raise CircuitError(f"{node.text} takes {wanted}, not {len(operands)}", hint=hint)
        if function in _USAGE:
            return self._function(function, node, operands)
        bits = self.gate_inputs(operands)
        if function in STANDARD_GATES:
            return Value.unsigned([self._drafts.standard(function, bits)])
        odd = self._drafts.parity(bits)
        return Value.unsigned([odd if function == "XOR" else ~odd])

    def _unknown_gate_hint(self, call: Node) -> str:
        if call.text.lower() == "past":
            return "past is for checks. In a circuit, declare 'state', and give its value under 'next'."
        if call.text in self._scope and len(call.operands) == 1:
            return f"For a bit of a bus, write {call.text}[{call.operands[0].text or 'i'}]."
        names = [*GATE_FUNCTIONS, *(usage.partition("(")[0] for usage in _USAGE.values()), *self._uses]
        return did_you_mean(call.text, names, "A sub-circuit is declared under 'uses'.")

    def _function(self, function: str, node: Node, operands: list[Value]) -> Value:
        drafts, widths = self._drafts, [operand.unsigned_width for operand in operands]
        match function:
            case "POPCOUNT":
                return total([self._count(operand) for operand in operands])
            case "SIGNED":
                return Value.bus(self._word(operands[0], "signed"), signed=True)
            case "ABS":
                return arithmetic.absolute(drafts, operands[0])
            case "MIN" | "MAX":
                width = common_width(node.operands, widths)
                return selection.extreme(drafts, operands, function == "MAX", width)
            case "MUX":
                _not_negative(operands[0], "the selector of MUX")
                width = common_width(node.operands[1:], widths[1:])
                return selection.select(drafts, operands[0], operands[1:], width)
            case "REPEAT":
                count, most = operands[1].integer_range()
                if count != most or count < 1:
                    cause = (
                        f"repeat takes a constant count of 1 or more, but this {describe_range(count, most)}"
                    )
                    raise CircuitError(cause, hint="Write repeat(a, 4), with the count last.")
                return self._joined("repeat", node.operands[:1], operands[:1], count)
            case _:
                return self._joined("concat", node.operands, operands, 1)

    def _joined(self, user: str, nodes: Sequence[Node], values: Sequence[Value], copies: int) -> Value:
        """The first value is the most significant."""
        parts = [
            value._replace(width=value.width or written_width(node))
            for node, value in zip(nodes, values, strict=True)
        ]
        limits.check_bus_width(copies * sum(part.width or 0 for part in parts))
        bits = [bit for part in reversed(parts) for bit in self._word(part, user)] * copies
        return arithmetic.with_constants_folded(bits, *value_bounds(len(bits), False), len(bits))

    def _count(self, value: Value) -> Value:
        if value.low < 0 and value.width is None:
            raise CircuitError(
                "popcount of a negative number has no value", hint="Take a slice first, as in (a - b)[3:0]."
            )
        bits = arithmetic.bits_of(self._drafts, value)
        return Value([(1, [bit]) for bit in bits], 0, 0, len(bits))


def _not_negative(value: Value, role: str) -> tuple[int, int]:
    low, high = value.integer_range()
    if low < 0:
        raise CircuitError(
            f"{role} cannot be negative, but this {describe_range(low, high)}",
            hint="Write max(..., 0) to stop at 0, or take a slice to wrap around, as in (i - 1)[2:0].",
        )
    return low, high


def fitted(drafts: Drafts, value: Value, name: str, width: int, signed: bool = False) -> Word:
    """The bits of a value that must fit a declared width."""
    (low, high), (least, most) = value.integer_range(), value_bounds(width, signed)
    if low < least or high > most:
        wrap = f"(...) % {1 << width}" if width <= 32 else f"(...)[{width - 1}:0]"
        if signed:
            hint = f"Widen it, or write signed((...)[{width - 1}:0]) to wrap around."
        elif low < 0:
            hint = f"Declare it as signed({bits_needed(low, high)}), or write {wrap} to wrap around."
        elif width == 1:
            hint = f"For OR, write | in place of +. To wrap around, write {wrap}."
            if name.endswith("]"):
                hint += f" For a row of an array, state its width: {name}[{bits_needed(low, high) - 1}:0]."
        else:
            hint = f"Widen it, or write {wrap} to wrap around."
        size = counted(width, "bit") + " with a sign" * signed
        raise CircuitError(f"'{name}' has {size}, but its value {describe_range(low, high)}", hint=hint)
    return arithmetic.bits_of(drafts, value, width)


def describe_range(low: int, high: int) -> str:
    def short(number: int) -> str:
        size = abs(number).bit_length()
        return str(number) if size <= 64 else f"{'minus ' * (number < 0)}a number of {size:,} bits"

    return f"is {short(low)}" if low == high else f"ranges from {short(low)} to {short(high)}"
