"""Compares a network with onnx's reference evaluator on the graph that it was read from.

The table of operators should make this pass always. It is the check that does not rely on the table.
A difference counts only if it is past the bound on rounding errors, on which verdicts rest too.
"""

from collections.abc import Callable, Mapping

import numpy as np

from circuitnn.formats.networks.onnx.classifiers import class_labels
from circuitnn.formats.networks.onnx.flow import Array
from circuitnn.formats.networks.onnx.graph import MALFORMED, OnnxGraph, OnnxNode
from circuitnn.formats.networks.onnx.reference import evaluator
from circuitnn.formats.networks.onnx.tracing import Traced, label_texts
from circuitnn.model.activations import Activation, Reals
from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.network import Network
from circuitnn.neural.rounding import Bounded, BoundedLayer, Mask

# A large model gets fewer vectors: as many as take this many multiplications.
_MULTIPLICATIONS = 1 << 26
_LEAST_VECTORS, _MOST_VECTORS = 4, 64
# A model with a fixed batch size is run at most this often.
_MOST_RUNS = 8
_HINT = "If onnxruntime runs this model, please report this, with the file."


def check_against_reference(network: Network, graph: OnnxGraph, traced: Traced) -> None:
    size = sum(layer.weights.shape[0] * layer.weights.shape[1] for layer in network.layers)
    count = min(_MOST_VECTORS, max(_LEAST_VECTORS, _MULTIPLICATIONS // size))
    batch = traced.layout.batch_size or count
    runs = min(_MOST_RUNS, -(-count // batch))
    vectors = _vectors(runs * batch, network.inputs.width, traced.layout.dtype.kind in "if")
    with np.errstate(all="ignore"):
        ours = Bounded(vectors, np.zeros(vectors.shape))
        for layer in network.layers:
            ours = BoundedLayer(layer).run(ours)[1]
        try:
            run = _reference(graph, traced)
            theirs = np.concatenate([run(each) for each in np.split(vectors, runs)])
            agrees = _agreement(ours, theirs, traced)
        except MALFORMED as error:
            cause = str(error).partition("\n")[0]
            raise CircuitError(
                f"onnx's reference evaluator cannot run this model: {cause}", hint=_HINT
            ) from None
    if not agrees.all():
        row = int(np.argmin(agrees))
        given, wanted = listing(f"{value:g}" for value in vectors[row]), listing(map(str, theirs[row]))
        cause = f"this model was misread: on the inputs {given}, onnx's reference evaluator gives {wanted}"
        raise CircuitError(f"{cause}, and the network does not", hint=_HINT)


def _vectors(count: int, width: int, is_signed: bool) -> Reals:
    """All zeros, all ones, and random bits. Every other random vector has the levels -1 and 1."""
    vectors = np.random.default_rng(0).integers(2, size=(count, width)).astype(np.float64)
    vectors[:1], vectors[1:2] = 0, 1
    if is_signed:
        vectors[3::2] = 2 * vectors[3::2] - 1
    return vectors


def _reference(graph: OnnxGraph, traced: Traced) -> Callable[[Reals], Array]:
    """A function from a batch of vectors to the traced output, with a row for each."""
    needed = {traced.output}
    steps: list[Callable[[Mapping[str, Array]], Mapping[str, Array]]] = []
    for node in reversed(graph.nodes):
        if not needed.isdisjoint(node.proto.output) and node.proto.output[0] not in traced.constants:
            needed.update(filter(None, node.proto.input))
            steps.append(_best_key(node) if node.proto.op_type == "ZipMap" else evaluator(node))

    def run(vectors: Reals) -> Array:
        tensors = {
            **traced.constants,
            graph.input.name: traced.layout.tensor(vectors).astype(traced.layout.dtype),
        }
        for step in reversed(steps):
            tensors.update(step(tensors))
        output = tensors[traced.output]
        if any(
            node.proto.op_type == "LogSoftmax" and traced.output in node.proto.output for node in graph.nodes
        ):
            output = output.argmax(axis=-1)
        return output.reshape(len(vectors), -1) if traced.is_row_major else output.reshape(-1, len(vectors)).T

    return run


def _best_key(node: OnnxNode) -> Callable[[Mapping[str, Array]], Mapping[str, Array]]:
    """The evaluator has no ZipMap. As a model's only output, it is read as the key of the largest score."""
    keys = class_labels(node.attributes)
    return lambda tensors: {node.proto.output[0]: keys[tensors[node.proto.input[0]].argmax(axis=-1)]}


def _agreement(ours: Bounded, theirs: Array, traced: Traced) -> Mask:
    """For each vector, whether some rounding of our network gives the reference's output."""
    # The comparisons are negated, so that the NaN of an overflow agrees with anything.
    low, high = ours.values - ours.error, ours.values + ours.error
    if traced.read is None:
        values = theirs.astype(np.float64).reshape(low.shape)
        return np.asarray(~((values < low) | (values > high)).any(axis=1))
    middle = 0.5 if traced.layers[-1].activation == Activation.SIGMOID else 0
    may_be_zero, may_be_one = ~(low > middle), ~(high <= middle)
    if traced.classes is None:
        return np.asarray(np.where(theirs.reshape(low.shape) > 0, may_be_one, may_be_zero).all(axis=1))
    if low.shape[1] == 1:
        may_win = np.hstack([may_be_zero, may_be_one])
    else:
        # A class must beat those before it, and at least tie with the rest.
        before = np.maximum.accumulate(np.pad(low, ((0, 0), (1, 0)), constant_values=-np.inf), axis=1)
        may_win = ~((high <= before[:, :-1]) | (high < before[:, -1:]))
    is_given = np.array(label_texts(theirs)).reshape(len(low), 1) == np.array(traced.classes)
    return np.asarray((may_win & is_given).any(axis=1))
