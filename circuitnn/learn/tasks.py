"""Splits training into tasks: groups of gates that depend on each other, with their targets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from circuitnn.learn.targets import Targets
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, input_literals, negate, node_of
from circuitnn.logic.lowering import lower_into
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit, Learner
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.ordering import reachable
from circuitnn.model.perceptron import Gate, Perceptron
from circuitnn.model.ports import Ports
from circuitnn.model.table import Table
from circuitnn.prove.constraints import split_off_vectors


@dataclass(frozen=True, eq=False)
class Trainable:
    """Gates that learn together. `circuit` holds only what matters here, and its outputs have targets."""

    circuit: Circuit
    # The activation of each gate to be learned.
    learners: Mapping[str, Activation]
    # The learners, and the fixed gates that depend on them. The other signals are plain bits.
    smooth_gates: tuple[Gate, ...]
    place: Place

    @property
    def is_one_gate(self) -> bool:
        return len(self.smooth_gates) == 1

    @property
    def features(self) -> tuple[str, ...]:
        """The bits that the smooth gates read."""
        smooth = {gate.name for gate in self.smooth_gates}
        read = (signal for gate in self.smooth_gates for signal in gate.inputs)
        return tuple(dict.fromkeys(signal for signal in read if signal not in smooth))


@dataclass(frozen=True, eq=False)
class Task(Trainable):
    """Gates that must meet their `targets` on every input."""

    targets: Targets
    # The spec's own rows, which random samples would miss.
    table: Table | None = None
    # Those of its rows that give every input. Simulating them is far quicker than a proof.
    vectors: Table | None = None
    # The targets of all the other checks, if there are both.
    other_targets: Targets | None = None


def learners_of(circuit: Circuit) -> Sequence[Learner]:
    return circuit.untrained.learners if circuit.untrained else ()


def with_perceptrons(circuit: Circuit, perceptrons: Mapping[str, Perceptron]) -> Circuit:
    gates = (gate._replace(perceptron=perceptrons.get(gate.name, gate.perceptron)) for gate in circuit.gates)
    return replace(circuit, gates=tuple(gates))


def taught_task(gate: Gate, activation: Activation, target: Circuit, place: Place) -> Task:
    """One gate that is taught a function of its own inputs."""
    inputs = Ports(dict.fromkeys(gate.inputs))
    logic = Logic(inputs.width)
    [wanted] = lower_into(logic, target, [logic.inputs[inputs.position[signal]] for signal in gate.inputs])
    circuit = Circuit(inputs, Ports([gate.name]), (gate,), (gate.name,))
    targets = Targets(logic, {gate.name: (wanted, negate(wanted))})
    return Task(circuit, {gate.name: activation}, (gate,), place, targets)


def joint_tasks(circuit: Circuit, learners: Sequence[Learner]) -> list[Task]:
    """The tasks of the gates that learn from the spec. Gates that share no path learn apart."""
    if circuit.spec is None or not circuit.spec.gives_outputs:
        raise CircuitError(
            f"'{learners[0].definition.target}' has nothing to learn from",
            circuit.place(learners[0].gate),
            "Add a spec, truth_table or reference, or name a function, as in 'train: AND'."
            " For a data set, use circuitnn train --data.",
        )
    targets = Targets.of(circuit.spec, circuit.drivers)
    vectors, rest = split_off_vectors(circuit.spec)
    others = None if vectors is None else Targets.of(rest, circuit.drivers)
    activations = {learner.gate: learner.definition.activation for learner in learners}
    checked = circuit.cone(targets.checked)
    if idle := activations.keys() - {gate.name for gate in checked}:
        name = next(learner.gate for learner in learners if learner.gate in idle)
        raise CircuitError(
            f"'{name}' has nothing to learn from: no output that is checked depends on it",
            circuit.place(name),
            "Check an output that it reaches, or remove it.",
        )
    place, table = circuit.place, circuit.spec.table
    return [
        _narrowed(Task(circuit, learned, group, place([*learned][-1]), targets, table, vectors, others))
        for group in connected_groups(checked, activations)
        if (learned := {gate.name: activations[gate.name] for gate in group if gate.name in activations})
    ]


def connected_groups(gates: Sequence[Gate], learners: Mapping[str, Activation]) -> Iterator[tuple[Gate, ...]]:
    """The connected parts of the learners and all that follows them."""
    neighbours: dict[str, list[str]] = {}
    for gate in gates:
        sources = [signal for signal in gate.inputs if signal in neighbours]
        if sources or gate.name in learners:
            neighbours[gate.name] = sources
            for source in sources:
                neighbours[source].append(gate.name)
    order = {gate.name: index for index, gate in enumerate(gates) if gate.name in neighbours}
    while order:
        members = reachable([next(iter(order))], neighbours.__getitem__)
        yield tuple(gates[index] for index in sorted(map(order.pop, members)))


def _narrowed(task: Task) -> Task:
    """Without the outputs, gates and inputs that do not concern the task's smooth gates."""
    circuit, checked = task.circuit, set(task.targets.checked)
    outputs = tuple(gate.name for gate in task.smooth_gates if gate.name in checked)
    gates, targets = circuit.cone(outputs), task.targets.only(outputs)
    read, support = (
        {signal for gate in gates for signal in gate.inputs},
        set(targets.logic.cone(targets.literals)),
    )
    old = dict(zip(circuit.inputs.names, targets.logic.inputs, strict=True))
    inputs = Ports(name for name, literal in old.items() if name in read or node_of(literal) in support)
    logic, new = Logic(inputs.width), dict(zip(inputs.names, input_literals(inputs.width), strict=True))
    literals = [new.get(name, FALSE) for name in old]
    others = task.other_targets and task.other_targets.only(outputs)
    return replace(
        task,
        circuit=Circuit(inputs, Ports(outputs), tuple(gates), outputs),
        targets=targets.copied(logic, literals),
        other_targets=others.copied(logic, literals) if others and others.checked else None,
    )
