"""`circuitnn synth`"""

from typing import Annotated, Literal

import typer

from circuitnn.api.saving import save
from circuitnn.api.synthesizing import synthesis_report
from circuitnn.cli import options
from circuitnn.cli.output import note, print_columns, print_json, say, styled
from circuitnn.cli.progress import progress_bar
from circuitnn.formats.registry import format_of
from circuitnn.prove.verification import DEFAULT_TIMEOUT
from circuitnn.synthesis.pipeline import Synthesis, rules_of

_LABELS = ("gates", "depth", "max fan-in", "max weight", "total weight")


def command(
    reader: options.Reader,
    file: options.File,
    output: options.Output,
    goal: Annotated[
        Literal["size", "depth", "weight"],
        typer.Option(
            "--for", case_sensitive=False, help="Fewest gates, fewest levels, or least total weight."
        ),
    ] = "size",
    max_fanin: Annotated[
        int | None, typer.Option("--max-fanin", metavar="K", help="The most inputs of a gate.")
    ] = None,
    max_weight: Annotated[
        int | None, typer.Option("--max-weight", metavar="W", help="The largest integer weight, bias aside.")
    ] = None,
    tolerance: Annotated[
        str | None,
        typer.Option(metavar="5%", help="The error in every weight and bias that each gate must survive."),
    ] = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    format: options.Format = "text",
) -> None:
    """Find a smaller, shallower or lighter circuit for a circuit, a spec or a table, and prove it."""
    format_of(output)
    source = reader.load_logic(file)
    with progress_bar() as progress:
        result = synthesis_report(source, rules_of(goal, max_fanin, max_weight, tolerance), timeout, progress)
    save(result.circuit, output)
    for remark in result.verdict.notes:
        note(remark)
    if format == "json":
        print_json(
            {
                "file": str(file),
                "output": str(output),
                "goal": goal,
                "before": result.before._asdict(),
                "after": result.after._asdict(),
                "minimal": result.minimal,
                "status": result.verdict.status,
                "method": result.verdict.method,
                "message": result.verdict.message,
            }
        )
    else:
        _print_report(result, goal)
        say(f"Wrote {output}")


def _print_report(result: Synthesis, goal: str) -> None:
    figures = zip(_LABELS, result.before, result.after, strict=True)
    header = ["", styled("before", "bold"), styled("after", "bold")]
    print_columns([header, *([label, _number(before), _number(after)] for label, before, after in figures)])
    status = result.verdict.status
    say(styled(f"{status}:", status), " ", result.verdict.message)
    if result.minimal:
        say(f"The {goal} is proved minimal: no circuit within the limits does better.")


def _number(value: int) -> str:
    return f"{value:,}" if value < 10**12 else f"about 2^{value.bit_length() - 1}"
