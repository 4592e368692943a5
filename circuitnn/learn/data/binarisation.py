"""Chooses the ports of a circuit for a data set: features for its columns, and outputs for its labels."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from circuitnn.learn.data.dataset import Column, Dataset, is_missing, is_text, number_in, texts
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
    names = CircuitBuilder()
    names.reserve([*outputs.by_name, *outputs.names])
    features = {}
    for column in columns:
        check_deadline()
        for feature in _features(data, column, cuts):
            features[name := names.fresh_name(_name(feature))] = feature
            names.reserve([name])
    # A circuit needs an input, even where no column tells the rows apart.
    features = features or {names.fresh_name("missing"): Feature(next(iter(columns)), "is missing")}
    return Ports(features, features=features)


def _features(data: Dataset, name: str, cuts: int) -> Iterator[Feature]:
    column = data.columns[name]
    missing = is_missing(column)
    if missing.all():
        return
    if is_text(column):
        yield from (Feature(name, "==", category) for category in _categories(data, name))
    else:
        yield from (Feature(name, ">", cut) for cut in _cuts(column[~missing], cuts))
    if missing.any():
        yield Feature(name, "is missing")


def _categories(data: Dataset, name: str) -> list[str]:
    column = data.columns[name]
    values, counts = np.unique(column[column != ""], return_counts=True)
    is_word = np.array([number_in(value) is None for value in values.tolist()])
    # Read as categories, a column of measurements with a typo would lose its order without a word.
    if (~is_word).sum() > _MOST_CUTS // 2 and 10 * counts[is_word].sum() < counts.sum():
        data.numbers(name)
    frequent = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
    if len(column) > _FEW_ROWS:
        frequent = frequent[counts[frequent] > 1]
    # Of two categories, the second is the first negated.
    return sorted(values[frequent[: len(values) - 1] if len(values) <= 2 else frequent].tolist())


def _cuts(column: Column, most: int) -> list[float]:
    """Quantiles, in which a value weighs the root of its count, so that no common one takes several cuts."""
    finite = column[np.isfinite(column)]
    sample = finite[:: max(1, len(finite) // _SAMPLE_ROWS)]
    ends = [finite.min(), finite.max()] if len(finite) else []
    values, counts = np.unique(np.append(sample, ends), return_counts=True)
    gaps = np.arange(len(values) - 1)
    if len(gaps) > most:
        shares = np.cumsum(np.sqrt(counts)) / np.sqrt(counts).sum()
        gaps = np.unique(np.searchsorted(shares, (np.arange(most) + 0.5) / (most + 0.5)).clip(max=gaps[-1]))
    return [_between(float(values[gap]), float(values[gap + 1])) for gap in gaps]


def _between(low: float, high: float) -> float:
    """A number with few digits in the middle half of the gap."""
    middle = low / 2 + high / 2
    for digits in count(1):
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
