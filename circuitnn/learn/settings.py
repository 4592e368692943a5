"""The `training` options, with a default for each that was left out."""

from typing import NamedTuple

from circuitnn.learn.tasks import Task
from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.training import Training

# Each optimizer's learning rate for full batches, and for mini-batches, whose gradients are noisier.
_RATES = {"perceptron": (1.0, 1.0), "sgd": (2.0, 0.5), "adam": (0.5, 0.04), "newton": (1.0, 1.0)}
_EPOCHS = 20_000
_NEWTON_EPOCHS = 2_000
_NEWTON_INPUTS = range(9, 513)
_FULL_BATCH_ROWS = 1024
_BATCH_ROWS = 128


class Settings(NamedTuple):
    optimizer: str
    loss: str
    learning_rate: float
    # None is all rows at once.
    batch_size: int | None
    epochs: int
    target_loss: float | None
    init: str
    seed: int
    # None is several batches of attempts, however many fit in one.
    restarts: int | None


def settings_for(task: Task, training: Training, rows: int) -> Settings:
    optimizer = training.optimizer or _default_optimizer(task, training)
    by_rule = optimizer == "perceptron"
    if by_rule and not task.is_one_gate:
        first = task.smooth_gates[0].name
        readers = listing(gate.name for gate in task.smooth_gates if first in gate.inputs)
        raise CircuitError(
            f"the perceptron rule needs a target for each gate, but '{first}' is hidden behind {readers}",
            training.place,
            "Use 'optimizer: adam' or 'sgd', or give each gate a function, as in 'train: NAND'.",
        )
    batch_size = training.batch_size or (1 if by_rule else None)
    if batch_size is None and rows > _FULL_BATCH_ROWS and not task.is_one_gate:
        batch_size = _BATCH_ROWS
    init = training.init or ("zeros" if by_rule else "random")
    restarts = training.restarts
    # From zeros, every attempt would start alike. One gate has no local minimum to escape.
    if init == "zeros" or (restarts is None and task.is_one_gate):
        restarts = 0
    return Settings(
        optimizer,
        "mistakes" if by_rule else training.loss or "cross-entropy",
        training.learning_rate or _RATES[optimizer][(batch_size or rows) < rows],
        batch_size,
        training.epochs or (_NEWTON_EPOCHS if optimizer == "newton" else _EPOCHS),
        training.target_loss,
        init,
        training.seed or 0,
        restarts,
    )


def _default_optimizer(task: Task, training: Training) -> str:
    """A wide gate, such as a comparator, may need weights that gradient steps would take ages to reach."""
    is_wide = task.is_one_gate and len(task.features) in _NEWTON_INPUTS
    asks_for_steps = training.learning_rate or training.batch_size or training.loss == "mse"
    return "newton" if is_wide and not asks_for_steps else "adam"
