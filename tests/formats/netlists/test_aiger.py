import tracemalloc

import pytest
from format_checks import columns, read, refusal, written


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("aag 0 0 0 0 0\n", {}),
        ("aag 0 0 0 2 0\n0\n1", {"po0": "0", "po1": "1"}),
        ("aag 1 1 0 2 0\n2\n2\n3\n", {"po0": "01", "po1": "10"}),
        ("aag 9 2 0 1 3\n8\n2\n18\n18 7 5\n6 8 2\n4 9 3\no0 odd one\nc\nnotes", {"odd one": "0110"}),
        ("aag 3 2 0 1 1 0 0 0 0\n2\n4\n6\n6 2 5\n", {"po0": "0010"}),
        ("aag 3 2 0 0 1 1\n2\n4\n7\n6 2 4\nb0 broken\n", {"broken": "1110"}),
        ("aag 3 1 0 2 2\n2\n4\n6\n4 3 1\n6 2 0\n", {"po0": "10", "po1": "00"}),
        ("aag 3 2 0 3 1\n2\n4\n7\n6\n7\n6 2 4\n", {"po0": "1110", "po1": "0001", "po2": "1110"}),
        (b"aig 3 2 0 1 1\n6\n\x01\x03i0 a\ni1 b\no0 y\nc\n\xff\x00", {"y": "0010"}),
        (b"aag 1 1 0 1 0\n2\n3\nc\nby Ren\xe9\n", {"po0": "10"}),
        ("aag 1 1 0 3 0\n2\n2\n3\n3\ni0 a\no0 a\no1 a\no2 a\n", {"a": "01", "a2": "10", "a3": "10"}),
    ],
)
def test_forms(content, expected):
    assert columns(read("t.aig", content)) == expected


def test_inversions_cost_no_gates():
    circuit = read("t.aag", "aag 5 2 0 1 3\n2\n4\n11\n6 2 5\n8 3 4\n10 7 9\n")
    assert (len(circuit.gates), columns(circuit)) == (3, {"po0": "0110"})


def test_differences_of_several_bytes():
    circuit = read("t.aig", b"aig 20001 20000 0 1 1\n40002\n\x02\xbe\xb8\x02")
    assert circuit.gates[0].inputs == ("pi19999", "pi00000")
    assert b"\n40002\n\x02\xbe\xb8\x02i0 " in written(circuit, "t.aig")


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("aag 3 2 1 1 0\n2\n4\n6 2 4\n6\n", 4, "reset value"),
        (b"aig 3 2 1 1 0\n2 4\n6\n", 2, "reset value"),
        ("aag 1 1 0 0 0 0 1\n2\n2\n", 1, "constraints"),
        ("hello", 1, "not an AIGER header"),
        ("aag 3 2 0 1 1\n2\n4\n6\n", 4, "ends where an AND"),
        ("aag 3 2 0 1 1\n2\n4\n6\n6 2 9\n", 5, "past the header"),
        ("aag 4 2 0 1 1\n2\n4\n6\n6 2 8\n", 5, "literal 8 is never defined"),
        ("aag 3 2 0 1 1\n2\n4\n4\n4 2 2\n", 5, "defined twice"),
        ("aag 3 1 0 1 2\n2\n4\n4 6 2\n6 4 2\n", 4, "cycle"),
        ("aag 3 2 0 1 0\n2\n4\n2\n6 2 4\n", 5, "does not name"),
        (b"aig 3 2 0 1 1\n6\n\x01", None, "does not hold 1 AND"),
        (b"aig 3 2 0 1 1\n6\n\x07\x00", None, "not valid"),
    ],
)
def test_errors(content, line, words):
    found, message = refusal("t.aig", content)
    assert (found, words in message) == (line, True)


@pytest.mark.parametrize(
    "header",
    [
        "aig 1000000000 0 0 1 1000000000",
        "aag 1000000000 1 0 1 0",
        "aig 1000000000 1000000000 0 1 0",
        "aig 4000000 0 0 1 4000000",
        "aag 4000000 4000000 0 1 0",
        "aig 4000000 4000000 0 1 0",
        "aig 1 1 0 1000000000 0",
    ],
)
def test_a_header_that_claims_too_much_is_refused_before_allocating(header):
    refusal("t.aig", "warm up")
    tracemalloc.start()
    try:
        line, _ = refusal("t.aig", header + "\n2\n")
        assert (line, tracemalloc.get_traced_memory()[1] < 100_000) == (1, True)
    finally:
        tracemalloc.stop()
