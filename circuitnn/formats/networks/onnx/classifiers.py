"""The operators with which a classifier picks its label, and those that scikit-learn puts around it."""

from dataclasses import replace

import numpy as np

from circuitnn.formats.networks.onnx import arithmetic
from circuitnn.formats.networks.onnx.arithmetic import Attributes
from circuitnn.formats.networks.onnx.flow import (
    Array,
    Decision,
    Flow,
    Pending,
    SideScores,
    Unsupported,
    Value,
    as_constant,
    as_flow,
)
from circuitnn.formats.networks.stage import Stage
from circuitnn.model.activations import Activation

TRANSFORMS = {b"NONE": Activation.LINEAR, b"LOGISTIC": Activation.SIGMOID, b"SOFTMAX": Activation.SOFTMAX}


def argmax(attributes: Attributes, value: Value) -> Decision:
    flow = value.ranked if isinstance(value, SideScores) and value.ranked else as_flow(value)
    axis = attributes.get("axis", 0)
    flow.check_spans_layer(axis)
    stage, labels = flow.stage, np.arange(flow.stage.width, dtype=np.int64)
    vectors = flow.codes.min(axis, keepdims=True) // stage.width
    vectors = vectors if attributes.get("keepdims", 1) else vectors.squeeze(axis)
    if stage.width == 1:
        # The only class always wins, but a single score is read as choosing between two.
        stage, labels = stage.scaled(np.zeros(1)).shifted(-np.ones(1)), labels.repeat(2)
    return Decision(_second_probability(stage) or stage, np.asarray(vectors), labels.dtype, "argmax", labels)


def _second_probability(stage: Stage) -> Stage | None:
    """If the stage is `1 - p, p` for a sigmoid's p, then p alone: the second wins exactly when p > 0.5."""
    if not stage.layers or stage.layers[-1].activation != Activation.SIGMOID or stage.weights.shape != (2, 1):
        return None
    if stage.roundings or stage.matrix.toarray().tolist() != [[-1], [1]] or stage.bias.tolist() != [1, 0]:
        return None
    return stage.restarted(1)


def _relabelled(labels: Value, decision: Value) -> Decision:
    if not isinstance(decision, Decision) or decision.labels is None:
        raise Unsupported("it picks out some of a layer's values")
    if as_constant(labels).ndim != 1:
        raise Unsupported("its labels are not a list")
    return replace(decision, labels=as_constant(labels)[decision.labels], dtype=labels.dtype)


def gather(attributes: Attributes, labels: Value, indices: Value) -> Decision:
    return _relabelled(labels, indices)


def array_feature_extractor(attributes: Attributes, data: Value, indices: Value) -> Decision | SideScores:
    if isinstance(data, Flow | SideScores) and isinstance(indices, np.ndarray):
        return SideScores(data.stage, data.dtype)
    decision = _relabelled(data, indices)
    return replace(decision, codes=decision.codes.reshape(1, -1))


def binarizer(attributes: Attributes, value: Value) -> Decision:
    """As scikit-learn reads the probabilities of several labels."""
    if not (isinstance(value, Flow) and value.stage.activation == Activation.SIGMOID):
        raise Unsupported("it does not read probabilities")
    if attributes.get("threshold") != 0.5:
        raise Unsupported("its threshold is not 0.5")
    return Decision(value.stage, value.codes, value.dtype, "probability")


def log_softmax(attributes: Attributes, value: Value) -> SideScores:
    """It ranks the classes as a softmax does."""
    flow = arithmetic.softmax(attributes, value)
    return SideScores(flow.stage, flow.dtype, argmax({"axis": -1}, flow), flow)


def side_scores(attributes: Attributes, value: Value, axes: Value | None = None) -> SideScores:
    """The total by which skl2onnx normalises float64 scores."""
    if isinstance(value, Pending):
        return SideScores(value.operation.sums[-1], value.dtype)
    return SideScores((value if isinstance(value, SideScores) else as_flow(value)).stage, value.dtype)


def normalizer(attributes: Attributes, value: Value) -> Flow | SideScores:
    if isinstance(value, SideScores):
        return SideScores(value.stage, value.dtype)
    flow = as_flow(value)
    flow.check_spans_layer(1)
    sums_to_one = attributes.get("norm") == b"L1" and flow.stage.activation == Activation.SOFTMAX
    return flow if sums_to_one else SideScores(flow.stage, flow.dtype)


def zip_map(attributes: Attributes, value: Value) -> SideScores:
    if isinstance(value, SideScores):
        return SideScores(value.stage, value.dtype)
    flow, labels = as_flow(value), class_labels(attributes)
    if len(labels) != flow.stage.width:
        return SideScores(flow.stage, flow.dtype)
    return SideScores(flow.stage, flow.dtype, _relabelled(labels, argmax({"axis": -1}, flow)))


def class_labels(attributes: Attributes) -> Array:
    lists = [labels for name, labels in attributes.items() if name.startswith("classlabels") and labels]
    if len(lists) != 1:
        raise Unsupported("it does not have one list of labels")
    if isinstance(lists[0][0], bytes):
        return np.array([label.decode() for label in lists[0]], object)
    return np.array(lists[0], np.int64)


def _as_float32(value: Value) -> Flow:
    """The operators of ai.onnx.ml compute in float32, whatever they are given."""
    return as_flow(arithmetic.converted(value, np.dtype(np.float32)))


def scaler(attributes: Attributes, value: Value) -> Flow:
    return _as_float32(value).shifted(-np.array(attributes["offset"])).scaled(np.array(attributes["scale"]))


def _linear(attributes: Attributes, value: Value, count: int) -> Flow:
    flow = _as_float32(value)
    if flow.codes.ndim != 2:
        raise Unsupported("its input is not a matrix")
    intercepts = np.array(attributes.get("intercepts", [0.0] * count))
    if len(intercepts) != count:
        raise Unsupported(f"it has {len(intercepts)} intercepts for {count} scores")
    return flow.matmul(np.array(attributes["coefficients"]).reshape(count, -1).T).shifted(intercepts)


def linear_regressor(attributes: Attributes, value: Value) -> Flow:
    return _linear(attributes, value, attributes.get("targets", 1))


def linear_classifier(attributes: Attributes, value: Value) -> tuple[Decision, Flow | SideScores]:
    labels, count = class_labels(attributes), len(attributes["intercepts"])
    if len(labels) != max(2, count):
        raise Unsupported(f"it has {len(labels)} labels for {count} scores")
    sums = _linear(attributes, value, count)
    sums.check_spans_layer(1)
    vectors = sums.codes[:, 0] // count
    if count == 1:
        # Runtimes make two scores of the one in different ways, but agree on the label.
        return Decision(sums.stage, vectors, labels.dtype, "argmax", labels), SideScores(
            sums.stage, sums.dtype
        )
    scores = sums.then(sums.stage.activated(TRANSFORMS[attributes.get("post_transform", b"NONE")]))
    return Decision(scores.stage, vectors, labels.dtype, "argmax", labels), scores
