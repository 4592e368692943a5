"""Candidates for SAT sweeping: classes of nodes that no vector has yet told apart, up to inversion."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.literals import literal_of
from circuitnn.logic.simulation import simulate
from circuitnn.prove.methods import sampling
from circuitnn.prove.miter import Miter
from circuitnn.prove.timer import TurnTimer
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import Words, as_integers, as_words, random_words

_WORDS_AT_ONCE = 1 << 22
_MOST_TWINS = 8


class Candidates:
    """Each node has a key, a hash of its values so far. Equal keys are a guess, and never a proof."""

    def __init__(self, miter: Miter, timer: TurnTimer, rng: np.random.Generator, words: Words) -> None:
        """The classes on these vectors. A counterexample is raised."""
        self._logic, self._outputs, self._rng = miter.logic, miter.outputs, rng
        nodes = [0, *miter.cone]
        # A node is compared in the polarity in which it is 0 on the all-zero vector.
        phases = [*simulate(self._logic, [0] * self._logic.input_count, 1).by_node.values()]
        self._phases = -np.array(phases, np.uint64)
        self._keys = np.zeros(len(phases), np.uint64)
        # Every node is wanted, and only once, so setting up an engine would cost more than it saves.
        step = max(8, _WORDS_AT_ONCE // len(phases))
        for start in range(0, words.shape[1], step):
            part = words[:, start : start + step]
            values = simulate(self._logic, as_integers(part), 64 * part.shape[1])
            sampling.refute_any(
                part, as_words([values[x] for x in self._outputs], part.shape[1]), sampling.METHOD
            )
            self._fold(np.array(nodes), as_words([values.by_node[node] for node in nodes], part.shape[1]))
            timer.running()
        self._classes: dict[int, NDArray[np.intp]] = {}
        self._watched = self._group(np.array(nodes))

    def refine(self, words: Words, method: str) -> None:
        """Split the classes by a few more vectors. A counterexample is raised."""
        values = self._engine.run_packed(words)
        sampling.refute_any(words, values[len(self._watched) :], method)
        self._fold(self._watched, values[: len(self._watched)])

    def twins(self, node: int) -> list[int]:
        """The first few earlier literals that may equal this node."""
        members = self._classes.get(node)
        if members is None:
            return []
        if self._keys[members[0]] != self._keys[node]:
            members = members[self._keys[members] == self._keys[node]]
            self._classes.update(dict.fromkeys(members.tolist(), members))
        keys, phases = self._keys, self._phases
        earlier = (other for other in members[:_MOST_TWINS].tolist() if other < node)
        return [
            literal_of(other, int(phases[other] != phases[node]))
            for other in earlier
            if keys[other] == keys[node]
        ]

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self._logic, [*map(literal_of, self._watched.tolist()), *self._outputs], threads=1)

    def _fold(self, nodes: NDArray[np.intp], values: Words) -> None:
        values = values ^ self._phases[nodes, None]
        # A product carries differences only upward, so the high half is first folded down.
        values ^= values >> np.uint64(32)
        self._keys[nodes] += values @ (random_words(self._rng, 1, values.shape[1])[0] | np.uint64(1))

    def _group(self, nodes: NDArray[np.intp]) -> NDArray[np.intp]:
        """Form the classes. Gives the nodes that are not alone in theirs."""
        order = nodes[np.argsort(self._keys[nodes], kind="stable")]
        keys = self._keys[order]
        edges = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])
        sizes = np.diff(edges)
        for start, size in zip(edges[:-1][sizes > 1].tolist(), sizes[sizes > 1].tolist(), strict=True):
            members = order[start : start + size]
            self._classes.update(dict.fromkeys(members[1:].tolist(), members))
        return np.sort(order[np.repeat(sizes > 1, sizes)])
