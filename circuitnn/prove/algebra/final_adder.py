"""Puts a ripple adder in the place of a word's last adder, since a fast one has no small polynomials.

The adder is found by what it computes, whatever its structure. Simulation suggests the two operand bits of
each column, and an output is replaced only once it is proved equal to the ripple adder's.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np

from circuitnn.logic.graph import MAJ, Logic
from circuitnn.logic.literals import FALSE, TRUE, literal_of, negate, negate_if, node_of, nodes_of
from circuitnn.logic.simulation import Simulation, operate, simulate
from circuitnn.model.deadline import in_time
from circuitnn.model.ordering import reachable
from circuitnn.prove.methods.diagrams import build_diagrams
from circuitnn.prove.methods.plain_sat import solve
from circuitnn.prove.miter import Miter, Refuted
from circuitnn.prove.timer import TurnTimer
from circuitnn.simulate.packing import as_integers
from circuitnn.simulate.patterns import varied_words

# The two literals that one column adds.
type _Operands = tuple[int, int]

_SIMULATED_WORDS = 32
# The search for operands gives up after this many tries for each column.
_TRIES_A_COLUMN = 64


def with_ripple_adder(
    logic: Logic, word: Sequence[int], timer: TurnTimer, rng: np.random.Generator, seconds: float
) -> list[int]:
    """Literals that equal the word. The graph gains their nodes. Each kind of proof gets so many seconds."""
    inputs = as_integers(varied_words(rng, logic.input_count, _SIMULATED_WORDS))
    columns = _OperandSearch(logic, simulate(logic, inputs, 64 * _SIMULATED_WORDS)).columns(word)
    if not columns:
        return list(word)
    rippled, carry = [], FALSE
    for x, y in columns:
        bit, carry = logic.full_adder(x, y, carry)
        rippled.append(bit)
    differences = [*map(logic.xor, word, rippled)]
    miter = Miter(*_above(logic, {node_of(bit) for column in columns for bit in column}, differences))
    with suppress(Refuted):
        build_diagrams(miter, timer, seconds, 0)
    # What is left may rest on operand values that never occur, which only the whole graph shows.
    rest = Miter(logic, [differences[place] * (place in miter.open) for place in range(len(word))])
    with suppress(Refuted):
        solve(rest, timer, seconds)
    return [(word if place in rest.open else rippled)[place] for place in range(len(word))]


class _OperandSearch:
    def __init__(self, logic: Logic, values: Simulation) -> None:
        self._values = values
        # Pairs that some node reads together, by the values of their XOR. FALSE pairs with any node.
        self._pairs: defaultdict[int, dict[_Operands, None]] = defaultdict(dict)
        nodes = range(len(logic.nodes))
        read_together = (pair for node in nodes for pair in combinations(logic.fanins(node), 2) if pair[1])
        for first, second in in_time([*read_together, *((node, 0) for node in nodes)]):
            x, y = literal_of(first), literal_of(second)
            differs = values[x] ^ values[y]
            self._pairs[self._upright(differs)][x, negate_if(y, differs & 1)] = None

    def columns(self, word: Sequence[int]) -> list[_Operands]:
        """Operands whose sum is the word on every simulated vector, by a depth-first search."""
        values = self._values
        chosen: list[_Operands] = []
        path = [(0, self._options(values[word[0]]))]
        seen = set()
        for _ in range(_TRIES_A_COLUMN * len(word)):
            carry, options = path[-1]
            if (option := next(options, None)) is None:
                path.pop()
                chosen.pop()
                continue
            if len(path) == len(word):
                return [*chosen, option]
            carry = operate(MAJ, values[option[0]], values[option[1]], carry)
            if (len(path), carry) not in seen:
                seen.add((len(path), carry))
                chosen.append(option)
                path.append((carry, self._options(values[word[len(path)]] ^ carry)))
        return []

    def _options(self, differs: int) -> Iterator[_Operands]:
        for x, y in self._pairs.get(self._upright(differs), ()):
            y = negate_if(y, differs & 1)
            yield from ((x, y), (negate(x), negate(y)))

    def _upright(self, signature: int) -> int:
        """The values or their negation, whichever is 0 on the first vector."""
        return signature ^ self._values[TRUE] if signature & 1 else signature


def _above(logic: Logic, cut: set[int], outputs: Sequence[int]) -> tuple[Logic, list[int]]:
    """The outputs' cones down to a cut, whose nodes become free inputs."""
    nodes = sorted(reachable(nodes_of(outputs), lambda node: () if node in cut else logic.fanins(node)) - {0})
    leaves = [node for node in nodes if node in cut or node <= logic.input_count]
    return logic.window(leaves, nodes, outputs)
