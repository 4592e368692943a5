import random
from itertools import product
from math import inf

import pytest

from circuitnn.logic.inequality import Inequality
from circuitnn.prove.methods.knapsack import satisfy_both
from circuitnn.prove.timer import TurnTimer


def holds(weights, threshold, values):
    # The answer leaves out a node that neither gate depends on.
    return sum(weight * values.get(node, 0) for node, weight in weights.items()) >= threshold


@pytest.mark.parametrize("largest", [3, 1000, 10**30])
def test_answers_agree_with_trying_everything(largest):
    rng = random.Random(largest)
    seen = set()
    for _ in range(400):
        weights = {node: rng.randint(-largest, largest) for node in range(1, rng.randint(2, 8))}
        threshold = sum(w for w in weights.values() if rng.random() < 0.5) + rng.randint(0, 1)
        noise, scale = rng.choice([1, largest // 3]), rng.randint(1, 3)
        near = {v: scale * w + rng.randint(-noise, noise) for v, w in weights.items() if rng.random() < 0.95}
        limit = scale * threshold + rng.randint(-noise, noise)
        first = Inequality.on_nodes(weights.items(), threshold)
        second = Inequality.on_nodes(near.items(), limit).negated()
        rows = (dict(enumerate(row, 1)) for row in product((0, 1), repeat=len(weights)))
        possible = any(holds(weights, threshold, row) and not holds(near, limit, row) for row in rows)
        for states in 1, 256:
            answer = satisfy_both(first, second, states, TurnTimer(inf), rng)
            if answer is None:
                assert states == 1
            elif answer is False:
                assert not possible
            else:
                assert holds(weights, threshold, answer) and not holds(near, limit, answer)
        seen.add(possible)
    assert seen == {True, False}
