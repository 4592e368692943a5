"""State in .bench, BLIF and AIGER files, and in what every writer makes of it."""

import random
import subprocess

import pytest
from format_checks import abc_says_equal, icarus_cycles, read, refusal, written, yosys

import circuitnn
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.errors import CircuitError
from circuitnn.model.evaluator import output_rows
from circuitnn.model.perceptron import Perceptron

SUFFIXES = [".bench", ".blif", ".aig", ".aag", ".v"]
BLIF = ".model m\n.inputs clk d\n.outputs q\n{}\n.end\n"


def random_machine(seed, starts=(0, 1)):
    """State with awkward names. Outputs and next values may be inputs, state, gates or constants."""
    rng, builder = random.Random(seed), CircuitBuilder()
    inputs, state = ["a", "clk", "b c"][: 2 + seed % 2], ["q[0]", "q[1]", "reg", "r.s", "h[0]", "h[1]"]
    for name in inputs:
        builder.add_input(name)
    signals = [*inputs, *state]
    for index in range(8):
        weights = rng.choices([-2, -1, 1, 2], k=3)
        builder.add_gate(f"g{index}", rng.sample(signals, 3), Perceptron.at_least(weights, rng.randint(0, 1)))
        signals.append(f"g{index}")
    builder.add_wire("one", 1)
    for name in state:
        builder.add_state(name, rng.choice([*signals, "one"]), rng.choice(starts))
    builder.add_gate("y", state, Perceptron.at_least([1] * 6, 3))
    for name in ("q[0]", "q[1]", "y", "g7"):
        builder.add_output(name)
    return builder.build("t")


def random_rows(circuit):
    rng = random.Random(0)
    return [rng.choices((0, 1), k=circuit.inputs.width) for _ in range(60)]


def delayed(circuit):
    """What a circuit of one input and one output gives for 1, 0, 1, 1."""
    return [bit for (bit,) in output_rows(circuit, [[1], [0], [1], [1]])]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("seed", range(6))
def test_a_round_trip_keeps_ports_state_and_behaviour(seed, suffix):
    circuit = random_machine(seed, (0, 1, None) if seed % 3 == 0 else (0, 1))
    back = read(f"t{suffix}", written(circuit, f"t{suffix}"))
    assert (back.inputs, back.outputs) == (circuit.inputs, circuit.outputs)
    starts = [dict(zip(each.state.names, each.initial, strict=True)) for each in (circuit, back)]
    assert starts[0] == starts[1]
    assert output_rows(back, random_rows(circuit)) == output_rows(circuit, random_rows(circuit))


@pytest.mark.parametrize("seed", [0, *[pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3)]])
def test_other_tools_read_the_same_machine(seed, oracle, tmp_path, monkeypatch):
    circuit, abc = random_machine(seed), oracle("berkeley-abc")
    monkeypatch.chdir(tmp_path)
    for suffix in SUFFIXES:
        (tmp_path / f"t{suffix}").write_bytes(written(circuit, f"t{suffix}"))
    assert abc_says_equal(abc, "t.aig", "t.blif", "dsec") and abc_says_equal(abc, "t.aig", "t.bench", "dsec")
    rows = random_rows(circuit)
    pins = ", ".join(f"in[{index}]" for index in range(circuit.inputs.width))
    instance = f"t u(clk, {pins}, out[1:0], out[2], out[3]);"
    expected = icarus_cycles((tmp_path / "t.v").read_text(), instance, rows, 4, tmp_path, oracle)
    assert output_rows(circuit, rows) == expected
    yosys(oracle("yosys"), "read_verilog t.v", "proc", "techmap", "write_blif theirs.blif")
    assert output_rows(circuitnn.load("theirs.blif"), rows) == expected
    linted = subprocess.run([oracle("verilator"), "--lint-only", "t.v"], capture_output=True, text=True)
    assert (linted.returncode, linted.stderr) == (0, "")


