"""The `state` of a design, and what `next` gives each of its bits."""

from collections.abc import Callable, Collection, Sequence

from circuitnn.language.design import Design
from circuitnn.language.drafts import Drafts
from circuitnn.language.entries import Entry
from circuitnn.language.targets import Target
from circuitnn.language.translation import Translator, fitted
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError, did_you_mean, listing
from circuitnn.model.ports import Ports


class StateBuilder:
    """The value that bit `x` takes next is a signal named `next_x`, or `next__x` if that is taken."""

    def __init__(self, design: Design, builder: CircuitBuilder, entries: Sequence[Entry]) -> None:
        self._design, self._builder = design, builder
        self._prefix = "next_"
        self._lines: dict[str, int] = {}
        if design.state.width:
            taken = {*design.inputs.names, *design.outputs.names, *design.state.names}
            taken.update(bit for _, (name, bits, _), _ in entries for bit in bits or [name])
            while self._clashes(taken):
                self._prefix += "_"

    def declare(self) -> None:
        design = self._design
        for port in design.state:
            line = design.state_lines.get(design.state.names[port.positions[0]], 0)
            if design.inputs.find(port.name):
                hint = "Rename one. State may share its name only with an output."
                raise CircuitError(f"'{port.name}' is both an input and state", design.place(line), hint)
            output = design.outputs.by_name.get(port.name)
            if output and (output.width, output.signed) != (port.width, port.signed):
                cause = f"the output {output} and the state {port} differ"
                raise CircuitError(cause, design.place(line), "Declare them alike, or rename one.")
        for bit in in_time(design.state.names):
            line = design.state_lines.get(bit, 0)
            self._builder.add_state(bit, self._prefix + bit, design.initial.get(bit, 0), line)
        self._builder.reserve(self._prefix + bit for bit in design.state.names)

    def assign(self, entry: Entry, translator: Callable[[Drafts], Translator]) -> None:
        definition, (name, _, signed), root = entry
        bits = state_bits(self._design.state, entry.target, "next")
        for bit in bits:
            if bit in self._lines:
                first = f" (first on line {self._lines[bit]})" if self._lines[bit] else ""
                raise CircuitError(f"'next' gives '{bit}' twice{first}", hint="Remove one of the two.")
            self._lines[bit] = definition.line
        drafts = Drafts(self._builder, self._prefix + name, definition.line)
        word = fitted(drafts, translator(drafts).value(root), name, len(bits), signed)
        for bit, value in zip(bits, word, strict=True):
            drafts.name(self._prefix + bit, value)
        drafts.commit()

    def check_all_assigned(self) -> None:
        design = self._design
        if missing := [bit for bit in design.state.names if bit not in self._lines]:
            raise CircuitError(
                f"'next' gives no value for {listing(missing)}",
                design.place(design.state_lines.get(missing[0], 0)),
                f"Add it under 'next'. To keep its value, write {missing[0]}: {missing[0]}.",
            )

    def _clashes(self, taken: Collection[str]) -> bool:
        state = self._design.state
        return any(self._prefix + name in taken for name in (*state.names, *state.by_name))


def state_bits(state: Ports, target: Target, section: str) -> list[str]:
    """The bits of a key of `next` or `initial`."""
    if target.bits is None or not all(bit in state.position for bit in target.bits):
        declare = f"Declare it, as in state: [{target.name}], or state: {{{target.name}: 4}} for a bus."
        hint = did_you_mean(target.name, state.by_name, declare)
        raise CircuitError(f"'{section}' names '{target.name}', which is not state", hint=hint)
    return target.bits
