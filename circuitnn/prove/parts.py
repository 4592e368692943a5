"""One exhaustive search, split into independent parts that run on any executor."""

import pickle
import threading
import zlib
from collections import Counter, deque
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from functools import lru_cache

from circuitnn.logic.graph import Logic
from circuitnn.model.errors import CircuitError
from circuitnn.prove.clock import Clock
from circuitnn.prove.cluster import thread_count
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.sweep import first_hit

# Node evaluations on one core. It only steers choices, so it need not be accurate.
EVALUATIONS_A_SECOND = 1e12
_PART_SECONDS = 0.25
# A cluster's scheduler hands out only so many parts.
_PARTS_A_SECOND = 200
_ATTEMPTS = 3
_POLL_SECONDS = 0.1

_building = threading.Lock()


def search(logic: Logic, outputs: list[int], clock: Clock, executor: Executor | None) -> int | None:
    """The number of an assignment on which an output is 1. None only if every part reported none."""
    threads = thread_count(executor)
    vectors = max(_PART_SECONDS, threads / _PARTS_A_SECOND) * EVALUATIONS_A_SECOND / len(logic.nodes)
    size, total = 1 << int(vectors).bit_length() - 1, 1 << logic.input_count
    engine = Engine(logic, outputs, threads=1)
    if size >= total:
        return first_hit(engine, 0, total)
    job = zlib.compress(pickle.dumps(engine), 1)
    if executor:
        return run_parts(job, range(0, total, size), clock, executor)
    try:
        with ThreadPoolExecutor(threads, "circuitnn-part") as pool:
            return run_parts(job, range(0, total, size), clock, pool)
    finally:
        _engine.cache_clear()


def run_parts(job: bytes, starts: range, clock: Clock, executor: Executor) -> int | None:
    """Keep every thread supplied, but no more: whatever ends the search leaves little to cancel."""
    fresh, again = iter(starts), deque[int]()
    running: dict[Future[int | None], int] = {}
    failures = Counter[int]()
    cleared, most = 0, 2 * thread_count(executor)
    try:
        while cleared < len(starts):
            clock.running(cleared / len(starts))
            while len(running) < most and (start := again.pop() if again else next(fresh, None)) is not None:
                running[_submit(executor, job, start, start + starts.step)] = start
            done = wait(running, _POLL_SECONDS, FIRST_COMPLETED).done
            for future in [future for future in running if future in done or future.cancelled()]:
                start = running.pop(future)
                try:
                    hit = future.result()
                except (Exception, CancelledError) as error:
                    failures[start] += 1
                    if failures[start] == _ATTEMPTS:
                        raise _broken(error) from error
                    again.append(start)
                    continue
                if hit is not None:
                    return hit
                cleared += 1
    finally:
        for future in running:
            future.cancel()
    return None


def search_part(job: bytes, start: int, stop: int) -> int | None:
    """What a worker runs. Its threads share one engine for all parts of a job."""
    with _building:
        engine = _engine(job)
    return first_hit(engine, start, stop)


@lru_cache(maxsize=2)
def _engine(job: bytes) -> Engine:
    engine: Engine = pickle.loads(zlib.decompress(job))
    return engine


def _submit(executor: Executor, job: bytes, start: int, stop: int) -> Future[int | None]:
    try:
        return executor.submit(search_part, job, start, stop)
    except Exception as error:
        raise _broken(error) from error


def _broken(error: BaseException) -> CircuitError:
    return CircuitError(
        f"a part of the proof could not be run: {type(error).__name__}: {error}",
        hint="On a cluster, check that the scheduler is up and that the workers have this circuitnn.",
    )
