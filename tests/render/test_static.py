import base64
import html
import io
import json
import os
import subprocess
import sys
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest
from PIL import Image
from random_circuits import random_circuit

import circuitnn
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.standard_gates import standard_gate
from circuitnn.render.text import short_number

SVG = "{http://www.w3.org/2000/svg}"


def parts(data, kind):
    return [g for g in ElementTree.fromstring(data).iter(f"{SVG}g") if g.get("class") == kind]


def labels(data, kind="node"):
    """The lines of text in each node or cluster of an SVG."""
    return [[text.text for text in part.iter(f"{SVG}text")] for part in parts(data, kind)]


def chain(length):
    builder = CircuitBuilder()
    builder.add_input("g0")
    builder.add_input("x")
    for index in range(length):
        builder.add_gate(f"g{index + 1}", [f"g{index}", "x"], standard_gate("NAND", 2))
    builder.add_output(f"g{length}")
    return builder.build()


def test_gates_show_name_function_and_bias_from_left_to_right(circuits):
    data = circuitnn.draw(circuits / "xor.yaml").data
    shown = labels(data)
    assert ["s1", "NAND", "bias +0.7"] in shown
    assert (shown.count(["−0.5"]), shown.count(["+0.5"])) == (2, 4)
    left = {
        tuple(text): float(part.find(f"{SVG}text").get("x"))
        for text, part in zip(shown, parts(data, "node"), strict=True)
    }
    assert left["x1",] < left["s2", "OR", "bias −0.3"] < left["y", "AND", "bias −0.7"] < left["y",]


def test_dot_has_an_edge_a_wire_that_shows_sign_and_size(circuits):
    graph = pygraphviz.AGraph(string=circuitnn.draw(circuits / "full_adder.yaml", format="dot").data.decode())
    assert (graph.number_of_nodes(), graph.number_of_edges()) == (7, 9)
    [minus_two] = [edge.attr for edge in graph.edges() if "−2" in edge.attr["label"]]
    plus_one = next(edge.attr for edge in graph.edges() if "+1" in edge.attr["label"])
    assert (minus_two["style"], plus_one["style"]) == ("dashed", "solid")
    assert float(minus_two["penwidth"]) > float(plus_one["penwidth"])


def test_values_light_the_active_wires(cli, circuits, tmp_path):
    assert cli("draw", circuits / "xor.yaml", "x1=1", "x2=0", "-o", tmp_path / "lit.svg")[::2] == (0, "")
    data = (tmp_path / "lit.svg").read_bytes()
    assert ["y", "AND", "bias −0.7", "Σ 0.3 → 1"] in labels(data)
    badges = (part for text, part in zip(labels(data), parts(data, "node"), strict=True) if "0.5" in text[0])
    assert sum(badge.find(f"{SVG}path").get("fill") != "#ffffff" for badge in badges) == 4


def test_sub_circuits_are_boxes(circuits):
    titles = labels(circuitnn.draw(circuits / "adder4.yaml").data, "cluster")
    assert sorted(filter(None, titles)) == [[f"bit{index}: fa"] for index in range(4)]


def test_a_network_has_layers_and_muted_pass_throughs(circuits, tmp_path):
    circuitnn.save(circuitnn.compile(circuitnn.load(circuits / "full_adder.yaml")), tmp_path / "net.npz")
    data = circuitnn.draw(tmp_path / "net.npz", values={"a": 1, "b": 1, "cin": 0}).data
    assert ["layer 2"] in labels(data)
    assert ["cout", "MAJ", "bias −1.5", "Σ 0.5 → 1"] in labels(data)
    nodes = zip(labels(data), parts(data, "node"), strict=True)
    muted = [text for text, part in nodes if part.find(f"{SVG}path[@stroke-dasharray]") is not None]
    assert sorted(muted) == [["a"], ["b"], ["cin"], ["cout"]]


