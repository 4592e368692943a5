"""What circuit files say of their ports and their links, before any of them is built."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

from circuitnn.api.changes import has_links, is_circuit_text
from circuitnn.api.reading import read_file
from circuitnn.formats.access import real_path
from circuitnn.formats.registry import Context, is_yaml
from circuitnn.language.design import Design
from circuitnn.model.circuit import Spec
from circuitnn.model.deadline import Deadline, OutOfTime
from circuitnn.model.ordering import reachable
from circuitnn.model.table import Table

# A file that is larger, or slower to read, counts as an answer that uses nothing.
_MOST_BYTES = 1 << 18
_MOST_SECONDS = 1


class Likeness(IntEnum):
    """How much a file looks like an answer to the key."""

    NO_CIRCUIT = 0
    OTHER_PORTS = 1
    # The key's ports, or as many bits under other names, or ports that are not known yet.
    ANSWER = 2


class Survey:
    def __init__(self, key: Spec | Table | None) -> None:
        self._key = key
        self._designs: dict[Path, Design | None] = {}

    def likeness(self, file: Path) -> Likeness:
        design, key = self._design(file), self._key
        if design is None:
            return (
                Likeness.NO_CIRCUIT if _is_small_yaml(file) and not is_circuit_text(file) else Likeness.ANSWER
            )
        if design.definitions is None:
            return Likeness.NO_CIRCUIT
        fits = key is None or (
            design.inputs.width == key.inputs.width
            and (design.outputs.width == key.outputs.width or {*design.outputs.names} >= {*key.outputs.names})
        )
        return Likeness.ANSWER if fits else Likeness.OTHER_PORTS

    def users(self, files: Iterable[Path]) -> dict[Path, list[Path]]:
        """For the real path of each file that these name, directly or not: those that do."""
        found: dict[Path, list[Path]] = {}
        for file in files:
            for used in reachable(self._links(file), self._links):
                if used != real_path(file):
                    found.setdefault(used, []).append(file)
        return found

    def is_reference(self, file: Path, users: Iterable[Path]) -> bool:
        designs = filter(None, map(self._design, users))
        named = (real_path(each.path_of(each.reference)) for each in designs if each.reference)
        return real_path(file) in named

    def best_answers(self, files: Sequence[Path]) -> list[Path]:
        """Of one student's files: those that fit best, then that no other uses, then that lie highest."""
        if len(files) < 2:
            return list(files)
        best = max(map(self.likeness, files))
        fitting = [file for file in files if self.likeness(file) == best]
        used = self.users(fitting)
        return highest([file for file in fitting if real_path(file) not in used] or fitting)

    def _links(self, file: Path) -> list[Path]:
        design = self._design(file) if _is_small_yaml(file) and has_links(file) else None
        return [real_path(design.path_of(link)) for link in design.links] if design else []

    def _design(self, file: Path) -> Design | None:
        """None for another format, and for a broken file, whose fault is reported when it is checked."""
        if file not in self._designs:
            self._designs[file] = None
            with suppress(Exception, OutOfTime), Deadline(_MOST_SECONDS).enforced():
                content = _is_small_yaml(file) and read_file(file, Context(file))
                self._designs[file] = content if isinstance(content, Design) else None
        return self._designs[file]


def highest(files: Collection[Path]) -> list[Path]:
    """Those that are least deep in folders."""
    depth = min((len(file.parts) for file in files), default=0)
    return [file for file in files if len(file.parts) == depth]


def _is_small_yaml(file: Path) -> bool:
    with suppress(OSError, ValueError):
        return is_yaml(file) and file.is_file() and file.stat().st_size <= _MOST_BYTES
    return False
