"""Parameters and loops, against the same circuits written out by Python."""

import pickle
import random
import re
from itertools import product
from pathlib import Path

import pytest

import circuitnn
from circuitnn import CircuitError
from circuitnn.formats.yaml.loops import Section

CIRCUITS = Path(__file__).parents[3] / "circuits"
pytestmark = pytest.mark.filterwarnings("ignore::circuitnn.CircuitWarning")
HEAD = f"""\
parameters: {{n: 3}}
uses: {{fa: {CIRCUITS / "full_adder.yaml"}, add: {CIRCUITS / "ripple.yaml"}}}
inputs: {{a: n, b: n}}
outputs: {{y: 4*n}}
gates:
"""


def loaded(gates, **parameters):
    return circuitnn.loads(HEAD + "".join(f"  {line}\n" for line in gates.split(";")), parameters=parameters)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("ripple", lambda a, b: {"s": a + b}),
        ("lookahead", lambda a, b: {"s": a + b}),
        ("multiplier", lambda a, b: {"p": a * b}),
        ("comparator", lambda a, b: {"less": a < b, "equal": a == b, "greater": a > b}),
    ],
)
def test_the_examples_are_right_at_many_sizes(name, function):
    path = CIRCUITS / f"{name}.yaml"
    assert [each.status for each in circuitnn.verify_files(path, parameters={"n": range(1, 6)})] == [
        "proved"
    ] * 5
    circuit, generator = circuitnn.load(path, parameters={"n": 13}), random.Random(0)
    for a, b in [(8191, 8191), *((generator.getrandbits(13), generator.getrandbits(13)) for _ in range(10))]:
        assert circuit(a=a, b=b) == function(a, b)


@pytest.mark.parametrize(
    ("gates", "function"),
    [
        ("for i in range(n):;  r[i]: a[n - 1 - i];y: r", lambda a, b: int(f"{a:03b}"[::-1], 2)),
        ("for i in range(n):;  r[i]: a[i];for i in range(n):;  r[n + i]: b[i];y: r", lambda a, b: a + 8 * b),
        ("for i in range(n - 1, -1, -1):;  r[i]: a[i - 1] if i > 0 else 0;y: r", lambda a, b: 2 * a % 8),
        ("for i in range(2**n):;  r[i]: a == i;y: r", lambda a, b: 1 << a),
        ("for i in range(0):;  r[i]: nothing;y: a % 2**(n - 1) + n", lambda a, b: a % 4 + 3),
        ("for i in range(2):;  y[n*i + n - 1:n*i]: a + 0*i;y[11:6]: 0", lambda a, b: 9 * a),
        ("t[0]: 0;for i in range(n):;  t[i + 1]: t[i] + a[i];y: t[n]", lambda a, b: a.bit_count()),
        (
            "t[0]: b;for i in range(n):;  t[i + 1]: t[i] << 1 if a[i] else t[i];y: t[n]",
            lambda a, b: b << a.bit_count(),
        ),
        ("t_1: b;for i in range(2):;  t[i]: a << i;y: t[1] + t_1", lambda a, b: 2 * a + b),
        ("for i in range(n):;  t[i][n - 1:0]: a ^ i;y: t[2][1:0] + t[1]", lambda a, b: (a ^ 2) % 4 + (a ^ 1)),
        (
            "t[0]: a;for i in range(2):;  t[i + 1]: add(t[i] % 16, b);y: t[1].s + t[2]",
            lambda a, b: 2 * a + 3 * b,
        ),
        (
            "for i in range(n):;  for j in range(i, n):;    p[i][j]: a[i] & b[j];y: p[1][2] + 2*p[0]",
            lambda a, b: (a >> 1 & b >> 2) + 2 * (a & 1) * b,
        ),
        (
            "for i in range(n):;  for j in range(n):;    cell[i][j]: fa(a[i], b[j], 1);y: cell[2][0].cout",
            lambda a, b: a >> 2 | b & 1,
        ),
        (
            "y: r;for k in range(n):;  r[k]:;    at_least: k + 1;"
            "    weights:;      for i in range(n):;        a[i]: 1",
            lambda a, b: 2 ** a.bit_count() - 1,
        ),
        (
            "for i in range(n):;  r[i]: {inputs: ['a[i]', 'b[i]'], weights: [1, i], threshold: n / 2};y: r",
            lambda a, b: sum(((a >> i & 1) + i * (b >> i & 1) > 1.5) << i for i in range(3)),
        ),
    ],
)
def test_loops_mean_what_python_does(gates, function):
    circuit = loaded(gates)
    assert all(circuit(a=a, b=b) == {"y": function(a, b)} for a, b in product(range(8), repeat=2))


