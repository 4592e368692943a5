"""What each element-wise operator does to a function of a sum. Each takes the node's attributes first."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

import numpy as np

from circuitnn.formats.networks.onnx.arithmetic import Attributes
from circuitnn.formats.networks.stage import USUAL_EPSILON
from circuitnn.neural.forms import TRUNCATE, Monotone, NotAStep
from circuitnn.neural.piecewise import Piecewise

type Meaning = Callable[..., Piecewise]


def plain(function: Meaning) -> Meaning:
    return lambda attributes, *operands: function(*operands)


def comparison(below: int, at: int, above: int) -> Meaning:
    """With these results, as the first operand is below the second, equal to it or above it."""
    return lambda attributes, left, right: left.minus(right).by_sign(below, at, above)


def rounding(function: Monotone) -> Meaning:
    return lambda attributes, x: x.to_integers(function)


def curve(function: Monotone) -> Meaning:
    return lambda attributes, x: x.curved(function)


add, subtract = plain(operator.add), plain(operator.sub)
multiply, negate = plain(operator.mul), plain(operator.neg)
maximum = plain(lambda *operands: reduce(Piecewise.maximum, operands))
minimum = plain(lambda *operands: reduce(Piecewise.minimum, operands))
absolute = plain(lambda x: x.maximum(-x))
relu = plain(lambda x: x.maximum(x.constant(0)))
sign = plain(lambda x: x.by_sign(-1, 0, 1))
where = plain(Piecewise.select)
logical_not = plain(lambda x: x.by_sign(0, 1, 0))


def divide(attributes: Attributes, left: Piecewise, right: Piecewise) -> Piecewise:
    quotient = left / right
    return quotient if left.dtype.kind == "f" else quotient.to_integers(TRUNCATE)


def power(attributes: Attributes, base: Piecewise, exponent: Piecewise) -> Piecewise:
    if exponent.value != 2:
        raise NotAStep("its exponent is not 2")
    return (base * base).rounded(8)


def clip(
    attributes: Attributes, x: Piecewise, low: Piecewise | None = None, high: Piecewise | None = None
) -> Piecewise:
    # Before opset 11, the ends are attributes.
    low = x.constant(attributes["min"]) if "min" in attributes else low
    high = x.constant(attributes["max"]) if "max" in attributes else high
    x = x.maximum(low) if low else x
    return x.minimum(high) if high else x


def hard_sigmoid(attributes: Attributes, x: Piecewise) -> Piecewise:
    alpha, beta = attributes.get("alpha", float(np.float32(0.2))), attributes.get("beta", 0.5)
    return clip({"min": 0, "max": 1}, x * x.constant(alpha) + x.constant(beta))


def leaky_relu(attributes: Attributes, x: Piecewise, slope: Piecewise | None = None) -> Piecewise:
    slope = slope or x.constant(attributes.get("alpha", float(np.float32(0.01))))
    return x.maximum(x.constant(0)) + x.minimum(x.constant(0)) * slope


def binarizer(attributes: Attributes, x: Piecewise) -> Piecewise:
    return x.minus(x.constant(attributes.get("threshold", 0.0))).by_sign(0, 0, 1)


def batch_normalization(
    attributes: Attributes,
    x: Piecewise,
    scale: Piecewise,
    bias: Piecewise,
    mean: Piecewise,
    variance: Piecewise,
) -> Piecewise:
    if variance.pieces[0].error:
        raise NotAStep("runtimes may compute its parameters differently")
    root = math.sqrt(variance.value + attributes.get("epsilon", USUAL_EPSILON))
    factor = x.constant(Fraction(scale.value / root))
    # Runtimes order these operations in different ways.
    return (x * factor).rounded(8) - (mean * factor).rounded(8) + bias.rounded(2)


def cast(attributes: Attributes, x: Piecewise) -> Piecewise:
    """The operand is already marked with the type that it is cast to."""
    if x.dtype == attributes["from"]:
        return x
    if x.dtype.kind == "b":
        return x.by_sign(1, 0, 1)
    if x.dtype in (np.float32, np.float64):
        return x.in_float32() if x.dtype == np.float32 else x
    if x.dtype == np.int64 and attributes["from"].kind in "iub":
        return x
    if not all(x.holds(form) and error in (0, math.inf) for form, error in x.pieces):
        raise NotAStep(f"it rounds values to {x.dtype}")
    return x
