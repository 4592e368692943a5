"""The operators that only move elements, on a tensor that depends on the input."""

from collections.abc import Callable

import numpy as np

from circuitnn.formats.networks.onnx.arithmetic import Attributes, flattened
from circuitnn.formats.networks.onnx.flow import (
    Array,
    Flow,
    Unsupported,
    Value,
    as_constant,
    as_flow,
    codes_of,
    rearranged,
)


def _on_codes(move: Callable[..., Array]) -> Callable[..., Value]:
    """`move` takes the attributes, an array, and the node's other inputs as Python values."""

    def follow(attributes: Attributes, value: Value, *others: Value | None) -> Value:
        arguments = [None if other is None else as_constant(other).tolist() for other in others]
        return rearranged(value, move(attributes, codes_of(value), *arguments))

    return follow


def identity(attributes: Attributes, value: Value) -> Value:
    return value


def dropout(
    attributes: Attributes, value: Value, ratio: Value | None = None, training: Value | None = None
) -> Value:
    if training is not None and as_constant(training).any():
        raise Unsupported("it is in training mode")
    return value


@_on_codes
def reshape(attributes: Attributes, array: Array, shape: list[int]) -> Array:
    copies_zeros = not attributes.get("allowzero")
    sizes = [array.shape[axis] if copies_zeros and not size else size for axis, size in enumerate(shape)]
    return array.reshape(sizes)


@_on_codes
def flatten(attributes: Attributes, array: Array) -> Array:
    return flattened(array, attributes.get("axis", 1))


@_on_codes
def squeeze(attributes: Attributes, array: Array, axes: list[int] | None = None) -> Array:
    axes = axes or attributes.get("axes")
    return array.squeeze(tuple(axes) if axes else None)


@_on_codes
def unsqueeze(attributes: Attributes, array: Array, axes: list[int] | None = None) -> Array:
    return np.expand_dims(array, np.ravel(attributes["axes"] if axes is None else axes).tolist())


@_on_codes
def transpose(attributes: Attributes, array: Array) -> Array:
    return array.transpose(attributes.get("perm"))


def shape(attributes: Attributes, value: Value) -> Array:
    return np.array(codes_of(value).shape[attributes.get("start") : attributes.get("end")], np.int64)


def concat(attributes: Attributes, *values: Value) -> Flow:
    return Flow.joined([as_flow(value) for value in values], attributes["axis"])
