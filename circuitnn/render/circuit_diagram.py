"""A circuit as a diagram: gates between its ports, and a box around each sub-circuit."""

from collections.abc import Mapping, Sequence

from circuitnn.explainer.naming import function_name
from circuitnn.learn.tasks import learners_of
from circuitnn.model.circuit import Circuit
from circuitnn.model.evaluator import trace
from circuitnn.render.diagram import Box, Diagram, Vertex, Wire


def circuit_diagram(circuit: Circuit, note: str, bits: Sequence[int] | None = None) -> Diagram:
    """Nodes are the inputs, the gates and then the outputs, each in the circuit's order."""
    values = [None] * circuit.inputs.width if bits is None else bits
    steps = [None] * len(circuit.gates) if bits is None else trace(circuit, bits)
    nodes = [Vertex("input", name, value=bit) for name, bit in zip(circuit.inputs.names, values, strict=True)]
    index = dict(circuit.inputs.position)
    untrained = untrained_gates(circuit)
    for (name, inputs, perceptron), step in zip(circuit.gates, steps, strict=True):
        wires = tuple(map(Wire, map(index.__getitem__, inputs), perceptron.written_weights))
        box = _instance_around(name, circuit.instances)
        function = "untrained" if name in untrained else function_name(perceptron)
        node = Vertex("gate", name, wires, function, perceptron.written_bias, box)
        index[name] = len(nodes)
        nodes.append(node._replace(value=step.output, total=step.total) if step else node)
    for name, driver in zip(circuit.outputs.names, circuit.drivers, strict=True):
        nodes.append(Vertex("output", name, (Wire(index[driver]),), value=nodes[index[driver]].value))
    return Diagram(circuit.name, note, tuple(nodes), _boxes(nodes, circuit.instances))


def untrained_gates(circuit: Circuit) -> set[str]:
    """The gates that were to learn from the spec, but still have the zeros that they began with."""
    waiting = {learner.gate for learner in learners_of(circuit) if learner.target is None}
    return {
        name
        for name, _, (weights, bias, _) in circuit.gates
        if name in waiting and not (bias or any(weights))
    }


def _instance_around(name: str, instances: Mapping[str, str]) -> str | None:
    while "." in name:
        name = name.rpartition(".")[0]
        if name in instances:
            return name
    return None


def _boxes(nodes: list[Vertex], instances: Mapping[str, str]) -> dict[str, Box]:
    boxes: dict[str, Box] = {}
    for node in nodes:
        instance = node.box
        while instance is not None and instance not in boxes:
            boxes[instance] = Box(f"{instance}: {instances[instance]}", _instance_around(instance, instances))
            instance = boxes[instance].parent
    return boxes
