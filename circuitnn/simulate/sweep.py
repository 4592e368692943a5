"""Exhaustive search over numbered assignments: input i is bit i of the number."""

from circuitnn.simulate.engine import Engine
from circuitnn.simulate.threads import run_parts

# Nothing is copied, so a part can be longer than in a simulation.
_PARTS_AT_ONCE = 8


def first_hit(engine: Engine, start: int, stop: int) -> int | None:
    """The lowest k, with start <= k < stop, at which any output is 1."""
    if start >= stop:
        return None
    backend = engine.backend_for(stop - start)
    step = _PARTS_AT_ONCE * engine.part_vectors(port_work=0)
    parts = range(start - start % step, stop, step)
    return run_parts(
        lambda base: backend.first_hit(max(base, start), min(base + step, stop)), parts, engine.threads
    )
