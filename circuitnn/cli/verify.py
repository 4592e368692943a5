"""`circuitnn verify`"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from circuitnn.api.changes import affected_files
from circuitnn.api.reading import check_reading
from circuitnn.api.verifying import Checker
from circuitnn.api.verifying_files import FileResult, check_files, find_files
from circuitnn.cli import options
from circuitnn.cli.ci_reports import annotation, write_junit
from circuitnn.cli.output import EXIT_STATUS, complain, note, one_line, print_json, say, styled
from circuitnn.cli.progress import ProgressDisplay
from circuitnn.cli.verdicts import headline, print_verdict, result_json
from circuitnn.formats.access import real_path
from circuitnn.formats.registry import FORMATS
from circuitnn.model.errors import CircuitError, Place, counted
from circuitnn.prove.verdict import Verdict
from circuitnn.prove.verification import DEFAULT_TIMEOUT

_WORST_FIRST = ("internal", "error", "failed", "undecided", "passed", "proved")


class Pairing(StrEnum):
    by_name = "name"
    by_position = "position"


def command(
    reader: options.Reader,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH...", help="Circuit files, or folders of them.", show_default=False),
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check against its spec, or else its gates, instead.")
    ] = None,
    match: Annotated[
        Pairing, typer.Option(case_sensitive=False, help="How ports pair with those of --against.")
    ] = Pairing.by_name,
    primitive: Annotated[
        bool, typer.Option("--primitive", help="Admit only gates with explicit weights.")
    ] = False,
    changed: Annotated[
        bool, typer.Option("--changed", help="The paths have changed: check the circuits that they affect.")
    ] = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    format: options.Format = options.Report.text,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a JUnit XML report.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> int:
    """Prove circuits against their checks, or find an input where they are wrong."""
    if junit and any(path.suffix.lower() in FORMATS for path in (junit, real_path(junit))):
        hint = "Give --junit a name of its own, such as report.xml."
        raise CircuitError("the report would overwrite a circuit or a table", Place(str(junit)), hint)
    checker = Checker.prepare(
        against, match.value, timeout, reader.reading, primitive, reader.top, reader.columns
    )
    paths = affected_files(paths or ()) if changed else paths or []
    files, checker = find_files(paths, checker) if paths or not changed else ([], checker)
    check_reading(reader.reading, [against, *files])
    as_json, in_detail = format is options.Report.json, files == paths and len(files) == 1

    results = []
    for result in _results(files, checker, scheduler):
        results.append(result)
        if not as_json:
            _print_in_detail(result, reader.arguments(result.file)) if in_detail else _print_line(result)
        if marker := annotation(result):
            (note if as_json else say)(marker)
    statuses = Counter(result.status for result in results)
    if as_json:
        print_json([result_json(result, reader.arguments(result.file)) for result in results])
    elif not in_detail:
        tally = ", ".join(
            f"{statuses[status]:,} {status}" for status in _WORST_FIRST[::-1] if statuses[status]
        )
        say("\n", styled(f"{counted(len(results), 'file')}: {tally or 'nothing to check'}", "bold"))
    if junit:
        write_junit(results, junit)
    return EXIT_STATUS[min(statuses, key=_WORST_FIRST.index, default="proved")]


def _results(files: Sequence[Path], checker: Checker, scheduler: str | None) -> Iterator[FileResult]:
    cluster: AbstractContextManager[Any] = nullcontext()
    if scheduler:
        from circuitnn.prove.cluster import connect

        cluster = connect(scheduler)
    progress = ProgressDisplay()
    try:
        with cluster as executor:
            for result in check_files(files, checker, progress, executor):
                progress.clear()
                yield result
    finally:
        progress.clear()


def _print_in_detail(result: FileResult, replay_options: Sequence[str]) -> None:
    if isinstance(result.outcome, Verdict):
        print_verdict(result, result.outcome, replay_options)
    else:
        complain(result.status, str(result.outcome))


def _print_line(result: FileResult) -> None:
    outcome, place = result.outcome, result.outcome.place
    if isinstance(outcome, Verdict):
        message = "; ".join([headline(outcome), *outcome.notes])
    else:
        # A hint's last line is its advice; any before it are an excerpt.
        advice = outcome.hint.rpartition("\n")[2].strip()
        message = f"{outcome.cause}. {advice}" if advice else outcome.cause
    if place.file is None or Path(place.file).absolute() == Path(result.file).absolute():
        where = str(place._replace(file=result.file))
    else:
        where = f"{result.file}: {place}"
    say(styled(f"{result.status:9}", result.status), " ", one_line(f"{where}: {message}"))
