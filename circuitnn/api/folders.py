"""What a folder holds, without hidden files and those that the user excludes."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from circuitnn.formats.access import real_path
from circuitnn.model.errors import CircuitError, Place

# What macOS, Windows and Python leave behind.
_LITTER = ("__MACOSX", "Icon\r", "Thumbs.db", "desktop.ini", "__pycache__")


class Exclusions:
    """Paths, and patterns that match the end of a path."""

    def __init__(self, patterns: Iterable[str | os.PathLike[str]] = ()) -> None:
        self._patterns = [Path(each).as_posix().removeprefix("**/").removesuffix("/**") for each in patterns]
        self._paths = set(map(real_path, self._patterns))

    def __contains__(self, path: Path) -> bool:
        text = f"/{path.as_posix()}"
        return any(fnmatch(text, f"*/{pattern}") for pattern in self._patterns) or (
            bool(self._paths) and real_path(path.parent) / path.name in self._paths
        )

    def covers(self, path: Path) -> bool:
        """Whether it is excluded, or lies in a folder that is. Only a relative path's folders count."""
        return any(each in self for each in (path, *(() if path.is_absolute() else path.parents[:-1])))


_NONE = Exclusions()


def folder_content(folder: Path, excluded: Exclusions = _NONE) -> tuple[list[Path], list[Path]]:
    """The folders and the files directly in it, sorted."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        cause = f"cannot list this: {error.strerror}"
        raise CircuitError(cause, Place(str(folder)), "Check its permissions.") from None
    folders, files = [], []
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _LITTER or entry in excluded:
            continue
        if not entry.is_dir():
            files.append(entry)
        # A link to an enclosing folder would make a walk endless.
        elif not (entry.is_symlink() and real_path(entry) in map(real_path, entry.absolute().parents)):
            folders.append(entry)
    return folders, files


def files_under(folder: Path, excluded: Exclusions = _NONE) -> Iterator[Path]:
    """At any depth, through links too."""
    waiting = [folder]
    while waiting:
        folders, files = folder_content(waiting.pop(), excluded)
        waiting += folders
        yield from files