def random_constant(generator, depth):
    if not depth:
        return generator.choice(["i", "n", "j", "0", "1", "2", "5"])
    left, right = (random_constant(generator, generator.randrange(depth)) for _ in range(2))
    forms = ["{} + {}", "{} - {}", "{} * {}", "-{} + {}", "({} // 2 + {} % 3)", "min({}, {})", "({} < {})"]
    forms += ["(({}) & ({}))", "({} if i else {})", "(abs({}) << 1) - ({})**2"]
    return f"({generator.choice(forms).format(left, right)})"


@pytest.mark.parametrize("seed", range(20))
def test_constants_agree_with_python(seed):
    text = random_constant(random.Random(seed), 4)
    body = {"for i in range(3)": {"for j in range(i - 1, 2)": {"y[i + 3*j + 3]": f"a == {text} % 8"}}}
    pairs = [(i, j) for i in range(3) for j in range(i - 1, 2)]
    data = {"parameters": {"n": 7}, "inputs": {"a": 3}, "outputs": [f"y[{i + 3 * j + 3}]" for i, j in pairs]}
    circuit = circuitnn.from_dict(data | {"gates": body, "spec": body})
    values = {(i, j): eval(text, {"i": i, "j": j, "n": 7}) % 8 for i, j in pairs}
    written = {f"y[{i + 3 * j + 3}]": f"a == {value}" for (i, j), value in values.items()}
    assert circuit == circuitnn.from_dict(data | {"gates": written})
    assert circuitnn.verify(circuitnn.from_dict(data | {"gates": written, "spec": body})).status == "proved"


@pytest.mark.parametrize(
    ("gates", "message"),
    [
        ("y: 0;for i in range(n + 1):;  r[i]: a[i]", "line 8: with i = 3: 'a' has no bit 3"),
        ("y: 0;for i in range(n):;  r[i]: a[i - 1]", "line 8: with i = 0: there is no bit -1"),
        (
            "y: 0;for i in range(2):;  for j in range(2):;    r[i + j]: a[j]",
            "with i = 1, j = 0: 'r[1]' is defined twice",
        ),
        ("y: 0;for i in range(2):;  r: a[i]", "write r[i]"),
        (
            "y: 0;for i in range(2):;  for j in range(1 // i):;    r[j]: 0",
            "line 8: with i = 0: '//' divides by zero",
        ),
        ("y: 0;for i in range(m):;  r[i]: 0", "'m' is not a finite number, a parameter or a loop variable"),
        ("y: 0;for i in range(n * 0.5):;  r[i]: 0", "must be a whole number"),
        ("y: 0;for i in range(0, n, 0):;  r[i]: 0", "step is 0"),
        ("y: 0;for i in 0..n:;  r[i]: 0", "for i in range(0, n + 1)"),
        ("y: 0;for a in range(n):;  r[a]: 0", "'a' is already a signal"),
        ("y: 0;i: 1;for i in range(n):;  r[i]: i", "'i' is already a signal"),
        ("y: 0;for n in range(2):;  r[n]: 0", "'n' is already a parameter"),
        ("y: 0;for i in range(2):;  r[a]: 0", "'a' is not a finite number"),
        ("y: 0;for i in range(2):;r[i]: 0", "Indent"),
        ("y: 0;for i in range(2);  r[i]: 0", "line 7: this loop has no colon"),
        ("for i in range(2);  r[i]: 0", "line 6: this loop has no colon"),
        ("y: 0;for i in range(2):;  if i > 0:;    r[i]: 0", "line 8: there is no 'if' block"),
        ("y: 0;n: a", "cannot be defined"),
    ],
)
def test_a_mistake_names_its_line_and_pass(gates, message):
    with pytest.raises(CircuitError, match=re.escape(message)) as caught:
        loaded(gates)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    "gates",
    [
        "for i in range(10**30):;  r[i]: a[0]",
        "for i in range(10**9):;  for j in range(0):;    r[i]: a[0]",
        "for i in range(3000):;  for j in range(3000):;    r[i][j]: a[0]",
        "for i in range(10**6):;  for j in range(i):;    r[i][j]: a[0]",
        "for i in range(2*10**6):;  r[i]: a[0] ^ b[0]",
        "for i in range(10**6):;  r[i]: add(a, b)",
        "for i in range(10**5):;  r[i]:;    bias: 0;    weights:;      for j in range(i):;        r[j]: 1",
    ],
)
def test_a_loop_past_the_limits_is_refused_before_it_is_expanded(gates, monkeypatch):
    expand = Section._expand

    def only_small(self, *arguments):
        assert self._size < 100
        expand(self, *arguments)

    monkeypatch.setattr(Section, "_expand", only_small)
    with pytest.raises(CircuitError, match="past the limit"):
        loaded(f"y: 0;{gates}")


