"""The search for a counterexample among corner and random vectors. It never proves anything."""

import numpy as np

from circuitnn.prove.miter import Miter, Refuted
from circuitnn.prove.timer import TurnTimer
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.matrices import MatrixEngine
from circuitnn.simulate.packing import Words, random_words
from circuitnn.simulate.patterns import corner_words, varied_words

METHOD = "random vectors"
_VARIED_WORDS = 64
_MOST_WORDS = 1 << 21
_QUICK_BATCH_SECONDS = 0.05
_QUICK_SETUP_NODES = 20_000


def sample(miter: Miter, timer: TurnTimer, rng: np.random.Generator, seconds: float) -> None:
    """Try one small batch, and more for about so long."""
    timer.begin_turn(METHOD, seconds)
    width = miter.logic.input_count
    engine = simulator(miter)
    words = corner_words(width)
    count = _VARIED_WORDS
    while True:
        began = timer.elapsed
        words = np.hstack([words, varied_words(rng, width, _VARIED_WORDS)])
        refute_any(words, engine.run_packed(words), METHOD)
        if not timer.running():
            return
        if timer.elapsed - began < _QUICK_BATCH_SECONDS and count * (width + len(miter.open)) < _MOST_WORDS:
            count *= 2
        words = random_words(rng, width, count)


def simulator(miter: Miter) -> Engine | MatrixEngine:
    """Whichever is ready to simulate the open outputs sooner."""
    slow_setup = len(miter.cone) > _QUICK_SETUP_NODES and miter.is_mostly_sums
    return (MatrixEngine if slow_setup else Engine)(miter.logic, miter.outputs)


def refute_any(inputs: Words, outputs: Words, method: str) -> None:
    """Raise the first vector on which an output is 1, if there is one."""
    if hit := first_hit(outputs):
        word, mask = hit
        raise Refuted(inputs[:, word] & mask != 0, method)


def first_hit(outputs: Words) -> tuple[int, np.uint64] | None:
    """The first vector on which an output is 1: its word, and the mask of its bit."""
    hits = np.bitwise_or.reduce(outputs, axis=0)
    if not hits.any():
        return None
    word = int(np.flatnonzero(hits)[0])
    return word, np.uint64(int(hits[word]) & -int(hits[word]))
