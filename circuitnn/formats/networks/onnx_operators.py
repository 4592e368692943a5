"""What each supported ONNX operator does to constants, and to the tensor that flows through."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from circuitnn.formats.networks.onnx_flow import Flow, Stage
from circuitnn.model.activations import Activation


class Decision(NamedTuple):
    """Class labels, which the graph derives from a stage's values in one of the known READINGS."""

    stage: Stage
    read: str


Array: TypeAlias = NDArray[Any]
Value: TypeAlias = Array | Flow | Decision
Attributes: TypeAlias = dict[str, Any]
# It takes the node's attributes, with the model's `opset`, and then its inputs.
Operator: TypeAlias = Callable[..., Value | tuple[Value, ...]]

_REALS = (TensorProto.FLOAT, TensorProto.DOUBLE)


def _flow(value: Value | None) -> Flow:
    if not isinstance(value, Flow):
        raise ValueError("it does not act on the values of a layer")
    return value


def _constant(value: Value | None) -> Array:
    if not isinstance(value, np.ndarray):
        raise ValueError("it joins two computed tensors, and only a plain chain of layers is supported")
    return value


def _moving(move: Callable[..., Array]) -> Operator:
    """An operator that only rearranges elements."""

    def operator(attributes: Attributes, value: Value, *others: Value | None) -> Value:
        arguments = [None if other is None else _constant(other).tolist() for other in others]
        if isinstance(value, Flow):
            return replace(value, codes=move(attributes, value.codes, *arguments))
        return value if isinstance(value, Decision) else move(attributes, value, *arguments)

    return operator


def _reshape(attributes: Attributes, array: Array, shape: list[int]) -> Array:
    return array.reshape([size or array.shape[axis] for axis, size in enumerate(shape)])


def _flatten(attributes: Attributes, array: Array) -> Array:
    return array.reshape(math.prod(array.shape[: attributes.get("axis", 1)]), -1)


def _squeeze(attributes: Attributes, array: Array, axes: list[int] | None = None) -> Array:
    axes = axes or attributes.get("axes")
    return array.squeeze(tuple(axes) if axes else None)


def _unsqueeze(attributes: Attributes, array: Array, axes: list[int] | None = None) -> Array:
    return np.expand_dims(array, np.ravel(attributes["axes"] if axes is None else axes).tolist())


def _dropout(attributes: Attributes, array: Array, ratio: float = 0, training: bool = False) -> Array:
    if training:
        raise ValueError("it is in training mode")
    return array


def _literal(attributes: Attributes) -> Array:
    (value,) = (value for key, value in attributes.items() if key.startswith("value"))
    return np.asarray(value, np.float32 if {"value_float", "value_floats"} & attributes.keys() else None)


def _shape(attributes: Attributes, value: Value) -> Array:
    shape = value.codes.shape if isinstance(value, Flow) else _constant(value).shape
    return np.array(shape[attributes.get("start") : attributes.get("end")], np.int64)


def _gather(attributes: Attributes, value: Value, indices: Value) -> Array:
    if not isinstance(value, np.ndarray):
        raise ValueError("it picks out some of a layer's values")
    return np.asarray(value.take(_constant(indices), attributes.get("axis", 0)))


def _concat(attributes: Attributes, *values: Value) -> Value:
    match values:
        case Flow(opposite_of=original), Flow(stage=stage) if original is stage:
            return values[1]
    return np.concatenate([_constant(value) for value in values], attributes["axis"])


def _cast(attributes: Attributes, value: Value) -> Value:
    if isinstance(value, np.ndarray):
        return value.astype(helper.tensor_dtype_to_np_dtype(attributes["to"]))
    if (
        isinstance(value, Flow)
        and attributes["to"] not in _REALS
        and value.stage.activation != Activation.STEP
    ):
        raise ValueError(f"it rounds values to {TensorProto.DataType.Name(attributes['to']).lower()}")
    return value


def _scaled(flow: Flow, factor: Array, roundings: int = 1) -> Flow:
    flow, factors = flow.per_neuron(factor)
    opposite = flow.stage if (factors == -1).all() else None
    return Flow(flow.stage.scaled(factors, roundings), flow.codes, opposite)


def _shifted(flow: Flow, term: Array) -> Flow:
    flow, terms = flow.per_neuron(term)
    return flow.then(flow.stage.shifted(terms))


def _add(attributes: Attributes, left: Value, right: Value) -> Value:
    left, right = (right, left) if isinstance(right, Flow) else (left, right)
    if isinstance(left, Flow):
        return _shifted(left, _constant(right))
    return np.asarray(_constant(left) + _constant(right))


def _mul(attributes: Attributes, left: Value, right: Value) -> Value:
    left, right = (right, left) if isinstance(right, Flow) else (left, right)
    if isinstance(left, Flow):
        return _scaled(left, _constant(right))
    return np.asarray(_constant(left) * _constant(right))


def _sub(attributes: Attributes, left: Value, right: Value) -> Value:
    difference = _add(attributes, left, _mul(attributes, right, np.array(-1, np.int8)))
    if (
        isinstance(right, Flow)
        and right.stage.activation == Activation.SIGMOID
        and (_constant(left) == 1).all()
    ):
        return replace(_flow(difference), opposite_of=right.stage)
    return difference


