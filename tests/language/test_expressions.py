"""Expressions, against Python's own integers."""

import itertools
import random

import pytest

import circuitnn
from circuitnn import CircuitError

pytestmark = pytest.mark.filterwarnings("ignore::circuitnn.CircuitWarning")

WIDTHS = {"a": 3, "b": 2, "s": 1}
ROWS = [dict(zip(WIDTHS, row, strict=True)) for row in itertools.product(range(8), range(4), range(2))]


def circuit_of(text, width=1, inputs=WIDTHS):
    return circuitnn.from_dict({"inputs": inputs, "outputs": {"y": width}, "gates": {"y": text}})


def random_word(rng, depth):
    """Something with a width: our text, Python's text, and that width."""
    if depth == 0 or rng.random() < 0.3:
        name = rng.choice(list(WIDTHS))
        return name, name, WIDTHS[name]
    kind = rng.choice(["~", "bitwise", "slice", "bit"])
    if kind == "~":
        ours, python, width = random_word(rng, depth - 1)
        return f"(~{ours})", f"({2**width - 1} - {python})", width
    if kind == "bitwise":
        op, left, right = rng.choice("&^|"), random_word(rng, depth - 1), random_word(rng, depth - 1)
        return f"({left[0]} {op} {right[0]})", f"({left[1]} {op} {right[1]})", max(left[2], right[2])
    if kind == "slice":
        (ours, python), low, width = random_number(rng, depth - 1), rng.randrange(4), rng.randint(1, 5)
        return f"({ours})[{low + width - 1}:{low}]", f"(({python} >> {low}) % {2**width})", width
    return (*random_bit(rng, depth - 1), 1)


def random_bit(rng, depth):
    kind = rng.choice(["compare", "decimal", "gate", "word", "not"]) if depth else "input"
    if kind == "input":
        return rng.choice([("s", "s"), ("a[2]", "(a >> 2)"), ("b[0]", "(b % 2)")])
    if kind in ("compare", "decimal"):
        op = rng.choice(["==", "!=", "<", "<=", ">", ">="])
        left, right = random_number(rng, depth - 1), random_number(rng, depth - 1)
        if kind == "decimal":
            return f"(0.1*{left[0]} + 0.2 {op} 0.3*{right[0]})", f"int({left[1]} + 2 {op} 3*{right[1]})"
        return f"({left[0]} {op} {right[0]})", f"int({left[1]} {op} {right[1]})"
    (x, px), (y, py), (z, pz) = (random_bit(rng, depth - 1) for _ in range(3))
    if kind == "not":
        return f"(not {x})", f"(1 - {px})"
    if kind == "word":
        word, op = rng.choice([("and", "&"), ("OR", "|"), ("Xor", "^")])
        return f"({x} {word} {y})", f"({px} {op} {py})"
    return rng.choice(
        [
            (f"MAJ({x}, {y}, {z})", f"int({px} + {py} + {pz} > 1)"),
            (f"xnor({x}, {y}, {z})", f"(1 ^ {px} ^ {py} ^ {pz})"),
            (f"Nand({x}, {y})", f"(1 - {px} * {py})"),
            (f"NOR({x}, {y})", f"(1 - ({px} | {py}))"),
            (f"INH({x}, {y})", f"int({px} > {py})"),
            (f"IMPLY({x}, {y})", f"int({px} <= {py})"),
        ]
    )


def random_number(rng, depth):
    kind = rng.choice(["binary", "binary", "constant", "neg", "if", "signed", "count", "word", "literal"])
    if kind == "literal":
        value = rng.randrange(12)
        return rng.choice([str(value), hex(value), bin(value)]), str(value)
    if depth == 0 or kind == "word":
        return random_word(rng, depth)[:2]
    if kind in ("signed", "count"):
        ours, python, width = random_word(rng, depth - 1)
        if kind == "count":
            return f"popcount({ours})", f"({python}).bit_count()"
        return f"signed({ours})", f"(({python} + {2 ** (width - 1)}) % {2**width} - {2 ** (width - 1)})"
    left, right = random_number(rng, depth - 1), random_number(rng, depth - 1)
    if kind == "neg":
        return tuple(f"(-{side})" for side in left)
    if kind == "constant":
        tail = rng.choice(["<< 2", ">> 1", ">> 3", ">> 40", "% 8", "% 2", "% 1"])
        return tuple(f"({side} {tail})" for side in left)
    if kind == "if":
        sides = zip(left, random_bit(rng, depth - 1), right, strict=True)
        return tuple(f"({then} if {condition} else {otherwise})" for then, condition, otherwise in sides)
    op = rng.choice("++--**&^|")
    return tuple(f"({x} {op} {y})" for x, y in zip(left, right, strict=True))


