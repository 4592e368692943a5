"""`circuitnn train`"""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from circuitnn.api.learning.training import train
from circuitnn.api.verifying_files import FileResult
from circuitnn.cli import options
from circuitnn.cli.fits import fit_json, print_fit
from circuitnn.cli.output import (
    EXIT_STATUS,
    note,
    one_line,
    print_columns,
    print_json,
    print_table,
    say,
    styled,
)
from circuitnn.cli.progress import progress_bar
from circuitnn.cli.settings import single_values
from circuitnn.cli.verdicts import print_verdict, result_json
from circuitnn.formats.yaml.gates import TRAINING_KEYS
from circuitnn.language.printing import signed_sum
from circuitnn.learn.fitting.results import FitResult
from circuitnn.learn.results import TaskResult, TrainingResult, percent
from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.numbers import format_number
from circuitnn.model.perceptron import Gate

_MOST_ROWS = 40
_MOST_TERMS = 16


def _setting(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help)


def command(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A circuit with trained gates, or a data set.", show_default=False
        ),
    ],
    output: options.OptionalOutput = None,
    data: Annotated[
        Path | None, _setting("--data", "DATA", "Learn the circuit's gates from a data set.")
    ] = None,
    label: options.Label = None,
    test: Annotated[Path | None, _setting("--test", "DATA", "Also score the result on these rows.")] = None,
    hidden: Annotated[
        str | None, _setting("--hidden", "N,N", "Gates in each hidden layer. By default, shapes are tried.")
    ] = None,
    max_weight: Annotated[
        int | None, _setting("--max-weight", "W", "The largest weight to learn from data.")
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option("--plot", metavar="PNG", help="Draw loss, accuracy and decision boundaries."),
    ] = None,
    keep_best: Annotated[
        bool, typer.Option("--keep-best", help="If training fails, write the best weights found to -o.")
    ] = False,
    format: options.Format = "text",
    parameters: options.Settings = None,
    optimizer: Annotated[str | None, _setting("--optimizer", "NAME", "perceptron, sgd or adam.")] = None,
    loss: Annotated[str | None, _setting("--loss", "NAME", "cross-entropy or mse.")] = None,
    learning_rate: Annotated[str | None, _setting("--learning-rate", "RATE", "The size of a step.")] = None,
    batch_size: Annotated[int | None, _setting("--batch-size", "N", "Rows in a step.")] = None,
    epochs: Annotated[int | None, _setting("--epochs", "N", "The most epochs of an attempt.")] = None,
    target_loss: Annotated[str | None, _setting("--target-loss", "LOSS", "Go on until this loss.")] = None,
    init: Annotated[str | None, _setting("--init", "NAME", "random or zeros.")] = None,
    seed: Annotated[int | None, _setting("--seed", "N", "The same seed gives the same weights.")] = None,
    restarts: Annotated[int | None, _setting("--restarts", "N", "The most attempts after the first.")] = None,
) -> int:
    """Learn a circuit's trained gates, or a whole circuit from a data set.

    The options from --optimizer on override the file's 'training' section.
    """
    settings = {key: context.params[key] for key in TRAINING_KEYS}
    with progress_bar() as progress:
        result = train(
            file,
            output,
            data=data,
            label=label,
            test=test,
            hidden=_widths(hidden),
            max_weight=max_weight,
            parameters=single_values(parameters),
            plot=plot,
            keep_best=keep_best,
            progress=progress,
            **settings,
        )
    written = {"output": result.output, "plot": plot}
    if format == "json":
        report = fit_json(result) if isinstance(result, FitResult) else _report(result, str(file))
        print_json({"file": str(file), **report} | {key: path and str(path) for key, path in written.items()})
    else:
        if isinstance(result, FitResult):
            print_fit(result)
        else:
            _print_report(result, str(file))
        for path in filter(None, written.values()):
            say(f"Wrote {path}")
    for text in result.notes:
        note(text)
    if isinstance(result, FitResult):
        return 0
    if output and not result.output:
        way_out = (
            ""
            if result.untrained_gates
            else " --keep-best writes the best weights found, to any file but the input."
        )
        note(f"{output} was not written.{way_out}")
    return EXIT_STATUS[result.status]


def _widths(text: str | None) -> list[int] | None:
    if text is None:
        return None
    parts = text.replace(",", " ").split()
    if not parts or not all(part.isdecimal() for part in parts):
        hint = "Give the gates in each layer, as in --hidden 256,64, or 0 for no hidden layer."
        raise CircuitError(f"--hidden cannot be '{text}'", hint=hint)
    return list(map(int, parts))


