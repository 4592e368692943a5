"""From the paths that the user names to the files of a run, each with what it is there for."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from circuitnn.api.changes import lacks_checks
from circuitnn.api.folders import Exclusions, files_under
from circuitnn.api.grading.roster import Roster, Submission, UsedFile
from circuitnn.api.grading.submissions import Submissions, location
from circuitnn.api.grading.survey import Likeness, Survey
from circuitnn.api.loading import PathLike, as_path
from circuitnn.api.reading import files_of, read_file
from circuitnn.api.verifying import Checker
from circuitnn.formats.access import protect, real_path
from circuitnn.formats.registry import FORMATS, Context, is_yaml
from circuitnn.model.circuit import Spec
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.table import Table


def find_files(
    paths: Iterable[PathLike],
    checker: Checker,
    entry: str | None = None,
    parts: PathLike | None = None,
    exclude: Iterable[PathLike] = (),
) -> tuple[list[Submission], Checker]:
    """What is to be reported, and a checker that knows what each file may read."""
    excluded, given = Exclusions(exclude), list(dict.fromkeys(map(as_path, paths)))
    named = [path for path in given if not excluded.covers(path)]
    if not named:
        hint = "--exclude leaves out all that were named." if given else "Name some files or folders."
        raise CircuitError("there are no files to check", hint=hint)
    if parts is not None:
        checker = replace(checker, parts=_parts_folder(as_path(parts), named))
    survey, folders = Survey(_key_ports(checker)), frozenset(p.absolute() for p in named if p.is_dir())

    def is_teachers(file: Path) -> bool:
        place = location(file, folders)
        return place in checker.key_files or bool(checker.parts and place.is_relative_to(checker.parts))

    if checker.key or entry:
        found = Roster(survey, _suffixes(checker), entry, excluded, is_teachers).submissions(named)
    else:
        found = list(_every_file(named, _suffixes(checker), excluded))
    found = list({each.file: each for each in found}.values())
    protect([*(each.file for each in found), *checker.key_files])
    loose = [each.file for each in found if each.folder is None]
    users = survey.users(loose) if len(found) > 1 else {}
    if len(found) > 1:
        found = [each._replace(outcome=each.outcome or _use(each, users, survey, checker)) for each in found]
    found = _with_names(found, named) if checker.marks else found
    has_rules = isinstance(checker.key, Spec) and checker.key.rules
    if checker.key and (len(given) > 1 or folders or checker.primitive or has_rules or entry or parts):
        answers = [each for each in found if not isinstance(each.outcome, UsedFile)]
        shared = [file for file in users if survey.likeness(file) is not Likeness.ANSWER]
        submissions = Submissions.of(folders, answers, shared, checker.parts)
        checker = replace(checker, submissions=submissions)
    return found, checker


def _parts_folder(parts: Path, named: Sequence[Path]) -> Path:
    place, real = Place(str(parts)), real_path(parts)
    if not parts.is_dir():
        raise CircuitError("there is no such folder", place, "Name the folder of the parts.")
    if any(path.is_dir() and real_path(path).is_relative_to(real) for path in named):
        raise CircuitError("the folder of parts holds the submissions", place, "Give the parts their own.")
    return real


def _suffixes(checker: Checker) -> set[str]:
    kinds = ("circuit",) if checker.key is None else ("circuit", "network")
    return {suffix for suffix, format in FORMATS.items() if format.holds in kinds}


def _key_ports(checker: Checker) -> Spec | Table | None:
    """A table may not say which of its columns are outputs until it meets a circuit."""
    if not isinstance(checker.key, Path):
        return checker.key
    with suppress(CircuitError):
        table = read_file(checker.key, Context(checker.key, output_names=checker.outputs))
        if isinstance(table, Table) and table.outputs.width:
            return table
    return None


def _every_file(named: Sequence[Path], suffixes: set[str], excluded: Exclusions) -> Iterator[Submission]:
    for path in named:
        if not path.is_dir():
            yield Submission(path)
        elif files := [file for file in files_under(path, excluded) if file.suffix.lower() in suffixes]:
            yield from map(Submission, sorted(files))
        else:
            hint = f"Circuit files end in {' '.join(sorted(suffixes))}."
            problem = CircuitError("there is no circuit file in this folder", Place(str(path)), hint)
            yield Submission(path, path, problem)


def _use(
    found: Submission, users: dict[Path, list[Path]], survey: Survey, checker: Checker
) -> UsedFile | None:
    """A file that others use is only listed, if it could not be checked itself."""
    file, real = found.file, real_path(found.file)
    if found.folder or not file.is_file() or (checker.key and file.is_symlink()):
        return None
    names = tuple(map(str, users.get(real, ())))
    if not checker.key:
        if not names or (is_yaml(file) and not lacks_checks(file)):
            return None
        return UsedFile("key" if survey.is_reference(file, users[real]) else "part", names)
    if real in checker.key_files:
        return UsedFile("key", ()) if not is_yaml(file) or lacks_checks(file) else None
    if real in files_of(checker.key):
        return UsedFile("part", (str(checker.key_files[0]) if checker.key_files else "the key", *names))
    return UsedFile("part", names) if names and survey.likeness(file) is Likeness.OTHER_PORTS else None


def _with_names(found: Sequence[Submission], named: Sequence[Path]) -> list[Submission]:
    """A student goes by the path of their folder or file, below the folder that holds them all."""
    paths = [Path(os.path.abspath(each.folder or each.file)) for each in found]  # noqa: PTH100
    tops = [Path(os.path.abspath(path)) for path in named] + [path.parent for path in paths]  # noqa: PTH100
    if len({top.anchor for top in tops}) == 1:
        root = os.path.commonpath(tops)
        paths = [path.relative_to(root) for path in paths]
    names = [
        path if each.folder else path.parent / path.stem for each, path in zip(found, paths, strict=True)
    ]
    uses = Counter(names)
    return [
        each._replace(student=(name if uses[name] == 1 else path).as_posix())
        for each, name, path in zip(found, names, paths, strict=True)
    ]
