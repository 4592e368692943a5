"""A scikit-learn classifier whose model is a circuit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from circuitnn.api.learning.fitting import Request, checked_training, checked_widths
from circuitnn.learn.data.arrays import dataset_of
from circuitnn.learn.data.dataset import Dataset
from circuitnn.learn.data.encoding import input_bits, target_bits
from circuitnn.learn.data.scoring import port_values
from circuitnn.learn.fitting.classifier import choose_ports, learn_classifier
from circuitnn.model.errors import import_extra
from circuitnn.model.progress import silent
from circuitnn.model.training import Training
from circuitnn.simulate.simulator import Simulator

import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data  # noqa: E402

_ANY_CELLS = {"dtype": None, "ensure_all_finite": "allow-nan"}


class CircuitClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a circuit of step gates with small integer weights, as `circuitnn.train` does from data.

    X may hold numbers, text and missing values. The parameters are those of `train`, with `random_state` for
    its seed. After `fit`, `circuit_` is the circuit, and `trials_` has the candidates that were tried.
    """

    def __init__(
        self,
        hidden: int | Sequence[int] | None = None,
        *,
        max_weight: int | None = None,
        epochs: int | None = None,
        learning_rate: float | None = None,
        batch_size: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.hidden = hidden
        self.max_weight = max_weight
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        given = {"epochs": self.epochs, "learning_rate": self.learning_rate, "batch_size": self.batch_size}
        request = Request(None, None, self.hidden, self.max_weight, given | {"seed": seed}, silent)
        hidden, training = checked_widths(self.hidden), checked_training(Training(), request)
        label = y.name if isinstance(getattr(y, "name", None), str) else "class"
        X, y = validate_data(self, _as_cells(X), y, **_ANY_CELLS)
        check_classification_targets(y)
        self.classes_, first = np.unique(y, return_index=True)
        data = self._dataset(X)
        while label in data.columns:
            label += "_"
        labels = y if y.dtype.kind in "iuf" else y.astype(np.uint8 if y.dtype == bool else str)
        data = replace(data, columns={**data.columns, label: labels}, targets=(label,))
        learned = learn_classifier(data, choose_ports(data), hidden, self.max_weight, training, silent)
        self.circuit_, [self.trials_] = learned.circuit, learned.trials.values()
        [port] = outputs = self.circuit_.outputs
        self._values = port_values(target_bits(data.rows(first), outputs), port)
        self._simulator = Simulator(self.circuit_)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self, "circuit_")
        data = self._dataset(validate_data(self, _as_cells(X), reset=False, **_ANY_CELLS))
        bits = self._simulator.run(input_bits(data, self.circuit_.inputs))
        [port], order = self.circuit_.outputs, self._values.argsort()
        return np.asarray(self.classes_[order[self._values[order].searchsorted(port_values(bits, port))]])

    def _dataset(self, X: NDArray[Any]) -> Dataset:
        data = dataset_of(X)
        if not hasattr(self, "feature_names_in_"):
            return data
        return Dataset(dict(zip(self.feature_names_in_, data.columns.values(), strict=True)))


def _as_cells(X: Any) -> Any:
    """Given a nullable or Boolean column, scikit-learn would cast a data frame's categories to floats."""
    has_categories = hasattr(X, "columns") and "category" in map(str, getattr(X, "dtypes", ()))
    return X.astype(object) if has_categories else X
