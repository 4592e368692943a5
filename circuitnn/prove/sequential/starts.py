"""Where runs start, when some state may start at either value, and how a verdict says so."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import listing
from circuitnn.model.ports import Ports, describe_values


def start_with(initial: Sequence[int | None], free: Iterable[int]) -> list[int]:
    """The first state, given a bit or a literal for each register whose start is free."""
    free = iter(free)
    return [next(free) if bit is None else bit for bit in initial]


def free_starts(circuit: Circuit, state: Sequence[int]) -> dict[str, int]:
    bits = zip(circuit.state.names, circuit.initial, state, strict=True)
    return {name: value for name, start, value in bits if start is None}


def describe_free_starts(values: Mapping[str, int], side: str) -> tuple[str, ...]:
    """The notes for a counterexample."""
    return (f"state with a free start, in {side}, began at {describe_values(values)}",) if values else ()


def describe_start(state: Ports, initial: Sequence[int | None]) -> str:
    if all(bit == 0 for bit in initial):
        return "all state at 0"
    values = state.gather(start_with(initial, repeat(0)))
    given = {
        port.name: values[port.name]
        for port in state
        if any(initial[at] is not None for at in port.positions)
    }
    free = [name for name, bit in zip(state.names, initial, strict=True) if bit is None]
    parts = [describe_values(given, 6)] if given else []
    parts += [f"any value of {listing(free)}"] if free else []
    return ", and ".join(parts)
