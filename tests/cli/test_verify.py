import json
import shlex
import shutil
from xml.etree import ElementTree

import pytest

PORTS = "inputs: [x1, x2]\noutputs: [y]\n"
WEIGHTED_OR = PORTS + "gates:\n  y: {inputs: [x1, x2], weights: [1, 1], bias: -0.5}\n"


@pytest.fixture
def broken_xor(circuits, tmp_path):
    path = tmp_path / "my xor.yaml"
    path.write_text((circuits / "xor.yaml").read_text().replace("bias: 0.7", "bias: 1.7"))
    return path


@pytest.fixture
def submissions(circuits, tmp_path):
    folder = tmp_path / "submissions"
    folder.mkdir()
    shutil.copy(circuits / "xor.yaml", tmp_path / "key.yaml")
    texts = {
        "assumes": WEIGHTED_OR + "spec: {y: x1 ^ x2}\nassume: ~(x1 & x2)",
        "broken": "inputs: [x1",
        "builtin": PORTS + "gates: {y: x1 ^ x2}",
        "copies": PORTS + "uses: {key: ../key.yaml}\ngates:\n  y: key(x1, x2)",
        "own_spec": WEIGHTED_OR + "spec: {y: x1 | x2}",
        "right": (circuits / "xor_nands.yaml").read_text(),
    }
    for name, text in texts.items():
        (folder / f"{name}.yaml").write_text(text)
    (folder / "netlist.bench").write_text("INPUT(x1)\nINPUT(x2)\nOUTPUT(y)\ny = XOR(x1, x2)\n")
    (folder / "notes.txt").write_text("not a circuit")
    (folder / ".hidden.yaml").write_text("not a circuit")
    return folder


def test_every_bundled_circuit_is_proved(cli, circuits):
    status, out, _ = cli("verify", circuits, "--format", "json")
    assert status == 0
    assert [report["status"] for report in json.loads(out)] == ["proved"] * len(
        list(circuits.rglob("*.yaml"))
    )


def test_a_failure_prints_a_command_that_replays_it(cli, broken_xor):
    status, out, _ = cli("verify", broken_xor)
    assert status == 1 and "y is 1, but the truth table says 0, at x1=1 x2=1" in out
    assert f"{broken_xor}:10" in out
    _, *replay = shlex.split(out.partition("Replay it:")[2])
    assert cli(*replay)[1].endswith("y = 1\n")
    assert cli("run", broken_xor)[0] == 1


def test_grading_gives_one_line_a_student(cli, submissions):
    status, out, _ = cli("verify", submissions, "--against", submissions.parent / "key.yaml", "--primitive")
    *lines, _, summary = out.splitlines()
    assert [line.split()[0] for line in lines] == ["failed", *["error"] * 4, "failed", "proved"]
    assert (status, summary) == (2, "7 files: 1 proved, 2 failed, 4 error")


def test_json_and_junit_reports(cli, circuits, broken_xor, tmp_path):
    (tmp_path / "<bad>.yaml").write_text('inputs: ["\\e<&"]\noutputs: [y]\ngates: {y: z}')
    files = [circuits / "and.yaml", broken_xor, tmp_path / "<bad>.yaml"]
    status, out, _ = cli("verify", *files, "--format", "json", "--junit", tmp_path / "junit.xml")
    reports = json.loads(out)
    assert status == 2
    assert [(each["file"], each["status"]) for each in reports] == list(
        zip(map(str, files), ["proved", "failed", "error"], strict=True)
    )
    assert all({"method", "message"} <= each.keys() for each in reports)
    assert reports[1]["counterexample"] == {"x1": 1, "x2": 1}
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [(case.get("name"), case[0].tag) for case in suite][1:] == [
        (str(files[1]), "failure"),
        (str(files[2]), "error"),
    ]


def test_annotations_under_github_actions(cli, broken_xor, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(broken_xor.parent))
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    assert "::error" not in cli("verify", broken_xor)[1]
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert cli("verify", broken_xor)[1].splitlines()[-1].startswith("::error file=my xor.yaml,line=10,")
    _, out, err = cli("verify", broken_xor, "--format", "json")
    assert json.loads(out) and err.splitlines()[-1].startswith("::error")


def test_undecided_names_what_was_proved_and_is_outranked_by_failure(cli, broken_xor, tmp_path):
    (tmp_path / "hard.yaml").write_text(
        "inputs: {a: 24, b: 24, c: 24}\noutputs: {p: 1, q: 1}\n"
        "gates:\n  p: a[0]\n  q: (a * (b + c))[23]\nspec:\n  p: a[0]\n  q: (a * b + a * c)[23]\n"
    )
    status, out, _ = cli("verify", tmp_path / "hard.yaml", "--timeout", 0.5, "--format", "json")
    assert (status, json.loads(out)[0]["proved_outputs"]) == (3, ["p"])
    assert cli("verify", tmp_path / "hard.yaml", broken_xor, "--timeout", 0.2)[0] == 1


def test_nothing_to_check_is_an_error(cli, tmp_path):
    assert cli("verify", tmp_path)[0] == 2
    assert cli("verify", tmp_path / "missing.yaml")[0] == 2
    assert cli("verify")[0] == 2


@pytest.mark.slow
def test_a_folder_on_a_cluster_gives_the_same_report(cli, submissions, dask_client, monkeypatch):
    monkeypatch.chdir(submissions.parent)
    command = ["verify", "submissions", "--against", "key.yaml", "--primitive"]
    assert cli(*command, "--scheduler", dask_client.scheduler.address)[:2] == cli(*command)[:2]
