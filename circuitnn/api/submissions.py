"""What a file may read when it is checked against a key, and how a check against itself is recognised."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from circuitnn.formats.access import real_path, same_file
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place


@dataclass(frozen=True)
class Submissions:
    """The files of one run with a key. Paths are absolute, so that they hold on a worker too."""

    # The folders that the user named, as they were spelt.
    folders: frozenset[Path]
    # Where each file lies: see `location`.
    files: frozenset[Path]
    # The real folder that holds all that was named. Files directly in it have no folder of their own.
    root: Path | None

    @classmethod
    def of(cls, named: Iterable[Path], files: Iterable[Path]) -> "Submissions":
        paths = [path.absolute() for path in named]
        folders = frozenset(filter(os.path.isdir, paths))
        homes = {real_path(path if path in folders else path.parent) for path in paths}
        on_one_drive = len({home.anchor for home in homes}) == 1
        root = Path(os.path.commonpath(homes)) if on_one_drive else None
        return cls(folders, frozenset(location(file, folders) for file in files), root)

    def check_read(self, submission: Path, key_files: Collection[Path], path: Path) -> None:
        """Refuse a file that this submission may not read. That may be its own, if it is a link."""
        own, real = location(submission, self.folders), real_path(path)
        subject = "this file is a link to" if path == submission else f"'{path.name}' is"
        if any(same_file(path, file) for file in key_files):
            if path != submission:
                raise CircuitError(
                    f"{subject} what the circuit is checked against", hint="Write out its gates."
                )
            if own not in key_files:
                raise self_check_error(Place(str(path)))
        if not real.is_relative_to(own.parent):
            raise CircuitError(
                f"{subject} a file outside the submission's own folder",
                hint="With --against, a circuit reads only from its own folder. Put its parts there.",
            )
        if real != own and real in self.files and own.parent == self.root:
            raise _other_submission(subject)

    def check_parts(self, submission: Path, circuit: Circuit, parts: Mapping[Path, Circuit]) -> None:
        """A named folder may be one student's or a whole class's, so only a mere wrapper is refused."""
        folder = submission.absolute().parent
        if folder in self.folders or self.folders.isdisjoint(folder.parents):
            for path, part in parts.items():
                if path in self.files and is_wrapper(circuit, part):
                    raise _other_submission(f"'{path.name}' is").at(Place(str(submission)))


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


def _other_submission(subject: str) -> CircuitError:
    return CircuitError(
        f"{subject} another of the submissions being checked",
        hint="Write out its gates. If it is the submission's own part, give each submission a folder.",
    )
