"""`circuitnn.compile`"""

from circuitnn.api.loading import Source, as_circuit
from circuitnn.api.reading import collector_paused
from circuitnn.compiler.pipeline import compile_circuit
from circuitnn.model.activations import Activation
from circuitnn.model.network import Network
from circuitnn.model.progress import Progress, silent


def compile(
    circuit: Source, activation: str = Activation.STEP, optimize: bool = False, *, progress: Progress = silent
) -> Network:
    """A strictly layered `step`, `relu` or `sigmoid` network that is certified to equal the circuit.

    Each gate stays a neuron under its own name, unless `optimize` trades that for fewer neurons.
    """
    source = as_circuit(circuit)
    with collector_paused():
        return compile_circuit(source, activation, optimize, progress)
