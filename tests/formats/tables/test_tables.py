import csv
import io
import itertools
import random
from pathlib import Path

import numpy as np
import pytest
from format_checks import columns, read, refusal, written

from circuitnn.formats.registry import Context
from circuitnn.formats.tables import text_file
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Ports, bit_names
from circuitnn.model.table import Table
from circuitnn.synthesis.covers import table_circuit


def ports(**widths):
    return Ports(bit for name, width in widths.items() for bit in bit_names(name, width))


def rows_of(table):
    """Each row as words, one for each port, high bit first."""
    sides = ((table.inputs, table.input_bits), (table.outputs, table.output_bits))
    words = ((port, bits) for side, bits in sides for port in side)
    cells = [["".join("01-"[row[at]] for at in port.positions[::-1]) for row in bits] for port, bits in words]
    return [" ".join(row) for row in zip(*cells, strict=True)]


KNOWN = {"inputs": ports(a=1, b=1), "outputs": ports(y=1)}
ROWS = ["0 0 0", "0 1 1", "1 - -"]


@pytest.mark.parametrize("known", [{}, KNOWN])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "a,b,|,y\n0,0,|,0\n0,1,|,1\n1,x,|,X"),
        ("t.csv", "sep=;\r\na;b;|;y\r\nFALSE;false;;F\r\n;;;\r\nF;True;;T\r\nTRUE;-;;-\r\n"),
        (
            "t.csv",
            'My gate,,,\n"made, by me",,,\n,,,\n"a", "b", "|", "y"\n0, 0, |, 0\n\n0.0,1.0,|,1\n1,–,|,x\n',
        ),
        ("t.csv", ",,,,,\n,a,b,|,y,\n,0,0,|,0,\n# a remark\n,0,1,|,1 # so, what\n,1,x,|,x,\n"),
        ("t.tsv", "a\tb\t|\ty\n0\t0\t|\t0\n0\t1\t|\t1\n1\t-\t|\t-\n"),
        ("t.txt", "The gate\n\n a\t\tb | y # names\n-----+---\n 0  0 | 0\n 0\t1|1 # on\n 1  -   -\n"),
        ("t.txt", "a | b || y\n0 | 0 || 0\n0 | 1 || 1\n1 | x || x\n"),
        (
            "t.md",
            "# Gate\n\nSome prose.\n\n"
            "| **a** | `b` | \\| | y |\n|:-:|---|-|--:|\n|0|0||0|\n|0|1||1|\n|1|-||-|\n\nMore.",
        ),
        ("t.md", "a | b | | y\n--|--|--|--\n0 | 0 | | 0\n0 | 1 | | 1\n1 | x | | x\n"),
        ("t.txt", "Tabla de verdad\nSe puede editar\n\na b | y\n~~~~~~~\n0 0 | 0\n0 1 | 1\n1 - | -\n"),
    ],
)
def test_dialects(name, text, known):
    table = read(name, text, **known)
    assert (table.inputs, table.outputs, table.unlisted) == (*KNOWN.values(), "unknown")
    assert (rows_of(table), table.ignored_columns) == (ROWS, ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings_whole_and_in_chunks(encoding, tmp_path):
    (path := tmp_path / "my table.CSV").write_bytes("é,|,y\r\n\r\n0,|,1\r\n1,|,0".encode(encoding))
    for table in (read(path, path.read_bytes()), *text_file.read_chunks(path, Context(path))):
        assert (table.inputs.names, rows_of(table), table.lines.tolist()) == (("é",), ["0 1", "1 0"], [3, 4])


def test_chunks_of_a_file_that_cannot_be_read(tmp_path):
    with pytest.raises(CircuitError, match="no such file"):
        list(text_file.read_chunks(tmp_path / "none.csv", Context()))
    (tmp_path / "t.csv").write_bytes(b"a,b\n0,1\n\xe9,1\n")
    with pytest.raises(CircuitError, match=r"t\.csv:3: this is not UTF-8"):
        list(text_file.read_chunks(tmp_path / "t.csv", Context()))


def test_columns_match_by_name_and_the_others_are_named():
    text = '#,y,note,b,a,\n1,0,"two\nlines, too",0,0,7\n2,1,,1,0,\n3,x,all else,x,1,\n'
    table = read("t.csv", text, **KNOWN)
    assert (rows_of(table), table.lines.tolist()) == (ROWS, [2, 4, 5])
    assert set(table.ignored_columns) == {"#", "note", "column 6"}


@pytest.mark.parametrize("header", ["A,B,Y", "Gate table,,\nA,b,Y"])
def test_letter_case_matters_only_where_it_tells_names_apart(header):
    assert rows_of(read("t.csv", f"{header}\n0,0,0\n0,1,1\n1,x,x\n", **KNOWN)) == ROWS
    table = read("t.csv", "A,a,b,y\n1,0,0,0\n", **KNOWN)
    assert (rows_of(table), table.ignored_columns) == (["0 0 0"], ("A",))
    assert refusal("t.csv", "A,y\n0,0\n", inputs=ports(a=1, A=1), outputs=ports(y=1))[0] == 1


def test_what_numpy_saves_by_default():
    np.savetxt(text := io.StringIO(), [[10, 1], [3, 0]], delimiter=",", header="a,y", comments="")
    known = {"inputs": ports(a=4), "outputs": ports(y=1)}
    assert rows_of(read("t.csv", text.getvalue(), **known)) == ["1010 1", "0011 0"]
    assert refusal("t.csv", "a,y\n1E+01,1\n", **known)[0] == 2


def test_a_table_in_a_code_fence():
    assert rows_of(read("t.md", "```text\na b | y\n0 0 | 0\n0 1 | 1\n1 - | -\n```\n")) == ROWS


def test_row_numbers_are_known_without_a_circuit():
    table = read("t.csv", "row,a,b,y\n1,0,0,0\n2,0,1,1\n3,1,x,x\n", output_names=("y",))
    assert (rows_of(table), table.ignored_columns, table.outputs.names) == (ROWS, ("row",), ("y",))


@pytest.mark.parametrize("header", ["1 2 3", "x y F", "T F x", "a b c", "0 1 2", "x0 x1 x10"])
def test_names_that_look_like_values(header):
    *inputs, output = header.split()
    text = f"Some gate here\n{header}\n0 0 0\n0 1 1\n1 - -\n"
    assert rows_of(read("t.txt", text, inputs=Ports(inputs), outputs=Ports([output]))) == ROWS
    assert rows_of(read("t.txt", text, output_names=(output,))) == ROWS


@pytest.mark.parametrize("name", ["t.csv", "t.md", "t.txt"])
def test_a_header_of_x0_x1_and_so_on_is_not_a_row(name):
    table = Table(Ports(["x0", "x1", "x10"]), Ports(["x11"]), *np.hsplit(np.eye(4, dtype=np.uint8), [3]))
    assert rows_of(read(name, written(table, name))) == rows_of(table)


def test_a_bad_first_row_is_not_taken_for_the_header():
    assert refusal("t.txt", "a[3:0] b | y\n3 1\n4 0 | 1\n0 1 | 1\n")[0] == 2


def test_an_output_that_is_an_input_has_two_columns():
    table = read("t.csv", "a,b,a\n0,1,0\n1,1,1\n", inputs=ports(a=1, b=1), outputs=ports(y=1, a=1))
    assert (table.outputs.names, table_circuit(table).drivers) == (("a",), ("a",))


@pytest.mark.parametrize("known", [{}, KNOWN])
def test_digital_rows_are_ored_and_the_rest_is_zero(known):
    table = read("t.csv", "a,b,,y\n1,x,,X\nx,1,,1\n1,1,,0\n", **known)
    assert (table.unlisted, columns(table_circuit(table))) == ("zero", {"y": "01-1"})
    for name in ("t.csv", "t.md", "t.txt", "t.cmp", "t.xlsx"):
        assert columns(table_circuit(read(name, written(table, name)))) == {"y": "01-1"}


def test_rows_left_out_are_dont_cares_of_the_circuit():
    assert columns(table_circuit(read("t.txt", "a b | y\n0 0 | 1\n0 1 | 0\n1 0 | -"))) == {"y": "10--"}
    assert table_circuit(read("t.txt", "a b | y\n0 0 | 1\n0 1 | 0\n1 - | 1")).dont_care is None


LOGISIM = {"inputs": ports(A=1, B=5), "outputs": ports(D=2)}


@pytest.mark.parametrize("known", [{"output_names": ("D",)}, LOGISIM])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "t.csv",
            '"A","B[4..0]",,,,,"|","D:1","D:0"\n0,1,0,0,0,0,"|",1,0\n1,1,1,1,0,1,"|",-,-\n0,0,0,0,1,1,"|",0,1',
        ),
        ("t.txt", "# Truth table\nA B[4..0] | D[1..0]\n~~~~~~~~~~~~~~~\n0 10 | 2\n1 1d | --\n0 00011 | 01\n"),
        ("t.txt", "# vectors\nA B[5] D[2]\n0 0x10 10\n1 -3 <DC>\n0 0o3 1\n"),
        ("t.csv", "A,B[4:0],D[1:0]\n0,16,0b10\n1,11101,x\n0,0X3,1.0\n"),
        ("t.csv", "A,B,D\n0,10000,10\n1,11101,--\n0,00011,01\n"),
    ],
)
def test_buses(name, text, known):
    assert rows_of(read(name, text, **known)) == ["0 10000 10", "1 11101 --", "0 00011 01"]


