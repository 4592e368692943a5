"""What a submission may read, and checks of a circuit against itself."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import circuitnn
from circuitnn import CircuitError

PORTS = "inputs: [a, b]\noutputs: [y]\n"
SOLUTION = PORTS + "gates: {y: a ^ b}\n"


def wrapper(path, call="x(a, b)"):
    return f"{PORTS}uses: {{x: '{path}'}}\ngates:\n  y: {call}\n"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def statuses(paths, key="key.yaml", **options):
    return {each.file: each.status for each in circuitnn.verify_files(paths, key, **options)}


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"key.yaml": PORTS + "spec: {y: a ^ b}", "staff/solution.yaml": SOLUTION, "s/ann/x.yaml": SOLUTION})


@pytest.mark.parametrize(
    "paths", [["s"], ["s/ann", "s/bob"], ["s/ann/x.yaml", "s/bob/x.yaml"], ["s/bob/x.yaml"]]
)
@pytest.mark.parametrize(
    "target",
    [
        "../ann/x.yaml",
        "..\\ann\\x.yaml",
        "../../staff/solution.yaml",
        "{}/s/ann/x.yaml",
        ".link.yaml",
        ".dir/x.yaml",
    ],
)
def test_nothing_outside_its_own_folder(paths, target, tmp_path):
    write({"s/bob/x.yaml": wrapper(target.format(tmp_path), "x(b, a)")})
    Path("s/bob/.link.yaml").symlink_to("../ann/x.yaml")
    Path("s/bob/.dir").symlink_to("../ann")
    results = {each.file: each for each in circuitnn.verify_files(paths, "key.yaml", entry="x")}
    assert "own folder" in results.pop("s/bob/x.yaml").outcome.cause
    assert all(each.status == "proved" for each in results.values())


def test_a_single_file_may_read_elsewhere_and_says_so():
    write({"s/bob/x.yaml": wrapper("../../staff/solution.yaml"), "s/cy/x.yaml": wrapper("../../or.yaml")})
    write({"or.yaml": PORTS + "gates: {y: a | b}", "ruled.yaml": SOLUTION + "rules: {max_gates: 9}"})
    note = f"it reads {Path('../../staff/solution.yaml')}, outside its own folder"
    [result] = circuitnn.verify_files("s/bob/x.yaml", "key.yaml")
    for verdict in (circuitnn.verify("s/bob/x.yaml", "key.yaml"), result.outcome):
        assert (verdict.status, verdict.notes) == ("proved", (note,))
    for key, cause in (("or.yaml", "checked against"), ("ruled.yaml", "own folder")):
        with pytest.raises(CircuitError, match=cause):
            circuitnn.verify("s/cy/x.yaml", key)
    for key, options in (
        ("ruled.yaml", {}),
        ("key.yaml", {"primitive": True}),
        ("key.yaml", {"parts": "s/ann"}),
    ):
        [result] = circuitnn.verify_files("s/bob/x.yaml", key, **options)
        assert "own folder" in result.reason


def test_nor_a_neighbour_that_is_not_being_graded():
    write(
        {"flat/ann.yaml": SOLUTION, "flat/bob.yaml": wrapper("ann.yaml", "x(b, a)"), "flat/cy.yaml": SOLUTION}
    )
    assert list(statuses("flat", exclude="ann.yaml").values()) == ["error", "proved"]
    assert list(statuses(["flat/bob.yaml", "flat/cy.yaml"]).values()) == ["error", "proved"]


def test_nor_through_a_part_a_trained_gate_or_an_include():
    trained = PORTS + "gates: {y: {inputs: [a, b], train: true}}\nreference: ../ann/x.yaml"
    include = 'module m(input a, b, output y);\n`include "../../staff/body.vh"\nendmodule\n'
    write(
        {
            "s/bob/x.yaml": wrapper(".p.yaml"),
            "s/bob/.p.yaml": wrapper("../ann/x.yaml"),
            "s/cy/x.yaml": trained,
        }
    )
    write({"s/di/x.v": include, "staff/body.vh": "assign y = a ^ b;\n"})
    with ThreadPoolExecutor(1) as pool:
        ann, *others = circuitnn.verify_files("s", "key.yaml", executor=pool)
    assert ann.status == "proved" and ["own folder" in each.outcome.cause for each in others] == [True] * 3


def test_a_submission_that_is_a_link():
    write({"flat/ann.yaml": SOLUTION})
    for name, target in {"bob": "ann.yaml", "cy": "../staff/solution.yaml", "di": "../key.yaml"}.items():
        Path(f"flat/{name}.yaml").symlink_to(target)
    assert list(statuses("flat").values()) == ["proved", "error", "error", "error"]


@pytest.mark.parametrize("paths", [["flat"], ["flat/ann.yaml", "flat/bob.yaml"], ["flat", "s"]])
def test_never_another_submission_in_a_flat_folder(paths):
    write({"flat/ann.yaml": SOLUTION, "flat/bob.yaml": wrapper("ann.yaml")})
    found = statuses(paths)
    assert (found["flat/ann.yaml"], found["flat/bob.yaml"]) == ("proved", "error")


@pytest.mark.parametrize("paths", [["s"], ["s/ann", "s/bob"], ["s/bob/x.yaml"]])
def test_its_own_parts_are_admitted_and_named(paths):
    own = wrapper("parts/or.yaml", "x(a, b) & NAND(a, b)") + "reference: ../../staff/solution.yaml"
    write({"s/bob/x.yaml": own, "s/bob/parts/or.yaml": PORTS + "gates: {y: a | b}"})
    [bob] = (
        each.outcome for each in circuitnn.verify_files(paths, "key.yaml") if each.file == "s/bob/x.yaml"
    )
    assert (bob.status, bob.notes) == ("proved", ("it uses or.yaml",))


@pytest.mark.parametrize(
    "key",
    [PORTS + "reference: solution.yaml", wrapper("solution.yaml"), SOLUTION + "reference: solution.yaml"],
)
def test_nor_the_solution_beside_it(key):
    write(
        {
            "staff/key.yaml": key,
            "staff/bob.yaml": wrapper("solution.yaml"),
            "staff/cy.yaml": wrapper("key.yaml"),
        }
    )
    for name in ("bob", "cy", "solution"):
        assert statuses(f"staff/{name}.yaml", "staff/key.yaml") == {f"staff/{name}.yaml": "error"}


@pytest.mark.parametrize("suffix", ["yaml", "blif", "csv", "pla", "npz"])
def test_a_file_against_itself_is_no_proof(suffix):
    circuitnn.save(circuitnn.loads(SOLUTION), name := f"self.{suffix}")
    os.link(name, f"same.{suffix}")
    loaded = circuitnn.load(name)
    for pair in ((name, name), (name, f"same.{suffix}"), (loaded, loaded)):
        with pytest.raises(CircuitError, match="against itself"):
            circuitnn.verify(*pair)


@pytest.mark.parametrize(("check", "file"), [("reference", "staff/solution.yaml"), ("truth_table", "t.csv")])
def test_nor_is_a_wrapper_of_its_own_check(check, file):
    circuitnn.save(circuitnn.loads(SOLUTION), "t.csv")
    write(
        {
            "w.yaml": f"{wrapper(file)}{check}: {file}",
            "swapped.yaml": f"{wrapper(file, 'x(b, a)')}{check}: {file}",
        }
    )
    with pytest.raises(CircuitError, match="against itself"):
        circuitnn.verify("w.yaml")
    assert circuitnn.verify("swapped.yaml").status == "proved"


def test_a_file_against_its_own_spec_is_a_check(circuits):
    assert circuitnn.verify(circuits / "xor.yaml", circuits / "xor.yaml").status == "proved"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_a_key_that_has_gates(link, tmp_path):
    write({"flat/key.yaml": SOLUTION + "spec: {y: a ^ b}", "flat/ann.yaml": SOLUTION})
    link(tmp_path / "flat/key.yaml", "flat/bob.yaml")
    assert statuses("flat", "flat/key.yaml") == {"flat/ann.yaml": "proved", "flat/bob.yaml": "error"}


def test_a_network_keeps_its_weights_in_its_own_folder():
    import onnx

    circuitnn.save(circuitnn.loads(SOLUTION), "staff/x.onnx")
    onnx.save(
        onnx.load("staff/x.onnx"),
        "s/ann/x.onnx",
        save_as_external_data=True,
        location="w.data",
        size_threshold=0,
    )
    write({"s/bob/.keep": ""})
    Path("s/bob/x.onnx").write_bytes(Path("s/ann/x.onnx").read_bytes())
    Path("s/bob/w.data").symlink_to("../ann/w.data")
    ann, bob = circuitnn.verify_files("s", "key.yaml", entry="x.onnx")
    assert ann.status == "proved" and "own folder" in bob.outcome.cause


def test_a_changed_copy_of_a_file_is_a_check():
    write({"or.yaml": PORTS + "gates: {y: a | b}"})
    other = circuitnn.load("or.yaml")
    changed = replace(circuitnn.load("s/ann/x.yaml"), gates=other.gates, drivers=other.drivers)
    assert circuitnn.verify("s/ann/x.yaml", changed).status == "failed"
    assert circuitnn.verify(changed, "s/ann/x.yaml").status == "failed"
