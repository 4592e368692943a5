"""Gradient descent on a data set, towards hard steps and small integer weights.

The smooth circuit and the optimizer are those that learn a spec. Over the run, values harden into steps and
the forward pass moves to rounded weights, while gradients pass straight through both.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from circuitnn.learn.descent import Adam
from circuitnn.learn.fitting.problem import Checkpoint, Integers, Rows
from circuitnn.learn.objective import LOSSES, error
from circuitnn.learn.settings import Settings
from circuitnn.learn.smooth import GateGroup, SmoothCircuit, stage_matrix
from circuitnn.learn.tasks import Trainable
from circuitnn.model.activations import Reals
from circuitnn.model.deadline import check_deadline
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Bits
from circuitnn.model.progress import Progress
from circuitnn.model.training import Training

_MOST_WEIGHTS = 20_000_000
# A gate's learning rate is this over the root of its fan-in. Very many inputs overfit less at the lower one.
_RATE, _VERY_WIDE_RATE = 0.2, 0.1
# Each step takes this share off every weight, which keeps sums near their thresholds, where gradients are.
_WEIGHT_DECAY = 0.005
# The shares of the run after which values are hard, and weights are rounded.
_HARD, _ROUNDING = 0.3, 0.5
# With at least so many inputs, each is left out of this share of the rows.
_WIDE, _DROPOUT = 100, 0.2
# The default run takes about this many steps, within the range of epochs.
_STEPS, _VERY_WIDE_STEPS = 2000, 1700
_FEWEST_EPOCHS, _MOST_EPOCHS = 12, 60
_FEWEST_STEPS, _FEWEST_THOROUGH_STEPS = 120, 500
# A few gates often stall in a local minimum, so attempts run side by side up to this many weights in all.
_WEIGHTS_SIDE_BY_SIDE, _MOST_RESTARTS = 1024, 15
_CHECKPOINTS = 20
# Each checkpoint measures at most this many of the training rows.
_MEASURED_ROWS = 2000
# The default largest weight: of hidden gates with over _VERY_WIDE inputs, of other gates, and between scores.
_VERY_WIDE = 1000
_VERY_WIDE_WEIGHT, _WEIGHT, _SCORE_WEIGHT = 3, 7, 14


class LearnedLayer(NamedTuple):
    """Learned gates. Each fires when `weights @ bits + biases > 0`, on its stage's sources."""

    stage: GateGroup
    weights: Integers
    biases: Reals

    @property
    def thresholds(self) -> list[int]:
        return [math.floor(-bias) + 1 for bias in self.biases.tolist()]


