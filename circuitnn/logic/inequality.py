"""The integer form of a gate, in which all analysis and rewriting is done.

`Inequality.of` makes one from the user's `Perceptron`, and `perceptron` goes back.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import compress
from math import gcd
from operator import lt
from typing import NamedTuple

from circuitnn.logic.literals import (
    FALSE,
    ByNode,
    copied,
    input_literals,
    is_constant,
    is_inverted,
    literal_of,
    negate,
    node_of,
    nodes_of,
)
from circuitnn.model.deadline import count_work
from circuitnn.model.perceptron import Perceptron

_CACHED_FANIN = 8


class Inequality(NamedTuple):
    """Fires when Σ weight * literal >= threshold.

    Weights are positive and descending, and `inputs` holds the node of each literal. The class methods also
    make the weights coprime and the nodes distinct, so that a gate is the same however it was ordered or
    scaled. A gate without inputs is a constant.
    """

    weights: tuple[int, ...]
    literals: tuple[int, ...]
    threshold: int
    inputs: tuple[int, ...]

    @classmethod
    def of(cls, perceptron: Perceptron, literals: Sequence[int]) -> Inequality:
        return cls.at_least(perceptron.weights, literals, 1 - perceptron.bias)

    @classmethod
    def at_least(cls, weights: Iterable[int], literals: Iterable[int], threshold: int) -> Inequality:
        """Weights may have either sign, and literals may repeat or be constant."""
        weights, literals, threshold = normal_form(weights, literals, threshold)
        if not 0 < threshold <= sum(weights):
            return ALWAYS if threshold <= 0 else NEVER
        return cls(weights, tuple(literals), threshold, tuple(nodes_of(literals)))

    @classmethod
    def on_nodes(cls, terms: Iterable[tuple[int, int]], threshold: int) -> Inequality:
        """`at_least`, from (node, weight) pairs."""
        nodes, weights = tuple(zip(*terms, strict=True)) or ((), ())
        if len(nodes) <= _CACHED_FANIN and all(map(lt, (0, *nodes), nodes)):
            # Ascending nodes keep the order of the normal form, and most narrow gates share a few shapes.
            return _on_inputs(weights, threshold).through([FALSE, *map(literal_of, nodes)])
        return cls.at_least(weights, map(literal_of, nodes), threshold)

    @property
    def terms(self) -> list[tuple[int, int]]:
        """(node, weight) pairs in the order of the nodes. An inverted literal has a negative weight."""
        return list(zip(sorted(self.inputs), self.term_weights, strict=True))

    @property
    def term_weights(self) -> tuple[int, ...]:
        """The weights of `terms`. This runs for every gate, so it spells `is_inverted` out."""
        weights, literals = self.weights, self.literals
        if weights and weights[0] == 1:
            return tuple([-1 if literal & 1 else 1 for literal in sorted(literals)])
        return tuple([-w if literal & 1 else w for literal, w in sorted(zip(literals, weights, strict=True))])

    @property
    def signed_threshold(self) -> int:
        """What the sum of `terms` must reach."""
        return self.threshold - sum(compress(self.weights, map(is_inverted, self.literals)))

    @property
    def perceptron(self) -> Perceptron:
        """It reads `sorted(inputs)`."""
        return _perceptron(self.term_weights, self.threshold)

    @property
    def is_and(self) -> bool:
        return bool(self.weights) and sum(self.weights) - self.weights[-1] < self.threshold

    @property
    def is_or(self) -> bool:
        return bool(self.weights) and self.weights[-1] >= self.threshold

    def negated(self) -> Inequality:
        literals = tuple(map(negate, self.literals))
        return Inequality(self.weights, literals, sum(self.weights) + 1 - self.threshold, self.inputs)

    def through(self, copies: ByNode) -> Inequality:
        """The same weights in the same order, with the literal `copies[node]` in place of each node."""
        # Loading a netlist is mostly this, so it spells out the literals' arithmetic and the constructor.
        literals = tuple([copies[literal >> 1] ^ literal & 1 for literal in self.literals])
        nodes = tuple([literal >> 1 for literal in literals])
        return tuple.__new__(Inequality, (self.weights, literals, self.threshold, nodes))

    def renamed(self, copies: ByNode) -> Inequality:
        """`through`, in normal form again: the copies may repeat or be constant."""
        return Inequality.at_least(self.weights, copied(copies, self.literals), self.threshold)


ALWAYS = Inequality((), (), 0, ())
NEVER = Inequality((), (), 1, ())


def on_inputs(perceptron: Perceptron) -> Inequality:
    """The perceptron as a gate that reads nodes 1 to n."""
    return _on_inputs(perceptron.weights, 1 - perceptron.bias)


@lru_cache(maxsize=4096)
def _on_inputs(weights: tuple[int, ...], threshold: int) -> Inequality:
    return Inequality.at_least(weights, input_literals(len(weights)), threshold)


def with_term_weights(weights: tuple[int, ...], threshold: int) -> Inequality:
    """The gate on nodes 1 to n that has this `term_weights` and this `threshold`."""
    return _on_inputs(weights, threshold + sum(weight for weight in weights if weight < 0))


@lru_cache(maxsize=4096)
def _perceptron(weights: tuple[int, ...], threshold: int) -> Perceptron:
    return Perceptron.at_least(weights, threshold + sum(weight for weight in weights if weight < 0))


def wire(literal: int) -> Inequality:
    """The gate that equals a literal."""
    if is_constant(literal):
        return ALWAYS if literal else NEVER
    return Inequality((1,), (literal,), 1, (node_of(literal),))


def normal_form(
    weights: Iterable[int], literals: Iterable[int], threshold: int
) -> tuple[tuple[int, ...], list[int], int]:
    """The same inequality with positive, coprime, descending weights, on literals of different nodes.

    This and `signed_weights` run for every gate, so they spell the arithmetic on literals out.
    """
    by_node, threshold = signed_weights(weights, literals, threshold)
    threshold -= sum([weight for weight in by_node.values() if weight < 0])
    terms = sorted([(-abs(weight), 2 * node + (weight < 0)) for node, weight in by_node.items() if weight])
    factor = gcd(*by_node.values()) or 1
    weights = tuple([-negated // factor for negated, _ in terms])
    return weights, [literal for _, literal in terms], -(-threshold // factor)


def signed_weights(
    weights: Iterable[int], literals: Iterable[int], threshold: int
) -> tuple[dict[int, int], int]:
    """`Σ weight * literal >= threshold` over nodes instead: the weight of each, and the threshold."""
    by_node: dict[int, int] = {}
    for weight, literal in zip(weights, literals, strict=True):
        if literal & 1:
            threshold -= weight
            weight = -weight
        by_node[literal >> 1] = by_node.get(literal >> 1, 0) + weight
    by_node.pop(0, None)
    count_work(len(by_node))
    return by_node, threshold
