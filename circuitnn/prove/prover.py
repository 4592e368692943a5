"""Proves that outputs are 0 on every input, or finds an input on which one is 1."""

from collections.abc import Sequence
from concurrent.futures import Executor
from math import inf
from typing import NamedTuple

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, TRUE
from circuitnn.model.deadline import OutOfTime
from circuitnn.model.progress import Progress, silent
from circuitnn.prove.algebra.words import Word
from circuitnn.simulate.engine import Engine

# Up to this many nodes times assignments, simulating them all is quicker than starting any other method.
_TINY_EVALUATIONS = 1 << 28


class Outcome(NamedTuple):
    """Undecided when there is no counterexample, and `proved` lacks the index of some output."""

    proved: frozenset[int]
    counterexample: tuple[int, ...] | None
    method: str


def prove_zero(
    logic: Logic,
    outputs: Sequence[int],
    *,
    words: Sequence[Word] = (),
    timeout: float = inf,
    progress: Progress = silent,
    executor: Executor | None = None,
) -> Outcome:
    """The graph is not changed. `progress` is called on the calling thread.

    `words` say which outputs compare the bits of two numbers.
    The search ends after `timeout` seconds, or at the deadline of the caller's job if that is sooner.
    """
    width, everything = logic.input_count, frozenset(range(len(outputs)))
    hashed = frozenset(index for index in everything if outputs[index] == FALSE)
    if hashed == everything or TRUE in outputs:
        return Outcome(hashed, (0,) * width if TRUE in outputs else None, "structural")
    if len(logic.nodes) << width <= _TINY_EVALUATIONS:
        hit = Engine(logic, outputs, threads=1).first_hit(0, 1 << width)
        if hit is None:
            return Outcome(everything, None, "exhaustive")
        return Outcome(hashed, tuple(hit >> bit & 1 for bit in range(width)), "exhaustive")

    from circuitnn.prove.miter import Miter, Refuted
    from circuitnn.prove.schedule import take_turns
    from circuitnn.prove.timer import TurnTimer

    miter, timer = Miter(logic, outputs), TurnTimer(timeout)
    try:
        timer.supervise(lambda: take_turns(miter, timer, executor, words), progress)
    except Refuted as refuted:
        return Outcome(everything.difference(miter.open), refuted.bits, refuted.method)
    except OutOfTime:
        pass
    return Outcome(everything.difference(miter.open), None, ", ".join(miter.methods) or "none")
