"""Words: outputs that form a number, on both sides of a miter, and which of them are worth algebra."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from circuitnn.logic.graph import Logic
from circuitnn.logic.simulation import Simulation, simulate
from circuitnn.logic.table_arrays import row_numbers, to_bits
from circuitnn.logic.truth_tables import all_ones, input_tables
from circuitnn.prove.algebra.polynomial import interpolated

# Products of up to so many factors count. A select line is a factor too.
_HIGHEST_DEGREE = 4
# A polynomial's degree cannot rise when inputs are tied into groups, so one group more shows a higher one.
_GROUPS = _HIGHEST_DEGREE + 1
_TRIALS = 8
_VECTORS = _TRIALS << _GROUPS
# A shorter word has so few values that it may pass for a polynomial by chance.
_SHORTEST_WORD = 8


class ComparedBit(NamedTuple):
    """The miter's output of this index is 0 if two literals are equal."""

    output: int
    ours: int
    theirs: int


# The least significant bit comes first.
type Word = Sequence[ComparedBit]


def polynomial_words(logic: Logic, ports: Sequence[Word], rng: np.random.Generator) -> dict[int, list[Word]]:
    """The words whose value seems to be a polynomial of low degree in the input bits, by that degree.

    A product may be spread over several ports, so all of them together are tried first, from either end.
    """
    if sum(map(len, ports)) < _SHORTEST_WORD:
        return {}
    values = simulate(logic, _subcubes(logic.input_count, rng), _VECTORS)
    found: dict[int, list[Word]] = {}
    joined = [[bit for port in order for bit in port] for order in (ports, ports[::-1]) if len(ports) > 1]
    for index, word in enumerate([*joined, *ports]):
        ours, theirs = sides(word)
        if len(ours) >= _SHORTEST_WORD:
            degree = max(_degree(values, ours), _degree(values, theirs))
            if 0 < degree <= _HIGHEST_DEGREE:
                found.setdefault(degree, []).append(word)
                if index < len(joined):
                    break
    return found


def sides(word: Word) -> tuple[list[int], list[int]]:
    """Our literals and theirs, without the top bits that are equal on sight, or that repeat the sign."""
    end = len(word)
    while end > 1 and (word[end - 1].ours == word[end - 1].theirs or word[end - 1][1:] == word[end - 2][1:]):
        end -= 1
    return [bit.ours for bit in word[:end]], [bit.theirs for bit in word[:end]]


def _subcubes(width: int, rng: np.random.Generator) -> list[int]:
    """In each trial the inputs fall into groups, and a random vector has each set of groups inverted."""
    patterns = [table ^ all_ones(_GROUPS) * start for table in input_tables(_GROUPS) for start in (0, 1)]
    choices = rng.integers(len(patterns), size=(width, _TRIALS)).tolist()
    return [
        sum(patterns[choice] << (trial << _GROUPS) for trial, choice in enumerate(row)) for row in choices
    ]


def _degree(values: Simulation, word: Sequence[int]) -> int:
    """The word's highest degree, in any trial, as a polynomial in the groups."""
    numbers, size = row_numbers(to_bits([values[x] for x in word], _VECTORS).T), 1 << _GROUPS
    terms = (
        term for start in range(0, len(numbers), size) for term in interpolated(numbers[start : start + size])
    )
    return max((variables.bit_count() for variables, factor in terms if factor % (1 << len(word))), default=0)
