"""Looks for one gate that is 1 on some rows and 0 on others, reading signals whose tables are given."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.inequality import ALWAYS, NEVER, Inequality
from circuitnn.logic.literals import literal_of, table_of
from circuitnn.logic.table_arrays import to_bits
from circuitnn.model.perceptron import Perceptron
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.identification import decision_list
from circuitnn.synthesis.separability import separate_narrowly

# The most signals to fit on. A row's key takes two bits for each, and is computed in a float64.
MOST_COLUMNS = 20
_SAMPLED_ROWS = 96
_SPARE_GUARDS = 3


def fit_decision_list(
    on: int, off: int, signals: Mapping[int, int], rules: Rules, rng: Random | None
) -> Inequality | None:
    """A chain of ANDs and ORs. Each step takes a literal that is 1 only on rows that agree.

    The literal that settles the most rows is taken, or with `rng` one that settles many.
    """
    guards: list[tuple[int, bool]] = []
    rest_on, rest_off = on, off
    candidates = list(signals.items())
    while rest_on and rest_off:
        if len(guards) == min(rules.fanin, MOST_COLUMNS) + _SPARE_GUARDS:
            return None
        options, varying = [], []
        # The innermost loop of resubstitution, so `literal_of` is spelt out.
        for candidate in candidates:
            node, table = candidate
            ones, zeros = rest_on & table, rest_off & table
            if not zeros:
                if not ones:
                    continue
                options.append((ones, 2 * node, True))
            elif zeros == rest_off:
                if ones == rest_on:
                    continue
                options.append((rest_on ^ ones, 2 * node + 1, True))
            if not ones:
                options.append((zeros, 2 * node, False))
            elif ones == rest_on:
                options.append((rest_off ^ zeros, 2 * node + 1, False))
            varying.append(candidate)
        # A signal that is the same on all the rows left can settle none of them.
        candidates = varying
        totals = rest_off.bit_count(), rest_on.bit_count()
        best, choice = 0.0, None
        for option in options:
            share = option[0].bit_count() / totals[option[2]]
            share *= (2 if share == 1 else 1) * (1 + rng.random() if rng else 1)
            if share > best:
                best, choice = share, option
        if choice is None:
            return None
        settled, literal, answer = choice
        guards.append((literal, answer))
        rest_on, rest_off = (rest_on ^ settled, rest_off) if answer else (rest_on, rest_off ^ settled)
    otherwise = bool(rest_on)
    for guard in guards[:-1]:
        fewer = [other for other in guards if other != guard]
        if _is_right(fewer, otherwise, on, off, signals):
            guards = fewer
    gate = decision_list(guards, ALWAYS if otherwise else NEVER)
    return gate if rules.admit(gate) else None


def _is_right(
    guards: Sequence[tuple[int, bool]], otherwise: bool, on: int, off: int, signals: Mapping[int, int]
) -> bool:
    table = -otherwise
    for literal, answer in reversed(guards):
        guard = table_of(signals, literal)
        table = table | guard if answer else table & ~guard
    return table & on == on and not table & off


def fit_weights(on: int, off: int, signals: Mapping[int, int], rows: int, rules: Rules) -> Inequality | None:
    """Any weights, by linear programming, on at most MOST_COLUMNS signals."""
    bits = to_bits([on, off, *signals.values()], rows)
    # A row's key has one base-4 digit for each signal, so that adding two keys adds the rows.
    keys = (4.0 ** np.arange(len(signals)) @ bits[2:]).astype(np.int64)
    ones, zeros = (_distinct(keys[side]).tobytes() for side in bits[:2].view(bool))
    found = _fit_keys(ones, zeros, len(signals), rules.fanin)
    gate = found and Inequality.of(found, [literal_of(node) for node in signals])
    return gate if gate and rules.admit(gate) else None


@lru_cache(maxsize=1 << 13)
def _fit_keys(on: bytes, off: bytes, width: int, fanin: int) -> Perceptron | None:
    ones, zeros = np.frombuffer(on, np.int64), np.frombuffer(off, np.int64)
    if _overlap(ones, zeros):
        return None
    columns = range(width if width > fanin else 0)
    needed = {at for at in columns if _overlap(ones & ~(1 << 2 * at), zeros & ~(1 << 2 * at))}
    # If two rows that fire add up to the same as two that do not, no weights tell them apart.
    if len(needed) > fanin or _overlap(_pair_sums(ones), _pair_sums(zeros)):
        return None
    rows = (np.r_[ones, zeros][:, None] >> 2 * np.arange(width) & 1).astype(np.uint8)
    return separate_narrowly(rows, np.arange(len(rows)) < len(ones), fanin, needed)


def _distinct(values: NDArray[np.int64]) -> NDArray[np.int64]:
    """`np.unique` in place, which is several times quicker on short arrays."""
    values.sort()
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return values[first]


def _pair_sums(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    if len(keys) > _SAMPLED_ROWS:
        keys = keys[np.arange(_SAMPLED_ROWS) * len(keys) // _SAMPLED_ROWS]
    first, second = _pairs(len(keys))
    return keys[first] + keys[second]


@lru_cache(maxsize=_SAMPLED_ROWS + 1)
def _pairs(count: int) -> tuple[NDArray[np.intp], ...]:
    return np.triu_indices(count)


def _overlap(first: NDArray[np.int64], second: NDArray[np.int64]) -> bool:
    tagged = np.concatenate([2 * first, 2 * second + 1])
    tagged.sort()
    return bool((tagged[1:] ^ tagged[:-1] == 1).any())
