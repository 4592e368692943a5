"""`circuitnn score`"""

from pathlib import Path
from typing import Annotated

import typer

from circuitnn.api.learning.scoring import encode, score_encoded
from circuitnn.cli import options
from circuitnn.cli.fits import print_accuracy
from circuitnn.cli.output import EXIT_STATUS, note, print_json, print_table, say, styled
from circuitnn.learn.data.scoring import Score
from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.network import Network

_MOST_SHOWN_CLASSES = 30


def command(
    reader: options.Reader,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A circuit or a network.")],
    data: Annotated[Path, typer.Argument(metavar="DATA", help="CSV, Excel, PLA, or .npz with X and y.")],
    label: options.Label = None,
    at_least: Annotated[
        float | None, typer.Option(metavar="ACCURACY", help="Exit with 1 below this accuracy, as in 0.9.")
    ] = None,
    format: options.Format = "text",
) -> int:
    """Print a model's accuracy and confusion matrix on a data set."""
    if at_least is not None and not 0 <= at_least <= 1:
        raise CircuitError("--at-least is a share from 0 to 1", hint="For 90%, give 0.9.")
    encoded = encode(reader.load(model), data, reader.reading, label)
    if isinstance(encoded.model, Network):
        note(encoded.reading.remark(encoded.model))
    score = score_encoded(encoded)
    if score.unlabelled:
        note(f"{counted(score.unlabelled, 'row')} with no label left out")
    is_short = at_least is not None and score.accuracy < at_least
    if format == "json":
        print_json({"accuracy": score.accuracy, **vars(score)})
    else:
        _print_confusion(score)
        print_accuracy("accuracy", score)
        if is_short:
            say(styled("failed", "failed"), f" the accuracy is below {at_least:g}")
    return EXIT_STATUS["failed" if is_short else "passed"]


def _print_confusion(score: Score) -> None:
    if score.confusion is None or len(score.labels) > _MOST_SHOWN_CLASSES:
        return
    rows = (
        [label, *(f"{count:,}" for count in row)]
        for label, row in zip(score.labels, score.confusion, strict=True)
    )
    print_table(("label \\ predicted", *score.labels), rows)
    say()
