"""What the readers of registers share: finding the one clock, and registers with no start value."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from circuitnn.formats.netlists.escaping import has_notice
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.ports import Ports

# Only AIGER can say that a register starts at either value. Other files say it in this comment.
_FREE_NOTICE = "circuitnn: a register with no start value starts at either value"


class ClockEdge(NamedTuple):
    """`signal` is None for a clock that the file does not name."""

    signal: str | None
    is_rising: bool
    place: Place

    def __str__(self) -> str:
        if self.signal is None:
            return "the global clock"
        return f"the {'rising' if self.is_rising else 'falling'} edge of '{self.signal}'"


def common_edge(edges: Iterable[ClockEdge]) -> ClockEdge | None:
    """The edge that clocks every register, or None if there is no register."""
    first = None
    for edge in edges:
        first = first or edge
        if edge[:2] != first[:2]:
            fault = "uses both edges of its clock" if edge.signal == first.signal else "has several clocks"
            hint = "Clock every register on one edge of one input, with an enable where it must wait."
            raise CircuitError(f"this circuit {fault}: {first}, and {edge}", edge.place, hint)
    return first


def gated_clock_error(name: str, place: Place) -> CircuitError:
    hint = "Clock the register straight from the clock input, and make the condition its enable."
    return CircuitError(f"'{name}' is a gated or derived clock: it is not an input", place, hint)


def clock_as_data_error(edge: ClockEdge) -> CircuitError:
    hint = "Signals have one value in each cycle, so only a register's clock pin may read the clock."
    return CircuitError(f"the clock '{edge.signal}' is also used as data", edge.place, hint)


def level_sensitive_error(place: Place) -> CircuitError:
    hint = "Only flip-flops are supported. Use one with an enable."
    return CircuitError("this is a level-sensitive latch", place, hint)


def free_start_notices(circuit: Circuit, comment: str) -> list[str]:
    return [comment + _FREE_NOTICE] if None in circuit.initial else []


def default_start(data: bytes) -> int | None:
    """Where a register with no start value starts, in the file with these bytes."""
    return None if has_notice(data, _FREE_NOTICE) else 0


def with_default_start(circuit: Circuit, data: bytes) -> Circuit:
    """Start at 0 each register to which these bytes give no start value, and note it for the verdict."""
    unset = [bit for bit, start in zip(circuit.state.names, circuit.initial, strict=True) if start is None]
    if not unset or default_start(data) is None:
        return circuit
    file = circuit.source or "the file"
    note = f"{file} gives these registers no start value, so they start at 0: {Ports(unset)}"
    initial = tuple(start or 0 for start in circuit.initial)
    return replace(circuit, initial=initial, notes=(*circuit.notes, note))
