"""Candidates that depend on one sum of the inputs: a constant, a perceptron, a count and a parity."""

import numpy as np

from circuitnn.learn.fitting.problem import Candidate, Fit, LabelProblem, end_with_wins
from circuitnn.logic.inequality import ALWAYS, NEVER, on_inputs
from circuitnn.logic.netlist import Netlist
from circuitnn.model.deadline import in_time
from circuitnn.simulate.packing import as_integers, pack
from circuitnn.synthesis.separability import separate_narrowly
from circuitnn.synthesis.weighted_sums import counting_network

# Past this many inputs, the linear program would take longer than all the other candidates.
_MOST_SEPARATED_INPUTS = 256
# With fewer rows than this for each input, a parity may fit by chance.
_ROWS_AN_INPUT = 4


def _constant(problem: LabelProblem) -> Fit:
    netlist = Netlist(problem.input_count)
    bits = problem.class_bits[np.bincount(problem.rows.wanted).argmax()]
    netlist.set_drivers([netlist.append(ALWAYS if bit else NEVER) for bit in bits])
    return Fit(netlist)


def _perceptron(problem: LabelProblem) -> Fit | None:
    bits, classes = problem.rows
    if problem.class_count != 2 or problem.input_count > _MOST_SEPARATED_INPUTS or np.ptp(classes) == 0:
        return None
    found = separate_narrowly(bits, classes == 1, problem.input_count, set())
    if found is None:
        return None
    gate, netlist = on_inputs(found), Netlist(problem.input_count)
    if problem.max_weight and gate.weights[0] > problem.max_weight:
        return None
    return Fit(end_with_wins(netlist, [netlist.append(gate)], problem))


def _count(problem: LabelProblem) -> Fit | None:
    """A symmetric function: the commonest class at each number of 1s."""
    bits, classes = problem.rows
    if problem.class_count != 2:
        return None
    counts = bits.sum(axis=1, dtype=np.int64)
    lead = np.bincount(counts, 2 * classes - 1)
    answers = {count: bool(lead[count] > 0) for count in np.unique(counts).tolist()}
    return _function_of_sum([1] * problem.input_count, answers, problem)


def _parity(problem: LabelProblem) -> Fit | None:
    """The XOR of some inputs, or its negation, if one fits every row: Gaussian elimination modulo 2."""
    bits, classes = problem.rows
    if problem.class_count != 2 or len(bits) < _ROWS_AN_INPUT * problem.input_count:
        return None
    # Each row is an equation in one integer: the class in bit 0, then the constant 1, then the inputs.
    equations = np.column_stack([classes.astype(np.uint8), np.ones(len(bits), np.uint8), bits])
    pivots: dict[int, int] = {}
    for equation in in_time(as_integers(pack(equations.T))):
        while pivot := pivots.get(equation.bit_length()):
            equation ^= pivot
        if equation == 1:
            return None
        pivots[equation.bit_length()] = equation
    solution = 1
    for length, equation in sorted(pivots.items()):
        if (equation & solution).bit_count() % 2:
            solution |= 1 << length - 1
    _, negated, *weights = (solution >> at & 1 for at in range(equations.shape[1]))
    answers = {total: total % 2 != negated for total in range(sum(weights) + 1)}
    return _function_of_sum(weights, answers, problem)


def _function_of_sum(weights: list[int], answers: dict[int, bool], problem: LabelProblem) -> Fit:
    netlist = Netlist(problem.input_count)
    nodes = [netlist.append(gate, "count") for gate in counting_network(weights, answers)]
    return Fit(end_with_wins(netlist, nodes[-1:], problem))


CONSTANT = Candidate("the commonest class", _constant)
PERCEPTRON = Candidate("one perceptron that fits every row", _perceptron, is_exact=True)
COUNT = Candidate("a count of the inputs", _count)
PARITY = Candidate("a parity of inputs", _parity, is_exact=True)
