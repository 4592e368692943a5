"""`info`: the size of a circuit, and how much error its weights can take."""

from fractions import Fraction
from itertools import pairwise
from math import floor, gcd
from typing import Any

from circuitnn.api.loading import Source, as_circuit
from circuitnn.model.perceptron import Perceptron

# Up to this total of the weights, every reachable sum is listed. Past it, a bound is used.
_LISTED_SUM = 1 << 16


def info(source: Source) -> dict[str, Any]:
    """`weight_tolerance` is a relative error in all weights and biases that provably changes no gate."""
    circuit = as_circuit(source)
    perceptrons = {gate.perceptron for gate in circuit.gates}
    heaviest = max(
        (Fraction(max(map(abs, each.weights), default=0), each.scale) for each in perceptrons), default=0
    )
    tolerance = min(map(_tolerance, perceptrons), default=Fraction(1))
    return {
        "name": circuit.name,
        "inputs": list(circuit.inputs.names),
        "outputs": list(circuit.outputs.names),
        "gates": len(circuit.gates),
        "depth": circuit.depth,
        "max_fanin": max((len(each.weights) for each in perceptrons), default=0),
        "max_weight": float(heaviest) if heaviest.denominator > 1 and heaviest < 1 << 53 else round(heaviest),
        "weight_tolerance": _just_below(tolerance),
    }


def _tolerance(perceptron: Perceptron) -> Fraction:
    """The least |P - N| / (P + N), where P and N are the active positive and negative parts of the sum."""
    weights, bias, _ = perceptron
    total = sum(map(abs, weights))
    step = gcd(*weights) or 1
    if total > _LISTED_SUM * step:
        nearest = min(bias % step, -bias % step)
        return Fraction(nearest, total + abs(bias))
    positive, negative = (
        [max(sign * bias, 0) + step * each for each in _subset_sums([sign * w // step for w in weights])]
        for sign in (1, -1)
    )
    # The least ratio is between neighbours in the merged order.
    merged = sorted(
        [(each, True) for each in positive if each] + [(each, False) for each in negative if each]
    )
    ratios = (Fraction(b - a, a + b) for (a, side), (b, other) in pairwise(merged) if side != other)
    return min(ratios, default=Fraction(1))


def _subset_sums(weights: list[int]) -> list[int]:
    """Of the positive weights."""
    reachable = 1
    for weight in weights:
        reachable |= reachable << max(weight, 0)
    return [total for total, digit in enumerate(reversed(f"{reachable:b}")) if digit == "1"]


def _just_below(limit: Fraction) -> float:
    """Four digits. At the limit itself a sum may reach zero, so the figure stays under it."""
    if limit < 1e-300:
        return 0.0
    scale: int = 10 ** (3 + len(str(floor(1 / limit))))
    return (-floor(-limit * scale) - 1) / scale
