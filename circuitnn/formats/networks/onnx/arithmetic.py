"""What a chain of arithmetic, activations and casts does to a stage."""

from dataclasses import replace
from typing import Any

import numpy as np
from onnx import helper

from circuitnn.formats.networks.onnx.flow import (
    Array,
    Decision,
    DType,
    Flow,
    Pending,
    Unsupported,
    Value,
    as_constant,
    as_flow,
)
from circuitnn.formats.networks.stage import USUAL_EPSILON, is_power_of_two, rationals
from circuitnn.model.activations import Activation

# A node's attributes, and `opset`: the version of its domain.
type Attributes = dict[str, Any]

# Integers are computed in float64, which holds them and the halves between them up to this size.
_LARGEST_INTEGER = 1 << 40
_MINUS_ONE = np.array(-1.0)


def check_range(flow: Flow) -> None:
    """Integers wrap around, and a layer's sums do not."""
    if flow.dtype.kind in "iu" and flow.stage.reach > min(np.iinfo(flow.dtype).max, _LARGEST_INTEGER):
        raise Unsupported(f"its values may be too large to compute exactly in {flow.dtype}")


def _flow_first(left: Value, right: Value) -> tuple[Flow, Array]:
    left, right = (right, left) if isinstance(left, np.ndarray) else (left, right)
    return as_flow(left), as_constant(right)


def add(attributes: Attributes, left: Value, right: Value) -> Flow:
    flow, term = _flow_first(left, right)
    return flow.shifted(term)


def multiply(attributes: Attributes, left: Value, right: Value) -> Flow:
    flow, factor = _flow_first(left, right)
    return flow.scaled(factor)


def negate(attributes: Attributes, value: Value) -> Flow:
    return as_flow(value).scaled(_MINUS_ONE)


def subtract(attributes: Attributes, left: Value, right: Value) -> Flow:
    if isinstance(left, np.ndarray):
        return negate(attributes, right).shifted(left)
    return as_flow(left).shifted(-as_constant(right).astype(np.float64))


def divide(attributes: Attributes, left: Value, right: Value) -> Flow:
    flow, divisors = as_flow(left).per_neuron(as_constant(right))
    if flow.dtype.kind != "f" or not divisors.all():
        raise Unsupported("it is no scaling")
    return flow.then(flow.stage.scaled(1 / rationals(divisors)))


def matmul(attributes: Attributes, left: Value, right: Value) -> Flow:
    if not isinstance(left, np.ndarray):
        return as_flow(left).matmul(as_constant(right))
    if as_flow(right).codes.ndim == 1:
        return as_flow(right).matmul(left.T)
    product = as_flow(right).transposed().matmul(left.T)
    return product.transposed() if left.ndim > 1 else product


def gemm(attributes: Attributes, left: Value, right: Value, bias: Value | None = None) -> Flow:
    left, right = _matrix(left, attributes.get("transA")), _matrix(right, attributes.get("transB"))
    alpha, beta = attributes.get("alpha", 1.0), attributes.get("beta", 1.0)
    product = matmul(attributes, left, right)
    if alpha != 1:
        product = product.scaled(np.array(alpha))
    if bias is None:
        return product
    return product.shifted(beta * as_constant(bias).astype(np.float64), int(not is_power_of_two(beta or 1)))


def _matrix(value: Value, transposed: int | None) -> Array | Flow:
    operand = value if isinstance(value, np.ndarray) else as_flow(value)
    if (operand.codes if isinstance(operand, Flow) else operand).ndim != 2:
        raise Unsupported("an operand is not a matrix")
    if not transposed:
        return operand
    return operand.transposed() if isinstance(operand, Flow) else operand.T


def batch_normalization(attributes: Attributes, value: Value, *parameters: Value) -> Flow:
    flow = as_flow(value)
    scale, bias, mean, variance = (flow.per_neuron(by_channel(x, flow.codes.ndim))[1] for x in parameters)
    epsilon = attributes.get("epsilon", USUAL_EPSILON)
    return flow.then(flow.stage.normalised(scale, bias, mean, variance + epsilon))


