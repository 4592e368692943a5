import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_circuits import exact_outputs, random_circuit

import circuitnn
from benchmarks.measure import abc
from circuitnn.api.synthesizing import synthesis_report
from circuitnn.synthesis.pipeline import rules_of


def rows(width):
    return [*itertools.product((0, 1), repeat=width)]


def table(width, function):
    outputs = [f"y{at}" for at in range(len(function(rows(width)[0])))]
    lines = [" ".join(map(str, [*row, "|", *function(row)])) for row in rows(width)]
    return circuitnn.loads("\n".join([" ".join([*"abcdefghijkl"[:width], "|", *outputs]), *lines]), "txt")


def weights_of(circuit):
    return [abs(weight) for gate in circuit.gates for weight in gate.perceptron.written_weights]


@pytest.mark.parametrize(
    ("width", "function", "gates", "minimal"),
    [
        (2, lambda x: [sum(x) % 2], 2, True),
        (3, lambda x: divmod(sum(x), 2), 2, True),
        (9, lambda x: [int(sum(x) > 4)], 1, True),
        (7, lambda x: [sum(x) % 2], 3, None),
        (3, lambda x: [x[1 + x[0]]], 2, True),
    ],
    ids=["xor", "full adder", "majority", "parity", "multiplexer"],
)
def test_small_functions_from_their_tables(width, function, gates, minimal):
    result = synthesis_report(table(width, function), rules_of("size", None, None))
    assert len(result.circuit.gates) == gates and minimal in (None, result.minimal)
    assert all(exact_outputs(result.circuit, row) == [*function(row)] for row in rows(width))


@pytest.mark.slow
def test_no_minimality_claim_is_beaten_by_brute_force():
    """Of the 256 functions of three inputs, 3 are wires, 104 are one perceptron, and the rest take two."""
    sizes = []
    for bits in rows(8):
        result = synthesis_report(
            table(3, lambda x, bits=bits: [bits[4 * x[0] + 2 * x[1] + x[2]]]), rules_of("size", None, None)
        )
        assert result.minimal and [exact_outputs(result.circuit, row)[0] for row in rows(3)] == [*bits]
        sizes.append(len(result.circuit.gates))
    assert [sizes.count(size) for size in range(3)] == [3, 101, 152]


@settings(max_examples=40)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["size", "depth", "weight"]),
    st.sampled_from([2, 3, 8, None]),
    st.sampled_from([1, 2, None]),
)
@pytest.mark.slow
def test_the_function_stays_and_limits_are_hard(seed, goal, fanin, weight):
    circuit = random_circuit(seed, inputs=6, gates=16, outputs=4)
    result = circuitnn.synthesize(circuit, goal, fanin, weight)
    assert (result.inputs, result.outputs) == (circuit.inputs, circuit.outputs)
    assert all(exact_outputs(result, row) == exact_outputs(circuit, row) for row in rows(6))
    assert all(len(gate.inputs) <= (fanin or 99) for gate in result.gates)
    assert not weight or all(each <= weight and each.denominator == 1 for each in weights_of(result))
    again = circuitnn.synthesize(result, goal, fanin, weight)
    measure = {
        "size": lambda c: len(c.gates),
        "depth": lambda c: c.depth,
        "weight": lambda c: sum(weights_of(c)),
    }
    assert measure[goal](again) <= measure[goal](result)


@pytest.mark.slow
def test_parity_of_fifteen_takes_four_gates():
    parity = {"inputs": {"x": 15}, "outputs": ["y"], "spec": {"y": "popcount(x) % 2"}}
    assert len(circuitnn.synthesize(parity).gates) == 4


def test_dont_cares_are_used():
    almost_xor = table(2, lambda x: ["-" if all(x) else sum(x)])
    assert len(circuitnn.synthesize(almost_xor).gates) == 1
    spec = {"inputs": ["a", "b"], "outputs": ["y"], "spec": {"y": "a ^ b"}, "assume": "~(a & b)"}
    assert len(circuitnn.synthesize(spec).gates) == 1


@pytest.mark.parametrize(
    ("outputs", "expression", "options", "most_gates"),
    [
        (65, "a + b", {"max_fanin": 8}, 128),
        (1, "a > b", {}, 1),
        (1, "a == b", {}, 3),
        (7, "popcount(a)", {}, 7),
        (1, "popcount(a) % 2", {}, 7),
    ],
)
@pytest.mark.slow
def test_arithmetic_gets_threshold_constructions(outputs, expression, options, most_gates):
    spec = {"inputs": {"a": 64, "b": 64}, "outputs": {"y": outputs}, "spec": {"y": expression}}
    result = circuitnn.synthesize(spec, **options)
    assert len(result.gates) <= most_gates
    for a, b in itertools.product([0, 5, 2**63 + 9, 2**64 - 1], repeat=2):
        wanted = eval(expression, {"a": a, "b": b, "popcount": int.bit_count})
        assert result(a=a, b=b) == {"y": wanted}


@pytest.mark.parametrize(
    ("file", "goal", "most"),
    [("iscas85/c432.bench", "size", 56), ("epfl/adder.aig", "size", 260), ("iscas85/c880.bench", "depth", 6)],
)
@pytest.mark.slow
def test_abc_confirms_public_circuits(corpus, oracle, tmp_path, file, goal, most):
    oracle("berkeley-abc")
    result = circuitnn.synthesize(corpus / file, goal, 8)
    assert (len(result.gates) if goal == "size" else result.depth) <= most
    circuitnn.save(result, tmp_path / "result.aig")
    assert "are equivalent" in abc(f"cec -n {corpus / file} {tmp_path / 'result.aig'}")


@pytest.mark.slow
def test_it_is_repeatable(circuits):
    assert circuitnn.synthesize(circuits / "alu.yaml") == circuitnn.synthesize(circuits / "alu.yaml")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"goal": "sise"}, "Did you mean 'size'"),
        ({"max_fanin": 1}, "fan-in of 2"),
        ({"max_weight": 0}, "1 or more"),
    ],
)
def test_impossible_requests(circuits, options, words):
    with pytest.raises(circuitnn.CircuitError, match=words):
        circuitnn.synthesize(circuits / "xor.yaml", **options)


def test_the_command_writes_a_file_that_carries_its_check(cli, circuits, tmp_path):
    status, out, _ = cli(
        "synth", circuits / "xor_minterms.yaml", "-o", tmp_path / "small.yaml", "--format", "json"
    )
    report = json.loads(out)
    assert (status, report["before"]["gates"], report["after"]["gates"], report["minimal"]) == (0, 5, 2, True)
    assert cli("verify", tmp_path / "small.yaml")[0] == 0


def test_a_source_that_fails_its_own_checks_is_not_called_right():
    wrong = {"inputs": ["a", "b"], "outputs": ["y"], "gates": {"y": "a & b"}, "spec": {"y": "a | b"}}
    verdict = synthesis_report(wrong, rules_of("size", None, None)).verdict
    assert verdict.message.startswith("equal to the source") and "fails its own checks" in verdict.notes[0]
