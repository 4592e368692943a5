"""Where float rounding could decide a neuron of the network that a circuit comes from."""

from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.perceptron import Perceptron


def doubts(circuit: Circuit) -> Circuit | None:
    """On the same inputs, an output for each fragile neuron that is 1 where rounding could decide it.

    Where all are 0, every runtime agrees with the circuit. None if that cannot be told.
    """
    if circuit.fragility.loosened is None:
        return None
    loose, builder = circuit.fragility.loosened(), CircuitBuilder()
    builder.reserve([*loose.inputs.names, *(gate.name for gate in loose.gates)])
    free = set(loose.inputs.names[circuit.inputs.width :])
    for name in loose.inputs.names[: circuit.inputs.width]:
        builder.add_input(name)
    for name, inputs, perceptron in loose.gates:
        if free.isdisjoint(inputs):
            builder.add_gate(name, inputs, perceptron)
            continue
        # The gate with its free input at 0 and at 1. That input can only help it to fire.
        raised, doubt = builder.fresh_name(f"{name}.raised"), builder.fresh_name(f"{name}.doubt")
        for copy, bit in ((name, 0), (raised, 1)):
            fixed = perceptron.with_constants([bit if each in free else None for each in inputs])
            builder.add_gate(copy, [each for each in inputs if each not in free], fixed)
        builder.add_gate(doubt, [raised, name], Perceptron.at_least([1, -1], 1))
        builder.add_output(doubt)
    return builder.build("doubts")
