"""A class against a key: one result for each student, and the gradebook."""

import csv
import io
import json
import os
from pathlib import Path

import pytest

import circuitnn
from circuitnn.api import verifying_files

PORTS = "inputs: [a, b]\noutputs: [y]\n"
RIGHT, WRONG = (f"{PORTS}gates: {{y: a {sign} b}}\n" for sign in "^|")
HALF_ADDER = "inputs: [a, b]\noutputs: [s, c]\ngates: {s: a ^ b, c: a & b}\n"


def using(path, formula="p(a, b).s"):
    return f"{PORTS}uses: {{p: {path}}}\ngates:\n  y: {formula}\n"


# What a student hands in, the verdict, and a part of the reason.
KINDS = [
    ({"x.yaml": RIGHT}, "proved", "right on all"),
    ({"x.yaml": WRONG}, "failed", "y is 1"),
    ({"x.yaml": "inputs: [a, b\ngates:"}, "error", ""),
    ({}, "error", "Nothing was handed in"),
    ({".DS_Store": "", "__MACOSX/._x.yaml": "", "Thumbs.db": ""}, "error", "Nothing was handed in"),
    ({"x.yaml.txt": RIGHT}, "error", "Rename x.yaml.txt to x.yaml"),
    ({"x.pdf": "%PDF"}, "error", "only x.pdf"),
    ({"work.zip": "PK"}, "error", "Unpack work.zip"),
    ({"hw/hw/X.YAML": RIGHT, "__MACOSX/hw/._x.yaml": "", "hw/._x.yaml": ""}, "proved", ""),
    ({"x.yaml": using("ha.yaml"), "ha.yaml": HALF_ADDER, "notes.yaml": "a: 1"}, "proved", "uses ha.yaml"),
    ({"x.yaml": using("or.yaml", "p(a, b) & NAND(a, b)"), "or.yaml": WRONG}, "proved", "uses or.yaml"),
    ({"x.yaml": WRONG, "late/x.yaml": RIGHT}, "failed", "not graded: late/x.yaml"),
    ({"one/x.yaml": RIGHT, "two/x.yaml": WRONG}, "error", "several files"),
    ({"x.yaml": using("../s000/x.yaml", "p(b, a)")}, "error", "own folder"),
    ({"x.yaml": using("../../key.yaml", "p(a, b)")}, "error", "checked against"),
    ({"x.yaml": f"{PORTS}gates: {{y: 'XOR(a, b, AND(a, b), AND(b, a))'}}"}, "failed", "max_gates"),
]


def write(files, folder="."):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def grades(paths="class", key="key.yaml", **options):
    results = circuitnn.verify_files(paths, key, **options)
    assert len({each.student for each in results}) == len(results)
    return {each.student: each.status for each in results}


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"key.yaml": PORTS + "spec: {y: a ^ b}\nrules: {max_gates: 4}"})


@pytest.mark.parametrize("options", [[], ["--entry", "x.yaml"]])
def test_a_class_of_200(cli, options):
    students = {f"s{number:03}": KINDS[number % len(KINDS)] for number in range(200)}
    for name, (files, _, _) in students.items():
        write(files, f"class/{name}")
    write({"assignment.pdf": "", "README.md": "", "s000.zip": ""}, "class")
    status, out, _ = cli("verify", "class", "--against", "key.yaml", "--format", "csv", *options)
    rows = list(csv.DictReader(io.StringIO(out)))
    assert status == 2 and [row["student"] for row in rows] == list(students)
    for row, (_, verdict, reason) in zip(rows, students.values(), strict=True):
        assert row["verdict"] == verdict and reason in row["reason"], row
    figures = [(row["share_right"], row["gates"], row["depth"]) for row in rows[:3]]
    assert figures == [("1", "3", "2"), ("0.75", "1", "1"), ("", "", "")]


