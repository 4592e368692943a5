"""`circuitnn convert`"""

from dataclasses import replace

from circuitnn.api.saving import save
from circuitnn.cli import options
from circuitnn.cli.output import note, print_json, say
from circuitnn.formats.registry import format_of
from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.table import Table


def command(
    reader: options.Reader,
    file: options.File,
    output: options.Output,
    format: options.Format = options.Report.text,
) -> None:
    """Write a circuit or a table in another format."""
    to_network, reading = format_of(output).holds == "network", reader.reading
    thing = reader.load(file) if to_network else reader.load_logic(file)
    if to_network and reading.input_levels:
        raise CircuitError("a network's file cannot store input levels", hint="Leave out --input-levels.")
    if to_network and (reading.read or reading.activations):
        thing = replace(
            reading.completed(thing), read=reading.resolved(thing).read if reading.read else thing.read
        )
    if isinstance(thing, Table) and thing.ignored_columns:
        note(f"these columns are not ports, and are left out: {listing(thing.ignored_columns)}")
    save(thing, output)
    if format is options.Report.json:
        print_json({"file": str(file), "output": str(output)})
    else:
        say(f"Wrote {output}")