def test_0x_is_hex_unless_the_column_holds_cubes():
    known = {"inputs": ports(a=3), "outputs": ports(y=1)}
    assert rows_of(read("t.csv", "a,y\n0x1,1\n0x7,1\n", **known)) == ["001 1", "111 1"]
    assert rows_of(read("t.csv", "a,y\n0x1,1\n1xx,1\n", **known)) == ["0-1 1", "1-- 1"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a,b,y\n0,0,0\n0,2,1\n", 3, "column 'b': 2 does not fit"),
        ("a,b,y\n0,0,?\n0,1,1\n", 2, "column 'y'"),
        ("a,b,y\n0,0,0\n0,,1\n", 3, "empty"),
        ("a,b,y\n0,0,0\n0,1\n", 3, "2 cells"),
        ("a,b,y\n0,0,0\n0,1,1,1\n", 3, "4 cells"),
        ("a,b,y\n0,0,0\n0,1 1,1\n", 3, "column 'b'"),
        ("a b y\n0 0 0\nthe end\n", 3, "2 cells"),
        ("0,0,0\na,b,y\n0,1,1\n", 1, "no header"),
        ("0,0,0\n0,1,1\n", 1, "no header"),
        ("a,bb,y\n0,0,0\n", 1, "no column for input b"),
        ("a,b,z\n0,0,0\n", 1, "no column for any output"),
        ("a,b,b,y\n0,0,0,0\n", 1, "two columns"),
        ("a,b[1:0],y\n0,0,0\n", 1, "has 2 bits"),
        ("a,b,y\n", 1, "no rows"),
        ("\n\n", 1, "empty"),
        ("a,b,y\n0,0,0\n1,1,1\n\n0,0,1\n", 5, "contradicts line 2"),
        ("a,b,y\n0,x,0\n1,1,1\nx,0,1\n", 4, "contradicts line 2"),
    ],
)
def test_errors(text, line, words):
    found, message = refusal("t.csv", text, **KNOWN)
    assert (found, words in message) == (line, True), message


