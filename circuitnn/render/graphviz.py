"""Runs the Graphviz inside PyGraphviz's wheel."""

import importlib.util
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from html import escape
from pathlib import Path

from circuitnn.model.errors import import_extra

_SYSTEM_FONTS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")
# Graphviz titles each shape with its id, which a browser would show as a tooltip.
_IDS = re.compile(rb"<title>[^<]*</title>\n|<!--.*?-->\n|<!DOCTYPE[^>]*>\n", re.DOTALL)


def run_dot(source: str, format: str) -> bytes:
    """Lay out DOT text, and give it in one of Graphviz's output formats."""
    with _stderr_muted():
        _load_fonts()
        edges = json.loads(_draw(source, "json0")).get("edges", [])
        # Now and then Graphviz finds no curve for an edge, and leaves it out. Straight lines always work.
        drawn = _draw(source, format, "" if all("pos" in edge for edge in edges) else "-Gsplines=line")
    return _IDS.sub(b"", drawn) if format == "svg" else drawn


def _draw(source: str, format: str, options: str = "") -> bytes:
    graph = import_extra("pygraphviz", "draw").AGraph(string=source)
    try:
        return bytes(graph.draw(format=format, prog="dot", args=options))
    finally:
        graph.close()


@cache
def _load_fonts() -> None:
    """The wheel has no fonts, and a Linux container may have none either, so add Matplotlib's.

    The wheel's Fontconfig reads its settings once, on first use.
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


@contextmanager
def _stderr_muted() -> Iterator[None]:
    """Graphviz prints warnings that a user cannot act on, as of font settings newer than its Fontconfig."""
    with Path(os.devnull).open("wb") as nowhere:
        saved = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)
