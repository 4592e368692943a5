import json
import tracemalloc

import pytest
from vcd.reader import TokenKind, tokenize

from circuitnn.cli import vectors

# It counts the cycles in which `up` is 1, modulo 4. `odd` is state that is no output.
COUNTER = """
INPUT(up)
OUTPUT(q[0])
OUTPUT(q[1])
OUTPUT(wrap)
q[0] = DFF(low)
q[1] = DFF(high)
odd = DFF(even)
even = NOT(odd)
low = XOR(q[0], up)
carry = AND(q[0], up)
high = XOR(q[1], carry)
wrap = AND(q[1], carry)
"""


@pytest.fixture
def counter(tmp_path, monkeypatch):
    """Batches are so short that a run spans several."""
    monkeypatch.setattr(vectors, "_BATCH_ROWS", 64)
    (tmp_path / "counter.bench").write_text(COUNTER)
    return tmp_path / "counter.bench"


def counted(ups):
    return [[up, sum(ups[:at]) % 4, int(up and sum(ups[:at]) % 4 == 3)] for at, up in enumerate(ups)]


def csv_numbers(text):
    return [[*map(int, line.split(","))] for line in text.splitlines()[1:]]


def waveforms(path):
    """Each variable's value at every time, as pyvcd's reader gives them."""
    names, values, found, now = {}, {}, {}, 0
    with path.open("rb") as stream:
        for token in tokenize(stream):
            if token.kind is TokenKind.VAR:
                names[token.var.id_code] = token.var.reference
            elif token.kind in (TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_VECTOR):
                values[names[token.data.id_code]] = int(token.data.value)
            elif token.kind is TokenKind.CHANGE_TIME:
                for name, value in values.items():
                    found.setdefault(name, []).extend([value] * (token.data - now))
                now = token.data
    return found


def test_random_cycles_count_and_replay_as_vectors(cli, counter, tmp_path):
    status, out, _ = cli("run", counter, "--random", 300, "--format", "csv")
    rows = csv_numbers(out)
    assert (status, out.splitlines()[0], len(rows)) == (0, "up,q,wrap", 300)
    assert rows == counted([row[0] for row in rows]) and any(row[2] for row in rows)
    (tmp_path / "rows.csv").write_text(out)
    assert cli("run", counter, "--vectors", tmp_path / "rows.csv", "--format", "csv")[1] == out


def test_inputs_are_held_and_cycles_are_numbered(cli, counter):
    lines = cli("run", counter, "up=1", "--cycles", 130)[1].splitlines()
    assert lines[0] == "cycle up | q wrap"
    assert lines[1:] == [f"{cycle:5}  1 | {cycle % 4} {int(cycle % 4 == 3):4}" for cycle in range(130)]
    assert cli("run", counter, "up=1")[1] == "q = 0\nwrap = 0\n"


def test_a_circuit_without_inputs_needs_only_cycles(cli, tmp_path):
    (tmp_path / "blink.bench").write_text("OUTPUT(q)\nq = DFF(d)\nd = NOT(q)\n")
    assert cli("run", tmp_path / "blink.bench", "--cycles", 3, "--format", "csv")[1] == "q\n0\n1\n0\n"
    status, out, _ = cli("run", tmp_path / "blink.bench")
    assert status == 0 and out.startswith("The first 16 cycles") and "   15 | 1\n" in out


def test_a_trace_has_the_state_of_its_cycle(cli, counter):
    rows = json.loads(cli("run", counter, "up=1", "--cycles", 70, "--trace", "--format", "json")[1])["rows"]
    assert [row["state"] for row in rows] == [{"q": cycle % 4, "odd": cycle % 2} for cycle in range(70)]
    carries = [step["output"] for row in rows for step in row["trace"] if step["gate"] == "carry"]
    assert carries == [cycle % 2 for cycle in range(70)]
    assert "state q=1 odd=1\n" in cli("run", counter, "up=1", "--cycles", 2, "--trace")[1]


def test_waveforms_hold_the_ports_and_the_state(cli, counter, tmp_path):
    out = cli("run", counter, "--random", 200, "--format", "csv", "--vcd", tmp_path / "run.vcd")[1]
    up, q, wrap = map(list, zip(*csv_numbers(out), strict=True))
    assert waveforms(tmp_path / "run.vcd") == {"up": up, "q": q, "wrap": wrap, "odd": [0, 1] * 100}


def test_a_combinational_circuit_has_waveforms_whatever_its_names(cli, tmp_path):
    (tmp_path / "a b.aag").write_text("aag 1 1 0 1 0\n2\n3\ni0 $end\no0 né 1\n", "utf-8")
    assert cli("run", tmp_path / "a b.aag", "--vcd", tmp_path / "run.vcd")[0] == 0
    declared = [
        line.split()[4:] for line in (tmp_path / "run.vcd").read_text().splitlines() if "$var" in line
    ]
    assert declared == [["%24end", "$end"], ["n%C3%A9%201", "$end"]]


def test_waveforms_replace_no_input_and_are_never_half_written(cli, counter, tmp_path):
    table, waves = tmp_path / "rows.csv", tmp_path / "run.vcd"
    table.write_text("up\n1\n2\n")
    waves.write_text("earlier")
    for target in (counter, table):
        status, _, err = cli("run", counter, "--vectors", table, "--vcd", target)
        assert status == 2 and "is an input" in err
    assert cli("run", counter, "--vectors", table, "--vcd", waves)[0] == 2
    assert waves.read_text() == "earlier" and len([*tmp_path.iterdir()]) == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--cycles", 2], "no value is given for up"),
        (["--cycles", 2, "--random", 2], "--cycles goes only with name=value"),
        (["--all"], "--vectors, --random or --cycles"),
        (["up=1", "--activation", "sigmoid"], "cannot describe a circuit with state"),
    ],
)
def test_what_does_not_fit_cycles_is_refused(cli, counter, arguments, words):
    status, out, err = cli("run", counter, *arguments)
    assert (status, out) == (2, "") and words in err


@pytest.mark.slow
def test_memory_does_not_grow_with_the_cycles(cli, counter, monkeypatch):
    monkeypatch.setattr(vectors, "_BATCH_ROWS", 1 << 16)
    monkeypatch.setattr("circuitnn.cli.rows.RowPrinter._csv", lambda *_: b"")
    cli("run", counter, "--random", 1 << 16, "--format", "csv")
    peaks = []
    for cycles in (1 << 18, 1 << 23):
        tracemalloc.start()
        assert cli("run", counter, "--random", cycles, "--format", "csv")[0] == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + (1 << 20)
