"""Runs the Graphviz inside PyGraphviz's wheel."""

import importlib.util
import os
import sys
import tempfile
from functools import cache
from html import escape
from pathlib import Path

from circuitnn.model.errors import import_extra

_SYSTEM_FONTS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")


def run_dot(source: str, format: str) -> bytes:
    """Lay out DOT text, and give it in one of Graphviz's output formats."""
    _load_fonts()
    return _draw(source, format)


def _draw(source: str, format: str) -> bytes:
    graph = import_extra("pygraphviz", "draw").AGraph(string=source)
    try:
        return bytes(graph.draw(format=format, prog="dot"))
    finally:
        graph.close()


@cache
def _load_fonts() -> None:
    """The Linux wheel has no fonts, and its old Fontconfig warns about today's system settings.

    So it gets settings of our own, which add Matplotlib's fonts. It reads them once, on first use.
    """
    if sys.platform != "linux" or "FONTCONFIG_FILE" in os.environ:
        return
    folders = list(_SYSTEM_FONTS)
    if (matplotlib := importlib.util.find_spec("matplotlib")) and matplotlib.origin:
        folders.append(str(Path(matplotlib.origin).parent / "mpl-data/fonts/ttf"))
    entries = "".join(f"<dir>{escape(folder)}</dir>" for folder in folders)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".conf") as settings:
        settings.write(f'<fontconfig>{entries}<cachedir prefix="xdg">fontconfig</cachedir></fontconfig>')
        settings.flush()
        os.environ["FONTCONFIG_FILE"] = settings.name
        try:
            _draw("digraph { text }", "png")
        finally:
            del os.environ["FONTCONFIG_FILE"]
