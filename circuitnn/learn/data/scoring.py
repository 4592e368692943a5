"""How often a model's outputs equal a data set's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.data.dataset import Dataset, texts
from circuitnn.learn.data.encoding import label_numbers, target_ports, whole_numbers
from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.ports import Bits, Port, Ports

# Past this many classes, the confusion matrix is left out.
_MOST_CLASSES = 2048


@dataclass(frozen=True)
class Score:
    """A measurement on some rows. It says nothing of other inputs.

    `confusion[i][j]` counts the rows whose label is `labels[i]`, and for which the model gave `labels[j]`.
    With several outputs, a label holds a value of each, and a row is right only if all are.
    """

    correct: int
    rows: int
    labels: tuple[str, ...]
    confusion: list[list[int]] | None
    # Rows that were left out, since their label is missing.
    unlabelled: int = 0

    @property
    def accuracy(self) -> float:
        return self.correct / self.rows

    @property
    def percent(self) -> str:
        """Only all of the rows are 100.00%."""
        return f"{min(self.accuracy, 0.9999) if self.correct < self.rows else 1:.2%}"

    def __repr__(self) -> str:
        return f"<Score {self.percent}: {self.correct:,} of {self.rows:,} rows>"


def score_outputs(data: Dataset, outputs: Ports, bits: Bits) -> Score:
    """`bits` are what a model gave for each row. A label that it cannot give counts as a mistake."""
    wanted, given, names = [], [], []
    for column, port in zip(data.targets, target_ports(data, outputs), strict=True):
        values, labels = _wanted(data, column, port, outputs.labels.get(port.name, ()))
        given.append(port_values(bits, port))
        wanted.append(values)
        names.append(labels)
    classes, index = _distinct(np.hstack([wanted, given]).T)
    truth, guess = np.split(index, 2)
    spelt = tuple(
        " ".join(each.get(value, str(value)) for each, value in zip(names, row, strict=True))
        for row in classes.tolist()
    )
    confusion = None
    if (count := len(classes)) <= _MOST_CLASSES:
        confusion = np.bincount(truth * count + guess, minlength=count**2).reshape(count, count).tolist()
    return Score(int((truth == guess).sum()), len(data), spelt, confusion)


def port_values(bits: Bits, port: Port) -> NDArray[np.int64]:
    if port.width > 62:
        raise CircuitError(f"the output {port} is too wide for a class", hint="Use at most 62 bits.")
    worth = 1 << np.arange(port.width)
    worth[-1] *= -1 if port.signed else 1
    return np.asarray(bits[:, list(port.positions)] @ worth)


def _wanted(
    data: Dataset, name: str, port: Port, labels: Sequence[str]
) -> tuple[NDArray[np.int64], dict[int, str]]:
    """The right value of each row, and the label of each value. A new label gets one past the port's own."""
    if not labels:
        return whole_numbers(data, name, port, any_size=True), {}
    values = label_numbers(data.columns[name], labels)
    if (is_new := values < 0).all():
        raise data.bad_cell(name, 0, "is not a label of the model", f"The labels are {listing(labels)}.")
    new, index = np.unique(texts(data.columns[name][is_new]), return_inverse=True)
    values[is_new] = (1 << port.width) + index
    return values, dict(enumerate(labels)) | dict(enumerate(new.tolist(), 1 << port.width))


def _distinct(rows: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """NumPy sorts single numbers many times faster than rows."""
    classes, index = np.unique(rows, axis=0 if rows.shape[1] > 1 else None, return_inverse=True)
    return classes.reshape(len(classes), -1), index.ravel()
