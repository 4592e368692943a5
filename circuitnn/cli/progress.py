"""Progress on stderr: a bar on a terminal, an occasional line in a log, and nothing for a quick job."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from circuitnn.cli.output import note, one_line

_SECONDS_BEFORE_BAR = 0.5
_SECONDS_BETWEEN_LINES = 5.0


class ProgressDisplay:
    def __init__(self) -> None:
        self._start = self._last_line = monotonic()
        self._on_terminal = sys.stderr.isatty()
        self._bar: Any = None

    def __call__(self, activity: str, finished: float | None) -> None:
        now = monotonic()
        part = "" if finished is None else f" {finished:.0%}"
        if self._on_terminal and now - self._start > _SECONDS_BEFORE_BAR:
            self._bar = self._bar or _started_bar()
            task = self._bar.tasks[0]
            task.total = None if finished is None else 1.0
            self._bar.update(task.id, description=one_line(activity + part), completed=finished or 0)
        elif not self._on_terminal and now - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = now
            note(one_line(f"[{now - self._start:.0f} s] {activity}{part}"))

    def clear(self) -> None:
        """Remove the bar, so that a line of results can be printed."""
        if self._bar:
            self._bar.stop()
        self._bar, self._start = None, monotonic()


@contextmanager
def progress_bar() -> Iterator[ProgressDisplay]:
    display = ProgressDisplay()
    try:
        yield display
    finally:
        display.clear()


def _started_bar() -> Any:
    from rich import progress
    from rich.console import Console

    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    bar = progress.Progress(
        *columns,
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("")
    bar.start()
    return bar
