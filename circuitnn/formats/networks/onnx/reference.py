"""Runs single nodes on onnx's reference evaluator, which shares no code with our reading of them."""

from collections.abc import Callable, Mapping

import numpy as np
from onnx import helper
from onnx.reference import ReferenceEvaluator

from circuitnn.formats.networks.onnx.arithmetic import flattened
from circuitnn.formats.networks.onnx.flow import Array
from circuitnn.formats.networks.onnx.graph import OnnxNode

# The evaluator's older versions of these depart from the specification: it normalises as in training,
# and inserts axes one by one. Their meaning is that of the version here.
_EVALUATED_AS = {"BatchNormalization": 15, "Unsqueeze": 13, "Squeeze": 13}
# It keeps integers as integers in these, whose results are float32.
_IN_FLOAT32 = ("Scaler", "LinearRegressor")


def evaluator(node: OnnxNode) -> Callable[[Mapping[str, Array]], dict[str, Array]]:
    """A function from the tensors so far to the node's outputs."""
    proto, opset, kind = node.proto, node.attributes["opset"], node.proto.op_type
    extra: dict[str, Array] = {}
    # Before opset 13, Softmax works on its input flattened to a matrix.
    flattens = kind in ("Softmax", "LogSoftmax") and opset < 13
    if flattens or opset < _EVALUATED_AS.get(kind, 0):
        if "axes" in node.attributes:
            extra[f"{proto.output[0]} axes"] = np.array(node.attributes["axes"])
        kept = {name: value for name, value in node.attributes.items() if name == "epsilon"}
        proto = helper.make_node(kind, [*proto.input, *extra], proto.output[:1], **kept)
        opset = _EVALUATED_AS.get(kind, 13)
    reference = ReferenceEvaluator(helper.make_graph([proto], kind, [], []), {proto.domain: opset})
    outputs = [name for name in proto.output[: 1 if kind == "Dropout" else None] if name]

    def run(tensors: Mapping[str, Array]) -> dict[str, Array]:
        feeds = {name: tensors[name] for name in node.proto.input if name} | extra
        if flattens:
            feeds = {name: flattened(each, node.attributes.get("axis", 1)) for name, each in feeds.items()}
        elif kind in _IN_FLOAT32:
            feeds = {name: each.astype(np.float32) for name, each in feeds.items()}
        results = [np.asarray(each) for each in reference.run(outputs, feeds)]
        if flattens:
            results = [results[0].reshape(tensors[proto.input[0]].shape)]
        # Text comes as objects or as fixed-width strings.
        results = [each.astype(object) if each.dtype.kind == "U" else each for each in results]
        return dict(zip(outputs, results, strict=True))

    return run
