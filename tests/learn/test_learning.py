import itertools
import random

import numpy as np
import pytest
from random_circuits import exact_outputs, random_circuit

import circuitnn
from circuitnn.model.evaluator import trace_sigmoid

SEGMENTS = [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F, 0x77, 0x7C, 0x39, 0x5E, 0x79, 0x71]
# One sigmoid neuron from zeros, by SGD at rate 0.5 and batch 1, until a cross-entropy of 0.002.
SIGMOID_GATES = {
    "not_a": (2515, -12.47, 6.03),
    "a_and_b": (4252, 11.76, -17.81),
    "a_nand_b": (4252, -11.76, 17.81),
    "a_or_b": (2266, 11.75, -5.41),
    "a_nor_b": (2266, -11.75, 5.41),
}


def test_five_sigmoid_gates_reach_the_reference_weights(circuits):
    result = circuitnn.train(circuits / "trained" / "basic_gates.yaml")
    assert result.status == "proved"
    for task, gate in zip(result.tasks, result.circuit.gates, strict=True):
        epochs, weight, bias = SIGMOID_GATES[gate.name]
        assert task.epochs == pytest.approx(epochs, rel=0.05)
        assert gate.perceptron.written_weights == pytest.approx([weight] * len(gate.inputs), rel=0.01)
        assert gate.perceptron.written_bias == pytest.approx(bias, rel=0.01)
    for bits in itertools.product((0, 1), repeat=2):
        smooth = [step.output for step in trace_sigmoid(result.circuit, bits)]
        assert smooth == pytest.approx(exact_outputs(result.circuit, bits), abs=0.01)


@pytest.mark.parametrize("name", ["xor", "xnor", "half_adder"])
def test_bundled_examples_are_proved(circuits, name):
    assert circuitnn.verify(circuitnn.load(circuits / "trained" / f"{name}.yaml")).status == "proved"


def test_xor_is_learned_from_every_seed(xor):
    for seed in range(100):
        result = circuitnn.train(xor, seed=seed)
        assert result.status == "proved"
        assert [result.circuit(a=a, b=b)["y"] for a in (0, 1) for b in (0, 1)] == [0, 1, 1, 0]


def successes(data, expected):
    """The seeds, of 20, whose circuit gives each expected (inputs, outputs)."""
    results = (circuitnn.train(data, seed=seed) for seed in range(20))
    return sum(bool(each) and all(each.circuit(x) == y for x, y in expected) for each in results)


@pytest.mark.slow
@pytest.mark.parametrize("n", [3, 4, 5, 6])
def test_parity(layered, n):
    data = layered({"x": n}, {"y": 1}, 2 * n, spec={"y": "popcount(x) % 2"})
    assert successes(data, [({"x": x}, {"y": x.bit_count() % 2}) for x in range(1 << n)]) >= 19


@pytest.mark.slow
@pytest.mark.parametrize("widths", [(4,), (8,), (6, 6)])
def test_two_bit_adder(layered, widths):
    data = layered({"a": 2, "b": 2}, {"s": 3}, *widths, spec={"s": "a + b"})
    assert successes(data, [({"a": a, "b": b}, {"s": a + b}) for a in range(4) for b in range(4)]) >= 19


@pytest.mark.slow
@pytest.mark.parametrize(("digits", "width"), [(10, 4), (10, 16), (16, 8)])
def test_seven_segment_decoder(layered, digits, width):
    rows = list(enumerate(SEGMENTS[:digits]))
    table = "d | s\n" + "".join(f"0x{digit:x} | 0x{lit:x}\n" for digit, lit in rows)
    data = layered({"d": 4}, {"s": 7}, width, truth_table=table)
    assert successes(data, [({"d": digit}, {"s": lit}) for digit, lit in rows]) >= 19


def test_seeds_repeat_and_differ(xor):
    first, again, other = (circuitnn.train(xor, seed=seed).circuit for seed in (1, 1, 2))
    assert first == again != other


