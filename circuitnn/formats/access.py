"""Which files a job reads, so that it never writes over one of them.

Every reader calls `announce_read` for each file that it opens, and every writer goes through
`files.atomic_file`, which calls `check_writable`.
"""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from circuitnn.model.errors import CircuitError, Place

# A device and an inode. All symbolic and hard links to a file share them.
type FileId = tuple[int, int]


@dataclass
class _Job:
    inputs: dict[FileId, Path] = field(default_factory=dict)
    outputs: dict[FileId, Path] = field(default_factory=dict)
    rewritten: Path | None = None


_job: ContextVar[_Job | None] = ContextVar("job", default=None)
_observers: ContextVar[tuple[Callable[[Path], object], ...]] = ContextVar("observers", default=())


def file_id(path: str | os.PathLike[str]) -> FileId | None:
    """None unless this is a regular file. A pipe or a device has no content to lose."""
    try:
        status = Path(path).stat()
    except OSError, ValueError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def same_file(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    identity = file_id(first)
    return identity is not None and identity == file_id(second)


def real_path(path: str | os.PathLike[str]) -> Path:
    """Unlike `Path.resolve`, this does not raise on a NUL."""
    return Path(path) if "\0" in os.fspath(path) else Path(os.path.realpath(path))


@contextmanager
def observing_reads(observer: Callable[[Path], object]) -> Iterator[None]:
    """Tell `observer` of each file that is read inside. It may refuse the file by raising."""
    with _observers.set((*_observers.get(), observer)):
        yield


def announce_read(path: Path) -> None:
    for observer in _observers.get():
        observer(path)
    protect([path])


@contextmanager
def writing_job(outputs: Iterable[Path] = (), rewritten: Path | None = None) -> Iterator[None]:
    """Inside, no file that is read can be written. A job inside another one is a part of it.

    Naming the `outputs` here refuses a clash as soon as the file is read, and so before any long work.
    `rewritten` is the one output that may replace an input.
    """
    job = _job.get() or _Job()
    job.rewritten = rewritten or job.rewritten
    with _job.set(job):
        for output in outputs:
            check_writable(output)
            if identity := file_id(output):
                job.outputs[identity] = output
        yield


def protect(paths: Iterable[Path]) -> None:
    """Count these among the inputs of the current job, if there is one."""
    if job := _job.get():
        for path in paths:
            if identity := file_id(path):
                job.inputs.setdefault(identity, path)
                if identity in job.outputs:
                    check_writable(job.outputs[identity])


def check_writable(path: Path) -> None:
    identity, job, place = file_id(path), _job.get(), Place(str(path))
    if identity is None:
        if not real_path(path).parent.is_dir() and not path.exists():
            raise CircuitError(
                "cannot write this: there is no such folder", place, "Create the folder first."
            )
        return
    if job and identity in job.inputs and path != job.rewritten:
        source = job.inputs[identity]
        alias = "" if os.path.abspath(source) == os.path.abspath(path) else f" (as {source})"  # noqa: PTH100
        raise CircuitError(
            f"this file is an input{alias}, so it will not be overwritten", place, "Write to another file."
        )
    # The mode is checked as well, since `access` lets root write anything.
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise CircuitError("this file is read-only", place, "Write to another file, or make it writable.")
