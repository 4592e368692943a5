"""The search for a fault that waits behind a rare condition, such as one value of a wide input.

SAT meets each simple condition that no random vector met, and the other inputs stay random.
"""

import numpy as np

from circuitnn.logic.literals import FALSE, TRUE, literal_of
from circuitnn.logic.simulation import simulate
from circuitnn.model.deadline import in_time
from circuitnn.model.ordering import reachable
from circuitnn.prove.methods.sampling import refute_any
from circuitnn.prove.miter import Miter
from circuitnn.prove.solver import ConeSolver
from circuitnn.prove.timer import TurnTimer
from circuitnn.simulate.packing import as_integers, as_words, pack, random_words
from circuitnn.simulate.patterns import completed

METHOD = "rare signals"
_RANDOM_WORDS = 8
# A condition is simple if, written out as a formula, it has at most this many nodes for each input.
_NODES_AN_INPUT = 64
_MOST_CONDITIONS = 256
_VECTORS_A_CONDITION = 16
_CONFLICTS = 1000


def excite_rare_signals(miter: Miter, timer: TurnTimer, rng: np.random.Generator, seconds: float) -> None:
    timer.begin_turn(METHOD, seconds)
    width = miter.logic.input_count
    vectors = []
    rare = _rare_conditions(miter, rng)
    fanins = miter.logic.fanins
    for _ in range(_MOST_CONDITIONS):
        if not rare:
            break
        node, condition = rare.popitem()
        # A solver of its own, so that a solution names no inputs but the condition's.
        solver = ConeSolver(miter.logic, timer, "Minisat22")
        if solver.load_cones([condition]) and solver.possible([condition], _CONFLICTS):
            needed = solver.input_values()
            vectors += [completed(rng, needed, width) for _ in range(_VECTORS_A_CONDITION)]
            # The parts of a condition need no turn of their own.
            for part in reachable([node], fanins):
                rare.pop(part, None)
    if vectors:
        words = pack(np.array(vectors))
        values = simulate(miter.logic, as_integers(words), 64 * words.shape[1])
        refute_any(words, as_words([values[output] for output in miter.outputs], words.shape[1]), METHOD)


def _rare_conditions(miter: Miter, rng: np.random.Generator) -> dict[int, int]:
    """The simple nodes that never changed, smallest first, each with its literal that stayed 0."""
    logic = miter.logic
    values = simulate(
        logic, as_integers(random_words(rng, logic.input_count, _RANDOM_WORDS)), 64 * _RANDOM_WORDS
    )
    most, constants = _NODES_AN_INPUT * logic.input_count, {values[FALSE]: 0, values[TRUE]: 1}
    # The size of each simple node's formula.
    sizes = {0: 0}
    rare: dict[int, int] = {}
    for node in in_time(miter.cone):
        a, b, c = logic.fanins(node)
        if (size := 1 + sizes.get(a, most) + sizes.get(b, most) + sizes.get(c, most)) <= most:
            sizes[node] = size
            if values.by_node[node] in constants:
                rare[node] = literal_of(node, constants[values.by_node[node]])
    return {node: rare[node] for node in sorted(rare, key=sizes.__getitem__)}
