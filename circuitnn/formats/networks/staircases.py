"""A layer of hard neurons for functions of the sums that are constant between thresholds."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from circuitnn.formats.networks.stage import Stage
from circuitnn.model.activations import Activation
from circuitnn.model.network import Blur, Indices
from circuitnn.neural.forms import NotAStep
from circuitnn.neural.piecewise import Piecewise, SumInterval

# Each takes a neuron. This many serve a quantiser of four bits.
_MOST_THRESHOLDS = 15


class _Step(NamedTuple):
    """`height * activation(direction * (z - threshold))`, give or take a constant."""

    threshold: Fraction
    direction: int
    height: Fraction


class _Jump(NamedTuple):
    """How much a function rises on reaching a threshold, and on leaving it."""

    threshold: Fraction
    reaching: Fraction
    leaving: Fraction

    @property
    def activation(self) -> Activation | None:
        """The one that has this shape, when turned so that its height is positive."""
        if self.reaching == self.leaving:
            return Activation.SIGN
        if self.reaching and self.leaving:
            return None
        return Activation.STEP if self.leaving > 0 or self.reaching < 0 else Activation.BIPOLAR

    def steps(self, activation: Activation) -> list[_Step]:
        threshold, reaching, leaving = self
        if activation == Activation.STEP:
            return [
                step
                for step in (_Step(threshold, -1, -reaching), _Step(threshold, 1, leaving))
                if step.height
            ]
        return [_Step(threshold, 1 if reaching + leaving > 0 else -1, abs(reaching + leaving) / 2)]


def stepped(
    sums: Stage, functions: Sequence[Piecewise], kinds: Indices, dtype: np.dtype[np.generic]
) -> Stage:
    """The values `functions[kinds[i]]` of each sum i. Raises NotAStep unless all are staircases."""
    jumps = [_jumps(function) for function in functions]
    shapes = {jump.activation for each in jumps for jump in each}
    activation = (shapes.pop() if len(shapes) == 1 else None) or Activation.STEP
    steps = [
        [step for jump in each for step in jump.steps(activation)] or _idle_steps(function)
        for function, each in zip(functions, jumps, strict=True)
    ]
    off, on = activation.levels or (0, 1)
    # What is left of each function's value for very negative sums, once its steps are taken away.
    constants = [
        function.pieces[0].form.constant - sum(x.height * (off if x.direction > 0 else on) for x in each)
        for function, each in zip(functions, steps, strict=True)
    ]
    owners = np.repeat(np.arange(len(kinds)), np.array([*map(len, steps)])[kinds])
    thresholds, directions, heights = np.array([step for kind in kinds for step in steps[kind]], object).T
    stage = sums.picked(owners) if len(owners) > len(kinds) else sums
    stage = stage.shifted(-thresholds) if thresholds.any() else stage
    stage = stage.scaled(directions) if (directions < 0).any() else stage
    stage = stage.activated(activation, _blur(functions, steps))
    stage = replace(stage, dtype=dtype if dtype in (np.float32, np.float64) else np.dtype(np.int64))
    if len(owners) > len(kinds) or (heights != 1).any():
        stage = stage.totalled(owners, heights)
    return stage.shifted(np.array(constants, object)[kinds]) if any(constants) else stage


def _idle_steps(constant: Piecewise) -> list[_Step]:
    """A constant keeps a neuron that nothing reads or, to carry its rounding errors, two that cancel."""
    heights = (1, -1) if any(piece.error for piece in constant.pieces) else (0,)
    return [_Step(Fraction(0), 1, Fraction(height)) for height in heights]


def _jumps(function: Piecewise) -> list[_Jump]:
    if not all(piece.form.is_constant for piece in function.pieces):
        raise NotAStep("its value is not constant between thresholds on the sum")
    values = [piece.form.constant for piece in function.pieces]
    around = zip(function.cuts, values[::2], values[1::2], values[2::2], strict=False)
    jumps = [
        _Jump(cut, at - below, above - at) for cut, below, at, above in around if not below == at == above
    ]
    if len(jumps) > _MOST_THRESHOLDS:
        raise NotAStep(f"it has {len(jumps)} thresholds, and the limit is {_MOST_THRESHOLDS}")
    return jumps


def _blur(functions: Sequence[Piecewise], steps: Sequence[Sequence[_Step]]) -> Blur | None:
    width = noise = 0.0
    for function, own in zip(functions, steps, strict=True):
        for span, (_, error) in function.spans:
            if math.isinf(error):
                width = max(width, sys.float_info.min, min(_farthest(span, step.threshold) for step in own))
            elif error:
                noise = max(noise, error / min(abs(step.height) for step in own))
    return Blur(width, noise, functions[0].reach) if width or noise else None


def _farthest(span: SumInterval, threshold: Fraction) -> float:
    return max(math.inf if end is None else 1.01 * abs(end - threshold) for end in span)
