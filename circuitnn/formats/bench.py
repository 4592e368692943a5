"""ISCAS `.bench`, with the constants and look-up tables that ABC adds."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from circuitnn.formats.cells import Cell, FreshNames, cells
from circuitnn.formats.escaping import escaped, unescaped
from circuitnn.formats.netlist_text import (
    excerpt,
    no_outputs_error,
    sequential_error,
    text_lines,
    write_lines,
)
from circuitnn.formats.registry import Context
from circuitnn.logic.graph import MAJ, XOR
from circuitnn.model import limits
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place, counted, did_you_mean
from circuitnn.model.standard_gates import standard_gate
from circuitnn.synthesis.covers import Cube, add_cover, add_xor

_NAME = r"[^\s(),=#]++"
_PORT = re.compile(rf"(INPUT|OUTPUT)\s*+\(\s*+({_NAME})\s*+\)", re.IGNORECASE)
_GATE = re.compile(
    rf"({_NAME})\s*+=\s*+(\w++)\s*+(?:0[xX]([0-9a-fA-F]++)\s*+)?"
    rf"(?:\(\s*+({_NAME}(?:\s*+,\s*+{_NAME})*+)?\s*+\))?"
)
_PERCEPTRONS = {kind: kind for kind in ("AND", "NAND", "OR", "NOR", "NOT", "BUF")} | {
    "BUFF": "BUF",
    "INV": "NOT",
}
_CONSTANTS = {"GND": 0, "CONST0": 0, "0": 0, "VDD": 1, "VCC": 1, "CONST1": 1, "1": 1}
_LUT_INPUTS = 16


def read(data: bytes, context: Context) -> Circuit:
    builder = CircuitBuilder(context.source)
    # These need gates under fresh names, so they wait until every name in the file is known.
    compound = []
    for number, line in enumerate(text_lines(data, context.source), 1):
        line = line.partition("#")[0].strip()
        if gate := _GATE.fullmatch(line):
            name, kind, table, arguments = gate.groups()
            inputs = arguments.replace(",", " ").split() if arguments else []
            kind = kind.upper()
            if kind in _PERCEPTRONS and not table:
                try:
                    builder.add_gate(name, inputs, standard_gate(_PERCEPTRONS[kind], len(inputs)), number)
                except CircuitError as error:
                    raise error.at(Place(context.source, number)) from None
            else:
                _check_compound(kind, table, len(inputs), Place(context.source, number))
                builder.reserve([name, *inputs])
                compound.append((name, kind, table, inputs, number))
        elif port := _PORT.fullmatch(line):
            (builder.add_input if port[1].upper() == "INPUT" else builder.add_output)(port[2], number)
        elif line:
            hint = "Lines look like INPUT(a), OUTPUT(y) or y = AND(a, b)."
            raise CircuitError(f"cannot understand {excerpt(line)}", Place(context.source, number), hint)
    if compound:
        builder.reserve(signal for gate in builder.gates.values() for signal in gate.inputs)
    for name, kind, table, inputs, number in compound:
        if kind in _CONSTANTS:
            builder.add_wire(name, _CONSTANTS[kind], number)
        elif kind == "LUT":
            _add_lut(builder, name, int(table, 16), tuple(inputs), number)
        else:
            limits.check_gate_count(len(builder.gates) + 3 * len(inputs) - 3, Place(context.source, number))
            add_xor(builder, name, inputs, kind != "XOR", number)
    circuit = builder.build(context.stem)
    if not circuit.drivers:
        raise no_outputs_error(context.source, "OUTPUT(y)")
    return unescaped(circuit, data)


def _check_compound(kind: str, table: str | None, fanin: int, place: Place) -> None:
    if "DFF" in kind or "LATCH" in kind:
        raise sequential_error("flip-flop" if "DFF" in kind else "latch", place)
    if bool(table) != (kind == "LUT"):
        raise CircuitError("a truth table belongs to a LUT", place, "Write it as in y = LUT 0x8 (a, b).")
    if table:
        if fanin > _LUT_INPUTS or int(table, 16).bit_length() > max(4, 1 << fanin):
            hint = f"A LUT has up to {_LUT_INPUTS} inputs, and one bit for each of their values."
            raise CircuitError(f"this table does not fit a LUT of {counted(fanin, 'input')}", place, hint)
    elif kind in _CONSTANTS:
        if fanin:
            raise CircuitError("a constant has no inputs", place, "Write y = vdd or y = gnd.")
    elif kind not in ("XOR", "XNOR", "NXOR"):
        known = [*_PERCEPTRONS, "XOR", "XNOR"]
        hint = did_you_mean(kind, known, f"The gates are {', '.join(known)}.")
        raise CircuitError(f"unknown gate type {excerpt(kind)}", place, hint)
    elif not fanin:
        raise CircuitError(f"{kind} has no inputs", place, f"Give it some, as in {kind}(a, b).")


def _add_lut(builder: CircuitBuilder, name: str, table: int, inputs: tuple[str, ...], line: int) -> None:
    """Bit k of the table is the output when input i is bit i of k. The rarer value is the one listed."""
    rows = range(1 << len(inputs))
    negated = 2 * table.bit_count() > len(rows)
    listed = [row for row in rows if table >> row & 1 != negated]
    cubes = [Cube(inputs, tuple([not row >> index & 1 for index in range(len(inputs))])) for row in listed]
    add_cover(builder, name, cubes, line, negated=negated)


def write(circuit: Circuit, stream: BinaryIO, context: Context) -> None:
    if not circuit.drivers:
        raise CircuitError(
            "a .bench file needs an output", Place(context.source), "Write .aig or .blif instead."
        )
    # ABC reads only ASCII here, and takes any line that begins with INPUT or OUTPUT for a port.
    circuit, notices = escaped(circuit, r"[^!-~]|[(),=#]|^I(?=NPUT)|^O(?=UTPUT)")
    write_lines(stream, notices)
    write_lines(stream, [*(f"INPUT({name})" for name in circuit.inputs.names), ""])
    write_lines(stream, [*(f"OUTPUT({name})" for name in circuit.outputs.names), ""])
    write_lines(stream, _gate_lines(circuit))


def _gate_lines(circuit: Circuit) -> Iterator[str]:
    fresh = FreshNames(circuit)
    inverters: dict[str, str] = {}
    for cell in cells(circuit, fresh):
        kind, inverted = _spelling(cell)
        inputs = list(cell.inputs)
        for index, signal in enumerate(inputs):
            if inverted[index]:
                if signal not in inverters:
                    inverters[signal] = fresh(f"not_{signal}")
                    yield f"{inverters[signal]} = NOT({signal})"
                inputs[index] = inverters[signal]
        if cell.kind == MAJ:
            pairs = [fresh(f"{cell.name}_and") for _ in inputs]
            yield from (f"{pair} = AND({inputs[i - 1]}, {inputs[i]})" for i, pair in enumerate(pairs))
            inputs = pairs
        yield f"{cell.name} = {kind}({', '.join(inputs)})" if inputs else f"{cell.name} = {kind}"


def _spelling(cell: Cell) -> tuple[str, list[int]]:
    """The gate type that needs the fewest inverters, and the inputs that need one."""
    inverted, negated = list(cell.inverted), cell.negated
    if cell.kind == XOR:
        return ("XOR", "XNOR")[negated], inverted
    if cell.kind == MAJ:
        return ("OR", "NOR")[negated], inverted
    if len(inverted) < 2:
        return (("BUFF", "NOT")[negated ^ inverted[0]], [0]) if inverted else (("vdd", "gnd")[negated], [])
    if 2 * sum(inverted) > len(inverted):
        return ("NOR", "OR")[negated], [1 - flip for flip in inverted]
    return ("AND", "NAND")[negated], inverted
