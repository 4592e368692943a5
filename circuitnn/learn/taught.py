"""What a circuit's taught gates were meant to compute, as a check on its outputs."""

from collections.abc import Iterator

from circuitnn.learn.tasks import learners_of
from circuitnn.model.circuit import Circuit, Reference, Spec
from circuitnn.model.perceptron import Gate
from circuitnn.model.ports import Ports
from circuitnn.model.standard_gates import standard_gate


def taught_spec(circuit: Circuit) -> Spec | None:
    """Its reference is the circuit with the function that was taught in place of each taught gate.

    It covers only the outputs that depend on a taught gate, and on no gate that learns from the spec.
    Any other output would be compared with itself. A circuit with a start that is not known has no such
    check, since it need not equal even its own copy.
    """
    targets = {each.gate: each.target for each in learners_of(circuit)}
    if not targets or None in circuit.initial:
        return None
    taught = _reached(circuit, {name for name, target in targets.items() if target})
    unknown = _reached(circuit, {name for name, target in targets.items() if not target})
    pairs = zip(circuit.outputs.names, circuit.drivers, strict=True)
    drivers = {output: driver for output, driver in pairs if driver in taught and driver not in unknown}
    if not drivers:
        return None
    gates: list[Gate] = []
    for gate in circuit.gates:
        target = targets.get(gate.name)
        gates += _inlined(target, gate) if target else [gate]
    intended = Circuit(
        circuit.inputs,
        Ports(drivers),
        tuple(gates),
        tuple(drivers.values()),
        state=circuit.state,
        next=circuit.next,
        initial=circuit.initial,
    )
    return Spec(circuit.inputs, circuit.outputs, reference=Reference(intended)).assuming(circuit.spec)


def _reached(circuit: Circuit, signals: set[str]) -> set[str]:
    """These signals, and all that depend on one of them, in the same cycle or a later one."""
    reached, count = set(signals), 0
    while len(reached) > count:
        count = len(reached)
        reached.update(gate.name for gate in circuit.gates if not reached.isdisjoint(gate.inputs))
        following = zip(circuit.state.names, circuit.next, strict=True)
        reached.update(bit for bit, signal in following if signal in reached)
    return reached


def _inlined(target: Circuit, gate: Gate) -> Iterator[Gate]:
    """The target's gates, reading the gate's inputs and ending in a gate of its name."""
    names = dict(zip(target.inputs.names, gate.inputs, strict=True))
    # No name in a file holds a NUL.
    names |= {inner.name: f"{gate.name}\0{inner.name}" for inner in target.gates}
    for name, inputs, perceptron in target.gates:
        yield Gate(names[name], tuple(names[signal] for signal in inputs), perceptron)
    yield Gate(gate.name, (names[target.drivers[0]],), standard_gate("BUF", 1))
