"""One file's content, before the files that it names are looked at."""

import gc
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from circuitnn.formats.access import announce_read
from circuitnn.formats.files import read_bytes
from circuitnn.formats.registry import FORMATS, Context, format_of
from circuitnn.language.design import Design
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, Place, listing
from circuitnn.model.network import Network
from circuitnn.model.progress import Progress, silent
from circuitnn.model.reading import Reading
from circuitnn.model.table import Table

# Not a `type` statement, which isinstance could not take.
Thing = Circuit | Spec | Table | Network


def read_file(path: Path, context: Context) -> Design | Circuit | Table | Network:
    if path.is_dir():
        raise CircuitError("this is a folder", Place(str(path)), "Name one file in it.")
    data = read_bytes(path)
    try:
        content: Design | Circuit | Table | Network = format_of(path).module.read(data, context)
    except CircuitError as error:
        if error.place.file:
            # The error may quote an included file, which counts as reading it.
            announce_read(Path(error.place.file))
        raise error.at(Place(str(path))) from None
    return content


def files_of(thing: object) -> tuple[Path, ...]:
    """The files that a loaded thing came from."""
    if isinstance(thing, Circuit | Spec):
        return thing.files
    return (Path(thing.source),) if isinstance(thing, Table | Network) and thing.source else ()


def check_reading(reading: Reading, sources: Iterable[object]) -> None:
    """Refuse the options for networks if none of these paths or loaded things is one."""
    given = [f"--{name.replace('_', '-')}" for name, value in asdict(reading).items() if value is not None]
    if given and not any(map(is_network, sources)):
        cause = f"{given[0]} says how to read a network, and no network is given"
        raise CircuitError(cause, hint=f"Leave out {listing(given)}.")


def is_network(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        format = FORMATS.get(Path(source).suffix.lower())
        return format is not None and format.holds == "network"
    return isinstance(source, Network)


def circuit_of(thing: Thing, reading: Reading | None = None, progress: Progress = silent) -> Circuit:
    """A table gives its sum of products, and a network the circuit with its exact function."""
    if isinstance(thing, Circuit):
        return thing
    if isinstance(thing, Table):
        from circuitnn.synthesis.covers import table_circuit

        return table_circuit(thing)
    if isinstance(thing, Network):
        from circuitnn.explainer.exact_circuit import exact_circuit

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
    """Pause the garbage collector, which would spend most of the time scanning a large circuit in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
