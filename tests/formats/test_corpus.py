"""Public circuits, against ABC, Yosys and their known answers. CIRCUITNN_WHOLE_CORPUS adds the large ones."""

import hashlib
import os
import re
import subprocess

import numpy as np
import pytest
from format_checks import abc_says_equal, icarus_cycles, read, refusal, run_abc, written, yosys
from random_circuits import exact_outputs

import circuitnn
from circuitnn.model.evaluator import output_rows

LIVENESS = "s2cfair.aig"
CYCLES = 10_000 if os.environ.get("CIRCUITNN_WHOLE_CORPUS") else 500
LARGEST_BYTES = float("inf") if os.environ.get("CIRCUITNN_WHOLE_CORPUS") else 20_000


def load(path):
    return read(path, path.read_bytes())


def netlists(corpus, suffix):
    paths = [
        path for path in corpus.rglob(f"*{suffix}") if path.parent.name != "data" and path.name != LIVENESS
    ]
    assert paths
    return sorted(path for path in paths if path.stat().st_size <= LARGEST_BYTES)


def combinational(corpus, suffix):
    return [(path, circuit) for path in netlists(corpus, suffix) if not (circuit := load(path)).is_clocked]


def clocked(corpus, suffix):
    paths = [path for path in netlists(corpus, suffix) if path.parent.name in ("clocked", "iscas89")]
    return [(path, circuit) for path in paths if (circuit := load(path)).is_clocked]


@pytest.fixture
def equal(oracle, tmp_path):
    """Whether ABC proves circuits or files equal by position. Don't-cares are left aside."""

    def as_file(thing, name):
        if isinstance(thing, os.PathLike):
            return thing
        (tmp_path / name).write_bytes(written(thing, name))
        return tmp_path / name

    return lambda a, b: abc_says_equal(oracle("berkeley-abc"), as_file(a, "a.aig"), as_file(b, "b.aig"))


def test_liveness_is_refused_by_name(corpus):
    assert "justice" in refusal(LIVENESS, (corpus / "aiger" / LIVENESS).read_bytes())[1]


def foreign_verilog(path, circuit, abc, folder):
    """The file as Verilog that is not ours, with every register's start, and an instance of it."""
    inputs = [f"in[{index}]" for index in range(circuit.inputs.width)]
    outputs = [f"out[{index}]" for index in range(circuit.outputs.width)]
    if path.suffix == ".v":
        pins = zip(
            ["CK", *circuit.inputs.names, *circuit.outputs.names], ["clk", *inputs, *outputs], strict=True
        )
        instance = f"{path.stem} u({', '.join(f'.{pin}({signal})' for pin, signal in pins)});"
        return path.read_text().replace("reg Q;", "reg Q = 0;"), instance
    zeros = "init -z;" if path.suffix == ".bench" else ""
    run_abc(abc, f"read {path}; {zeros} short_names; write_verilog {folder}/abc.v")
    text = re.sub(r"(?m)^module \S+", "module top", (folder / "abc.v").read_text())
    return text, f"top u({', '.join(['clk', *inputs, *outputs])});"


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".bench", ".aig", ".blif", ".v"])
def test_clocked_circuits_agree_with_icarus(suffix, corpus, oracle, tmp_path):
    for path, circuit in clocked(corpus, suffix):
        rows = np.random.default_rng(0).integers(0, 2, (CYCLES, circuit.inputs.width), np.uint8)
        text, instance = foreign_verilog(path, circuit, oracle("berkeley-abc"), tmp_path)
        expected = icarus_cycles(text, instance, rows, circuit.outputs.width, tmp_path, oracle)
        assert np.array_equal(circuitnn.Simulator(circuit).run_cycles(rows), expected), path


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".bench", ".aig", ".blif", ".v"])
def test_clocked_circuits_make_a_round_trip_through_abc(suffix, corpus, oracle, tmp_path):
    """ABC reads what we write, and we read what it writes."""
    for path, circuit in clocked(corpus, ".bench") + clocked(corpus, ".blif"):
        (tmp_path / f"ours{suffix}").write_bytes(written(circuit, f"ours{suffix}"))
        script = f"read {tmp_path}/ours{suffix}; strash; write {tmp_path}/theirs{suffix}"
        run_abc(oracle("berkeley-abc"), script)
        back = load(tmp_path / f"theirs{suffix}")
        rows = np.random.default_rng(0).integers(0, 2, (100, back.inputs.width)).tolist()
        # ABC keeps our clock as one more input.
        ours = output_rows(circuit, [row[suffix == ".v" :] for row in rows])
        assert output_rows(back, rows) == ours, path


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".bench", ".aig", ".blif", ".pla"])
def test_abc_confirms_what_it_can_read(suffix, corpus, oracle, equal, tmp_path):
    unread = []
    for path, circuit in combinational(corpus, suffix):
        theirs = tmp_path / f"{path.stem}.aig"
        script = f"read {path}; strash; write_aiger {theirs}"
        subprocess.run([oracle("berkeley-abc"), "-q", script], capture_output=True)
        # Given too few .ob names, ABC drops the other outputs.
        if not theirs.exists() or path.name == "newxcpla1.pla":
            unread.append(path.name)
            continue
        (tmp_path / "ours.blif").write_bytes(written(circuit, "ours.blif").partition(b".exdc")[0])
        assert equal(theirs, tmp_path / "ours.blif"), path
    assert set(unread) <= {"cps.pla", "dekoder.pla", "newxcpla1.pla", "test3.pla", "tms.pla"}


