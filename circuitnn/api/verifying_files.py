"""`verify_files`: many files and folders, going on past the broken ones."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from circuitnn.api.finding import find_files
from circuitnn.api.grading.roster import Submission, UsedFile
from circuitnn.api.loading import PathLike, Source
from circuitnn.api.parameters import Sweep, check_declared, combinations, declared_parameters, values_for
from circuitnn.api.verifying import Checker
from circuitnn.language.advice.lint import recording_warnings
from circuitnn.model.errors import CircuitError, CircuitWarning, InternalError, Place, as_circuit_error
from circuitnn.model.ports import Match
from circuitnn.model.progress import Progress, silent
from circuitnn.model.reading import Reading
from circuitnn.prove.verdict import Verdict
from circuitnn.prove.verification import DEFAULT_TIMEOUT

# An executor gets files in batches, since sending a task costs more than checking a small file.
_MOST_BATCHES = 256
_LEAST_BATCH = 4
# In grading, a file that takes more seconds than this starts again with its full time, after all the others.
_FIRST_TURN = 3.0


class FileResult(NamedTuple):
    file: str
    outcome: Verdict | CircuitError | UsedFile
    seconds: float
    # The name of the student's folder, or else of the file.
    student: str = ""
    # The values that were set for the file's parameters, and for its key's.
    parameters: Mapping[str, int] = {}
    key_parameters: Mapping[str, int] = {}
    warnings: tuple[CircuitWarning, ...] = ()

    @property
    def setting(self) -> str:
        """`n=8 m=2`, or nothing if no parameter was set."""
        return " ".join(
            f"{name}={value}" for name, value in {**self.parameters, **self.key_parameters}.items()
        )

    @property
    def status(self) -> str:
        if not isinstance(self.outcome, CircuitError):
            return self.outcome.status
        return "internal" if isinstance(self.outcome, InternalError) else "error"

    @property
    def reason(self) -> str:
        """The outcome in one line."""
        outcome = self.outcome
        if isinstance(outcome, Verdict):
            return "; ".join([outcome.headline, *outcome.notes])
        if isinstance(outcome, UsedFile):
            return str(outcome)
        return f"{outcome.cause}. {outcome.hint}" if outcome.hint else outcome.cause


def verify_files(
    paths: PathLike | Iterable[PathLike],
    against: Source | None = None,
    *,
    parameters: Sweep | None = None,
    match: Match = "name",
    timeout: float = DEFAULT_TIMEOUT,
    primitive: bool = False,
    entry: str | None = None,
    parts: PathLike | None = None,
    exclude: PathLike | Iterable[PathLike] = (),
    executor: Any = None,
    progress: Progress = silent,
) -> list[FileResult]:
    """A result for each file, and each circuit file under a folder, in order. With a key, for each student.

    `entry` names the file to grade in a student's folder. `parts` is a folder that all may use.
    `exclude` has paths or patterns to leave out.
    A parameter may have several values, as in `{"n": range(1, 65)}`. Each gives a result of its own.
    """
    settings = combinations(parameters)
    checker = Checker(match, timeout, Reading(), primitive, marks=against is not None)
    checker = checker.with_key(against, settings[0])
    files, checker = find_files(_several(paths), checker, entry, parts, _several(exclude))
    return in_order(check_settings(files, checker, against, settings, progress, executor), files)


def in_order(results: Iterable[FileResult], files: Sequence[Submission]) -> list[FileResult]:
    order = {str(each.file): index for index, each in enumerate(files)}
    return sorted(results, key=lambda result: order[result.file])


def check_settings(
    files: Sequence[Submission],
    checker: Checker,
    against: Source | None,
    settings: Sequence[Mapping[str, int]],
    progress: Progress = silent,
    executor: Any = None,
) -> Iterator[FileResult]:
    """Each file, once for each setting of the parameters that it or the key has. `checker` has the first."""
    if not settings[0]:
        yield from check_files(files, checker, progress, executor)
        return
    declared = {str(each.file): declared_parameters(each.file, checker.top) for each in files}
    in_key = declared_parameters(against, checker.top)
    check_declared(settings[0], declared.values(), in_key)
    done: set[tuple[str, object]] = set()
    for setting in settings:
        for_key = values_for(in_key, setting)
        if not for_key.items() <= checker.parameters.items():
            checker = checker.with_key(against, setting)
        checker = replace(checker, parameters=setting)
        own = {file: values_for(names, setting) for file, names in declared.items()}
        runs = {(file, tuple((values | for_key).items())) for file, values in own.items()} - done
        done |= runs
        due = {file for file, _ in runs}
        for result in check_files(
            [each for each in files if str(each.file) in due], checker, progress, executor
        ):
            yield result._replace(parameters=own[result.file], key_parameters=for_key)


def check_files(
    files: Sequence[Submission], checker: Checker, progress: Progress = silent, executor: Any = None
) -> Iterator[FileResult]:
    """In the order given, except that slow submissions come last."""
    if not checker.submissions or len(files) == 1 or checker.timeout <= _FIRST_TURN:
        yield from _check_in_turn(files, checker, progress, executor)
        return
    slow = []
    first_turns = _check_in_turn(files, replace(checker, timeout=_FIRST_TURN), progress, executor)
    for file, result in zip(files, first_turns, strict=True):
        if _was_cut_short(result):
            slow.append(file)
        else:
            yield result
    yield from _check_in_turn(slow, checker, progress, executor)


def _was_cut_short(result: FileResult) -> bool:
    """A verdict that came at the very end may lack its count of rows, or be passed for want of time."""
    return result.status == "undecided" or (result.seconds >= _FIRST_TURN and result.status != "proved")


def _check_in_turn(
    files: Sequence[Submission], checker: Checker, progress: Progress, executor: Any
) -> Iterator[FileResult]:
    """An executor gets whole files, or for a single file the parts of its proof."""
    if executor is None or len(files) <= 1:
        for index, file in enumerate(files):
            label = f"file {index + 1:,} of {len(files):,}: " if len(files) > 1 else ""
            yield check_file(checker, file, partial(_labelled, progress, label), executor)
        return
    from circuitnn.prove.cluster import as_executor, finished_parts

    size = max(len(files) // _MOST_BATCHES, min(len(files) // 16, _LEAST_BATCH), 1)
    batches = [files[start : start + size] for start in range(0, len(files), size)]
    task, tick = partial(_check_batch, checker, Path.cwd()), partial(progress, "verifying files")
    early: dict[int, list[FileResult]] = {}
    with closing(finished_parts(as_executor(executor), task, batches, tick)) as finished:
        for index in range(len(batches)):
            while index not in early:
                early.update([next(finished)])
            yield from early.pop(index)


def check_file(
    checker: Checker, submission: Submission, progress: Progress = silent, executor: Any = None
) -> FileResult:
    start, file = perf_counter(), submission.file
    if submission.outcome is not None:
        return FileResult(str(file), submission.outcome, 0.0, submission.student)
    outcome: Verdict | CircuitError
    with recording_warnings() as issued:
        try:
            verdict = checker.check(file, progress, executor)
            outcome = replace(verdict, notes=(*verdict.notes, *submission.notes))
        except Exception as error:
            outcome = as_circuit_error(error, Place(str(file)))
    return FileResult(str(file), outcome, perf_counter() - start, submission.student, warnings=tuple(issued))


def _several(paths: PathLike | Iterable[PathLike]) -> Iterable[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths


def _labelled(progress: Progress, label: str, activity: str, finished: float | None) -> None:
    progress(label + activity, finished)


def _check_batch(checker: Checker, folder: Path, files: Sequence[Submission]) -> list[FileResult]:
    """On a worker, whose working folder may not be the one that the paths start from."""
    if folder == Path.cwd():
        return [check_file(checker, file) for file in files]
    if isinstance(checker.key, Path):
        checker = replace(checker, key=folder / checker.key)
    return [
        check_file(checker, each._replace(file=folder / each.file))._replace(file=str(each.file))
        for each in files
    ]
