"""The rules of a key, and the share of rows that are right."""

import random
from itertools import product

import pytest

import circuitnn
from circuitnn import CircuitError, Gate, Perceptron
from circuitnn.prove.marking import share_right
from circuitnn.prove.rules import gate_kinds

PORTS = {"inputs": ["a", "b"], "outputs": ["y"]}
NANDS = {
    "n": {"inputs": ["a", "b"], "weights": [-2, -3], "bias": 4},
    "y": "NAND(NAND(a, n), NAND(b, n))",
}
FUNCTIONS = {
    "NOT": lambda x: len(x) == 1 and not x[0],
    "BUF": lambda x: len(x) == 1 and x[0],
    "AND": all,
    "OR": any,
    "NAND": lambda x: not all(x),
    "NOR": lambda x: not any(x),
    "MAJ": lambda x: 2 * sum(x) > len(x),
    "INH": lambda x: len(x) == 2 and x[0] and not x[1],
    "IMPLY": lambda x: len(x) == 2 and (not x[0] or x[1]),
}


def key(**rules):
    return PORTS | {"spec": {"y": "a ^ b"}, "rules": rules}


def test_a_gates_kind_is_that_of_its_truth_table():
    rng, seen = random.Random(0), set()
    for _ in range(1500):
        n = rng.randint(1, 5)
        weights = tuple(rng.choice((-7, -6, -5, -1, 0, 1, 5, 6, 7)) for _ in range(n))
        perceptron = Perceptron(weights, rng.randint(-15, 15))
        table = {row: perceptron.fires(row) for row in product((0, 1), repeat=n)}
        read = [i for i in range(n) if any(table[r] != table[(*r[:i], 1, *r[i + 1 :])] for r in table)]
        expected = {
            kind
            for (kind, function), order in product(FUNCTIONS.items(), (read, read[::-1]))
            if read and all(bool(function([row[i] for i in order])) == y for row, y in table.items())
        }
        kinds = set(gate_kinds(Gate("g", tuple("abcde"[:n]), perceptron)))
        assert kinds == (expected if read else {"a constant"}), perceptron
        seen |= kinds
    assert seen > set(FUNCTIONS)


@pytest.mark.parametrize(
    ("rule", "kept", "broken"),
    [
        ("gates", ["nand"], ["NOR", "AND"]),
        ("max_gates", 4, 3),
        ("max_depth", 3, 2),
        ("max_fanin", 2, 1),
        ("max_weight", 3, 2.5),
    ],
)
def test_each_rule_at_its_limit(rule, kept, broken):
    circuit = PORTS | {"gates": NANDS}
    assert circuitnn.verify(circuit, key(**{rule: kept})).status == "proved"
    verdict = circuitnn.verify(circuit, key(**{rule: broken}))
    assert (verdict.status, verdict.method) == ("failed", "rules") and f"rule {rule}:" in verdict.message


def test_rules_reach_into_sub_circuits_and_hold_for_a_key_of_gates():
    part = circuitnn.from_dict(PORTS | {"gates": {"y": "a | b"}})
    circuit = PORTS | {"uses": {"p": part}, "gates": {"o": "p(a, b)", "y": "NAND(o, o)"}}
    verdict = circuitnn.verify(circuit, PORTS | {"gates": NANDS, "rules": {"gates": "NAND"}})
    assert verdict.counterexample and "also breaks the rule gates: [NAND] (o.y is OR)" in verdict.message


def test_a_submission_cannot_bring_its_own_rules():
    circuit = key(max_gates=9) | {"gates": NANDS}
    assert circuitnn.verify(circuit) and not circuitnn.verify(circuit, key(max_gates=3))


@pytest.mark.parametrize(
    "rules",
    [{"gates": ["XOR"]}, {"gates": []}, {"max_gate": 1}, {"max_depth": 1.5}, {"max_weight": -1}, ["NAND"]],
)
def test_bad_rules_are_refused(rules):
    with pytest.raises(CircuitError):
        circuitnn.from_dict(key() | {"rules": rules})


def test_rules_are_saved(tmp_path):
    spec = circuitnn.from_dict(key(gates=["NAND", "NOT"], max_gates=0, max_weight="1/3"))
    circuitnn.save(spec, tmp_path / "key.yaml")
    assert circuitnn.load(tmp_path / "key.yaml").rules == spec.rules


@pytest.mark.parametrize("width", [1, 4, 10])
def test_the_share_of_rows_that_are_right(width):
    circuit = circuitnn.from_dict(
        {"inputs": {"b": width, "a": width}, "outputs": ["y"], "gates": {"y": "a > b"}}
    )
    ports, n = {"inputs": {"a": width, "b": width}, "outputs": ["y"]}, 1 << width
    spec = ports | {"spec": {"y": "a >= b"}}
    assert share_right(circuit, circuitnn.from_dict(spec), "name") == 1 - 1 / n
    assert share_right(circuit, circuitnn.from_dict(spec | {"assume": "a == 0"}), "name") == 1 - 1 / n
    assert share_right(circuit, circuitnn.from_dict(spec | {"assume": "a >= b"}), "name") == (n - 1) / (n + 1)


def test_a_wide_circuit_is_counted_only_on_a_tables_rows():
    ports = {"inputs": {"a": 20, "b": 20}, "outputs": ["y"]}
    circuit = circuitnn.from_dict(ports | {"gates": {"y": "a > b"}})
    assert share_right(circuit, circuitnn.from_dict(ports | {"spec": {"y": "a >= b"}}), "name") is None
    table = "b a | y\n5 9 | 1\n9 5 | 0\n7 7 | 1\n8 2 | 0\n3 3 | x\n"
    assert share_right(circuit, circuitnn.from_dict(ports | {"truth_table": table}), "name") == 0.75