def _div(attributes: Attributes, left: Value, right: Value) -> Flow:
    return _scaled(_flow(left), 1 / _constant(right).astype(np.float64))


def _matmul(attributes: Attributes, left: Value, right: Value) -> Flow:
    if isinstance(left, Flow):
        return left.matmul(_constant(right))
    product = _flow(right).transposed().matmul(_constant(left).T)
    return product.transposed() if _constant(left).ndim > 1 else product


def _gemm(attributes: Attributes, left: Value, right: Value, bias: Value | None = None) -> Flow:
    transpose = _moving(lambda _, array: array.T)
    operands = [
        transpose({}, value) if attributes.get(flag) else value
        for value, flag in ((left, "transA"), (right, "transB"))
    ]
    product = _scaled(_matmul({}, *operands), np.array(attributes.get("alpha", 1.0)))  # type: ignore[arg-type]
    if bias is None:
        return product
    return _shifted(product, attributes.get("beta", 1.0) * _constant(bias))


def _batch_normalization(attributes: Attributes, value: Value, *parameters: Value) -> Flow:
    if attributes.get("training_mode"):
        raise ValueError("it is in training mode")
    flow = _flow(value)
    channels = (-1, *[1] * (flow.codes.ndim - 2))
    scale, bias, mean, variance = (
        _constant(each).astype(np.float64).reshape(channels) for each in parameters
    )
    factor = scale / np.sqrt(variance + attributes.get("epsilon", 1e-5))
    return _shifted(_scaled(_shifted(flow, -mean), factor, roundings=5), bias)


def _activation(name: Activation, attributes: Attributes, value: Value) -> Flow:
    flow = _flow(value)
    return flow.then(flow.stage.activated(name))


def _softmax(attributes: Attributes, value: Value) -> Flow:
    flow = _flow(value)
    if attributes["opset"] < 13:
        replace(flow, codes=_flatten(attributes, flow.codes)).check_spans_layer(-1)
    else:
        flow.check_spans_layer(attributes.get("axis", -1))
    return _activation(Activation.SOFTMAX, attributes, flow)


def _greater(attributes: Attributes, left: Value, right: Value) -> Flow:
    return _activation(Activation.STEP, attributes, _sub(attributes, left, right))


def _argmax(attributes: Attributes, value: Value) -> Decision:
    if attributes.get("select_last_index"):
        raise ValueError("it gives ties to the last class")
    _flow(value).check_spans_layer(attributes.get("axis", 0))
    return Decision(_flow(value).stage, "argmax")


def _binarizer(attributes: Attributes, value: Value) -> Value:
    if attributes.get("threshold") == 0.5 and _flow(value).stage.activation == Activation.SIGMOID:
        return Decision(_flow(value).stage, "probability")
    return _greater(attributes, value, np.array(attributes.get("threshold", 0.0)))


def _class_names(attributes: Attributes, names: Value, classes: Value) -> Decision:
    if not isinstance(classes, Decision):
        raise ValueError("it picks out some of a layer's values")
    return classes


def _scaler(attributes: Attributes, value: Value) -> Flow:
    centred = _shifted(_flow(value), -np.array(attributes.get("offset", 0.0)))
    return _scaled(centred, np.array(attributes.get("scale", 1.0)))


def _linear_classifier(attributes: Attributes, value: Value) -> tuple[Decision, Flow]:
    flow = _flow(value)
    weights = np.array(attributes["coefficients"], np.float32).reshape(-1, flow.stage.width)
    scores = _shifted(flow.matmul(weights.T), np.array(attributes.get("intercepts", 0.0)))
    transform = {b"NONE": Activation.LINEAR, b"LOGISTIC": Activation.SIGMOID, b"SOFTMAX": Activation.SOFTMAX}
    scores = _activation(transform[attributes.get("post_transform", b"NONE")], attributes, scores)
    return Decision(scores.stage, "argmax"), scores


OPERATORS: dict[str, Operator] = {
    "Gemm": _gemm,
    "MatMul": _matmul,
    "Add": _add,
    "Sub": _sub,
    "Mul": _mul,
    "Div": _div,
    "BatchNormalization": _batch_normalization,
    **{
        name.capitalize(): partial(_activation, name)
        for name in (Activation.RELU, Activation.SIGMOID, Activation.TANH, Activation.SIGN)
    },
    "Softmax": _softmax,
    "Greater": _greater,
    "ArgMax": _argmax,
    "Cast": _cast,
    "Identity": _moving(lambda _, array: array),
    "Dropout": _moving(_dropout),
    "Flatten": _moving(_flatten),
    "Reshape": _moving(_reshape),
    "Squeeze": _moving(_squeeze),
    "Unsqueeze": _moving(_unsqueeze),
    "Transpose": _moving(lambda attributes, array: array.transpose(attributes.get("perm"))),
    "Constant": _literal,
    "Shape": _shape,
    "Gather": _gather,
    "Concat": _concat,
    # What scikit-learn puts around a network. Normalising scores leaves only their order as it was.
    "Scaler": _scaler,
    "LinearClassifier": _linear_classifier,
    "Normalizer": lambda _, value: Decision(_flow(value).stage, "argmax"),
    "Binarizer": _binarizer,
    "ArrayFeatureExtractor": _class_names,
    "ZipMap": lambda _, value: value,
}
