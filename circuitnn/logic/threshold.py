"""The one lowering of a perceptron to bit-level logic, for any fan-in and any weights."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from math import gcd

from circuitnn.logic.graph import FALSE, TRUE, Logic
from circuitnn.model.adders import add_columns, set_bits
from circuitnn.model.perceptron import Perceptron

# Up to this fan-in a decision diagram is tried; it has at most a few dozen nodes.
_DIAGRAM_FANIN = 10


def lower_perceptron(logic: Logic, perceptron: Perceptron, inputs: Sequence[int]) -> int:
    """The literal that is 1 exactly when the perceptron fires on these literals."""
    if len(inputs) == 2 and (shape := _as_and(perceptron)):
        return logic.and_(inputs[0] ^ shape[0], inputs[1] ^ shape[1]) ^ shape[2]
    weights, literals, threshold = normal_form(perceptron, inputs)
    total = sum(weights)
    if threshold <= 0 or threshold > total:
        return TRUE if threshold <= 0 else FALSE
    if threshold <= weights[-1]:
        return logic.any_of(literals)
    if total - weights[-1] < threshold:
        return logic.all_of(literals)
    if len(weights) > _DIAGRAM_FANIN:
        return _by_adders(logic, weights, literals, threshold)
    template, output = _template(weights, threshold)
    return logic.include(template, literals, [output])[0]


def normal_form(perceptron: Perceptron, inputs: Sequence[int]) -> tuple[tuple[int, ...], list[int], int]:
    """The gate as `Σ weight * literal >= threshold`, the same however it was ordered or scaled.

    Weights are positive, coprime and descending, on literals of different nodes.
    """
    threshold = 1 - perceptron.bias
    by_node: dict[int, int] = {}
    for weight, literal in zip(perceptron.weights, inputs, strict=True):
        if literal & 1:
            threshold -= weight
            weight = -weight
        by_node[literal >> 1] = by_node.get(literal >> 1, 0) + weight
    by_node.pop(0, None)
    threshold -= sum(weight for weight in by_node.values() if weight < 0)
    terms = sorted((-abs(weight), 2 * node + (weight < 0)) for node, weight in by_node.items() if weight)
    factor = gcd(*by_node.values()) or 1
    weights = tuple([-negated // factor for negated, _ in terms])
    return weights, [literal for _, literal in terms], -(-threshold // factor)


@lru_cache(maxsize=4096)
def _as_and(perceptron: Perceptron) -> tuple[int, int, int] | None:
    """The inversions of both inputs and the output that make a two-input gate an AND, if any do."""
    rows = [(a, b) for a in (0, 1) for b in (0, 1)]
    for inverted in (0, 1):
        firing = [row for row in rows if perceptron.fires(row) != inverted]
        if len(firing) == 1:
            return 1 - firing[0][0], 1 - firing[0][1], inverted
    return None


@lru_cache(maxsize=4096)
def _template(weights: tuple[int, ...], threshold: int) -> tuple[Logic, int]:
    """The smaller of the two constructions."""
    logic = Logic(len(weights))
    outputs = [build(logic, weights, logic.inputs, threshold) for build in (_by_diagram, _by_adders)]
    return logic, min(outputs, key=lambda output: len(logic.cone([output])))


def _by_diagram(logic: Logic, weights: Sequence[int], literals: Sequence[int], threshold: int) -> int:
    """Decide on the heaviest input first. A 1 can only help, so each decision is a majority node."""
    remaining = [*accumulate(reversed(weights), initial=0)][::-1]
    decided: dict[tuple[int, int], int] = {}

    def reaches(index: int, needed: int) -> int:
        if needed <= 0 or needed > remaining[index]:
            return TRUE if needed <= 0 else FALSE
        if (index, needed) not in decided:
            with_input, without = reaches(index + 1, needed - weights[index]), reaches(index + 1, needed)
            decided[index, needed] = logic.maj(literals[index], with_input, without)
        return decided[index, needed]

    return reaches(0, threshold)


def _by_adders(logic: Logic, weights: Sequence[int], literals: Sequence[int], threshold: int) -> int:
    """Add the weights in a carry-save tree, and compare the sum with the threshold."""
    columns: list[list[int]] = [[] for _ in range(sum(weights).bit_length())]
    columns_of = {weight: set_bits(weight) for weight in set(weights)}
    for weight, literal in zip(weights, literals, strict=True):
        for column in columns_of[weight]:
            columns[column].append(literal)
    reached = TRUE
    for column, bit in enumerate(add_columns(columns, logic.full_adder, FALSE)):
        reached = logic.and_(bit, reached) if threshold >> column & 1 else logic.or_(bit, reached)
    return reached