class QuantisedDescent:
    """With `by_argmax`, the outputs are scores of classes. One of many candidates is not thorough."""

    def __init__(
        self,
        task: Trainable,
        rows: Rows,
        training: Training,
        max_weight: int | None,
        *,
        by_argmax: bool = False,
        is_thorough: bool = True,
    ) -> None:
        self._smooth = SmoothCircuit(task, centred=True, most_weights=_MOST_WEIGHTS)
        self._rows, self._max_weight, self._by_argmax = rows, max_weight, by_argmax
        self._place = task.place
        self._learned = [stage for stage in self._smooth.stages if not stage.is_fixed]
        self._settings = _settings(training, rows, self._smooth.parameter_count, is_thorough)
        self._rng = np.random.default_rng(self._settings.seed)
        # Inputs are centred on their means. Without that, inputs that seldom change swamp the biases.
        self._means = rows.bits.mean(axis=0, dtype=np.float32)
        start = self._smooth.random_parameters(1 + (self._settings.restarts or 0), self._rng)
        self._descent = Adam(start.astype(np.float32), self._settings, self._rng)
        self._rates = np.full(start.shape[1], self._settings.learning_rate, np.float32)
        self._decays = np.zeros_like(self._rates)
        for stage in self._learned:
            stage_matrix(stage, self._rates[None])[0] /= np.sqrt(stage.pattern.sum(axis=1, keepdims=True))
            stage_matrix(stage, self._decays[None])[..., :-1] = _WEIGHT_DECAY
        self._leader = 0

    def run(self, held_out: Rows | None, progress: Progress) -> list[Checkpoint]:
        epochs, history = self._settings.epochs, []
        measured = self._rows.only(self._rng.permutation(len(self._rows.bits))[:_MEASURED_ROWS])
        remark = ""
        for epoch, done, coded, wanted in self._batches():
            check_deadline()
            self._step(coded, wanted, done)
            progress(remark, done)
            if done * epochs >= epoch - 1e-9 and (epochs - epoch) % math.ceil(epochs / _CHECKPOINTS) == 0:
                history.append(self._checkpoint(epoch, measured, held_out))
                remark = f", {history[-1].held_out_accuracy:.1%} on held-out rows" if held_out else ""
        if not np.isfinite(self._descent.parameters[self._leader]).all():
            raise CircuitError("the weights diverged", self._place, "Use a lower --learning-rate.")
        return history

    def _batches(self) -> Iterator[tuple[int, float, Reals, Integers]]:
        """The epoch, the share of the run that is done after this batch, and its inputs and targets."""
        count, width = self._rows.bits.shape
        epochs, batches = self._settings.epochs, math.ceil(count / (self._settings.batch_size or count))
        size = math.ceil(count / batches) * width
        # Drawing a mask for each batch would take as long as the step, so each is a window on one pool.
        kept = self._rng.random(2 * size, np.float32) >= _DROPOUT if width >= _WIDE else None
        pool = None if kept is None else kept * np.float32(1 / (1 - _DROPOUT))
        for epoch in range(epochs):
            for at, chosen in enumerate(np.array_split(self._rng.permutation(count), batches), 1):
                bits, wanted = self._rows.only(chosen)
                coded = self._coded(bits)
                if pool is not None:
                    coded[1:] *= pool[self._rng.integers(size) :][: bits.size].reshape(width, -1)
                yield epoch + 1, (epoch + at / batches) / epochs, coded, wanted

    def _coded(self, bits: Bits) -> Reals:
        coded = np.empty((1 + bits.shape[1], len(bits)), np.float32)
        coded[0], coded[1:] = 1, np.ascontiguousarray(bits.T)
        coded[1:] -= self._means[:, None]
        coded[1:] *= 2
        return coded

    def _step(self, coded: Reals, wanted: Integers, done: float) -> None:
        descent = self._descent
        parameters = self._rounded() if done > _ROUNDING else descent.parameters
        hardness = min(done / _HARD, 1)
        logits, records = self._smooth.forward(parameters, coded, hardness)
        gradient = self._smooth.backward(parameters, records, self._slopes(logits, wanted) / len(wanted))
        pace = 0.5 + 0.5 * math.cos(math.pi * done * 0.98)
        descent.rate = pace * self._rates
        descent.parameters *= 1 - pace * self._decays
        descent.step(gradient)

    def _slopes(self, logits: Reals, wanted: Integers) -> Reals:
        """The derivative of the cross-entropy by each logit."""
        if self._by_argmax:
            return softmax_slopes(logits, wanted)
        signs = 2 * wanted.T.astype(np.float32) - 1
        return np.asarray(-signs * error(logits * signs))

    def _checkpoint(self, epoch: int, measured: Rows, held_out: Rows | None) -> Checkpoint:
        rounded = self._rounded()
        losses, accuracies = self._measure(rounded, measured)
        self._leader = leader = int(np.lexsort((losses, -accuracies))[0])
        unseen = None if held_out is None else float(self._measure(rounded[[leader]], held_out)[1][0])
        return Checkpoint(epoch, float(losses[leader]), float(accuracies[leader]), unseen)

    def _measure(self, parameters: Reals, rows: Rows) -> tuple[Reals, Reals]:
        """Each attempt's loss and accuracy with hard steps."""
        logits = self._smooth.forward(parameters, self._coded(rows.bits), 1.0).logits
        if self._by_argmax:
            right = logits[:, rows.wanted, np.arange(len(rows.wanted))]
            losses = np.logaddexp.reduce(logits, axis=1) - right
            return losses.mean(axis=1), (logits.argmax(axis=1) == rows.wanted).mean(axis=1)
        margins = logits * (2.0 * rows.wanted.T - 1)
        return LOSSES["cross-entropy"].value(margins).mean(axis=(1, 2)), (margins > 0).all(axis=1).mean(
            axis=1
        )

    def _rounded(self) -> Reals:
        parameters = self._descent.parameters.copy()
        for stage in self._learned:
            weights = stage_matrix(stage, parameters)[..., :-1]
            whole, units = self._quantised(stage, weights)
            np.multiply(whole, units, out=weights)
        return parameters

    def _quantised(self, stage: GateGroup, weights: Reals) -> tuple[Reals, Reals]:
        """Weights as multiples of a unit. Each gate has its own, but scores that are compared share one.

        A comparison's weights are differences of scores' weights, so those get half the range each way.
        """
        is_scores = self._by_argmax and not stage.is_read
        is_very_wide = stage.is_read and len(stage.sources) > _VERY_WIDE
        default = _SCORE_WEIGHT if not stage.is_read else _VERY_WIDE_WEIGHT if is_very_wide else _WEIGHT
        largest = (self._max_weight or default) / (2 if is_scores else 1)
        axes = (1, 2) if is_scores else 2
        sizes = np.abs(weights)
        # With few values to choose from, a unit that reached the largest weight would leave most others 0.
        typical = np.square(sizes).sum(axes, keepdims=True) / (sizes.sum(axes, keepdims=True) + 1e-20)
        units = np.minimum(sizes.max(axes, keepdims=True) / largest, typical / min(largest, 1)) + 1e-20
        whole = np.divide(weights, units, out=sizes)
        whole = np.floor(whole) + 0.5 if largest % 1 else np.rint(whole, out=whole)
        return whole.clip(-largest, largest, out=whole), units

    def layers(self) -> Iterator[LearnedLayer]:
        """The best attempt's learned gates, on inputs of 0 and 1."""
        centres = np.full(self._smooth.signal_count, 0.5)
        centres[1 : 1 + len(self._means)] = self._means
        for stage in self._learned:
            matrix = stage_matrix(stage, self._descent.parameters[[self._leader]])
            [whole], [units] = self._quantised(stage, matrix[..., :-1])
            biases = matrix[0, :, -1] / (2 * units[:, 0].astype(float)) - whole @ centres[stage.sources[:-1]]
            # Scores in halves all move by the same amount, which leaves their differences as they were.
            yield LearnedLayer(stage, np.floor(whole).astype(np.int64), biases)


