"""`circuitnn convert`"""

from dataclasses import replace
from typing import Annotated

import typer

from circuitnn.api.saving import classifier_notes, save
from circuitnn.cli import options
from circuitnn.cli.output import note, print_json, say
from circuitnn.formats.registry import format_of, is_yaml
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError
from circuitnn.model.network import Network


def command(
    reader: options.Reader,
    file: options.File,
    output: options.Output,
    gate_level: Annotated[
        bool, typer.Option("--gate-level", help="For Verilog: spell wide gates without sums, as ABC needs.")
    ] = False,
    format: options.Format = "text",
) -> None:
    """Write a circuit or a table in another format."""
    to_network, reading = format_of(output).holds == "network", reader.reading
    thing = (reader.load if to_network else reader.load_logic)(file, fills_rows=False)
    if to_network and reading.input_levels:
        raise CircuitError("a network's file cannot store input levels", hint="Leave out --input-levels.")
    if to_network and (reading.read or reading.activations or reading.weights):
        thing = replace(
            reading.completed(thing), read=reading.resolved(thing).read if reading.read else thing.read
        )
    save(thing, output, gate_level=gate_level)
    if isinstance(thing, Circuit) and thing.spec and thing.spec.table is not None and not is_yaml(output):
        from circuitnn.prove.coverage import missing_rows

        if gap := missing_rows(thing.spec.table):
            note(f"this writes the gates, which say more than their truth_table: {gap}")
    if isinstance(thing, Circuit) and is_yaml(file):
        for each in classifier_notes(thing, output):
            note(each)
    if isinstance(thing, Network) and any(layer.folded for layer in thing.layers):
        note("each layer's operations are folded into its weights, which rounds them")
    if format == "json":
        print_json({"file": str(file), "output": str(output)})
    else:
        say(f"Wrote {output}")
