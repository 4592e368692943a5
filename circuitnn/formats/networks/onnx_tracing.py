"""Follows an ONNX graph from its input to its outputs, and gathers the dense layers on the way."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from circuitnn.formats.networks.onnx_flow import Flow, ShapeMismatch, Stage
from circuitnn.formats.networks.onnx_operators import OPERATORS, Decision, Value
from circuitnn.model.errors import CircuitError, counted, listing
from circuitnn.model.network import Layer
from circuitnn.model.ordering import dependency_order

_MOST_INPUT_ELEMENTS = 1 << 24
_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
_HALF_PRECISION = (TensorProto.FLOAT16, TensorProto.BFLOAT16)
_DENSE_ONLY = "A network is a chain of Gemm or MatMul, with Relu, Sigmoid, Tanh, Sign or Softmax between."
_MALFORMED = (ValueError, TypeError, KeyError, IndexError, OverflowError, ZeroDivisionError)


class Traced(NamedTuple):
    layers: tuple[Layer, ...]
    # How the graph itself reads the last layer, if it does.
    read: str | None


def trace(model: onnx.ModelProto) -> Traced:
    graph = model.graph
    nodes = _ordered(graph.node)
    constants = {tensor.name: _array(tensor) for tensor in graph.initializer}
    inputs = [value for value in graph.input if value.name not in constants]
    if len(inputs) != 1:
        raise CircuitError(
            f"the model has {counted(len(inputs), 'input tensor')}",
            hint="Export it with one, [batch, inputs].",
        )
    opset = max((each.version for each in model.opset_import if each.domain in _DOMAINS[:2]), default=13)
    # Nothing says which axis is the batch, so each is tried until the operations agree with it.
    failures = []
    for flow in _input_flows(inputs[0]):
        try:
            values = _evaluate(nodes, {**constants, inputs[0].name: flow}, opset)
            return _result([values.get(output.name) for output in graph.output])
        except ShapeMismatch as error:
            failures.append(error)
    raise CircuitError(str(failures[0]), hint=_DENSE_ONLY)


def _ordered(nodes: Sequence[onnx.NodeProto]) -> list[onnx.NodeProto]:
    unknown = [node.op_type for node in nodes if node.op_type not in OPERATORS or node.domain not in _DOMAINS]
    if unknown:
        names = listing(map(str, dict.fromkeys(unknown)))
        raise CircuitError(f"unsupported ONNX operator: {names}", hint=_DENSE_ONLY)
    makers = {name: index for index, node in enumerate(nodes) for name in node.output if name}
    needs = {index: [makers.get(name, -1) for name in node.input] for index, node in enumerate(nodes)}
    order = dependency_order(needs, lambda _: CircuitError("the graph has a cycle", hint=_DENSE_ONLY))
    return [nodes[index] for index in order]


def _array(tensor: TensorProto) -> Any:
    try:
        array = numpy_helper.to_array(tensor)
    except _MALFORMED as error:
        raise CircuitError(f"tensor '{tensor.name}' is damaged: {error}", hint="Export it again.") from None
    return array.astype(np.float32) if tensor.data_type in _HALF_PRECISION else array


def _input_flows(declared: onnx.ValueInfoProto) -> Iterator[Flow]:
    tensor = declared.type.tensor_type
    if tensor.elem_type in _HALF_PRECISION:
        raise CircuitError("the model computes in half precision", hint="Export it as float32.")
    sizes = [
        dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else None
        for dim in tensor.shape.dim
    ]
    open_axes = [axis for axis, size in enumerate(sizes) if size is None]
    count = math.prod(size or 2 for size in sizes)
    if not sizes or len(open_axes) > 1 or 0 in sizes or count > _MOST_INPUT_ELEMENTS:
        raise CircuitError(
            f"input '{declared.name}' has the shape {sizes}, which does not give a usable number of inputs",
            hint="Export the model with the shape [batch, inputs].",
        )
    for axis in [*(open_axes or ([0, len(sizes) - 1] if len(sizes) > 1 else [])), None]:
        shape = [size or (1 if axis is None else 2) for size in sizes]
        batch = [] if axis is None else [shape.pop(axis)]
        codes = np.arange(math.prod([*batch, *shape])).reshape(*batch, *shape)
        stage = Stage.after((), math.prod(shape), np.dtype(np.float32))
        yield Flow(stage, codes if axis is None else np.moveaxis(codes, 0, axis))


def _evaluate(nodes: Sequence[onnx.NodeProto], values: dict[str, Value], opset: int) -> dict[str, Value]:
    for node in nodes:
        if missing := [name for name in node.input if name and name not in values]:
            raise CircuitError(f"nothing gives the tensor '{missing[0]}'", hint="Export the model again.")
        which = f"{node.op_type} node '{node.name or ''.join(map(str, node.output[:1]))}'"
        try:
            attributes = {each.name: _attribute(each) for each in node.attribute} | {"opset": opset}
            with np.errstate(all="ignore"):
                result = OPERATORS[node.op_type](attributes, *(values.get(name) for name in node.input))
        except _MALFORMED as error:
            # It may only be that the batch was sought on the wrong axis.
            raise ShapeMismatch(f"{which} is not supported here: {error}") from None
        results: Any = result if type(result) is tuple else (result,)
        values.update(zip(node.output, results, strict=False))
    return values


def _attribute(attribute: onnx.AttributeProto) -> Any:
    value = helper.get_attribute_value(attribute)
    return _array(value) if isinstance(value, TensorProto) else value


def _result(outputs: Sequence[Value | None]) -> Traced:
    """A classifier may give both its labels and the scores behind them."""
    stages = {output.stage if isinstance(output, Flow | Decision) else None for output in outputs}
    stage = stages.pop()
    if stage is None or stages:
        raise CircuitError(
            "the model's outputs are not those of one last layer", hint="Export it with one output tensor."
        )
    for output in outputs:
        if isinstance(output, Flow):
            first_vector = output.codes[output.codes < stage.width]
            if not np.array_equal(first_vector, np.arange(stage.width)):
                raise ShapeMismatch("the model reorders the values of its last layer")
    reads = [output.read for output in outputs if isinstance(output, Decision)]
    return Traced(stage.finished(), reads[0] if reads else None)
