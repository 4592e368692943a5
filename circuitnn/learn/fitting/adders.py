"""The candidate that reads the two halves of the inputs as binary numbers, and adds or compares them.

Their low bits decide so few rows that no statistics would find them, so the form is tried whole.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from circuitnn.learn.data.arrays import transposed
from circuitnn.learn.fitting.problem import Candidate, Fit, LabelProblem, end_with_wins
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import FALSE, TRUE, literal_of, negate, negate_if
from circuitnn.logic.netlist import Netlist

# Up to this width a comparison is one perceptron. Past it, a chain of carries keeps the weights at 1.
_WIDEST_PERCEPTRON = 12
# On fewer rows than this, some bit might match by chance.
_FEWEST_ROWS = 64


def _fit(problem: LabelProblem) -> Fit | None:
    width, is_odd = divmod(problem.input_count, 2)
    if problem.class_count != 2 or is_odd or len(problem.rows.bits) < _FEWEST_ROWS:
        return None
    columns, wanted = transposed(problem.rows.bits), problem.rows.wanted
    netlist = Netlist(problem.input_count)
    places = [(at, width + at) for at in range(width)]
    for order, is_signed, subtracts, carry_in in product((places, places[::-1]), (0, 1), (0, 1), (0, 1)):
        carry = np.full(len(wanted), carry_in, np.uint8)
        pairs = []
        for place, (first, second) in enumerate(order, 1):
            # In two's complement, the top bits count against the others.
            flip = is_signed if place == width else 0
            a, b = netlist.inputs[first], netlist.inputs[second]
            pairs.append((negate_if(a, bool(flip)), negate_if(b, flip != subtracts)))
            total = (columns[first] ^ flip) + (columns[second] ^ (flip ^ subtracts)) + carry
            carry = total >> 1
            for is_sum, bit in ((True, total & 1), (False, carry)):
                if np.ptp(differs := bit ^ wanted) == 0:
                    gate = _last_gate(netlist, pairs, carry_in, is_sum, problem.max_weight)
                    node = netlist.append(gate.negated() if differs[0] else gate)
                    return Fit(end_with_wins(netlist, [node], problem))
    return None


def _last_gate(
    netlist: Netlist, pairs: Sequence[tuple[int, int]], carry_in: int, is_sum: bool, max_weight: int | None
) -> Inequality:
    """The sum bit or the carry of the last pair of literals. The least significant pair comes first."""
    top = 1 << len(pairs) - 1
    if not is_sum and len(pairs) <= _WIDEST_PERCEPTRON and top <= (max_weight or top):
        weights = [1 << place for place, pair in enumerate(pairs) for _ in pair]
        return Inequality.at_least(weights, [each for pair in pairs for each in pair], 2 * top - carry_in)

    def count_reaches(literals: Sequence[int], count: int, name: str) -> int:
        return literal_of(netlist.append(Inequality.at_least([1] * 3, literals, count), name))

    carry = TRUE if carry_in else FALSE
    for pair in pairs[:-1]:
        carry = count_reaches([*pair, carry], 2, "carry")
    last = [*pairs[-1], carry]
    if is_sum:
        one, two, three = (count_reaches(last, count, "count") for count in (1, 2, 3))
        last = [one, negate(two), three]
    return Inequality.at_least([1] * 3, last, 2)


ADDER = Candidate("a sum or comparison of two numbers", _fit, is_exact=True)
