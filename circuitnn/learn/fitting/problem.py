"""What every kind of candidate is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import literal_of
from circuitnn.logic.netlist import Netlist
from circuitnn.model.ports import Bits
from circuitnn.model.progress import Progress
from circuitnn.model.training import Training
from circuitnn.neural.extraction import add_class, add_wins

type Integers = NDArray[np.integer]
type Mask = NDArray[np.bool_]


class Rows(NamedTuple):
    """`bits` is (rows, inputs). `wanted` has each row's class, numbered from 0, or else its output bits."""

    bits: Bits
    wanted: Integers

    def only(self, chosen: NDArray[np.intp] | slice) -> Rows:
        return Rows(self.bits[chosen], self.wanted[chosen])


class Checkpoint(NamedTuple):
    """After so many epochs or trees: the loss, and the share of rows that the hard steps get right."""

    epoch: int
    loss: float
    accuracy: float
    held_out_accuracy: float | None


@dataclass(frozen=True)
class LabelProblem:
    """One label to learn. `held_out` rows are for measuring only."""

    rows: Rows
    held_out: Rows | None
    # (classes, output bits): what the outputs are for each class.
    class_bits: Bits
    class_names: Sequence[str]
    max_weight: int | None
    training: Training
    progress: Progress
    # How many rounds did best on held-out rows, when the same candidate is fitted again without any.
    rounds: int | None = None

    @property
    def class_count(self) -> int:
        return len(self.class_bits)

    @property
    def input_count(self) -> int:
        return int(self.rows.bits.shape[1])

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.training.seed or 0)

    def split(self, held: Mask) -> Self:
        kept, held_out = (self.rows.only(np.flatnonzero(mask)) for mask in (~held, held))
        return replace(self, rows=kept, held_out=held_out)


class Fit(NamedTuple):
    """The outputs of `netlist` are the bits of the class."""

    netlist: Netlist
    history: Sequence[Checkpoint] = ()
    rounds: int | None = None


class Candidate(NamedTuple):
    """`fit` gives None if no circuit of this kind suits the rows. With `is_exact`, it must fit them all."""

    name: str
    fit: Callable[[LabelProblem], Fit | None]
    is_exact: bool = False


def end_with_wins(netlist: Netlist, wins: Sequence[int], problem: LabelProblem) -> Netlist:
    """Give the netlist its outputs, from a node for each class but the first. At most one may fire."""
    bits = problem.class_bits
    if bits.tolist() != [[0], [1]]:
        wins = add_class(netlist, wins, bits, [""] * bits.shape[1])
    netlist.set_drivers(wins)
    return netlist


def end_with_scores(
    netlist: Netlist,
    literals: Sequence[int],
    weights: Integers,
    biases: NDArray[np.floating],
    problem: LabelProblem,
) -> Netlist:
    """The class with the highest `weights @ literals + biases` wins. A tie goes to the earlier one."""
    names, ahead = problem.class_names, {}
    for later in range(1, problem.class_count):
        for earlier in range(later):
            threshold = int(np.floor(biases[earlier] - biases[later])) + 1
            gate = weighted_gate(weights[later] - weights[earlier], literals, threshold)
            ahead[later, earlier] = netlist.append(gate, f"{names[later]}_over_{names[earlier]}")
    wins = [*ahead.values()] if len(ahead) == 1 else add_wins(netlist, ahead, names)
    return end_with_wins(netlist, wins, problem)


def weighted_gate(weights: Integers, literals: Sequence[int], threshold: int) -> Inequality:
    used = np.flatnonzero(weights)
    return Inequality.at_least(weights[used].tolist(), map(literals.__getitem__, used.tolist()), threshold)


def add_named(netlist: Netlist, gate: Inequality, name: str) -> int:
    """The literal of a gate of its own, never merged with an equal one: that would add up their weights."""
    return literal_of(netlist.append(gate, name))
