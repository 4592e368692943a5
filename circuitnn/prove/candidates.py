"""Classes of nodes that no vector has yet told apart, up to inversion."""

import numpy as np
from numpy.typing import NDArray

from circuitnn.prove.clock import Clock
from circuitnn.prove.miter import Miter
from circuitnn.prove.sampling import refute_any
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import Words, random_words

_WORDS_AT_ONCE = 1 << 22


class Candidates:
    """Each node has a key, a hash of its values so far. Equal keys are a guess, and never a proof."""

    def __init__(self, miter: Miter, clock: Clock, rng: np.random.Generator) -> None:
        self._logic, self._outputs, self._clock, self._rng = miter.logic, miter.outputs, clock, rng
        self._watch(np.array([0, *miter.cone]))
        self._keys = np.zeros(len(self._logic.nodes), np.uint64)
        # A node is compared in the polarity in which it is 0 on the all-zero vector.
        self._phases = self._keys.copy()
        at_zero = self._engine.run_packed(np.zeros((self._logic.input_count, 1), np.uint64))
        self._phases[self._nodes] = at_zero[: len(self._nodes), 0]
        self._classes: dict[int, NDArray[np.intp]] = {}

    def refine(self, words: Words, method: str) -> None:
        """Fold the nodes' values on these vectors into their keys. A counterexample is raised."""
        step = max(8, _WORDS_AT_ONCE // len(self._nodes))
        for start in range(0, words.shape[1], step):
            part = np.ascontiguousarray(words[:, start : start + step])
            values = self._engine.run_packed(part)
            refute_any(part, values[len(self._nodes) :], method)
            values = values[: len(self._nodes)]
            values ^= self._phases[self._nodes, None]
            # A product carries differences only upward, so the high half is first folded down.
            values ^= values >> np.uint64(32)
            self._keys[self._nodes] += values @ (random_words(self._rng, 1, part.shape[1])[0] | np.uint64(1))
            if not self._clock.running():
                return

    def group(self) -> None:
        """Form the classes, and stop simulating nodes that are alone in theirs."""
        order = self._nodes[np.argsort(self._keys[self._nodes], kind="stable")]
        keys = self._keys[order]
        edges = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])
        sizes = np.diff(edges)
        self._classes = {}
        for start, size in zip(edges[:-1][sizes > 1].tolist(), sizes[sizes > 1].tolist(), strict=True):
            members = order[start : start + size]
            self._classes.update(dict.fromkeys(members[1:].tolist(), members))
        watched = np.sort(order[np.repeat(sizes > 1, sizes)])
        if 0 < len(watched) < len(self._nodes) // 2:
            self._watch(watched)

    def twin(self, node: int) -> int | None:
        """The first earlier literal that may equal this node."""
        members = self._classes.get(node)
        if members is None:
            return None
        if self._keys[members[0]] != self._keys[node]:
            members = members[self._keys[members] == self._keys[node]]
            self._classes.update(dict.fromkeys(members.tolist(), members))
        first = int(members[0])
        return None if first == node else 2 * first + int(self._phases[first] != self._phases[node])

    def _watch(self, nodes: NDArray[np.intp]) -> None:
        self._nodes = nodes
        self._engine = Engine(self._logic, [*(2 * nodes).tolist(), *self._outputs], threads=1)
