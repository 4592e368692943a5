"""The search for a failure among random runs from the start. It never proves anything."""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from circuitnn.model.deadline import in_time
from circuitnn.prove.methods.sampling import first_hit
from circuitnn.prove.sequential.search import ModelCheck, Steps
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import Words, random_words

METHOD = "random runs"
_WORDS = 16
_FIRST_CYCLES, _MOST_DOUBLINGS = 32, 15
_CYCLES_AT_ONCE = 16


def stimulus(seed: int, width: int, words: int) -> Iterator[Words]:
    """The inputs of 64 * `words` runs, cycle after cycle.

    A reset that is on half the time keeps a run near the start. So in most runs, some inputs have a usual
    value, which they leave seldom or never.
    """
    rng = np.random.default_rng(seed)
    usual, steady, fixed, other = (random_words(rng, width, words) for _ in range(4))
    steady[:, 0::4] = 0
    steady[:, 1::4] |= other[:, 1::4]
    steady[:, 2::4] = ~np.uint64(0)
    while True:
        noise = random_words(rng, 5 * _CYCLES_AT_ONCE * width, words).reshape(
            5, _CYCLES_AT_ONCE, width, words
        )
        seldom = np.bitwise_and.reduce(noise[1:]) & ~fixed
        yield from usual ^ noise[0] & (seldom | ~steady)


def run_randomly(search: ModelCheck) -> Steps[None]:
    """Each batch of runs is twice as long as the last."""
    system = search.system
    engine = Engine(system.logic, [*system.next, *system.bad], threads=1)
    for seed in count():
        state = np.zeros((len(system.next), _WORDS), np.uint64)
        cycles = _FIRST_CYCLES << min(seed, _MOST_DOUBLINGS)
        for cycle, inputs in enumerate(islice(stimulus(seed, system.input_count, _WORDS), cycles), 1):
            yield
            if search.failure is not None and cycle >= len(search.failure):
                break
            results = engine.run_packed(np.concatenate([inputs, state]))
            state = results[: len(state)]
            if hit := first_hit(results[len(state) :]):
                word, mask = hit
                rows = in_time(islice(stimulus(seed, system.input_count, _WORDS), cycle), len(inputs))
                search.record_failure(
                    [(row[:, word] & mask != 0).astype(int).tolist() for row in rows], METHOD
                )