def softmax_slopes(scores: Reals, classes: Integers) -> Reals:
    """The derivative of the cross-entropy by scores of the shape (..., classes, rows)."""
    slopes = np.exp(scores - scores.max(axis=-2, keepdims=True))
    slopes /= slopes.sum(axis=-2, keepdims=True)
    slopes[..., classes, np.arange(len(classes))] -= 1
    return slopes


def _settings(training: Training, rows: Rows, weights: int, is_thorough: bool) -> Settings:
    count, width = rows.bits.shape
    batch_size = training.batch_size or min(max(count // 50, 64), 512)
    batches = math.ceil(count / batch_size)
    rate, steps = (_VERY_WIDE_RATE, _VERY_WIDE_STEPS) if width > _VERY_WIDE else (_RATE, _STEPS)
    epochs = min(max(steps // batches, _FEWEST_EPOCHS), _MOST_EPOCHS)
    epochs = max(epochs, (_FEWEST_THOROUGH_STEPS if is_thorough else _FEWEST_STEPS) // batches)
    restarts = min(_WEIGHTS_SIDE_BY_SIDE // weights, _MOST_RESTARTS) if is_thorough else 0
    return Settings(
        "adam",
        "cross-entropy",
        training.learning_rate or rate,
        batch_size,
        training.epochs or epochs,
        None,
        "random",
        training.seed or 0,
        restarts if training.restarts is None else training.restarts,
    )
