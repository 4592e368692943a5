"""Checks the arrays that a user gives to a Simulator."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.ports import Ports
from circuitnn.simulate.packing import Words


def bits(given: ArrayLike, inputs: Ports, *forms: Sequence[str]) -> NDArray[Any]:
    """An array of real numbers whose last axis is the inputs. Each form names the axes before that."""
    array = _as_array(given, "bits")
    if array.shape == (0,):
        array = array.reshape(0, inputs.width)
    _check_shape(array, "bits", inputs, -1, [(*form, inputs.width) for form in forms])
    if array.dtype.kind not in "biuf":
        raise CircuitError(f"bits must be 0 or 1, not of type {array.dtype}", hint="Convert them to uint8.")
    return array


def words(given: ArrayLike, inputs: Ports, *axes: str) -> Words:
    """An array of 64-bit words that ends with the axes (inputs, n). `axes` names any before those."""
    array = _as_words(given) if isinstance(given, list | tuple) else _as_array(given, "words")
    _check_shape(array, "words", inputs, -2, [(*axes, inputs.width, "n")])
    if array.dtype.kind not in "iu" or array.dtype.itemsize != 8:
        raise CircuitError(
            f"words must be of type uint64, not {array.dtype}",
            hint=f"For one bit an element, use Simulator.{'run_cycles' if axes else 'run'}.",
        )
    return array.view(np.uint64) if array.dtype == np.int64 else array


def count(given: object, name: str) -> int:
    """A whole number that is not negative. It may be a float, such as 1e9."""
    if isinstance(given, int | float | np.integer | np.floating) and given >= 0 and given % 1 == 0:
        return int(given)
    raise CircuitError(f"{name} cannot be {given!r}", hint="Give a whole number, 0 or more.")


def check_writable(given: object, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> None:
    """An array that we are to fill in cannot be converted, so it must be just right."""
    if not isinstance(given, np.ndarray):
        found = f"a {type(given).__name__}"
    elif given.shape != shape or given.dtype != dtype:
        found = f"{given.shape} of {given.dtype}"
    elif not given.flags.writeable:
        found = "a read-only one"
    else:
        return
    raise CircuitError(
        f"{name} must be a writable array {shape} of {np.dtype(dtype)}, not {found}",
        hint=f"Make one with numpy.zeros({shape}, numpy.{np.dtype(dtype)}).",
    )


def _check_shape(
    array: NDArray[Any], name: str, inputs: Ports, axis: int, shapes: Sequence[tuple[int | str, ...]]
) -> None:
    """`axis` is that of the inputs, and is one of the last two."""
    ranks = [len(shape) for shape in shapes]
    if array.ndim in ranks and array.shape[axis] == inputs.width:
        return
    hint = f"The circuit has {counted(inputs.width, 'input bit')}: {inputs}."
    if array.ndim == 1 and inputs.width == 1 and axis == -1:
        hint += f" Add an axis, as in {name}[:, None]."
    elif array.shape == (inputs.width,):
        hint += f" For a single {'row' if axis == -1 else 'word of each'}, add an axis."
    elif array.ndim in ranks and array.shape[-3 - axis] == inputs.width:
        hint += " Is the array transposed?"
    wanted = " or ".join(f"({', '.join(map(str, shape))})" for shape in shapes)
    raise CircuitError(f"{name} must have the shape {wanted}, not {array.shape}", hint=hint)


def _as_array(given: ArrayLike, name: str) -> NDArray[Any]:
    try:
        return np.asarray(given)
    except ValueError as error:
        raise CircuitError(f"{name} must be rows of equal length", hint="Give a NumPy array.") from error


def _as_words(rows: Sequence[Any]) -> Words:
    """Left to itself, NumPy would round a mix of large and small integers to floats."""
    try:
        numbers = np.array(rows, object)
        return np.array([*map(operator.index, numbers.flat)], np.uint64).reshape(numbers.shape)
    except (ValueError, TypeError, OverflowError) as error:
        raise CircuitError(
            "words must be equally long rows of unsigned 64-bit integers", hint="Give an array of uint64."
        ) from error
