"""Traces that show buses and sub-circuits as values."""

import json
import re
import shutil

import pytest

import circuitnn

NESTED = """
uses: {add: adder4.yaml, swap: swap.yaml}
inputs: {a: 4, b: 4}
outputs: {y: 5, z: signed(6)}
gates:
  u: add(a, b)
  w: swap(a[0], 1)
  y: add(u.s[3:0], 3)
  z: a - u.s
"""


@pytest.fixture
def nested(circuits, tmp_path):
    for name in ("adder4.yaml", "full_adder.yaml"):
        shutil.copy(circuits / name, tmp_path)
    (tmp_path / "swap.yaml").write_text("inputs: [p, q]\noutputs: [r, s]\ngates: {r: q, s: p}")
    (tmp_path / "top.yaml").write_text(NESTED)
    return tmp_path / "top.yaml"


def lines(out):
    return {words[0]: " ".join(words[1:]) for words in map(str.split, out.split("\n\n")[0].splitlines())}


@pytest.mark.parametrize(("a", "b"), [(3, 7), (15, 15), (0, 0)])
def test_values_come_first(cli, nested, a, b):
    _, out, err = cli("run", nested, f"a={a}", f"b={b}", "--trace")
    assert lines(out) == {
        "u": f"add(a={a}, b={b}) -> s={a + b}",
        "w": f"swap(p={a & 1}, q=1) -> r=1, s={a & 1}",
        "y": f"add(a={(a + b) % 16}, b=3) -> s={(a + b) % 16 + 3}",
        "z": f"0b{-b % 64:06b} -> {-b}",
    }
    assert "--open" in err


def test_one_opens_by_name(cli, nested):
    found = lines(cli("run", nested, "a=3", "b=7", "--open", "u.bit2")[1])
    inside = [name for name in found if "." in name]
    assert inside == ["u.bit0", "u.bit1", "u.bit2", "u.bit2.cout", "u.bit2.sum", "u.bit3"]
    assert found["u.bit2"] == "fa(a=0, b=1, cin=1) -> sum=0, cout=1"
    assert found["u.bit2.cout"].endswith("- 1.5 = 0.5 -> 1")
    status, _, err = cli("run", nested, "a=3", "b=7", "--open", "u.bit22")
    assert status == 2 and "Did you mean 'u.bit2'?" in err


def test_all_opened_and_json_have_every_gate_once(cli, nested):
    gates = sorted(gate.name for gate in circuitnn.load(nested).gates)
    _, out, err = cli("run", nested, "a=3", "b=7", "--open", "*")
    assert sorted(re.findall(r"(?m)^ *(\S+) .* = .* -> ", out)) == gates and not err
    [row] = json.loads(cli("run", nested, "a=3", "b=7", "--trace", "--format", "json")[1])["rows"]
    assert sorted(step["gate"] for step in row["trace"]) == gates


def test_a_tie_inside_is_named(cli, tmp_path):
    gates = "{'y[0]': {inputs: [a, b], weights: [1, 1], bias: -1}, 'y[1]': a & b}"
    (file := tmp_path / "t.yaml").write_text(f"inputs: [a, b]\noutputs: {{y: 2}}\ngates: {gates}")
    assert "exactly on the threshold: y[0]" in cli("run", file, "a=1", "b=0", "--trace")[1]
