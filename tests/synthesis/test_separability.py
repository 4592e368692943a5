import itertools

import numpy as np
import pytest

from circuitnn.model.perceptron import Perceptron
from circuitnn.model.table import DONT_CARE
from circuitnn.synthesis.separability import Inseparable, separate


def all_rows(inputs):
    return np.array(list(itertools.product((0, 1), repeat=inputs)), np.uint8)


def covered(cube):
    return itertools.product(*[(0, 1) if cell == DONT_CARE else (int(cell),) for cell in cube])


def checked(cubes, targets):
    """The answer, after checking it from first principles."""
    answer = separate(cubes, targets)
    if isinstance(answer, Inseparable):
        balance = np.zeros(len(cubes[0]) + 1, object)
        for row, bits, target, multiplier in answer.witnesses:
            assert bits in covered(cubes[row]) and target == targets[row] and multiplier > 0
            balance += np.array([1, *bits], object) * (multiplier if target else -multiplier)
        assert answer.witnesses and not balance.any()
    else:
        for cube, target in zip(cubes, targets, strict=True):
            assert target == DONT_CARE or all(answer.fires(bits) == target for bits in covered(cube))
    return answer


@pytest.mark.parametrize(
    ("inputs", "count", "largest"),
    [(1, 4, 1), (2, 14, 1), (3, 104, 2), pytest.param(4, 1882, 3, marks=pytest.mark.slow)],
)
def test_counts_the_threshold_functions(inputs, count, largest):
    rows = all_rows(inputs)
    answers = [separate(rows, targets) for targets in all_rows(len(rows))]
    gates = [answer for answer in answers if isinstance(answer, Perceptron)]
    assert len(gates) == count
    assert max(abs(weight) for gate in gates for weight in gate.written_weights) == largest


def test_xor_is_refuted_by_its_four_rows():
    answer = checked(all_rows(2), [0, 1, 1, 0])
    assert [(witness.row, witness.multiplier) for witness in answer.witnesses] == [
        (0, 1),
        (1, 1),
        (2, 1),
        (3, 1),
    ]


def test_a_monotone_function_can_be_inseparable():
    rows = all_rows(4)
    assert isinstance(checked(rows, rows[:, 0] & rows[:, 1] | rows[:, 2] & rows[:, 3]), Inseparable)


@pytest.mark.parametrize("seed", range(60))
def test_tables_with_dont_cares_get_the_least_weights(seed):
    rng = np.random.default_rng(seed)
    cubes = rng.choice(3, (6, 4), p=[0.45, 0.45, 0.1]).astype(np.uint8)
    targets = rng.choice(3, 6, p=[0.45, 0.45, 0.1])
    answer = checked(cubes, targets)
    if isinstance(answer, Perceptron):
        weights = np.array(list(itertools.product(range(-3, 4), repeat=4)))
        off, on = (
            np.array([bits for cube in cubes[targets == side] for bits in covered(cube)]).reshape(-1, 4)
            @ weights.T
            for side in (0, 1)
        )
        works = on.min(0, initial=99) > off.max(0, initial=-99)
        assert sum(map(abs, answer.written_weights)) == np.abs(weights[works]).sum(1).min()


def test_a_comparator_of_thousands_of_rows_gets_powers_of_two():
    rows = all_rows(12)
    weights = [32, 16, 8, 4, 2, 1, -32, -16, -8, -4, -2, -1]
    assert list(checked(rows, rows @ np.array(weights) > 0).written_weights) == weights


@pytest.mark.parametrize("noise", [0, 30])
def test_scattered_rows_of_many_inputs(noise):
    rng = np.random.default_rng(1)
    rows = rng.integers(0, 2, (600, 14), np.uint8)
    targets = rows @ rng.integers(-9, 10, 14) > 0
    targets[:noise] ^= True
    assert isinstance(checked(rows, targets), Inseparable if noise else Perceptron)
