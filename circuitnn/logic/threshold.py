"""The one lowering of a perceptron to bit-level logic, for any fan-in and any weights."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import groupby, product
from math import gcd
from operator import itemgetter, xor

from circuitnn.logic.covers import as_cube
from circuitnn.logic.diagrams import Diagram, threshold_diagram
from circuitnn.logic.graph import AND, MAJ, Logic
from circuitnn.logic.inequality import Inequality, normal_form
from circuitnn.logic.literals import FALSE, TRUE, ByNode, copied, is_inverted, negate_if, node_of, nodes_of
from circuitnn.model import limits
from circuitnn.model.adders import add_columns, set_bits
from circuitnn.model.deadline import count_work
from circuitnn.model.ordering import post_order
from circuitnn.model.perceptron import Perceptron

# Up to this fan-in a decision diagram is tried; it has at most a few dozen nodes.
_DIAGRAM_FANIN = 10
# This many inputs of one weight, or more, get a counter of their own, which other gates can share.
_COUNTED_APART = 8
ENOUGH, INDISPENSABLE, PAIR = range(3)


def lower_perceptron(logic: Logic, perceptron: Perceptron, inputs: Sequence[int]) -> int:
    """The literal that is 1 exactly when the perceptron fires on these literals."""
    if shape := as_cube(perceptron):
        inverted, negated = shape
        # Most gates of a netlist end here, so `negate_if` is spelt out.
        if len(inputs) == 2:
            return logic.and_(inputs[0] ^ inverted[0], inputs[1] ^ inverted[1]) ^ negated
        return logic.all_of({*map(xor, inputs, inverted)} - {TRUE}) ^ negated
    weights, literals, threshold = normal_form(perceptron.weights, inputs, 1 - perceptron.bias)
    if (output := _as_sum_bit(logic, weights, literals, threshold)) is not None:
        return output
    roles, rest, threshold = dominant_inputs(weights, threshold)
    output = _lower_core(logic, weights[rest:], literals[rest:], threshold)
    for role, run in groupby(reversed(roles), itemgetter(0)):
        positions = [position for _, position in run]
        if role == PAIR:
            for position in positions:
                output = logic.maj(literals[position], literals[position + 1], output)
        else:
            operands = {output, *map(literals.__getitem__, positions)}
            output = logic.any_of(operands - {FALSE}) if role == ENOUGH else logic.all_of(operands - {TRUE})
    return output


def lower_inequality(logic: Logic, gate: Inequality, copies: ByNode) -> int:
    """`lower_perceptron`, given the literal in this graph of each node that the gate reads."""
    return lower_perceptron(
        logic, Perceptron(gate.weights, 1 - gate.threshold), copied(copies, gate.literals)
    )


def dominant_inputs(weights: Sequence[int], threshold: int) -> tuple[list[tuple[int, int]], int, int]:
    """Take off the heaviest inputs while they outweigh the rest, by however much.

    One input may be enough alone, or indispensable. A pair decides unless its two differ, like a digit
    of a comparison. Gives each (role, position), where the rest begin, and the threshold left for those.
    """
    roles = []
    position, total = 0, sum(weights)
    while 0 < threshold <= total:
        weight = weights[position]
        if weight >= threshold:
            role = ENOUGH
        elif total - weight < threshold:
            role = INDISPENSABLE
        elif weight == weights[position + 1] and total - 2 * weight < threshold <= 2 * weight:
            role = PAIR
        else:
            break
        roles.append((role, position))
        taken = 2 if role == PAIR else 1
        position, total = position + taken, total - taken * weight
        threshold -= weight * (role != ENOUGH)
    return roles, position, threshold


def _lower_core(logic: Logic, weights: tuple[int, ...], literals: Sequence[int], threshold: int) -> int:
    """An inequality in which no input decides alone."""
    if not 0 < threshold <= sum(weights):
        return TRUE if threshold <= 0 else FALSE
    if (factor := gcd(*weights)) > 1:
        weights, threshold = tuple([weight // factor for weight in weights]), -(-threshold // factor)
    gate = Inequality(weights, tuple(literals), threshold, tuple(nodes_of(literals)))
    # A gate and its negation are built alike, so that they hash equal.
    if negated := is_inverted(min(literals)):
        gate = gate.negated()
    if len(weights) > _DIAGRAM_FANIN:
        expand = partial(_by_adders, logic, weights, gate.literals, gate.threshold)
        return negate_if(logic.wide_gate(gate, expand), negated)
    template, output = _template(weights, gate.threshold)
    return negate_if(logic.instantiate(template, gate.literals, output), negated)


def _as_sum_bit(logic: Logic, weights: Sequence[int], literals: Sequence[int], threshold: int) -> int | None:
    """`a + b + c - 2 * carry >= 1` is an XOR, if the carry is the majority of the three."""
    if weights == (2, 1, 1, 1) and threshold == 3:
        addends = [*literals[1:]]
    elif weights == (2, 1, 1) and threshold in (2, 3):
        addends = [*literals[1:], TRUE if threshold == 2 else FALSE]
    else:
        return None
    kind, a, b, c = logic.nodes[node_of(literals[0])]
    # The carry is read inverted. An AND is a majority whose third operand is FALSE.
    carried = {negate_if(operand, not is_inverted(literals[0])) for operand in (a, b, c)}
    return logic.xor(*addends) if kind in (AND, MAJ) and carried == set(addends) else None


@lru_cache(maxsize=4096)
def _template(weights: tuple[int, ...], threshold: int) -> tuple[Logic, int]:
    """The smaller of the two constructions."""
    logic = Logic(len(weights))
    outputs = [build(logic, weights, logic.inputs, threshold) for build in (_by_diagram, _by_adders)]
    template, (output,) = logic.trimmed([min(outputs, key=lambda output: len(logic.cone([output])))])
    return template, output


def _by_diagram(logic: Logic, weights: Sequence[int], literals: Sequence[int], threshold: int) -> int:
    """Decide on the heaviest input first. A 1 can only help, so each decision is a majority node."""
    terms = [*zip(weights, literals, strict=True)]
    root = threshold_diagram(
        terms, threshold, ((FALSE,), (TRUE,)), lambda term: lambda *sides: (term, *sides)
    )
    # Nodes are made depth first, which keeps those of one branch together for the cuts of synthesis.
    built: dict[tuple[Diagram, ...], int] = {}
    for node in post_order([root], lambda node: node[1:]):
        literal, *sides = node
        built[node] = logic.maj(literal, *map(built.__getitem__, sides)) if sides else literal
    return built[root]


def _by_adders(logic: Logic, weights: Sequence[int], literals: Sequence[int], threshold: int) -> int:
    """Add the weights in a carry-save tree, and compare the sum with the threshold."""
    columns: list[list[int]] = [[] for _ in range(sum(weights).bit_length())]
    for weight, terms in groupby(zip(weights, literals, strict=True), itemgetter(0)):
        alike = [[literal for _, literal in terms]]
        if (count := len(alike[0])) >= _COUNTED_APART:
            padded = alike + [[]] * (count.bit_length() - 1)
            alike = [[bit] for bit in add_columns(padded, logic.full_adder, FALSE)]
        for column, (shift, bits) in product(set_bits(weight), enumerate(alike)):
            columns[column + shift] += bits
        count_work(weight.bit_length())
    # Each bit costs a full adder, which is two nodes.
    limits.check_node_count(len(logic.nodes) + 2 * sum(map(len, columns)))
    reached = TRUE
    for column, bit in enumerate(add_columns(columns, logic.full_adder, FALSE)):
        reached = logic.and_(bit, reached) if threshold >> column & 1 else logic.or_(bit, reached)
    return reached
