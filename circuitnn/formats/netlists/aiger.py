"""AIGER, in ASCII (`.aag`) and binary (`.aig`), with the headers of version 1.9."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import BinaryIO, NamedTuple

import numpy as np

from circuitnn.formats.netlists.aiger_properties import under_constraints, with_assertions
from circuitnn.formats.netlists.aiger_writer import NUMBER_BYTES, write_aiger
from circuitnn.formats.netlists.and_graph import GraphPort, Latch, and_graph_circuit
from circuitnn.formats.netlists.escaping import unescaped
from circuitnn.formats.netlists.text import clean_text, excerpt, numbered_names
from circuitnn.formats.registry import Context
from circuitnn.logic.literals import input_literal
from circuitnn.model import limits
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError, Place, counted

_SYMBOL = re.compile(r"([ilobc])([0-9]{1,18})[ \t]+(.+)")
_LITERAL = r"([0-9]{1,18})"
_DAMAGED = "The file is damaged or incomplete. Export it again."


class _Header(NamedTuple):
    variables: int
    inputs: int
    latches: int
    outputs: int
    ands: int
    bad_states: int = 0
    constraints: int = 0
    justice: int = 0
    fairness: int = 0


class _Lines:
    """The text parts of a file, a line at a time. Past binary data, lines have no number."""

    def __init__(self, data: bytes, source: str | None) -> None:
        self.stream = BytesIO(data)
        self.source = source
        self.number = 0
        self.numbered = True

    def __iter__(self) -> Iterator[str]:
        for raw in self.stream:
            self.number += self.numbered
            if line := raw.decode(errors="replace").strip():
                yield line

    @property
    def place(self) -> Place:
        return Place(self.source, self.number if self.numbered else None)

    def literals(
        self, rows: int, count: int, what: str, largest: int, *, optional: int = 0
    ) -> list[tuple[int, ...]]:
        """Some lines of `count` literals, and optional ones that default to 0. Each ends with its line."""
        shape = re.compile(r"[ \t]+".join([_LITERAL] * count) + rf"(?:[ \t]+{_LITERAL})?" * optional)
        found = []
        for _, line in zip(in_time(range(rows)), self, strict=False):
            match = shape.fullmatch(line)
            if not match:
                cause = f"expected {what} of {counted(count, 'literal')}, not {excerpt(line)}"
                raise CircuitError(cause, self.place, "Check the counts in the header.")
            literals = [*map(int, match.groups("0"))]
            if max(literals) > largest:
                cause = f"literal {max(literals)} is past the header's largest variable, {largest // 2}"
                raise CircuitError(cause, self.place, "Check the first number of the header.")
            found.append((*literals, self.number))
        if len(found) < rows:
            raise CircuitError(f"the file ends where {what} should be", self.place, _DAMAGED)
        return found


def read(data: bytes, context: Context) -> Circuit:
    binary = data.removeprefix(codecs.BOM_UTF8).startswith(b"aig")
    if not binary:
        # Comments may be in any encoding.
        text = data if b"\0" in data[:4] else data.decode(errors="replace").encode()
        data = clean_text(text, context.source).encode()
    lines = _Lines(data.removeprefix(codecs.BOM_UTF8), context.source)
    header = _header(lines, binary)
    largest = 2 * header.variables + 1
    inputs: list[tuple[int, ...]]
    if binary:
        inputs = [(input_literal(index), 0) for index in range(header.inputs)]
    else:
        inputs = lines.literals(header.inputs, 1, "an input", largest)
    latch_rows = _latches(lines, header, binary)
    rows = {
        "i": inputs,
        "o": lines.literals(header.outputs, 1, "an output", largest),
        "b": lines.literals(header.bad_states, 1, "a bad state", largest),
        "c": lines.literals(header.constraints, 1, "a constraint", largest),
    }
    if binary:
        nodes = _binary_ands(lines, header)
    else:
        nodes = [(a, b, c, line) for a, b, c, line in lines.literals(header.ands, 3, "an AND", largest)]
    names = _symbols(lines, header)
    ports = {
        kind: [GraphPort(name, *row) for name, row in zip(names[kind], rows[kind], strict=True)]
        for kind in rows
    }
    latches = [
        Latch(GraphPort(name, literal, line), next_literal, None if reset == literal else reset)
        for name, (literal, next_literal, reset, line) in zip(names["l"], latch_rows, strict=True)
    ]
    if ports["c"]:
        ports["b"] = under_constraints(ports["b"], ports["c"], nodes, latches, header.variables)
    circuit = and_graph_circuit(ports["i"], ports["o"] + ports["b"], nodes, context.source, latches=latches)
    circuit = unescaped(replace(circuit, name=context.stem), data)
    return with_assertions(circuit, ports["b"], header.constraints, context.is_key) if ports["b"] else circuit


def _header(lines: _Lines, binary: bool) -> _Header:
    line = next(iter(lines), "")
    if not re.fullmatch(r"a[ai]g([ \t]+[0-9]{1,18}){5,9}", line):
        hint = "An AIGER file begins with aag or aig and five counts, such as: aag 3 2 0 1 1"
        raise CircuitError(f"{excerpt(line)} is not an AIGER header", lines.place, hint)
    header = _Header(*map(int, line.split()[1:]))
    ends = header.outputs + header.bad_states + header.constraints
    limits.check_gate_count(max(header.ands, header.inputs, ends), lines.place)
    for what, count in (("justice properties", header.justice), ("fairness constraints", header.fairness)):
        if count:
            hint = "Only safety properties are checked. Remove them, or turn liveness into safety first."
            raise CircuitError(f"the header declares {what}, which are not supported", lines.place, hint)
    if header.constraints and not header.bad_states:
        cause = "the header declares constraints, but no bad state for them to bear on"
        raise CircuitError(cause, lines.place, "Remove them, or declare the outputs as bad states.")
    defined = header.inputs + header.latches + header.ands
    if header.variables < defined or (binary and header.variables > defined):
        cause = f"the header claims {counted(header.variables, 'variable')}, but defines {defined:,}"
        raise CircuitError(cause, lines.place, _DAMAGED)
    limits.check_gate_count(header.variables - header.inputs, lines.place)
    # A binary file does not list its inputs, but beyond a bus of them it must take some bytes to read them.
    listed = (
        ends
        + header.latches
        + header.ands
        + (max(0, header.inputs - limits.BUS_BITS) // 2 if binary else header.inputs)
    )
    if 2 * listed > len(lines.stream.getbuffer()):
        raise CircuitError("the file is too short for the counts in its header", lines.place, _DAMAGED)
    return header


def _latches(lines: _Lines, header: _Header, binary: bool) -> list[tuple[int, ...]]:
    """Each one's literal, next value, reset and line. A binary file leaves the first out."""
    rows = lines.literals(header.latches, 1 if binary else 2, "a latch", 2 * header.variables + 1, optional=1)
    if binary:
        rows = [(input_literal(index), *row) for index, row in enumerate(rows, header.inputs)]
    for literal, _, reset, line in rows:
        if reset not in (0, 1, literal):
            hint = f"It is 0, 1, or the latch's own literal, {literal}, for no start value."
            raise CircuitError(f"{reset} is not a latch's reset value", Place(lines.source, line), hint)
    return rows


