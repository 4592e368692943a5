"""Signed ports print and accept negative numbers, wherever a value is shown or given."""

import json
import subprocess

import pytest

import circuitnn
from circuitnn import CircuitError

TEXT = """\
inputs: {a: signed(3), b: 2, c: signed(1)}
outputs: {d: signed(5)}
gates:
  d: a - b + c
spec:
  d: a - b + c
"""
ROWS = [(a, b, c, a - b + c) for a in (0, 1, 2, 3, -4, -3, -2, -1) for b in range(4) for c in (0, -1)]
CSV = "a,b,c,d\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "sub.yaml").write_text(TEXT)
    return tmp_path / "sub.yaml"


def test_python_gives_and_takes_negative_numbers(file):
    circuit = circuitnn.load(file)
    assert all(circuit(a=a, b=b, c=c) == {"d": d} for a, b, c, d in ROWS)
    assert circuitnn.verify(circuit).status == "proved"
    with pytest.raises(CircuitError, match="from -4 to 3"):
        circuit(a=4, b=0, c=0)


@pytest.mark.parametrize("value", ["-3", "101", "0b101", "0x5", "-0x3"])
def test_a_value_on_the_command_line(cli, file, value):
    assert cli("run", file, f"a={value}", "b=3", "c=-1")[1] == "d = -7  (0x19)\n"


def test_rows_as_text_csv_and_json(cli, file):
    assert cli("run", file, "--format", "csv")[1] == CSV
    lines = cli("run", file)[1].splitlines()
    assert (lines[0], lines[64]) == (" a b  c |   d", "-1 3 -1 |  -5")
    rows = json.loads(cli("run", file, "--format", "json")[1])["rows"]
    assert [(*row["inputs"].values(), row["outputs"]["d"]) for row in rows] == ROWS
    assert "signed a[2:0], b[1:0], signed c" in cli("info", file)[1]


@pytest.mark.parametrize("spelling", ["{}", "{}.0", "{:.18e}", "{:+}"])
def test_vectors_and_tables_are_read_by_the_ports(cli, file, tmp_path, spelling):
    rows = [f"{spelling.format(a)},{b},{c},{spelling.format(d)}" for a, b, c, d in ROWS]
    (tmp_path / "t.csv").write_text("\n".join(["a,b,c,d", *rows]))
    assert cli("run", file, "--vectors", tmp_path / "t.csv", "--format", "csv")[1] == CSV
    assert circuitnn.verify(file, against=tmp_path / "t.csv").status == "proved"


@pytest.mark.parametrize(
    ("row", "words"),
    [("4,0,0,4", "does not fit"), ("0,0,0,25", "does not fit"), ("0,-2,0,2", "has no sign")],
)
def test_a_number_outside_the_range_is_refused(file, tmp_path, row, words):
    (tmp_path / "t.csv").write_text(f"a,b,c,d\n{row}\n")
    with pytest.raises(CircuitError, match=words):
        circuitnn.verify(file, against=tmp_path / "t.csv")


def test_a_table_in_the_file_survives_saving(tmp_path):
    ports = "inputs: {a: signed(2)}\noutputs: {y: signed(2)}\ngates: {y: ~a}\n"
    circuit = circuitnn.loads(ports + "truth_table: [[-2, 1], [-1, 0], [0, -1], [1, 0b-0]]")
    circuitnn.save(circuit, tmp_path / "again.yaml")
    tables = circuit.spec.table, circuitnn.load(tmp_path / "again.yaml").spec.table
    assert [table.output_bits.tolist() for table in tables] == [[[1, 0], [0, 0], [1, 1], [0, 2]]] * 2
    assert circuitnn.verify(tmp_path / "again.yaml").status == "proved"


def test_a_counterexample_has_signs(cli, file):
    file.write_text(TEXT.replace("d: a - b + c", "d: max(a - b + c, -7)", 1))
    verdict = circuitnn.verify(file)
    assert (verdict.counterexample, verdict.expected) == ({"a": -4, "b": 3, "c": -1}, {"d": -8})
    assert "a=-4 b=3 c=-1" in cli("verify", file)[1]


