import csv
import hashlib
import io
import json

import pytest


def test_the_overview_has_table_verdict_and_network(cli, circuits):
    status, out, err = cli("run", circuits / "xor3.yaml")
    lines = out.splitlines()
    assert (status, err, lines[0]) == (0, "", "a b c | y")
    assert lines[1:9] == [f"{n >> 2} {n >> 1 & 1} {n & 1} | {n.bit_count() % 2}" for n in range(8)]
    assert lines[10].startswith("proved") and lines[11] == "network 3-3-2-2-1 (4 layers, 8 neurons)"


def test_csv_counts_upward_with_the_first_port_most_significant(cli, circuits):
    _, out, _ = cli("run", circuits / "adder4.yaml", "--format", "csv")
    assert out.splitlines() == ["a,b,s", *(f"{a},{b},{a + b}" for a in range(16) for b in range(16))]


@pytest.mark.parametrize("value", ["1010", "10", "0xA", "0b1010"])
def test_bus_values(cli, circuits, value):
    assert cli("run", circuits / "adder4.yaml", f"a={value}", "b=1")[1] == "s = 11  (0x0b)\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a=010", "b=1"], "leading zero"),
        (["a=16", "b=1"], "does not fit"),
        (["a=1"], "no value is given for b"),
        (["a=1", "bb=1"], "Did you mean 'b'?"),
        (["a=1", "a=2"], "twice"),
        (["a"], "name=value"),
        (["a=1", "b=1", "--random", "3"], "two ways"),
    ],
)
def test_bad_values(cli, circuits, arguments, words):
    status, out, err = cli("run", circuits / "adder4.yaml", *arguments)
    assert (status, out) == (2, "") and words in err


def test_a_trace_shows_exact_sums(cli, circuits):
    _, out, _ = cli("run", circuits / "xor.yaml", "x1=1", "x2=1", "--trace")
    assert " ".join(out.splitlines()[0].split()) == "s1 -0.5*x1(1) - 0.5*x2(1) + 0.7 = -0.3 -> 0"
    [row] = json.loads(cli("run", circuits / "xor.yaml", "x1=1", "x2=1", "--trace", "--format", "json")[1])[
        "rows"
    ]
    assert [step["exact_sum"] for step in row["trace"]] == ["-0.3", "0.7", "-0.2"]


def test_the_sigmoid_view_gives_the_textbook_values(cli, circuits):
    _, out, _ = cli("run", circuits / "xor_sigmoid.yaml", "--activation", "sigmoid")
    assert [line.split()[-1] for line in out.splitlines()[1:5]] == ["0.0072", "0.9924", "0.9924", "0.0072"]
    assert (
        cli("run", circuits / "or.yaml", "x1=0.2", "x2=0.4", "--activation", "sigmoid")[1] == "y = 0.5000\n"
    )


def test_vectors_match_columns_by_name(cli, circuits, tmp_path):
    (tmp_path / "in.csv").write_text("id;b;a\r\n1;3;0x4\r\n2;15;15\r\n")
    status, out, err = cli(
        "run", circuits / "adder4.yaml", "--vectors", tmp_path / "in.csv", "--format", "csv"
    )
    assert (status, out) == (0, "a,b,s\n4,3,7\n15,15,30\n") and "id" in err


def test_wide_circuits_show_a_labelled_sample(cli, tmp_path):
    (tmp_path / "wide.yaml").write_text("inputs: {a: 70, b: 70}\noutputs: {s: 71}\ngates: {s: a + b}")
    assert "sample" in cli("run", tmp_path / "wide.yaml")[1].splitlines()[0]
    report = json.loads(cli("run", tmp_path / "wide.yaml", "--format", "json")[1])
    assert report["sample"] and report["verdict"] is None
    assert all(sum(row["inputs"].values()) == row["outputs"]["s"] for row in report["rows"])
    rows = list(
        csv.reader(io.StringIO(cli("run", tmp_path / "wide.yaml", "--random", 20_001, "--format", "csv")[1]))
    )
    assert len({row[0] for row in rows}) == 20_002
    assert all(int(a) + int(b) == int(s) for a, b, s in rows[1:])
    assert cli("run", tmp_path / "wide.yaml", "--all")[0] == 2


def test_a_network_runs(cli, circuits, tmp_path):
    cli("compile", circuits / "adder4.yaml", "-o", tmp_path / "adder.npz", "--activation", "sigmoid")
    status, out, err = cli("run", tmp_path / "adder.npz", "--format", "csv")
    assert (status, out) == cli("run", circuits / "adder4.yaml", "--format", "csv")[:2]
    assert "input levels 0,1" in err


def test_a_spec_is_refused(cli, tmp_path):
    (tmp_path / "spec.yaml").write_text("inputs: [a]\noutputs: [y]\nspec: {y: ~a}")
    for command in ("run", "verify", "info", "compile"):
        status, _, err = cli(command, tmp_path / "spec.yaml")
        assert status == 2 and "no 'gates'" in err


@pytest.mark.slow
def test_sha256_hashes_abc(cli, corpus):
    block = b"abc\x80".ljust(63, b"\0") + bytes([24])
    state = "6a09e667bb67ae853c6ef372a54ff53a510e527f9b05688c1f83d9ab5be0cd19"
    _, out, _ = cli("run", corpus / "crypto/sha256.aig", f"block=0x{block.hex()}", f"state=0x{state}")
    assert hashlib.sha256(b"abc").hexdigest() in out