def by_channel(parameter: Value | None, rank: int) -> Array:
    """Shaped so that it is broadcast along axis 1."""
    return as_constant(parameter).reshape(-1, *[1] * (rank - 2))


def activate(activation: Activation, attributes: Attributes, value: Value) -> Flow:
    flow = as_flow(value)
    return flow.then(flow.stage.activated(activation))


def softmax(attributes: Attributes, value: Value) -> Flow:
    flow = as_flow(value)
    if attributes["opset"] < 13:
        replace(flow, codes=flattened(flow.codes, attributes.get("axis", 1))).check_spans_layer(-1)
    else:
        flow.check_spans_layer(attributes.get("axis", -1))
    return activate(Activation.SOFTMAX, attributes, flow)


def flattened(array: Array, axis: int) -> Array:
    """As a matrix, whose columns are the axes from this one on."""
    return array.reshape(int(np.prod(array.shape[:axis])), -1)


def relu(attributes: Attributes, value: Value) -> Flow:
    return activate(Activation.RELU, attributes, _unstepped(value))


def _unstepped(value: Value) -> Flow:
    """An operator after a step is better taken together with it."""
    if isinstance(value, Pending) or as_flow(value).stage.is_stepped:
        raise Unsupported("it follows a step")
    return as_flow(value)


def cast(attributes: Attributes, value: Value) -> Value:
    dtype = cast_target(attributes)
    return converted(_unstepped(value) if isinstance(value, Flow | Pending) else value, dtype)


def cast_target(attributes: Attributes) -> DType:
    return np.dtype(helper.tensor_dtype_to_np_dtype(attributes["to"]))


def converted(value: Value, dtype: DType) -> Value:
    """The value after a cast to this type."""
    if value.dtype == dtype:
        return value
    if "O" in (dtype.kind, value.dtype.kind):
        raise Unsupported("it converts between numbers and text")
    if isinstance(value, Decision):
        if value.labels is None:
            return replace(value, dtype=dtype)
        check_castable(value.labels, dtype)
        return replace(value, dtype=dtype, labels=value.labels.astype(dtype))
    return _converted_flow(as_flow(value), dtype)


def check_castable(array: Array, dtype: DType) -> None:
    """The specification does not define the cast of a float that the integer type cannot hold."""
    if dtype.kind in "iu" and array.dtype.kind not in "iub":
        whole, limits = np.trunc(array.astype(np.float64)), np.iinfo(dtype)
        if not ((whole >= limits.min) & (whole < limits.max + 1.0)).all():
            raise Unsupported(f"it casts values that {dtype} cannot hold")


def _converted_flow(flow: Flow, dtype: DType) -> Flow:
    """A cast keeps the values, rounds them to float32, or is refused."""
    # A layer has one type, so it ends here.
    stage = flow.stage.closed()
    is_input = not stage.layers
    are_bits = stage.activation == Activation.STEP or (is_input and stage.input_type.kind in "ub")
    are_whole = stage.activation in (Activation.SIGN, Activation.BIPOLAR) or flow.dtype.kind in "iub"
    is_float = dtype in (np.float32, np.float64)
    result = Flow(replace(stage, dtype=dtype if is_float else np.dtype(np.int64)), flow.codes, dtype)
    if are_bits or dtype == np.float64 or (are_whole and dtype.kind == "i"):
        return result
    if not is_float:
        raise Unsupported(f"it rounds values to {dtype}")
    if is_input:
        input_type = dtype if stage.input_type == np.float64 else stage.input_type
        return result.then(replace(result.stage, input_type=input_type))
    # The error allowed for a curve covers its rounding to float32.
    if (are_whole and stage.peak <= 1 << 24) or (stage.activation and stage.activation.is_curved):
        return result
    nearly = result.then(replace(result.stage, roundings=1, has_operations=True))
    if stage.activation == Activation.RELU:
        # Still a ReLU, since the last activation decides how outputs are read.
        nearly = nearly.then(nearly.stage.activated(Activation.RELU))
    return nearly