def test_a_loaded_circuit_trains_again_with_new_options(xor):
    loaded = circuitnn.from_dict({**xor, "training": {"seed": 4}})
    assert circuitnn.train(loaded).circuit == loaded
    assert circuitnn.train(loaded, seed=9).circuit == circuitnn.train(xor, seed=9).circuit != loaded


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
@pytest.mark.parametrize("loss", ["cross-entropy", "mse"])
@pytest.mark.parametrize("batch_size", [None, 2])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_each_choice_works_with_the_other_defaults(layered, optimizer, loss, batch_size, activation):
    data = layered({"a": 1, "b": 1}, {"y": 1}, 2, activation=activation, spec={"y": "a ^ b"})
    result = circuitnn.train(data, optimizer=optimizer, loss=loss, batch_size=batch_size)
    assert result.status == "proved"
    assert result.largest_error <= 0.05


@pytest.mark.parametrize("rate", [1, 0.1, "1/3"])
def test_perceptron_rule_learns_every_separable_function_of_two_inputs(rate):
    for column in set(itertools.product((0, 1), repeat=4)) - {(0, 1, 1, 0), (1, 0, 0, 1)}:
        rows = [[row >> 1, row & 1, bit] for row, bit in enumerate(column)]
        gates = {"y": {"inputs": ["a", "b"], "train": True}}
        data = {"inputs": ["a", "b"], "outputs": ["y"], "gates": gates, "truth_table": rows}
        circuit = circuitnn.train(data, optimizer="perceptron", learning_rate=rate).circuit
        assert [circuit(a=a, b=b)["y"] for a, b, _ in rows] == list(column)
        assert rate != 1 or circuit.gates[0].perceptron.scale == 1


def test_perceptron_rule_trains_a_single_layer(layered):
    data = layered({"a": 1, "b": 1}, {"y": 2}, spec={"y[0]": "a & b", "y[1]": "a | b"})
    assert circuitnn.train(data, optimizer="perceptron").status == "proved"


def test_target_loss_and_epochs_bound_the_run(one_gate):
    data = one_gate({"a": 1, "b": 1}, "AND")
    loose, tight = (circuitnn.train(data, target_loss=loss) for loss in (0.1, 1e-4))
    assert 1e-4 < loose.loss <= 0.1
    assert tight.loss <= 1e-4
    cut_short = circuitnn.train(data, target_loss=0, epochs=37)
    assert cut_short.succeeded
    assert cut_short.epochs == cut_short.history[-1].epoch == 37


def test_mixed_gates(mixed):
    circuit = circuitnn.train(mixed).circuit
    for a, b, c in list(itertools.product((0, 1), repeat=3))[1:]:
        assert circuit(a=a, b=b, c=c) == {"y": a ^ b, "z": a ^ (b & c), "t": a & (1 - b), "same": b}


@pytest.mark.parametrize("weights", [["1e-30", "1e-30"], ["1e300", "1e300"], ["1e9", "1e-9"], [0.731, 0.512]])
def test_gradients_pass_through_fixed_weights_of_any_scale(xor, weights):
    xor["gates"]["y"] = {"inputs": ["h0"], "weights": weights, "bias": 0}
    assert all(circuitnn.train(xor, seed=seed).status == "proved" for seed in range(5))


def test_gradients_pass_through_a_long_chain(xor):
    xor["gates"] |= {"n0": xor["gates"]["y"], **{f"n{i + 1}": f"NOT(n{i})" for i in range(25)}, "y": "n25"}
    assert circuitnn.train(xor).status == "proved"


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.filterwarnings("ignore::circuitnn.CircuitWarning")
def test_a_forgotten_gate_of_a_random_circuit_is_learned_again(seed):
    original = random_circuit(seed, inputs=5, gates=8, max_fanin=3)
    forgotten = random.Random(seed).choice(original.cone()).name
    gates = dict(zip(original.outputs.names, original.drivers, strict=True))
    for name, inputs, perceptron in original.gates:
        weights = {"weights": perceptron.written_weights, "bias": perceptron.written_bias}
        learner = {"inputs": sorted(set(inputs)), "train": True}
        gates[name] = learner if name == forgotten else {"inputs": inputs, **weights}
    ports = {"inputs": original.inputs.names, "outputs": original.outputs.names}
    circuit = circuitnn.from_dict({**ports, "gates": gates, "reference": original})
    for bits in itertools.product((0, 1), repeat=5):
        assert exact_outputs(circuit, bits) == exact_outputs(original, bits)