@pytest.mark.parametrize("suffix", ["yaml", "v", "csv", "tsv", "md", "xlsx", "npz", "safetensors", "onnx"])
def test_formats_keep_the_sign(cli, file, tmp_path, suffix):
    copy = tmp_path / f"copy.{suffix}"
    command = "compile" if suffix in ("npz", "safetensors", "onnx") else "convert"
    assert cli(command, file, "-o", copy)[0] == 0
    assert cli("run", copy, "--format", "csv")[1] == CSV
    assert circuitnn.verify(copy, against=file).status == "proved"
    assert circuitnn.verify(file, against=copy).status == "proved"


@pytest.mark.parametrize("suffix", ["aig", "blif", "txt", "cmp"])
def test_other_formats_keep_the_bits(cli, file, tmp_path, suffix):
    assert cli("convert", file, "-o", tmp_path / f"copy.{suffix}")[0] == 0
    assert circuitnn.verify(file, against=tmp_path / f"copy.{suffix}").status == "proved"


def test_rebuilt_circuits_keep_the_sign():
    circuit = circuitnn.from_dict(
        {"inputs": {"a": "signed(2)"}, "outputs": {"y": "signed(3)"}, "gates": {"y": "-a"}}
    )
    for rebuilt in (
        circuitnn.synthesize(circuit),
        circuitnn.explain(circuit).circuit,
        circuitnn.explain(circuit.truth_table()).circuit,
        circuitnn.explain(circuitnn.compile(circuit, optimize=True)).circuit,
        circuitnn.from_graph(circuit.graph.copy()),
    ):
        assert [rebuilt(a=a)["y"] for a in range(-2, 2)] == [2, 1, 0, -1]


def test_a_sub_circuit_gives_and_takes_signed_values(file):
    gates = {"u": "sub(x, 1, -1)", "y": "u * sub(-2, 0, 0).d + u.d"}
    ports = {"inputs": {"x": "signed(2)"}, "outputs": {"y": "signed(12)"}}
    circuit = circuitnn.from_dict({"uses": {"sub": str(file)}, **ports, "gates": gates})
    assert [circuit(x=x)["y"] for x in range(-2, 2)] == [2 - x for x in range(-2, 2)]


@pytest.mark.parametrize("width", [2, 4, 7, 10, 64, 65, 5000])
def test_the_ends_of_any_width_are_printed_and_read(tmp_path, width):
    signed, half = f"signed({width})", 1 << width - 1
    rows = [[value, ~value] for value in (-half, -1, 0, half - 1)]
    data = {"inputs": {"a": signed}, "outputs": {"y": signed}, "gates": {"y": "~a"}}
    table = circuitnn.from_dict({**data, "truth_table": [[*map(str, row)] for row in rows]}).spec.table
    circuitnn.save(table, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines()[1:] == [f"{a},|,{y}" for a, y in rows]


def test_icarus_reads_the_verilog(file, tmp_path, oracle):
    circuitnn.save(circuitnn.load(file), tmp_path / "sub.v")
    bench = (
        "module bench; wire signed [7:0] d; sub u(3'b101, 2'd3, 1'b1, d); initial #1 $display(\"%0d\", d);"
    )
    (tmp_path / "bench.v").write_text(bench + " endmodule\n")
    subprocess.run([oracle("iverilog"), "bench.v", "sub.v"], cwd=tmp_path, check=True, capture_output=True)
    assert subprocess.check_output([oracle("vvp"), "a.out"], cwd=tmp_path, text=True).strip() == "-7"


@pytest.mark.parametrize("width", ["signed", "signed 4", "unsigned(4)", "int(4)"])
def test_other_spellings_of_a_sign_are_explained(width):
    with pytest.raises(CircuitError, match=r"Write a: signed\(8\)"):
        circuitnn.from_dict({"inputs": {"a": width}, "outputs": ["y"], "gates": {"y": "0"}})


@pytest.mark.parametrize(("name", "width"), [("a", 130), ("table", 4), ("x y", 4), ("table", 1)])
def test_verilog_keeps_the_sign_of_a_wide_or_oddly_named_bus(name, width, tmp_path):
    ports = {"inputs": {name: f"signed({width})"}, "outputs": {"y": f"signed({width})"}}
    circuitnn.save(circuitnn.from_dict(ports | {"gates": {"y": f"`{name}`"}}), tmp_path / "wide.v")
    assert circuitnn.load(tmp_path / "wide.v")({name: -1}) == {"y": -1}
