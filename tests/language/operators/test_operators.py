"""The word operators on signed and unsigned ports: gates, then the interpreter, against Python's integers."""

import itertools
import operator
import random
from typing import NamedTuple

import pytest

import circuitnn
from circuitnn import CircuitError, Simulator
from circuitnn.language.interpreter import evaluate, numbers_of
from circuitnn.language.parser import parse_expression

pytestmark = pytest.mark.filterwarnings("ignore::circuitnn.CircuitWarning")

INPUTS = {"a": 3, "d": "signed(3)", "n": 2}
ROWS = list(itertools.product(range(8), (0, 1, 2, 3, -4, -3, -2, -1), range(4)))
BINARY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "^": operator.xor}
BINARY |= {"|": operator.or_, "<": operator.lt, "==": operator.eq}


class Term(NamedTuple):
    """Our text, its value on each row, and its width if it is a bus."""

    text: str
    values: list[int]
    width: int | None = None


def combined(text, function, *terms, width=None):
    return Term(
        text, [int(function(*row)) for row in zip(*(term.values for term in terms), strict=True)], width
    )


def port(name):
    return Term(name, [row[list(INPUTS).index(name)] for row in ROWS], 2 if name == "n" else 3)


def bus(rng, depth):
    kind = rng.choice(["port", "slice", "concat", "repeat", "index", "signed", "~"]) if depth else "port"
    if kind == "port":
        return port(rng.choice("adn"))
    if kind == "slice":
        x, low, width = number(rng, depth - 1), rng.randrange(3), rng.randint(1, 4)
        return combined(
            f"({x.text})[{low + width - 1}:{low}]", lambda v: (v >> low) % 2**width, x, width=width
        )
    x = bus(rng, depth - 1)
    size = 2**x.width
    if kind == "concat":
        literal = rng.choice([Term("0b010", [2] * len(ROWS), 3), Term("1", [1] * len(ROWS), 1)])
        y = rng.choice([bus(rng, depth - 1), literal])
        join = lambda high, low: (high % size << y.width) + low % 2**y.width  # noqa: E731
        return combined(f"concat({x.text}, {y.text})", join, x, y, width=x.width + y.width)
    if kind == "repeat":
        return combined(f"repeat({x.text}, 2)", lambda v: v % size * (size + 1), x, width=2 * x.width)
    if kind == "index":
        i = amount(rng, depth - 1)
        return combined(
            f"({x.text})[{i.text} + n]", lambda v, i, n: v % size >> i + n & 1, x, i, port("n"), width=1
        )
    if kind == "signed":
        return combined(f"signed({x.text})", lambda v: (v + size // 2) % size - size // 2, x, width=x.width)
    return combined(
        f"(~signed({x.text}))", lambda v: size // 2 - 1 - (v + size // 2) % size, x, width=x.width
    )


def amount(rng, depth):
    """Something small that is not negative."""
    x = number(rng, depth)
    return rng.choice(
        [
            port("n"),
            port("a"),
            combined(f"({x.text} % 5)", lambda v: v % 5, x),
            combined(f"min(abs({x.text}), 6)", lambda v: min(abs(v), 6), x),
            combined("(n + 2)", lambda v: v + 2, port("n")),
        ]
    )


def number(rng, depth):
    kind = rng.choice(["bus", "literal", "binary", "binary", "shift", "divide", "extreme", "abs", "mux"])
    if kind == "literal":
        value = rng.randint(-9, 9)
        return Term(f"({value})", [value] * len(ROWS))
    if not depth or kind == "bus":
        return bus(rng, depth)
    x, y, z = (number(rng, depth - 1) for _ in range(3))
    if kind == "binary":
        op = rng.choice(list(BINARY))
        return combined(f"({x.text} {op} {y.text})", BINARY[op], x, y)
    if kind == "shift":
        by, (op, shift) = (
            amount(rng, depth - 1),
            rng.choice([("<<", operator.lshift), (">>", operator.rshift)]),
        )
        return combined(f"({x.text} {op} {by.text})", shift, x, by)
    if kind == "divide":
        k, (op, divide) = (
            rng.choice([1, 3, 4, 6, 7, 10, 19, 100]),
            rng.choice([("//", operator.floordiv), ("%", operator.mod)]),
        )
        return combined(f"({x.text} {op} {k})", lambda v: divide(v, k), x)
    if kind == "abs":
        return combined(f"abs({x.text})", abs, x)
    terms = [x, y, z][: rng.randint(2, 3)]
    texts = ", ".join(term.text for term in terms)
    if kind == "extreme":
        pick = rng.choice([min, max])
        return combined(f"{pick.__name__}({texts})", pick, *terms)
    by = amount(rng, depth - 1)
    return combined(f"MUX({by.text}, {texts})", lambda i, *vs: vs[i] if i < len(vs) else 0, by, *terms)


def check_against_python(seed, depth):
    term = number(random.Random(seed), depth)
    circuit = circuitnn.from_dict(
        {
            "inputs": INPUTS,
            "outputs": {"whole": "signed(200)", "named": "signed(200)", "low": 4},
            "gates": {"whole": term.text, "inner": term.text, "named": "inner", "low": f"({term.text})[3:0]"},
        }
    )
    results = map(circuit.outputs.gather, Simulator(circuit).run(circuit.inputs.counting_rows()))
    expression = parse_expression(term.text)
    for row, value, result in zip(ROWS, term.values, results, strict=True):
        assert result == {"whole": value, "named": value, "low": value % 16}, (term.text, row)
        known = numbers_of(circuit.inputs, dict(zip(INPUTS, row, strict=True)))
        assert evaluate(expression.root, known).value == value, (term.text, row)


@pytest.mark.parametrize("seed", range(25))
def test_generated_expressions_agree_with_python(seed):
    check_against_python(seed, 2)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 200))
