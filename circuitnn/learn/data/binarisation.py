"""Chooses the ports of a circuit for a data set: features for its columns, and outputs for its labels."""

import math
import re
from bisect import insort
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from circuitnn.learn.data.dataset import Column, Dataset, is_missing, is_text, texts
from circuitnn.learn.data.numerals import number_in
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.deadline import check_deadline
from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.features import Feature, number_text
from circuitnn.model.ports import Ports, bit_names

MOST_CLASSES = 256
# The columns of numbers share about this many cuts, within the range for one column.
_CUTS_IN_ALL = 2400
_FEWEST_CUTS, _MOST_CUTS = 3, 32
# Cuts are placed on at most so many evenly spaced rows.
_SAMPLE_ROWS = 10_000
# On fewer rows, cuts that were chosen by the label would flatter the held-out accuracy.
_MANY_ROWS = 5000
# Among more quantiles than this for each cut, the chosen ones crowd together and tell the same thing.
_CHOICES_A_CUT = 3
_MOST_CATEGORIES = 256
# With more rows than this, a category that occurs once is taken for a name or an ID.
_FEW_ROWS = 30
# A larger whole number is numbered like any other label, which keeps the output narrow.
_LARGEST_PLAIN_LABEL = 2**16 - 1


def choose_inputs(data: Dataset, outputs: Ports) -> Ports:
    """If every column holds bits, the columns are the inputs. Otherwise each input is a feature."""
    columns = {name: column for name, column in data.columns.items() if name not in data.targets}
    if not columns:
        raise CircuitError("there is no column to learn from", data.place(), "Add one beside the label.")
    if all(not is_text(each) and ((each == 0) | (each == 1)).all() for each in columns.values()):
        return Ports(columns)
    numeric = sum(not is_text(column) for column in columns.values())
    cuts = min(max(_CUTS_IN_ALL // max(numeric, 1), _FEWEST_CUTS), _MOST_CUTS, 2 * math.isqrt(len(data)))
    classes = None
    if len(data) >= _MANY_ROWS and len(data.targets) == 1 and cuts < _MOST_CUTS:
        _, classes = np.unique(data.columns[data.targets[0]], return_inverse=True)
    names = CircuitBuilder()
    names.reserve([*outputs.by_name, *outputs.names])
    features = {}
    for column in columns:
        check_deadline()
        for feature in _features(data, column, cuts, classes):
            features[names.claim(_name(feature))] = feature
    # A circuit needs an input, even where no column tells the rows apart.
    features = features or {names.fresh_name("missing"): Feature(next(iter(columns)), "is missing")}
    return Ports(features, features=features)


def _features(data: Dataset, name: str, cuts: int, classes: Column | None) -> Iterator[Feature]:
    column = data.columns[name]
    missing = is_missing(column)
    if missing.all():
        return
    if is_text(column):
        yield from (Feature(name, "==", category) for category in _categories(data, name))
    else:
        yield from (Feature(name, ">", cut) for cut in _cuts(column, cuts, classes))
    if missing.any():
        yield Feature(name, "is missing")


def _categories(data: Dataset, name: str) -> list[str]:
    column = data.columns[name]
    values, counts = np.unique(column[column != ""], return_counts=True)
    numbers = [*map(number_in, values.tolist())]
    words, total = counts[[number is None for number in numbers]].sum(), int(counts.sum())
    is_measured = len(numbers) > _MOST_CUTS // 2 or any(number % 1 > 0 for number in filter(None, numbers))
    # Read as categories, a column of measurements with a typo would lose its order without a word.
    if is_measured and words <= max(1, total // 10) < total / 2:
        data.numbers(name)
    frequent = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
    if len(column) > _FEW_ROWS:
        frequent = frequent[counts[frequent] > 1]
    # Of two categories, the second is the first negated.
    return sorted(values[frequent[: len(values) - 1] if len(values) <= 2 else frequent].tolist())


def _cuts(column: Column, most: int, classes: Column | None) -> list[float]:
    """Quantiles, in which a value weighs the root of its count, so that no common one takes several cuts.

    Given each row's class, it takes those of many quantiles that tell the most about it.
    """
    rows = np.flatnonzero(np.isfinite(column))
    if not len(rows):
        return []
    ends = rows[[column[rows].argmin(), column[rows].argmax()]]
    rows = np.append(rows[:: max(1, len(rows) // _SAMPLE_ROWS)], ends)
    values, ranks, counts = np.unique(column[rows], return_inverse=True, return_counts=True)
    # Gap i lies between the values i and i + 1.
    gaps, wanted = (
        np.arange(len(values) - 1),
        most if classes is None else min(_CHOICES_A_CUT * most, _MOST_CUTS),
    )
    if len(gaps) > wanted:
        shares = np.cumsum(np.sqrt(counts)) / np.sqrt(counts).sum()
        gaps = np.unique(shares.searchsorted(np.arange(1, wanted + 1) / (wanted + 1)).clip(max=gaps[-1]))
    if classes is not None and len(gaps) > most:
        gaps = gaps[_most_telling(gaps.searchsorted(ranks), classes[rows], most)]
    return [_between(float(values[gap]), float(values[gap + 1])) for gap in gaps]


def _most_telling(bins: Column, classes: Column, count: int) -> list[int]:
    """So many bins to cut after, each chosen in turn to leave the least entropy in the classes."""
    shape = int(bins.max()) + 1, int(classes.max()) + 1
    counts = np.bincount(bins * shape[1] + classes, minlength=math.prod(shape)).reshape(shape)
    before = np.vstack([np.zeros(shape[1]), counts.cumsum(axis=0)])
    # `entropy[i, j]` is that of the bins from i up to j, times their rows.
    between = (before[None] - before[:, None]).clip(min=1e-9)
    entropy = -(between * np.log(between / between.sum(axis=2, keepdims=True))).sum(axis=2)
    edges = [0, shape[0]]
    for _ in range(count):
        _, best = min(
            (entropy[low, edge] + entropy[edge, high] - entropy[low, high], edge)
            for low, high in pairwise(edges)
            for edge in range(low + 1, high)
        )
        insort(edges, best)
    return [edge - 1 for edge in edges[1:-1]]


def _between(low: float, high: float) -> float:
    """A number with few digits in the middle half of the gap."""
    middle = low / 2 + high / 2
    for digits in range(1, 18):
        short = float(f"{middle:.{digits}g}")
        if abs(short - middle) <= high / 8 - low / 8 or short == middle:
            break
    return short if low <= short < high else low


def _name(feature: Feature) -> str:
    """An identifier in every format, such as `length_gt_2_45` or `colour_is_red`."""
    column, comparison, value = feature
    if isinstance(value, str):
        test = f"is_{value[:24]}" if comparison == "==" else "missing"
    else:
        test = f"gt_{number_text(value).replace('-', 'minus_')}"
    return identifier(f"{column}_{test}")


def identifier(text: str) -> str:
    name = re.sub(r"\W+", "_", re.sub("^-", "minus_", text), flags=re.ASCII).strip("_")
    return name if name[:1].isalpha() else f"x{name}"


def choose_outputs(data: Dataset) -> Ports:
    """A port for each label column. It holds the label itself if that is a whole number from 0 up."""
    names, labels = [], {}
    for name in data.targets:
        values = np.unique(data.columns[name])
        _check_classes(data, name, values)
        is_plain = not is_text(values) and values[0] >= 0 and values[-1] <= _LARGEST_PLAIN_LABEL
        if is_plain and (values == np.floor(values)).all():
            largest = int(values[-1])
        else:
            labels[name], largest = tuple(texts(values).tolist()), len(values) - 1
        names += bit_names(name, max(1, largest.bit_length()))
    return Ports(names, labels)


def _check_classes(data: Dataset, name: str, values: Sequence[object] | Column) -> None:
    if len(values) > MOST_CLASSES or (len(data) > _FEW_ROWS and 2 * len(values) > len(data)):
        cause = f"'{name}' has {len(values):,} different values in {counted(len(data), 'row')}"
        hint = (
            f"A label is one of at most {MOST_CLASSES} classes, with several rows of each."
            " Group the values into ranges, or name another column with --label."
        )
        raise CircuitError(cause, data.place(), hint)
