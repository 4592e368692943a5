import pytest
from format_checks import columns, read, refusal, written

from circuitnn.model.errors import CircuitError

SIZES = ".i 2\n.o 2\n"
ROWS = "11 1-\n01 -0\n00 01\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SIZES + ROWS, ("0-01", "100-")),
        (SIZES + ".type f\n" + ROWS, ("0001", "1000")),
        (SIZES + ".type fd\n" + ROWS + ".e", ("0-01", "100-")),
        (SIZES + ".type fr\n" + ROWS, ("0--1", "10--")),
        (SIZES + ".type fdr\n" + ROWS + "10 00\n.end", ("0-01", "100-")),
        (SIZES + ".type fr\n11 43\n0- 34\n", ("00-1", "11-0")),
        (SIZES + ".type r\n" + ROWS, ("0111", "1011")),
        (SIZES + "12 1~\n20 ~2\n", ("0011", "-0-0")),
        (SIZES + "1- 10\n11 -0\n", ("001-", "0000")),
        (SIZES + "1-|10\n-1 | 01", ("0011", "0101")),
        (SIZES + "1\n- 1\n0\n- 1 0 1", ("0011", "0101")),
        ("my title\n" + SIZES + "11 10# first\n00\t01 # second", ("0001", "1000")),
        ("7 segment decoder\n" + SIZES + "11 10", ("0001", "0000")),
        (SIZES + ".p 9\n11 11\n.e", ("0001", "0001")),
        (SIZES + ".p 0\n", ("0000", "0000")),
        ("11 10\n00 01\n", ("0001", "1000")),
    ],
)
def test_forms(text, expected):
    assert tuple(columns(read("t.pla", text)).values()) == expected


def test_ports_past_the_last_name_get_their_own():
    circuit = read("t.pla", ".i 2\n.o 3\n.ilb v[1] v[0]\n.ob z1\n10 101\n")
    assert circuit(v=2) == {"z1": 1, "z1_2": 0, "z2": 1}


def test_outputs_share_cubes():
    assert len(read("t.pla", ".i 3\n.o 2\n11- 11\n-11 11\n1-1 10\n").gates) == 5


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (SIZES + "11 1\n00 01\n", 3, "not a row for 2 inputs and 2 outputs"),
        (SIZES + "11 10\n00 0", 4, "not a row"),
        (SIZES + "11 10\n1y 01\n", 4, "not a row"),
        (SIZES + ".p 3\n11 10\n", 3, "ends after 1 row of 3"),
        (SIZES + ".type fr\n1- 10\n00 11\n-1 00\n", 6, "contradicts line 4"),
        (SIZES + ".type esop\n", 3, "cannot understand"),
        (SIZES + ".ilb a b c\n11 11", 3, "3 names for 2 columns"),
        (SIZES + ".ilb a a\n11 11", 3, "defined twice"),
        (SIZES + ".ilb a b\n.ob a y\n11 11", None, "differs from the input"),
        (SIZES + ".phase 01\n", 3, "complements"),
        (SIZES + "11 11\n.e\n00 11", 5, "after .e"),
        (".mv 3 1 4 2\n", 1, "multiple-valued"),
        (".i 1000000000\n.o 1\n.e", 1, "past the limit"),
    ],
)
def test_errors(text, line, words):
    found, message = refusal("t.pla", text)
    assert (found, words in message) == (line, True)


@pytest.mark.parametrize("kind", ["f", "fd", "fr"])
def test_dont_cares_are_written_back(kind):
    circuit = read("t.pla", f"{SIZES}.type {kind}\n{ROWS}")
    assert columns(read("t.pla", written(circuit, "t.pla"))) == columns(circuit)


def chain(kind, width):
    ports = "".join(f"INPUT(x{index})\n" for index in range(width)) + f"OUTPUT(g{width - 1})\ng0 = BUF(x0)\n"
    return read("t.bench", ports + "".join(f"g{i} = {kind}(g{i - 1}, x{i})\n" for i in range(1, width)))


def test_a_deep_circuit_of_many_inputs_flattens_if_its_cover_is_small():
    assert written(chain("AND", 300), "t.pla").endswith(b".p 1\n" + b"1" * 300 + b" 1\n.e\n")


def test_a_cover_too_large_is_refused():
    with pytest.raises(CircuitError, match="too large to flatten"):
        written(chain("XOR", 60), "t.pla")
