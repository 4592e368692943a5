"""Data sets as people save them, the features that are chosen for them, and scores."""

import datetime
import json

import numpy as np
import pytest

import circuitnn
from circuitnn.formats.datasets.dataset_file import read_dataset
from circuitnn.formats.datasets.delimited import parse_dataset
from circuitnn.learn.data.arrays import dataset_of
from circuitnn.learn.data.binarisation import choose_inputs, choose_outputs
from circuitnn.learn.data.encoding import input_bits
from circuitnn.model.ports import Ports

MODEL = """\
features:
  long: length > 2.45
  red: colour == "red"
  unknown: length is missing
labels: {kind: [daisy, rose, tulip]}
gates:
  kind[0]: red & ~unknown
  kind[1]: long & ~red
"""
ROWS = "length,colour,kind\n1.5,red,rose\n2.45,white,daisy\n3,white,tulip\n,red,rose\n3.5,red,lily\n1,red,\n"


@pytest.fixture
def model(tmp_path):
    (path := tmp_path / "model.yaml").write_text(MODEL)
    return path


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "\ufeff" + ROWS.replace("\n", "\r\n\r\n"),
        ROWS.replace(",", ";").replace(".", ","),
        "Flowers of May\n\n" + ROWS.replace("length,colour", "Length, COLOUR").replace("\n,", "\nN/A,"),
    ],
)
def test_score(cli, model, tmp_path, text):
    (data := tmp_path / "rows.csv").write_bytes(text.encode())
    assert json.loads(cli("score", model, data, "--format", "json")[1]) == {
        "accuracy": 0.6,
        "correct": 3,
        "rows": 5,
        "unlabelled": 1,
        "labels": ["daisy", "rose", "tulip", "lily"],
        "confusion": [[1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0]],
    }


@pytest.mark.parametrize("title", ["", "Pets,,\n", "Pets of May\n\n"])
def test_a_row_of_text_is_not_taken_for_the_header(title):
    data = parse_dataset(title + "coat,weight,kind\nplain,?,cat\nstriped,3,dog\n", "rows.csv")
    assert (list(data.columns), len(data)) == (["coat", "weight", "kind"], 2)


def test_at_least(cli, model, tmp_path):
    (data := tmp_path / "rows.csv").write_text(ROWS)
    assert [cli("score", model, data, "--at-least", least)[0] for least in (0.6, 0.61, 60)] == [0, 1, 2]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("3,white", "3o,white", "rows.csv:4: column 'length': '3o' is not a number"),
        ("3,white,", "3,", "rows.csv:4: this row has 2 cells"),
        ("colour", "shade", "no column named 'colour'"),
    ],
)
def test_bad_rows(model, tmp_path, old, new, words):
    (data := tmp_path / "rows.csv").write_text(ROWS.replace(old, new))
    with pytest.raises(circuitnn.CircuitError, match=words):
        circuitnn.score(model, data)


def test_features_and_labels_are_saved(model, tmp_path):
    circuitnn.save(circuit := circuitnn.load(model), tmp_path / "copy.yaml")
    copy = circuitnn.load(tmp_path / "copy.yaml")
    assert (copy.inputs.features, copy.outputs.labels) == (circuit.inputs.features, circuit.outputs.labels)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_cuts_tell_close_values_apart(dtype, scale):
    start = dtype(0.3 * scale)
    values = np.array([-start, 0, start, np.nextafter(start, dtype(np.inf)), 7 * start, np.nan], dtype)
    data = dataset_of(np.tile(values, 3)[:, None])
    assert len(np.unique(input_bits(data, choose_inputs(data, Ports(()))), axis=0)) == len(values)


def test_names_drop_out_and_typos_do_not():
    rows = [f"pet {at},{at / 2},{'ab'[at % 2]}" for at in range(40)]
    data = parse_dataset("\n".join(["name,weight,group", *rows]), "rows.csv")
    assert {each.column for each in choose_inputs(data, Ports(())).features.values()} == {"weight", "group"}
    data = parse_dataset("\n".join(["name,weight,group", *rows, "rex,1o,a"]), "rows.csv")
    with pytest.raises(circuitnn.CircuitError, match=r"rows\.csv:42: column 'weight': '1o' is not a number"):
        choose_inputs(data, Ports(()))


