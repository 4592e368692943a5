"""One exhaustive search, split into independent parts that run on any executor."""

import pickle
import threading
import zlib
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing
from functools import lru_cache, partial

from circuitnn.logic.graph import Logic
from circuitnn.model.deadline import Deadline
from circuitnn.prove.cluster import finished_parts, thread_count
from circuitnn.prove.timer import TurnTimer
from circuitnn.simulate.engine import Engine

# Node evaluations on one core. It only steers choices, so it need not be accurate.
EVALUATIONS_A_SECOND = 2e12
_PART_SECONDS = 0.25
# What a cluster's scheduler can hand out. With many threads, parts are made longer to stay within it.
_PARTS_A_SECOND = 200

_building = threading.Lock()


def search(logic: Logic, outputs: list[int], timer: TurnTimer, executor: Executor | None) -> int | None:
    """The number of an assignment on which an output is 1. None only if every part reported none."""
    threads = thread_count(executor)
    vectors = max(_PART_SECONDS, threads / _PARTS_A_SECOND) * EVALUATIONS_A_SECOND / len(logic.nodes)
    size, total = 1 << int(vectors).bit_length() - 1, 1 << logic.input_count
    engine = Engine(logic, outputs, threads=1)
    if size >= total:
        return engine.first_hit(0, total)
    job = zlib.compress(pickle.dumps((engine, timer.remaining)), 1)
    if executor:
        return _search_in_parts(job, range(0, total, size), timer, executor)
    try:
        with ThreadPoolExecutor(threads, "circuitnn-part") as pool:
            return _search_in_parts(job, range(0, total, size), timer, pool)
    finally:
        _engine.cache_clear()


def _search_in_parts(job: bytes, starts: range, timer: TurnTimer, executor: Executor) -> int | None:
    task = partial(search_part, job, starts.step)
    with closing(finished_parts(executor, task, starts, timer.running)) as results:
        return next((hit for _, hit in results if hit is not None), None)


def search_part(job: bytes, size: int, start: int) -> int | None:
    """What a worker runs. Its threads share one engine for all parts of a job."""
    with _building:
        engine, deadline = _engine(job)
    deadline.check()
    with deadline.enforced():
        return engine.first_hit(start, start + size)


@lru_cache(maxsize=2)
def _engine(job: bytes) -> tuple[Engine, Deadline]:
    """Machines' clocks may differ, so a job brings the seconds that it has left, not the time of its end."""
    engine, seconds = pickle.loads(zlib.decompress(job))
    return engine, Deadline(seconds)
