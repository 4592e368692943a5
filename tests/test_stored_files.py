"""Files that a release wrote must open in every later one. Add a folder for each release, and edit none."""

from pathlib import Path

import pytest

import circuitnn

STORED = Path(__file__).parent / "stored"
HALF_ADDER = {"inputs": ["a", "carry in"], "outputs": {"s": 2}, "spec": {"s": "a + `carry in`"}}


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*")), ids=lambda path: str(path.relative_to(STORED)))
def test_ports_and_function_survive(path):
    assert circuitnn.verify(path, against=HALF_ADDER).status == "proved"
