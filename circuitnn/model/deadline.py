"""The time limit of a job. It is held in a context variable, so that every stage can heed it.

A loop whose length depends on the user's input runs over `in_time(items)`, or calls `count_work`. A call
into a library that may run long is given `seconds_left()`. Outside a time limit, none of them has any effect.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from math import inf
from time import monotonic

from circuitnn.model.errors import Undecided

# A unit of work is about one gate, node or connection handled in Python. The clock is read only after this
# many, so a small job is finished however short its limit.
_WORK_BETWEEN_CHECKS = 4096


class OutOfTime(BaseException):
    """The time limit has passed. Like KeyboardInterrupt, it must get past the handlers for bad input."""

    # What was cut short, such as "training".
    stage = ""


class Deadline:
    """So many seconds from now, or the limit that is already in force if that is sooner."""

    def __init__(self, seconds: float) -> None:
        self._start = monotonic()
        self._end = self._start + min(seconds, seconds_left())
        self._work = 0

    @property
    def elapsed(self) -> float:
        return monotonic() - self._start

    @property
    def remaining(self) -> float:
        return self._end - monotonic()

    def check(self) -> None:
        if monotonic() >= self._end:
            raise OutOfTime

    def count(self, work: int) -> None:
        self._work += work
        if self._work >= _WORK_BETWEEN_CHECKS:
            self._work = 0
            self.check()

    def expire(self) -> None:
        self._end = self._start

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Make this the limit of all that the current thread does in the block."""
        with _current.set(self):
            yield


_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def seconds_left() -> float:
    deadline = _current.get()
    return deadline.remaining if deadline else inf


def check_deadline() -> None:
    """Raise OutOfTime if the limit has passed."""
    if deadline := _current.get():
        deadline.check()


def count_work(work: int) -> None:
    """`check_deadline`, once enough work has added up."""
    if deadline := _current.get():
        deadline.count(work)


def in_time[Item](items: Iterable[Item], work_each: int = 1) -> Iterable[Item]:
    """The items, counted as work in batches, which keeps Python code out of the loop."""
    deadline = _current.get()
    if deadline is None:
        return items

    def batches(remaining: Iterator[Item], size: int) -> Iterator[Iterable[Item]]:
        yield islice(remaining, size)
        for first in remaining:
            deadline.count(size * work_each)
            yield (first,)
            yield islice(remaining, size - 1)

    return chain.from_iterable(batches(iter(items), 1 + 512 // max(work_each, 1)))


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Name what a block does, for the message if time runs out in it. The innermost name is kept."""
    try:
        yield
    except OutOfTime as error:
        error.stage = error.stage or name
        raise


@contextmanager
def time_limit(seconds: float, activity: str) -> Iterator[None]:
    """Limit a block that has no verdict to give. It raises Undecided when the time runs out."""
    try:
        with Deadline(seconds).enforced():
            yield
    except OutOfTime:
        raise Undecided(f"out of time, while {activity}", hint="Raise --timeout.") from None
