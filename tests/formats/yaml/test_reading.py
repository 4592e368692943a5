import pytest

import circuitnn
from circuitnn import CircuitError

HEAD = "inputs: [a, b]\noutputs: [y]\ngates:\n"
XOR = """\
# a comment
inputs: [a, b]
outputs: [y]
gates:
  y: AND(s1, s2)
  s1: {inputs: [a, b], weights: [-0.5, -0.5], bias: 0.7}

  s2:
    inputs: [a, b]
    weights: [2, 1.5]
    threshold: 1
truth_table: |
  a b | y
  0 0 | 0
  0 1 | 1
  1 0 | 1
  1 1 | 0
"""


def outputs(circuit):
    return [circuit(a=a, b=b)["y"] for a in (0, 1) for b in (0, 1)]


@pytest.mark.parametrize(
    "saved",
    [
        XOR.encode(),
        XOR.replace("\n", "\r\n").encode("utf-8-sig"),
        XOR.replace("\n", "\r").encode(),
        XOR.replace("\n", "\r\n").encode("utf-16"),
        XOR.rstrip().encode(),
        XOR.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t").encode(),
        XOR.replace("\n\n", "\n\t\n").replace(": [", ":\t[").encode(),
        XOR.replace("inputs", "Inputs").replace("bias", "BIAS").encode(),
        f"---\n{XOR}...\n".encode(),
    ],
    ids=range(9),
)
def test_files_as_editors_save_them(tmp_path, saved):
    path = tmp_path / "my circuit.YML"
    path.write_bytes(saved)
    circuit = circuitnn.load(path)
    assert circuit == circuitnn.loads(XOR)
    assert outputs(circuit) == [0, 1, 1, 0]
    assert circuitnn.verify(circuit).status == "proved"


def test_names_and_bits_stay_text():
    circuit = circuitnn.loads(
        "inputs: [on, no, x: 3]\noutputs: [null]\ngates:\n  null: on & no & (x == 2)\n"
        "truth_table: [[1, 1, 010, 1], [1, 1, 100, 0]]\n"
    )
    assert circuit(on=1, no=1, x=2) == {"null": 1}
    assert circuitnn.verify(circuit).status == "passed"


def test_weights_are_exact():
    with pytest.warns(circuitnn.CircuitWarning, match="can never fire"):
        circuit = circuitnn.loads(HEAD + "  y: {inputs: [a, b], weights: [0.1, 2e-1], bias: -0.3}")
    assert outputs(circuit) == [0, 0, 0, 0]


def test_aliases_and_merges():
    text = (
        HEAD
        + "  p: &nand {inputs: [a, b], weights: &w [-1, -1], bias: 1.5}\n  y: {<<: *nand, inputs: [p, p]}"
    )
    assert outputs(circuitnn.loads(text)) == [0, 0, 0, 1]


