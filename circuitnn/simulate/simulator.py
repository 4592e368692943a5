"""The public simulator."""

import math
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from circuitnn.logic.lowering import lower_into
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Bits
from circuitnn.simulate import arguments
from circuitnn.simulate.clocked.engine import ClockedEngine
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import Words, check_bits, pack, unpack
from circuitnn.simulate.sums import logic_for

# Vectors before it compiles straight-line code. That is early, since a simulator is likely to be used again.
_UNROLL_AFTER = 1 << 20


class Simulator:
    """Evaluates a circuit, exactly, on many vectors at once. By default it uses every core.

    Inputs and outputs are flat bits, in the order of `circuit.inputs.names` and `circuit.outputs.names`.
    It compiles itself as its work adds up, so keep it for the next batch. Threads may share it.
    """

    def __init__(self, circuit: Circuit, threads: int | None = None) -> None:
        if not isinstance(circuit, Circuit):
            raise CircuitError(
                f"a Simulator needs a Circuit, not a {type(circuit).__name__}",
                hint="circuitnn.load reads one; circuitnn.synthesize makes one from a table or a spec.",
            )
        self.circuit = circuit
        logic = logic_for(circuit.core)
        outputs = lower_into(logic, circuit.core, logic.inputs)
        self._engine: Engine | ClockedEngine
        if circuit.is_clocked:
            self._engine = ClockedEngine(Cone.of(logic, outputs, circuit.state.width), threads)
        else:
            self._engine = Engine(logic, outputs, threads, _UNROLL_AFTER)

    def run(self, bits: ArrayLike) -> Bits:
        """(vectors, inputs) of 0 and 1, as booleans, integers or floats, to (vectors, outputs) of uint8."""
        engine = self._combinational("run", "run_cycles")
        return engine.run(arguments.bits(bits, self.circuit.inputs, ["vectors"]))

    def run_packed(self, words: ArrayLike) -> Words:
        """(inputs, n) of uint64 to (outputs, n). Each of a word's 64 bits belongs to a vector of its own."""
        engine = self._combinational("run_packed", "run_cycles_packed")
        return engine.run_packed(arguments.words(words, self.circuit.inputs))

    def run_cycles(self, bits: ArrayLike, *, state: Bits | None = None) -> Bits:
        """(cycles, inputs) or (streams, cycles, inputs) of 0 and 1, to outputs likewise, of uint8.

        Each stream starts afresh. Given `state`, as from `initial_state`, it starts there instead, and
        leaves its last state in that array, for the next call to go on from.
        """
        array = arguments.bits(bits, self.circuit.inputs, ["cycles"], ["streams", "cycles"])
        streams, width = math.prod(array.shape[:-2]), self.circuit.state.width
        if state is not None:
            arguments.check_writable(state, "state", (*array.shape[:-2], width), np.uint8)
            check_bits("state", state)
        if isinstance(self._engine, Engine):
            results = self._engine.run(array.reshape(math.prod(array.shape[:-1]), array.shape[-1]))
            return results.reshape(*array.shape[:-1], self.circuit.outputs.width)
        words = (
            self._initial_words(-(-streams // 64)) if state is None else pack(state.reshape(streams, width))
        )
        results = self._engine.run(array, words)
        if state is not None:
            state[...] = unpack(words, streams).reshape(state.shape)
        return results

    def run_cycles_packed(self, words: ArrayLike) -> Words:
        """(cycles, inputs, n) of uint64 to (cycles, outputs, n). Each bit of a word is its own stream."""
        array = arguments.words(words, self.circuit.inputs, "cycles")
        if isinstance(self._engine, ClockedEngine):
            return self._engine.run_packed(array, self._initial_words(array.shape[2]))
        cycles, inputs, n = array.shape
        results = self._engine.run_packed(array.swapaxes(0, 1).reshape(inputs, cycles * n))
        return results.reshape(len(results), cycles, n).swapaxes(0, 1)

    def initial_state(self, streams: int | None = None) -> Bits:
        """A new array of the state bits at the start, or (streams, state bits). A free bit starts at 0."""
        state = np.array([bit or 0 for bit in self.circuit.initial], np.uint8)
        return state if streams is None else np.tile(state, (streams, 1))

    def prepare(self, vectors: int, *, streams: int = 1) -> None:
        """Do now the compiling that this many vectors or cycles would lead to, so that no call waits."""
        if isinstance(self._engine, ClockedEngine):
            self._engine.backend_for(streams, vectors)
        else:
            self._engine.backend_for(streams * vectors)

    def _initial_words(self, n: int) -> Words:
        return np.repeat(-self.initial_state().astype(np.uint64)[:, None], n, axis=1)

    def _combinational(self, method: str, instead: str) -> Engine:
        self.circuit.require_combinational(
            f"Simulator.{method}", f"Use Simulator.{instead}, or for one cycle from any state, circuit.core."
        )
        return cast(Engine, self._engine)
