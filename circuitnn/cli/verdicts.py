"""Verdicts, for people and as JSON."""

import shlex
from collections.abc import Sequence
from typing import Any

from circuitnn.api.verifying_files import FileResult
from circuitnn.cli.output import one_line, print_table, say, styled
from circuitnn.cli.traces import print_steps, steps_json
from circuitnn.model.errors import counted
from circuitnn.model.numbers import format_value
from circuitnn.model.ports import format_labelled
from circuitnn.prove.verdict import Verdict
from circuitnn.render.cycles import cycle_table

_MOST_STEPS = 24
_MOST_OUTPUTS = 12


def with_setting(place: object, result: FileResult) -> str:
    return f"{place} [{result.setting}]" if result.setting else str(place)


def print_verdict(result: FileResult, verdict: Verdict, replay_options: Sequence[str] = ()) -> None:
    """All that is known about one file."""
    place = verdict.place if verdict.place.line else result.file
    say(
        styled(verdict.status, verdict.status),
        " ",
        one_line(f"{with_setting(place, result)}: {verdict.headline}"),
    )
    for text in verdict.notes:
        say("  ", one_line(text))
    if verdict.cycles:
        say()
        header, *rows = cycle_table(verdict)
        print_table(header, rows)
        _print_wrong_outputs(verdict)
    if verdict.counterexample is None:
        return
    _print_wrong_outputs(verdict)
    say(
        "\n  ",
        styled("Replay it:", "dim"),
        " ",
        one_line(replay_command(result, verdict, replay_options)),
    )


def _print_wrong_outputs(verdict: Verdict) -> None:
    if verdict.expected is None or verdict.actual is None:
        return
    wrong = [
        [
            name,
            *(
                one_line(format_labelled(each, verdict.labels.get(name, ())))
                for each in (value, verdict.actual[name])
            ),
        ]
        for name, value in verdict.expected.items()
    ]
    say()
    print_table(("output", "expected", "actual"), wrong[:_MOST_OUTPUTS])
    if verdict.steps:
        last = f"last {_MOST_STEPS} of the " if len(verdict.steps) > _MOST_STEPS else ""
        say("\n  ", styled(f"Sums of the {last}{counted(len(verdict.steps), 'gate')} behind this:", "dim"))
        print_steps(verdict.steps[-_MOST_STEPS:], "    ")


def replay_command(result: FileResult, verdict: Verdict, options: Sequence[str] = ()) -> str:
    options = [*options, *(f"--set={name}={value}" for name, value in result.parameters.items())]
    words = [
        result.file,
        *(f"{name}={format_value(value)}" for name, value in (verdict.counterexample or {}).items()),
    ]
    if any(word.startswith("-") for word in words):
        return shlex.join(["circuitnn", "run", "--trace", *options, "--", *words])
    return shlex.join(["circuitnn", "run", *words, *options, "--trace"])


def result_json(result: FileResult, replay_options: Sequence[str] = ()) -> dict[str, Any]:
    outcome = result.outcome
    report: dict[str, Any] = {"file": result.file, "status": result.status}
    if result.student:
        report["student"] = result.student
    if result.setting:
        report["parameters"] = {**result.parameters, **result.key_parameters}
    if result.warnings:
        report["warnings"] = [
            {"file": each.place.file, "line": each.place.line, "message": each.cause, "hint": each.hint}
            for each in result.warnings
        ]
    if not isinstance(outcome, Verdict):
        return report | {"method": None, "message": str(outcome), "line": outcome.place.line}
    report |= {"method": outcome.method, "message": outcome.message}
    if outcome.counterexample is not None:
        report |= {
            "line": outcome.place.line,
            "counterexample": outcome.counterexample,
            "expected": outcome.expected,
            "actual": outcome.actual,
            "trace": steps_json(outcome.steps[-_MOST_STEPS:]),
            "replay": replay_command(result, outcome, replay_options),
        }
    if outcome.cycles:
        report |= {"line": outcome.place.line, "cycles": outcome.cycles}
        report |= {"expected": outcome.expected, "actual": outcome.actual}
        starts = {"start": outcome.start, "reference_start": outcome.reference_start}
        report |= {key: values for key, values in starts.items() if values}
    if outcome.bound is not None:
        report["bound"] = outcome.bound
    if outcome.gates is not None:
        report |= {"share_right": outcome.share_right, "gates": outcome.gates, "depth": outcome.depth}
    if outcome.assertion:
        report["assertion"] = outcome.assertion
    if outcome.labels:
        report["labels"] = outcome.labels
    if outcome.status == "undecided":
        report["proved_outputs"] = outcome.proved_outputs
    return report | ({"notes": outcome.notes} if outcome.notes else {})
