"""Shares the parts of a job among threads."""

import os
import threading
from collections.abc import Callable

from circuitnn.model.errors import CircuitError


def thread_count(threads: int | None) -> int:
    """What was asked for, or by default one for each core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not hasattr(threads, "__index__") or threads < 1:
        raise CircuitError(f"threads cannot be {threads!r}", hint="Give 1 or more, or None for every core.")
    return int(threads)


def run_parts(job: Callable[[int], int | None], parts: range, threads: int) -> int | None:
    """Do the parts in order until one gives a number, and give the least number that any gave.

    The calling thread takes its share, so Ctrl-C is noticed between two parts.
    """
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
                if (result := job(part)) is not None:
                    found.append(result)
        finally:
            ended.set()

    if (helpers := len(parts[1:threads])) == 0:
        work()
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(helpers, "circuitnn") as pool:
            try:
                futures = [pool.submit(work) for _ in range(helpers)]
                work()
            finally:
                ended.set()
        for future in futures:
            future.result()
    return min(found, default=None)
