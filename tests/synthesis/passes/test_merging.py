import itertools
import random

from circuitnn.logic.inequality import Inequality
from circuitnn.synthesis.identification import least_weights
from circuitnn.synthesis.passes.merging import substituted
from circuitnn.synthesis.separability import separate

ROWS = [*itertools.product((0, 1), repeat=5)]
INNER = 6


def fires(gate, values):
    terms = zip(gate.weights, gate.literals, strict=True)
    return sum(weight * (values[x // 2 - 1] ^ x % 2) for weight, x in terms) >= gate.threshold


def random_gate(rng, nodes):
    weights = rng.choices([1, 1, 1, 2, 3, 7], k=len(nodes))
    literals = [2 * node + rng.randint(0, 1) for node in nodes]
    return Inequality.at_least(weights, literals, rng.randint(0, sum(weights) + 1))


def test_a_merged_gate_equals_the_two_on_every_row():
    """The two may share inputs, and the inner one may be a constant or a wire."""
    rng, merges = random.Random(0), 0
    for _ in range(2000):
        inner = random_gate(rng, rng.sample(range(1, 6), rng.randint(0, 4)))
        reader = random_gate(rng, [INNER, *rng.sample(range(1, 6), rng.randint(0, 4))])
        if INNER in reader.inputs and (merged := substituted(reader, INNER, inner)):
            merges += 1
            assert all(fires(merged, row) == fires(reader, (*row, fires(inner, row))) for row in ROWS)
    assert merges > 500


def test_least_weights_match_the_integer_program():
    rng = random.Random(1)
    for _ in range(40):
        gate = random_gate(rng, range(1, 6))
        least, table = least_weights(gate), [fires(gate, row) for row in ROWS]
        assert [fires(least, row) for row in ROWS] == table
        assert sum(least.weights) == sum(map(abs, separate(ROWS, table).integer_form()[0]))
