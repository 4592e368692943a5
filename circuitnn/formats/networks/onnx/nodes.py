"""What one node makes of its inputs, by its entry in the table of operators."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from circuitnn.formats.networks.onnx import arithmetic
from circuitnn.formats.networks.onnx.constants import Constants
from circuitnn.formats.networks.onnx.elementwise import chained, recorded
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
    codes_of,
)
from circuitnn.formats.networks.onnx.graph import OnnxNode
from circuitnn.formats.networks.onnx.meanings import Meaning
from circuitnn.formats.networks.onnx.operators import ELEMENT_TYPES


def node_results(node: OnnxNode, values: Mapping[str, Value], constants: Constants) -> Mapping[str, Value]:
    if masks := [name for name in node.proto.input if name and name not in values]:
        raise Unsupported(f"it reads the dropout mask '{masks[0]}'")
    inputs = [values[name] if name else None for name in node.proto.input]
    if node.proto.op_type == "CastLike":
        node, inputs = node.as_cast(values[node.proto.input[1]].dtype), inputs[:1]
    _check_types(node, inputs)
    arrays = {name: each for name in node.proto.input if isinstance(each := values.get(name), np.ndarray)}
    if all(name in arrays for name in node.proto.input if name):
        return constants.fold(node, arrays)
    # An array that is no constant comes from Shape, and may hold the size of the batch.
    if node.proto.op_type != "Reshape" and not all(map(constants.is_fixed, arrays)):
        raise MixesBatch("it computes with the shape of a tensor")
    doubt = sum(constants.doubt(name, each) for name, each in arrays.items())
    if node.operator.meaning and (scores := [each for each in inputs if isinstance(each, SideScores)]):
        # Whatever is done to them, they still serve only beside the labels.
        return {
            node.proto.output[0]: replace(scores[0], dtype=_result_type(node, inputs), best=None, ranked=None)
        }
    plain = [each for each in inputs if not isinstance(each, Decision | SideScores)]
    if node.operator.meaning and len(plain) == len(inputs):
        return {node.proto.output[0]: _elementwise(node, node.operator.meaning, plain, doubt)}
    return dict(zip(node.proto.output, _followed(node, inputs, doubt), strict=False))


def _followed(node: OnnxNode, inputs: Sequence[Value | None], doubt: float) -> list[Value]:
    scores = next((each for each in inputs if isinstance(each, SideScores)), None)
    if node.operator.follow is None:
        reason = "it reads a class" if node.operator.meaning else "it is accepted on constants only"
        raise Unsupported(scores.refusal() if scores else reason)
    result = node.operator.follow(node.attributes, *inputs)
    if isinstance(result, Flow):
        arithmetic.check_range(result)
        return [result.then(result.stage.in_doubt(doubt))]
    if doubt:
        raise Unsupported("runtimes may compute its constants differently")
    made_by = scores.made_by if scores else node.proto.op_type
    results = result if isinstance(result, tuple) else (result,)
    return [replace(each, made_by=made_by) if isinstance(each, SideScores) else each for each in results]


def _elementwise(
    node: OnnxNode, meaning: Meaning, inputs: Sequence[Array | Flow | Pending | None], doubt: float
) -> Value:
    first = inputs[node.operator.operands][0]
    assert first is not None
    dtype, operands = _result_type(node, inputs), list(inputs)
    if node.proto.op_type == "BatchNormalization":
        operands[1:] = [arithmetic.by_channel(each, codes_of(first).ndim) for each in inputs[1:]]
    name = f"{node.proto.op_type} node '{node.proto.name or node.proto.output[0]}'"
    pending = recorded(
        name, partial(meaning, node.attributes | {"from": first.dtype}), operands, dtype, doubt
    )
    if node.operator.follow and sum(isinstance(each, Flow | Pending) for each in inputs) == 1:
        with suppress(Unsupported):
            [result] = _followed(node, inputs, doubt)
            return chained(pending, result) if isinstance(result, Flow) else result
    return pending


def _result_type(node: OnnxNode, inputs: Sequence[Value | None]) -> DType:
    """For an element-wise operator."""
    if "to" in node.attributes:
        return arithmetic.cast_target(node.attributes)
    operands = (each.dtype for each in inputs[node.operator.operands] if each is not None)
    return np.dtype(bool) if node.operator.is_predicate else next(operands)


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