@pytest.mark.parametrize("suffix", [".aag", ".v"])
def test_yosys_confirms_the_rest(suffix, corpus, equal, oracle, tmp_path):
    for path, circuit in combinational(corpus, suffix):
        if circuit.inputs.width:
            reader = "read_aiger" if suffix == ".aag" else "read_verilog"
            # With a symbol table, Yosys orders an AIGER file's ports in its own way.
            (tmp_path / path.name).write_text(re.sub(r"(?m)^[io]\d+ .*\n", "", path.read_text()))
            yosys(
                oracle("yosys"),
                f"{reader} {tmp_path / path.name}",
                "techmap",
                "aigmap",
                f"write_blif {tmp_path}/theirs.blif",
            )
            assert equal(circuit, tmp_path / "theirs.blif"), path


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        *[(f"iscas85/{name}.bench", f"iscas85/{name}.v", True) for name in ("c17", "c432", "c499", "c880")],
        *[(f"iscas85/c{n}.bench", f"mcnc/C{n}.blif", True) for n in (17, 432, 880, 2670)],
        *[
            (f"mcnc/{name}.pla", f"mcnc/{name}.blif", True)
            for name in ("t481", "con1", "xor5", "rd53", "misex1")
        ],
        *[(f"mcnc/{name}.pla", f"mcnc/{name}.blif", True) for name in ("dekoder", "wim")],
        ("iscas85/c499.bench", "iscas85/c1355.bench", True),
        ("epfl/ctrl.aig", "epfl_best/ctrl_size_2023.blif", True),
        ("epfl/adder.aig", "epfl_best/adder_size_2022.blif", True),
        ("mcnc/con1.pla", "mcnc/con1_fr.pla", True),
        ("mcnc/alu4.pla", "mcnc/alu4.blif", False),
    ],
)
def test_known_answers(first, second, expected, corpus, equal):
    assert equal(load(corpus / first), load(corpus / second)) == expected


@pytest.mark.parametrize("name", ["bw", "dekoder", "inc", "wim"])
def test_dont_cares_agree_between_pla_and_exdc(name, corpus, equal):
    assert equal(*(load(corpus / f"mcnc/{name}{suffix}").dont_care for suffix in (".pla", ".blif")))


def test_threshold_netlists_follow_their_own_numbers(corpus):
    for path, circuit in combinational(corpus, ".th"):
        lines = [line.split() for line in path.read_text().splitlines()]
        gates = {
            words[-1]: (words[1:-1], lines[at + 1]) for at, words in enumerate(lines) if ".threshold" in words
        }
        for pattern in (3, 5, 7):
            values = {name: pattern * at % 11 % 2 for at, name in enumerate(circuit.inputs.names)}
            outputs = exact_outputs(circuit, values.values())
            while ready := [
                name for name in gates.keys() - values.keys() if values.keys() >= {*gates[name][0]}
            ]:
                for name in ready:
                    inputs, (*weights, threshold) = gates[name]
                    values[name] = sum(
                        int(w) * values[x] for w, x in zip(weights, inputs, strict=True)
                    ) >= int(threshold)
            assert outputs == [values[name] for name in circuit.outputs.names], path


@pytest.mark.slow
def test_sha256_hashes_abc(corpus):
    block = int.from_bytes(b"abc\x80".ljust(63, b"\0") + bytes([24]))
    state = 0x6A09E667_BB67AE85_3C6EF372_A54FF53A_510E527F_9B05688C_1F83D9AB_5BE0CD19
    digest = load(corpus / "crypto/sha256.aig")(block=block, state=state)["digest"]
    assert digest.to_bytes(32) == hashlib.sha256(b"abc").digest()
