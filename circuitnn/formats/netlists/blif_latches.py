"""BLIF's `.latch` lines, and the clock that they name."""

from collections.abc import Container, Mapping
from dataclasses import replace
from typing import NamedTuple

from circuitnn.formats.netlists.registers import (
    ClockEdge,
    clock_as_data_error,
    gated_clock_error,
    level_sensitive_error,
)
from circuitnn.formats.netlists.text import excerpt
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.ports import Ports

# 2 is "don't care", and 3 "unknown".
_STARTS = {"0": 0, "1": 1, "2": None, "3": None}


class LatchLine(NamedTuple):
    line: int
    next: str
    name: str
    start: int | None
    edge: ClockEdge


def parse_latch(words: list[str], source: str | None, line: int) -> LatchLine:
    """The words after `.latch`: input output [type control] [start]."""
    place = Place(source, line)
    kind, control = words[2:4] if len(words) > 3 else ("re", "NIL")
    start = words[-1] if len(words) % 2 else "3"
    if kind in ("ah", "al"):
        raise level_sensitive_error(place)
    if kind == "as":
        raise CircuitError("this is an asynchronous latch", place, "Give it a clock edge: re or fe.")
    if not 2 <= len(words) <= 5 or kind not in ("re", "fe") or start not in _STARTS:
        hint = "Write .latch input output, then perhaps re or fe and a clock, then perhaps 0, 1, 2 or 3."
        raise CircuitError(f"cannot understand {excerpt(' '.join(['.latch', *words]))}", place, hint)
    edge = ClockEdge(None if control == "NIL" else control, kind == "re", place)
    return LatchLine(line, words[0], words[1], _STARTS[start], edge)


def input_edge(edge: ClockEdge, inputs: Container[str], buffers: Mapping[str, tuple[str, bool]]) -> ClockEdge:
    """The same edge, as that of an input. `buffers` has what each one reads, and whether it inverts."""
    signal, is_rising = edge.signal, edge.is_rising
    seen = set()
    while signal is not None and signal not in inputs:
        if signal not in buffers or signal in seen:
            raise gated_clock_error(edge.signal or signal, edge.place)
        seen.add(signal)
        signal, inverts = buffers[signal]
        is_rising ^= inverts
    return ClockEdge(signal, is_rising, edge.place)


def without_clock(circuit: Circuit, edge: ClockEdge) -> Circuit:
    """Without that input, and the buffers that carried it."""
    gates = circuit.cone()
    if edge.signal in circuit.core.drivers or any(edge.signal in gate.inputs for gate in gates):
        raise clock_as_data_error(edge)
    inputs = Ports(name for name in circuit.inputs.names if name != edge.signal)
    return replace(circuit, inputs=inputs, gates=tuple(gates))
