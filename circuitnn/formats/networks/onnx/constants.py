"""Computes the nodes that act on constants alone, with a bound on how far a runtime's results may differ."""

import math
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from circuitnn.formats.networks.onnx import arithmetic
from circuitnn.formats.networks.onnx.flow import Array, Unsupported
from circuitnn.formats.networks.onnx.graph import OnnxNode
from circuitnn.formats.networks.onnx.reference import evaluator
from circuitnn.model import limits
from circuitnn.neural.rounding import CURVE_ERROR

_FILLING = ("ConstantOfShape", "Expand")


class Constants:
    """The tensors that do not depend on the model's input."""

    def __init__(self, initializers: Mapping[str, Array]) -> None:
        self.values = dict(initializers)
        # For those that runtimes may compute differently: how far each element may be from ours.
        self._errors: dict[str, Array] = {}
        # Those that take only their shape from the batch, such as `ones_like(x)`.
        self._filled: set[str] = set()

    def is_fixed(self, name: str) -> bool:
        """Whether its elements are the same for any size of batch."""
        return name in self.values or name in self._filled

    def doubt(self, name: str, value: Array) -> float:
        """The greatest relative error of a tensor's elements."""
        if (error := self._errors.get(name)) is None:
            return 0
        return float(np.where(error == 0, 0, error / np.abs(value.astype(np.float64))).max(initial=0))

    def fold(self, node: OnnxNode, arrays: Mapping[str, Array]) -> dict[str, Array]:
        _check(node, arrays)
        run, output = evaluator(node), node.proto.output[0]
        result = run(arrays)[output]
        # Each operator rises or falls with each operand, or is Abs, so the extremes are at the corners.
        ends = {name: _ends(arrays[name], self._errors[name]) for name in arrays.keys() & self._errors.keys()}
        if ends and node.proto.op_type in ("Equal", "Xor"):
            raise Unsupported("it compares constants that runtimes may round differently")
        error = _own_error(node, arrays, result)
        if ends:
            corners = (
                run({**arrays, **dict(zip(ends, each, strict=True))}) for each in product(*ends.values())
            )
            error = error + np.max([np.abs(x[output].astype(np.float64) - result) for x in corners], axis=0)
        if np.any(error):
            self._errors[output] = np.broadcast_to(error, result.shape)
        if arrays.keys() <= self.values.keys():
            self.values[output] = result
        elif _keeps_elements(node) and all(map(self.is_fixed, node.proto.input[node.operator.operands])):
            self._filled.add(output)
        return {output: result}


def _keeps_elements(node: OnnxNode) -> bool:
    return node.operator.meaning is not None or node.proto.op_type in _FILLING


def _ends(value: Array, error: Array) -> list[Array]:
    if value.dtype.kind == "b":
        return [value & (error == 0), value | (error != 0)]
    return [(value + side * error).astype(value.dtype) for side in (-1, 1)]


def _own_error(node: OnnxNode, arrays: Mapping[str, Array], result: Array) -> Array | float:
    match node.operator.folds:
        case "curve":
            return 2 * CURVE_ERROR * np.maximum(np.abs(result), float(node.proto.op_type != "Pow"))
        case "sum":
            name = node.proto.input[0]
            sizes = evaluator(node)({**arrays, name: np.abs(arrays[name])})[node.proto.output[0]]
            return np.asarray(
                sizes * np.finfo(result.dtype).eps * (arrays[name].size // max(1, result.size) + 1)
            )
    return 0


def _check(node: OnnxNode, arrays: Mapping[str, Array]) -> None:
    if not node.operator.folds:
        raise Unsupported("it acts on constants alone, and runtimes may round the result differently")
    inputs = [arrays[name] for name in node.proto.input if name]
    if node.proto.op_type == "Cast":
        arithmetic.check_castable(inputs[0], arithmetic.cast_target(node.attributes))
    if node.proto.op_type == "Div" and inputs[1].dtype.kind != "f" and not inputs[1].all():
        raise Unsupported("it divides by zero")
    if _most_elements(node, inputs) * 4 > limits.DENSE_BYTES:
        raise Unsupported(f"its result may be past the limit of {limits.DENSE_BYTES >> 30} GB")


def _most_elements(node: OnnxNode, arrays: Sequence[Array]) -> int:
    """A bound on the size of a node's result, without computing it."""
    if node.proto.op_type == "Concat":
        return sum(each.size for each in arrays)
    if node.proto.op_type == "Gather":
        return arrays[0].size // max(1, arrays[0].shape[node.attributes.get("axis", 0)]) * arrays[-1].size
    if node.proto.op_type in _FILLING:
        return math.prod(np.broadcast_shapes(*(each.shape for each in arrays[:-1]), arrays[-1].tolist()))
    if node.operator.operands == slice(1):
        return arrays[0].size
    return math.prod(np.broadcast_shapes(*(each.shape for each in arrays)))
