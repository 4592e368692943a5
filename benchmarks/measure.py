"""Timing, peak memory and Markdown tables, shared by the suites."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import inf
from pathlib import Path
from typing import NamedTuple

CIRCUITNN = str(Path(sys.executable).with_name("circuitnn"))
# Peers that are slow to compile are kept here.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "circuitnn-benchmarks"


class Usage(NamedTuple):
    seconds: float
    peak_megabytes: float
    status: int


def best_seconds(
    job: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The shortest of several times, which is the least disturbed."""
    times = []
    for _ in range(repeats):
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def best_in_turns(jobs: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """The least CPU time of each job. They take turns, since the speed of the machine drifts."""
    best = [inf] * len(jobs)
    for _, (index, job) in product(range(rounds), enumerate(jobs)):
        best[index] = min(best[index], best_seconds(job, clock=time.process_time))
    return best


def measure_process(*command: object) -> Usage:
    """Run a command with its output discarded."""
    # A child starts with its parent's peak memory, so a fresh, small parent does the measuring.
    report = subprocess.run(
        [sys.executable, "-S", __file__, *map(str, command)], capture_output=True, text=True, check=True
    )
    seconds, megabytes, status = report.stdout.split()
    return Usage(float(seconds), float(megabytes), int(status))


def abc(script: str, timeout: float | None = None, folder: Path | None = None) -> str:
    """What Berkeley ABC prints for a script."""
    command = ["berkeley-abc", "-q", script]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=timeout, cwd=folder, check=True
    ).stdout


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


if __name__ == "__main__":
    began = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, wait_status, resources = os.wait4(child.pid, 0)
    print(time.perf_counter() - began, resources.ru_maxrss / 1024, os.waitstatus_to_exitcode(wait_status))