def _binary_ands(lines: _Lines, header: _Header) -> list[tuple[int, int, int, int]]:
    """Each AND is two differences. A byte below 128 ends a number, whose low bits come first."""
    if not header.ands:
        return []
    lines.numbered = False
    start = lines.stream.tell()
    data = np.frombuffer(lines.stream.read(2 * NUMBER_BYTES * header.ands), np.uint8)
    ends = np.flatnonzero(data < 128)[: 2 * header.ands] + 1
    lengths = np.diff(ends, prepend=0)
    if len(ends) < 2 * header.ands or lengths.max() > NUMBER_BYTES:
        raise CircuitError(f"the data does not hold {counted(header.ands, 'AND')}", lines.place, _DAMAGED)
    lines.stream.seek(start + int(ends[-1]))
    shifts = 7 * (np.arange(ends[-1]) - np.repeat(ends - lengths, lengths))
    differences = np.add.reduceat((data[: ends[-1]] & 127).astype(np.int64) << shifts, ends - lengths)
    literals = 2 * (header.inputs + header.latches + 1 + np.arange(header.ands))
    left = literals - differences[::2]
    right = left - differences[1::2]
    if len(wrong := np.flatnonzero((left == literals) | (right < 0))):
        raise CircuitError(f"the AND of literal {literals[wrong[0]]} is not valid", lines.place, _DAMAGED)
    return list(zip(literals.tolist(), left.tolist(), right.tolist(), [0] * header.ands, strict=True))


def _symbols(lines: _Lines, header: _Header) -> dict[str, list[str]]:
    """The names of the inputs, latches, outputs, bad states and constraints."""
    names = {
        "i": numbered_names("pi", header.inputs),
        "l": numbered_names("lo", header.latches),
        "o": numbered_names("po", header.outputs),
        "b": numbered_names("bad", header.bad_states),
        "c": numbered_names("constraint", header.constraints),
    }
    for line in in_time(lines):
        # ABC puts its own data straight after the c.
        if line == "c" or (line[0] == "c" and not lines.numbered) or line[:2] in ("c ", "c\t", "cn"):
            break
        symbol = _SYMBOL.fullmatch(line)
        if not symbol or int(symbol[2]) >= len(names[symbol[1]]):
            hint = "Check the counts in the header. Comments follow a line that holds only c."
            raise CircuitError(f"{excerpt(line)} does not name an input or output", lines.place, hint)
        if "\ufffd" in line:
            raise CircuitError("this name is not UTF-8 text", lines.place, "Save the file as UTF-8.")
        names[symbol[1]][int(symbol[2])] = symbol[3]
    return names


def write(circuit: Circuit, stream: BinaryIO, context: Context) -> None:
    write_aiger(circuit, stream, binary=context.suffix != ".aag")
