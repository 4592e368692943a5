"""Wide perceptrons, compared by their weights rather than through the adders that they lower to."""

import random
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.graph import Copies, Logic
from circuitnn.logic.inequality import Inequality, signed_weights
from circuitnn.logic.literals import FALSE, copy_of, literal_of, node_of
from circuitnn.model.deadline import in_time
from circuitnn.prove.methods.knapsack import Answer, satisfy_both
from circuitnn.prove.methods.sampling import refute_any, simulator
from circuitnn.prove.miter import Miter
from circuitnn.prove.solver import ConeSolver
from circuitnn.prove.timer import TurnTimer
from circuitnn.simulate.packing import pack
from circuitnn.simulate.patterns import completed

METHOD = "integer reasoning"
# Gates are compared only if random projections of their weights, of this length, are this close.
_SKETCH_SIZE = 64
_LEAST_COSINE = 0.8
# The knapsack search is tried with each of these limits on its partial sums.
_STATES = (1 << 8, 1 << 11, 1 << 14, 1 << 17)
# SAT gets this many conflicts for each output, with the wide gates as free inputs.
_CONFLICTS = 1000
# A gate's error may be masked further on, so several vectors that show it are tried.
_WITNESSES, _COMPLETIONS = 16, 8


def compare_gates(miter: Miter, timer: TurnTimer, rng: np.random.Generator, seconds: float) -> None:
    """Merge gates that are the same function of their inputs, and try vectors on which others differ."""
    if not miter.logic.wide_gates or len(miter.view.gates) < 2:
        return
    timer.begin_turn(METHOD, seconds)
    view, width = miter.view, miter.logic.input_count
    matcher = _Matcher(len(view.gates), width, timer, rng)
    # In this graph each distinct gate is a further input, so hashing finds what else follows from a match.
    small = Logic(width + len(view.gates))
    copies = dict(enumerate([FALSE, *small.inputs[:width]]))
    distinct: list[int] = []
    merges: dict[int, int] = {}
    for node in in_time(view.nodes):
        if node in view.gates:
            match = matcher.match(view.gates[node].through(copies))
            if match is None:
                copies[node] = small.inputs[width + len(distinct)]
                distinct.append(node)
            else:
                merges[node] = literal_of(distinct[match[0]], match[1])
                copies[node] = copy_of(copies, merges[node])
        elif node > width:
            copies[node] = small.copy_node(miter.logic.nodes[node], copies)
    miter.close([i for i, output in miter.open.items() if copy_of(copies, output) == FALSE], METHOD)
    # Where the two sides share their wide gates, the logic after those may be equal whatever they give.
    solver = ConeSolver(small, timer, "Minisat22")
    for index, output in list(miter.open.items()):
        literal = copy_of(copies, output)
        if not solver.load_cones([literal]) or solver.possible([literal], _CONFLICTS) is not False:
            break
        miter.close([index], METHOD)
    for witnesses in filter(None, matcher.witnesses()) if miter.open else ():
        words = pack(np.array([completed(rng, values, width) for values in witnesses * _COMPLETIONS]))
        refute_any(words, simulator(miter).run_packed(words), METHOD)

    def merged(node: int, literal: int, copies: Copies) -> int:
        timer.running()
        twin = merges.get(node)
        return literal if twin is None or node_of(twin) not in copies else copy_of(copies, twin)

    if miter.open and merges:
        miter.rebuild(Logic(width), merged, METHOD)


class _Matcher:
    """Sorts gates into classes of equal functions. Variables up to `width` are the inputs of the proof."""

    def __init__(self, count: int, width: int, timer: TurnTimer, rng: np.random.Generator) -> None:
        self._width, self._timer, self._rng = width, timer, rng
        self._jitter = random.Random(int(rng.integers(1 << 62)))
        self._distinct: list[Inequality] = []
        self._sketches = np.zeros((count, _SKETCH_SIZE))
        self._directions: dict[int, NDArray[np.float64]] = {}
        # For similar gates that read the proof's inputs: one firing and the other not, and how.
        self._differences: list[tuple[Inequality, Inequality, dict[int, int]]] = []

    def match(self, gate: Inequality) -> tuple[int, int] | None:
        """The index of an equal gate among the distinct ones, and whether it is negated.

        If there is none, this gate becomes the next distinct one.
        """
        known = len(self._distinct)
        if self._timer.running(known / len(self._sketches)):
            self._sketches[known] = sketch = self._sketch(gate)
            cosines = self._sketches[:known] @ sketch
            if abs(cosines).max(initial=0) > _LEAST_COSINE:
                nearest = int(abs(cosines).argmax())
                other, negated = self._distinct[nearest], int(cosines[nearest] < 0)
                if self._equal(gate, other.negated() if negated else other):
                    return nearest, negated
        self._distinct.append(gate)
        return None

    def witnesses(self) -> Iterator[list[dict[int, int]]]:
        """Values of input nodes on which two similar gates differ: those at hand, and then some more."""
        yield [values for _, _, values in self._differences]
        more = islice(cycle(self._differences), max(0, _WITNESSES - len(self._differences)))
        yield [values for first, second, _ in more if (values := self._both(first, second))]

    def _sketch(self, gate: Inequality) -> NDArray[np.float64]:
        """A random projection of the gate's hyperplane. It only chooses which gates to compare."""
        # Seen from the centre of the cube, a gate's negation has the opposite sketch.
        terms, threshold = signed_weights(gate.weights, gate.literals, gate.threshold)
        terms[0] = 2 * threshold - 1 - sum(terms.values())
        for node in terms.keys() - self._directions.keys():
            self._directions[node] = self._rng.standard_normal(_SKETCH_SIZE)
        largest = max(1, *map(abs, terms.values()))
        directions = np.array([self._directions[node] for node in terms])
        sketch: NDArray[np.float64] = np.array([weight / largest for weight in terms.values()]) @ directions
        return sketch / float(np.linalg.norm(sketch) or 1)

    def _equal(self, first: Inequality, second: Inequality) -> bool:
        if first == second:
            return True
        for pair in (first, second.negated()), (second, first.negated()):
            answer = self._both(*pair)
            if answer and max(answer) <= self._width:
                self._differences.append((*pair, answer))
            if answer is not False:
                return False
        return True

    def _both(self, first: Inequality, second: Inequality) -> Answer:
        for states in _STATES:
            if (answer := satisfy_both(first, second, states, self._timer, self._jitter)) is not None:
                return answer
        return None
