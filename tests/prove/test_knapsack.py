import random
from itertools import product
from math import inf

import pytest

from circuitnn.prove.methods.knapsack import Linear, satisfy_both
from circuitnn.prove.timer import TurnTimer


def holds(inequality, values):
    return (
        sum(weight * values[variable] for variable, weight in inequality.weights.items())
        >= inequality.threshold
    )


@pytest.mark.parametrize("largest", [3, 1000, 10**30])
def test_answers_agree_with_trying_everything(largest):
    rng = random.Random(largest)
    seen = set()
    for _ in range(400):
        weights = {variable: rng.randint(-largest, largest) for variable in range(rng.randint(1, 7))}
        first = Linear(weights, sum(w for w in weights.values() if rng.random() < 0.5) + rng.randint(0, 1))
        noise, scale = rng.choice([1, largest // 3]), rng.randint(1, 3)
        near = {v: scale * w + rng.randint(-noise, noise) for v, w in weights.items() if rng.random() < 0.95}
        second = Linear(near, scale * first.threshold + rng.randint(-noise, noise)).negated()
        possible = any(
            holds(first, row) and holds(second, row) for row in product((0, 1), repeat=len(weights))
        )
        for states in 1, 256:
            answer = satisfy_both(first, second, states, TurnTimer(inf), rng)
            if answer is None:
                assert states == 1
            elif answer is False:
                assert not possible
            else:
                assert holds(first, answer) and holds(second, answer)
        seen.add(possible)
    assert seen == {True, False}
