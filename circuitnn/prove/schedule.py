"""The order in which methods are tried, and how long each gets.

No method wins everywhere, so they take turns. A turn is a share of the time used so far, which keeps
what the wrong methods waste within a small factor of what the right one needs.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import count
from math import inf

import numpy as np

from circuitnn.logic.graph import Logic
from circuitnn.prove.algebra.words import Word, polynomial_words
from circuitnn.prove.methods.algebra import compare_words
from circuitnn.prove.methods.diagrams import build_diagrams
from circuitnn.prove.methods.exhaustion import Exhaustion
from circuitnn.prove.methods.inequalities import compare_gates
from circuitnn.prove.methods.plain_sat import solve
from circuitnn.prove.methods.rare_signals import excite_rare_signals
from circuitnn.prove.methods.sampling import sample
from circuitnn.prove.methods.sweeping import sweep
from circuitnn.prove.miter import Miter
from circuitnn.prove.timer import TurnTimer

_SHORT_SECONDS = 0.1
_EFFORT_GROWTH = 4
# Exhaustion is sure to finish, so the other methods get only this share of its time to do better.
_HEAD_START = 0.25
# They get it again after a round that shrinks the graph to this share, if there is time to spare.
_SHRUNK = 0.8

# A method, and the seconds that it is given.
type _Turn = tuple[Callable[[float], None], float]


def take_turns(miter: Miter, timer: TurnTimer, executor: Executor | None, ports: Sequence[Word] = ()) -> None:
    """Returns when no output is open. Raises Refuted or OutOfTime."""
    rng = np.random.default_rng(0)
    sample(miter, timer, rng, 0)
    logic, words = miter.logic, polynomial_words(miter.logic, ports, rng)
    began, size = 0.0, len(miter.cone)
    for attempt in count():
        plan = Exhaustion(miter, timer, executor)
        if len(miter.cone) < _SHRUNK * size and 2 * plan.seconds < timer.remaining:
            began, size = timer.elapsed, len(miter.cone)
        limit = timer.elapsed + timer.remaining
        due = inf if plan.seconds == inf else began + _HEAD_START * min(plan.seconds, limit)
        plan.run(inf if timer.elapsed + _SHORT_SECONDS > due else timer.elapsed / 16)
        for method, seconds in _round(miter, timer, rng, attempt, logic, words):
            if not miter.open:
                return
            if timer.elapsed < due:
                method(min(seconds, due - timer.elapsed))


def _round(
    miter: Miter,
    timer: TurnTimer,
    rng: np.random.Generator,
    attempt: int,
    logic: Logic,
    words: Mapping[int, list[Word]],
) -> Iterator[_Turn]:
    """Each turn's length is worked out when the turn comes. A pass gets time in proportion to the graph."""
    effort = _EFFORT_GROWTH**attempt
    algebra_seconds = 1 + 4e-4 * len(miter.cone)
    if products := [word for degree in words if degree > 1 for word in words[degree]]:
        yield partial(excite_rare_signals, miter, timer, rng), algebra_seconds / 8
        yield (
            partial(compare_words, miter, logic, products, timer, rng, effort=effort),
            max(timer.elapsed, algebra_seconds),
        )
    yield partial(compare_gates, miter, timer, rng), max(timer.elapsed, 2 + 2e-5 * len(miter.cone))
    yield partial(build_diagrams, miter, timer, attempt=attempt), max(timer.elapsed / 8, 1)
    if sums := words.get(1):
        yield (
            partial(compare_words, miter, logic, sums, timer, rng, effort=effort),
            max(timer.elapsed / 4, algebra_seconds / 4),
        )
    # SAT is at its worst on the adders inside wide perceptrons, so random simulation gets most of the time.
    yield partial(sample, miter, timer, rng), timer.elapsed * (2 if miter.is_mostly_sums else 1 / 32)
    pass_seconds = 2e-4 * len(miter.cone)
    if not miter.is_mostly_sums or pass_seconds < 1 + timer.elapsed:
        yield partial(sweep, miter, timer, rng, effort=effort), max(2 * timer.elapsed, 1 + pass_seconds)
        yield partial(solve, miter, timer), timer.elapsed / 8
