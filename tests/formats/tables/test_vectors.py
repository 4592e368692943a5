"""Large files of vectors, which are read and written in bulk."""

import random
import sys
import tracemalloc
from decimal import Decimal

import numpy as np
import pytest

from circuitnn.formats.registry import Context
from circuitnn.formats.tables import text_file, writing
from circuitnn.formats.tables.cells import Cells
from circuitnn.formats.tables.values import BadCell, cell_bits, column_bits
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Ports, bit_names

NO_PORTS = Ports(())


def bits_of(values, width):
    return np.array([[value >> at & 1 for at in range(width)] for value in values], np.uint8)


def read_all(path, inputs):
    return np.vstack(
        [chunk.input_bits for chunk in text_file.read_chunks(path, Context(path, inputs=inputs))]
    )


def some_values(width, count):
    rng = random.Random(width)
    corners = [
        0,
        1,
        (1 << width) - 1,
        *[10**n + d for n in (1, 4, 8, 19) for d in (-1, 0) if 10**n < 1 << width],
    ]
    return corners + [rng.getrandbits(rng.randint(1, width)) for _ in range(count)]


@pytest.mark.parametrize("width", [1, 2, 3, 4, 10, 16, 31, 32, 33, 63, 64, 65, 256, 4096, 4097, 20_000])
def test_decimal_out_and_every_notation_in(width, tmp_path):
    values = some_values(width, 200 if width < 1000 else 3)
    inputs, bits = Ports(bit_names("a", width)), bits_of(values, width)
    assert writing.csv_rows(inputs, NO_PORTS, bits, bits[:, :0]).decode().split() == [
        str(Decimal(v)) for v in values
    ]
    spellings = [lambda v: str(Decimal(v)), hex, bin, lambda v: f"{v:0{width}b}"]
    for spelling in [*spellings, lambda v: spellings[v % 4](v)]:
        (tmp_path / "v.csv").write_text("a\n" + "\n".join(map(spelling, values)))
        assert np.array_equal(read_all(tmp_path / "v.csv", inputs), bits)


def test_csv_of_buses_whose_bits_are_scattered():
    inputs, outputs = Ports(["a[1]", "=c", "a[0]"]), Ports(["y,z"])
    rows = writing.csv_rows(
        inputs, outputs, np.array([[1, 0, 0], [0, 1, 1]], np.uint8), np.eye(2, 1, dtype=np.uint8)
    )
    assert writing.csv_header(inputs, outputs) + rows == b'a,\'=c,"y,z"\n2,0,1\n1,1,0\n'


@pytest.mark.parametrize("notation", ["plain", "hex", "either", "signed", "cubes"])
@pytest.mark.parametrize("width", [1, 2, 3, 5, 8])
def test_a_column_in_bulk_means_what_its_cells_mean(notation, width):
    rng = random.Random(width)
    meanings = {}
    for _ in range(1500):
        cell = rng.choice(["", "", "0x", "0b", "-"]) + "".join(
            rng.choices("000111-x29fB", k=rng.randint(1, width + 1))
        )
        try:
            meanings[cell] = list(cell_bits(cell, width, notation))
        except CircuitError:
            meanings[cell] = None

    def in_bulk(cells):
        return column_bits(Cells.of([[cell] for cell in cells], [0] * len(cells)), width, notation).tolist()

    valid = [cell for cell in meanings if meanings[cell]]
    assert in_bulk(valid) == [meanings[cell] for cell in valid]
    for cell in [cell for cell in meanings if not meanings[cell]][:150]:
        with pytest.raises(BadCell):
            in_bulk(["0", cell])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("c,a", "{c},{a:012b}\n"),
        ("n;c;a", "{n};{word};{a}\r\n"),
        ("c,a", '"{c}", "0x{a:x}"\r\r\n'),
        ("c | a", "  {c} | {a:5}\n"),
        ("| c | a |\n|---|---|", "| {c} | {a} |\n"),
        ("c,a,note", "{c},{a},{note}\n"),
    ],
)
def test_ordinary_files_take_no_python_step_for_each_row(header, row, tmp_path):
    values = [n * 37 % 4096 for n in range(50_000)]
    notes = ["", "a note", '"another, longer"', "see #3", '""']
    lines = (
        row.format(n=n, c=n & 1, word=["FALSE", "TRUE"][n & 1], a=a, note=notes[n % 5])
        for n, a in enumerate(values)
    )
    (tmp_path / "v.csv").write_bytes(f"{header}\n{''.join(lines)}".encode())
    calls = []
    sys.setprofile(lambda frame, *_: calls.append(frame.f_globals["__name__"].endswith(("cells", "values"))))
    try:
        bits = read_all(tmp_path / "v.csv", Ports([*bit_names("a", 12), "c"]))
    finally:
        sys.setprofile(None)
    assert np.array_equal(bits @ (1 << np.arange(13)), [a + 4096 * (n & 1) for n, a in enumerate(values)])
    assert sum(calls) < len(values) // 4


def test_an_error_far_down_has_its_line(tmp_path):
    (tmp_path / "v.csv").write_text("a,b\n" + "0,1\n" * 100_000 + "\n1,2\n" + "0,1\n" * 10)
    with pytest.raises(CircuitError, match=r"v\.csv:100003: column 'b'"):
        read_all(tmp_path / "v.csv", Ports("ab"))


@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(tmp_path):
    (path := tmp_path / "v.csv").write_text("a,b\n" + "12345,0\n7,1\n" * 1_500_000)
    inputs = Ports([*bit_names("a", 64), "b"])
    tracemalloc.start()
    try:
        assert sum(map(len, text_file.read_chunks(path, Context(path, inputs=inputs)))) == 3_000_000
        assert tracemalloc.get_traced_memory()[1] < 32_000_000
    finally:
        tracemalloc.stop()
