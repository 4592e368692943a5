"""Where runs start, when some state may start at either value, and how a verdict says so."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import listing
from circuitnn.model.ports import describe_values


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


def describe_start(circuit: Circuit) -> tuple[str, ...]:
    """The notes for a proof."""
    if not circuit.is_clocked:
        return ()
    state = start_with(circuit.initial, repeat(0))
    free, values = free_starts(circuit, state), circuit.state.gather(state)
    given = {
        port.name: values[port.name]
        for port in circuit.state
        if any(circuit.initial[at] is not None for at in port.positions)
    }
    if not free and not any(state):
        return ("runs start from all state at 0",)
    parts = [describe_values(given, 6)] if given else []
    parts += [f"any value of {listing(free)}"] if free else []
    return (f"runs start from {', and from '.join(parts)}",)
