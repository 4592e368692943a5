"""The `training` options, with a default for each that was left out."""

from typing import NamedTuple

from circuitnn.learn.lessons import Lesson
from circuitnn.model.design import Training
from circuitnn.model.errors import CircuitError, listing

_RATES = {"perceptron": 1.0, "sgd": 2.0, "adam": 0.5}
_EPOCHS = 20_000


class Settings(NamedTuple):
    optimizer: str
    loss: str
    learning_rate: float
    # None is all rows at once.
    batch_size: int | None
    epochs: int
    has_epochs: bool
    target_loss: float | None
    init: str
    seed: int
    # None is several batches of attempts, however many fit in one.
    restarts: int | None


def settings_for(lesson: Lesson, training: Training) -> Settings:
    optimizer = training.optimizer or "adam"
    by_rule = optimizer == "perceptron"
    if by_rule and not lesson.is_one_gate:
        first = lesson.smooth_gates[0].name
        readers = (gate.name for gate in lesson.smooth_gates if first in gate.inputs)
        raise CircuitError(
            f"the perceptron rule needs a target for each gate, but '{first}' is hidden behind {listing(readers)}",
            training.place,
            "Use 'optimizer: adam' or 'sgd', or give each gate a function, as in 'train: NAND'.",
        )
    init = training.init or ("zeros" if by_rule else "random")
    restarts = training.restarts
    # From zeros, every attempt would start alike. One gate has no local minimum to escape.
    if init == "zeros" or (restarts is None and lesson.is_one_gate):
        restarts = 0
    return Settings(
        optimizer,
        "mistakes" if by_rule else training.loss or "cross-entropy",
        training.learning_rate or _RATES[optimizer],
        training.batch_size or (1 if by_rule else None),
        _EPOCHS if training.epochs is None else training.epochs,
        training.epochs is not None,
        training.target_loss,
        init,
        training.seed or 0,
        restarts,
    )
