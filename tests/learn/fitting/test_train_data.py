"""`train DATA` and `train FILE --data`, as a user runs them."""

import json

import numpy as np
import pytest

import circuitnn

PETS = (
    "weight,coat,kind\n3.9,striped,cat\n4.4,plain,cat\n?,striped,cat\n7.5,plain,dog\n24,,dog\n31,plain,dog\n"
)
MINE = """\
# My own shape.
inputs: [a, b, c]
outputs: [y, echo]
gates:
  echo: NOT(c)
  h: {inputs: [a, b], width: 2, train: true}
  z: {inputs: [h], train: true}
  both: {inputs: [z, c], train: AND}
  y: NOT(both)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pets.csv").write_text(PETS)
    return tmp_path


def test_contradictory_and_unlabelled_rows(cli, folder):
    (folder / "noisy.csv").write_text(PETS + "31,plain,dog\n31,plain,cat\n5,plain,\n")
    arguments = "train noisy.csv --label Kind --test pets.csv --hidden 0 -o out.yaml --format json"
    status, text, notes = cli(*arguments.split())
    report = json.loads(text)
    assert (status, report["accuracy"], report["test_accuracy"], report["gates"]) == (0, 7 / 8, 1, 1)
    assert "1 row with no label" in notes
    assert json.loads(cli("score", "out.yaml", "noisy.csv", "--format", "json")[1])["accuracy"] == 7 / 8


def test_report_claims_no_proof(cli):
    status, text, _ = cli("train", "pets.csv", "--label", "kind")
    assert status == 0
    assert "accuracy 100.00%: 6 of 6 rows" in text
    assert "prove" not in text


@pytest.mark.parametrize(
    ("labels", "port", "named"),
    [([2, 9, 2], "y[3:0]", None), ([-1, 1, 1], "y", ("-1", "1")), ([0, 0, 0], "y", None)],
)
def test_the_port_holds_whole_labels(labels, port, named):
    X = np.array([[0.5], [1.5], [2.5]])
    result = circuitnn.train((X, labels), "out.yaml")
    circuit = circuitnn.load("out.yaml")
    assert (str(circuit.outputs), circuit.outputs.labels.get("y")) == (port, named)
    assert result.accuracy == circuitnn.score(circuit, (X, labels)).accuracy == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "--label"),
        ("--label knd", "'kind'"),
        ("--label kind --hidden 4,x", "--hidden cannot be"),
        ("--label kind --hidden 4,0", "hidden layers cannot be"),
        ("--label kind --max-weight 0", "from 1 up"),
        ("--label kind --optimizer sgd", "does not apply"),
        ("--label kind,coat,weight", "no column to learn from"),
        ("--label kind --test absent.csv", "absent.csv"),
        ("--label kind -o pets.csv", "pets.csv"),
    ],
)
def test_bad_usage(cli, folder, arguments, words):
    status, _, message = cli("train", "pets.csv", *arguments.split())
    assert status == 2
    assert words in message
    assert (folder / "pets.csv").read_text() == PETS


@pytest.mark.slow
def test_own_circuit(cli, folder):
    rows = [(a, b, c, 1 - ((a ^ b) & c), 1 - c) for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    lines = [",".join(map(str, row)) for row in [*rows * 3, (0, 0, 1, 0, 0)]]
    (folder / "rows.csv").write_text("\n".join(["a,b,c,y,echo", *lines]))
    (folder / "mine.yaml").write_text(MINE)
    status, text, _ = cli("train", "mine.yaml", "--data", "rows.csv", "-o", "mine.yaml", "--plot", "plot.svg")
    assert (status, "24 of 25 rows" in text) == (0, True)
    assert (folder / "mine.yaml").read_text().startswith("# My own shape.")
    assert "<svg" in (folder / "plot.svg").read_text()
    circuit = circuitnn.load("mine.yaml")
    assert [circuit(a=a, b=b, c=c)["y"] for a, b, c, *_ in rows] == [row[3] for row in rows]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "least", "most_gates"), [("ex30", 1, 1), ("ex60", 0.93, 20_000)])
def test_contest_functions(corpus, name, least, most_gates):
    result = circuitnn.train(corpus / f"data/{name}.train.pla", test=corpus / f"data/{name}.test.pla")
    assert result.test_accuracy >= least
    assert result.gates <= most_gates
