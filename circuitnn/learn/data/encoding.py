"""A data set's rows as a model's input bits, and as the values that its outputs should have."""

import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.data.arrays import transposed
from circuitnn.learn.data.dataset import Column, Dataset, column_of, is_missing, is_text, texts
from circuitnn.learn.data.numerals import number_in
from circuitnn.model.errors import CircuitError, CircuitWarning, counted, listing
from circuitnn.model.features import Feature
from circuitnn.model.ports import Bits, Port, Ports

_ORDERS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
# Past this, a float does not hold every whole number.
_EXACT_BITS = 53
# A column of such a name is taken for the label, where nothing else says which one is.
LABEL_NAMES = ("class", "label", "target", "y")


def with_targets(data: Dataset, label: str | None, inputs: Ports, outputs: Ports) -> Dataset:
    """The data set with a target column for each output port, in order, where it has those."""
    ports = list(outputs.by_name)
    if label is not None:
        return replace(data, targets=tuple(data.require(name) for name in split_label(data, label)))
    named = [_column_for(data, port) for port in outputs]
    if all(named) and (not data.targets or set(named) <= set(data.targets)):
        return replace(data, targets=tuple(filter(None, named)))
    is_all_inputs = not data.is_named and not inputs.features and len(data.columns) == inputs.width
    if data.targets or len(ports) > 1 or is_all_inputs:
        return data
    read = {data.find(name) for name in (*inputs.names, *(each.column for each in inputs.features.values()))}
    read |= {_column_for(data, port) for port in inputs}
    others = [name for name in data.columns if name not in read]
    if len(others) == len(data.columns) == inputs.width + 1:
        others = [name for name in others if name.casefold() in LABEL_NAMES]
    return replace(data, targets=tuple(others)) if len(others) == 1 else data


def split_label(data: Dataset, label: str) -> list[str]:
    """One column, or several with commas between them."""
    return [label] if data.find(label) else [name.strip() for name in label.split(",")]


def input_bits(data: Dataset, inputs: Ports, levels: tuple[float, float] = (0, 1)) -> Bits:
    """(rows, flat bits). An input with no feature is read from the column of its name.

    Columns pair with inputs by position if either side has no names. A network's `levels` are read as bits.
    """
    bits = np.empty((inputs.width, len(data)), np.uint8)
    free = [name for name in data.columns if name not in data.targets]
    found = {port.name: _column_for(data, port) for port in inputs}
    has_all = all(
        found[port.name] in free or all(data.find(inputs.names[at]) for at in port.positions)
        for port in inputs
    )
    if not inputs.features and not has_all and not data.is_named and len(free) == inputs.width:
        for position, name in enumerate(free):
            bits[position] = _bit(data, name, levels)
        return transposed(bits)
    _warn_of_respelt_categories(data, inputs)
    for port in inputs:
        if (
            port.width > 1
            and (bus := found[port.name])
            and inputs.names[port.positions[0]] not in inputs.features
        ):
            values = whole_numbers(data, bus, port)
            bits[list(port.positions)] = values >> np.arange(port.width)[:, None] & 1
            continue
        for position in port.positions:
            name = inputs.names[position]
            if feature := inputs.features.get(name):
                bits[position] = feature_bit(data, feature)
            elif (column := data.find(name) or found[port.name]) and column not in data.targets:
                bits[position] = _bit(data, column, levels)
            else:
                cause = f"no column gives the input '{name}'"
                hint = (
                    f"The inputs are {inputs}, and there are {counted(len(free), 'column')}: {listing(free)}."
                )
                raise CircuitError(cause, data.place(), hint)
    return transposed(bits)


def _warn_of_respelt_categories(data: Dataset, inputs: Ports) -> None:
    """`Red` is not `red`, since the letter case of a code may count. More often it is a slip."""
    categories = defaultdict[str, set[str]](set)
    for column, comparison, value in inputs.features.values():
        if comparison in ("==", "!=") and isinstance(value, str):
            categories[data.require(column)].add(value)
    for name, known in categories.items():
        by_folded = {value.casefold(): value for value in sorted(known)}
        cells = data.columns[name].tolist() if is_text(data.columns[name]) else []
        if cell := min((each for each in set(cells) - known if each.casefold() in by_folded), default=None):
            cause = f"column '{name}': '{cell}' counts as another value than '{by_folded[cell.casefold()]}'"
            hint = "If they are one, spell them alike."
            CircuitWarning(cause, data.place(cells.index(cell)), hint).issue()