def test_a_word_may_be_one_of_a_few_counts():
    data = parse_dataset("doors,kind\n2,a\n3,a\n4,b\n5more,b\n", "rows.csv")
    assert "doors_is_5more" in choose_inputs(data, Ports(())).names


def test_a_measurement_is_no_label():
    with pytest.raises(circuitnn.CircuitError, match="40 different values in 40 rows"):
        choose_outputs(dataset_of(np.zeros((40, 1)), np.arange(40) / 3))


@pytest.mark.parametrize(
    ("delimiter", "cells", "numbers"),
    [
        (",", ['"1,100.5"', "950", '"-12,000"'], [1100.5, 950, -12000]),
        (",", ["$3.50", '"-$1,200"', "$7"], [3.5, -1200, 7]),
        (",", ["12%", "7.5 %", "?"], [0.12, 0.075, np.nan]),
        (",", ['"3,9"', '"1,100"', "4"], [3.9, 1.1, 4]),
        (";", ["1.234,5 €", "950 €", "2 000,25 €"], [1234.5, 950, 2000.25]),
        (";", ["1.260", "0.998", "950"], [1.26, 0.998, 950]),
    ],
)
def test_formatted_numbers_are_numbers(delimiter, cells, numbers):
    text = "".join(f"{cell}{delimiter}kind\n" for cell in ["size", *cells])
    np.testing.assert_array_equal(parse_dataset(text, "rows.csv").columns["size"], numbers)


@pytest.mark.parametrize("text", ["size;kind\n950;1\n1.260;2\n", "size\tkind\n950\ta\n1,260\tb\n"])
def test_thousands_are_not_taken_for_decimals(text):
    with pytest.raises(circuitnn.CircuitError, match=r"rows\.csv:3: '1.260' may be in thousands"):
        parse_dataset(text, "rows.csv")


def test_dates_are_text_as_in_a_csv_file(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["day", "kind"], [datetime.date(2024, 5, 1), "cat"]):
        book.active.append(row)
    book.save(tmp_path / "rows.xlsx")
    assert read_dataset(tmp_path / "rows.xlsx").columns["day"].tolist() == ["2024-05-01"]
    dates = np.array([["2024-05-01"], ["NaT"]], "datetime64[us]")
    assert dataset_of(dates).columns["x0"].tolist() == ["2024-05-01", ""]


@pytest.mark.parametrize("label", [3, ["kind"], np.arange(2)])
def test_a_label_is_a_name(model, label):
    with pytest.raises(circuitnn.CircuitError, match="not the name of a column"):
        circuitnn.score(model, [[1, 2]], label=label)


def test_equal_gates_on_other_features_are_not_proved_equal(model, tmp_path):
    (other := tmp_path / "other.yaml").write_text(MODEL.replace("2.45", "100"))
    with pytest.raises(circuitnn.CircuitError, match="different 'features' for long"):
        circuitnn.verify(other, against=model)
    assert circuitnn.verify(other, against=model, match="position").status == "proved"


def test_convert_says_what_a_classifier_loses(cli, model, tmp_path):
    notes = cli("convert", model, "-o", tmp_path / "model.blif")[2]
    assert "Only .yaml keeps" in notes and "0 = daisy, 1 = rose, 2 = tulip" in notes


def test_a_category_in_another_letter_case_is_pointed_out(cli, model, tmp_path):
    (data := tmp_path / "rows.csv").write_text(ROWS.replace("1.5,red", "1.5,Red"))
    assert "rows.csv:2: column 'colour': 'Red' counts as another value" in cli("score", model, data)[2]


def test_accents_are_composed():
    assert parse_dataset("a,b\nros\u00e9,1\nrose\u0301,2\n", None).columns["a"].tolist() == ["ros\u00e9"] * 2


def test_huge_whole_labels_stay_apart():
    labels = [2**60, 2**60 + 1]
    assert choose_outputs(dataset_of([[0], [1]], labels)).labels == {"y": tuple(map(str, labels))}
