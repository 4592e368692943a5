"""Hints and warnings. Each is tested by doing what it says."""

import itertools
import re
import warnings

import pytest

import circuitnn
from circuitnn import CircuitError, CircuitWarning

ROWS = [dict(zip("abst", row, strict=True)) for row in itertools.product(range(8), range(8), (0, 1), (0, 1))]


def file_with(definition, width=12):
    return f"inputs: {{a: 3, b: 3, s: 1, t: 1}}\noutputs: {{y: {width}}}\ngates:\n  y: {definition}\n"


def check_means(text, python):
    with warnings.catch_warnings(action="error"):
        circuit = circuitnn.loads(text)
    assert [circuit(row)["y"] for row in ROWS] == [eval(python, dict(row)) for row in ROWS]


def only_warning(text):
    with pytest.warns(CircuitWarning) as caught:
        circuit = circuitnn.loads(text)
    [warning] = caught
    return circuit, warning.message


@pytest.mark.parametrize(
    ("written", "python"),
    [
        ("4'b0011", "3"),
        ("a + 8'hF_f", "a + 255"),
        ("a == 3'd5", "a == 5"),
        ("a + 'd9 + 6'o17", "a + 24"),
        ("a + {a, b}", "9*a + b"),
        ("0 + {2'd1, a[1:0], 1'b0, 4'h2}", "128 + a % 4 * 32 + 2"),
        ("a & {3{s}}", "a * s"),
        ("1 * {{2{s, t}}, a}", "(2*s + t) * 40 + a"),
        ("s ? b : 0", "b * s"),
        ("s?a:b  # choose", "a if s else b"),
        ("s ? a[1:0] : t ? b : 3'd7", "a % 4 if s else b if t else 7"),
        ("s ? t ? a : b : 1", "(a if t else b) if s else 1"),
        ("1 + (a > b ? a : b)", "1 + max(a, b)"),
        ("max(s ? a : 0, t ? b : 1)", "max(a * s, b if t else 1)"),
        ("s && !t || a === b", "s and not t or a == b"),
        ("s & !(t | a[0])", "s and not t and not a % 2"),
        ("s ^ (&a) ^ (~|b)", "s ^ (a == 7) ^ (b == 0)"),
        ("s & ^a[1:0]", "s and a % 4 in (1, 2)"),
        ("a ~^ b", "7 - (a ^ b)"),
        ("($signed(a) >>> 1) + 2", "(a - 8 * (a > 3)) // 2 + 2"),
        ("a[1 +: 2]", "a >> 1"),
        ("a / 3;", "a // 3"),
        ("a when s = '1' else \"101\"", "a if s else 5"),
        ('a(2 downto 1) + x"1F"', "a // 2 + 31"),
        ("(a mod 3) sll 2", "a % 3 * 4"),
        ("a /= b", "a != b"),
        ("a <> b", "a != b"),
        ("&a", "a == 7"),
        ("&a + b", "(a == 7) + b"),
        ("&a ^ s", "(a == 7) ^ s"),
        ("|a", "a > 0"),
        ("a nand b", "7 - (a & b)"),
        ("(s NOR t) xnor s", "(not s and not t) == s"),
        ("s' & (s | t)' | t", "not s or t"),
    ],
)
def test_another_notation_is_respelt(written, python):
    with pytest.raises(CircuitError) as raised:
        circuitnn.loads(file_with(written))
    assert raised.value.place.line == 4
    check_means(file_with(raised.value.hint.partition("Write: ")[2]), python)


@pytest.mark.parametrize(
    "written", ["2'b111", "4'bxx01", "s'b", "s nand t nand s", "s ? a", "a + {}", "s => t", "a $ b"]
)
def test_nothing_is_guessed(written):
    with pytest.raises(CircuitError) as raised:
        circuitnn.loads(file_with(written))
    assert "Write: " not in raised.value.hint


@pytest.mark.parametrize(
    ("written", "as_written", "intended"),
    [
        ("a & s", "a & s", "a * s"),
        ("s & a[2:1]", "a >> 1 & s", "a // 2 * s"),
        ("a ^ s", "a ^ s", "a ^ 7 * s"),
        ("XOR(a, b)", "(a ^ b).bit_count() % 2", "a ^ b"),
        ("nand(a, b)", "a + b < 14", "7 - (a & b)"),
        ("{type: OR, inputs: [a, b]}", "a + b > 0", "a | b"),
        ("AND(a, s)", "a == 7 and s", "a * s"),
    ],
)
def test_a_bus_that_is_taken_for_a_bit(written, as_written, intended):
    circuit, warning = only_warning(file_with(written))
    assert warning.place.line == 4
    assert [circuit(row)["y"] for row in ROWS] == [eval(as_written, dict(row)) for row in ROWS]
    every_bit, one_bit = re.findall(r"write (.+?)\.(?: |$)", warning.hint)
    check_means(file_with(every_bit), intended)
    check_means(file_with(one_bit), as_written)


