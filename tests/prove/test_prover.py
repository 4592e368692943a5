"""All the methods together, through `verify`."""

import random
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from random_circuits import exact_outputs

import circuitnn
from benchmarks import families, mutants
from circuitnn import Perceptron

# The middle bit of a wide product, worked out in two ways, is beyond every method.
PARTLY_HOPELESS = {
    "inputs": {"a": 40, "b": 40},
    "outputs": ["easy", "hard"],
    "gates": {"easy": "a - b > 0", "hard": "(a * b)[39]"},
    "spec": {"easy": "not (b + 1 > a)", "hard": "(b * a)[39]"},
}


def slow(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


@pytest.mark.parametrize("width", [64, *slow(128)])
@pytest.mark.parametrize("family", families.FAMILIES)
def test_wide_circuits_are_proved_against_their_specs(family, width):
    assert circuitnn.verify(circuitnn.from_dict(family(width))).status == "proved"


@pytest.mark.parametrize(
    "family", [families.prefix_adder, families.tree_comparator, families.counting_parity]
)
def test_a_bug_on_one_input_is_found(family):
    data = family(64 if "parity" in family.__name__ else 32)
    rng = random.Random(0)
    bad = {port: rng.getrandbits(width) for port, width in data["inputs"].items()}
    [(output, expression)] = data["spec"].items()
    data["spec"] = {output: f"({expression}) ^ ({' & '.join(f'({port} == {x})' for port, x in bad.items())})"}
    verdict = circuitnn.verify(circuitnn.from_dict(data))
    assert (verdict.status, verdict.counterexample) == ("failed", bad)


def one_neuron(weights, at_least):
    gate = families.neuron({f"x[{index}]": weight for index, weight in enumerate(weights)}, at_least)
    return circuitnn.from_dict({"inputs": {"x": len(weights)}, "outputs": ["y"], "gates": {"y": gate}})


@pytest.mark.parametrize("bits", [8, 20, *slow(24)])
def test_the_least_change_to_a_wide_neuron_is_caught(bits):
    rng = random.Random(bits)
    weights = [rng.randint(-(2**bits), 2**bits) for _ in range(128)]
    # Few sums come this high. One of them falls short by 1, until its first weight is raised.
    at_least = 1 + weights[0] + sum(weight for weight in weights[1:] if (weight > 0) == (rng.random() < 0.8))
    verdict = circuitnn.verify(
        one_neuron([weights[0] + 1, *weights[1:]], at_least), one_neuron(weights, at_least)
    )
    assert verdict.status == "failed"


def test_unlike_weights_for_one_function_are_proved_equal():
    two, three = (circuitnn.from_dict(families.neuron_comparator(64, base)) for base in (2, 3))
    assert circuitnn.verify(two, replace(three, spec=None)).status == "proved"


def reordered_and_rescaled(gate, rng):
    weights, bias, _ = gate.perceptron
    order, factor = rng.sample(range(len(weights)), len(weights)), rng.randint(2, 9)
    perceptron = Perceptron(tuple(factor * weights[index] for index in order), factor * bias, 10)
    return gate._replace(inputs=tuple(gate.inputs[index] for index in order), perceptron=perceptron)


@pytest.mark.parametrize("name", ["rand_16", "dnn_16", *slow("rand_40", "dnn_32", "dnn_128")])
def test_public_threshold_circuits(corpus, name):
    rng = random.Random(0)
    circuit = circuitnn.load(next(corpus.glob(f"threshold/*{name}_*.th")))
    gates = [reordered_and_rescaled(gate, rng) for gate in circuit.gates]
    assert circuitnn.verify(replace(circuit, gates=tuple(gates)), circuit).status == "proved"

    first = next(index for index, gate in enumerate(gates) if len(gate.inputs) > 1)
    weights, threshold = gates[first].perceptron.integer_form()
    gates[first] = gates[first]._replace(
        perceptron=Perceptron.at_least([weights[0] + 1, *weights[1:]], threshold)
    )
    changed = replace(circuit, gates=tuple(gates))
    bits = circuit.inputs.flatten(circuitnn.verify(changed, circuit).counterexample)
    assert exact_outputs(changed, bits) != exact_outputs(circuit, bits)


@pytest.mark.parametrize("name", ["adder", "i2c", *slow("arbiter", "bar", "priority", "voter")])
def test_public_resyntheses_are_proved(corpus, name):
    best = next(corpus.glob(f"epfl_best/{name}_*"))
    assert circuitnn.verify(best, corpus / "epfl" / f"{name}.aig", match="position").status == "proved"


@pytest.mark.slow
def test_verdicts_on_mutants_agree_with_abc(corpus, oracle, tmp_path):
    oracle("berkeley-abc")
    judgements = list(mutants.judge(corpus, range(36), tmp_path))
    assert [each for each in judgements if each.ours != each.abc] == []
    assert {each.ours for each in judgements} == {"proved", "failed"}


def test_running_out_of_time_reports_progress_and_what_was_proved():
    reports = []
    verdict = circuitnn.verify(
        circuitnn.from_dict(PARTLY_HOPELESS),
        timeout=3,
        progress=lambda *report: reports.append((threading.current_thread(), *report)),
    )
    assert (verdict.status, verdict.proved_outputs) == ("undecided", ("easy",))
    assert {thread for thread, _, _ in reports} == {threading.current_thread()}
    assert all(finished is None or 0 <= finished <= 1 for _, _, finished in reports)


def test_an_interrupt_ends_the_proof_and_its_process():
    script = f"""if True:
        import circuitnn
        def progress(activity, finished):
            if activity.startswith("SAT"):
                print(flush=True)
        try:
            circuitnn.verify(circuitnn.from_dict({PARTLY_HOPELESS}), timeout=3600, progress=progress)
        except KeyboardInterrupt:
            raise SystemExit(130)
    """
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert (child.communicate(timeout=60)[1], child.returncode) == (b"", 130)
        finally:
            child.kill()


def test_a_tiny_proof_loads_no_solver_and_starts_no_thread():
    script = f"""if True:
        import sys, threading, circuitnn
        threading.Thread.start = None
        assert circuitnn.verify(circuitnn.from_dict({families.prefix_adder(8)})).method == "exhaustive"
        assert not {{"pysat", "llvmlite", "oxidd"}} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)
