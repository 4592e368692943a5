"""Tables as checks: what is left out of one never ends in a proof."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from format_checks import read, refusal

import circuitnn
from circuitnn import CircuitError

AND = "inputs: [a, b]\noutputs: [y]\ngates: {y: 'AND(a, b)'}\n"
HALF = "a,b,|,y\n0,0,|,0\n1,1,|,1\n"
LABELLED = "op,a,b,|,y,why\nnone,0,0,|,0,\nright,0,1,|,0,see 2\nleft,1,0,|,0,-\nboth,1,1,|,1,the only 1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("and.yaml", AND)


def write(name, text):
    Path(name).write_text(text)
    return name


def status(circuit, key=None, **options):
    try:
        return circuitnn.verify(circuit, key, **options).status
    except CircuitError:
        return "error"


def with_column(name, cells, where):
    """The table of AND, with one more column."""
    rows = [["a", "b", "|", "y"], *([a, b, "|", min(a, b)] for a, b in itertools.product("01", repeat=2))]
    for row, cell in zip(rows, [name, *cells.split()], strict=True):
        row.insert({"first": 0, "input": 2}.get(where, 4), cell)
        if where == "unmarked":
            row.remove("|")
    return write("key.csv", "".join(",".join(row) + "\n" for row in rows))


@pytest.mark.parametrize(
    "command", ["run", "explain", "info", "synth -o s.yaml", "convert -o c.blif", "compile -o n.npz"]
)
def test_every_command_names_the_labels_that_it_leaves_out(command, cli):
    name, *rest = command.split()
    code, _, notes = cli(name, write("t.csv", LABELLED), *rest)
    assert (code, "left out: op, why" in notes) == (0, True)
    if name in ("synth", "convert"):
        assert status(rest[1], "and.yaml") == "proved"


def test_labels_are_named_wherever_a_table_is_verified():
    write("t.csv", LABELLED)
    checks = [("t.csv", "and.yaml"), ("and.yaml", "t.csv"), (write("r.yaml", AND + "reference: t.csv"), None)]
    for circuit, key in checks:
        verdict = circuitnn.verify(circuit, key)
        assert (verdict.status, "op, why" in verdict.notes[-1]) == ("proved", True)


@pytest.mark.parametrize(
    ("name", "cells", "where", "expected"),
    [
        ("n", "1 2 3 4", "first", "proved"),
        ("test", "10 20 40 30", "first", "proved"),
        ("#", "4 3 2 1", "output", "proved"),
        ("date", "2024-01-05 2024-01-06 - -", "output", "proved"),
        ("count", "0 1 2 3", "output", "error"),
        ("index", "0 1 2 3", "output", "error"),
        ("carry", "0 0 tbd tbd", "output", "error"),
        ("carry", "no no no yes", "output", "error"),
        ("carry", "x x x x", "output", "error"),
        ("code[7:0]", "aa bb cc dd", "output", "error"),
        ("sum", "0 1 1 2", "unmarked", "passed"),
        ("count", "0 1 2 3", "unmarked", "passed"),
        ("enable", "1 1 0 1", "input", "passed"),
    ],
)
def test_a_circuit_that_drops_a_port_is_not_proved(name, cells, where, expected):
    assert status("and.yaml", with_column(name, cells, where)) == expected


def test_a_column_that_nothing_checks_outlives_a_rewrite_of_the_file():
    own = write("own.yaml", f"{AND}truth_table: {with_column('carry', '0 0 0 1', 'output')}")
    circuitnn.save(circuitnn.load(own), "again.yaml")
    assert (status(own), status("again.yaml")) == ("passed", "passed")


def test_a_bad_cell_does_not_make_its_column_a_remark():
    assert refusal("t.csv", "a,b,|,y\n0,0,|,0\n0,one,|,1\n1,one,|,1\n")[0] == 3
    assert refusal("t.csv", "a,b[1:0],c,|,y\n0,0,01,|,0\n0,1,1O,|,1\n")[0] == 2
    assert "empty" in refusal("t.csv", "a,|,y,z\n0,|,0,\n")[1]
    assert read("t.csv", "a,|,y,Notes\n0,|,0,\n").ignored_columns == ("Notes",)


def test_bars_under_an_empty_heading_make_no_zeros():
    assert status("and.yaml", write("key.csv", HALF.replace("|", "", 1))) == "passed"


def test_short_rows_do_not_make_the_last_column_a_remark():
    assert "3 cells" in refusal("t.txt", "a b | y z\n0 0 | 1\n")[1]
    assert "no rows" in refusal("t.csv", "a,b,|,y\n")[1]


def test_outputs_are_found_in_another_letter_case():
    assert read("t.csv", "A,Sum\n0,1\n", output_names=("sum",)).outputs.names == ("Sum",)
    assert read("t.csv", "sum,Sum\n0,1\n", output_names=("sum",)).outputs.names == ("sum",)
    assert "no column named" in refusal("t.csv", "SUM,Sum\n0,1\n", output_names=("sum",))[1]


def test_a_decimal_bus_takes_the_width_of_its_port():
    adder = "inputs: {a: 2, b: 2}\noutputs: {s: 3}\nspec: {s: a + b}\n"
    circuitnn.save(circuitnn.synthesize(write("spec.yaml", adder)), "adder.blif")
    rows = "".join(f"{a},{b},{a + b}\n" for a in range(4) for b in range(4))
    assert status(write("named.csv", "a,b,s\n" + rows), "spec.yaml") == "proved"
    assert status("adder.blif", write("other.csv", "p,q,total\n" + rows), match="position") == "proved"
    assert status("adder.blif", write("bad.csv", "p,q,total\n1,2,4\n"), match="position") == "failed"


@pytest.mark.parametrize("header", ["x1,x2,class", "p,q,winner"])
def test_a_network_with_no_names_gives_its_class_column_a_width(header):
    np.savez("net.npz", W0=np.array([[0.0, 0.0], [2, 2], [4, 4]]), b0=np.array([0.0, -1, -4]))
    key = write("key.csv", f"{header}\n0,0,0\n0,1,1\n1,0,1\n1,1,2\n")
    assert status("net.npz", key, read="argmax", activations=["linear"]) == "proved"


@pytest.mark.parametrize("suffix", [".pla", ".yaml", ".csv", ".md", ".txt", ".cmp", ".xlsx"])
def test_rows_that_were_not_given_stay_so(suffix):
    circuitnn.save(circuitnn.load(write("half.csv", HALF)), f"key{suffix}")
    assert status("and.yaml", f"key{suffix}") == "passed"
    if suffix != ".yaml":
        for field in ("truth_table", "reference"):
            assert status(write("own.yaml", f"{AND}{field}: key{suffix}")) == "passed"
        assert status(f"key{suffix}", "and.yaml") == "passed"
        circuitnn.save(circuitnn.load(f"key{suffix}"), "back.csv")
        assert Path("back.csv").read_text() == HALF


@pytest.mark.parametrize("suffix", [".blif", ".v", ".bench", ".aig", ".th", ".npz"])
def test_a_format_that_cannot_leave_rows_out_is_refused_until_the_hint_is_followed(suffix):
    with pytest.raises(CircuitError, match="leaves out 2 rows: a=0 b=1; a=1 b=0"):
        circuitnn.save(circuitnn.load(write("half.csv", HALF)), f"key{suffix}")
    assert not Path(f"key{suffix}").exists()
    circuitnn.save(circuitnn.load(write("whole.csv", HALF + "x,x,|,x\n")), f"key{suffix}")
    assert Path(f"key{suffix}").exists()


@pytest.mark.parametrize("command", ["synth", "explain"])
def test_a_circuit_made_from_some_rows_keeps_them_as_its_check(command, cli):
    assert "leaves out 2 rows" in cli(command, write("half.csv", HALF), "-o", "made.yaml")[2]
    assert status("and.yaml", "made.yaml") == "passed"
    assert "say more than their truth_table" in cli("convert", "made.yaml", "-o", "made.bench")[2]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (".ilb b a\n.ob y\n11 1\n", "proved"),
        ("11 1\n", "proved"),
        ("1- 1\n", "failed"),
        ("1- 1\n10 -\n", "proved"),
        (".type f\n11 1\n00 -\n", "proved"),
        (".type r\n0- 0\n-0 0\n", "proved"),
        (".type fr\n11 1\n00 0\n", "proved"),
        (".type fr\n11 4\n10 3\n", "proved"),
        (".type fr\n11 3\n00 0\n", "failed"),
        (".type fdr\n11 1\n00 0\n", "passed"),
    ],
)
def test_a_pla_means_the_same_as_a_truth_table_and_as_a_key(rows, expected):
    write("key.pla", f".i 2\n.o 1\n{rows}.e\n")
    assert status(write("own.yaml", AND + "truth_table: key.pla")) == expected
    assert status("and.yaml", "key.pla", match="position") == expected


def test_the_compare_files_of_nand2tetris():
    text = "|  in  |load| out  |\n|   -1 |  0 |******|\n|    5 |  1 |   -8 |\n"
    ports = circuitnn.from_dict({"inputs": {"in": 4, "load": 1}, "outputs": {"out": 4}, "spec": {"out": "0"}})
    table = read("t.cmp", text, inputs=ports.inputs, outputs=ports.outputs)
    assert table.input_bits.tolist() == [[1, 1, 1, 1, 0], [1, 0, 1, 0, 1]]
    assert table.output_bits.tolist() == [[2, 2, 2, 2], [0, 0, 0, 1]]
