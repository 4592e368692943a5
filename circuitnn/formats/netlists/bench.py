"""ISCAS `.bench`, with the constants, look-up tables and start values that ABC adds."""

import re
from collections.abc import Iterator
from itertools import repeat
from typing import BinaryIO

from circuitnn.formats.netlists.equations import Equation, FreshNames, equations
from circuitnn.formats.netlists.escaping import escaped, unescaped
from circuitnn.formats.netlists.registers import free_start_notices, level_sensitive_error, with_default_start
from circuitnn.formats.netlists.text import clean_text, excerpt, no_outputs_error, write_lines
from circuitnn.formats.registry import Context
from circuitnn.logic.graph import MAJ, XOR
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError, Place, counted, did_you_mean, errors_at
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.standard_gates import standard_gate
from circuitnn.synthesis.covers import Cube, add_cover, add_xor

_NAME, _GAP = r"[^\s(),=#]++", r"[^\S\n]*+"
_PORT = rf"((?ai:INPUT|OUTPUT)){_GAP}\({_GAP}({_NAME}){_GAP}\)"
_GATE = (
    rf"({_NAME}){_GAP}={_GAP}(\w++){_GAP}(?:0[xX]([0-9a-fA-F]++){_GAP})?"
    rf"(?:\({_GAP}({_NAME}(?:{_GAP},{_GAP}{_NAME})*+)?{_GAP}\))?"
)
# Matches every line: a port, a gate, nothing but a comment, or else text that is an error.
_LINE = re.compile(rf"{_GAP}(?:{_PORT}|{_GATE}|){_GAP}(?:#.*+)?\n|(.++)\n")
_PERCEPTRONS = {kind: kind for kind in ("AND", "NAND", "OR", "NOR", "NOT", "BUF")} | {
    "BUFF": "BUF",
    "INV": "NOT",
}
_CONSTANTS = {"GND": 0, "CONST0": 0, "0": 0, "VDD": 1, "VCC": 1, "CONST1": 1, "1": 1}
# Each kind of flip-flop, with its start value. ABC writes DFFRSE, with four more pins that it ties to gnd.
_FLIP_FLOPS = {"DFF": None, "DFF0": 0, "DFF1": 1, "DFFRSE": None}
_PUNCTUATION = str.maketrans("(),=#", "     ")
_LUT_INPUTS = 16


def read(data: bytes, context: Context) -> Circuit:
    text = clean_text(data, context.source)
    builder = CircuitBuilder(context.source)
    perceptrons: dict[tuple[str, int], Perceptron] = {}
    names_reserved = False
    matches = map(re.Match.groups, _LINE.finditer(text + "\n"), repeat(""))
    for line, (role, port, name, kind, table, arguments, unknown) in enumerate(in_time(matches), 1):
        if name:
            inputs = arguments.replace(",", " ").split()
            if not table and (perceptron := perceptrons.get((kind, len(inputs)))):
                builder.add_gate(name, inputs, perceptron, line)
            elif not table and kind.upper() in _PERCEPTRONS:
                perceptrons[kind, len(inputs)] = _perceptron(kind, len(inputs), Place(context.source, line))
                builder.add_gate(name, inputs, perceptrons[kind, len(inputs)], line)
            elif not table and _is_flip_flop(kind.upper(), inputs):
                builder.add_state(name, inputs[0], _FLIP_FLOPS[kind.upper()], line)
            else:
                if not names_reserved:
                    builder.reserve(text.translate(_PUNCTUATION).split())
                    names_reserved = True
                _add_compound(builder, name, kind.upper(), table, inputs, line)
        elif port:
            (builder.add_input if role[0] in "Ii" else builder.add_output)(port, line)
        elif unknown:
            hint = "Lines look like INPUT(a), OUTPUT(y) or y = AND(a, b)."
            raise CircuitError(f"cannot understand {excerpt(unknown)}", Place(context.source, line), hint)
    circuit = builder.build(context.stem)
    if not circuit.drivers:
        raise no_outputs_error(context.source, "OUTPUT(y)")
    return with_default_start(unescaped(circuit, data), data)


def _is_flip_flop(kind: str, inputs: list[str]) -> bool:
    return kind in _FLIP_FLOPS and bool(inputs) and inputs[1:] == ["gnd"] * (4 if kind == "DFFRSE" else 0)


def _perceptron(kind: str, fanin: int, place: Place) -> Perceptron:
    with errors_at(place):
        return standard_gate(_PERCEPTRONS[kind.upper()], fanin)