def feature_bit(data: Dataset, feature: Feature) -> NDArray[np.bool_]:
    name, comparison, value = data.require(feature.column), feature.comparison, feature.value
    column = data.columns[name]
    if comparison == "is missing":
        return is_missing(column)
    if comparison in _ORDERS:
        return np.asarray(_ORDERS[comparison](data.numbers(name), _comparable(float(value), column)))
    # The same category may be text in one file and a number in another, whose other cells are numbers.
    number = number_in(value) if isinstance(value, str) else value
    if not is_text(column):
        equal = np.zeros(len(column), bool) if number is None else column == _comparable(number, column)
    else:
        equal = np.isin(column, [each for each in set(column.tolist()) if _is_same(each, value, number)])
    return np.asarray(equal if comparison == "==" else ~equal)


def _is_same(text: str, value: float | str, number: float | None) -> bool:
    return text == value or (number is not None and number_in(text) == number)


def _comparable(value: float, column: Column) -> int | np.float64:
    """NumPy would round a Python float to the column's type, but compares an integer exactly, and fastest."""
    return int(value) if column.dtype.kind in "iu" and value.is_integer() else np.float64(value)


def has_label(data: Dataset) -> NDArray[np.bool_]:
    return np.asarray(~np.any([is_missing(data.columns[name]) for name in data.targets], axis=0))


def labelled_rows(data: Dataset) -> Dataset:
    known = has_label(data)
    if not known.any():
        raise CircuitError(f"no row has a value for {listing(data.targets)}", data.place())
    return data if known.all() else data.rows(known)


def target_bits(data: Dataset, outputs: Ports) -> Bits:
    """(rows, flat bits) that a model must give. Every label must be one that it can give."""
    bits = np.empty((len(data), outputs.width), np.uint8)
    for name, port in zip(data.targets, target_ports(data, outputs), strict=True):
        if labels := outputs.labels.get(port.name):
            values = label_numbers(data.columns[name], labels)
            if (values < 0).any():
                hint = f"The labels are {listing(labels)}."
                raise data.bad_cell(name, int(values.argmin()), "is not a label of the model", hint)
        else:
            values = whole_numbers(data, name, port)
        bits[:, list(port.positions)] = values[:, None] >> np.arange(port.width) & 1
    return bits


def target_ports(data: Dataset, outputs: Ports) -> list[Port]:
    """For each target column, the port or the single bit that predicts it."""
    if len(data.targets) == len(outputs.by_name):
        return list(outputs)
    if len(data.targets) == outputs.width:
        return [Port(name, (at,)) for at, name in enumerate(outputs.names)]
    if data.targets:
        cause = f"the data has {counted(len(data.targets), 'label column')} for the outputs {outputs}"
    else:
        cause = f"it is not clear which column holds the right values of {outputs}"
    hint = f"Name one for each output with --label. The columns are {listing(data.columns)}."
    raise CircuitError(cause, data.place(), hint)


def label_numbers(column: Column, labels: Sequence[str]) -> NDArray[np.int64]:
    """Where each cell stands among the labels, or -1. `1.0` is the label `1`."""
    respelt = (texts(column_of([label]))[0] for label in labels)
    numbers = {text: at for at, text in enumerate(respelt)} | {text: at for at, text in enumerate(labels)}
    distinct, index = np.unique(texts(column), return_inverse=True)
    return np.array([numbers.get(text, -1) for text in distinct.tolist()], np.int64)[index]


def whole_numbers(data: Dataset, name: str, port: Port, any_size: bool = False) -> NDArray[np.int64]:
    low, high = 1 - (1 << _EXACT_BITS), (1 << _EXACT_BITS) - 1
    if not any_size:
        low, high = max(low, port.bounds[0]), min(high, port.bounds[1])
    values = data.numbers(name)
    fits = (values >= low) & (values <= high) & (values == np.floor(values))
    if not fits.all():
        hint = f"In a data set it takes whole numbers from {low:,} to {high:,}."
        raise data.bad_cell(name, int(fits.argmin()), f"is not a value of {port}", hint)
    return values.astype(np.int64)


def _bit(data: Dataset, name: str, levels: tuple[float, float]) -> NDArray[np.bool_]:
    values = data.numbers(name)
    for low, high in (levels, (0, 1)):
        ones = np.asarray(values == high)
        if (fits := ones | (values == low)).all():
            return ones
    hint = "A circuit's 'features' say how other values become bits. A network takes its --input-levels."
    raise data.bad_cell(name, int(fits.argmin()), "is not 0 or 1", hint)


def _column_for(data: Dataset, port: Port) -> str | None:
    """`run` heads the column of a bus with its range."""
    return data.find(port.name) or (data.find(str(port)) if port.width > 1 else None)
