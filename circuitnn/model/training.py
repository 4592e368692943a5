"""What a file says about training: which gates are trained, and how."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from circuitnn.model.activations import Activation
from circuitnn.model.errors import NOWHERE, Place


class TrainedGate(NamedTuple):
    """`function` is what one gate is taught; None means that it is learned from the spec."""

    target: str
    line: int
    inputs: tuple[str, ...]
    function: str | None
    width: int | None
    activation: Activation


@dataclass(frozen=True)
class Training:
    """The `training` section. None leaves the choice to the trainer."""

    optimizer: Literal["perceptron", "sgd", "adam"] | None = None
    loss: Literal["cross-entropy", "mse"] | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    epochs: int | None = None
    target_loss: float | None = None
    init: Literal["random", "zeros"] | None = None
    seed: int | None = None
    restarts: int | None = None
    place: Place = NOWHERE
