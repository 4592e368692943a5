"""Follows an ONNX graph from its input to its outputs, and gathers the dense layers on the way."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper

from circuitnn.formats.networks.onnx import arithmetic
from circuitnn.formats.networks.onnx.flow import (
    Array,
    Decision,
    DType,
    Flow,
    Mapped,
    MixesBatch,
    SideScores,
    Unsupported,
    Value,
    as_flow,
)
from circuitnn.formats.networks.onnx.graph import MALFORMED, SUPPORTED, OnnxGraph, OnnxNode, refusal
from circuitnn.formats.networks.onnx.operators import ELEMENT_TYPES
from circuitnn.formats.networks.onnx.reference import evaluator
from circuitnn.formats.networks.stage import Stage
from circuitnn.model import limits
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
    constants = dict(graph.initializers)
    layouts = list(_layouts(graph.input))
    for layout in layouts:
        # If the batch is open and its vectors affect each other, one vector alone does not show the function.
        if layouts[0].batch_size is None and any(isinstance(each, MixesBatch) for each in failures):
            break
        try:
            with np.errstate(all="ignore"):
                values = _follow(graph, constants, layout.flow(layout.batch_size or 2))
                return _result({name: values.get(name) for name in graph.outputs}, layout, constants)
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


def _follow(graph: OnnxGraph, constants: dict[str, Array], flow: Flow) -> dict[str, Value]:
    """What each tensor stands for. Tensors that do not depend on the input are added to `constants`."""
    values: dict[str, Value] = {**constants, graph.input.name: flow}
    for node in graph.nodes:
        names = [name for name in node.proto.input if name]
        if node.proto.output[0] in constants:
            continue
        try:
            results = _apply(node, values, constants)
        except MALFORMED as error:
            kind = MixesBatch if isinstance(error, MixesBatch) else Unsupported
            raise kind(refusal(node.proto, str(error).partition("\n")[0])) from None
        values.update(results)
        if all(name in constants for name in names):
            constants.update((name, each) for name, each in results.items() if isinstance(each, np.ndarray))
    return values


def _apply(
    node: OnnxNode, values: Mapping[str, Value], constants: Mapping[str, Array]
) -> Mapping[str, Value]:
    if masks := [name for name in node.proto.input if name and name not in values]:
        raise Unsupported(f"it reads the dropout mask '{masks[0]}'")
    inputs = [values[name] if name else None for name in node.proto.input]
    _check_types(node, inputs)
    arrays = {name: each for name in node.proto.input if isinstance(each := values.get(name), np.ndarray)}
    if all(name in arrays for name in node.proto.input if name):
        return _fold(node, arrays)
    if node.operator.follow is None:
        raise Unsupported("it is accepted on constants only")
    # An array that is no constant comes from Shape, and may hold the size of the batch.
    if node.proto.op_type != "Reshape" and not arrays.keys() <= constants.keys():
        raise MixesBatch("it computes with the shape of a tensor")
    result = node.operator.follow(node.attributes, *inputs)
    made_by = next((each.made_by for each in inputs if isinstance(each, SideScores)), node.proto.op_type)
    results = [
        replace(each, made_by=made_by) if isinstance(each, SideScores) else each
        for each in (result if isinstance(result, tuple) else (result,))
    ]
    if isinstance(result, Flow):
        arithmetic.check_range(result)
    return dict(zip(node.proto.output, results, strict=False))


def _check_types(node: OnnxNode, inputs: Sequence[Value | None]) -> None:
    types = list(dict.fromkeys(each.dtype for each in inputs[node.operator.operands] if each is not None))
    if len(types) > 1:
        raise Unsupported(f"its operands are of different types: {', '.join(map(str, types))}")
    if types and not node.admits(types[0]):
        raise Unsupported(f"it computes in {types[0].name.replace('object', 'text')}")
    if (
        "to" in node.attributes
        and (target := arithmetic.cast_target(node.attributes)).name not in ELEMENT_TYPES
    ):
        raise Unsupported(f"it casts to {target}")


def _fold(node: OnnxNode, arrays: Mapping[str, Array]) -> dict[str, Array]:
    if not node.operator.folds:
        raise Unsupported("it acts on constants alone, and runtimes may round the result differently")
    operands = [arrays[name] for name in node.proto.input[node.operator.operands] if name]
    if node.proto.op_type == "Cast":
        arithmetic.check_castable(operands[0], arithmetic.cast_target(node.attributes))
    if node.proto.op_type == "Div" and operands[1].dtype.kind != "f" and not operands[1].all():
        raise Unsupported("it divides by zero")
    if _most_elements(node, list(arrays.values())) * 4 > limits.DENSE_BYTES:
        raise Unsupported(f"its result may be past the limit of {limits.DENSE_BYTES >> 30} GB")
    return evaluator(node)(arrays)


def _most_elements(node: OnnxNode, arrays: Sequence[Array]) -> int:
    """A bound on the size of a node's result, without computing it."""
    if node.proto.op_type == "Concat":
        return len(node.proto.input) * max(each.size for each in arrays)
    if node.proto.op_type == "Gather":
        return arrays[0].size // max(1, arrays[0].shape[node.attributes.get("axis", 0)]) * arrays[-1].size
    if node.operator.operands == slice(1):
        return arrays[0].size
    return math.prod(np.broadcast_shapes(*(each.shape for each in arrays)))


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
    if isinstance(value, Mapped) and value.nearly is None:
        if value.sums.stage.width > 1:
            raise Unsupported(f"output '{name}' holds several quotients of an integer Div")
        # As a probability or as a logit, an integer is read as 1 exactly when it is above 0.
        bit = arithmetic.greater({}, value, np.array(0))
        return Decision(bit.stage, bit.codes, value.dtype, "logit")
    if value is None:
        raise Unsupported(f"nothing gives the output '{name}'")
    return as_flow(value)
