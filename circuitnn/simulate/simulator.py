"""The public simulator."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from circuitnn.logic.lowering import lower_into
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.ports import Bits
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import Words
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
        logic = logic_for(circuit)
        self._engine = Engine(logic, lower_into(logic, circuit, logic.inputs), threads, _UNROLL_AFTER)

    def run(self, bits: ArrayLike) -> Bits:
        """(vectors, inputs) of 0 and 1, as booleans, integers or floats, to (vectors, outputs) of uint8."""
        array = _as_array(bits, "bits")
        if array.shape == (0,):
            array = array.reshape(0, self._engine.input_count)
        self._check_shape(array, "bits", axis=1)
        if array.dtype.kind not in "biuf":
            raise CircuitError(
                f"bits must be 0 or 1, not of type {array.dtype}", hint="Convert them to uint8."
            )
        return self._engine.run(array)

    def run_packed(self, words: ArrayLike) -> Words:
        """(inputs, n) of uint64 to (outputs, n). Each of a word's 64 bits belongs to a vector of its own."""
        array = _as_words(words) if isinstance(words, list | tuple) else _as_array(words, "words")
        self._check_shape(array, "words", axis=0)
        if array.dtype.kind not in "iu" or array.dtype.itemsize != 8:
            raise CircuitError(
                f"words must be of type uint64, not {array.dtype}",
                hint="For one bit an element, use Simulator.run.",
            )
        return self._engine.run_packed(array.view(np.uint64) if array.dtype == np.int64 else array)

    def prepare(self, vectors: int) -> None:
        """Do now the compiling that this many vectors would lead to, so that no later call waits for it."""
        self._engine.backend_for(vectors)

    def _check_shape(self, array: NDArray[Any], name: str, axis: int) -> None:
        width = self._engine.input_count
        if array.ndim == 2 and array.shape[axis] == width:
            return
        hint = f"The circuit has {counted(width, 'input bit')}: {self.circuit.inputs}."
        if array.shape == (width,):
            hint += f" For a single {'vector' if axis else 'word of each'}, add an axis."
        elif array.ndim == 2 and array.shape[1 - axis] == width:
            hint += " Is the array transposed?"
        wanted = f"(vectors, {width})" if axis else f"({width}, n)"
        raise CircuitError(f"{name} must have the shape {wanted}, not {array.shape}", hint=hint)


def _as_array(given: ArrayLike, name: str) -> NDArray[Any]:
    try:
        return np.asarray(given)
    except ValueError as error:
        raise CircuitError(
            f"{name} must be rows of equal length", hint="Give a two-dimensional array."
        ) from error


def _as_words(rows: Sequence[Any]) -> Words:
    """Left to itself, NumPy would round a mix of large and small integers to floats."""
    try:
        return np.array([[*map(operator.index, row)] for row in rows], np.uint64)
    except (ValueError, TypeError, OverflowError) as error:
        raise CircuitError(
            "words must be equally long rows of unsigned 64-bit integers", hint="Give an array of uint64."
        ) from error