def test_blocks_and_lists_of_rows_carry_the_lines_of_their_file():
    context = Context(Path("c.yaml"), inputs=ports(a=2), outputs=ports(y=1))
    assert text_file.parse_text("a | y\n\n2 | 1\n", context, 10).lines.tolist() == [12]
    assert rows_of(text_file.from_rows([["2", "1"], ["0-", "x"]], [4, 5], context)) == ["10 1", "0- -"]
    assert rows_of(text_file.from_rows([["0", "1", "1"]], [4], context)) == ["10 1"]
    with pytest.raises(CircuitError, match=r"c\.yaml:5: this row has 1 value"):
        text_file.from_rows([["2", "1"], ["0"]], [4, 5], context)


@pytest.mark.parametrize("seed", range(30))
def test_contradictions_are_those_that_comparing_every_pair_finds(seed):
    rng = np.random.default_rng(seed)
    width, count = [(4, 6), (14, 400), (70, 400)][seed % 3]
    cubes = rng.choice(3, (count, width), p=[0.45, 0.45, 0.1] if seed % 2 else [0.5, 0.5, 0]).astype(np.uint8)
    cubes[:, 0] = rng.integers(0, 2, count)
    outputs = np.where(rng.random((count, 2)) < 0.2, 2, cubes[:, :1]).astype(np.uint8)
    first, second = rng.choice(count, 2)
    cubes[first] = np.where(rng.random(width) < 0.05 * (seed % 2), 2, cubes[second])
    outputs[first] = rng.integers(0, 3, 2)
    meet = (cubes[:, None] + cubes != 1).all(axis=2) & (outputs[:, None] + outputs == 1).any(axis=2)
    text = written(Table(ports(a=width), ports(y=2), cubes, outputs), "t.csv")
    if meet.any():
        line, message = refusal("t.csv", text)
        assert meet[line - 2, int(message.split("contradicts line ")[1].split(":")[0]) - 2]
    else:
        assert len(read("t.csv", text)) == count


