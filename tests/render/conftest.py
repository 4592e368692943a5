import pytest

from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.perceptron import Perceptron

AWKWARD_NAMES = [
    "</script><b>",
    'a"b',
    "<!--",
    "back\\slash\\N\\",
    "x &amp; y & z",
    "{{ a }}|{b}",
    "${x} 'q' `t`",
    "größe→日本",
    "]]>",
    "9876543210001",
]


@pytest.fixture
def awkward():
    """Every awkward name is an input, a gate and an output; each gate inverts its input."""
    builder = CircuitBuilder()
    for name in AWKWARD_NAMES:
        builder.add_input(f"in {name}")
        builder.add_gate(name, [f"in {name}"], Perceptron((-2,), 1))
        builder.add_output(name)
    return builder.build("</title><i>")


@pytest.fixture
def half_trained(tmp_path):
    """A file whose taught gate fails, so that the other one is never trained."""
    gates = "  g: {inputs: [a, b], train: XOR}\n  y: {inputs: [g, a], train: true}\n"
    (tmp_path / "half.yaml").write_text(f"inputs: [a, b]\noutputs: [y]\ngates:\n{gates}spec: {{y: a | b}}\n")
    return tmp_path / "half.yaml"
