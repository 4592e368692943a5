"""What we write, as ABC, Yosys, Icarus Verilog and Verilator read it."""

import random
import re
import subprocess

import pytest
from format_checks import abc_says_equal, read, written, yosys
from random_circuits import exact_outputs, random_circuit

import circuitnn
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.perceptron import Perceptron

WORDS = """wire reg signed input assign module endmodule this super process switch bit t 1 1'b0 0x a,b a;b
(p) )q( {q} [r] #s a&b ~n a?b:c x=y a.b $d é // /* (* `m back\\ %20 v[1] k.l[0] k.l[1] and[0] and[1]
u[0] u[1]"""
NAMES = [*WORDS.split(), "carry in"]


def awkward():
    """Odd names as inputs, outputs and gates; buses; constants; an input that is an output; a wide AND."""
    builder = CircuitBuilder()
    inputs = [*NAMES, *[f"w[{index}]" for index in range(300)]]
    for name in inputs:
        builder.add_input(name)
    for index, name in enumerate(NAMES):
        builder.add_gate(f"g{name}", [name, NAMES[index - 1], "w[0]"], Perceptron.at_least([1, -1, 1], 1))
        builder.add_gate(f"{name}o", [f"g{name}", name], Perceptron.at_least([1, -1], 0))
    builder.add_gate("y[0]", inputs, Perceptron.at_least([1] * len(inputs), len(inputs)))
    builder.add_gate("y[1]", ["y[0]", *inputs[-20:]], Perceptron.at_least([1] * 21, 1))
    builder.add_wire("zero", 0)
    builder.add_wire("one", 1)
    for name in [*[f"{name}o" for name in NAMES], "y[0]", "y[1]", "zero", "one", "bit"]:
        builder.add_output(name)
    return builder.build("t")


SEEDS = ["awkward", 0, *[pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8)]]


@pytest.fixture(params=SEEDS)
def circuit(request, tmp_path, monkeypatch):
    seed = request.param
    wide = {"inputs": 10, "gates": 3, "max_fanin": 30} if seed in (0, 3) else {}
    if seed == "wide":
        wide, seed = {"inputs": 40, "max_fanin": 200}, 1
    circuit = awkward() if seed == "awkward" else random_circuit(seed, **wide)
    monkeypatch.chdir(tmp_path)
    for name in ("t.v", "t.aig"):
        (tmp_path / name).write_bytes(written(circuit, name))
    return circuit


def test_abc_reads_the_same_function(circuit, oracle):
    circuitnn.save(circuit, "gates.v", gate_level=True)
    assert abc_says_equal(oracle("berkeley-abc"), "t.aig", "gates.v")


def test_yosys_reads_the_same_function(circuit, oracle):
    yosys(oracle("yosys"), "read_verilog t.v", "techmap", "aigmap", "write_blif theirs.blif")
    assert abc_says_equal(oracle("berkeley-abc"), "t.aig", "theirs.blif")


def test_verilator_has_no_complaint(circuit, oracle):
    linted = subprocess.run([oracle("verilator"), "--lint-only", "t.v"], capture_output=True, text=True)
    assert (linted.returncode, linted.stderr) == (0, "")


def test_we_read_the_same_names(circuit):
    back = read("t.v", written(circuit, "t.v"))
    assert (back.inputs, back.outputs) == (circuit.inputs, circuit.outputs)


@pytest.mark.parametrize("circuit", [*SEEDS, pytest.param("wide", marks=pytest.mark.slow)], indirect=True)
@pytest.mark.parametrize("standard", ["-g2001", "-g2012"])
def test_icarus_verilog_gives_the_same_outputs(standard, circuit, oracle, tmp_path):
    rng = random.Random(0)
    vectors = [[rng.getrandbits(1) for _ in circuit.inputs.names] for _ in range(64)]
    module = (tmp_path / "t.v").read_text()
    connections, used = [], {"input": 0, "output": 0}
    for direction, top in re.findall(r"^  (input|output) (?:\[(\d+):0\])?", module, re.MULTILINE):
        low = used[direction]
        used[direction] += int(top or 0) + 1
        connections.append(f"{direction}s[{used[direction] - 1}:{low}]")
    steps = [f'inputs = \'b{"".join(map(str, bits[::-1]))}; #1 $display("%b", outputs);' for bits in vectors]
    (tmp_path / "bench.v").write_text(f"""{module}module test_bench;
        reg [{circuit.inputs.width - 1}:0] inputs; wire [{circuit.outputs.width - 1}:0] outputs;
        {re.search(r"(?m)^module ([^ ]+)", module)[1]} tested({", ".join(connections)});
        initial begin {" ".join(steps)} end endmodule""")
    subprocess.run([oracle("iverilog"), standard, "-o", "t.vvp", "bench.v"], check=True)
    printed = subprocess.run([oracle("vvp"), "t.vvp"], capture_output=True, text=True).stdout
    assert printed.split() == ["".join(map(str, exact_outputs(circuit, bits)[::-1])) for bits in vectors]


def test_what_is_written_is_plain():
    text = """title
    .input a[0] a[1] table
    .output s c n
    .threshold a[0] a[1] table c
    1 1 1 2
    .threshold a[0] a[1] table c s
    1 1 1 -2 1
    .threshold s table n
    1 -1 0"""
    assert written(read("add.th", text), "add.v").decode().splitlines() == [
        *("// verilator lint_off SYMRSVDWORD", "// verilator lint_off UNOPTFLAT"),
        "module add (a, \\table , s, c, n);",
        *("  input [1:0] a;", "  input \\table ;", "  output s;", "  output c;", "  output n;"),
        "  // perceptron c: a[0] + a[1] + table >= 2",
        "  assign c = (a[0] & a[1]) | (a[0] & \\table ) | (a[1] & \\table );",
        "  // perceptron s: a[0] + a[1] + table - 2*c >= 1",
        "  wire s_x;",
        "  assign s_x = a[0] ^ a[1];",
        "  assign s = s_x ^ \\table ;",
        "  assign n = s | ~\\table ;",
        "endmodule",
    ]


def test_a_wide_gate_is_a_sum_and_reads_back_whole():
    builder, names = CircuitBuilder(), [f"x{at}" for at in range(11)]
    for name in names:
        builder.add_input(name)
    builder.add_gate("y", names, Perceptron.at_least([3, -1, *[1] * 9], 5))
    builder.add_output("y")
    text = written(circuit := builder.build("t"), "t.v")
    assert text.decode().splitlines()[-4:-1] == [
        "  assign y = ((x0 ? 4'd3 : 4'd0) + !x1 + x2 + x3 + x4 + x5 + x6 + x7)",
        "    + (x8 + x9 + x10)",
        "    >= 4'd6;",
    ]
    assert read("t.v", text) == circuit
    # In three bits the sum wraps around.
    wrapping, rows = read("t.v", text.replace(b"4'd", b"3'd")), circuit.inputs.counting_rows()
    sums = rows.astype(int) @ [3, -1, *[1] * 9] + 1
    assert (circuitnn.Simulator(wrapping).run(rows)[:, 0] == (sums % 8 >= 6)).all()
