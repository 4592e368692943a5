"""Wide perceptrons, compared by their weights rather than through the adders that they lower to."""

import random
from itertools import cycle, islice

import numpy as np

from circuitnn.logic.graph import Copies, Inequality, Logic
from circuitnn.prove.clock import Clock
from circuitnn.prove.knapsack import Answer, Linear, satisfy_both
from circuitnn.prove.miter import Miter
from circuitnn.prove.sampling import refute_any
from circuitnn.prove.stimuli import completed
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import pack

METHOD = "integer reasoning"
_SKETCH_SIZE = 64
_LEAST_COSINE = 0.8
_STATES = (1 << 8, 1 << 11, 1 << 14, 1 << 17)
# A gate's error may be masked further on, so several vectors that show it are tried.
_WITNESSES, _COMPLETIONS = 16, 8


def compare_gates(miter: Miter, clock: Clock, rng: np.random.Generator, seconds: float) -> None:
    """Merge gates that are the same function of their inputs, and try vectors on which others differ."""
    clock.begin_turn(METHOD, seconds)
    gates = miter.wide_gates()
    if len(gates) < 2:
        return
    width = miter.logic.input_count
    matcher = _Matcher(gates, width, clock, rng)
    miter.rebuild(Logic(width), matcher.simplify, METHOD)
    if miter.open and (witnesses := matcher.witnesses()):
        words = pack(np.array([completed(rng, values, width) for values in witnesses * _COMPLETIONS]))
        refute_any(words, Engine(miter.logic, miter.outputs).run_packed(words), METHOD)


class _Matcher:
    def __init__(
        self, gates: dict[int, Inequality], width: int, clock: Clock, rng: np.random.Generator
    ) -> None:
        self._gates, self._width, self._clock, self._rng = gates, width, clock, rng
        self._jitter = random.Random(int(rng.integers(1 << 62)))
        # The distinct gates so far, over the new graph, each with its literal and its sketch.
        self._known: list[tuple[Linear, int]] = []
        self._sketches = np.zeros((len(gates), _SKETCH_SIZE))
        self._directions: dict[int, np.ndarray] = {}
        # For similar gates that read the graph's inputs: one firing and the other not, and how.
        self._differences: list[tuple[Linear, Linear, dict[int, int]]] = []

    def simplify(self, node: int, literal: int, copies: Copies) -> int:
        if node not in self._gates or not self._clock.running(len(self._known) / len(self._gates)):
            return literal
        linear = _over_nodes(self._gates[node].through(copies))
        sketch = self._sketch(linear)
        if self._known:
            cosines = self._sketches[: len(self._known)] @ sketch
            nearest = int(abs(cosines).argmax())
            other, target = self._known[nearest]
            if cosines[nearest] < 0:
                other, target = other.negated(), target ^ 1
            if target == literal or (abs(cosines[nearest]) > _LEAST_COSINE and self._equal(linear, other)):
                return target
        self._sketches[len(self._known)] = sketch
        self._known.append((linear, literal))
        return literal

    def witnesses(self) -> list[dict[int, int]]:
        """Values of input nodes on which two similar gates differ."""
        found = [values for _, _, values in self._differences]
        for first, second, _ in islice(cycle(self._differences), max(0, _WITNESSES - len(found))):
            if values := self._both(first, second):
                found.append(values)
        return found

    def _sketch(self, linear: Linear) -> np.ndarray:
        """A random projection of the gate's hyperplane. It only chooses which gates to compare."""
        # Seen from the centre of the cube, a gate's negation has the opposite sketch.
        terms = {**linear.weights, 0: 2 * linear.threshold - 1 - sum(linear.weights.values())}
        for node in terms.keys() - self._directions.keys():
            self._directions[node] = self._rng.standard_normal(_SKETCH_SIZE)
        largest = max(1, *map(abs, terms.values()))
        sketch: np.ndarray = np.array([weight / largest for weight in terms.values()]) @ np.array(
            [self._directions[node] for node in terms]
        )
        return sketch / (np.linalg.norm(sketch) or 1)

    def _equal(self, first: Linear, second: Linear) -> bool:
        for pair in (first, second.negated()), (second, first.negated()):
            answer = self._both(*pair)
            if answer and max(answer) <= self._width:
                self._differences.append((*pair, answer))
            if answer is not False:
                return False
        return True

    def _both(self, first: Linear, second: Linear) -> Answer:
        for states in _STATES:
            if (answer := satisfy_both(first, second, states, self._clock, self._jitter)) is not None:
                return answer
        return None


def _over_nodes(gate: Inequality) -> Linear:
    weights: dict[int, int] = {}
    threshold = gate.threshold
    for weight, literal in zip(gate.weights, gate.literals, strict=True):
        if literal & 1:
            threshold, weight = threshold - weight, -weight
        weights[literal >> 1] = weights.get(literal >> 1, 0) + weight
    weights.pop(0, None)
    return Linear(weights, threshold)