def _print_report(result: TrainingResult, file: str) -> None:
    tasks = sorted(result.tasks, key=lambda task: task.succeeded)[:_MOST_ROWS]
    for method in dict.fromkeys(map(_method, tasks)):
        say(styled(method, "dim"))
    say()
    titles = ("gates", "epochs", "loss", "accuracy", "largest error")
    figures = [
        [
            each.name,
            f"{each.epochs:,}",
            f"{each.loss:.3g}",
            percent(each.accuracy),
            f"{each.largest_error:.3g}",
        ]
        for each in tasks
    ]
    print_table(titles, figures)
    say()
    gates = [[gate.name, f"= {_inequality(gate)}"] for gate in _learned_gates(result)]
    gates += [[name, "untrained"] for name in result.untrained_gates]
    print_columns(gates[:_MOST_ROWS], "  ")
    if len(gates) > _MOST_ROWS:
        say(f"  and {len(gates) - _MOST_ROWS:,} more; --format json lists them all")
    say()
    for task in tasks:
        for remark in _remarks(task):
            say(
                one_line(f"{task.name}: {remark}" if len(tasks) > 1 else remark[0].upper() + remark[1:]),
                ".",
            )
    if result.verdict is not None:
        print_verdict(FileResult(file, result.verdict, seconds=0), result.verdict)
    elif result:
        say(styled("proved", "proved"), " ", one_line(f"{file}: each trained gate computes its function"))
    else:
        say(styled(result.status, result.status), " ", one_line(f"{result.place}: "), result.message)


def _method(task: TaskResult) -> str:
    settings = task.settings
    rule = (
        "the perceptron rule"
        if settings.optimizer == "perceptron"
        else f"{settings.optimizer} on {settings.loss}"
    )
    rate = "" if settings.optimizer == "newton" else f", rate {settings.learning_rate:g}"
    batch = f", batches of {settings.batch_size:,}" if settings.batch_size else ""
    return f"Trained by {rule}{rate}{batch}, from {settings.init.rstrip('s')} weights, seed {settings.seed}"


def _remarks(task: TaskResult) -> list[str]:
    remarks = []
    if task.succeeded and task.attempts > 1:
        restarts = counted(task.restarts, "restart")
        remarks.append(
            f"kept the first to finish of {task.attempts:,} attempts ({restarts}); {task.plateau_summary}"
        )
    if not task.examples.is_complete:
        fed_back = task.examples.counterexamples
        remarks.append(
            f"trained on a sample of {len(task.examples.rows):,} rows, {fed_back:,} from counterexamples"
        )
    target = task.settings.target_loss
    if task.succeeded and target is not None and task.loss > target:
        remarks.append(f"the loss did not reach {target:g}, but the hard steps are right")
    return remarks


def _learned_gates(result: TrainingResult) -> list[Gate]:
    names = {name for task in result.tasks for name in task.perceptrons}
    return [gate for gate in result.circuit.gates if gate.name in names]


def _inequality(gate: Gate) -> str:
    """`2.5*a - 1.25*b + 0.5 > 0`"""
    weights, bias = gate.perceptron.written_weights, gate.perceptron.written_bias
    terms = [f"{format_number(weight)}*{name}" for weight, name in zip(weights, gate.inputs, strict=True)]
    shown = terms if len(terms) <= _MOST_TERMS else [*terms[:_MOST_TERMS], "..."]
    return f"{signed_sum([*shown, format_number(bias)])} > 0"


def _report(result: TrainingResult, file: str) -> dict[str, Any]:
    return {
        "status": result.status,
        "message": result.message,
        **_figures(result),
        "weights": {
            gate.name: {
                "inputs": gate.inputs,
                "weights": list(map(float, gate.perceptron.written_weights)),
                "bias": float(gate.perceptron.written_bias),
            }
            for gate in _learned_gates(result)
        },
        "untrained": result.untrained_gates,
        "lessons": [
            {
                "gates": list(each.perceptrons),
                "succeeded": each.succeeded,
                **_figures(each),
                "rows": len(each.examples.rows),
                "counterexamples": each.examples.counterexamples,
                "settings": each.settings._asdict(),
            }
            for each in result.tasks
        ],
        "verdict": None
        if result.verdict is None
        else result_json(FileResult(file, result.verdict, seconds=0)),
    }


def _figures(result: TrainingResult | TaskResult) -> dict[str, Any]:
    measured = {"loss": result.loss, "accuracy": result.accuracy, "largest_error": result.largest_error}
    return {
        "epochs": result.epochs,
        # JSON has no way to write what a diverged attempt leaves.
        **{key: value if math.isfinite(value) else None for key, value in measured.items()},
        "restarts": result.restarts,
        "stalled": len(result.plateaus),
    }
