"""Functions of one weighted sum of the inputs: parity, counters, equality, bits of a sum, any symmetric one.

Such a function maps each value of the sum to 0 or 1. A gate that fires from some value upward lets later
gates subtract a constant there, which folds the upper values onto lower ones with the same answers. Once the
answers are 0s followed by 1s, one more gate finishes. For parity, each fold halves the range.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import numpy as np

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import input_index, input_literals, is_inverted
from circuitnn.logic.table_arrays import assignments, to_bits
from circuitnn.logic.truth_tables import all_ones, cofactors, input_tables
from circuitnn.synthesis.identification import identify

_MOST_CHANGES = 40
_MOST_SIGNED_GROUPS = 4


def networks_of_sums(on: int, off: int, width: int) -> Iterator[list[Inequality]]:
    """Flat networks, and smaller deep ones, over nodes 1 to `width` that are 1 on `on` and 0 on `off`."""
    for weights in _likely_weights(on, off, width):
        sums = assignments(width) @ np.array(weights)
        ones, zeros = (set(sums[rows].tolist()) for rows in to_bits([on, off], 1 << width).view(bool))
        if ones and zeros and ones.isdisjoint(zeros):
            answers = dict.fromkeys(ones, True) | dict.fromkeys(zeros, False)
            if len(changing_sums(answers)) <= _MOST_CHANGES:
                yield from folded_networks(weights, answers)
                return


def _likely_weights(on: int, off: int, width: int) -> Iterator[list[int]]:
    if on | off != all_ones(width):
        yield [1] * width
    groups = _symmetric_groups(on, width)
    if len(groups) == 1 or all(len(group) > 1 for group in groups[1:]):
        signed = min(len(groups), _MOST_SIGNED_GROUPS) - 1
        for signs in product((1, -1), repeat=signed):
            weights = [0] * width
            for place, group in enumerate(groups):
                for index, sign in group.items():
                    weights[index] = sign * (signs[place - 1] if 0 < place <= signed else 1) << place
            yield weights
    for index in range(width):
        low, high = cofactors(on, width, index)
        if low ^ high == all_ones(width) and (rest := identify(low, width)):
            # This input flips a threshold function, so it outweighs all of that.
            weights = [0] * width
            for weight, literal in zip(rest.weights, rest.literals, strict=True):
                weights[input_index(literal)] = -weight if is_inverted(literal) else weight
            weights[index] = max(rest.threshold, sum(rest.weights) + 1 - rest.threshold)
            yield weights


def _symmetric_groups(table: int, width: int) -> list[dict[int, int]]:
    """Inputs that can be swapped, with -1 for those that swap inverted. The least influential come first."""
    columns = input_tables(width)
    groups: list[dict[int, int]] = []
    for index, column in enumerate(columns):
        high, low = table & column, table & ~column
        for group in groups:
            other = next(iter(group))
            if (low & columns[other]) << (1 << index) - (1 << other) == high & ~columns[other]:
                group[index] = 1
                break
            if (low & ~columns[other]) << (1 << index) + (1 << other) == high & columns[other]:
                group[index] = -1
                break
        else:
            groups.append({index: 1})

    def influence(group: dict[int, int]) -> int:
        low, high = cofactors(table, width, next(iter(group)))
        return (low ^ high).bit_count()

    return sorted(groups, key=influence)


def changing_sums(answers: dict[int, bool]) -> list[int]:
    """The sums at which the answer differs from the one before."""
    sums = sorted(answers)
    return [total for before, total in pairwise(sums) if answers[before] != answers[total]]


def folded_networks(weights: Sequence[int], answers: dict[int, bool]) -> Iterator[list[Inequality]]:
    """For these answers at each sum: the flat network, then ever deeper and smaller ones."""
    weights, gates = [*weights], list[Inequality]()
    while True:
        yield [*gates, *flat_network(weights, answers)]
        if len(changes := changing_sums(answers)) > _MOST_CHANGES:
            return
        shifts = sorted({later - earlier for earlier in changes for later in changes if later > earlier})
        folds = [
            (len(changing_sums(folded)), shift, start, folded)
            for start in changes
            for shift in shifts
            if (folded := _folded(answers, start, shift))
        ]
        if not folds or min(folds)[0] // 2 + 1 >= len(changes) // 2:
            return
        _, shift, start, answers = min(folds)
        gates.append(_reaches(weights, start))
        weights.append(-shift)


def _folded(answers: dict[int, bool], start: int, shift: int) -> dict[int, bool] | None:
    folded: dict[int, bool] = {}
    for total, answer in answers.items():
        if folded.setdefault(total - shift * (total >= start), answer) != answer:
            return None
    return folded


def flat_network(weights: Sequence[int], answers: dict[int, bool]) -> list[Inequality]:
    """Two levels: a gate at every second change takes the sum back to the first change."""
    changes = changing_sums(answers)
    rises = [*changes[::2], max(answers) + 1]
    gates = [_reaches(weights, start) for start in changes[1::2]]
    last = _reaches([*weights, *(rises[k] - rises[k + 1] for k in range(len(gates)))], rises[0])
    return [*gates, last.negated() if answers[min(answers)] else last]


def counting_network(weights: Sequence[int], answers: dict[int, bool]) -> list[Inequality]:
    """Two levels, of which only the first reads the inputs: a gate at every change, and their signed sum."""
    changes = changing_sums(answers)
    signs = [1 if answers[start] else -1 for start in changes]
    last = _reaches([0] * len(weights) + signs, 1 - answers[min(answers)])
    return [*(_reaches(weights, start) for start in changes), last]


def binary_digits(weights: Sequence[int], offset: int = 0, base: int = 1) -> list[Inequality]:
    """(Σ weight * input + offset) // base, highest bit first. Each gate subtracts the bits before it."""
    weights, gates = [*weights], []
    for place in reversed(range(((sum(weights) + offset) // base).bit_length())):
        gates.append(_reaches(weights, (base << place) - offset))
        weights.append(-base << place)
    return gates


def _reaches(weights: Sequence[int], threshold: int) -> Inequality:
    return Inequality.at_least(weights, input_literals(len(weights)), threshold)
