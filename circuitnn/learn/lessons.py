"""Splits training into lessons: groups of gates that depend on each other, with what they must do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE
from circuitnn.logic.lowering import lower
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit, Learner, Spec
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.perceptron import Gate, Perceptron
from circuitnn.model.ports import Ports
from circuitnn.model.table import Table
from circuitnn.prove.constraints import required, split_off_vectors


class Demand(NamedTuple):
    """The literals that say where an output must be 1, and where it must be 0."""

    one: int
    zero: int


@dataclass(frozen=True, eq=False)
class Lesson:
    """`circuit` holds only what matters here. Its outputs are gates, each with a demand in `logic`."""

    circuit: Circuit
    # The activation of each gate to be learned.
    learners: Mapping[str, Activation]
    # The learners, and the fixed gates that depend on them. The other signals are plain bits.
    smooth_gates: tuple[Gate, ...]
    logic: Logic
    demands: tuple[Demand, ...]
    place: Place
    # The spec's own rows, which random samples would miss.
    table: Table | None = None
    # Those of its rows that give every input. They are checked by simulation, which no solver can match.
    vectors: Table | None = None
    # The demands of all the other checks, if there are vectors.
    other_demands: tuple[Demand, ...] = ()

    @property
    def is_one_gate(self) -> bool:
        return len(self.smooth_gates) == 1

    @property
    def features(self) -> tuple[str, ...]:
        """The bits that the smooth gates read."""
        smooth = {gate.name for gate in self.smooth_gates}
        read = (signal for gate in self.smooth_gates for signal in gate.inputs)
        return tuple(dict.fromkeys(signal for signal in read if signal not in smooth))


def with_perceptrons(circuit: Circuit, perceptrons: Mapping[str, Perceptron]) -> Circuit:
    gates = (gate._replace(perceptron=perceptrons.get(gate.name, gate.perceptron)) for gate in circuit.gates)
    return replace(circuit, gates=tuple(gates))


def taught_lesson(gate: Gate, activation: Activation, target: Circuit, place: Place) -> Lesson:
    """One gate that is taught a function of its own inputs."""
    inputs = Ports(dict.fromkeys(gate.inputs))
    logic = Logic(inputs.width)
    function, outputs = lower(target)
    [wanted] = logic.include(function, [logic.inputs[inputs.position[s]] for s in gate.inputs], outputs)
    circuit = Circuit(inputs, Ports([gate.name]), (gate,), (gate.name,))
    return Lesson(circuit, {gate.name: activation}, (gate,), logic, (Demand(wanted, wanted ^ 1),), place)


def joint_lessons(circuit: Circuit, learners: Sequence[Learner]) -> list[Lesson]:
    """The lessons of the gates that learn from the spec. Gates that share no path learn apart."""
    if circuit.spec is None or not circuit.spec.has_checks:
        raise CircuitError(
            f"'{learners[0].definition.target}' has nothing to learn from",
            circuit.place(learners[0].gate),
            "Add a spec, truth_table or reference, or name a function, as in 'train: AND'.",
        )
    logic = Logic(circuit.inputs.width)
    demands = _demands(logic, circuit, circuit.spec)
    vectors, rest = split_off_vectors(circuit.spec)
    others = {} if vectors is None else _demands(logic, circuit, rest)
    activations = {learner.gate: learner.definition.activation for learner in learners}
    checked = circuit.cone(tuple(demands))
    if idle := activations.keys() - {gate.name for gate in checked}:
        name = next(learner.gate for learner in learners if learner.gate in idle)
        raise CircuitError(
            f"'{name}' has nothing to learn from: no output that is checked depends on it",
            circuit.place(name),
            "Check an output that it reaches, or remove it.",
        )
    return [
        _lesson(circuit, group, activations, logic, demands, others, vectors)
        for group in _groups(checked, activations)
    ]


def _demands(logic: Logic, circuit: Circuit, spec: Spec) -> dict[str, Demand]:
    demands: dict[str, Demand] = {}
    for driver, (one, zero) in zip(circuit.drivers, required(logic, spec, logic.inputs), strict=True):
        if one != FALSE or zero != FALSE:
            earlier = demands.get(driver, Demand(FALSE, FALSE))
            demands[driver] = Demand(logic.or_(earlier.one, one), logic.or_(earlier.zero, zero))
    return demands


def _groups(gates: Sequence[Gate], learners: Mapping[str, Activation]) -> Iterator[tuple[Gate, ...]]:
    """The connected parts of the learners and all that follows them."""
    neighbours: dict[str, list[str]] = {}
    for gate in gates:
        sources = [signal for signal in gate.inputs if signal in neighbours]
        if sources or gate.name in learners:
            neighbours[gate.name] = sources
            for source in sources:
                neighbours[source].append(gate.name)
    order = {gate.name: index for index, gate in enumerate(gates)}
    while neighbours:
        members, pending = [], [next(iter(neighbours))]
        while pending:
            if (name := pending.pop()) in neighbours:
                members.append(order[name])
                pending += neighbours.pop(name)
        yield tuple(gates[index] for index in sorted(members))


def _lesson(
    circuit: Circuit,
    group: tuple[Gate, ...],
    activations: Mapping[str, Activation],
    logic: Logic,
    demands: Mapping[str, Demand],
    others: Mapping[str, Demand],
    vectors: Table | None,
) -> Lesson:
    outputs = tuple(gate.name for gate in group if gate.name in demands)
    gates = circuit.cone(outputs)
    literals = [literal for name in outputs for literal in demands[name]]
    used = {signal for gate in gates for signal in gate.inputs}
    used.update(circuit.inputs.names[node - 1] for node in logic.cone(literals) if node <= logic.input_count)
    inputs = Ports(name for name in circuit.inputs.names if name in used)
    narrow = Logic(inputs.width)
    renamed = dict(zip(inputs.names, narrow.inputs, strict=True))
    literals += [literal for name in outputs for literal in others.get(name, (FALSE, FALSE))]
    literals = narrow.include(logic, [renamed.get(name, FALSE) for name in circuit.inputs.names], literals)
    narrowed = tuple(map(Demand, literals[::2], literals[1::2]))
    learners = {gate.name: activations[gate.name] for gate in group if gate.name in activations}
    return Lesson(
        Circuit(inputs, Ports(outputs), tuple(gates), outputs),
        learners,
        group,
        narrow,
        narrowed[: len(outputs)],
        circuit.place(next(reversed(learners))),
        circuit.spec.table if circuit.spec else None,
        vectors,
        narrowed[len(outputs) :],
    )
