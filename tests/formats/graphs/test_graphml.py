import io
import random
from fractions import Fraction

import networkx
import pytest
from format_checks import columns, read, refusal, written
from random_circuits import random_circuit

import circuitnn

AWKWARD = [Fraction(1, 3), Fraction(-1, 10), Fraction(2**70 + 1), Fraction(10**320), Fraction(-1, 10**40), 0]


def graph_of(circuit):
    return networkx.read_graphml(io.BytesIO(written(circuit, "t.graphml")), force_multigraph=True)


def text_of(graph):
    return "\n".join(networkx.generate_graphml(graph))


def document(body, keys="", direction="directed"):
    return f"""<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
<key id="b" for="node" attr.name="bias" attr.type="double"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"><default>1.0</default></key>{keys}
<graph edgedefault="{direction}">{body}</graph></graphml>"""


GATE = '<node id="a"/><node id="y"><data key="b">-0.5</data></node>'
EDGE = '<edge id="e" source="a" target="y"/>'


@pytest.mark.parametrize("seed", range(15))
def test_a_circuit_comes_back_exactly_even_through_other_programs(seed):
    circuit = random_circuit(seed, inputs=4, gates=8, max_fanin=5, weights=[*map(Fraction, AWKWARD)])
    assert read("t.graphml", written(circuit, "t.graphml")) == circuit
    graph = graph_of(circuit)
    assert read("t.graphml", text_of(graph)) == circuit
    # As an editor saves it: new ids, another order, and no attributes of the graph itself.
    ids = {name: f"n{at}" for at, name in enumerate(random.Random(seed).sample([*graph], len(graph)))}
    resaved = networkx.MultiDiGraph()
    resaved.add_nodes_from((ids[name], {**graph.nodes[name], "label": "?", "x": 1.5}) for name in ids)
    resaved.add_edges_from((ids[a], ids[b], data) for a, b, data in reversed([*graph.edges(data=True)]))
    back = read("t.graphml", text_of(resaved))
    assert (back.inputs, back.outputs, set(back.gates)) == (
        circuit.inputs,
        circuit.outputs,
        set(circuit.gates),
    )


def test_a_drawing_with_labels_defaults_and_a_group():
    keys = """<key id="g" for="node" yfiles.type="nodegraphics"/>
<key id="n" for="node" attr.name="name" attr.type="string"><default xml:space="preserve"/></key>
<key id="t" for="node" attr.name="type" attr.type="string"><default/></key>"""
    label = '<data key="g"><y:ShapeNode><y:NodeLabel>{}</y:NodeLabel></y:ShapeNode></data>'.format
    body = f"""<node id="n0">{label("a")}</node><node id="n1">{label("b")}</node>
<node id="n2" yfiles.foldertype="group"><graph id="n2:" edgedefault="directed">
<node id="n2::n0">{label("y")}<data key="b">-1.5</data></node></graph></node>
<edge source="n0" target="n2::n0"/><edge source="n1" target="n2::n0"/>"""
    circuit = read("t.graphml", document(body, keys).encode("utf-16"))
    assert (circuit.inputs.names, columns(circuit)) == (("a", "b"), {"y": "0001"})


def test_an_edited_weight_counts_unless_its_exact_text_disagrees():
    gate = {"inputs": ["a", "b"], "weights": [1, "1/3"], "bias": -1}
    graph = graph_of(circuitnn.from_dict({"inputs": ["a", "b"], "outputs": ["y"], "gates": {"y": gate}}))
    (first,), (second,) = graph["a"]["y"].values(), graph["b"]["y"].values()
    first["weight"] = 1.1
    assert columns(read("t.graphml", text_of(graph))) == {"y": "0011"}
    second["weight"] = 0.33333334
    assert "but the exact_weight 1/3" in refusal("t.graphml", text_of(graph))[1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (document(GATE + EDGE)[:-9], "t.graphml:4: this is not well-formed XML"),
        ("<svg/>", "not valid GraphML"),
        (document(GATE.replace("-0.5", "-0,5") + EDGE), "'-0,5'"),
        (document(GATE + EDGE, direction="undirected"), "undirected"),
        (document(GATE + GATE + EDGE), "'a' is declared twice"),
        (document(GATE + EDGE + EDGE), "share an id"),
        (document(GATE + EDGE.replace('"a"', '"q"')), "unknown node 'q'"),
        (document(GATE + "<hyperedge/>"), "hyperedge"),
        (document(GATE + '</graph><graph edgedefault="directed">'), "more than one graph"),
        (document(f'<node id="f"><graph edgedefault="directed">{GATE}</graph></node>'), "nested graph"),
        (document(GATE + '<edge source="y" target="a"/>'), "t.graphml: 'a' reads y, but has no 'bias'"),
        (document(GATE + '<edge source="y" target="y"/>'), "cycle: y -> y"),
    ],
    ids=range(12),
)
def test_what_would_lose_meaning_is_refused(text, words):
    assert words in refusal("t.graphml", text)[1]


def test_commands_take_it(cli, circuits, tmp_path):
    path = tmp_path / "alu.graphml"
    assert cli("convert", circuits / "alu.yaml", "-o", path)[0] == 0
    assert circuitnn.load(path) == circuitnn.load(circuits / "alu.yaml")
    assert cli("verify", path, "--against", circuits / "alu.yaml")[1].startswith("proved")
