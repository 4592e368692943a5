import pytest
from format_checks import columns, read, refusal, written

PORTS = "Any words at all.\n.model m.th\n.input a b\n.output y\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PORTS + ".threshold a b y\n1 1 2\n.end", "0001"),
        (PORTS + ".threshold a b y\n-1 2 1", "0101"),
        (PORTS + ".threshold a b y\n0.1 0.2 0.3", "0001"),
        (PORTS + ".threshold g y\n1 1\n.threshold a CONST1 g\n-1 1 1", "1100"),
        (".model m\n.inputs a\n.inputs b\n.outputs y\n.threshold CONST1 y\n1 1", "1111"),
        (".title with a dot\n.input a b\n.output y\n.threshold y\n1", "0000"),
    ],
)
def test_a_gate_fires_when_its_sum_is_at_least_the_threshold(text, expected):
    assert columns(read("t.th", text)) == {"y": expected}


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        (".threshold a b y\n1 1", 6, "2 weights and a threshold"),
        (".threshold a b y", 5, "2 weights and a threshold"),
        (".threshold a b y\n1 nan 1", 6, "not a finite number"),
        (".threshold a y\n1 1\n1 1", 7, "cannot understand"),
        (".threshold a y\n1 1\n.end\n.input c", 8, "after .end"),
    ],
)
def test_errors(body, line, words):
    found, message = refusal("t.th", PORTS + body)
    assert (found, words in message) == (line, True)


def test_the_first_gates_are_a_buffer_for_each_output_in_order():
    circuit = read("t.bench", "INPUT(a)\nINPUT(b)\nOUTPUT(z)\nOUTPUT(y)\ny = NAND(a, b)\nz = OR(y, a)")
    assert written(circuit, "t.th").decode().splitlines()[2:] == [
        *(".input a b", ".output z y"),
        *(".threshold z_gate z", "1 1", ".threshold y_gate y", "1 1"),
        *(".threshold a b y_gate", "-1 -1 -1", ".threshold y_gate a z_gate", "1 1 1", ".end"),
    ]
    assert len(read("t.th", written(circuit, "t.th")).gates) == 2
