"""Reports on a circuit that was learned from a data set."""

from typing import Any

from circuitnn.cli.output import one_line, print_table, say, styled
from circuitnn.learn.data.scoring import Score
from circuitnn.learn.fitting.results import FitResult
from circuitnn.learn.results import percent
from circuitnn.model.errors import counted

# With more labels than this, only the candidate that was kept is shown for each.
_MOST_LABELS = 3


def print_fit(result: FitResult) -> None:
    held, is_several = result.held_out_rows, len(result.trials) > 1
    titles = ["candidate", "gates", "training rows", f"{held:,} held out" if held else "", ""]
    lines = [
        [
            one_line(f"{label}: {trial.name}") if is_several else trial.name,
            f"{trial.gates:,}",
            percent(trial.accuracy),
            "" if trial.held_out_accuracy is None else percent(trial.held_out_accuracy),
            "kept" if trial.is_kept else "",
        ]
        for label, trials in result.trials.items()
        for trial in trials
        if trial.is_kept or len(result.trials) <= _MOST_LABELS
    ]
    print_table(titles, lines)
    say()
    inputs = result.circuit.inputs
    read = counted(inputs.width, "feature" if inputs.features else "input")
    say(f"Learned {counted(result.gates, 'gate')} on {read}, with weights up to {result.max_weight:g}.")
    print_accuracy("accuracy", result.score)
    if result.test_score:
        print_accuracy("test accuracy", result.test_score)


def print_accuracy(title: str, score: Score) -> None:
    say(styled(title, "bold"), f" {score.percent}: {score.correct:,} of {counted(score.rows, 'row')}")


def fit_json(result: FitResult) -> dict[str, Any]:
    return {
        "accuracy": result.accuracy,
        "test_accuracy": result.test_accuracy,
        "held_out_accuracy": result.held_out_accuracy,
        "rows": result.score.rows,
        "held_out_rows": result.held_out_rows,
        "inputs": result.circuit.inputs.width,
        "gates": result.gates,
        "max_weight": result.max_weight,
        "candidates": [
            {
                "label": label,
                "name": trial.name,
                "gates": trial.gates,
                "accuracy": trial.accuracy,
                "held_out_accuracy": trial.held_out_accuracy,
                "kept": trial.is_kept,
            }
            for label, trials in result.trials.items()
            for trial in trials
        ],
    }
