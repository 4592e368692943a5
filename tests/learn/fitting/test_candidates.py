"""Each kind of candidate, as the plain evaluator runs its circuit."""

import numpy as np
import pytest

import circuitnn
from circuitnn.learn.fitting.boosting import BOOSTED_TREES
from circuitnn.learn.fitting.layered import layered
from circuitnn.learn.fitting.problem import LabelProblem, Rows
from circuitnn.learn.fitting.selection import held_out_folds
from circuitnn.learn.fitting.trees import COMBINING_TREE, ORDERED_TREE, TREE
from circuitnn.model.ports import Ports
from circuitnn.model.progress import silent
from circuitnn.model.training import Training


def random_bits(rows, width, seed=0):
    return np.random.default_rng(seed).integers(0, 2, (rows, width), dtype=np.uint8)


def number(bits):
    return bits @ (1 << np.arange(bits.shape[1]))


def fitted(candidate, bits, classes, max_weight=None):
    """The classes that the circuit gives, its largest weight, and the fit."""
    count = int(classes.max()) + 1
    class_bits = (np.arange(count)[:, None] >> np.arange((count - 1).bit_length()) & 1).astype(np.uint8)
    names = [f"c{at}" for at in range(count)]
    fit = candidate.fit(
        LabelProblem(Rows(bits, classes), None, class_bits, names, max_weight, Training(), silent)
    )
    fit.netlist.names[1 : bits.shape[1] + 1] = [f"x{at}" for at in range(bits.shape[1])]
    circuit = fit.netlist.circuit(Ports(f"y[{at}]" for at in range(class_bits.shape[1])))
    given = [circuit(circuit.inputs.gather(row))["y"] for row in bits]
    weights = [weight for gate in circuit.gates for weight in gate.perceptron.written_weights]
    assert all(weight.denominator == 1 for weight in weights)
    return np.array(given), max(map(abs, weights)), fit


@pytest.mark.parametrize(("classes", "max_weight"), [(2, 1), (3, 1), (4, 2), (4, 5)])
@pytest.mark.parametrize("candidate", [layered(), layered(6, 5), BOOSTED_TREES], ids=lambda each: each.name)
def test_the_circuit_is_what_was_trained(candidate, classes, max_weight):
    bits = random_bits(100, 6)
    wanted = np.where(np.arange(100) % 8, number(bits[:, :2]), number(bits[:, 2:4])) % classes
    given, largest, fit = fitted(candidate, bits, wanted, max_weight)
    assert largest <= max_weight
    assert (given == wanted).mean() == pytest.approx(fit.history[-1].accuracy)
    assert (given == wanted).mean() > np.bincount(wanted).max() / 100 + 0.1


@pytest.mark.parametrize("candidate", [COMBINING_TREE, ORDERED_TREE], ids=lambda each: each.name)
def test_a_full_tree_gives_each_input_its_commonest_class(candidate):
    bits = random_bits(40, 5).repeat(3, axis=0)
    commonest = np.random.default_rng(1).integers(0, 3, 32)[number(bits)]
    noisy = np.where(np.arange(120) % 3, commonest, (commonest + 1) % 3)
    given, largest, _ = fitted(candidate, bits, noisy)
    assert (given.tolist(), largest) == (commonest.tolist(), 1)


def test_pruning_leaves_out_noise():
    bits = random_bits(300, 12)
    truth = (bits[:, 0] & bits[:, 1]).astype(int)
    given, _, _ = fitted(TREE, bits, truth ^ (np.arange(300) % 20 == 0))
    assert given.tolist() == truth.tolist()


@pytest.mark.parametrize(
    ("width", "function", "most_gates"),
    [
        (12, lambda x: number(x[:, :6]) > number(x[:, 6:]), 1),
        (12, lambda x: number(x[:, 5::-1]) <= number(x[:, :5:-1]), 1),
        (12, lambda x: (number(x[:, :6]) ^ 32) < (number(x[:, 6:]) ^ 32), 1),
        (16, lambda x: (number(x[:, :8]) + number(x[:, 8:])) >> 7 & 1, 11),
        (7, lambda x: x @ [3, -2, 2, 1, 0, -1, 1] > 2, 1),
        (21, lambda x: 1 ^ x[:, 1::2].sum(axis=1) % 2, 11),
        (9, lambda x: np.isin(x.sum(axis=1), [3, 5, 6]), 5),
    ],
)
def test_exact_functions_are_found(width, function, most_gates):
    seen, unseen = random_bits(600, width), random_bits(2000, width, seed=1)
    result = circuitnn.train((seen, function(seen)), test=(unseen, function(unseen)))
    assert (result.accuracy, result.test_accuracy) == (1, 1)
    assert result.gates <= most_gates


def test_a_comparison_keeps_to_the_largest_weight():
    bits = random_bits(300, 12)
    result = circuitnn.train((bits, number(bits[:, :6]) >= number(bits[:, 6:])), max_weight=1)
    assert (result.accuracy, result.max_weight, result.gates) == (1, 1, 6)


def test_folds_are_disjoint_and_stratified():
    classes = np.repeat([0, 1, 2], [100, 40, 10])
    folds = held_out_folds(Rows(random_bits(150, 20), classes), np.random.default_rng(0))
    assert (np.sum(folds, axis=0) == 1).all()
    assert [np.bincount(classes[fold]).tolist() for fold in folds] == [[20, 8, 2]] * 5


@pytest.mark.slow
def test_a_whole_truth_table_is_fitted_exactly():
    bits = Ports(f"x{at}" for at in range(6)).counting_rows()
    result = circuitnn.train((bits, random_bits(64, 2)))
    assert (result.accuracy, result.held_out_accuracy) == (1, None)


@pytest.mark.slow
def test_held_out_rows_are_not_learned_from():
    result = circuitnn.train((random_bits(400, 40), random_bits(400, 1, seed=1)))
    [trials] = result.trials.values()
    assert max(trial.accuracy for trial in trials) > 0.95
    assert max(trial.held_out_accuracy for trial in trials) < 0.6
