"""A file as a header and cells, whatever the cells hold."""

import io
import random

import pytest

from circuitnn.formats.tables.cells import split_in_bulk, split_rows
from circuitnn.formats.tables.sheet import open_sheet
from circuitnn.model.errors import CircuitError, Place


def strings(cells):
    count = cells.starts.shape[1]
    return [[cells.string(row * count + at) for at in range(count)] for row in range(len(cells.lines))]


@pytest.mark.parametrize("title", ["", "Flowers, 1936\n\n"])
def test_a_sheet_may_hold_text_and_rows_that_disagree(title):
    text = 'length,colour,kind\n5.1,"red, ""dark""",a\n5.1,blue,b\n5.1,blue,a\n'
    sheet = open_sheet(io.StringIO(title + text), Place("data.csv", 1))
    assert sheet.names == ["length", "colour", "kind"]
    [cells] = sheet.blocks([2, 0, 1])
    assert strings(cells) == [["a", "5.1", 'red, "dark"'], ["b", "5.1", "blue"], ["a", "5.1", "blue"]]


def test_a_quote_that_is_not_closed_swallows_no_rows():
    sheet = open_sheet(io.StringIO('a,note\n0,fine\n1,"open\n0,lost\n'), Place("t.csv", 1))
    with pytest.raises(CircuitError, match=r"t\.csv:3: a quote is opened"):
        list(sheet.blocks([0]))


@pytest.mark.parametrize("delimiter", ",;\t| ")
def test_splitting_in_bulk_agrees_with_splitting_each_row(delimiter):
    rng, taken = random.Random(0), 0
    rare = ["", " 1 ", '"0"', '"a,b"', '"a\nb"', '5"', '"', "é", "a b", "|", "# c", ",", "\t", "\n", "~~"]
    rare += ['""', '"a""b"', '"""a"', '"a"""', "#1"]
    for _ in range(3000):
        edge = rng.choice(["", "|"]) * (delimiter == "|")
        rows = [
            [rng.choice(rare if rng.random() < 0.1 else ["0", "1", "1", "12"]) for _ in range(3)]
            for _ in range(rng.randint(1, 3))
        ]
        text = "".join(edge + delimiter.join(row) + edge + rng.choice(["\n", "\n", "\n\n"]) for row in rows)
        cells = split_in_bulk(text, delimiter, 1, 3)
        if cells and cells.columns([0, 1, 2]).are_plain():
            expected = [(line, row[:3]) for line, row in split_rows(text, delimiter, Place("t", 1))]
            assert list(zip(cells.lines, strings(cells.columns([0, 1, 2])), strict=True)) == expected, text
            taken += 1
    assert taken > 1000
