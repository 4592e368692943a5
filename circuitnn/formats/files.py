"""Reading and writing files: clear errors, and never half a file."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from circuitnn.formats.access import announce_read, check_writable, real_path
from circuitnn.model.errors import CircuitError, Place, did_you_mean


def read_bytes(path: Path) -> bytes:
    announce_read(path)
    try:
        return path.read_bytes()
    except FileNotFoundError:
        neighbours = (entry.name for entry in path.parent.glob("*"))
        hint = did_you_mean(path.name, neighbours, "Check the path.")
        raise CircuitError("there is no such file", Place(str(path)), hint) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise CircuitError(f"cannot read this: {reason}", Place(str(path)), "Check the path.") from None


def decode(data: bytes, source: str | None) -> str:
    """Unicode text, with or without a byte-order mark."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        place = Place(source, data.count(b"\n", 0, error.start) + 1)
        raise CircuitError("this is not UTF-8 text", place, "Save the file as UTF-8.") from None


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` only once all of it is safely written."""
    check_writable(path)
    target = real_path(path)
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device must not be replaced, and has no earlier content to lose.
            with path.open("wb") as direct:
                yield direct
            return
        with draft.open("xb") as stream:
            try:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
                if target.exists():
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                stream.close()
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise CircuitError(
            f"cannot write this: {error.strerror or error}",
            Place(str(path)),
            "Check that the folder exists, is writable and has space.",
        ) from None
