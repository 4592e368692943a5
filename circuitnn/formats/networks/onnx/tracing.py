"""Follows an ONNX graph from its input to its outputs, and gathers the dense layers on the way."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper

from circuitnn.formats.networks.onnx.constants import Constants
from circuitnn.formats.networks.onnx.elementwise import recorded
from circuitnn.formats.networks.onnx.flow import (
    Array,
    Decision,
    DType,
    Flow,
    MixesBatch,
    Pending,
    SideScores,
    Unsupported,
    Value,
    as_flow,
)
from circuitnn.formats.networks.onnx.graph import MALFORMED, SUPPORTED, OnnxGraph, refusal
from circuitnn.formats.networks.onnx.nodes import node_results
from circuitnn.formats.networks.onnx.operators import ELEMENT_TYPES
from circuitnn.formats.networks.stage import Stage
from circuitnn.model.errors import CircuitError
from circuitnn.model.network import Layer

_MOST_INPUT_ELEMENTS = 1 << 24
_INPUT_TYPES = ELEMENT_TYPES - {"float16", "bfloat16", "object"}


class InputLayout(NamedTuple):
    """Where the vectors of a batch lie in the input tensor."""

    vector_shape: tuple[int, ...]
    dtype: DType
    batch_axis: int | None
    # None if the model takes any number of vectors.
    batch_size: int | None

    def tensor(self, vectors: Array) -> Array:
        """From (vectors, inputs)."""
        stacked = vectors.reshape(-1, *self.vector_shape)
        return stacked[0] if self.batch_axis is None else np.moveaxis(stacked, 0, self.batch_axis)

    def flow(self, count: int) -> Flow:
        width = math.prod(self.vector_shape)
        return Flow(Stage.of_input(width, self.dtype), self.tensor(np.arange(count * width)), self.dtype)


class Traced(NamedTuple):
    layers: tuple[Layer, ...]
    input_type: str
    # How the graph itself reads the last layer, if it does, and with which labels.
    read: str | None
    classes: tuple[str, ...] | None
    layout: InputLayout
    # The output that the network stands for, and whether each vector's values are adjacent in it.
    output: str
    is_row_major: bool
    constants: Mapping[str, Array]


def trace(graph: OnnxGraph) -> Traced:
    """Nothing says which axis is the batch, so each is tried until the operations agree with it."""
    failures: list[Unsupported] = []
    constants = Constants(graph.initializers)
    layouts = list(_layouts(graph.input))
    for layout in layouts:
        # If the batch is open and its vectors affect each other, one vector alone does not show the function.
        if layouts[0].batch_size is None and any(isinstance(each, MixesBatch) for each in failures):
            break
        try:
            with np.errstate(all="ignore"):
                values = _follow(graph, constants, layout.flow(layout.batch_size or 2))
                return _result({name: values.get(name) for name in graph.outputs}, layout, constants.values)
        except Unsupported as error:
            failures.append(error)
    raise CircuitError(str(failures[0]), hint=SUPPORTED)


def label_texts(labels: Array) -> list[str]:
    """A whole number reads the same in every element type."""
    if labels.dtype == object:
        return [str(label) for label in labels.flat]
    return [str(int(label)) if float(label).is_integer() else str(label) for label in labels.flat]


def _layouts(declared: onnx.ValueInfoProto) -> Iterator[InputLayout]:
    tensor = declared.type.tensor_type
    is_known = tensor.elem_type in helper.get_all_tensor_dtypes()
    dtype = np.dtype(helper.tensor_dtype_to_np_dtype(tensor.elem_type) if is_known else object)
    if dtype.name not in _INPUT_TYPES:
        kind = "no numbers" if dtype.kind == "O" else dtype.name
        raise CircuitError(f"input '{declared.name}' holds {kind}", hint="Export the model in float32.")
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
    shape = tuple(size or 1 for size in sizes)
    for axis in open_axes or ([0, len(sizes) - 1] if len(sizes) > 1 else []):
        yield InputLayout(shape[:axis] + shape[axis + 1 :], dtype, axis, sizes[axis])
    yield InputLayout(shape, dtype, None, 1)


def _follow(graph: OnnxGraph, constants: Constants, flow: Flow) -> dict[str, Value]:
    """What each tensor stands for. Tensors that do not depend on the input are added to `constants`."""
    values: dict[str, Value] = {**constants.values, graph.input.name: flow}
    for node in graph.nodes:
        if node.proto.output[0] not in constants.values:
            try:
                values.update(node_results(node, values, constants))
            except MALFORMED as error:
                kind = MixesBatch if isinstance(error, MixesBatch) else Unsupported
                raise kind(refusal(node.proto, str(error).partition("\n")[0])) from None
    return values


def _result(
    outputs: Mapping[str, Value | None], layout: InputLayout, constants: Mapping[str, Array]
) -> Traced:
    name, value = _chosen_output(outputs)
    classes = (
        tuple(label_texts(value.labels)) if isinstance(value, Decision) and value.labels is not None else None
    )
    width = 1 if classes else value.stage.width
    in_order = np.arange(value.codes.size)
    is_row_major = np.array_equal(value.codes.reshape(-1), in_order)
    if not is_row_major and not np.array_equal(value.codes.reshape(width, -1).T.reshape(-1), in_order):
        raise Unsupported("the model reorders the values of its last layer")
    read = value.read if isinstance(value, Decision) else None
    input_type = value.stage.input_type.name
    return Traced(value.stage.finished(), input_type, read, classes, layout, name, is_row_major, constants)


def _chosen_output(outputs: Mapping[str, Value | None]) -> tuple[str, Flow | Decision]:
    """A classifier may give the scores behind its labels too, and the list of its classes."""
    computed = {
        name: _as_output(name, value) for name, value in outputs.items() if not isinstance(value, np.ndarray)
    }
    decisions = [(name, value) for name, value in computed.items() if isinstance(value, Decision)]
    decisions = decisions or [
        (name, value.best) for name, value in computed.items() if isinstance(value, SideScores) and value.best
    ]
    flows = [(name, value) for name, value in computed.items() if isinstance(value, Flow)]
    if len(decisions) == 1 and len({id(value.stage.last_matrix) for value in computed.values()}) == 1:
        return decisions[0]
    if len(flows) == len(outputs) and len({value.stage for _, value in flows}) == 1:
        return flows[0]
    if not decisions and (scores := [each for each in computed.values() if isinstance(each, SideScores)]):
        raise Unsupported(scores[0].refusal())
    raise Unsupported("the model's outputs are not those of one last layer")


def _as_output(name: str, value: Value | None) -> Flow | Decision | SideScores:
    if isinstance(value, Decision | SideScores):
        return value
    if isinstance(value, Pending) and value.dtype.kind == "i" and value.operation.sums[0].width == 1:
        with suppress(Unsupported):
            return as_flow(value)
        # As a probability or as a logit, an integer is read as 1 exactly when it is above 0.
        bit = as_flow(recorded(name, lambda x: x.by_sign(0, 0, 1), [value], np.dtype(bool), 0))
        return Decision(bit.stage, bit.codes, value.dtype, "logit")
    if value is None:
        raise Unsupported(f"nothing gives the output '{name}'")
    return as_flow(value)
