"""Runs a network of exact gates on the bit-parallel engine, which gives the same values far faster."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from circuitnn.model.activations import Activation, Reals
from circuitnn.model.network import Network

if TYPE_CHECKING:
    from circuitnn.simulate.engine import Engine

# With fewer vectors or fewer multiplications than these, setting up the engine takes longer than it saves.
_LEAST_VECTORS = 1 << 14
_LEAST_WORK = 1 << 28
_BLOCK_BYTES = 1 << 22


class AcceleratedNetwork(Network):
    """What the compiler and the file readers give. The gates are derived from the arrays themselves."""

    def _run(self, vectors: NDArray[Any]) -> Reals:
        work = len(vectors) * (self.weight_count + 4 * sum(self.sizes))
        if len(vectors) < _LEAST_VECTORS or work < _LEAST_WORK or self._engine is None:
            return super()._run(vectors)
        outputs = np.empty((len(vectors), self.outputs.width), self.layers[-1].bias.dtype)
        size = max(_LEAST_VECTORS, _BLOCK_BYTES // max(1, self.inputs.width, self.outputs.width))
        for start in range(0, len(vectors), size):
            block = vectors[start : start + size]
            bits = block.view(np.uint8) if block.itemsize == 1 else (block == 1).view(np.uint8)
            only_bits = bits.max(initial=0) <= 1 if block.itemsize == 1 else np.array_equal(bits, block)
            outputs[start : start + size] = self._engine.run(bits) if only_bits else super()._run(block)
        return outputs

    @cached_property
    def _engine(self) -> Engine | None:
        """If every output is exactly a bit whenever the inputs are."""
        from circuitnn.neural.extraction import bit_netlist
        from circuitnn.neural.recognition import NotAGate
        from circuitnn.simulate.engine import Engine

        if self.layers[-1].activation not in (Activation.STEP, Activation.RELU):
            return None
        try:
            netlist = bit_netlist(self)
        except NotAGate:
            return None
        # The engine would not see a later change to the arrays.
        for layer in self.layers:
            layer.weights.data.flags.writeable = layer.bias.flags.writeable = False
        return Engine(*netlist.lowered())