NAMES = [
    "=1+1",
    "+a",
    "-b",
    "@c",
    "'q",
    "'=d",
    "a b",
    " pad ",
    "x,y",
    "x;y",
    'say "hi"',
    "|",
    "a|b",
    "#n",
    "D:1",
]
NAMES += [
    "r[3:0]",
    "r[1..0]",
    "w[4]",
    "é",
    "*b*",
    "`c`",
    "<i>",
    "a\\",
    "two\nlines",
    "t\tab",
    "50%",
    "%20",
    "~",
    "-",
    "0",
]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.md", "t.txt", "t.cmp", "t.xlsx", "block"])
def test_round_trips_with_awkward_names(name):
    for seed in range(150):
        rng = random.Random(seed)
        widths = [
            (stem, 1 if "[" in stem else rng.choice([1, 1, 2, 3, 4, 70])) for stem in rng.sample(NAMES, 4)
        ]
        inputs, outputs = ports(**dict(widths[:2])), ports(**dict(widths[2:]))
        bits = np.random.default_rng(seed).integers(
            0, 2 + seed % 2, (5, inputs.width + outputs.width), np.uint8
        )
        bits[:, inputs.width :] = bits[0, inputs.width :]
        table = Table(inputs, outputs, *np.hsplit(bits, [inputs.width]))
        text = text_file.block_text(table) if name == "block" else written(table, name)
        for known in ({}, {"inputs": inputs, "outputs": outputs}):
            back = read(name.replace("block", "t.txt"), text, **known)
            assert (back.inputs, back.outputs, rows_of(back)) == (inputs, outputs, rows_of(table)), text


def test_no_cell_of_a_csv_is_a_formula():
    bits = np.array(list(itertools.product(range(3), repeat=2)), np.uint8)
    table = Table(ports(**{"=cmd": 2}), ports(**{"@a": 1, "-b": 1}), bits, bits)
    cells = [cell for row in csv.reader(io.StringIO(written(table, "t.csv").decode())) for cell in row]
    assert len(cells) == 40
    assert not [cell for cell in cells if cell[0] in "=+-@"]


def test_what_is_written():
    table = read("t.csv", "a[3:0],en,|,y\n12,1,|,x\n3,0,|,1\n")
    assert written(table, "t.csv") == b"a[3:0],en,|,y\n12,1,|,x\n3,0,|,1\n"
    assert written(table, "t.txt") == b"a[3..0] en | y\n~~~~~~~~~~~~~~\n   1100  1 | -\n   0011  0 | 1\n"
    assert written(table, "t.md").decode().splitlines() == [
        "| a[3:0] | en |   | y |",
        "|-------:|---:|--:|--:|",
        "|     12 |  1 |   | - |",
        "|      3 |  0 |   | 1 |",
    ]