@pytest.mark.parametrize("suffix", [".pla", ".th", ".csv", ".md", ".xlsx"])
def test_a_format_with_no_registers_refuses_state(suffix, tmp_path):
    with pytest.raises(CircuitError, match="cannot describe a circuit with state"):
        circuitnn.save(random_machine(0), tmp_path / f"t{suffix}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("gate", "start", "is_noted"),
    [
        ("dff(d)", 0, True),
        ("DFF0(d)", 0, False),
        ("DFF1(d)", 1, False),
        ("DFFRSE(d, gnd, gnd, gnd, gnd)", 0, True),
    ],
)
def test_bench_flip_flops(gate, start, is_noted):
    circuit = read("t.bench", f"INPUT(d)\nOUTPUT(q)\nq = {gate}")
    assert delayed(circuit) == [start, 1, 0, 1]
    assert (
        circuit.notes == ("t.bench gives these registers no start value, so they start at 0: q",) * is_noted
    )


def test_a_file_that_uses_a_register_with_no_start_value_says_so(tmp_path):
    (tmp_path / "ff.bench").write_text("INPUT(d)\nOUTPUT(q)\nq = DFF(d)")
    (tmp_path / "t.yaml").write_text("uses: {ff: ff.bench}\ninputs: [d]\noutputs: [y]\ngates:\n  y: ff(d)")
    (note,) = circuitnn.load(tmp_path / "t.yaml").notes
    assert "ff.bench gives these registers no start value" in note


@pytest.mark.parametrize("gate", ["DFF(d, d)", "DFF()", "DFFRSE(d, d, gnd, gnd, gnd)", "SDFF(d)"])
def test_other_bench_flip_flops_are_refused(gate):
    line, message = refusal("t.bench", f"INPUT(d)\nOUTPUT(q)\nq = {gate}")
    assert (line, "q = DFF(d)" in message) == (3, True)


@pytest.mark.parametrize(
    ("body", "start", "is_noted"),
    [
        (".latch d q re clk 1", 1, False),
        (".latch d q fe clk", 0, True),
        (".latch d q re clk 2", 0, True),
        (".names clk n\n0 1\n.latch d q fe n 0\n.latch d r re clk 0", 0, False),
        (".subckt ff C=clk D=d Q=q\n.end\n.model ff\n.inputs C D\n.outputs Q\n.latch D Q re C 1", 1, False),
        (".subckt ff C=clk D=d Q=q\n.end\n.model ff\n.inputs C D\n.outputs Q\n.latch D Q re C", 0, True),
    ],
)
def test_the_clock_of_a_blif_latch_is_no_port(body, start, is_noted):
    circuit = read("t.blif", BLIF.format(body))
    assert (circuit.inputs.names, delayed(circuit), bool(circuit.notes)) == (
        ("d",),
        [start, 1, 0, 1],
        is_noted,
    )


@pytest.mark.parametrize(
    "body", [".latch d q", ".latch d q 3", ".latch d q re NIL 0", ".clock k\n.latch d q re k"]
)
def test_a_blif_clock_need_not_be_an_input(body):
    assert delayed(read("t.blif", BLIF.replace("clk ", "").format(body))) == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        (".latch d q re clk\n.latch clk r re d", 5, "several clocks"),
        (".latch d q re clk\n.latch d r", 5, "several clocks"),
        (".latch d q re clk\n.latch d r fe clk", 5, "both edges"),
        (".names clk d g\n11 1\n.latch d q re g", 6, "gated"),
        (".clock g\n.names clk d g\n11 1\n.latch d q re g", 1, "'g'"),
        (".latch clk q re clk", 4, "used as data"),
        (".latch d q al clk", 4, "level-sensitive"),
        (".latch d q as clk", 4, "asynchronous"),
        (".latch d q 4", 4, "cannot understand"),
        (".latch d", 4, "cannot understand"),
        (".latch e q", 4, "unknown signal 'e'"),
        (".mlatch cell D=d Q=q clk 0", 4, ".mlatch"),
        (".latch d q\n.exdc\n.names d q\n1 1", 5, ".exdc"),
    ],
)
def test_blif_refusals(body, line, words):
    found, message = refusal("t.blif", BLIF.format(body))
    assert (found, words in message) == (line, True)
