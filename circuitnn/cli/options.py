"""Arguments and options that several commands share."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from circuitnn.api.loading import load
from circuitnn.api.reading import circuit_of
from circuitnn.cli.output import note
from circuitnn.cli.progress import progress_bar
from circuitnn.model.errors import CircuitError
from circuitnn.model.network import Network, Reading
from circuitnn.model.numbers import parse_bus_value, parse_number
from circuitnn.model.ports import Ports


class Report(StrEnum):
    text = "text"
    json = "json"


class Read(StrEnum):
    probability = "probability"
    logit = "logit"
    argmax = "argmax"


File = Annotated[
    Path, typer.Argument(metavar="FILE", help="Its extension gives the format.", show_default=False)
]
Output = Annotated[Path, typer.Option("-o", "--output", help="The file to write.", show_default=False)]
OptionalOutput = Annotated[Path | None, typer.Option("-o", "--output", help="A file to write.")]
Format = Annotated[Report, typer.Option("--format", case_sensitive=False, help="How to report.")]
Assignments = Annotated[
    list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Input values, such as a=1 b=0x2F.")
]
Top = Annotated[str | None, typer.Option("--top", metavar="MODULE", help="For Verilog: the top module.")]
OutputColumns = Annotated[
    str | None, typer.Option("--outputs", metavar="A,B", help="For a table: its output columns.")
]
InputLevels = Annotated[
    str | None,
    typer.Option(
        "--input-levels", metavar="LOW,HIGH", help="For a network: the inputs that stand for 0 and 1."
    ),
]
ReadAs = Annotated[
    Read | None, typer.Option("--read", case_sensitive=False, help="For a network: how outputs become bits.")
]
Activations = Annotated[
    str | None,
    typer.Option("--activations", metavar="HIDDEN,LAST", help="For a network file that holds only weights."),
]
Timeout = Annotated[
    float, typer.Option("--timeout", metavar="SECONDS", help="The time limit of a file's proof.")
]


def load_file(path: Path, top: str | None = None, outputs: str | None = None) -> Any:
    """`load`, with the shared options and a progress bar for any training."""
    with progress_bar() as progress:
        return load(path, top=top, outputs=column_names(outputs), progress=progress)


def as_logic(thing: Any, reading: Reading) -> Any:
    """A network gives its exact circuit, and says how it was read. Anything else stays as it is."""
    if not isinstance(thing, Network):
        return thing
    note(reading.remark(thing))
    with progress_bar() as progress:
        return circuit_of(thing, reading, progress)


def column_names(outputs: str | None) -> tuple[str, ...]:
    return tuple(name.strip() for name in (outputs or "").split(",") if name.strip())


def reading_of(input_levels: str | None, read: Read | None, activations: str | None = None) -> Reading:
    return Reading.of(input_levels, read and read.value, activations)


def real_number(text: str) -> float:
    number = parse_number(text.strip())
    if abs(number) > 1e30:
        raise CircuitError(f"{text[:40]} is too large", hint="Give a number within ±1e30.")
    return float(number)


def split_assignments(assignments: Sequence[str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for assignment in assignments:
        name, equals, text = assignment.rpartition("=")
        if not equals:
            raise CircuitError(
                f"'{assignment}' is not an input value", hint="Write name=value, with no spaces."
            )
        if name in texts:
            raise CircuitError(f"input '{name}' is given twice", hint="Remove one of the two.")
        texts[name] = text
    return texts


def input_values(assignments: Sequence[str], inputs: Ports) -> dict[str, int]:
    """`a=1 b=0x2F`, as an integer for each port."""
    return {name: port_value(name, text, inputs) for name, text in split_assignments(assignments).items()}


def port_value(name: str, text: str, inputs: Ports) -> int:
    width = inputs.require(name, "input").width
    try:
        return parse_bus_value(text, width)
    except CircuitError as error:
        raise CircuitError(f"input '{name}': {error.cause}", hint=error.hint) from None
