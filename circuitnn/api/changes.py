"""Which circuit files need verifying after some files have changed, as the pre-commit hook asks."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from circuitnn.api.folders import files_under
from circuitnn.api.reading import read_file
from circuitnn.formats.access import observing_reads, real_path
from circuitnn.formats.files import decode, read_bytes
from circuitnn.formats.registry import Context, is_yaml
from circuitnn.language.design import Design
from circuitnn.model.errors import CircuitError
from circuitnn.model.ordering import reachable

# The formats whose readers open further files: includes, memory images and external weights.
_INCLUDING_SUFFIXES = (".v", ".sv", ".onnx")
_CIRCUIT_KEYS = [
    re.compile(rf"\b(?:{keys})\W? *:", re.IGNORECASE) for keys in ("inputs|features", "gates|next")
]
_LINK_KEY = re.compile(r"\b(?:uses|truth_table|sequence|reference)\W? *:", re.IGNORECASE)


def affected_files(changed: Iterable[Path]) -> list[Path]:
    """The changed circuit files, and those under the working folder that depend on a changed or missing file.

    One with no checks is left out if another file names it, or if it is outside any `circuits` folder.
    """
    edited = {real_path(path): path for path in changed}
    candidates = {real_path(path): path for path in sorted(files_under(Path())) if is_yaml(path)} | edited

    @cache
    def links(path: Path) -> tuple[Path, ...]:
        return tuple(map(real_path, _named_files(path)))

    affected, parts = [], set[Path]()
    for real, path in candidates.items():
        if not (is_yaml(path) and path.is_file() and _is_circuit_file(path)):
            continue
        needed = reachable(links(real), links)
        parts |= needed - {real}
        if real in edited or any(each in edited or not each.exists() for each in needed):
            affected.append(path)
    return [
        path
        for path in affected
        if not lacks_checks(path) or (_in_circuits_folder(path) and real_path(path) not in parts)
    ]


def _text(path: Path) -> str:
    with suppress(CircuitError):
        return decode(read_bytes(path), str(path))
    return ""


def _in_circuits_folder(path: Path) -> bool:
    return "circuits" in path.parent.parts


def _is_circuit_file(path: Path) -> bool:
    """A project has other YAML files too. The text decides, since a broken circuit must still be reported."""
    return _in_circuits_folder(path) or is_circuit_text(path)


def is_circuit_text(path: Path) -> bool:
    return all(key.search(_text(path)) for key in _CIRCUIT_KEYS)


def has_links(path: Path) -> bool:
    """Whether a YAML file may name others. This is far quicker than parsing it."""
    return bool(_LINK_KEY.search(_text(path)))


def _named_files(path: Path) -> list[Path]:
    found: list[Path] = []
    if path.suffix.lower() in _INCLUDING_SUFFIXES or (is_yaml(path) and has_links(path)):
        # If the file is broken, verifying what uses it says so.
        with suppress(CircuitError), observing_reads(found.append):
            content = read_file(path, Context(path))
            if isinstance(content, Design):
                found += [content.path_of(link) for link in content.links]
    return found


def lacks_checks(path: Path) -> bool:
    """Whether the file is a spec alone, or gates alone."""
    with suppress(CircuitError):
        design = read_file(path, Context(path))
        assert isinstance(design, Design)
        return design.definitions is None or not design.has_checks
    return False
