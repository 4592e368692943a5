"""Sums of products as gates: one perceptron for each cube, and one for each OR."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.model import limits
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Bits
from circuitnn.model.standard_gates import conjunction, standard_gate
from circuitnn.model.table import DONT_CARE, Table

# Up to this many inputs, a table is checked for listing every row.
_LISTABLE_INPUTS = 24
_AND, _NAND, _OR = (standard_gate(kind, 2) for kind in ("AND", "NAND", "OR"))

# For each row of a table and each output, whether the row counts.
type RowMarks = NDArray[np.bool_]


class Cube(NamedTuple):
    """An AND of signals, of which the marked ones are read inverted."""

    signals: tuple[str, ...]
    inverted: tuple[bool, ...]


def cube_of(signals: Sequence[str], pattern: str) -> Cube:
    """`1-0` over a, b, c is `a & ~c`."""
    present, inverted = _literals(pattern)
    return Cube(tuple(compress(signals, present)), inverted)


@lru_cache(maxsize=4096)
def _literals(pattern: str) -> tuple[list[bool], tuple[bool, ...]]:
    return [char != "-" for char in pattern], tuple([char == "0" for char in pattern if char != "-"])


@lru_cache(maxsize=4096)
def _negated_conjunction(inverted: tuple[bool, ...]) -> Perceptron:
    return conjunction(inverted).negated()


def add_cover(
    builder: CircuitBuilder,
    name: str,
    cubes: Sequence[Cube],
    line: int = 0,
    *,
    negated: bool = False,
    shared: dict[Cube, str] | None = None,
) -> None:
    """Define a signal as the OR of some cubes, or its complement. `shared` keeps cubes for later covers."""
    if not cubes or not all(signals for signals, _ in cubes):
        builder.add_wire(name, int(bool(cubes) != negated), line)
        return
    if len(cubes) == 1:
        signals, inverted = cubes[0]
    else:
        # An OR is the complement of an AND of complements. A cube of one literal needs no gate.
        gates = {} if shared is None else shared
        terms: dict[tuple[str, bool], None] = {}
        for cube in in_time(cubes):
            if len(cube.signals) > 1 and cube not in gates:
                stem = f"{name}_and" if shared is None else "cube"
                gates[cube] = builder.add_helper(stem, cube.signals, conjunction(cube.inverted), line)
            terms[(gates[cube], True) if cube in gates else (cube.signals[0], not cube.inverted[0])] = None
        signals, inverted = zip(*terms, strict=True)
        negated = not negated
    if inverted == (negated,):
        builder.add_wire(name, signals[0], line)
    else:
        builder.add_gate(name, signals, (_negated_conjunction if negated else conjunction)(inverted), line)


def add_xor(builder: CircuitBuilder, name: str, signals: Iterable[str], negated: bool, line: int) -> None:
    """Define a signal as the parity of others: a balanced tree of `AND(NAND, OR)`."""
    queue = list(signals)
    for index in range(0, 2 * len(queue) - 2, 2):
        pair = queue[index : index + 2]
        halves = (
            builder.add_helper(f"{name}_nand", pair, _NAND, line),
            builder.add_helper(f"{name}_or", pair, _OR, line),
        )
        if index + 2 == len(queue):
            builder.add_gate(name, halves, _NAND if negated else _AND, line)
            return
        queue.append(builder.add_helper(f"{name}_xor", halves, _AND, line))
    builder.add_gate(name, queue, conjunction((negated,)), line)


def plane_circuit(table: Table, members: RowMarks | None, unless: RowMarks | None = None) -> Circuit:
    """Each output is 1 on the rows that `members` marks for it (None: everywhere), but not those of `unless`.

    An output that shares its name with an input gets a suffix.
    """
    masks = [mask for mask in (members, unless) if mask is not None]
    used = np.flatnonzero(np.any(masks, axis=(0, 2)))
    cubes = table.input_bits[used]
    limits.check_gate_count(len(cubes) + table.outputs.width, table.place())
    limits.check_connection_count(int((cubes != DONT_CARE).sum() + np.sum(masks)), table.place())
    builder = CircuitBuilder(table.source)
    builder.reserve(table.outputs.names)
    for name in table.inputs.names:
        builder.add_input(name)
    patterns = np.frombuffer(b"01-", np.uint8)[cubes]
    rows = [
        cube_of(table.inputs.names, pattern.tobytes().decode())
        for pattern in in_time(patterns, cubes.shape[1])
    ]
    shared: dict[Cube, str] = {}
    for position, name in enumerate(table.outputs.names):
        output = builder.fresh_name(name) if name in table.inputs.position else name
        builder.add_output(output)
        cover, *exceptions = ([rows[row] for row in np.flatnonzero(mask[used, position])] for mask in masks)
        if cover and exceptions:
            add_cover(builder, excepted := builder.fresh_name(f"{name}_not"), exceptions[0], shared=shared)
            add_cover(builder, listed := builder.fresh_name(f"{name}_or"), cover, shared=shared)
            builder.add_gate(output, (listed, excepted), conjunction((False, True)))
        else:
            add_cover(builder, output, cover, negated=members is None, shared=shared)
    return builder.build()


def table_circuit(table: Table) -> Circuit:
    """The table's sum of products. What the table leaves open is 0, and is marked in `dont_care`."""
    table.check_has_outputs()
    ones, open_cells = table.output_bits == 1, table.output_bits == DONT_CARE
    circuit = _with_wires(plane_circuit(table, ones), table).signed_like(table.inputs, table.outputs)
    if table.unlisted == "zero":
        return replace(
            circuit, dont_care=plane_circuit(table, open_cells, ones) if open_cells.any() else None
        )
    if open_cells.any() or not _cover_everything(table.input_bits):
        return replace(circuit, dont_care=plane_circuit(table, None, ~open_cells))
    return circuit


def _with_wires(circuit: Circuit, table: Table) -> Circuit:
    """An output that shares its name with an input is that input, and the rows must agree."""
    drivers = list(circuit.drivers)
    for position, name in enumerate(table.outputs.names):
        if name not in table.inputs.position:
            continue
        column = table.inputs.position[name]
        given, wanted = table.input_bits[:, column], table.output_bits[:, position]
        stated = wanted == 1 if table.unlisted == "zero" else wanted != DONT_CARE
        wrong = np.flatnonzero(stated & (wanted != given))
        covered = np.delete(table.input_bits[(wanted != 0) & (given != 0)], column, axis=1)
        if len(wrong) or (table.unlisted == "zero" and not _cover_everything(covered)):
            place = table.place(int(wrong[0]) if len(wrong) else None)
            raise CircuitError(f"output '{name}' differs from the input of that name", place, "Rename one.")
        drivers[position] = name
    circuit = replace(circuit, outputs=table.outputs, drivers=tuple(drivers))
    return replace(circuit, gates=tuple(circuit.cone()))


def _cover_everything(cubes: Bits) -> bool:
    """Whether the cubes are known to hold every input between them."""
    cubes = cubes[:, (cubes != DONT_CARE).any(axis=0)]
    if cubes.shape[1] > _LISTABLE_INPUTS:
        return False
    listed = np.zeros((2,) * cubes.shape[1], bool)
    for row in map(np.ndarray.tolist, in_time(cubes, 64)):
        listed[tuple([slice(None) if bit == DONT_CARE else bit for bit in row])] = True
    return bool(listed.all())
