"""Who is in a class, and which file is each student's answer."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from circuitnn.api.folders import Exclusions, files_under, folder_content
from circuitnn.api.grading.survey import Likeness, Survey, highest
from circuitnn.formats.access import real_path
from circuitnn.model.errors import NOWHERE, CircuitError, Place, listing

_ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".gz", ".tgz")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".pages", ".rtf", ".png", ".jpg", ".jpeg", ".heic")
# A folder with this many folders of answers is a section, whatever the others look like.
_SURELY_A_SECTION = 3


class UsedFile(NamedTuple):
    """In place of a verdict, for a file that is there for others to use."""

    status: Literal["key", "part"]
    users: tuple[str, ...]
    place: Place = NOWHERE

    def __str__(self) -> str:
        users = listing((Path(user).name for user in self.users), 4)
        return f"used by {users}" if users else "the others are checked against it"


class Submission(NamedTuple):
    """What gets one result. `file` is the student's folder if no answer was found there."""

    file: Path
    # The student's own folder. None for a file that lies among the files of others.
    folder: Path | None = None
    # The result, if that is known with no check.
    outcome: CircuitError | UsedFile | None = None
    notes: tuple[str, ...] = ()
    student: str = ""


class Roster:
    """Each folder in a class is one student, or a section of students. So is each file that lies there."""

    def __init__(
        self,
        survey: Survey,
        suffixes: Collection[str],
        entry: str | None,
        excluded: Exclusions,
        is_teachers: Callable[[Path], bool],
    ) -> None:
        self._survey, self._suffixes, self._excluded = survey, suffixes, excluded
        self._entry = entry and Path(entry.replace("\\", "/")).as_posix()
        self._is_teachers = is_teachers
        self._files = cache(lambda folder: sorted(files_under(folder, excluded)))

    def submissions(self, named: Sequence[Path]) -> list[Submission]:
        folders = [path for path in named if path.is_dir()]
        if len(named) == 1:
            classes = {folder for folder in folders if not self._holds_the_only_entry(folder)}
        else:
            classes = self._sections(folders, are_named=True)
        found: list[Submission] = []
        for path in named:
            if path in classes:
                found += sorted(self._class(path), key=lambda each: each.file) or [self._student(path)]
            else:
                found.append(self._student(path) if path in folders else Submission(path))
        return found

    def _class(self, top: Path) -> Iterator[Submission]:
        waiting = [top]
        while waiting:
            folders, files = folder_content(group := waiting.pop(), self._excluded)
            if group != top and not folders and not files:
                yield self._student(group)
            folders = [folder for folder in folders if not self._is_teachers_folder(folder)]
            sections = self._sections(folders)
            waiting += sections
            yield from (self._student(folder) for folder in folders if folder not in sections)
            yield from self._loose([file for file in files if not self._is_teachers(file)], folders)

    def _loose(self, files: Sequence[Path], folders: Collection[Path]) -> Iterator[Submission]:
        """A document counts only where students hand in files. Among folders it is the teacher's."""
        is_flat, unpacked = sum(map(self._is_circuit, files)) > len(folders), {each.name for each in folders}
        for file in files:
            suffix = file.suffix.lower()
            if self._is_circuit(file):
                yield self._readable(Submission(file))
            elif file.is_symlink() and not os.path.exists(file):  # noqa: PTH110
                problem = CircuitError("this link leads nowhere", Place(str(file)), "Copy the work here.")
                yield Submission(file, outcome=problem)
            elif (
                self._is_misnamed(file)
                or (suffix in _ARCHIVES and file.stem not in unpacked)
                or (suffix in _DOCUMENTS and is_flat)
            ):
                problem = CircuitError("this is not a circuit file", Place(str(file)), self._advice([file]))
                yield Submission(file, outcome=problem)

    def _student(self, folder: Path) -> Submission:
        try:
            files = [file for file in self._files(folder) if not self._is_teachers(file)]
        except CircuitError as error:
            return Submission(folder, folder, error)
        candidates = list(filter(self._is_candidate, files))
        answers = highest(candidates) if self._entry else self._survey.best_answers(candidates)
        if len(answers) != 1:
            return Submission(folder, folder, self._no_answer(folder, files, answers))
        used = self._survey.users(answers) if len(candidates) > 1 else {}
        others = [file for file in candidates if file not in answers and real_path(file) not in used]
        notes = (f"not graded: {_names(others, folder)}",) if others else ()
        return self._readable(Submission(answers[0], folder, notes=notes))

    def _no_answer(self, folder: Path, files: Sequence[Path], answers: Sequence[Path]) -> CircuitError:
        if answers:
            cause = f"several files may be the answer: {_names(answers, folder)}"
            hint = "Leave the others out with --exclude." if self._entry else "Name it with --entry."
            hint += " If they are by several students, grade this folder by itself."
        else:
            wanted = f"file named {self._entry}" if self._entry else "circuit file"
            cause = f"there is no {wanted} in this folder"
            cause += f", only {_names(files, folder)}" if files else ""
            hint = self._advice(files) if files else "Nothing was handed in."
        return CircuitError(cause, Place(str(folder)), hint)

    def _advice(self, files: Sequence[Path]) -> str:
        if misnamed := next(filter(self._is_misnamed, files), None):
            return f"Rename {misnamed.name} to {self._entry or misnamed.stem}."
        if archive := next((file for file in files if file.suffix.lower() in _ARCHIVES), None):
            return f"Unpack {archive.name}."
        if self._entry and any(map(self._is_circuit, files)):
            return f"Rename the answer to {self._entry}."
        return f"Circuit files end in {' '.join(sorted(self._suffixes))}."

    def _sections(self, folders: Sequence[Path], are_named: bool = False) -> set[Path]:
        """All of them, if most hold several answers. Names that recur are a student's files, not students."""
        members = {folder: self._members(folder, are_named) for folder in folders}
        uses = Counter(each.name for found in members.values() for each in found)
        crowded = {
            folder: own
            for folder, found in members.items()
            if len(own := [each for each in found if uses[each.name] == 1]) > 1
        }
        if 2 * len(crowded) + are_named > len(folders):
            return {folder for folder in folders if members[folder] and not self._is_lone(members[folder])}
        return {
            folder for folder, own in crowded.items() if len(own) >= _SURELY_A_SECTION and own[0].is_dir()
        }

    def _members(self, folder: Path, is_named: bool = False) -> list[Path]:
        """What would be its students, if it were a section: its files or its folders, whichever are more.

        A file that its neighbour uses is taken for a part, unless the user named this very folder.
        """
        try:
            files = [file for file in self._files(folder) if self._is_candidate(file)]
        except CircuitError:
            return []
        if len(files) > 1 and not self._entry:
            files = [file for file in files if self._survey.likeness(file) is Likeness.ANSWER]
        loose = [file for file in files if file.parent == folder]
        inner = sorted({folder / file.relative_to(folder).parts[0] for file in files if file not in loose})
        if len(loose) > 1 and not is_named:
            used = self._survey.users(loose)
            loose = [file for file in loose if real_path(file) not in used] or loose
        return loose if len(loose) >= len(inner) or (loose and self._entry) else inner

    def _is_lone(self, members: Sequence[Path]) -> bool:
        """Whether a folder beside sections is one student's, since the entry lies directly in it."""
        return bool(self._entry) and members[0].is_file()

    def _holds_the_only_entry(self, folder: Path) -> bool:
        if not self._entry:
            return False
        folders, files = folder_content(folder, self._excluded)
        is_here = any(self._is_candidate(file) and not self._is_teachers(file) for file in files)
        return is_here and not any(map(self._members, folders))

    def _is_teachers_folder(self, folder: Path) -> bool:
        """The parts, or a folder whose circuits are all the key's."""
        try:
            files = self._files(folder)
        except CircuitError:
            return False
        students = [file for file in files if not self._is_teachers(file)]
        return len(students) < len(files) and not any(map(self._is_circuit, students))

    def _is_circuit(self, file: Path) -> bool:
        return file.suffix.lower() in self._suffixes

    def _is_misnamed(self, file: Path) -> bool:
        return file.suffix.lower() == ".txt" and self._is_circuit(Path(file.stem))

    def _is_candidate(self, file: Path) -> bool:
        """The entry matches in any letter case, and without an extension it matches any circuit's."""
        if not self._entry:
            return self._is_circuit(file)
        spellings = [file, file.with_suffix("")] if self._is_circuit(file) else [file]
        return any(f"/{each.as_posix()}".lower().endswith(f"/{self._entry.lower()}") for each in spellings)

    @staticmethod
    def _readable(submission: Submission) -> Submission:
        """Reading a pipe or a device might never end."""
        file = submission.file
        if file.exists() and not file.is_file():
            problem = CircuitError("this is not a plain file", Place(str(file)), "Hand in the file itself.")
            return submission._replace(outcome=problem)
        return submission


def _names(files: Sequence[Path], folder: Path) -> str:
    return listing((file.relative_to(folder).as_posix() for file in files), 4)