def test_folders_may_be_named_one_by_one():
    for number, (files, _, _) in enumerate(KINDS):
        write(files, f"class/s{number:03}")
    assert grades(sorted(Path("class").iterdir())) == grades()
    assert grades("class/s009", entry="x") == {"s009": "proved"}


def test_the_entry_settles_a_tie():
    write({"ann/q1.yaml": RIGHT, "ann/q2.yaml": WRONG, "bob/q1.yaml": WRONG, "bob/q2.yaml": RIGHT}, "class")
    assert grades() == {"ann": "error", "bob": "error"}
    assert grades(entry="Q1") == {"ann": "proved", "bob": "failed"}


@pytest.mark.parametrize(
    ("layout", "entry"), [("{}/x.yaml", None), ("{}/x.yaml", "x.yaml"), ("{}.yaml", None)]
)
def test_sections(layout, entry):
    copied = using("../ann/x.yaml" if "/" in layout else "ann.yaml", "p(b, a)")
    work = {"mon/ann": RIGHT, "mon/bob": copied, "mon/bud": RIGHT, "tue/cy": WRONG, "tue/di": RIGHT}
    write({layout.format(name): text for name, text in work.items()}, "class")
    write({}, "class/tue/ed")
    expected = dict(
        zip([*work, "tue/ed"], ["proved", "error", "proved", "failed", "proved", "error"], strict=True)
    )
    assert grades(entry=entry) == grades(["class/mon", "class/tue"], entry=entry) == expected


def test_a_student_with_parts_is_no_section():
    write({"x.yaml": using("or.yaml", "p(a, b) & NAND(a, b)"), "or.yaml": WRONG}, "class/ann")
    assert grades() == {"ann": "proved"}


def test_a_section_among_students():
    write(
        {f"{name}/x.yaml": RIGHT for name in ("ann", "bob", "cy", "late/di", "late/ed", "late/flo")}, "class"
    )
    assert list(grades()) == ["ann", "bob", "cy", "late/di", "late/ed", "late/flo"]


def test_a_flat_folder_loses_nobody():
    write({"ann.yaml": using("ha.yaml"), "ha.yaml": HALF_ADDER, "bob.yaml.txt": RIGHT, "cy.pdf": ""}, "class")
    os.mkfifo("class/di.yaml")
    assert grades() == {"ann": "proved", "bob.yaml": "error", "cy": "error", "di": "error", "ha": "part"}


@pytest.mark.parametrize("folder", ["lib", "class/lib"])
def test_a_folder_of_parts(folder):
    write({"ha.yaml": HALF_ADDER}, folder)
    write({"ann/x.yaml": using("ha.yaml"), "bob/x.yaml": using(f"../../{folder}/ha.yaml")}, "class")
    write({"cy/x.yaml": using("../ann/x.yaml", "p(b, a)")}, "class")
    assert grades(parts=folder) == {"ann": "proved", "bob": "proved", "cy": "error"}
    assert set(grades(exclude="lib").values()) == {"error"}


def test_parts_that_enclose_the_class_open_no_other_student():
    write({"ann/x.yaml": RIGHT, "bob/x.yaml": using("../ann/x.yaml", "p(b, a)")}, "class")
    assert grades(["class/ann/x.yaml", "class/bob/x.yaml"], parts=".") == {
        "ann/x": "proved",
        "bob/x": "error",
    }
    with pytest.raises(circuitnn.CircuitError, match="holds the submissions"):
        grades(parts=".")


def test_keys_and_parts_are_listed_and_exclusions_are_not(cli):
    write(
        {"top.yaml": using("ha.yaml") + "reference: ref.yaml", "ha.yaml": HALF_ADDER, "ref.yaml": RIGHT},
        "lab",
    )
    write({"unused.yaml": RIGHT, "old/bad.yaml": "["}, "lab")
    assert cli("verify", "lab", "--exclude", "old")[0] == 2
    status, out, _ = cli("verify", "lab", "--exclude", "lab/old/", "--exclude", "un*.yaml")
    assert status == 0 and "3 files: 1 proved, 1 key, 1 part" in out and "ha.yaml: used by top.yaml" in out


