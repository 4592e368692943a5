import pytest
from format_checks import columns, read, refusal, written

PORTS = "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\n"


@pytest.mark.parametrize(
    ("gate", "expected"),
    [
        ("AND(a, b, c)", "00000001"),
        ("nand(a,b,c)", "11111110"),
        ("Or ( a , b )", "00111111"),
        ("NOR(a, b, c)", "10000000"),
        ("XOR(a, b)", "00111100"),
        ("XOR(a, b, c)", "01101001"),
        ("XNOR(a, b, c)", "10010110"),
        ("XNOR(a)", "11110000"),
        ("XOR(a, a, c)", "01010101"),
        ("AND(a, a)", "00001111"),
        ("BUF(b)", "00110011"),
        ("BUFF(b)", "00110011"),
        ("NOT(c)", "10101010"),
        ("vdd", "11111111"),
        ("gnd", "00000000"),
        ("CONST1()", "11111111"),
        ("LUT 0x2 ( a, b )", "00001100"),
        ("LUT 0xfd (a, b, c)", "11110111"),
    ],
)
def test_gates(gate, expected):
    assert columns(read("t.bench", f"{PORTS}y = {gate}")) == {"y": expected}


def test_digit_names_any_order_and_outputs_that_repeat_or_are_inputs():
    text = "3 = NOT(4) # late\noutput(3)\nOUTPUT(1)\nOUTPUT(3)\n4 = AND(1, 2)\ninput(1)\nINPUT( 2 )\n"
    assert list(columns(read("t.bench", text)).items()) == [("3", "1110"), ("1", "0011")]


def test_the_gates_of_an_xor_take_no_name_from_the_file():
    assert columns(read("t.bench", f"{PORTS}y = XOR(a, y_or)\ny_or = NOT(b)")) == {"y": "11000011"}
    assert "unknown signal 'y_or'" in refusal("t.bench", f"{PORTS}y = XOR(a, b)\nz = NOT(y_or)")[1]


@pytest.mark.parametrize(
    ("lines", "line", "words"),
    [
        ("y = AND(a, q)\nq = LATCH(y)", 6, "level-sensitive"),
        ("y = ANDD(a, b)", 5, "Did you mean 'AND'"),
        ("y = NOT(a, b)", 5, "NOT takes 1 input"),
        ("y = AND()", 5, "no inputs"),
        ("y = AND(a b)", 5, "cannot understand"),
        ("y = AND(a, b) extra", 5, "cannot understand"),
        ("y = AND(a, d)", 5, "unknown signal 'd'"),
        ("y = NOT(a)\ny = NOT(b)", 6, "first on line 5"),
        ("y = NOT(z)\nz = NOT(y)", 5, "y -> z -> y"),
        ("y = LUT 0x1ff (a, b, c)", 5, "does not fit"),
        ("", 4, "never defined"),
    ],
)
def test_errors(lines, line, words):
    found, message = refusal("t.bench", PORTS + lines)
    assert (found, words in message) == (line, True)


@pytest.mark.parametrize("text", ["", " \n", "# only a comment\n", "INPUT(a)\n"])
def test_a_file_without_outputs_is_not_an_empty_circuit(text):
    assert refusal("t.bench", text)[0] is None


def test_named_gates_are_written_as_they_were_read():
    gates = [
        "p = NAND(a, b, c)",
        "q = XOR(p, a)",
        "r = NOR(q, b)",
        "s = XNOR(r, c)",
        "t = NOT(s)",
        "y = OR(t, a)",
    ]
    text = written(read("t.bench", PORTS + "\n".join(gates)), "t.bench").decode()
    assert text.splitlines()[-6:] == gates
