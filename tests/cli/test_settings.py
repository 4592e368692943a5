"""`--set`, on every command."""

import json
import shlex
from xml.etree import ElementTree

import pytest

import circuitnn

PORTS = "parameters: {n: 2}\ninputs: {a: n}\noutputs: [y]\n"
WRONG_AT_3 = PORTS + "gates:\n  y: AND(a) if n != 3 else a[0]\n"
SPEC = "spec:\n  y: a == 2**n - 1\n"
TRAINED = PORTS + "gates:\n  # Mine.\n  y: {inputs: [a], train: true}\n" + SPEC


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "command",
    ["run", "verify", "info", "compile", "explain", "synth -o o.yaml", "convert -o o.v", "draw -o o.dot"],
)
def test_every_command_takes_it_and_refuses_a_misspelt_name(cli, circuits, command):
    assert cli(*command.split(), circuits / "ripple.yaml", "--set", "n=1")[0] == 0
    status, _, err = cli(*command.split(), circuits / "ripple.yaml", "--set", "N=1")
    assert status == 2 and "Did you mean 'n'?" in err


@pytest.mark.parametrize(
    "text", ["n", "n=", "n=x", "n=1.5", "n=3..1", "n=1..10000000000000", "n=1,n=2", "=3"]
)
def test_a_bad_setting_is_an_error(cli, circuits, text):
    assert cli("verify", circuits / "ripple.yaml", "--set", text)[0] == 2


def test_only_verify_takes_a_range(cli, circuits):
    status, _, err = cli("run", circuits / "ripple.yaml", "--set", "n=1..4")
    assert status == 2 and "--set n=4" in err


@pytest.mark.parametrize("with_key", [False, True])
def test_a_sweep_finds_the_one_wrong_size_and_replays_it(cli, tmp_path, with_key):
    (tmp_path / "all.yaml").write_text(WRONG_AT_3 + SPEC * (not with_key))
    (tmp_path / "key.yaml").write_text(PORTS + SPEC)
    options = [
        "--set",
        "n=1..3,5",
        "--format",
        "json",
        "--junit",
        "r.xml",
        *["--against=key.yaml"] * with_key,
    ]
    status, out, _ = cli("verify", "all.yaml", *options)
    results = {each["parameters"]["n"]: each for each in json.loads(out)}
    assert status == 1
    assert {n: each["status"] for n, each in results.items()} == {
        1: "proved",
        2: "proved",
        3: "failed",
        5: "proved",
    }
    replay = cli(*shlex.split(results[3]["replay"])[1:], "--format", "json")[1]
    assert json.loads(replay)["rows"][0]["outputs"] == results[3]["actual"]
    assert len({case.get("name") for case in ElementTree.parse("r.xml").iter("testcase")}) == 4


def test_a_file_without_the_parameter_is_checked_once(cli, circuits):
    out = cli("verify", circuits / "xor.yaml", circuits / "ripple.yaml", "--set", "n=1..3")[1]
    assert (out.count("xor.yaml"), out.count("ripple.yaml [n=")) == (1, 3)


def test_a_key_alone_may_have_the_parameter(tmp_path):
    (tmp_path / "key.yaml").write_text(PORTS + SPEC)
    answer = {"inputs": {"a": 4}, "outputs": ["y"], "gates": {"y": "AND(a)"}}
    assert circuitnn.verify(answer, "key.yaml", parameters={"n": 4}).status == "proved"


def test_it_sets_the_parameters_that_a_verilog_module_offers(cli, circuits, tmp_path):
    ports = "(input [n-1:0] a, b, output [n:0] s);"
    body = "localparam extra = 0; assign s = n == 3 ? a | b : a + b + extra + k; endmodule"
    (tmp_path / "add.v").write_text(f"module add #(parameter n = 2, parameter [0:0] k = 0){ports} {body}")
    results = circuitnn.verify_files("add.v", circuits / "ripple.yaml", parameters={"n": range(1, 5)})
    assert [each.status for each in results] == ["proved", "proved", "failed", "proved"]
    assert circuitnn.load("add.v", parameters={"n": 8, "k": 1})(a=200, b=100) == {"s": 301}
    assert "no parameter 'extra'" in cli("run", "add.v", "--set", "extra=1")[2]
    assert "cannot hold 2" in cli("run", "add.v", "--set", "k=2")[2]


def test_a_broken_file_does_not_hide_a_misspelt_name(cli, circuits, tmp_path):
    (tmp_path / "broken.yaml").write_text("inputs: [")
    assert "parameter 'N'" in cli("verify", "broken.yaml", circuits / "ripple.yaml", "--set", "N=3")[2]
    assert "broken.yaml:1" in cli("verify", "broken.yaml", "--set", "n=3")[2]


def test_training_keeps_what_the_user_wrote_or_says_that_it_did_not(cli, tmp_path):
    (tmp_path / "t.yaml").write_text(TRAINED)
    assert cli("train", "t.yaml", "--set", "n=3", "-o", "t.yaml")[0] == 2
    assert "n=3" in cli("train", "t.yaml", "--set", "n=3", "-o", "three.yaml")[2]
    assert circuitnn.load("three.yaml").inputs.width == 3 and circuitnn.verify("three.yaml")
    assert cli("train", "t.yaml", "-o", "t.yaml")[0] == 0
    text = (tmp_path / "t.yaml").read_text()
    assert text.startswith(PORTS + "gates:\n  # Mine.\n  y: {inputs: [a], weights") and text.endswith(SPEC)


@pytest.mark.parametrize("uses", ["[half.yaml]", "{half: {file: half.yaml}}", "[{file: half.yaml}]"])
def test_training_fills_a_list_of_gates_and_moves_its_links(cli, circuits, tmp_path, uses):
    (tmp_path / "half.yaml").write_text((circuits / "half_adder.yaml").read_text())
    (tmp_path / "out").mkdir()
    gates = "gates:\n- g: half(a[0], a[1]).carry  # Mine.\n"
    gates += "- name: y\n  type: perceptron\n  inputs: [g]\n  train: true\n"
    (tmp_path / "t.yaml").write_text(f"uses: {uses}\n{PORTS}{gates}{SPEC}")
    assert cli("train", "t.yaml", "-o", "out/t.yaml")[0] == 0
    assert "# Mine." in (tmp_path / "out/t.yaml").read_text() and circuitnn.verify("out/t.yaml")