def _add_compound(
    builder: CircuitBuilder, name: str, kind: str, table: str, inputs: list[str], line: int
) -> None:
    """Whatever is not one perceptron. It may take gates under fresh names."""
    if kind in ("XOR", "XNOR", "NXOR") and inputs and not table:
        add_xor(builder, name, inputs, kind != "XOR", line)
    elif kind in _CONSTANTS and not inputs and not table:
        builder.add_wire(name, _CONSTANTS[kind], line)
    elif kind == "LUT" and table and _fits(int(table, 16), len(inputs)):
        _add_lut(builder, name, int(table, 16), tuple(inputs), line)
    else:
        raise _gate_error(kind, table, len(inputs), Place(builder.source, line))


def _fits(table: int, fanin: int) -> bool:
    return fanin <= _LUT_INPUTS and table.bit_length() <= max(4, 1 << fanin)


def _gate_error(kind: str, table: str, fanin: int, place: Place) -> CircuitError:
    known = [*_PERCEPTRONS, "XOR", "XNOR", "DFF"]
    if "LATCH" in kind:
        return level_sensitive_error(place)
    if "DFF" in kind:
        hint = "Write q = DFF(d), with no clock, and put any set, reset or enable in the gates before d."
        return CircuitError(f"a {kind} of {counted(fanin, 'input')} is not supported", place, hint)
    if kind == "LUT" or table:
        hint = f"Write it as in y = LUT 0x8 (a, b), with up to {_LUT_INPUTS} inputs."
        return CircuitError(f"the table does not fit a {kind} of {counted(fanin, 'input')}", place, hint)
    if kind in known or kind in _CONSTANTS:
        hint = "Write gates as in y = XOR(a, b), and constants as y = vdd or y = gnd."
        return CircuitError(f"{kind} cannot have {counted(fanin, 'input')}", place, hint)
    hint = did_you_mean(kind, known, f"The gates are {', '.join(known)}.")
    return CircuitError(f"unknown gate type {excerpt(kind)}", place, hint)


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
    write_lines(stream, [*notices, *free_start_notices(circuit, "# ")])
    write_lines(stream, [*(f"INPUT({name})" for name in circuit.inputs.names), ""])
    write_lines(stream, [*(f"OUTPUT({name})" for name in circuit.outputs.names), ""])
    # Other tools know only DFF, so DFF0 is written just where it must be told from a free start.
    kinds = {0: "DFF0" if None in circuit.initial else "DFF", 1: "DFF1", None: "DFF"}
    registers = zip(circuit.state.names, circuit.next, circuit.initial, strict=True)
    write_lines(stream, (f"{q} = {kinds[start]}({d})" for q, d, start in registers))
    write_lines(stream, _gate_lines(circuit))


def _gate_lines(circuit: Circuit) -> Iterator[str]:
    fresh = FreshNames(circuit)
    inverters: dict[str, str] = {}
    for equation in equations(circuit, fresh):
        kind, inverted = _spelling(equation)
        inputs = list(equation.inputs)
        for index, signal in enumerate(inputs):
            if inverted[index]:
                if signal not in inverters:
                    inverters[signal] = fresh(f"not_{signal}")
                    yield f"{inverters[signal]} = NOT({signal})"
                inputs[index] = inverters[signal]
        if equation.kind == MAJ:
            pairs = [fresh(f"{equation.name}_and") for _ in inputs]
            yield from (f"{pair} = AND({inputs[i - 1]}, {inputs[i]})" for i, pair in enumerate(pairs))
            inputs = pairs
        yield f"{equation.name} = {kind}({', '.join(inputs)})" if inputs else f"{equation.name} = {kind}"


def _spelling(equation: Equation) -> tuple[str, list[int]]:
    """The gate type that needs the fewest inverters, and the inputs that need one."""
    inverted, negated = list(equation.inverted), equation.negated
    if equation.kind == XOR:
        return ("XOR", "XNOR")[negated], inverted
    if equation.kind == MAJ:
        return ("OR", "NOR")[negated], inverted
    if len(inverted) < 2:
        return (("BUFF", "NOT")[negated ^ inverted[0]], [0]) if inverted else (("vdd", "gnd")[negated], [])
    if 2 * sum(inverted) > len(inverted):
        return ("NOR", "OR")[negated], [1 - flip for flip in inverted]
    return ("AND", "NAND")[negated], inverted
