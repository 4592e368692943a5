"""Shares the parts of a job among threads."""

import os
import threading
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from circuitnn.model.deadline import check_deadline
from circuitnn.model.errors import CircuitError

if TYPE_CHECKING:
    from concurrent.futures import Executor

# A thread is started only when none is idle.
_MOST_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """What was asked for, or by default one for each core that this process may use."""
    if threads is None:
        return os.process_cpu_count() or 1
    if not hasattr(threads, "__index__") or threads < 1:
        raise CircuitError(f"threads cannot be {threads!r}", hint="Give 1 or more, or None for every core.")
    return int(threads)


def run_parts(job: Callable[[int], int | None], parts: range, threads: int) -> int | None:
    """Do the parts in order until one gives a number, and give the least number that any gave.

    The calling thread takes its share, so Ctrl-C and the job's deadline are noticed between two parts.
    """
    if len(parts) == 1:
        return job(parts.start)
    remaining = iter(parts)
    found: list[int] = []
    lock, ended = threading.Lock(), threading.Event()

    def work() -> None:
        try:
            while not found and not ended.is_set():
                with lock:
                    part = next(remaining, None)
                if part is None:
                    break
                if part != parts.start:
                    check_deadline()
                if (result := job(part)) is not None:
                    found.append(result)
        finally:
            ended.set()

    helpers = []
    try:
        for _ in parts[1:threads]:
            helpers.append(_pool(os.getpid()).submit(work))
        work()
    finally:
        ended.set()
        errors = [helper.exception() for helper in helpers if not helper.cancel()]
    for error in filter(None, errors):
        raise error
    return min(found, default=None)


@cache
def _pool(process: int) -> Executor:
    """Starting a thread costs as much as a short job, so they are kept. A forked process needs its own."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_MOST_THREADS, "circuitnn")