def test_a_foreign_network_is_read_as_the_options_say(cli, tmp_path):
    np.savez(tmp_path / "net.npz", W0=[[2.0, 0.5]], b0=[-0.25])
    arguments = "draw", tmp_path / "net.npz", "-o", tmp_path / "net.svg"
    assert cli(*arguments)[0] == 0
    names = circuitnn.load(tmp_path / "net.npz").inputs.names
    values = f"{names[0]}=1", f"{names[1]}=0"
    assert "--activations" in cli(*arguments, *values)[2]
    assert cli(*arguments, *values, "--activations", "relu", "--input-levels=-1,1")[0] == 0
    assert "Σ 1.25 → 1.25" in (tmp_path / "net.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("seed", range(8))
def test_every_wire_of_a_random_circuit_is_drawn(seed):
    circuit = random_circuit(seed)
    wires = sum(len(gate.inputs) for gate in circuit.gates)
    assert len(parts(circuitnn.draw(circuit).data, "edge")) == 2 * wires + circuit.outputs.width


@pytest.mark.parametrize("way", ["svg", "network", "dot"])
def test_names_stay_text(awkward, way):
    data = circuitnn.draw(awkward, network=way == "network", format="dot" if way == "dot" else "svg").data
    if way == "dot":
        data = pygraphviz.AGraph(string=data.decode()).draw(format="svg", prog="dot")
    texts = {text.text for text in ElementTree.fromstring(data).iter(f"{SVG}text")}
    assert texts >= {awkward.name, *awkward.inputs.names, *awkward.outputs.names}


def test_control_characters_are_spelt_out():
    builder = CircuitBuilder()
    builder.add_input("a\x01\nb")
    builder.add_output("a\x01\nb")
    assert ["a\\x01\\nb"] in labels(circuitnn.draw(builder.build()).data)


@pytest.mark.slow
def test_png_needs_no_graphviz_program_and_prints_no_warning(circuits, tmp_path):
    code = "import circuitnn, sys; circuitnn.draw(*sys.argv[1:])"
    command = [sys.executable, "-c", code, circuits / "xor.yaml", tmp_path / "xor.PNG"]
    done = subprocess.run(command, capture_output=True, env={**os.environ, "PATH": ""}, check=True)
    assert done.stderr == b""
    image = Image.open(tmp_path / "xor.PNG")
    assert image.width > image.height > 400


def test_a_large_circuit_shows_a_part_and_says_so(cli, tmp_path):
    (tmp_path / "adder.yaml").write_text("inputs: {a: 64, b: 64}\noutputs: {s: 65}\ngates: {s: a + b}")
    arguments = "draw", tmp_path / "adder.yaml", "-o", tmp_path / "part.svg"
    status, out, err = cli(*arguments)
    assert status == 0
    assert "the cone of s[" in out
    assert "--cone" in err
    status, out, err = cli(*arguments, "--cone", "s[1]", "a=3", "b=3", "--format", "json")
    assert (json.loads(out)["shows"], err) == ("the cone of s[1]: 3 of 128 gates", "")
    assert ["s[1]", " = 1"] in labels((tmp_path / "part.svg").read_bytes())


@pytest.mark.slow
def test_a_deep_circuit_shows_its_last_levels_and_a_large_network_its_layers():
    circuit = chain(25_000)
    assert circuitnn.draw(circuit).note == "the last 30 levels of g25000: 30 of 25,000 gates"
    assert circuitnn.draw(circuit, cone="g7", depth=2).note == "the last 2 levels of g7: 2 of 25,000 gates"
    with pytest.raises(circuitnn.CircuitError, match=r"Use a depth of \d+ or less"):
        circuitnn.draw(circuit, depth=1000)
    assert ["…", "194 more layers"] in labels(circuitnn.draw(chain(200), network=True).data)


def test_dense_wires_lose_their_numbers():
    data = circuitnn.draw(circuitnn.loads("inputs: {a: 64}\noutputs: [y]\ngates: {y: AND(a)}")).data
    assert (len(parts(data, "node")), len(parts(data, "edge"))) == (66, 65)


def test_a_gate_too_wide_to_draw_is_refused():
    with pytest.raises(circuitnn.CircuitError, match="too many for a picture"):
        circuitnn.draw(circuitnn.loads("inputs: {a: 500}\noutputs: [y]\ngates: {y: AND(a)}"))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("x.pdf", [], "'.pdf' is not a picture format"),
        ("x.svg", ["x1=1"], "no value is given for x2"),
        ("x.html", ["x1=1", "x2=2"], "input 'x2'"),
        ("x.svg", ["--cone", "s11"], "Did you mean 's1'?"),
        ("x.svg", ["--depth", "0"], "1 or more"),
        ("x.svg", ["--network", "--cone", "y"], "takes no cone"),
        ("missing/x.svg", [], "cannot write this"),
    ],
)
def test_bad_usage_writes_nothing(cli, circuits, tmp_path, name, arguments, message):
    status, _, err = cli("draw", circuits / "xor.yaml", "-o", tmp_path / name, *arguments)
    assert status == 2
    assert message in err
    assert list(tmp_path.iterdir()) == []


