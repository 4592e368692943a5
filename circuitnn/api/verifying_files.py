"""`verify_files`: many files and folders, going on past the broken ones."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from circuitnn.api.loading import PathLike, Source, as_path
from circuitnn.api.submissions import Submissions, location
from circuitnn.api.verifying import Checker
from circuitnn.formats.access import protect
from circuitnn.formats.registry import FORMATS
from circuitnn.model.errors import CircuitError, InternalError, Place, as_circuit_error
from circuitnn.model.network import Reading
from circuitnn.model.ports import Match
from circuitnn.model.progress import Progress, silent
from circuitnn.prove.verdict import Verdict
from circuitnn.prove.verification import DEFAULT_TIMEOUT

# An executor gets files in batches, since sending a task costs more than checking a small file.
_MOST_BATCHES = 256
_LEAST_BATCH = 4


class FileResult(NamedTuple):
    file: str
    outcome: Verdict | CircuitError
    seconds: float

    @property
    def status(self) -> str:
        if isinstance(self.outcome, Verdict):
            return self.outcome.status
        return "internal" if isinstance(self.outcome, InternalError) else "error"


def verify_files(
    paths: PathLike | Iterable[PathLike],
    against: Source | None = None,
    *,
    match: Match = "name",
    timeout: float = DEFAULT_TIMEOUT,
    primitive: bool = False,
    executor: Any = None,
    progress: Progress = silent,
) -> list[FileResult]:
    """A verdict or an error for each file, and each circuit file under a folder, in order."""
    checker = Checker.prepare(against, match, timeout, Reading(), primitive)
    files, checker = find_files([paths] if isinstance(paths, str | os.PathLike) else paths, checker)
    return list(check_files(files, checker, progress, executor))


def find_files(paths: Iterable[PathLike], checker: Checker) -> tuple[list[Path], Checker]:
    """The files, and a checker that knows them all. Under a folder, the key's files are left out."""
    named, suffixes = list(map(as_path, paths)), _suffixes(checker)
    files: list[Path] = []
    for path in named:
        if not path.is_dir():
            files.append(path)
            continue
        found = [file for file in files_under(path) if file.suffix.lower() in suffixes]
        if checker.key:
            folders = frozenset([path.absolute()])
            found = [file for file in found if location(file, folders) not in checker.key_files]
        # An empty folder stays in the list, so that it is reported as an error.
        files += sorted(found) or [path]
    if not files:
        raise CircuitError("there are no files to check", hint="Name some files or folders.")
    protect([*files, *checker.key_files])
    submissions = Submissions.of(named, files) if checker.key else None
    return list(dict.fromkeys(files)), replace(checker, submissions=submissions)


def _suffixes(checker: Checker) -> set[str]:
    kinds = ("circuit",) if checker.key is None else ("circuit", "network")
    return {suffix for suffix, format in FORMATS.items() if format.holds in kinds}


def check_files(
    files: Sequence[Path], checker: Checker, progress: Progress = silent, executor: Any = None
) -> Iterator[FileResult]:
    """In the order given. An executor gets whole files, or for a single file the parts of its proof."""
    if executor is None or len(files) == 1:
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


def check_file(checker: Checker, file: Path, progress: Progress = silent, executor: Any = None) -> FileResult:
    start = perf_counter()
    outcome: Verdict | CircuitError
    try:
        if file.is_dir():
            hint = f"Circuit files end in {' '.join(sorted(_suffixes(checker)))}."
            raise CircuitError("there is no circuit file in this folder", Place(str(file)), hint)
        outcome = checker.check(file, progress, executor)
    except Exception as error:
        outcome = as_circuit_error(error, Place(str(file)))
    return FileResult(str(file), outcome, perf_counter() - start)


def _labelled(progress: Progress, label: str, activity: str, finished: float | None) -> None:
    progress(label + activity, finished)


def _check_batch(checker: Checker, folder: Path, files: Sequence[Path]) -> list[FileResult]:
    """On a worker, whose working folder may not be the one that the paths start from."""
    if folder == Path.cwd():
        return [check_file(checker, file) for file in files]
    if isinstance(checker.key, Path):
        checker = replace(checker, key=folder / checker.key)
    return [check_file(checker, folder / file)._replace(file=str(file)) for file in files]


def files_under(folder: Path) -> Iterator[Path]:
    """All that are not hidden, through links too."""

    def refuse(error: OSError) -> None:
        raise CircuitError(
            f"cannot list this: {error.strerror}", Place(error.filename), "Check its permissions."
        )

    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        # A link to an enclosing folder would make the walk endless.
        above = {os.path.realpath(each) for each in (Path(parent), *Path(parent).parents)}
        visible = (name for name in folders if not name.startswith(".") and name != "__MACOSX")
        folders[:] = [name for name in visible if os.path.realpath(Path(parent, name)) not in above]
        yield from (Path(parent, name) for name in names if not name.startswith("."))
