"""Warnings for what is valid but is unlikely to mean what was intended. They change no meaning."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction

from circuitnn.language.design import Design, WeightedGate
from circuitnn.language.expansion.spelling import spell_span
from circuitnn.language.printing import quote_name
from circuitnn.language.targets import Target
from circuitnn.language.values import Value
from circuitnn.model.errors import NOWHERE, CircuitWarning, Place
from circuitnn.model.expression import Node
from circuitnn.model.numbers import format_number
from circuitnn.model.perceptron import Perceptron

# For each file. A trained or generated one may have hundreds of gates that never fire.
_MOST_WARNINGS = 5
# The operator that does to each bit of some buses what this gate does to bits, and whether ~ follows.
_BITWISE_FORMS = {
    **{"AND": ("&", False), "OR": ("|", False), "XOR": ("^", False)},
    **{"NAND": ("&", True), "NOR": ("|", True), "XNOR": ("^", True)},
}
_issued: ContextVar[list[CircuitWarning] | None] = ContextVar("issued", default=None)


@contextmanager
def recording_warnings() -> Iterator[list[CircuitWarning]]:
    """Those that are issued inside. Unlike `warnings.catch_warnings`, it is safe among threads."""
    issued: list[CircuitWarning] = []
    with _issued.set(issued):
        yield issued


class Lint:
    """The warnings of one file. A line gets at most one, so a loop does not repeat it."""

    def __init__(self) -> None:
        self._warned: set[Place] = set()

    def check_gate(self, gate: WeightedGate, design: Design) -> None:
        """A constant is on purpose if its weights are all 0, or in a sub-circuit that was written out."""
        perceptron, offset_key = gate.perceptron, gate.offset_key
        if not _is_constant(perceptron) or not any(perceptron.weights) or "." in gate.target:
            return
        weights, bias, scale = perceptron
        offset = Fraction(bias if offset_key == "bias" else -bias, scale)
        least, most = (Fraction(sum(pick(weight, 0) for weight in weights), scale) for pick in (min, max))
        threshold = -perceptron.written_bias
        if offset_key == "at_least":
            hint = "Put 'at_least' above the first and no higher than the second."
        elif threshold == most:
            hint = f"A tie gives 0. To fire on it, write 'at_least: {format_number(most)}'"
            hint += f" in place of '{offset_key}'."
        elif least <= -threshold < most:
            hint = f"A bias is added, and a threshold subtracted. Did you mean '{offset_key}: "
            hint += f"{format_number(-offset)}'?"
        elif offset_key == "bias" and -threshold == most:
            hint = f"A bias is added. Did you mean 'at_least: {format_number(most)}' in place of 'bias'?"
        else:
            hint = f"It fires when w·x is above {format_number(threshold)}. Change the numbers."
        sums = f"w·x runs from {format_number(least)} to {format_number(most)}"
        fault = "always fires" if bias > 0 else "can never fire"
        self._warn(f"'{gate.target}' {fault}: {sums}", design.place(gate.line), hint)

    def check_node(self, node: Node, operands: Sequence[Value], target: Target | None, place: Place) -> None:
        """`target` is what the node defines, or None for a part of an expression."""
        if node.op in ("&", "^"):
            self._check_mask(node, operands, place)
        elif node.op == "call" and node.text.upper() in _BITWISE_FORMS:
            self._check_gate_on_buses(node, operands, len(target.bits or ()) if target else 0, place)
        elif node.op in ("<", "<=", ">", ">=") and target and not target.name.endswith("]"):
            # A loop over a bus's bits, such as a thermometer code's, may well end in a constant.
            self._check_inequality(node, operands, place)

    def _check_mask(self, node: Node, operands: Sequence[Value], place: Place) -> None:
        signals = [(each, value) for each, value in zip(node.operands, operands, strict=True) if value.terms]
        bits = [each for each, value in signals if value.unsigned_width == 1]
        buses = [(each, value.width) for each, value in signals if (value.width or 0) > 1]
        if not bits or not buses:
            return
        (bus, width), bit = (_spelt(buses[0][0]), buses[0][1]), _spelt(bits[0])
        effect = "clears all but" if node.op == "&" else "flips only"
        whole = f"({bus} if {bit} else 0)" if node.op == "&" else f"{bus} ^ repeat({bit}, {width})"
        alone = f"{bus}[0] & {bit}" if node.op == "&" else f"{bus} ^ concat(0, {bit})"
        self._warn(
            f"{bit} is one bit, so {bus} {node.op} {bit} {effect} bit 0 of the {width} in {bus}",
            place,
            f"For every bit, write {whole}. For bit 0 alone, write {alone}.",
        )

    def _check_gate_on_buses(
        self, node: Node, operands: Sequence[Value], target_width: int, place: Place
    ) -> None:
        widths = [value.width or 1 for value in operands]
        widest = max(widths)
        if len(widths) < 2 or widest < 2 or (min(widths) < widest and target_width < 2):
            return
        op, inverted = _BITWISE_FORMS[node.text.upper()]
        names = [_spelt(each) for each in node.operands]
        whole = f" {op} ".join(
            name if width > 1 else f"repeat({name}, {widest})"
            for name, width in zip(names, widths, strict=True)
        )
        self._warn(
            f"{node.text} of buses is one gate on all {sum(widths):,} bits, so it gives a single bit",
            place,
            f"For each bit, write {f'~({whole})' if inverted else whole}."
            f" For the single bit, write {node.text}(concat({', '.join(names)})).",
        )

    def _check_inequality(self, node: Node, operands: Sequence[Value], place: Place) -> None:
        upper, lower = operands if node.op[0] == ">" else reversed(operands)
        least, most = upper.low - lower.high, upper.high - lower.low
        is_strict = len(node.op) == 1
        if least == most:
            return
        if most < 0 or (most == 0 and is_strict):
            hint = f"Did you mean {node.op}=?" if most == 0 else "Check the widths and the numbers."
            self._warn(f"this {node.op} holds on no input, so its gate can never fire", place, hint)
        elif least > 0 or (least == 0 and not is_strict):
            hint = f"Did you mean {node.op[0]}?" if least == 0 else "Check the widths and the numbers."
            self._warn(f"this {node.op} holds on every input, so its gate always fires", place, hint)

    def _warn(self, cause: str, place: Place, hint: str) -> None:
        if len(self._warned) > _MOST_WARNINGS or place in self._warned:
            return
        # Things built in code have no lines, so each stands for itself.
        self._warned.add(place if place != NOWHERE else Place(cause))
        if len(self._warned) > _MOST_WARNINGS:
            cause, hint = "there are more warnings from here on", "Mend those above to see them."
        warning = CircuitWarning(cause, place, hint)
        issued = _issued.get()
        if issued is not None and all(each.args != warning.args for each in issued):
            issued.append(warning)
        warning.issue()


def _is_constant(perceptron: Perceptron) -> bool:
    weights, bias, _ = perceptron
    if bias > 0:
        return sum([weight for weight in weights if weight < 0], bias) > 0
    return sum([weight for weight in weights if weight > 0], bias) <= 0


def _spelt(node: Node) -> str:
    if node.operands:
        return "(...)"
    span = spell_span(node) if node.op == "slice" else ""
    return node.text if node.op == "number" else quote_name(node.text) + span
