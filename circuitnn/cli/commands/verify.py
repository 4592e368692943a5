"""`circuitnn verify`"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from circuitnn.api.changes import affected_files
from circuitnn.api.finding import find_files
from circuitnn.api.folders import Exclusions
from circuitnn.api.grading.gradebook import HEADER, gradebook_row
from circuitnn.api.grading.roster import Submission
from circuitnn.api.parameters import combinations
from circuitnn.api.reading import check_reading
from circuitnn.api.verifying import Checker
from circuitnn.api.verifying_files import FileResult, check_settings, in_order
from circuitnn.cli import options
from circuitnn.cli.ci_reports import annotation, write_junit
from circuitnn.cli.output import EXIT_STATUS, complain, note, one_line, print_json, say, styled
from circuitnn.cli.progress import progress_bar
from circuitnn.cli.settings import swept_values
from circuitnn.cli.verdicts import print_verdict, result_json, with_setting
from circuitnn.formats.access import real_path
from circuitnn.formats.registry import FORMATS
from circuitnn.model.errors import CircuitError, Place, counted
from circuitnn.prove.verdict import Verdict
from circuitnn.prove.verification import DEFAULT_TIMEOUT

_WORST_FIRST = ("internal", "error", "failed", "undecided", "passed", "proved")
_LISTED = ("key", "part")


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
        Literal["name", "position"],
        typer.Option(case_sensitive=False, help="How ports pair with those of --against."),
    ] = "name",
    primitive: Annotated[
        bool, typer.Option("--primitive", help="Admit only gates with explicit weights.")
    ] = False,
    entry: Annotated[
        str | None, typer.Option(metavar="NAME", help="The file to grade in each student's folder.")
    ] = None,
    parts: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Sub-circuits that every submission may use.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Leave out these files or folders.")
    ] = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="The paths have changed: check the circuits that they affect.")
    ] = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    format: Annotated[
        Literal["text", "json", "csv"], typer.Option(case_sensitive=False, help="csv is a gradebook.")
    ] = "text",
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a JUnit XML report.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> int:
    """Prove circuits against their checks, or find an input where they are wrong."""
    if junit and any(path.suffix.lower() in FORMATS for path in (junit, real_path(junit))):
        hint = "Give --junit a name of its own, such as report.xml."
        raise CircuitError("the report would overwrite a circuit or a table", Place(str(junit)), hint)
    settings = combinations(swept_values(reader.settings))
    # A gradebook's figures cost time, so they are worked out only where they are shown.
    marks = format == "csv" or (format == "json" and against is not None)
    checker = Checker(match, timeout, reader.reading, primitive, reader.top, reader.columns, marks=marks)
    checker = checker.with_key(against, settings[0])
    paths, files = paths or [], list[Submission]()
    if changed:
        paths = list(filterfalse(Exclusions(exclude or ()).covers, affected_files(paths)))
    if paths or not changed:
        files, checker = find_files(paths, checker, entry, parts, exclude or ())
    check_reading(reader.reading, [against, *(each.file for each in files)])
    in_detail = len(files) == len(settings) == 1 and [files[0].file] == paths

    results = []
    if format == "csv":
        sys.stdout.write(HEADER)
    for result in _results(partial(check_settings, files, checker, against, settings), scheduler):
        results.append(result)
        if format == "csv":
            sys.stdout.write(gradebook_row(result))
        elif format == "text":
            _print_in_detail(result, reader.arguments(result.file)) if in_detail else _print_line(result)
        if marker := annotation(result):
            (say if format == "text" else note)(marker)
        # What is settled can be read while a slow file is still at work.
        sys.stdout.flush()
    results = in_order(results, files)
    statuses = Counter(result.status for result in results)
    if format == "json":
        print_json([result_json(result, reader.arguments(result.file)) for result in results])
    elif format == "text" and not in_detail:
        order = (*_WORST_FIRST[::-1], *_LISTED)
        tally = ", ".join(f"{statuses[status]:,} {status}" for status in order if statuses[status])
        total = counted(len(results), "file" if len(settings) == 1 else "check")
        say("\n", styled(f"{total}: {tally or 'nothing to check'}", "bold"))
    if junit:
        write_junit([result for result in results if result.status not in _LISTED], junit)
    return EXIT_STATUS[next((status for status in _WORST_FIRST if statuses[status]), "proved")]


def _results(check: Callable[..., Iterator[FileResult]], scheduler: str | None) -> Iterator[FileResult]:
    cluster: AbstractContextManager[Any] = nullcontext()
    if scheduler:
        from circuitnn.prove.cluster import connect

        cluster = connect(scheduler)
    with progress_bar() as progress, cluster as executor:
        for result in check(progress, executor):
            progress.clear()
            yield result


def _print_in_detail(result: FileResult, replay_options: Sequence[str]) -> None:
    if isinstance(result.outcome, Verdict):
        print_verdict(result, result.outcome, replay_options)
    else:
        complain(result.status, str(result.outcome))


def _print_line(result: FileResult) -> None:
    place = result.outcome.place
    if place.file is None or Path(place.file).absolute() == Path(result.file).absolute():
        where = str(place._replace(file=result.file))
    else:
        where = f"{result.file}: {place}"
    say(
        styled(f"{result.status:9}", result.status),
        " ",
        one_line(f"{with_setting(where, result)}: {result.reason}"),
    )
