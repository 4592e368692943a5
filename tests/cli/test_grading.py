"""Ways in which a submission or a slip of the hand might get past a check."""

import json
import os
import threading
from pathlib import Path

import pytest

HALF_ADDER = ["0,0,{0}0,0", "0,1,{0}1,0", "1,0,{0}1,0", "1,1,{0}0,1"]


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def file(name, *lines):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines))
        return name

    return file


def half_adder_key(write, divider):
    return write("key.csv", *(line.format(divider) for line in ["a,b,{0}sum,carry", *HALF_ADDER]))


@pytest.mark.parametrize("inputs", ["a, b", "a, b, carry"])
@pytest.mark.parametrize(("divider", "options"), [("|,", []), (",", []), ("", ["--outputs", "sum,carry"])])
def test_an_output_of_the_key_cannot_be_dropped(cli, write, divider, options, inputs):
    lazy = write("lazy.yaml", f"inputs: [{inputs}]", "outputs: [sum]", "gates: {sum: a ^ b}")
    status, _, err = cli("verify", lazy, "--against", half_adder_key(write, divider), *options)
    assert status == 2 and "no output named carry" in err


def test_a_column_that_may_be_an_output_rules_out_a_proof(cli, write):
    lazy = write("lazy.yaml", "inputs: [a, b]", "outputs: [sum]", "gates: {sum: a ^ b}")
    status, out, _ = cli("verify", lazy, "--against", half_adder_key(write, ""))
    assert status == 0 and out.startswith("passed") and "carry" in out
    numbered = write(
        "key.csv", "n,a,b,|,sum,row", *(f"{n},{n >> 1},{n & 1},|,{n % 3 > 0},{n}" for n in range(4))
    )
    assert cli("verify", lazy, "--against", numbered)[1].startswith("proved")


def test_an_input_of_the_key_cannot_be_dropped(cli, write):
    circuit = write("and2.yaml", "inputs: [a, b]", "outputs: [y]", "gates: {y: a & b}")
    status, _, err = cli("verify", circuit, "--against", write("key.csv", "a,b,c,,y", "1,1,1,,1"))
    assert status == 2 and "no input named c" in err
    status, _, err = cli("verify", circuit, "--against", write("key.csv", "a,b,c,y", "1,1,0,0", "1,1,1,1"))
    assert status == 2 and "may differ in c" in err


def test_rows_left_out_stay_so_in_yaml(cli, write):
    circuit = write("and2.yaml", "inputs: [a, b]", "outputs: [y]", "gates: {y: a & b}")
    cli("convert", write("one.csv", "a,b,|,y", "1,1,|,1"), "-o", "key.yaml")
    assert cli("verify", circuit, "--against", "key.yaml")[1].startswith("passed")


def test_a_spreadsheet_error_is_not_a_comment(cli, write, circuits):
    status, _, err = cli("run", circuits / "xor.yaml", "--vectors", write("v.csv", "x1,x2", "0,1", "#REF!,0"))
    assert status == 2 and "v.csv:3" in err


def test_every_student_gets_a_line(cli, write, circuits):
    write("ann/xor.yaml.txt", "")
    write("elsewhere/or.yaml", (circuits / "or.yaml").read_text())
    write("bob/xor.yaml", (circuits / "xor.yaml").read_text())
    Path("bob/linked").symlink_to("../elsewhere")
    Path("bob/loop").symlink_to("..")
    _, out, _ = cli("verify", "ann", "bob", "--against", circuits / "xor.yaml", "--format", "json")
    statuses = {each["file"]: each["status"] for each in json.loads(out)}
    assert statuses == {"ann": "error", "bob/xor.yaml": "proved"}


def test_endless_training_ends_at_the_timeout(cli, write):
    gates = "gates: {h: {inputs: [a], width: 2, train: true}, y: {inputs: [h], train: true}}"
    training = "training: {epochs: 100000000, restarts: 100000}"
    endless = write("t.yaml", "inputs: {a: 10}", "outputs: [y]", gates, "spec: {y: XOR(a)}", training)
    status, out, _ = cli("verify", endless, "--timeout", "0.2")
    assert status == 3 and "out of time, while training" in out


def test_a_report_never_replaces_a_circuit_or_a_pipe(cli, write, circuits, tmp_path):
    assert cli("verify", "--junit", write("mine.yaml", "kept"), circuits / "xor.yaml")[0] == 2
    assert (tmp_path / "mine.yaml").read_text() == "kept"
    os.mkfifo(pipe := tmp_path / "pipe.xml")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    cli("verify", circuits / "xor.yaml", "--junit", pipe)
    reader.join(10)
    assert pipe.is_fifo() and "<testsuite" in received[0]


def test_a_wrong_wire_is_blamed_at_its_own_line(cli, write):
    wire = write("wire.yaml", "inputs: [a, b]", "outputs: [y]", "gates:", "  y: a", "spec: {y: a ^ b}")
    assert "wire.yaml:4:" in cli("verify", wire)[1]


def test_a_proof_says_when_there_were_dont_cares(cli, circuits):
    assert "don't-cares aside" in cli("verify", circuits / "seven_segment.yaml")[1]