def test_outputs_may_be_inputs_constants_and_slices():
    circuit = circuitnn.loads(
        "inputs: [a: 2, c]\noutputs: [c, one, s: 4]\ngates:\n  one: 1\n  s[3:2]: a\n  s[1]: 0\n  s[0]: c"
    )
    assert circuit(a=2, c=1) == {"c": 1, "one": 1, "s": 0b1001}


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "empty"),
        ("# nothing\n", 1, "empty"),
        ("- a\n- b", 1, "must be a mapping"),
        (HEAD + "  y: AND(a, p)\n  p: OR(q, b)\n  q: NOT(y)", 4, "y -> q -> p -> y"),
        (HEAD + "  y: p\n  p: q + 1\n  q: p + 1", 5, "p -> q -> p"),
        (HEAD + "  carry: a & b\n  y: NOT(cary)", 5, "Did you mean 'carry'?"),
        (HEAD + "  z: a & b", 2, "output 'y' is never defined"),
        (HEAD + "  y: a\n  a: b", 5, "'a' is an input"),
        (HEAD + "  y: {inputs: [a, b], weights: [1], bias: 0}", 4, "2 inputs but 1 weight"),
        (HEAD + "  y: {inputs: [a, b], weights: [1, 1]}", 4, "no 'bias' or 'threshold'"),
        (HEAD + "  y: {inputs: [a], weights: [1], bias: 0, threshold: 0}", 4, "both"),
        (HEAD + "  y: {inputs: [a], wieghts: [1], bias: 0}", 4, "Did you mean 'weights'?"),
        (HEAD + "  y: {inputs: [a], weights: [1], bias: 0, train: true}", 4, "both 'train' and 'weights'"),
        (HEAD + "  y: {inputs: [a], weights: [.nan], bias: 0}", 4, "not a finite number"),
        (HEAD + "  y: {inputs: [a & b], weights: [1], bias: 0}", 4, "is an expression"),
        (HEAD + "  y: a\n  y: b", 5, "first on line 4"),
        (HEAD + "  y: ! a", 4, "~"),
        (HEAD + "  y: !a & b", 4, "~"),
        (HEAD + "  y: !!python/object:os.system a", 4, "tag"),
        (HEAD + "  y:", 4, "is empty"),
        (HEAD + "  y: {inputs: [h[0], h[1]], train: true}", 4, 'y: {inputs: ["h[0]", "h[1]"], train: true}'),
        (HEAD + "  y: {inputs: [a, b], train: INH(a, b)}", 4, 'y: {inputs: [a, b], train: "INH(a, b)"}'),
        (HEAD + "  y: a\n\tz: b", 5, "tab"),
        (HEAD + "  y: a\x00", 4, "character"),
        (HEAD + "  y: a\nspek: {y: a}", 5, "Did you mean 'spec'?"),
        (HEAD + "  y: a\nspec:\n  z: a", 6, "not an output"),
        (HEAD + "  y: a\n  p: b\nspec:\n  y: p", 7, "unknown name 'p'"),
        (HEAD + "  y: a\ntruth_table: |\n  a b | y\n  0 0 | 0\n  0 0 | 1", 8, "line 7"),
        (HEAD + "  y: a\ntruth_table:\n  a b | y\n  0 0 | 0", 6, "truth_table: |"),
        (HEAD + "  y: a\nreference: nowhere.yaml", 5, "no file 'nowhere.yaml'"),
        (HEAD + "  y: a\n---\ninputs: [a]", 6, "second YAML document"),
        (HEAD + "  y: a\ntraining: {optimizer: lbfgs}", 5, "perceptron, sgd, adam"),
        ("inputs: [a, b\noutputs: [y]\n", 1, "Close the bracket"),
        ("```yaml\n" + HEAD + "  y: a\n```", 1, "Markdown code fence"),
        ("name:\u00a0xor\n" + HEAD + "  y: a", 1, "NO-BREAK SPACE"),
        (HEAD + "  y: {inputs: [a], weights: [\u22121], bias: 0}", 4, "Type '-' in its place"),
        (HEAD + "  y: a + b ≥ 1", 4, "Type '>=' in its place"),
        ("inputs: a, b\noutputs: [y]", 1, "Write [a, b]"),
        ("inputs: [a:4]\noutputs: [y]", 1, "Write a: 4"),
        ("inputs: [a, a]\noutputs: [y]", 1, "listed twice"),
        ("inputs: {a: 0}\noutputs: [y]", 1, "1 or more"),
        ("inputs: {a: 65537}\noutputs: [y]", 1, "65,536"),
        ("inputs: " + "[" * 100_000, 1, "limit of 32"),
        (HEAD + "  h: {inputs: [a], width: 6000000, train: true}\n  y: a", 4, "5,000,000"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_bad_files_are_explained(tmp_path, text, line, words):
    path = tmp_path / "bad.yaml"
    path.write_text(text, "utf-8")
    with pytest.raises(CircuitError) as raised:
        circuitnn.load(path)
    assert raised.value.place == (str(path), line)
    assert words in str(raised.value)
    assert raised.value.hint


def test_an_alias_bomb_is_refused():
    levels = [f"k{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 9)}]" for level in range(12)]
    with pytest.raises(CircuitError, match="aliases repeat"):
        circuitnn.loads("\n".join(["k0: &a0 [x]", *levels]))


def hint_for_key(key):
    with pytest.raises(circuitnn.CircuitError) as caught:
        circuitnn.loads(f"inputs: [a]\noutputs: [y]\ngates: {{y: a}}\n{key}: a")
    return caught.value.hint


@pytest.mark.parametrize("key", ["Asserts", "assertion", "assure", "ensure", "specification", "table"])
def test_no_hint_turns_a_check_into_something_weaker(key):
    assert not any(f"mean '{weaker}'" in hint_for_key(key) for weaker in ("assume", "name", "description"))


@pytest.mark.parametrize(
    ("key", "meant"), [("asume", "assume"), ("descripton", "description"), ("specs", "spec")]
)
def test_a_slip_of_the_hand_is_still_named(key, meant):
    assert hint_for_key(key) == f"Did you mean '{meant}'?"
