"""Expressions that check a circuit, as a circuit of their own. It has state if they look back in time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from circuitnn.language.checks.lets import PAST, Let
from circuitnn.language.design import Design, Formula, Link
from circuitnn.language.drafts import Bit, Drafts
from circuitnn.language.elaboration import Elaborator
from circuitnn.language.entries import Entry
from circuitnn.language.operators.arithmetic import bits_of
from circuitnn.language.sizes import check_expression_sizes
from circuitnn.language.targets import Target
from circuitnn.language.translation import fitted
from circuitnn.language.values import Value, bits_needed
from circuitnn.model import limits
from circuitnn.model.circuit import Circuit, Part
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.expression import Expression, Node
from circuitnn.model.ports import Ports


class Shape(NamedTuple):
    """The width is None for a number that is not a bus."""

    width: int | None
    signed: bool

    @classmethod
    def of(cls, value: Value) -> Shape:
        return cls(value.width, value.width is not None and value.low < 0)


class CheckGates(NamedTuple):
    circuit: Circuit
    # For each entry of `let` that takes its width from its value, and for each call of `past`.
    shapes: Mapping[str | Node, Shape]


def check_gates(
    inputs: Ports,
    formulas: Sequence[tuple[Target, Expression]],
    lets: Sequence[Let],
    uses: Mapping[str, Part],
    hint: str,
) -> CheckGates:
    """The outputs are the targets' bits. A target without bits is one that must be true.

    `hint` is for unknown names.
    """
    expressions = [*(each.expression for each in lets), *(expression for _, expression in formulas)]
    check_expression_sizes(inputs, expressions)
    entries = [
        Entry(Formula(text, expression.place.line or 0, expression.text), target, expression.root)
        for text, target, expression in lets
    ]
    source = expressions[0].place.file if expressions else None
    links = {name: Link(part.circuit, part.place.line or 0) for name, part in uses.items()}
    elaborator = _CheckElaborator(Design(inputs, Ports(()), (), links, source=source), uses, formulas, hint)
    circuit = elaborator.run(entries).circuit
    outputs = [bit for (name, bits, _), _ in formulas for bit in bits or [name]]
    return CheckGates(replace(circuit, inputs=inputs, outputs=Ports(outputs)), elaborator.shapes)


class _CheckElaborator(Elaborator):
    def __init__(
        self,
        design: Design,
        uses: Mapping[str, Part],
        formulas: Sequence[tuple[Target, Expression]],
        hint: str,
    ) -> None:
        super().__init__(design, {name: part.circuit for name, part in uses.items()}, hint)
        self.shapes: dict[str | Node, Shape] = {}
        self._formulas = formulas
        self._callees = {*uses, *PAST}

    def _finish(self) -> None:
        self.shapes.update((name, Shape.of(self._scope.whole(name))) for name in self._unsized)
        for (name, bits, signed), expression in self._formulas:
            self.line = expression.place.line or 0
            drafts = Drafts(self._builder, name, self.line)
            translator = self._translator(drafts)
            value = translator.linted_value(expression.root, None, self._lint, expression.place)
            word = (
                fitted(drafts, value, name, len(bits), signed)
                if bits
                else [translator.bit(value, "an assertion")]
            )
            for output, bit in zip(bits or [name], word, strict=True):
                # An output may share its name with an input.
                signal = self._builder.fresh_name(output)
                self._builder.add_output(signal)
                drafts.name(signal, bit)
            drafts.commit()

    def _call(self, drafts: Drafts, call: Node, arguments: list[Value]) -> Value:
        if call.text in self._uses:
            return super()._call(drafts, call, arguments)
        if len(arguments) != 1 or any(call.keywords) or call.port:
            raise CircuitError("past takes one value", hint="For two cycles earlier, write past(past(x)).")
        [value] = arguments
        low, high = value.integer_range()
        low, high = min(low, 0), max(high, 0)
        limits.check_bus_width(bits_needed(low, high))
        word = []
        for bit in bits_of(drafts, value, bits_needed(low, high)):
            register = self._builder.fresh_name(f"{drafts.stem}.past")
            following = self._builder.claim(f"{register}.next")
            self._builder.add_state(register, following, 0, self.line)
            drafts.connect(following, bit)
            word.append(Bit(register))
        self.shapes[call] = Shape.of(value)
        return Value.within(word, low, high, value.width)

    def _cycle_error(self, names: Sequence[str], place: Place) -> CircuitError:
        """Any other cycle was refused when `let` was put in order."""
        hint = f"Give it one, as in {names[0]}[3:0]: ..., or {names[0]}[0]: ... for one bit."
        return CircuitError(f"'{names[0]}' reads its own past, so its width is not known", place, hint)
