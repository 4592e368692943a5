"""A random search for flips that change the output, where there are too many sets to try them all."""

import numpy as np
from numpy.typing import NDArray

from circuitnn.model.deadline import check_deadline
from circuitnn.model.ports import Bits
from circuitnn.prove.robustness.flips import Flips
from circuitnn.prove.robustness.simulation import Changes, SimulatedModel

_POPULATION, _LEAST_PARENTS = 4096, 64
# A search ends after this many generations in which no smaller set changed the output.
_PATIENCE = 6
# A child takes up to this share of its flips from other sets than its parent.
_MIXING = 0.5


def search(
    subject: SimulatedModel, row: Bits, outputs: list[int], most: int, rng: np.random.Generator
) -> list[int]:
    """At most so many positions to flip, or none if it finds none.

    Many flips easily change the output. It starts with sets that do, and breeds smaller ones from them.
    """
    width, size = len(row), most
    while True:
        changes = subject.around(row, outputs, size)
        hits = _hits(changes, rng.integers(0, width, (size, _POPULATION)), width)
        if len(hits) >= (1 if size == most else _LEAST_PARENTS) or size >= width:
            break
        size = min(2 * size, width)
    failures = 0
    while len(hits) and size > most and failures < _PATIENCE:
        smaller = max(most, size - max(1, size >> (3 + failures)))
        if len(children := _hits(changes, _bred(hits, smaller, rng), width)):
            hits, size, failures = children, smaller, 0
        else:
            # More sets of the same size give the next generation more to draw on.
            hits = _hits(changes, _bred(hits, size, rng), width) or hits
            failures += 1
    return _pruned(changes, hits.flipped(0), width) if len(hits) and size <= most else []


def _pruned(changes: Changes, flipped: list[int], width: int) -> list[int]:
    """Drops one flip after another, as long as the output still changes."""
    while True:
        without_one = np.where(np.eye(len(flipped), dtype=bool), width, np.array(flipped)[:, None])
        if not (hits := _hits(changes, without_one, width)):
            return flipped
        flipped = hits.flipped(0)


def _bred(parents: Flips, size: int, rng: np.random.Generator) -> NDArray[np.intp]:
    chosen = parents.positions[:, rng.integers(0, len(parents), _POPULATION)]
    children = rng.permuted(chosen, axis=0)[:size]
    # The inputs that many parents flip are the likeliest to be drawn.
    pool = np.concatenate([parents.positions[parents.positions < parents.width], np.arange(parents.width)])
    is_new = (rng.random(children.shape) < _MIXING * rng.random(_POPULATION)) | (children == parents.width)
    return np.where(is_new, rng.choice(pool, children.shape), children)


def _hits(changes: Changes, positions: NDArray[np.intp], width: int) -> Flips:
    """The sets that change the output. A position that was drawn twice counts once."""
    check_deadline()
    positions.sort(axis=0)
    positions[1:][positions[1:] == positions[:-1]] = width
    return Flips(positions[:, changes(Flips(positions, width))], width)
