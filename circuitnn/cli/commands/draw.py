"""`circuitnn draw`"""

from dataclasses import asdict
from typing import Annotated

import numpy as np
import typer

from circuitnn.api.drawing import draw, picture_format
from circuitnn.api.learning.training import train
from circuitnn.cli import options
from circuitnn.cli.output import EXIT_STATUS, complain, note, print_json, say
from circuitnn.cli.vectors import Stimulus, batch_rows
from circuitnn.learn.results import TrainingResult
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, TrainingFailed
from circuitnn.model.network import Network
from circuitnn.model.ports import Bits, Ports
from circuitnn.render.clocked.waveforms import MOST_CYCLES

Cone = Annotated[
    list[str] | None,
    typer.Option(
        "--cone", metavar="NAME", help="Only the gates behind this output or gate. May be repeated."
    ),
]
Depth = Annotated[int | None, typer.Option("--depth", metavar="N", help="Only the last N levels of gates.")]
AsNetwork = Annotated[bool, typer.Option("--network", help="Draw the compiled network, by layers.")]
States = Annotated[bool, typer.Option("--states", help="Draw the state diagram of a small machine.")]


def command(
    reader: options.Reader,
    file: options.File,
    output: options.Output,
    stimulus: Stimulus,
    cone: Cone = None,
    depth: Depth = None,
    network: AsNetwork = False,
    states: States = False,
    format: options.Format = "text",
) -> int | None:
    """Draw a circuit or a network as .svg, .png or .dot, or as an interactive .html page.

    With --vectors, --random or --cycles, it draws the waveforms of that run.
    """
    picture_format(output)
    reading = asdict(reader.reading)
    try:
        source = reader.load(file)
    except TrainingFailed:
        # A picture of the failure helps to mend it.
        source = train(file)
    thing = source.circuit if isinstance(source, TrainingResult) else source
    run = _run(stimulus, thing.inputs, thing.outputs)
    sources = thing.core.inputs if isinstance(thing, Circuit | Network) and thing.initial else thing.inputs
    values = options.input_values(stimulus.assignments or (), sources) if run is None else None
    picture = draw(
        source,
        output,
        values,
        cone=cone or (),
        depth=depth,
        network=network,
        states=states,
        cycles=run,
        **reading,
    )
    if format == "json":
        print_json({"file": str(file), "output": str(output), "shows": picture.note, "whole": picture.whole})
    else:
        say(f"Wrote {output}" if picture.whole else f"Wrote {output}, with {picture.note}")
    if not picture.whole and run is not None:
        note("For a run of any length, `circuitnn run --vcd` writes waveforms that a viewer opens.")
    elif not (picture.whole or cone or depth):
        note(
            "The whole is too large for one picture. For a circuit, --cone NAME and --depth N pick the part."
        )
    if isinstance(source, TrainingResult):
        complain("failed", source.message)
        return EXIT_STATUS["failed"]
    return None


def _run(stimulus: Stimulus, inputs: Ports, outputs: Ports) -> Bits | None:
    """The first cycles of the run that `run` would make, if one is asked for."""
    if not stimulus.ways or stimulus.is_one_row:
        return None
    if stimulus.ways > 1:
        hint = "Use one of --vectors, --random, and --cycles with name=value."
        raise CircuitError("inputs are given in two ways", hint=hint)
    # One more than fits shows that the picture is not whole.
    batches = stimulus.rows(inputs, outputs, max(batch_rows(inputs), MOST_CYCLES + 1))
    return next(batches, np.empty((0, inputs.width), np.uint8))