def test_failed_training_still_gets_its_page(cli, tmp_path):
    (tmp_path / "one.yaml").write_text(
        "inputs: [a, b]\noutputs: [y]\ngates: {y: {inputs: [a, b], train: XOR}}"
    )
    assert cli("draw", tmp_path / "one.yaml", "-o", tmp_path / "one.html")[0] == 1
    assert (
        '"epoch"'
        in (tmp_path / "one.html").read_text(encoding="utf-8").partition('id="data"')[2].split("\n")[0]
    )


def test_gates_left_untrained_say_so_in_a_picture_and_in_the_terminal(cli, half_trained, tmp_path):
    status, _, err = cli("draw", half_trained, "-o", tmp_path / "half.svg")
    assert status == 1
    assert "Left untrained: y." in err
    data = (tmp_path / "half.svg").read_bytes()
    assert ["y", "untrained", "bias 0"] in labels(data)
    assert b"training failed; left untrained: y" in data
    assert ["y", "untrained"] in map(str.split, cli("train", half_trained)[1].splitlines())
    assert json.loads(cli("train", half_trained, "--format", "json")[1])["untrained"] == ["y"]
    assert "no best weights" in cli("train", half_trained, "-o", tmp_path / "best.yaml", "--keep-best")[2]
    assert not (tmp_path / "best.yaml").exists()


def test_without_the_extra_draw_says_how_to_install_it_and_notebooks_get_text(monkeypatch, circuits):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    circuit = circuitnn.load(circuits / "xor.yaml")
    with pytest.raises(circuitnn.CircuitError, match=r"pip install .*\[draw\]"):
        circuitnn.draw(circuit)
    [(kind, text)] = circuit._repr_mimebundle_().items()
    assert (kind, text.splitlines()[0]) == ("text/plain", repr(circuit))


def test_pictures_show_themselves_in_notebooks(circuits):
    png, page = (circuitnn.draw(circuits / "xor.yaml", format=format) for format in ("png", "html"))
    assert Image.open(io.BytesIO(base64.b64decode(png._repr_mimebundle_()["image/png"]))).format == "PNG"
    frame = page._repr_mimebundle_()["text/html"]
    assert html.unescape(frame.partition('srcdoc="')[2].partition('"')[0]) == page.data.decode()


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (Fraction(-7, 10), "−0.7"),
        (Fraction(1, 3), "≈0.333"),
        (Fraction(65536), "65536"),
        (Fraction(2**40), "≈1.1e12"),
        (Fraction(1, 10**400), "1e-400"),
        (0.10000000149, "0.1"),
        (-0.0, "0"),
    ],
)
def test_short_numbers(number, text):
    assert short_number(number) == text