def test_deeper_expressions_agree_with_python(seed):
    check_against_python(seed, 3)


def test_a_wide_shift_builds_only_the_bits_that_are_read():
    gates = {"y": "(a << b)[31:0]"}
    circuit = circuitnn.from_dict({"inputs": {"a": 32, "b": 32}, "outputs": {"y": 32}, "gates": gates})
    assert len(circuit.gates) < 400
    assert [circuit(a=3, b=b)["y"] for b in (0, 31, 32, 2**31)] == [3, 2**31, 0, 0]


@pytest.fixture
def half_adder():
    gates = {"sum": "a ^ b", "carry": "a & b"}
    return circuitnn.from_dict({"inputs": ["a", "b"], "outputs": list(gates), "gates": gates})


def test_an_output_is_picked_from_a_call(half_adder):
    data = {"uses": {"ha": half_adder}, "inputs": {"x": 2}, "outputs": {"y": 2}}
    circuit = circuitnn.from_dict(
        {**data, "gates": {"y": "concat(ha(x[0], x[1]).carry, ha(x[0], x[1]).sum)"}}
    )
    assert [circuit(x=x)["y"] for x in range(4)] == [0, 1, 1, 2]
    with pytest.raises(CircuitError, match="Did you mean 'sum'"):
        circuitnn.from_dict({**data, "gates": {"y": "ha(x[0], x[1]).summ"}})


@pytest.mark.parametrize("name", ["mux", "MUX", "min", "max", "abs", "concat", "repeat", "signed"])
def test_a_files_own_names_win_over_built_ins(name):
    part = circuitnn.from_dict({"inputs": ["a", "b"], "outputs": ["y"], "gates": {"y": "INH(a, b)"}})
    ports = {"inputs": ["p", "q"], "outputs": ["y"]}
    called = circuitnn.from_dict({**ports, "uses": {name: part}, "gates": {"y": f"{name}(p, q) | 0"}})
    signal = circuitnn.from_dict({**ports, "gates": {name: "INH(p, q)", "y": f"{name} | 0"}})
    for circuit in (called, signal):
        assert [circuit(p=p, q=q)["y"] for p in (0, 1) for q in (0, 1)] == [0, 0, 1, 0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a >> d", "cannot be negative"),
        ("a[d]", "cannot be negative"),
        ("a // 0", "positive constant"),
        ("a // n", "positive constant"),
        ("concat(a + 1, n)", "needs a width"),
        ("concat(5, n)", "needs a width"),
        ("repeat(a, n)", "constant count"),
        ("repeat(a, 100000)", "limit of 65,536"),
        ("MUX(n, a)", "3 inputs or more"),
        ("a[n + 1:n]", "(a >> i)[3:0]"),
        ("d", "signed(3)"),
    ],
)
def test_mistakes_are_explained(text, words):
    with pytest.raises(CircuitError) as raised:
        circuitnn.from_dict({"inputs": INPUTS, "outputs": {"y": 8}, "gates": {"y": text}})
    assert words in str(raised.value)