def test_a_loop_may_number_more_gates_than_a_bus_has_bits():
    circuit = loaded("for i in range(10**6, 10**6 + 2):;  g[i]: NOT(a[i % 2]);y: g[1000001]")
    assert [circuit(a=a, b=0)["y"] for a in range(4)] == [1, 1, 0, 0]


def test_a_default_may_follow_from_another():
    text = "parameters: {k: 2, n: 2**k}\ninputs: {a: n}\noutputs: {y: signed(n + 1)}\ngates: {y: -a}"
    assert circuitnn.loads(text, parameters={"k": 3}).parameters == {"k": 3, "n": 8}
    assert circuitnn.loads(text, parameters={"n": 3})(a=7) == {"y": -7}


@pytest.mark.parametrize("values", [{"m": 1}, {"n": 1.5}, {"n": "8"}, {"n": 0}, {"n": 10**40}, [8]])
def test_bad_values_are_refused(values):
    for call in (circuitnn.load, circuitnn.verify, circuitnn.verify_files):
        try:
            [result] = call(CIRCUITS / "ripple.yaml", parameters=values)
        except CircuitError:
            continue
        assert result.status == "error"


def test_one_file_is_used_at_two_sizes_and_as_a_reference(tmp_path):
    def link(name, size):
        return {"file": str(CIRCUITS / name), "parameters": {"n": size}}

    data = {
        "parameters": {"w": 2},
        "uses": {"small": link("ripple.yaml", "w"), "large": link("ripple.yaml", "w + 1")},
        "inputs": {"a": "w", "b": "w"},
        "outputs": {"s": "w + 1"},
        "gates": {"s": "large(small(a, 0), b)[w:0]"},
        "reference": link("lookahead.yaml", "w"),
    }
    circuit = circuitnn.from_dict(data, parameters={"w": 5})
    assert len(circuit.gates) == 2 * 5 + 2 * 6
    circuitnn.save(circuit, tmp_path / "flat.yaml")
    assert circuitnn.verify(tmp_path / "flat.yaml").status == "proved"
    data["uses"]["small"]["parameters"] = {"width": 2}
    with pytest.raises(CircuitError, match=r"ripple\.yaml has no parameter 'width'"):
        circuitnn.from_dict(data)


def test_a_file_that_uses_itself_at_another_size_is_refused(tmp_path):
    path = tmp_path / "tree.yaml"
    uses = "uses: {part: {file: tree.yaml, parameters: {n: n + 1}}}"
    path.write_text(f"parameters: {{n: 1}}\n{uses}\ninputs: [a]\noutputs: [y]\ngates:\n  y: part(a)")
    with pytest.raises(CircuitError, match="limit of 100 levels"):
        circuitnn.load(path)
