"""What is to be synthesised: a spec in the forms that the passes need, and networks that meet it already."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from circuitnn.language.specs import require_one_cycle, spec_circuit
from circuitnn.logic.graph import Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import FALSE, negate
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.table_arrays import assignments
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, Place, listing
from circuitnn.model.table import DONT_CARE
from circuitnn.prove.constraints import assumption, reference_pairing, required, table_pairing
from circuitnn.prove.coverage import checked_outputs
from circuitnn.prove.prover import prove_zero
from circuitnn.synthesis.partial_functions import TABLE_INPUTS, PartialFunction, care_sets_of

_SAMPLE_ROWS = 512


class Problem:
    def __init__(self, spec: Spec) -> None:
        require_one_cycle(spec, "synthesis")
        self.spec = spec
        self.logic = logic = Logic(spec.inputs.width)
        assumed = assumption(logic, spec, logic.inputs)
        self.care_sets = care_sets_of(logic, assumed)
        regardless = required(logic, replace(spec, assume=None) if spec.assume else spec, logic.inputs)
        # For each output, where it must be 1 and where it must be 0.
        self.on_off_sets = [(logic.and_(one, assumed), logic.and_(zero, assumed)) for one, zero in regardless]
        # Literals that meet the spec. Where checks differ outside the assumption, either will do.
        self.values = [one for one, _ in regardless]
        for position, name in enumerate(spec.outputs.names):
            if name in spec.inputs.position:
                self._pin(position, logic.inputs[spec.inputs.position[name]])

    def _pin(self, position: int, literal: int) -> None:
        """An output with the name of an input is that input."""
        one, zero = self.on_off_sets[position]
        self.on_off_sets[position] = self.logic.or_(one, literal), self.logic.or_(zero, negate(literal))
        self.values[position] = literal

    def check(self, timeout: float) -> None:
        """Refuse a spec that leaves an output out, or that no circuit can meet."""
        spec, place = self.spec, Place(self.spec.source)
        given = set().union(*checked_outputs(spec))
        names = spec.outputs.names
        if missing := [n for at, n in enumerate(names) if at not in given and n not in spec.inputs.position]:
            hint = "Give each output an expression under 'spec', or a column in a 'truth_table'."
            hint += " An assertion checks a circuit, but does not define one." * bool(spec.assertions)
            raise CircuitError(f"nothing says what {listing(missing)} should be", place, hint)
        clashes = [self.logic.and_(one, zero) for one, zero in self.on_off_sets]
        if set(clashes) - {FALSE} and (
            bits := prove_zero(self.logic, clashes, timeout=timeout).counterexample
        ):
            values = listing(f"{name}={value}" for name, value in spec.inputs.gather(bits).items())
            hint = "Make the checks agree. An output with the name of an input must equal it."
            raise CircuitError(
                f"no circuit meets this spec: it asks for both 0 and 1 at {values}", place, hint
            )

    @cached_property
    def function(self) -> PartialFunction | None:
        """Every vector that matters, if they are few enough to list."""
        spec, table = self.spec, self.spec.table
        if spec.inputs.width <= TABLE_INPUTS:
            return PartialFunction.at(assignments(spec.inputs.width), self.logic, self.on_off_sets)
        if table is None or spec.expressions or spec.reference or table.unlisted == "zero":
            return None
        if len(table) > 1 << TABLE_INPUTS or (table.input_bits == DONT_CARE).any():
            return None
        vectors = np.zeros((len(table), spec.inputs.width), np.uint8)
        vectors[:, table_pairing(spec, table).inputs] = table.input_bits
        return PartialFunction.at(vectors, self.logic, self.on_off_sets)

    def sample(self) -> PartialFunction:
        """The function on some rows, which are enough for a lower bound."""
        if self.function:
            return self.function
        vectors = np.random.default_rng(0).integers(0, 2, (_SAMPLE_ROWS, self.spec.inputs.width), np.uint8)
        return PartialFunction.at(vectors, self.logic, self.on_off_sets)

    def as_written(self) -> Netlist | None:
        """The gates of the expressions and of the reference, if those give every output everywhere."""
        spec, netlist = self.spec, Netlist(self.spec.inputs.width)
        inputs = self.logic.inputs
        outputs: dict[int, int] = {}

        def take(circuit: Circuit, reads: Sequence[int], positions: Sequence[int]) -> None:
            literals = dict(zip(circuit.inputs.names, reads, strict=True))
            for name, signals, perceptron in circuit.cone():
                literals[name] = netlist.add(Inequality.of(perceptron, [literals[x] for x in signals]))
            outputs.update(zip(positions, map(literals.__getitem__, circuit.drivers), strict=True))

        if spec.reference and not (spec.reference.circuit.dont_care and spec.table is not None):
            pairing = reference_pairing(spec, spec.reference)
            take(spec.reference.circuit, [inputs[position] for position in pairing.inputs], pairing.outputs)
        if spec.expressions:
            circuit = spec_circuit(spec)
            take(circuit, inputs, [spec.outputs.position[name] for name in circuit.outputs.names])
        for position, name in enumerate(spec.outputs.names):
            if name in spec.inputs.position:
                outputs[position] = self.values[position]
        if len(outputs) < spec.outputs.width:
            return None
        netlist.set_outputs(outputs[position] for position in range(len(outputs)))
        return netlist.rebuilt()