@pytest.mark.parametrize(
    ("weights", "offset", "words", "intended"),
    [
        ("[1, 1]", "threshold: 2", "can never fire", "s & t"),
        ("[0.1, 0.2]", "bias: -0.3", "can never fire", "s & t"),
        ("[1, 1]", "bias: 1.5", "always fires", "s & t"),
        ("[1, 1]", "bias: 2", "always fires", "s & t"),
        ("[1, 1]", "threshold: -0.5", "always fires", "s | t"),
        ("[-1, -1]", "threshold: 0", "can never fire", "1 - (s | t)"),
    ],
)
def test_a_constant_gate(weights, offset, words, intended):
    def gate(offset):
        return file_with(f"{{inputs: [s, t], weights: {weights}, {offset}}}", 1)

    _, warning = only_warning(gate(offset))
    assert words in warning.cause and warning.place.line == 4
    check_means(gate(re.search(r"'(\w+: \S+)'", warning.hint)[1]), intended)


def test_a_constant_inequality():
    assert only_warning(file_with("s + t > 2"))[1].hint == "Did you mean >=?"
    assert "always fires" in only_warning(file_with("0 <= a"))[1].cause


@pytest.mark.parametrize(
    "written",
    [
        *("a & 1", "(a >> b) & s", "a << 1 | s", "a & b", "XOR(a)", "a[0] & s", "a + b > 13", "1 > 2"),
        "{inputs: [s, t], weights: [0, 0], bias: 1}",
    ],
)
def test_sound_files_get_no_warning(written):
    with warnings.catch_warnings(action="error"):
        assert circuitnn.loads(file_with(written)).outputs.width == 12


def test_a_spec_is_looked_at_too():
    assert only_warning(file_with("a") + "spec:\n  y: a & s\n")[1].place.line == 6


def test_many_warnings_are_cut_short():
    gates = "".join(f"  g{index}: {{inputs: [s], weights: [1], threshold: 1}}\n" for index in range(50))
    with pytest.warns(CircuitWarning) as caught:
        circuitnn.loads(file_with("a") + gates)
    assert len(caught) == 6 and "more warnings" in caught[5].message.cause


@pytest.mark.parametrize(
    "command",
    [
        "run",
        "verify",
        "info",
        "explain",
        "synth -o o.yaml",
        "convert -o o.v",
        "compile -o o.npz",
        "draw -o o.dot",
    ],
)
def test_every_command_prints_it_once(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    gate = "y: {inputs: [a], weights: [1], threshold: 1}"
    (tmp_path / "g.yaml").write_text(f"inputs: [a]\noutputs: [y]\ngates:\n  {gate}\nspec: {{y: 0}}\n")
    name, *options = command.split()
    status, out, err = cli(name, "g.yaml", *options)
    assert status == 0 and "warning" not in out
    assert err.count("warning: g.yaml:4: 'y' can never fire: w·x runs from 0 to 1\n  A tie gives 0") == 1


@pytest.mark.parametrize(
    ("written", "advice", "mended", "python"),
    [
        ("s -> t", "IMPLY(p, q)", "IMPLY(s, t)", "s <= t"),
        ("s implies t", "IMPLY(p, q)", "IMPLY(s, t)", "s <= t"),
        ("s => t", "IMPLY(p, q)", "IMPLY(s, t)", "s <= t"),
        ("s't + st'", "~a & b | c", "~s & t | s & ~t", "s ^ t"),
        ("XOR([s, t])", "no brackets", "XOR(s, t)", "s ^ t"),
        ("[xor, s, t]", "XOR(a, b)", "XOR(s, t)", "s ^ t"),
        ("{xor: [s, t]}", "y: XOR(a, b)", "XOR(s, t)", "s ^ t"),
        ("{function: xor, inputs: [s, t]}", "'type'", "{type: xor, inputs: [s, t]}", "s ^ t"),
        ("sum(a[i] for i in range(3))", "popcount(x)", "popcount(a)", "a.bit_count()"),
    ],
)
def test_a_hint_shows_the_form_to_write(written, advice, mended, python):
    with pytest.raises(CircuitError) as raised:
        circuitnn.loads(file_with(written))
    assert advice in raised.value.hint
    check_means(file_with(mended), python)


@pytest.mark.parametrize(
    ("more", "advice"),
    [
        ("assume: [s, t]", "Join conditions with 'and'"),
        ("  h: {inputs: [s, t], weights: [[1, 1], [1, -1]], bias: [0, 0]}", "a gate of its own"),
        ("state:\n  for i in range(2):\n    r[i]: 4", "one wide bus"),
    ],
)
def test_a_list_is_not_mended_by_quotes(more, advice):
    with pytest.raises(CircuitError) as raised:
        circuitnn.loads(file_with("a") + more)
    assert advice in raised.value.hint
