"""What a file may read when it is checked against a key, and how a check against itself is recognised."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from circuitnn.api.grading.roster import Submission
from circuitnn.formats.access import real_path, same_file
from circuitnn.formats.registry import FORMATS
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place


@dataclass(frozen=True)
class Submissions:
    """What the files of a class may read. Paths are absolute, so that they hold on a worker too."""

    # The folders that the user named, as they were spelt.
    named: frozenset[Path]
    # Where each answer, and each student's own folder, lies: see `location`.
    files: frozenset[Path]
    homes: frozenset[Path]
    # Sub-circuits that lie among the answers of a flat folder, and that cannot be answers themselves.
    shared: frozenset[Path]
    # The teacher's folder of parts.
    parts: Path | None

    @classmethod
    def of(
        cls, named: frozenset[Path], answers: Sequence[Submission], shared: Iterable[Path], parts: Path | None
    ) -> Submissions:
        files = [location(each.file, named) for each in answers]
        homes = {
            real_path(each.folder) if each.folder.absolute() in named else location(each.folder, named)
            for each in answers
            if each.folder
        }
        # A file that was named by itself has its folder to itself, unless another answer lies there.
        crowds = Counter(folder for file in files for folder in file.parents)
        listed = set(map(real_path, named))
        homes.update(
            file.parent
            for each, file in zip(answers, files, strict=True)
            if not each.folder and crowds[file.parent] == 1 and (len(files) == 1 or file.parent not in listed)
        )
        return cls(named, frozenset(files), frozenset(homes), frozenset(shared), parts)

    @classmethod
    def alone(cls, file: Path) -> Submissions:
        return cls.of(frozenset(), [Submission(file)], (), None)

    def check_read(self, submission: Path, path: Path) -> None:
        """Refuse a file that this submission may not read. That may be its own, if it is a link."""
        own, real = location(submission, self.named), real_path(path)
        home = next((folder for folder in own.parents if folder in self.homes), None)
        if real == own or (home and real.is_relative_to(home)):
            return
        is_anothers = real in self.files or not self.homes.isdisjoint(real.parents)
        if self.parts and real.is_relative_to(self.parts) and not is_anothers:
            return
        if not real.is_relative_to(home or own.parent):
            raise CircuitError(
                f"{_subject(submission, path)} a file outside the submission's own folder",
                hint="Put its parts in its own folder, or name a folder of common parts with --parts.",
            )
        if is_anothers or (real.suffix.lower() in FORMATS and real not in self.shared):
            raise CircuitError(
                f"{_subject(submission, path)} another of the submissions, or could be one",
                hint="Write out its gates. If it is the submission's own part, give each student a folder.",
            )


def check_not_key(submission: Path, named: frozenset[Path], key_files: Collection[Path], path: Path) -> None:
    """No circuit may be built from what it is checked against, or be a link to it."""
    if any(same_file(path, file) for file in key_files):
        if path != submission:
            cause = f"{_subject(submission, path)} what the circuit is checked against"
            raise CircuitError(cause, hint="Write out its gates.")
        if location(submission, named) not in key_files:
            raise self_check_error(Place(str(path)))


def location(file: Path, folders: frozenset[Path]) -> Path:
    """The real path, but for links below the folder that the user named. A student may have made those."""
    path = file.absolute()
    named = next((parent for parent in path.parents if parent in folders), path.parent)
    return real_path(named) / path.relative_to(named)


def is_wrapper(circuit: Circuit, part: Circuit) -> bool:
    """Whether the circuit is only one copy of the part, with its ports passed straight through."""
    if len(circuit.instances) != 1 + len(part.instances) or len(circuit.gates) != len(part.gates):
        return False
    if circuit.inputs.width != part.inputs.width:
        return False
    prefix = min(circuit.instances, key=len) + "."
    same_names = set(circuit.inputs.names) == set(part.inputs.names)
    names = dict(zip(part.inputs.names, (part if same_names else circuit).inputs.names, strict=True))
    names.update((gate.name, prefix + gate.name) for gate in part.gates)
    copies = {(names[name], tuple(names[each] for each in inputs), rule) for name, inputs, rule in part.gates}
    same_outputs = set(circuit.outputs.names) == set(part.outputs.names)
    drivers = dict(zip(part.outputs.names, (names[driver] for driver in part.drivers), strict=True))
    order = (circuit if same_outputs else part).outputs.names
    return copies == set(circuit.gates) and circuit.drivers == tuple(drivers[name] for name in order)


def self_check_error(place: Place) -> CircuitError:
    return CircuitError(
        "this would check the circuit against itself, which proves nothing",
        place,
        "Check it against a spec, a table or a circuit that was built independently.",
    )


def _subject(submission: Path, path: Path) -> str:
    return "this file is a link to" if path == submission else f"'{path.name}' is"
