"""Files that a release wrote must open in every later one. Add a folder for each release, and edit none."""

from pathlib import Path

import pytest

import circuitnn

STORED = Path(__file__).parent / "stored"
HALF_ADDER = {"inputs": ["a", "carry in"], "outputs": {"s": 2}, "spec": {"s": "a + `carry in`"}}
TOGGLE = {"inputs": ["t"], "outputs": ["q"], "state": ["q"], "initial": {"q": 1}, "next": {"q": "q != t"}}


def each_file(*patterns):
    paths = sorted(path for pattern in patterns for path in STORED.glob(pattern) if path.is_file())
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(STORED)))


@each_file("*/*")
def test_ports_and_function_survive(path):
    assert circuitnn.verify(path, against=HALF_ADDER).status == "proved"


@each_file("*/clocked/*")
def test_state_and_its_start_survive(path):
    assert circuitnn.verify(path, against=TOGGLE).status == "proved"


@each_file("*/signed/*")
def test_signs_survive(path):
    circuit = circuitnn.explain(path).circuit
    assert [circuit(x=x)["y"] for x in range(-4, 4)] == [4, 3, 2, 1, 0, -1, -2, -3]


@each_file("*/classifier/*")
def test_features_and_labels_survive(path, tmp_path):
    (tmp_path / "pets.csv").write_text("coat,weight,kind\nplain,7,dog\nplain,6.5,cat\nstriped,9,cat\n")
    assert circuitnn.score(path, tmp_path / "pets.csv").accuracy == 1


@each_file("*/*.yaml", "*/clocked/*.yaml")
def test_a_files_own_checks_survive(path):
    assert circuitnn.verify(path).status == "proved"
