"""The public simulator."""

import numpy as np
from numpy.typing import ArrayLike

from circuitnn.logic.lowering import lower
from circuitnn.model.circuit import Circuit
from circuitnn.model.ports import Bits
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import Words


class Simulator:
    def __init__(self, circuit: Circuit, threads: int | None = None) -> None:
        self.circuit = circuit
        self._engine = Engine(*lower(circuit), threads)

    def run(self, bits: ArrayLike) -> Bits:
        return self._engine.run(np.asarray(bits, np.uint8))

    def run_packed(self, words: Words) -> Words:
        return self._engine.run_packed(words)