@pytest.mark.parametrize("seed", range(150))
def test_random_expressions_agree_with_python(seed):
    ours, python = random_number(random.Random(seed), 3)
    circuit = circuitnn.from_dict(
        {
            "inputs": WIDTHS,
            "outputs": {"direct": 20, "named": 20},
            "gates": {"direct": f"({ours})[19:0]", "named": "inner % 0x100000", "inner": ours},
            "spec": {"direct": f"({ours}) % 0x100000", "named": f"({ours})[19:0]"},
        }
    )
    code = compile(python, "oracle", "eval")
    for row in ROWS:
        wanted = eval(code, dict(row)) % 2**20
        assert circuit(row) == {"direct": wanted, "named": wanted}, (ours, row)
    assert circuitnn.verify(circuit).status == "proved"


@pytest.mark.parametrize(
    "text", ["a + b * 2 << 1", "a | b ^ a & 5", "a - b - s + 4", "a >> 1 + 1", "a if s else b + 1", "-a % 8"]
)
def test_precedence_is_pythons(text):
    circuit = circuit_of(text, 8)
    assert [circuit(row)["y"] for row in ROWS] == [eval(text, dict(row)) for row in ROWS]


def test_an_inequality_is_one_perceptron_with_the_weights_as_written():
    [gate] = circuit_of("0.1*p + 0.2*q > 0.3", inputs=["p", "q"]).gates
    assert [str(weight) for weight in gate.perceptron.written_weights] == ["1/10", "1/5"]
    assert not gate.perceptron.fires([1, 1])


def test_xor_is_the_textbook_three_gates():
    assert len(circuit_of("XOR(p, q)", inputs=["p", "q"]).gates) == 3


def test_long_flat_chains_are_fine():
    circuit = circuit_of(" | ".join(f"x[{index}]" for index in range(3000)), inputs={"x": 3000})
    assert (circuit(x=0), circuit(x=1 << 2999)) == ({"y": 0}, {"y": 1})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a == 0 & s", "needs brackets"),
        ("not s & s", "needs brackets"),
        ("a < b < s", "chain of comparisons"),
        ("s*s + s", "write | in place of +"),
        ("a - 8", "ranges from -8 to -1"),
        ("~(a + b)", "needs a width"),
        ("a % b", "positive constant"),
        ("a << b - 1", "cannot be negative"),
        ("0.5 * s", "decimal"),
        ("a[3]", "no bit 3"),
        ("a[0:2]", "Write [2:0]"),
        ("a and b", "single bit"),
        ("NOT(a)", "takes 1 input, not 3"),
        ("ADN(s, s)", "Did you mean 'AND'?"),
        ("s && s", "Write: s and s"),
        ("(s | s", "Close the bracket"),
        ("__import__('os')", "unexpected"),
        ("(" * 201 + "s" + ")" * 201, "limit of 200"),
        ("~" * 5000 + "s", "limit of 200"),
        ("s > 1e401", "±400"),
        ("s > " + "9" * 401, "limit of 400"),
        ("s << 65537", "limit of 65,536"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_are_explained(text, words):
    with pytest.raises(CircuitError) as raised:
        circuit_of(text)
    assert words in str(raised.value)


def test_a_huge_multiplier_is_refused_before_it_is_built():
    with pytest.raises(CircuitError, match="limit of 5,000,000"):
        circuit_of("a * b", 60000, {"a": 30000, "b": 30000})
