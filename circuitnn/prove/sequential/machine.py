"""A circuit and its checks, side by side as one clocked machine."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from circuitnn.language.specs import assertion_circuit, assumption_circuit, spec_circuit
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import TRUE, negate
from circuitnn.logic.lowering import lower_into
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.prove.assertions import asserted_literals, probes_for
from circuitnn.prove.constraints import constraints, violations
from circuitnn.prove.pairing import Pairing


class Machine(NamedTuple):
    """The graph's inputs are the machine's inputs and then its registers."""

    logic: Logic
    next: Sequence[int]
    # Where this is None, a register starts at either value.
    initial: Sequence[int | None]
    # A run counts only as long as this literal is 1.
    assumed: int = TRUE


def has_state(circuit: Circuit, spec: Spec) -> bool:
    return any(each.is_clocked for each in _circuits(circuit, spec))


def _circuits(circuit: Circuit, spec: Spec) -> Iterator[Circuit]:
    yield circuit
    if spec.reference:
        yield spec.reference.circuit
    if spec.expressions:
        yield spec_circuit(spec)
    if spec.assume:
        yield assumption_circuit(spec, spec.assume)
    if spec.assertions:
        yield assertion_circuit(spec, probes_for(circuit, spec).ports)


class Product:
    """The machine's inputs are the circuit's, and its first registers are too."""

    def __init__(self, circuit: Circuit, spec: Spec, pairing: Pairing) -> None:
        self._width = circuit.inputs.width
        self._reference = spec.reference and spec.reference.circuit
        self._next: list[int] = []
        self._initial: list[int | None] = []
        # Where the reference's registers are among the machine's.
        self.reference_registers = slice(0)
        logic = Logic(self._width + sum(len(each.next) for each in _circuits(circuit, spec)))
        actual = self._lower(logic, circuit, logic.inputs[: self._width])
        inputs = [logic.inputs[position] for position in pairing.inputs]
        self.wanted = wanted = constraints(logic, replace(spec, assume=None), inputs, self._lower)
        # A literal for each way to be wrong, and one that is 1 in a cycle in which anything is checked.
        self.bad = violations(logic, wanted, [actual[position] for position in pairing.outputs])
        self.checked = TRUE if spec.assertions else logic.any_of(each.care for each in wanted)
        if spec.assertions:
            read = asserted_literals(logic, circuit, spec, pairing, logic.inputs[: circuit.core.inputs.width])
            gates = assertion_circuit(spec, probes_for(circuit, spec).ports)
            self.bad += map(negate, self._lower(logic, gates, read))
        [assumed] = (
            self._lower(logic, assumption_circuit(spec, spec.assume), inputs) if spec.assume else [TRUE]
        )
        self.machine = Machine(logic, self._next, self._initial, assumed)

    def _lower(self, logic: Logic, circuit: Circuit, inputs: Sequence[int]) -> list[int]:
        """Add a circuit, whose state takes the next unused registers. Gives the literals of its outputs."""
        registers = slice(len(self._next), len(self._next) + len(circuit.next))
        literals = lower_into(logic, circuit.core, [*inputs, *logic.inputs[self._width :][registers]])
        if circuit is self._reference:
            self.reference_registers = registers
        self._next += literals[circuit.outputs.width :]
        self._initial += circuit.initial
        return literals[: circuit.outputs.width]
