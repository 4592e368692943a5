"""`circuitnn convert`"""

from circuitnn.api.saving import save
from circuitnn.cli import options
from circuitnn.cli.output import note, print_json, say
from circuitnn.formats.registry import format_of
from circuitnn.model.errors import listing
from circuitnn.model.table import Table


def command(
    file: options.File,
    output: options.Output,
    format: options.Format = options.Report.text,
    top: options.Top = None,
    outputs: options.OutputColumns = None,
) -> None:
    """Write a circuit or a table in another format."""
    format_of(output)
    thing = options.load_file(file, top, outputs)
    if isinstance(thing, Table) and thing.ignored_columns:
        note(f"these columns are not ports, and are left out: {listing(thing.ignored_columns)}")
    save(thing, output)
    if format is options.Report.json:
        print_json({"file": str(file), "output": str(output)})
    else:
        say(f"Wrote {output}")
