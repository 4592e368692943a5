"""Compares two numbers as polynomials in the input bits. It suits multipliers, which defeat SAT."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from circuitnn.logic.adders import with_adders, with_plain_xors
from circuitnn.logic.graph import MAJ, Logic
from circuitnn.logic.simulation import simulate
from circuitnn.prove.algebra.final_adder import with_ripple_adder
from circuitnn.prove.algebra.polynomial import Monomial, Terms
from circuitnn.prove.algebra.rewriting import word_polynomial
from circuitnn.prove.algebra.words import Word, sides
from circuitnn.prove.miter import Miter
from circuitnn.prove.timer import TurnTimer

METHOD = "algebra"
# Rewriting stops past this many terms for each node, times the effort, or past this many in all.
_TERMS_A_NODE = 4
_MOST_TERMS = 1 << 20
# A graph with a majority among every so many nodes has its adders in plain view.
_NODES_A_MAJORITY = 4


def compare_words(
    miter: Miter,
    logic: Logic,
    words: Sequence[Word],
    timer: TurnTimer,
    rng: np.random.Generator,
    seconds: float,
    effort: int,
) -> None:
    """The words' literals belong to `logic`, the graph that the miter began with."""

    def polynomial(literals: Sequence[int]) -> Terms | None:
        graph, bits = logic.trimmed(literals)
        if _NODES_A_MAJORITY * Counter(node[0] for node in graph.nodes)[MAJ] < graph.operation_count:
            graph, bits = with_adders(*with_plain_xors(graph, bits))
        bits = with_ripple_adder(graph, bits, timer, rng, seconds / 16)
        timer.begin_turn(METHOD, end - timer.elapsed)
        return word_polynomial(
            graph, bits, min(_TERMS_A_NODE * effort * len(graph.nodes), _MOST_TERMS), timer.running
        )

    end = timer.elapsed + seconds
    for word in words:
        timer.begin_turn(METHOD, end - timer.elapsed)
        if not timer.running() or miter.open.keys().isdisjoint(bit.output for bit in word):
            continue
        ours, theirs = sides(word)
        if (first := polynomial(ours)) is None or (second := polynomial(theirs)) is None:
            continue
        if first == second:
            miter.close([bit.output for bit in word if bit.output in miter.open], METHOD)
        else:
            _refute(miter, min((monomial for monomial, _ in first.items() ^ second.items()), key=len))


def _refute(miter: Miter, monomial: Monomial) -> None:
    """Set the inputs of a shortest term of the difference, and no others: then that term is all of it.

    An assumption may still rule that input out.
    """
    refuted = miter.refuted(dict.fromkeys(monomial, 1), METHOD)
    values = simulate(miter.logic, refuted.bits, 1)
    if any(values[output] for output in miter.outputs):
        raise refuted
