"""The public simulator."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from circuitnn.logic.lowering import lower_into
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Bits
from circuitnn.simulate import arguments
from circuitnn.simulate.clocked.engine import ClockedEngine
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import Words, check_bits, pack, unpack
from circuitnn.simulate.results import Results
from circuitnn.simulate.sums import logic_for

# Vectors before it compiles straight-line code. That is early, since a simulator is likely to be used again.
_UNROLL_AFTER = 1 << 20


class Simulator:
    """Evaluates a circuit, exactly, on many vectors at once. By default it uses every core.

    Inputs and outputs are flat bits, in the order of `circuit.inputs.names` and `circuit.outputs.names`.
    It compiles itself as its work adds up, so keep it for the next batch. Threads may share it.
    Each way to run it fills and returns the array `out`, if one is given.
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
        self._engine = Engine(logic, outputs, threads, _UNROLL_AFTER)
        self._clocked = ClockedEngine(replace(self._engine.cone, state_count=circuit.state.width), threads)
        self._results = Results()

    def run(self, bits: ArrayLike, *, out: Bits | None = None) -> Bits:
        """(vectors, inputs) of 0 and 1, as booleans, integers or floats, to (vectors, outputs) of uint8."""
        engine = self._combinational("run", "run_cycles")
        return self._bit_results(engine.run, arguments.bits(bits, self.circuit.inputs, ["vectors"]), out)

    def run_packed(self, words: ArrayLike, *, out: Words | None = None) -> Words:
        """(inputs, n) of uint64 to (outputs, n). Each of a word's 64 bits belongs to a vector of its own."""
        engine = self._combinational("run_packed", "run_cycles_packed")
        return self._word_results(engine.run_packed, arguments.words(words, self.circuit.inputs), out)

    def run_cycles(self, bits: ArrayLike, *, state: Bits | None = None, out: Bits | None = None) -> Bits:
        """(cycles, inputs) or (streams, cycles, inputs) of 0 and 1, to outputs likewise, of uint8.

        Each stream starts afresh. Given `state`, as from `initial_state`, it starts there instead, and
        leaves its last state in that array, for the next call to go on from.
        """
        array = arguments.bits(bits, self.circuit.inputs, ["cycles"], ["streams", "cycles"])
        streams, width = math.prod(array.shape[:-2]), self.circuit.state.width
        if state is None:
            words = self._initial_words(-(-streams // 64))
        else:
            arguments.check_writable(state, "state", (*array.shape[:-2], width), np.uint8)
            check_bits("state", state)
            words = pack(state.reshape(streams, width))
        if array.ndim == 2 and not self.circuit.is_clocked:
            return self.run(array, out=out)
        results = self._bit_results(partial(self._clocked.run, state=words), array, out)
        if state is not None:
            state[...] = unpack(words, streams).reshape(state.shape)
        return results

    def run_cycles_packed(self, words: ArrayLike, *, out: Words | None = None) -> Words:
        """(cycles, inputs, n) of uint64 to (cycles, outputs, n). Each bit of a word is its own stream."""
        array = arguments.words(words, self.circuit.inputs, "cycles")
        run = partial(self._clocked.run_packed, state=self._initial_words(array.shape[2]))
        return self._word_results(run, array, out)

    def initial_state(self, streams: int | None = None) -> Bits:
        """A new array of the state bits at the start, or (streams, state bits). A free bit starts at 0."""
        state = np.array([bit or 0 for bit in self.circuit.initial], np.uint8)
        return state if streams is None else np.tile(state, (arguments.count(streams, "streams"), 1))

    def prepare(self, vectors: int, *, streams: int = 1) -> None:
        """Do now the compiling that this many vectors or cycles would lead to, so that no call waits."""
        vectors, streams = arguments.count(vectors, "vectors"), arguments.count(streams, "streams")
        if self.circuit.is_clocked:
            self._clocked.backend_for(streams, vectors)
        else:
            self._engine.backend_for(streams * vectors)

    def _bit_results(self, run: Callable[..., object], bits: NDArray[Any], out: Bits | None) -> Bits:
        return self._results.filled(run, bits, (*bits.shape[:-1], self.circuit.outputs.width), np.uint8, out)

    def _word_results(self, run: Callable[..., object], words: Words, out: Words | None) -> Words:
        shape = *words.shape[:-2], self.circuit.outputs.width, words.shape[-1]
        return self._results.filled(run, words, shape, np.uint64, out)

    def _initial_words(self, n: int) -> Words:
        return np.repeat(-self.initial_state().astype(np.uint64)[:, None], n, axis=1)

    def _combinational(self, method: str, instead: str) -> Engine:
        self.circuit.require_combinational(
            f"Simulator.{method}", f"Use Simulator.{instead}, or for one cycle from any state, circuit.core."
        )
        return self._engine