def test_a_part_with_checks_is_checked():
    write(
        {"top.yaml": using("ha.yaml") + "spec: {y: a ^ b}", "ha.yaml": HALF_ADDER + "spec: {c: a | b}"}, "lab"
    )
    assert [each.status for each in circuitnn.verify_files("lab")] == ["failed", "proved"]


def test_the_key_and_its_parts_among_the_answers():
    write({"key.yaml": using("ha.yaml"), "ha.yaml": HALF_ADDER, "ann.yaml": RIGHT}, "class")
    assert grades(key="class/key.yaml") == {"ann": "proved", "ha": "part"}
    named = sorted(Path("class").iterdir())
    assert grades(named, "class/key.yaml") == {"ann": "proved", "ha": "part", "key": "key"}


def test_names_stay_text():
    names = ["=1+1", "+a", "-a", "@a", "007", "3-4", "1e5", "a;=1", 'a,"b', "a\nb", "1234", "Zoë"]
    for name in names:
        write({"x.yaml": RIGHT}, f"class/{name}")
    rows = list(csv.reader(io.StringIO(circuitnn.gradebook(circuitnn.verify_files("class", "key.yaml")))))
    expected = [f"'{name}" for name in names[:7]] + ["a;=1", 'a,"b', "a\\nb", "1234", "Zoë"]
    assert sorted(row[0] for row in rows[1:]) == sorted(expected)


def test_a_slow_submission_goes_last(cli, monkeypatch):
    monkeypatch.setattr(verifying_files, "_FIRST_TURN", 0.2)
    hidden = "gates: {h: {inputs: [a, b], width: 1, train: true}, y: {inputs: [h], train: true}}"
    endless = f"{PORTS}{hidden}\nspec: {{y: a ^ b}}\ntraining: {{epochs: 100000000, restarts: 100000}}"
    write({"ann/x.yaml": endless, "bob/x.yaml": RIGHT}, "class")
    _, out, _ = cli("verify", "class", "--against", "key.yaml", "--format", "csv", "--timeout", "0.3")
    assert [line.split(",")[:2] for line in out.splitlines()[1:]] == [["bob", "proved"], ["ann", "undecided"]]


def test_odd_folders_are_students_too():
    write({"line\nbreak/x.yaml": RIGHT}, "class")
    Path("class/moved").symlink_to("nowhere")
    assert grades() == {"line\nbreak": "proved", "moved": "error"}


def test_a_report_has_each_student_s_own_warnings(cli):
    never = PORTS + "gates:\n  y: {inputs: [a], weights: [1], threshold: 1}"
    write({"ann/x.yaml": never, "bob/x.yaml": RIGHT}, "class")
    ann, bob = json.loads(cli("verify", "class", "--against", "key.yaml", "--format", "json")[1])
    [warning] = ann["warnings"]
    assert warning["line"] == 4 and "can never fire" in warning["message"] and "warnings" not in bob
    # Here warnings are errors, as they may be in a user's tests.
    assert grades() == {"ann": "error", "bob": "proved"}


@pytest.mark.parametrize(
    ("checks", "share"),
    [
        ("assert: [y <= a + b, y + a + b < 3]", 3 / 4),
        ("assert: [y + a + b < 3]\nassume: a", 1 / 2),
        ("assert: [y + a + b < 3]\ntruth_table: [[0, 0, 1]]", 2 / 4),
        ("assert: [y <= a]\nspec: {y: a ^ b}", 2 / 4),
    ],
)
def test_assertions_count_toward_the_share_of_right_rows(checks, share):
    write({"class/ann/x.yaml": WRONG, "key.yaml": PORTS + checks})
    [result] = circuitnn.verify_files("class", "key.yaml")
    assert result.outcome.share_right == share
