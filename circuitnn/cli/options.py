"""Arguments and options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import typer

from circuitnn.api.loading import load
from circuitnn.api.reading import check_reading, circuit_of, is_network
from circuitnn.cli.output import note
from circuitnn.cli.progress import progress_bar
from circuitnn.cli.settings import single_values
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.network import Network
from circuitnn.model.numbers import parse_bus_value, parse_number
from circuitnn.model.ports import Ports
from circuitnn.model.reading import Reading
from circuitnn.model.table import Table

File = Annotated[
    Path, typer.Argument(metavar="FILE", help="Its extension gives the format.", show_default=False)
]
Output = Annotated[Path, typer.Option("-o", "--output", help="The file to write.", show_default=False)]
OptionalOutput = Annotated[Path | None, typer.Option("-o", "--output", help="A file to write.")]
Format = Annotated[
    Literal["text", "json"], typer.Option("--format", case_sensitive=False, help="How to report.")
]
Label = Annotated[
    str | None, typer.Option("--label", metavar="COLUMN", help="The data's column with the right answers.")
]
Timeout = Annotated[
    float, typer.Option("--timeout", metavar="SECONDS", help="The time limit for checking a file.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="A parameter's value. In verify, also n=1..64 or n=4,8."
    ),
]


class Reader(NamedTuple):
    """The options that say how to read a file. A command with a `reader` parameter takes them all."""

    top: Annotated[
        str | None, typer.Option("--top", metavar="MODULE", help="For Verilog: the top module.")
    ] = None
    outputs: Annotated[
        str | None, typer.Option("--outputs", metavar="A,B", help="For a table: its output columns.")
    ] = None
    input_levels: Annotated[
        str | None, typer.Option(metavar="LOW,HIGH", help="For a network: the inputs that stand for 0 and 1.")
    ] = None
    read: Annotated[
        Literal["probability", "logit", "argmax"] | None,
        typer.Option(case_sensitive=False, help="For a network: how outputs become bits."),
    ] = None
    activations: Annotated[
        str | None, typer.Option(metavar="HIDDEN,LAST", help="For a network file that holds only weights.")
    ] = None
    weights: Annotated[
        str | None, typer.Option(metavar="sign", help="For such a file: how they are stored, if it asks.")
    ] = None
    settings: Settings = None

    @property
    def reading(self) -> Reading:
        return Reading.of(self.input_levels, self.read, self.activations, self.weights)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name.strip() for name in (self.outputs or "").split(",") if name.strip())

    def load(self, path: Path, fills_rows: bool = True) -> Any:
        """`fills_rows` says that the command gives outputs to the rows that a table leaves out."""
        check_reading(self.reading, [path])
        parameters = single_values(self.settings)
        with progress_bar() as progress:
            thing: Any = load(
                path, parameters=parameters, top=self.top, outputs=self.columns, progress=progress
            )
        if isinstance(thing, Table):
            _note_what_is_left_out(thing, fills_rows)
        for remark in thing.notes if isinstance(thing, Circuit) else ():
            note(remark)
        return thing

    def load_logic(self, path: Path, fills_rows: bool = True) -> Any:
        """Like `load`, but a network gives its exact circuit, and says how it was read."""
        thing = self.load(path, fills_rows)
        if not isinstance(thing, Network):
            return thing
        note(self.reading.remark(thing))
        with progress_bar() as progress:
            circuit = circuit_of(thing, self.reading, progress)
        if circuit.fragility.neurons:
            note(f"this is the network's function in exact arithmetic; {circuit.fragility}")
        return circuit

    def arguments(self, path: str) -> list[str]:
        """Those of the options that bear on this file, as they are typed. A result has its own --set."""
        given = self._replace(settings=None) if is_network(path) else Reader(self.top, self.outputs)
        return [f"--{name.replace('_', '-')}={value}" for name, value in given._asdict().items() if value]


def _note_what_is_left_out(table: Table, fills_rows: bool) -> None:
    from circuitnn.prove.coverage import missing_rows

    if table.ignored_columns:
        note(f"these columns are not ports, and are left out: {listing(table.ignored_columns)}")
    if fills_rows and table.outputs.width and (gap := missing_rows(table)):
        note(f"the outputs are arbitrary where {gap}")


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
    port = inputs.require(name, "input")
    try:
        return parse_bus_value(text, port.width, port.signed)
    except CircuitError as error:
        raise CircuitError(f"input '{name}': {error.cause}", hint=error.hint) from None