@pytest.mark.parametrize(
    "checks",
    [
        {"spec": {"y": "a ^ b"}, "assume": "~(a & b)"},
        {"truth_table": "a b | y\n0 0 | 0\n0 1 | 1\n1 0 | 1\n1 1 | -\n"},
        {"truth_table": "a b | y\n0 0 | 0\n0 1 | 1\n1 0 | 1\n"},
    ],
)
def test_one_gate_learns_xor_when_a_row_is_free(layered, checks):
    result = circuitnn.train(layered({"a": 1, "b": 1}, {"y": 1}, **checks))
    assert result
    assert [result.circuit(a=a, b=b)["y"] for a, b in [(0, 0), (0, 1), (1, 0)]] == [0, 1, 1]


def test_counterexamples_teach_a_wide_comparator(one_gate):
    result = circuitnn.train(one_gate({"a": 12, "b": 12}, "a > b"))
    assert result
    assert result.tasks[0].examples.counterexamples > 0
    for a in random.Random(0).sample(range(1, 4095), 200):
        assert [result.circuit(a=a, b=a + step)["y"] for step in (-1, 0, 1)] == [1, 0, 0]


def test_counterexamples_find_what_samples_miss(one_gate):
    secret = 0x5A3C96E1
    result = circuitnn.train(one_gate({"a": 32}, f"a == {secret}"))
    assert result.circuit(a=secret) == {"y": 1}
    assert not any(result.circuit(a=secret ^ 1 << bit)["y"] for bit in range(32))
    assert circuitnn.train(one_gate({"a": 32}, f"a == {secret}")).circuit == result.circuit


def test_hidden_layers_learn_from_samples(layered):
    result = circuitnn.train(layered({"x": 24}, {"y": 1}, 6, spec={"y": "(x[3] ^ x[17]) & x[20]"}))
    assert result.status == "proved"
    assert not result.tasks[0].examples.is_complete


def test_a_wide_circuit_learns_from_a_short_table(layered):
    rng = random.Random(0)
    rows = {rng.getrandbits(40): rng.getrandbits(1) for _ in range(30)}
    table = "x | y\n" + "".join(f"0x{x:x} | {y}\n" for x, y in rows.items())
    result = circuitnn.train(layered({"x": 40}, {"y": 1}, 4, truth_table=table))
    assert result.status == "passed"
    assert {x: result.circuit(x=x)["y"] for x in rows} == rows


def test_stalled_attempts_are_restarted(layered):
    data = layered({"x": 4}, {"y": 1}, 4, spec={"y": "popcount(x) % 2"})
    alone = [circuitnn.train(data, seed=seed, restarts=0) for seed in range(5)]
    assert all(result.restarts == 0 for result in alone)
    seed = next(seed for seed, result in enumerate(alone) if not result)
    assert "1 stalled at" in alone[seed].message
    assert circuitnn.train(data, seed=seed).status == "proved"


def test_history_is_bounded_and_ends_at_the_learned_weights(circuits):
    result = circuitnn.train(circuits / "trained" / "xor.yaml")
    history = result.history
    assert len(history) <= 120 < result.epochs
    assert (history[0].epoch, history[-1].epoch, history[-1].accuracy) == (0, result.epochs, 1)
    assert history[-1].loss == pytest.approx(result.loss)
    for gate in result.circuit.gates:
        written = np.array(gate.perceptron.written_weights, float)
        assert history[-1].neurons[gate.name].weights == pytest.approx(written, abs=0.005)
