"""Random circuits with awkward names, through every netlist format and the tools that read it."""

import itertools
import random

import pytest
from format_checks import abc_says_equal, columns, read, written
from random_circuits import exact_outputs, random_circuit

from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.standard_gates import constant_gate

NETLISTS = [".bench", ".blif", ".aag", ".aig", ".pla", ".th", ".v", ".graphml"]
AWKWARD = [
    *(
        "a",
        "a[0]",
        "a[1]",
        "a[2]",
        "b[1]",
        "b[0]",
        "c[0]",
        "d[7]",
        "a_t",
        "not_a",
        "a_gate",
        "n7",
        "zero",
        "cube",
    ),
    *(
        "1",
        "0",
        "007",
        "x0",
        "pi0",
        "CONST1",
        "vdd",
        "INPUT",
        "OUTPUTS",
        "module",
        "logic",
        "AND",
        "c",
        ".end",
    ),
    *(
        "carry in",
        " lead",
        "trail ",
        "tab\there",
        "two\nlines",
        "6GAT(3)",
        "$x<1>",
        "a,b",
        "k=v",
        "#1",
        "end\\",
    ),
    *(
        "é",
        "和",
        "50%",
        "%20",
        "%_",
        "a%_",
        'say "hi"',
        "`define",
        "//",
        "/*",
        "*/",
        "(*",
        "a|b",
        "-",
        "~",
        "a;b",
    ),
]


def awkward_circuit(seed):
    """Has a constant, an output that is an input, and outputs that share a gate."""
    rng = random.Random(seed)
    plain = random_circuit(seed, inputs=rng.randint(1, 6), gates=10, max_fanin=rng.choice([2, 4, 14]))
    pool = AWKWARD[:8] + rng.sample(AWKWARD[8:], 18)
    if seed % 2:
        rng.shuffle(pool)
    names = dict(zip([*plain.inputs.names, *(gate.name for gate in plain.gates)], pool, strict=False))
    builder = CircuitBuilder()
    for name in plain.inputs.names:
        builder.add_input(names[name])
    for gate in plain.gates:
        builder.add_gate(names[gate.name], map(names.get, gate.inputs), gate.perceptron)
    builder.add_gate(pool[-1], (), constant_gate(seed >> 1 & 1))
    for wire, driver in zip(pool[-5:-1], [*plain.drivers, plain.drivers[0]], strict=True):
        builder.add_wire(wire, names[driver])
    for output in rng.sample([*pool[-5:], names["g8"], names["g9"], *[names["x0"]] * (seed % 3 == 0)], 7):
        builder.add_output(output)
    return builder.build(rng.choice(AWKWARD))


@pytest.mark.parametrize("suffix", NETLISTS)
def test_ports_and_function_come_back(suffix):
    for seed in range(12 if suffix == ".v" else 80):
        circuit = awkward_circuit(seed)
        back = read(f"t{suffix}", written(circuit, f"t{suffix}"))
        assert (back.inputs, back.outputs) == (circuit.inputs, circuit.outputs), seed
        assert columns(back) == columns(circuit), seed


@pytest.mark.parametrize("suffix", NETLISTS)
def test_every_awkward_name_as_a_port(suffix):
    builder = CircuitBuilder()
    for name in AWKWARD:
        builder.add_input(name)
        builder.add_output(name)
    circuit = builder.build()
    assert read(f"t{suffix}", written(circuit, f"t{suffix}")) == circuit


@pytest.mark.parametrize("suffix", [".bench", ".blif", ".aig", ".pla"])
def test_abc_reads_what_is_written(suffix, oracle, tmp_path):
    for seed in (1, 2, 4, 5, 7):
        circuit = awkward_circuit(seed)
        rows = [
            "".join(map(str, [*bits, " ", *exact_outputs(circuit, bits)]))
            for bits in itertools.product((0, 1), repeat=circuit.inputs.width)
        ]
        sizes = [f".i {circuit.inputs.width}", f".o {circuit.outputs.width}"]
        (tmp_path / "truth.pla").write_text("\n".join([*sizes, *rows, ".e\n"]))
        (tmp_path / f"ours{suffix}").write_bytes(written(circuit, f"ours{suffix}"))
        assert abc_says_equal(oracle("berkeley-abc"), tmp_path / "truth.pla", tmp_path / f"ours{suffix}"), (
            seed
        )


@pytest.mark.parametrize("suffix", [".bench", ".blif", ".aig", ".th", ".v"])
def test_wide_gates_and_huge_weights(suffix):
    circuit = random_circuit(3, inputs=30, gates=4, max_fanin=40, weights=[10**30 + 1, -(10**30), 7, -7, 1])
    back = read(f"t{suffix}", written(circuit, f"t{suffix}"))
    rng = random.Random(0)
    for bits in ([rng.getrandbits(1) for _ in range(30)] for _ in range(20)):
        assert exact_outputs(back, bits) == exact_outputs(circuit, bits)


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no final newline": lambda text: text.rstrip().encode(),
    "tabs and blank lines": lambda text: text.replace(" ", "\t").replace("\n", " \n\n").encode(),
}


@pytest.mark.parametrize("suffix", [".bench", ".blif", ".aag", ".pla", ".th", ".v"])
@pytest.mark.parametrize("saved", SAVED)
def test_files_as_editors_save_them(suffix, saved):
    circuit = random_circuit(5)
    back = read(f"T{suffix.upper()}", SAVED[saved](written(circuit, f"t{suffix}").decode()))
    assert (back.inputs, columns(back)) == (circuit.inputs, columns(circuit))
