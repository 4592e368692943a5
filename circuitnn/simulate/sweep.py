"""Exhaustive search over numbered assignments: input i is bit i of the number."""

from circuitnn.simulate.engine import Engine
from circuitnn.simulate.threads import run_parts


def first_hit(engine: Engine, start: int, stop: int) -> int | None:
    """The lowest k, with start <= k < stop, at which any output is 1."""
    if start >= stop:
        return None
    backend = engine.backend_for(stop - start)
    step = engine.part_vectors(stop - start)
    parts = range(start - start % step, stop, step)
    return run_parts(
        lambda base: backend.first_hit(max(base, start), min(base + step, stop)), parts, engine.threads
    )
