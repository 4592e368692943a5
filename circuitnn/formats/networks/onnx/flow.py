"""What a tensor that depends on the model's input stands for, as the graph is followed node by node."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from circuitnn.formats.networks.stage import Stage
from circuitnn.model.activations import Reals
from circuitnn.neural.piecewise import Piecewise

type Array = NDArray[Any]
type DType = np.dtype[Any]


class Unsupported(ValueError):
    """A node's meaning cannot be kept. The text is a clause that says why."""


class MixesBatch(Unsupported):
    """A node combines different vectors of the batch, or treats them differently."""


@dataclass(frozen=True, eq=False)
class Flow:
    """The values of a stage, in a tensor of this element type.

    Each element of `codes` is `vector * width + neuron`, so reshaping the tensor is reshaping the codes.
    Each neuron of each vector occurs exactly once.
    """

    stage: Stage
    codes: NDArray[np.intp]
    dtype: DType
    # The element-wise operator that gave these values. It is out of date unless it names this stage.
    origin: Operation | None = None

    def then(self, stage: Stage) -> Flow:
        return replace(self, stage=stage)

    def per_neuron(self, constant: Array) -> tuple[Flow, Reals]:
        """A constant that is broadcast against this tensor, as one value for each neuron."""
        codes = np.broadcast_arrays(self.codes, constant)[0]
        if codes.size != self.codes.size:
            raise Unsupported("its constant is larger than the layer")
        return replace(self, codes=codes), per_neuron(codes, self.stage.width, constant)

    def scaled(self, factor: Array, roundings: int = 1) -> Flow:
        flow, factors = self.per_neuron(factor)
        return flow.then(flow.stage.scaled(factors, roundings))

    def shifted(self, term: Array, roundings: int = 0) -> Flow:
        flow, terms = self.per_neuron(term)
        return flow.then(flow.stage.shifted(terms, roundings))

    def matmul(self, matrix: Array) -> Flow:
        """This tensor times a matrix shaped (in, out), or times a vector."""
        if matrix.ndim == 1:
            column = self.matmul(matrix[:, None])
            return replace(column, codes=column.codes[..., 0])
        if matrix.ndim != 2 or self.codes.shape[-1:] != matrix.shape[:1] or not matrix.size:
            raise Unsupported(f"it multiplies shapes {self.codes.shape} and {matrix.shape}")
        vectors, neurons = np.divmod(self.codes.reshape(-1, len(matrix)), self.stage.width)
        order = np.argsort(vectors[:, 0], kind="stable")
        own = neurons[vectors[:, 0] == 0]
        if (vectors != vectors[:, :1]).any() or (neurons[order].reshape(-1, *own.shape) != own).any():
            raise MixesBatch("it mixes the vectors of a batch")
        weights = sparse.csr_array(matrix.T).astype(np.float64)
        if len(own) > 1:
            # A vector spans several rows of the tensor, each of which meets the whole matrix.
            weights = sparse.kron(sparse.eye_array(len(own)), weights, "csr")
        if (np.diff(own.reshape(-1)) != 1).any():
            weights = weights[:, np.argsort(own.reshape(-1))]
        codes = np.argsort(order)[:, None] * matrix.shape[1] + np.arange(matrix.shape[1])
        return Flow(self.stage.times(weights), codes.reshape(*self.codes.shape[:-1], -1), self.dtype)

    def transposed(self) -> Flow:
        return replace(self, codes=self.codes.swapaxes(-1, -2)) if self.codes.ndim > 1 else self

    def check_spans_layer(self, axis: int) -> None:
        """This axis must run over all the neurons of one vector, in order."""
        vectors, neurons = np.divmod(np.moveaxis(self.codes, axis, -1), self.stage.width)
        if (vectors != vectors[..., :1]).any():
            raise MixesBatch("its axis runs over the vectors of a batch")
        if neurons.shape[-1] != self.stage.width or (neurons != np.arange(self.stage.width)).any():
            raise Unsupported("its axis does not run over the neurons of a layer")

    @staticmethod
    def joined(flows: Sequence[Flow], axis: int) -> Flow:
        """Concatenate tensors that are computed from the same layer."""
        if any(flow.stage.layers is not flows[0].stage.layers for flow in flows):
            raise Unsupported("it joins tensors of different layers")
        stage, start, parts = Stage.stacked([flow.stage for flow in flows]), 0, []
        for flow in flows:
            vectors, neurons = np.divmod(flow.codes, flow.stage.width)
            parts.append(vectors * stage.width + start + neurons)
            start += flow.stage.width
        return Flow(stage, np.concatenate(parts, axis), flows[0].dtype)


@dataclass(frozen=True, eq=False)
class Operation:
    """An element-wise operator. A constant operand has a value for each neuron."""

    name: str
    meaning: Callable[..., Piecewise]
    operands: tuple[Operation | Stage | Array | None, ...]
    dtype: DType
    # The share by which a runtime's constants may differ from these.
    doubt: float
    # Each stage of whose values alone the result is a function, earliest first.
    sums: tuple[Stage, ...]
    # The result, if it is a stage too.
    stage: Stage | None = None


@dataclass(frozen=True, eq=False)
class Pending:
    """The result of element-wise operators, which may turn out to be a step. The codes are a Flow's."""

    operation: Operation
    codes: NDArray[np.intp]
    dtype: DType
    # Gives the values as a stage, or raises Unsupported.
    settled: Callable[[], Stage]


@dataclass(frozen=True, eq=False)
class Decision:
    """What the graph itself makes of a stage's values, in one of the READINGS."""

    stage: Stage
    # As in a Flow. With `labels` there is one element for each vector, and its code is the vector's number.
    codes: NDArray[np.intp]
    dtype: DType
    read: str
    labels: Array | None = None


@dataclass(frozen=True, eq=False)
class SideScores:
    """A classifier's scores, in a form that serves only as an output beside its labels."""

    stage: Stage
    dtype: DType
    # If the scores are keyed by label: the label of the largest.
    best: Decision | None = None
    # Values in the same order as the scores, if there are such.
    ranked: Flow | None = None
    # The first operator that left the scores in this form.
    made_by: str = ""

    def refusal(self) -> str:
        return f"the result of {self.made_by} is accepted only as scores beside a classifier's labels"


type Value = Array | Flow | Pending | Decision | SideScores


def per_neuron(codes: NDArray[np.intp], width: int, constant: Array) -> Reals:
    neurons, values = codes % width, np.zeros(width)
    spread = np.broadcast_to(constant.astype(np.float64), codes.shape)
    values[neurons] = spread
    if not np.array_equal(values[neurons], spread, equal_nan=True):
        raise MixesBatch("its constant is not one number for each neuron")
    return values


def as_flow(value: Value | None) -> Flow:
    if isinstance(value, Pending):
        return Flow(value.settled(), value.codes, value.dtype)
    if isinstance(value, SideScores):
        raise Unsupported(value.refusal())
    if not isinstance(value, Flow):
        raise Unsupported("it does not act on the values of a layer")
    return value


def as_constant(value: Value | None) -> Array:
    if not isinstance(value, np.ndarray):
        raise Unsupported("it joins two computed tensors, and only a plain chain of layers is supported")
    return value


def codes_of(value: Value) -> NDArray[np.intp]:
    return (value if isinstance(value, Decision | Pending) else as_flow(value)).codes


def rearranged(value: Value, codes: NDArray[np.intp]) -> Value:
    """The same elements, in the places that the codes give them."""
    return replace(value if isinstance(value, Decision | Pending) else as_flow(value), codes=codes)
