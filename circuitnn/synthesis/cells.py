"""The gate as synthesis sees it, the limits on it, and what it costs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from circuitnn.logic.threshold import normal_form
from circuitnn.model.perceptron import Perceptron

Goal: TypeAlias = Literal["size", "depth", "weight"]


class Cell(NamedTuple):
    """Fires when Σ weight * literal >= threshold.

    Weights are positive and descending. Literals are numbered as in `Logic`, and are of different
    nodes: `inputs` lists those. A cell without inputs is a constant.
    """

    weights: tuple[int, ...]
    literals: tuple[int, ...]
    threshold: int
    inputs: tuple[int, ...]

    @classmethod
    def of(cls, perceptron: Perceptron, literals: Sequence[int]) -> "Cell":
        weights, literals, threshold = normal_form(perceptron, literals)
        if not 0 < threshold <= sum(weights):
            return ALWAYS if threshold <= 0 else NEVER
        return cls(weights, tuple(literals), threshold, tuple([literal >> 1 for literal in literals]))

    @classmethod
    def at_least(cls, weights: Iterable[int], literals: Sequence[int], threshold: int) -> "Cell":
        """Weights may have either sign, and literals may repeat or be constant."""
        return cls.of(Perceptron(tuple(weights), 1 - threshold), literals)

    @property
    def perceptron(self) -> Perceptron:
        """On the literals, not on their nodes."""
        return Perceptron.at_least(self.weights, self.threshold)

    def negated(self) -> "Cell":
        literals = tuple([literal ^ 1 for literal in self.literals])
        return Cell(self.weights, literals, sum(self.weights) + 1 - self.threshold, self.inputs)

    def renamed(self, literals: Sequence[int] | Mapping[int, int]) -> "Cell":
        """With `literals[node]` in place of each node."""
        return Cell.at_least(self.weights, [literals[x >> 1] ^ x & 1 for x in self.literals], self.threshold)

    def guarded(self, guards: Sequence[tuple[int, bool]]) -> "Cell":
        """This cell behind a list of (literal, answer): the first literal that is 1 gives its answer."""
        weights, literals, threshold = [*self.weights], [*self.literals], self.threshold
        for literal, answer in reversed(guards):
            weight = threshold if answer else sum(weights) + 1 - threshold
            weights.append(weight)
            literals.append(literal if answer else literal ^ 1)
            threshold += 0 if answer else weight
        return Cell.at_least(weights, literals, threshold)


ALWAYS = Cell((), (), 0, ())
NEVER = Cell((), (), 1, ())


def wire(literal: int) -> Cell:
    return Cell.at_least([1], [literal], 1)


class Rules(NamedTuple):
    """What to minimise, and the most inputs and the largest weight that a gate may have."""

    goal: Goal
    fanin: int
    weight: int

    def admit(self, cell: Cell) -> bool:
        return len(cell.weights) <= self.fanin and (not cell.weights or cell.weights[0] <= self.weight)

    def price(self, cell: Cell) -> int:
        return sum(cell.weights) if self.goal == "weight" else 1
