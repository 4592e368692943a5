"""The limit is so short that it has always passed, so what is tested is the work done, not the clock."""

import pytest

import circuitnn
from circuitnn.model.perceptron import Perceptron

PORTS = "inputs: {a: 128, b: 128}\noutputs: [y]\n"
FILES = {
    "plain.yaml": PORTS + "gates:\n  y: a[0]",
    "spec.yaml": PORTS + "gates:\n  y: a[0]\nspec: {y: a * b > 12345}",
    "gates.yaml": PORTS + "gates: {y: a * b > 12345}\nreference: plain.yaml",
    "reference.yaml": PORTS + "gates:\n  y: a[0]\nreference: gates.yaml",
    "assume.yaml": PORTS + "gates:\n  y: a[0]\nspec: {y: 0}\nassume: a * b > 12345",
    "product.v": "module m(input [127:0] a, b, output y); assign y = a * b > 12345; endmodule",
}


@pytest.fixture
def gates_built(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    built, at_least = [], Perceptron.at_least
    monkeypatch.setattr(Perceptron, "at_least", lambda *given: built.append(1) or at_least(*given))
    return built


@pytest.mark.parametrize(
    "command",
    [
        *(f"verify {name}.yaml" for name in ("spec", "gates", "reference", "assume")),
        "verify product.v --against plain.yaml",
        "verify plain.yaml --against spec.yaml",
        "verify plain.yaml --against product.v",
        "run spec.yaml",
    ],
)
def test_the_limit_covers_reading(command, gates_built, cli):
    status, out, err = cli(*command.split(), "--timeout", "1e-9")
    assert status == 3 and "out of time, while reading" in out + err
    assert len(gates_built) < 128 * 128 / 4


def test_a_key_that_takes_too_long_to_read_gives_a_verdict(gates_built):
    verdict = circuitnn.verify("plain.yaml", "spec.yaml", timeout=1e-9)
    assert (verdict.status, verdict.message) == ("undecided", "out of time, while reading the key")
