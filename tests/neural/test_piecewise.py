"""Functions of a sum, against the same operations on exact numbers and in float32."""

import random
from fractions import Fraction

import numpy as np
import pytest

from circuitnn.neural.forms import FLOOR, ROUND, NotAStep
from circuitnn.neural.piecewise import the_sum

# On functions, and on numbers.
OPERATIONS = [
    (lambda a, b: a + b, lambda a, b: a + b),
    (lambda a, b: a - b, lambda a, b: a - b),
    (lambda a, b: a * b, lambda a, b: a * b),
    (lambda a, b: a.maximum(b), max),
    (lambda a, b: a.minimum(b), min),
    (lambda a, b: a.minus(b).by_sign(-1, 0, 1), lambda a, b: type(a)(int(a > b) - int(a < b))),
    (lambda a, b: a.by_sign(0, 1, 1).select(b, a), lambda a, b: b if a >= 0 else a),
    (lambda a, b: a.to_integers(ROUND), lambda a, b: type(a)(round(a))),
    (lambda a, b: a.to_integers(FLOOR), lambda a, b: a // 1),
]


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 200), marks=pytest.mark.slow)])
def test_values_are_exact_and_errors_are_bounded(seeds):
    compared = 0
    for rng in map(random.Random, seeds):
        z, constants = the_sum(64, np.dtype("f4")), [float(np.float32(each)) for each in (0.1, -0.7, 3)]
        functions, steps = [z, *map(z.constant, constants)], []
        try:
            for _ in range(4):
                step = (
                    rng.choice(OPERATIONS),
                    len(functions) - 1 if steps else 0,
                    rng.randrange(len(functions)),
                )
                functions.append(step[0][0](functions[step[1]], functions[step[2]]))
                steps.append(step)
        except NotAStep:
            pass
        function = functions[-1]
        near = np.float32([0, 1.3, *(float(cut) for cut in function.cuts if abs(cut) < 4)])
        for point in np.concatenate([near, np.nextafter(near, 9), np.nextafter(near, -9)]).tolist():
            runs = [[kind(each) for each in (point, *constants)] for kind in (Fraction, np.float32)]
            for values in runs:
                values.extend(operation(values[a], values[b]) for (_, operation), a, b in steps)
            form, error = function.at(Fraction(point))
            if not form.symbols:
                assert form.at(Fraction(point)) == runs[0][-1]
                assert abs(Fraction(float(runs[1][-1])) - runs[0][-1]) <= error
                compared += 1
    assert compared > 100
