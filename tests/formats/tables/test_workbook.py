import io

import openpyxl
import pytest
from format_checks import read, refusal, written

from circuitnn.model.ports import Ports, bit_names

ROWS = [["a", "b", None, "y"], [0, 0, None, False], [1, 1.0, None, True]]


def workbook(formats=None, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_a_sheet_is_a_table_whose_empty_column_makes_no_zeros():
    table = read("t.xlsx", workbook(notes=[["Lab 1"]], table=[["AND\ngate"], [], *ROWS]))
    assert (table.input_bits.tolist(), table.output_bits.tolist()) == ([[0, 0], [1, 1]], [[0], [1]])
    assert (table.unlisted, table.lines.tolist()) == ("unknown", [4, 5])


def test_the_ports_choose_among_sheets():
    data = workbook(one=[["p", "q"], [0, 1]], two=ROWS)
    assert len(read("t.xlsx", data, inputs=Ports("ab"), outputs=Ports("y"))) == 2
    assert "more than one sheet may be the table: one, two" in refusal("t.xlsx", data)[1]


def test_a_number_is_read_as_it_is_shown():
    data = workbook({"A2": "0000"}, table=[["a"], [11]])
    assert read("t.xlsx", data, inputs=Ports(bit_names("a", 4))).input_bits.tolist() == [[1, 1, 0, 0]]


@pytest.mark.parametrize(
    ("cell", "words"), [("=A2", "B2 was saved without its value"), (1010101010101011, "not a value")]
)
def test_what_a_workbook_has_lost_is_refused(cell, words):
    data = workbook(table=[["a", "y[15:0]"], [0, cell]])
    line, message = refusal("t.xlsx", data)
    assert (line, words in message) == (2, True)


def test_a_damaged_workbook():
    assert "not a readable Excel workbook" in refusal("t.xlsx", workbook(table=ROWS)[:-40])[1]


def test_what_is_written_keeps_long_numbers_and_holds_no_formula():
    text = f"'=a[69:0],|,y\n{2**69 + 1},|,x\n3,|,1\n"
    data = written(read("t.csv", text), "t.xlsx")
    assert written(read("t.xlsx", data), "t.csv").decode() == text
    assert "f" not in {
        cell.data_type for row in openpyxl.load_workbook(io.BytesIO(data)).active for cell in row
    }
