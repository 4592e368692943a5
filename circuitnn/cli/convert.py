"""`circuitnn convert`"""

from dataclasses import replace

from circuitnn.api.saving import save
from circuitnn.cli import options
from circuitnn.cli.output import note, print_json, say
from circuitnn.formats.registry import format_of
from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.table import Table


def command(
    file: options.File,
    output: options.Output,
    format: options.Format = options.Report.text,
    top: options.Top = None,
    outputs: options.OutputColumns = None,
    input_levels: options.InputLevels = None,
    read: options.ReadAs = None,
    activations: options.Activations = None,
) -> None:
    """Write a circuit or a table in another format."""
    holds, reading = format_of(output).holds, options.reading_of(input_levels, read, activations)
    thing = options.load_file(file, top, outputs)
    if holds != "network":
        thing = options.as_logic(thing, reading)
    elif input_levels:
        raise CircuitError("a network's file cannot store input levels", hint="Leave out --input-levels.")
    elif read:
        thing = replace(reading.completed(thing), read=reading.resolved(thing).read)
    elif activations:
        thing = reading.completed(thing)
    if isinstance(thing, Table) and thing.ignored_columns:
        note(f"these columns are not ports, and are left out: {listing(thing.ignored_columns)}")
    save(thing, output)
    if format is options.Report.json:
        print_json({"file": str(file), "output": str(output)})
    else:
        say(f"Wrote {output}")
