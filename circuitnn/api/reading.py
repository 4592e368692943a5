"""One file's content, before the files that it names are looked at."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from circuitnn.formats.files import read_bytes
from circuitnn.formats.registry import Context, format_of
from circuitnn.language.design import Design
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.network import Network, Reading
from circuitnn.model.progress import Progress, silent
from circuitnn.model.table import Table

Thing: TypeAlias = Circuit | Spec | Table | Network


def read_file(path: Path, context: Context) -> Design | Circuit | Table | Network:
    if path.is_dir():
        raise CircuitError("this is a folder", Place(str(path)), "Name one file in it.")
    data = read_bytes(path)
    try:
        content: Design | Circuit | Table | Network = format_of(path).module.read(data, context)
    except CircuitError as error:
        raise error.at(Place(str(path))) from None
    return content


def circuit_of(thing: Thing, reading: Reading | None = None, progress: Progress = silent) -> Circuit:
    """A table gives its sum of products, and a network the circuit with its exact function."""
    if isinstance(thing, Circuit):
        return thing
    if isinstance(thing, Table):
        from circuitnn.synthesis.covers import table_circuit

        return table_circuit(thing)
    if isinstance(thing, Network):
        from circuitnn.explainer.hardening import exact_circuit

        return exact_circuit(thing, (reading or Reading()).resolved(thing), progress)
    raise no_gates(thing.source)


def no_gates(source: str | None) -> CircuitError:
    return CircuitError(
        "this has no 'gates', so it is a spec, not a circuit",
        Place(source),
        "Add gates, make some with 'circuitnn synth', or check a circuit with 'verify --against'.",
    )


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large circuit is millions of small objects and no garbage. Collecting them takes most of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
