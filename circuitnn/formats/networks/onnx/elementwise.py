"""Element-wise operators after a sum, recognised by what they compute together.

They are only recorded until something needs their values. Then they are applied to the sum as a symbol, and
must give a staircase. A plain chain of affine operators and activations goes straight into its stage instead.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from circuitnn.formats.networks.onnx.flow import (
    Array,
    DType,
    Flow,
    Operation,
    Pending,
    Unsupported,
    per_neuron,
)
from circuitnn.formats.networks.stage import Stage
from circuitnn.formats.networks.staircases import stepped
from circuitnn.model.deadline import in_time
from circuitnn.model.ordering import post_order
from circuitnn.neural.forms import NotAStep
from circuitnn.neural.piecewise import Piecewise, the_sum

# The most operators that are taken together as one function of a sum.
_MOST_OPERATIONS = 100
# The greatest relative error of their constants.
_MOST_DOUBT = 0.25


def recorded(
    name: str,
    meaning: Callable[..., Piecewise],
    inputs: Sequence[Array | Flow | Pending | None],
    dtype: DType,
    doubt: float,
) -> Pending:
    """`meaning` takes a Piecewise for each input. Constants have a relative error of `doubt`."""
    computed = [each for each in inputs if isinstance(each, Flow | Pending)]
    sources = [_source(each) for each in computed]
    lineages = [each.sums if isinstance(each, Operation) else (each,) for each in sources]
    sums = tuple(stage for stage in lineages[0] if all(stage in other for other in lineages))
    codes = np.broadcast_arrays(*(each.codes for each in computed))
    if not sums or any((each != codes[0]).any() for each in codes):
        raise Unsupported("it joins two computed tensors, and only a plain chain of layers is supported")
    shape = np.broadcast_shapes(codes[0].shape, *(x.shape for x in inputs if isinstance(x, np.ndarray)))
    if np.prod(shape) != computed[0].codes.size:
        raise Unsupported("its constant is larger than the layer")
    result = codes[0].reshape(shape)

    def operand(value: Array | Flow | Pending) -> Operation | Stage | Array:
        return per_neuron(result, sums[0].width, value) if isinstance(value, np.ndarray) else _source(value)

    operands = tuple(None if each is None else operand(each) for each in inputs)
    operation = Operation(name, meaning, operands, dtype, doubt, sums[-_MOST_OPERATIONS:])
    return Pending(operation, result, dtype, cache(partial(_settled, operation)))


def chained(pending: Pending, flow: Flow) -> Flow:
    """The same values as a stage, which remembers how they came about."""
    operation = pending.operation
    if flow.stage in operation.sums:
        return flow
    return replace(flow, origin=replace(operation, stage=flow.stage, sums=(*operation.sums, flow.stage)))


def _source(value: Flow | Pending) -> Operation | Stage:
    if isinstance(value, Pending):
        return value.operation
    return value.origin if value.origin and value.origin.stage is value.stage else value.stage


def _settled(operation: Operation) -> Stage:
    """Starting from before any activation leaves one layer, as for the sign of a tanh."""
    nearest, earliest = operation.sums[-1], min(reversed(operation.sums), key=lambda stage: len(stage.layers))
    if earliest is not nearest:
        with suppress(Unsupported):
            return _as_steps(operation, earliest)
    return _as_steps(operation, nearest)


def _as_steps(last: Operation, sums: Stage) -> Stage:
    def is_computed(operand: object) -> bool:
        return isinstance(operand, Operation) and operand.stage is not sums

    def operands(operation: Operation) -> list[Operation]:
        return [each for each in operation.operands if isinstance(each, Operation) and is_computed(each)]

    operations = [*post_order([last], operands)]
    constants = [
        each for operation in operations for each in operation.operands if isinstance(each, np.ndarray)
    ]
    # Neurons with the same constants have the same function.
    table = np.column_stack([np.zeros(sums.width), *constants])
    _, firsts, kinds = np.unique(table, axis=0, return_index=True, return_inverse=True)
    # The margin is for the errors in the inputs, and for thresholds.
    z = the_sum(2 * float(sums.sizes(sums.peak if np.isfinite(sums.peak) else 1).max()) + 32, sums.dtype)
    operation, functions = last, []
    try:
        if len(operations) > _MOST_OPERATIONS or not np.isfinite(table).all():
            raise NotAStep(f"it takes NaN, infinity or more than {_MOST_OPERATIONS} operators")
        for neuron in in_time(firsts.tolist(), 1000):
            known: dict[Operation, Piecewise] = {}
            for operation in operations:
                known[operation] = _applied(operation, neuron, z, known)
            functions.append(known[last])
        return stepped(sums, functions, kinds.reshape(-1), last.dtype)
    except NotAStep as reason:
        raise Unsupported(f"the result of {operation.name} is no step: {reason}") from None


def _applied(operation: Operation, neuron: int, z: Piecewise, known: dict[Operation, Piecewise]) -> Piecewise:
    if operation.doubt > _MOST_DOUBT:
        raise NotAStep("runtimes may compute its constants very differently")

    def function(operand: Operation | Stage | Array) -> Piecewise:
        if isinstance(operand, np.ndarray):
            found = z.constant(float(operand[neuron]), operation.doubt * abs(float(operand[neuron])))
        else:
            found = known.get(operand, z) if isinstance(operand, Operation) else z
        return replace(found, dtype=operation.dtype)

    return operation.meaning(*(None if each is None else function(each) for each in operation.operands))
