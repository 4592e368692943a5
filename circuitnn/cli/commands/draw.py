"""`circuitnn draw`"""

from dataclasses import asdict
from typing import Annotated

import typer

from circuitnn.api.drawing import draw, picture_format
from circuitnn.api.learning.training import train
from circuitnn.cli import options
from circuitnn.cli.output import EXIT_STATUS, complain, note, print_json, say
from circuitnn.learn.results import TrainingResult
from circuitnn.model.errors import TrainingFailed

Cone = Annotated[
    list[str] | None,
    typer.Option(
        "--cone", metavar="NAME", help="Only the gates behind this output or gate. May be repeated."
    ),
]
Depth = Annotated[int | None, typer.Option("--depth", metavar="N", help="Only the last N levels of gates.")]
AsNetwork = Annotated[bool, typer.Option("--network", help="Draw the compiled network, by layers.")]


def command(
    reader: options.Reader,
    file: options.File,
    output: options.Output,
    assignments: options.Assignments = None,
    cone: Cone = None,
    depth: Depth = None,
    network: AsNetwork = False,
    format: options.Format = options.Report.text,
) -> int | None:
    """Draw a circuit or a network as .svg, .png or .dot, or as an interactive .html page."""
    picture_format(output)
    reading = asdict(reader.reading)
    try:
        source = reader.load(file)
    except TrainingFailed:
        # A picture of the failure helps to mend it.
        source = train(file)
    inputs = (source.circuit if isinstance(source, TrainingResult) else source).inputs
    values = options.input_values(assignments or (), inputs)
    picture = draw(source, output, values, cone=cone or (), depth=depth, network=network, **reading)
    if format is options.Report.json:
        print_json({"file": str(file), "output": str(output), "shows": picture.note, "whole": picture.whole})
    else:
        say(f"Wrote {output}" if picture.whole else f"Wrote {output}, with {picture.note}")
    if not (picture.whole or cone or depth):
        note(
            "The whole is too large for one picture. For a circuit, --cone NAME and --depth N pick the part."
        )
    if isinstance(source, TrainingResult):
        complain("failed", source.message)
        return EXIT_STATUS["failed"]
    return None
