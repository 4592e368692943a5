"""Puts a ripple adder in the place of a word's last adder, since a fast one has no small polynomials.

The adder is found by what it computes, whatever its structure. Simulation suggests the two operand bits of
each column, and an output is replaced only once it is proved equal to the ripple adder's.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, combinations, product
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from circuitnn.logic.graph import MAJ, Logic
from circuitnn.logic.literals import (
    FALSE,
    TRUE,
    is_constant,
    literal_of,
    negate,
    negate_if,
    node_of,
    nodes_of,
)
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
    search = _OperandSearch(logic, simulate(logic, inputs, 64 * _SIMULATED_WORDS))
    end, best = timer.elapsed + seconds, _Replacement(list(word), set(), 0)
    for columns in _candidates(logic, word, search):
        found = _replacement(logic, word, columns, timer, end - timer.elapsed)
        best = max(best, found, key=attrgetter("proved"))
        if (found.proved and not found.open) or timer.elapsed > end:
            break
    # What is left may rest on operand values that never occur, which only the whole graph shows.
    differences = [logic.xor(bit, best.bits[place]) * (place in best.open) for place, bit in enumerate(word)]
    rest = Miter(logic, differences)
    with suppress(Refuted):
        solve(rest, timer, seconds)
    return [(word if place in rest.open else best.bits)[place] for place in range(len(word))]


class _Replacement(NamedTuple):
    """A ripple adder's bits, where they may differ from the word, and how many with two operands do not."""

    bits: list[int]
    open: set[int]
    proved: int


def _candidates(logic: Logic, word: Sequence[int], search: _OperandSearch) -> Iterator[list[_Operands]]:
    """The operands of each column, for each adder that the word may come from.

    The low end of an adder tree can pass for part of the last one, so each low column is tried as a start.
    Those that read nothing but their operands come first, since they are quick to prove.
    """
    for start, latest in product(range(len(word) // 4), (False, True)):
        if later := search.columns(word[start:], latest):
            cut = _cut(later)
            if all(
                node > logic.input_count or node in cut for node in _nodes_above(logic, cut, word[start:])
            ):
                yield [*((bit, FALSE) for bit in word[:start]), *later]
    if whole := search.columns(word):
        yield whole


def _replacement(
    logic: Logic, word: Sequence[int], columns: Sequence[_Operands], timer: TurnTimer, seconds: float
) -> _Replacement:
    """Compares the word with a ripple adder, as functions of free operands."""
    bits, carry = [], FALSE
    for x, y in columns:
        bit, carry = logic.full_adder(x, y, carry)
        bits.append(bit)
    miter = Miter(*_above(logic, _cut(columns), [*map(logic.xor, word, bits)]))
    if miter.open:
        with suppress(Refuted):
            build_diagrams(miter, timer, seconds, 0)
    proved = sum(place not in miter.open and not is_constant(y) for place, (_, y) in enumerate(columns))
    return _Replacement(bits, set(miter.open), proved)


def _cut(columns: Sequence[_Operands]) -> set[int]:
    return set(nodes_of(chain.from_iterable(columns)))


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

    def columns(self, word: Sequence[int], latest: bool = False) -> list[_Operands]:
        """Operands whose sum is the word on every simulated vector, by a depth-first search."""
        values = self._values
        chosen: list[_Operands] = []
        path = [(0, self._options(word[0], 0, latest))]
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
                path.append((carry, self._options(word[len(path)], carry, latest)))
        return []

    def _options(self, bit: int, carry: int, latest: bool) -> Iterator[_Operands]:
        """The operands that give this bit after such a carry: pairs first, or else the latest nodes."""
        differs = self._values[bit] ^ carry
        pairs = list(self._pairs.get(self._upright(differs), ()))
        if latest:
            # The bit itself comes last, since it fits any column with no carry.
            pairs.sort(key=lambda pair: (node_of(pair[0]) == node_of(bit), pair[0] != FALSE, -pair[0]))
        for x, y in pairs:
            y = negate_if(y, differs & 1)
            yield from ((x, y), (negate(x), negate(y)))

    def _upright(self, signature: int) -> int:
        """The values or their negation, whichever is 0 on the first vector."""
        return signature ^ self._values[TRUE] if signature & 1 else signature


def _nodes_above(logic: Logic, cut: set[int], outputs: Sequence[int]) -> set[int]:
    return reachable(nodes_of(outputs), lambda node: () if node in cut else logic.fanins(node)) - {0}


def _above(logic: Logic, cut: set[int], outputs: Sequence[int]) -> tuple[Logic, list[int]]:
    """The outputs' cones down to a cut, whose nodes become free inputs."""
    nodes = sorted(_nodes_above(logic, cut, outputs))
    leaves = [node for node in nodes if node in cut or node <= logic.input_count]
    return logic.window(leaves, nodes, outputs)
