"""Backward rewriting: from the outputs to the inputs, each node gives way to its polynomial.

Nodes with the same fanins go together. For a full adder, sum + 2 * carry then becomes a + b + c, and the
polynomial stays linear. Elsewhere two choices keep it small, as Konrad and Scholl found (FMCAD 2024): which
node goes next, and whether a variable stands for a node or for its negation.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from heapq import heappop, heappush

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import is_constant, is_inverted, node_of
from circuitnn.logic.simulation import operate
from circuitnn.logic.truth_tables import all_ones, input_tables
from circuitnn.prove.algebra.polynomial import CONSTANT, Monomial, Polynomial, Terms, interpolated

type _Fanins = tuple[int, int, int]

_TABLES, _ONES = input_tables(3), all_ones(3)
# A full adder turns two terms into three. A step that grows no more than that never waits.
_PLAIN_GROWTH = 1


def word_polynomial(
    logic: Logic, word: Sequence[int], most_terms: int, running: Callable[[], bool]
) -> Terms | None:
    """The value of some literals, least significant first, in terms of the input nodes.

    None if it grows past `most_terms` on the way, or `running` says to stop.
    """
    rewriting = _Rewriting(logic, word)
    while rewriting.step():
        if len(rewriting.polynomial.terms) > most_terms or not running():
            return None
    return rewriting.polynomial.terms


class _Rewriting:
    def __init__(self, logic: Logic, word: Sequence[int]) -> None:
        self._logic = logic
        self.polynomial = Polynomial(len(word))
        for place, literal in enumerate(word):
            self.polynomial.add({CONSTANT: is_inverted(literal) << place})
            if not is_constant(literal):
                self.polynomial.add({frozenset([node_of(literal)]): (-1) ** is_inverted(literal) << place})
        # The nodes whose variables stand for their negations.
        self._inverted: set[int] = set()
        self._blocks: defaultdict[_Fanins, list[int]] = defaultdict(list)
        for node in logic.cone(word):
            if node > logic.input_count:
                self._blocks[logic.fanins(node)].append(node)
        self._readers = Counter(node for fanins in self._blocks for node in fanins)
        # Blocks that nothing reads any more, by their growth when last tried, and then latest first.
        self._ready: list[tuple[int, int, _Fanins]] = []
        for fanins in self._blocks:
            self._offer(fanins)

    def step(self) -> bool:
        """Rewrite one block, or put it off for one that may grow less. False once none is left."""
        if not self._ready:
            return False
        _, order, fanins = heappop(self._ready)
        change = self._substitution(fanins)
        growth = self.polynomial.growth(change) if self._ready else 0
        if growth > _PLAIN_GROWTH and growth > self._ready[0][0]:
            heappush(self._ready, (growth, order, fanins))
            return True
        self.polynomial.add(change)
        for node in fanins:
            if node > self._logic.input_count:
                self._choose_phase(node)
                self._readers[node] -= 1
                if not self._readers[node]:
                    self._offer(self._logic.fanins(node))
        return True

    def _offer(self, fanins: _Fanins) -> None:
        nodes = self._blocks[fanins]
        if not any(map(self._readers.get, nodes)):
            heappush(self._ready, (0, -nodes[-1], fanins))

    def _substitution(self, fanins: _Fanins) -> Terms:
        """What to add to be rid of a block's nodes. A product of them that is always 0 leaves no term."""
        tables = {node: self._table(node) for node in self._blocks[fanins]}
        a, b, c = (frozenset([node]) for node in fanins)
        products = CONSTANT, a, b, a | b, c, a | c, b | c, a | b | c
        change: defaultdict[Monomial, int] = defaultdict(int)
        for monomial in set().union(*map(self.polynomial.containing.__getitem__, tables)):
            coefficient, table = self.polynomial.terms[monomial], _ONES
            change[monomial] = -coefficient
            for node in tables.keys() & monomial:
                table &= tables[node]
            rest = monomial.difference(tables)
            for variables, factor in _table_terms(table):
                change[rest | products[variables]] += coefficient * factor
        return change

    def _table(self, node: int) -> int:
        """A node's variable as a function of its fanins' variables."""
        kind, *operands = self._logic.nodes[node]
        a, b, c = (
            table ^ _ONES * (is_inverted(operand) ^ (node_of(operand) in self._inverted)) if operand else 0
            for table, operand in zip(_TABLES, operands, strict=True)
        )
        return operate(kind, a, b, c) ^ _ONES * (node in self._inverted)

    def _choose_phase(self, node: int) -> None:
        if len(self.polynomial.containing[node]) > 1:
            change = self.polynomial.inversion(node)
            if self.polynomial.growth(change) < 0:
                self.polynomial.add(change)
                self._inverted ^= {node}


@cache
def _table_terms(table: int) -> list[tuple[int, int]]:
    return interpolated([table >> row & 1 for row in range(8)])
