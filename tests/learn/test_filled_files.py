import re

import pytest
import yaml

import circuitnn
from circuitnn.model.errors import CircuitError

HEAD = "# Top, with ünïcödé 😀\ninputs: [a, b]\noutputs: [y]\n"
TAIL = "spec: {y: a ^ b}  # the end"
FLOW = "gates:\n  h: {inputs: [a, b], width: 2, train: true}  # a layer\n  y: {inputs: [h], train: true}\n"
STYLES = {
    "flow": FLOW,
    "block": """gates:
    h:   # the layer
        width: 2  # two will do
        # about the inputs
        inputs:
          - a   # first
          - b
        train: true  # learn
        activation: tanh

    # the output
    y:
        train: yes
        inputs: [h]
        activation: sigmoid  # as usual
""",
    "all flow": """gates: {h: {activation: tanh, width: 2, train: true, inputs: [a, b]},
  "y": {inputs: [h], train: true}}
""",
    "one unit": FLOW.replace("width: 2", "width: 1").replace("[h]", "[h, a, b]"),
    "flow over lines": """gates:
  h: {inputs: [a, b],  # one, two
      width: 2,  # three
      train: true,  # four
      activation: tanh  # five
  }
  y: {inputs: [h], train: true}
""",
    "aliases": """gates:
  p: &unit {inputs: &both [a, b], train: &yes true}  # first
  q: *unit  # second
  h: {inputs: *both, width: &two 2, train: *yes}
  y: {inputs: [p, q, h], train: *yes}
training: {seed: *two}
""",
    "merges": """gates:
  p: &unit
    inputs: [a, b]
    train: true
  h:
    <<: *unit  # as above
    width: 2
  q: {<<: *unit, train: NAND}
  y: {<<: *unit, inputs: [p, q, h]}
""",
    "functions": """gates:
  é: {inputs: [a, b], train: "~(a & b)"}  # 😀 nand
  or_:
    train: >
      a | b
    inputs: [a, b]  # or
  y: AND(é, or_)
""",
    "slices": FLOW.replace("[h]", '["h[1]", "h[2]"]').replace(" h:", " h[2:1]:"),
    "odd names": FLOW.replace("[h]", '["`my: layer`"]').replace(" h:", ' "my: layer":'),
}


def filled(folder, data, name="out.yaml"):
    (folder / "in.yaml").write_bytes(data)
    result = circuitnn.train(folder / "in.yaml", folder / name)
    loaded = circuitnn.load(folder / name)
    assert loaded.untrained is None
    assert set(loaded.gates) == set(result.circuit.gates)
    assert circuitnn.verify(loaded).status == "proved"
    return (folder / name).read_bytes()


def shape(text):
    return re.sub(r"(?<![\w\[])-?\d+(\.\d+)?|-?\d+\.\d+", "N", text)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.filterwarnings("ignore::circuitnn.CircuitWarning")
def test_comments_and_other_sections_are_kept(tmp_path, style):
    text = HEAD + STYLES[style] + TAIL
    written = filled(tmp_path, text.encode()).decode()
    assert written.startswith(HEAD)
    assert written.endswith(TAIL)
    assert re.findall("#.*", written) == re.findall("#.*", text)
    assert not re.search(r" $|\d\.\d{4}", written, re.MULTILINE)
    for gate in yaml.safe_load(written)["gates"].values():
        assert isinstance(gate, str) or gate.keys() == {"inputs", "weights", "bias"}


def test_a_layer_becomes_one_entry_a_unit_in_its_own_style(tmp_path):
    block = (
        "gates:\n  h:\n    inputs: [a, b]\n    width: 2\n    train: true\n  y: {inputs: [h], train: true}\n"
    )
    unit = "    inputs: [a, b]\n    weights: [N, N]\n    bias: N\n"
    output = "  y: {inputs: [h], weights: [N, N], bias: N}\n"
    written = filled(tmp_path, (HEAD + block + TAIL).encode()).decode()
    assert shape(written) == f"{HEAD}gates:\n  h[0]:\n{unit}  h[1]:\n{unit}{output}{TAIL}"
    unit = "{inputs: [a, b], weights: [N, N], bias: N}"
    written = filled(tmp_path, (HEAD + FLOW + TAIL).encode()).decode()
    assert shape(written) == f"{HEAD}gates:\n  h[0]: {unit}  # a layer\n  h[1]: {unit}\n{output}{TAIL}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("style", ["flow", "block"])
def test_encoding_and_line_ends_are_kept(tmp_path, encoding, line_end, style):
    text = HEAD + STYLES[style] + TAIL
    plain = filled(tmp_path, text.encode()).decode()
    saved = text.replace("\n", line_end).encode(encoding)
    assert filled(tmp_path, saved) == plain.replace("\n", line_end).encode(encoding)


@pytest.mark.parametrize(
    "text",
    [
        "---\n" + HEAD + TAIL + "\n" + FLOW.rstrip(),
        HEAD
        + TAIL
        + "\ngates:\n  y: {inputs: [h], train: true}\n"
        + "  h:\n    inputs: [a, b]\n    train: true\n    width: 2",
        HEAD + FLOW.replace("\n  ", "\n\t").replace("gates", "Gates").replace("width", "Width") + TAIL,
    ],
)
def test_other_ways_to_type_a_file(tmp_path, text):
    assert re.findall("#.*", filled(tmp_path, text.encode()).decode()) == re.findall("#.*", text)


def test_paths_still_resolve_from_another_folder(tmp_path):
    home = tmp_path / "my work"
    (tmp_path / "out" / "deep").mkdir(parents=True)
    home.mkdir()
    (home / "xor.yaml").write_text("inputs: [a, b]\noutputs: [y]\ngates: {y: a ^ b}\n")
    (home / "rows.csv").write_text("a,b,y\n0,0,0\n0,1,1\n")
    links = "uses: {other: &path xor.yaml}  # kept\nreference: *path\ntruth_table: 'rows.csv'\n"
    written = filled(home, (HEAD + FLOW + links).encode(), "../out/deep/out.yaml").decode()
    assert "# kept" in written
    assert yaml.safe_load(written)["truth_table"] == "../../my work/rows.csv"
    assert filled(home, (HEAD + FLOW + links).encode()).decode().endswith(links)
    with pytest.raises(CircuitError, match="is an input"):
        circuitnn.train(home / "in.yaml", home / "xor.yaml")
    assert (home / "xor.yaml").read_text().endswith("{y: a ^ b}\n")


def test_a_file_is_filled_in_place(tmp_path):
    assert b"# a layer" in filled(tmp_path, (HEAD + FLOW + TAIL).encode(), "in.yaml")


@pytest.mark.parametrize("name", ["out.yaml", "out.blif", "out.aig"])
def test_python_data_is_written_as_a_circuit(tmp_path, xor, name):
    circuitnn.train(xor, tmp_path / name)
    assert [circuitnn.load(tmp_path / name)(a=a, b=b)["y"] for a in (0, 1) for b in (0, 1)] == [0, 1, 1, 0]
