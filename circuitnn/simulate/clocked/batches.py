"""One long run of a clocked circuit, taken a batch of cycles at a time so that memory stays bounded."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from circuitnn.model.circuit import Circuit
from circuitnn.model.ports import Bits
from circuitnn.simulate.simulator import Simulator


def run_batches(
    circuit: Circuit, batches: Iterable[Bits], with_state: bool
) -> Iterator[tuple[Bits, Bits, Bits]]:
    """For each batch of (cycles, inputs): itself, its outputs, and its state in each cycle or no columns."""
    core, width = circuit.core, circuit.outputs.width
    simulator = Simulator(
        replace(circuit, outputs=core.outputs, drivers=core.drivers) if with_state else circuit
    )
    state = simulator.initial_state()
    for inputs in batches:
        first = state.copy()
        outputs, following = np.hsplit(simulator.run_cycles(inputs, state=state), [width])
        yield inputs, outputs, np.vstack([first, following])[:-1] if with_state else following
