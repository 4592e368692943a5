"""`circuitnn robust`"""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from circuitnn.api.learning.robustness import ROW_TIMEOUT, robust_encoded
from circuitnn.api.learning.scoring import encode
from circuitnn.cli import options
from circuitnn.cli.output import EXIT_STATUS, note, print_json, print_table, say, styled
from circuitnn.cli.progress import progress_bar
from circuitnn.model.errors import counted, listing
from circuitnn.model.network import Network
from circuitnn.model.ports import Ports
from circuitnn.prove.robustness.report import Robustness, RobustRow

_MOST_SHOWN_ROWS = 20


def command(
    reader: options.Reader,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A circuit or a network.")],
    data: Annotated[Path, typer.Argument(metavar="DATA", help="CSV, Excel, PLA, or .npz with X.")],
    flips: Annotated[int, typer.Option(metavar="K", min=0, help="The most input bits that may change.")] = 1,
    label: options.Label = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time limit for a row.")
    ] = ROW_TIMEOUT,
    format: options.Format = "text",
) -> int:
    """Check each row of a data set: can a few flipped bits change the output?"""
    encoded = encode(reader.load(model), data, reader.reading, label)
    if isinstance(encoded.model, Network):
        note(encoded.reading.remark(encoded.model))
    with progress_bar() as progress:
        result = robust_encoded(encoded, flips, timeout, progress)
    if format == "json":
        print_json({"status": result.status, **asdict(result)})
    else:
        _print_rows(result, encoded.outputs)
        say(styled(result.status, result.status), f" {result}")
        for text in result.notes:
            say("  ", text)
        if any(row.status == "undecided" for row in result.rows):
            say("  An undecided row ran out of time. Raise --timeout, or lower --flips.")
    return EXIT_STATUS[result.status]


def _print_rows(result: Robustness, outputs: Ports) -> None:
    """Those that are not proved or passed."""
    rows = [(at, row) for at, row in enumerate(result.rows, 1) if row.status in ("failed", "undecided")]
    if not rows:
        return
    total = f"{result.neighbours:,}" if result.neighbours < 10**15 else "all"
    titles = "row", "status", "output", "becomes", "by flipping", f"changed, of {total}"
    lines = [[f"{at:,}", *_cells(row, outputs)] for at, row in rows[:_MOST_SHOWN_ROWS]]
    print_table(titles, lines)
    if hidden := len(rows) - len(lines):
        say(f"  and {counted(hidden, 'more row')}; --format json has them all")
    say()


def _cells(row: RobustRow, outputs: Ports) -> list[str]:
    def spelt(values: Mapping[str, int] | None) -> str:
        return " ".join(
            f"{name}={outputs.format_value(name, value)}" for name, value in (values or {}).items()
        )

    changed = "" if row.changed is None else f"{row.changed:,}"
    becomes, flipped = spelt(row.counterexample_output), listing(row.flipped, 6)
    return [styled(row.status, row.status), spelt(row.output), becomes, flipped, changed]
