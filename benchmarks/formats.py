"""Every reader and writer at two sizes, `.bench` beside cirbo, and a million CSV rows in and out."""

import csv
import io
import random
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import circuitnn
from benchmarks.measure import best_seconds, print_table
from circuitnn.formats.registry import Context
from circuitnn.formats.tables import text_file, writing
from circuitnn.model.ports import Ports, bit_names
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.synthesis.covers import table_circuit

SIZES = (20_000, 200_000)
NETLISTS = (".yaml", ".bench", ".blif", ".aag", ".aig", ".th", ".v")
TABLES = (".csv", ".tsv", ".md", ".txt")
VECTORS = {"32 single bits": [1] * 32, "three 16-bit buses": [16] * 3, "a 256-bit bus": [256]}
ROWS = 1_000_000


def run(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        header = ["format", *(f"{job} {size:,}" for job in ("read", "write") for size in SIZES)]
        title = "Seconds to read and write 20,000 and 200,000 gates (PLA: cubes; tables: rows)"
        print_table(title, [*header, "read growth", "write growth"], _growth(folder))
        print_table("Seconds to load .bench", ["file", "circuitnn", "cirbo", "ratio"], _cirbo(folder, corpus))
        header = ["columns", "MB", "write", "csv.writer", "read", "csv.reader", "copying the file"]
        print_table("Seconds for a million CSV rows", header, _vectors(folder))


def _random_bench(gates: int, path: Path) -> Path:
    """Each gate reads the one before it, so that all of them matter. Fresh inputs keep constants away."""
    rng = random.Random(gates)
    lines = [f"INPUT(n{index})" for index in range(256)]
    lines += [f"OUTPUT(n{gates + index})" for index in range(256)]
    for index in range(256, gates + 256):
        nearby, fresh = rng.randrange(max(0, index - 2000), index - 1), index % 255
        others = rng.choice([[nearby], [nearby], [fresh], [nearby, fresh]])
        inputs = ", ".join(f"n{signal}" for signal in [index - 1, *others])
        lines.append(f"n{index} = {rng.choice(['AND', 'NAND', 'OR', 'NOR'])}({inputs})")
    path.write_text("\n".join([*lines, ""]))
    return path


def _random_table(rows: int, dont_cares: float) -> Table:
    rng = np.random.default_rng(rows)
    cubes = rng.integers(0, 2, (rows, 48), np.uint8)
    cubes[rng.random(cubes.shape) < dont_cares] = DONT_CARE
    outputs = np.eye(8, dtype=np.uint8)[rng.integers(0, 8, rows)]
    inputs = Ports([*bit_names("a", 32), *(f"x{index}" for index in range(16))])
    return Table(inputs, Ports(bit_names("y", 8)), cubes, outputs, "zero" if dont_cares else "unknown")


def _growth(folder: Path) -> Iterator[list[object]]:
    kinds = [
        (NETLISTS, lambda size: circuitnn.load(_random_bench(size, folder / "random.bench"))),
        ((".pla",), lambda size: table_circuit(_random_table(size, 0.7))),
        (TABLES, lambda size: _random_table(size, 0)),
    ]
    for suffixes, make in kinds:
        things = [make(size) for size in SIZES]
        for suffix in suffixes:
            path = folder / f"timed{suffix}"
            reads, writes = [], []
            for thing, repeats in zip(things, (2, 1), strict=True):
                writes.append(best_seconds(partial(circuitnn.save, thing, path), repeats))
                reads.append(best_seconds(partial(circuitnn.load, path), repeats))
            yield [suffix, *reads, *writes, reads[1] / reads[0], writes[1] / writes[0]]


def _cirbo(folder: Path, corpus: Path) -> Iterator[list[object]]:
    from cirbo.core import Circuit

    paths = [corpus / "iscas85" / name for name in ("c432.bench", "c6288.bench", "c7552.bench")]
    paths += [_random_bench(size, folder / f"random{size}.bench") for size in SIZES]
    lines = paths[-2].read_text().splitlines(keepends=True)
    shuffled = folder / f"shuffled{SIZES[0]}.bench"
    shuffled.write_text("".join(random.Random(0).sample(lines, len(lines))))
    for path in [*paths, shuffled]:
        ours = best_seconds(partial(circuitnn.load, path), 7)
        theirs = best_seconds(partial(Circuit.from_bench_file, str(path)), 7)
        yield [path.name, ours, theirs, theirs / ours]


def _vectors(folder: Path) -> Iterator[list[object]]:
    """The csv module is given a tenth of the rows, as text, and does no arithmetic. Its time is scaled."""
    path, no_ports = folder / "vectors.csv", Ports(())
    for label, widths in VECTORS.items():
        inputs = Ports(bit for index, width in enumerate(widths) for bit in bit_names(f"p{index}", width))
        bits = np.random.default_rng(0).integers(0, 2, (ROWS // 10, inputs.width), np.uint8)
        rows = partial(writing.csv_rows, inputs, no_ports, bits, bits[:, :0])

        def write(inputs: Ports = inputs, rows: partial[bytes] = rows) -> None:
            with path.open("wb") as stream:
                stream.write(writing.csv_header(inputs, no_ports))
                stream.writelines(rows() for _ in range(10))

        def read(inputs: Ports = inputs) -> None:
            assert sum(map(len, text_file.read_chunks(path, Context(path, inputs=inputs)))) == ROWS

        lines = rows().decode().splitlines()
        cells = list(csv.reader(lines))
        write_seconds = best_seconds(write)
        yield [
            label,
            path.stat().st_size / 1e6,
            write_seconds,
            10 * best_seconds(lambda cells=cells: csv.writer(io.StringIO()).writerows(cells)),
            best_seconds(read),
            10 * best_seconds(lambda lines=lines: sum(map(len, csv.reader(lines)))),
            best_seconds(lambda: (folder / "copy.csv").write_bytes(path.read_bytes())),
        ]
