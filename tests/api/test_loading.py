import inspect
import subprocess
import sys
from fractions import Fraction

import networkx
import numpy as np
import pytest

import circuitnn
from circuitnn import CircuitError


def test_every_public_name_resolves():
    assert all(callable(getattr(circuitnn, name)) for name in circuitnn.__all__)


def test_the_graph_is_a_frozen_dag_of_gates(circuits):
    graph = circuitnn.load(circuits / "xor.yaml").graph
    assert networkx.is_directed_acyclic_graph(graph) and networkx.is_frozen(graph)
    assert graph.nodes["y"]["gate"].inputs == ("s1", "s2")
    assert graph.edges["x1", "s1"]["weight"] == Fraction(-1, 2)


def test_sub_circuits_by_position_by_name_and_nested(circuits):
    circuit = circuitnn.from_dict(
        {
            "uses": {"add": circuits / "adder4.yaml", "ha": circuitnn.load(circuits / "half_adder.yaml")},
            "inputs": {"p": 4, "q": 3},
            "outputs": {"y": 10, "c": 1},
            "gates": {
                "y[4:0]": "add(b=q, a=p)",
                "y[9:5]": "add(add(p, 1)[3:0], q)",
                "stage[0]": "ha(p[0], q[0])",
                "c": "stage[0].carry",
            },
        }
    )
    for p in range(16):
        for q in range(8):
            assert circuit(p=p, q=q) == {"y": p + q + ((p + 1) % 16 + q << 5), "c": p & q & 1}


@pytest.mark.filterwarnings("ignore::circuitnn.CircuitWarning")
def test_python_numbers_count_as_they_print():
    gate = {"inputs": ("a", "b"), "weights": np.array([0.1, 0.2], np.float32), "bias": Fraction(-3, 10)}
    circuit = circuitnn.from_dict({"inputs": ["a", "b"], "outputs": ["y"], "gates": {"y": gate}})
    assert circuit(a=1, b=1) == {"y": 0}


def test_a_deep_chain_needs_no_recursion():
    gates = {f"g{index + 1}": f"~g{index}" for index in reversed(range(3001))}
    assert circuitnn.from_dict({"inputs": ["g0"], "outputs": ["g3001"], "gates": gates})(g0=1) == {"g3001": 0}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("ha(a)", "no value is given for b"),
        ("ha(a, a, a)", "takes 2 inputs, not 3"),
        ("ha(a, a=a)", "given twice"),
        ("ha(a, c=a)", "no input named 'c'"),
        ("ha(a, 2)", "has 1 bit"),
        ("ha(a, a)", "not one value"),
    ],
)
def test_bad_calls(circuits, call, words):
    uses = {"ha": circuits / "half_adder.yaml"}
    with pytest.raises(CircuitError, match=words):
        circuitnn.from_dict({"uses": uses, "inputs": ["a"], "outputs": ["y"], "gates": {"y": call}})


def user_of(other, calls=1):
    gates = "".join(f"  c{index + 1}: part(c{index})\n" for index in range(calls))
    return f"uses: {{part: {other}}}\ninputs: [c0]\noutputs: [c{calls}]\ngates:\n{gates}"


def test_a_cycle_of_files_prints_its_path(tmp_path):
    (tmp_path / "a.yaml").write_text(user_of("b.yaml"))
    (tmp_path / "b.yaml").write_text(user_of("./a.yaml"))
    with pytest.raises(CircuitError, match=r"b.yaml:1: this file uses itself: a.yaml -> b.yaml -> a.yaml"):
        circuitnn.load(tmp_path / "a.yaml")


def test_a_file_cannot_be_its_own_reference(tmp_path):
    (tmp_path / "a.yaml").write_text("inputs: [a]\noutputs: [y]\ngates: {y: a}\nreference: a.yaml")
    with pytest.raises(CircuitError, match="uses itself"):
        circuitnn.load(tmp_path / "a.yaml")


@pytest.mark.parametrize(("levels", "calls", "words"), [(40, 2, "5,000,000"), (150, 1, "limit of 100")])
def test_towers_of_files_are_refused_before_expansion(tmp_path, levels, calls, words):
    (tmp_path / "0.yaml").write_text("inputs: [a]\noutputs: [y]\ngates: {y: ~a}")
    for level in range(levels):
        (tmp_path / f"{level + 1}.yaml").write_text(user_of(f"{level}.yaml", calls))
    with pytest.raises(CircuitError, match=words):
        circuitnn.load(tmp_path / f"{levels}.yaml")


@pytest.mark.parametrize("values", [{"a": 1}, {"a": 2, "b": 0}, {"a": 0.5, "b": 0}, {"a": 1, "b": 1, "c": 1}])
def test_bad_input_values(circuits, values):
    with pytest.raises(CircuitError):
        circuitnn.load(circuits / "half_adder.yaml")(**values)


def test_what_functions_return_is_exported(circuits):
    xor = circuitnn.load(circuits / "xor.yaml")
    assert isinstance(circuitnn.train(circuits / "trained/xor.yaml"), circuitnn.TrainingResult)
    assert isinstance(circuitnn.explain(xor), circuitnn.Explanation)
    assert isinstance(circuitnn.verify_files(circuits / "xor.yaml")[0], circuitnn.FileResult)
    assert isinstance(circuitnn.compile(xor).layers[0], circuitnn.Layer)
    assert isinstance(xor.inputs, circuitnn.Ports)


def test_kind_refuses_another_type(circuits):
    assert len(circuitnn.loads("a | y\n0 | 1\n", "txt", kind=circuitnn.Table)) == 1
    with pytest.raises(CircuitError, match="holds a Circuit, not a Network"):
        circuitnn.load(circuits / "xor.yaml", kind=circuitnn.Network)


def test_a_circuit_gives_its_truth_table(circuits):
    table = circuitnn.load(circuits / "half_adder.yaml").truth_table()
    assert table.input_bits.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert table.output_bits.tolist() == [[0, 0], [1, 0], [1, 0], [0, 1]]


def test_importing_the_package_loads_no_library():
    script = "import sys, circuitnn; sys.exit(any(name in sys.modules for name in ('numpy', 'networkx')))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_every_public_name_shows_its_signature():
    for name in circuitnn.__all__:
        assert inspect.signature(getattr(circuitnn, name)) is not None
