from xml.etree import ElementTree

import circuitnn


def markup(thing):
    return ElementTree.fromstring(f"<div>{thing._repr_mimebundle_()['text/html']}</div>")


def cells(element):
    return [[cell.text for cell in row] for row in element.iter("tr")]


def test_circuits_and_networks_are_pictures(circuits):
    circuit = circuitnn.load(circuits / "xor.yaml")
    for thing in (circuit, circuitnn.compile(circuit)):
        bundle = thing._repr_mimebundle_()
        assert "NAND" in ElementTree.fromstring(bundle["image/svg+xml"]).itertext()
        assert bundle["text/plain"] == repr(thing)


def test_a_table_shows_buses_and_dont_cares():
    table = circuitnn.loads("a[1] a[0] | <y>\n1 0 | 1\n0 - | -\n", format="txt")
    assert cells(markup(table)) == [["a", "<y>"], ["2", "1"], ["0-", "-"]]


def test_a_long_table_is_cut_short(circuits, tmp_path):
    circuitnn.save(circuitnn.load(circuits / "adder4.yaml"), tmp_path / "rows.csv")
    shown = markup(circuitnn.load(tmp_path / "rows.csv", outputs=["s"]))
    assert len(cells(shown)) == 1 + 64
    assert "256 rows; the first 64 are shown" in shown.itertext()


def test_a_failed_verdict_shows_its_evidence_as_text():
    name = "</td><b>"
    gates = {name: "OR(a, b)"}
    data = {"inputs": ["a", "b"], "outputs": [name], "gates": gates, "spec": {name: "a ^ b"}}
    shown = markup(circuitnn.verify(circuitnn.from_dict(data)))
    assert {"✗ failed", "Inputs: a = 1, b = 1", f"Expected: {name} = 0"} <= set(shown.itertext())
    assert cells(shown)[1] == [name, "1.5", "1"]
