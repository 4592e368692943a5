import copy
import itertools
import pickle
from fractions import Fraction

import networkx
import pytest
from random_circuits import exact_outputs, random_circuit

import circuitnn
from circuitnn import CircuitError, Perceptron, from_graph


def column(circuit):
    rows = itertools.product((0, 1), repeat=circuit.inputs.width)
    return "".join(str(exact_outputs(circuit, bits)[0]) for bits in rows)


def and_graph():
    graph = networkx.DiGraph()
    graph.add_weighted_edges_from([("a", "y", 1), ("b", "y", 1)])
    graph.nodes["y"]["bias"] = -1.5
    return graph


@pytest.mark.parametrize("seed", range(20))
def test_a_circuit_comes_back_from_its_graph(seed):
    circuit = random_circuit(seed, inputs=4, gates=12, max_fanin=6)
    assert from_graph(circuit.graph) is circuit
    assert from_graph(pickle.loads(pickle.dumps(circuit.graph))) == circuit
    bare = circuit.graph.copy()
    bare.graph.clear()
    outputs = dict(zip(circuit.outputs.names, circuit.drivers, strict=True))
    assert from_graph(bare, outputs=outputs) == circuit
    for data in bare.nodes.values():
        del data["gate"]
    assert (
        from_graph(bare, outputs=outputs).truth_table().output_bits == circuit.truth_table().output_bits
    ).all()


def test_a_graph_built_by_hand():
    graph = networkx.DiGraph([("a", "nand"), ("b", "nand"), ("a", "or"), ("b", "or")], name="xor")
    networkx.set_node_attributes(graph, {"nand": "NAND", "or": "or"}, "type")
    graph.add_node("y", bias="-1/3")
    graph.add_weighted_edges_from([("nand", "y", 0.2), ("or", "y", Fraction(1, 5))])
    circuit = from_graph(graph, inputs=["b", "a"])
    assert (circuit.name, circuit.inputs.names, circuit.outputs.names) == ("xor", ("b", "a"), ("y",))
    assert column(circuit) == "0110"


def test_floats_count_as_they_print_and_parallel_edges_add():
    graph = networkx.MultiDiGraph()
    graph.add_weighted_edges_from([(0, 1, 0.1), (0, 1, 0.2)])
    graph.nodes[1]["bias"] = -0.3
    assert column(from_graph(graph)) == "00"
    graph.nodes[1]["bias"] = -0.29
    assert column(from_graph(graph)) == "01"


@pytest.mark.parametrize(
    ("edit", "wanted"),
    [
        (lambda graph: graph.nodes["y"].update(bias=-0.2), "1111"),
        (lambda graph: graph.nodes["y"].update(type="NAND"), "1001"),
        (lambda graph: graph.edges["s2", "y"].update(weight=2), "0111"),
        (lambda graph: graph.remove_node("s1"), "0000"),
        (lambda graph: graph.add_edge("x1", "y", weight=-1), "0100"),
        (
            lambda graph: graph.nodes["y"].update(
                gate=circuitnn.Gate("y", ("s1", "s2"), Perceptron((1, -1), 0))
            ),
            "1000",
        ),
    ],
)
def test_an_edit_takes_effect_and_is_held_to_the_originals_checks(circuits, edit, wanted):
    xor = circuitnn.load(circuits / "xor.yaml")
    for graph in (xor.graph.copy(), copy.deepcopy(networkx.DiGraph(xor.graph))):
        edit(graph)
        assert column(from_graph(graph)) == wanted
        assert circuitnn.verify(from_graph(graph)).status == "failed"


def test_a_cone_or_a_renamed_graph_is_a_circuit(circuits):
    adder = circuitnn.load(circuits / "full_adder.yaml")
    cone = adder.graph.subgraph({"cout", *networkx.ancestors(adder.graph, "cout")})
    carry = from_graph(cone, outputs=["cout"])
    assert (carry.inputs, carry.spec, column(carry)) == (adder.inputs, None, "00010111")
    renamed = from_graph(networkx.relabel_nodes(adder.graph, str.upper), outputs=["SUM"])
    assert (renamed.inputs.names, column(renamed)) == (("A", "B", "CIN"), "01101001")


@pytest.mark.parametrize(
    ("edit", "arguments", "words"),
    [
        (lambda g: g.nodes["y"].clear(), {}, "'y' reads a, b, but has no 'bias'"),
        (lambda g: g.add_edge("c", "y"), {}, "the edge 'c' -> 'y' has no 'weight'"),
        (lambda g: g.add_edge("a", "y", weight=float("nan")), {}, "'a' -> 'y': 'nan' is not a finite"),
        (lambda g: g.add_edge("y", "y", weight=1), {}, "cycle: y -> y"),
        (lambda g: g.add_node("y", type="XOR"), {}, "the type 'XOR'"),
        (lambda g: g.add_node("y", type="NOT"), {}, "NOT takes 1 input, not 2"),
        (lambda g: g.add_node("y", type="OR"), {}, "other numbers than that type's"),
        (lambda g: g.add_node("y", gate="AND"), {}, "is not a Gate"),
        (lambda g: g.add_nodes_from([1, "1"]), {}, "'1' is defined twice"),
        (lambda g: g.remove_node("y"), {}, "has no gates"),
        (lambda g: None, {"outputs": ["Y"]}, "Did you mean 'y'"),
        (lambda g: None, {"outputs": {"a": "y"}}, "'a' is defined twice"),
        (lambda g: None, {"inputs": ["a"]}, "neither inputs nor gates: b"),
        (lambda g: None, {"inputs": ["a", "b", "y"]}, "input 'y' is a gate"),
    ],
)
def test_a_bad_graph_is_refused_with_its_cause(edit, arguments, words):
    graph = and_graph()
    edit(graph)
    with pytest.raises(CircuitError, match=words):
        from_graph(graph, **arguments)


@pytest.mark.parametrize(("given", "words"), [(and_graph().to_undirected(), "undirected"), ({}, "not dict")])
def test_only_a_directed_graph_is_taken(given, words):
    with pytest.raises(CircuitError, match=words):
        from_graph(given)


def test_a_cycle_is_reported_without_detours():
    gates = {"y": "AND(p, r)", "p": "NOT(q)", "q": "NOT(r)", "r": "AND(a, y)"}
    with pytest.raises(CircuitError, match=r"cycle: y -> r -> y\n"):
        circuitnn.from_dict({"inputs": ["a"], "outputs": ["y"], "gates": gates})
