"""Finds the outputs that depend only on how many of their inputs are 1, and builds them from the count."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from circuitnn.logic.graph import Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import input_literal, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.simulation import simulate
from circuitnn.logic.table_arrays import from_bits, to_bits
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.perceptron import Perceptron
from circuitnn.prove.budgeted import prove_zero_within_budget
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.weighted_sums import binary_digits, changing_sums, counting_network, folded_networks

# Past this many vectors times nodes, symmetry is not looked for.
_MOST_BITS = 1 << 29
_RANDOM_VECTORS = 256


class Symmetric(NamedTuple):
    """`answers[k]` is the output when k of these input literals are 1."""

    inputs: tuple[int, ...]
    answers: tuple[int, ...]

    @property
    def by_count(self) -> dict[int, bool]:
        return dict(enumerate(map(bool, self.answers)))


def with_counting_networks(netlist: Netlist, functions: Mapping[int, Symmetric]) -> Netlist:
    """The outputs at these positions in two levels, of which only the first reads the inputs."""
    return _replaced(netlist, functions, lambda each: counting_network([1] * len(each.inputs), each.by_count))


def with_counters(netlist: Netlist, functions: Mapping[int, Symmetric], rules: Rules) -> Netlist:
    """The outputs at these positions from the fewest gates or levels, each gate reading all their inputs."""

    def best(function: Symmetric) -> list[Inequality]:
        networks = [gates for gates in _counters(function, rules) if all(map(rules.admit, gates))]
        return min(networks[:1] if rules.goal == "depth" else networks, key=len, default=[])

    return _replaced(netlist.rebuilt(), functions, best).rebuilt()


def _replaced(
    netlist: Netlist, functions: Mapping[int, Symmetric], network: Callable[[Symmetric], list[Inequality]]
) -> Netlist:
    copy = netlist.rewritten()
    outputs = [*copy.outputs]
    for position, function in functions.items():
        if gates := network(function):
            outputs[position] = copy.add_all(gates, function.inputs)
    copy.set_outputs(outputs)
    return copy


def _counters(function: Symmetric, rules: Rules) -> list[list[Inequality]]:
    """The shallowest first. A bit of the count comes from the one counter that all its bits share."""
    width, answers = len(function.inputs), function.answers
    digits = binary_digits([1] * width) if rules.goal != "depth" else []
    for place, gate in enumerate(reversed(digits)):
        if all(answer ^ answers[0] == count >> place & 1 for count, answer in enumerate(answers)):
            return [[*digits[: -1 - place], gate.negated() if answers[0] else gate]]
    return [*folded_networks([1] * width, function.by_count)]


def symmetric_outputs(logic: Logic, outputs: Sequence[int], widths: range) -> dict[int, Symmetric]:
    """By position, those with so many inputs. Simulation suggests them, and the prover confirms them."""
    width = logic.input_count
    if not widths or (width + _RANDOM_VECTORS) * len(logic.nodes) > _MOST_BITS:
        return {}
    supports = [0, *(1 << index for index in range(width))]
    for _, a, b, c in logic.nodes[width + 1 :]:
        supports.append(supports[node_of(a)] | supports[node_of(b)] | supports[node_of(c)])
    # Prefixes meet every count of any set of inputs, and so do suffixes.
    prefixes, rng = np.tri(width + 1, width, -1, np.bool_), np.random.default_rng(0)
    vectors = np.r_[
        prefixes, ~prefixes, rng.random((_RANDOM_VECTORS, width)) < rng.random((_RANDOM_VECTORS, 1))
    ]
    values = simulate(logic, [*map(from_bits, vectors.T)], len(vectors))
    found = {}
    for position, output in enumerate(outputs):
        if supports[node_of(output)].bit_count() in widths:
            inputs = np.flatnonzero(to_bits([supports[node_of(output)]], width))
            counts, bits = vectors[:, inputs].sum(axis=1), to_bits([values[output]], len(vectors))[0]
            answers = np.zeros(len(inputs) + 1, np.uint8)
            answers[counts] = bits
            if np.array_equal(answers[counts], bits) and answers.any() and not answers.all():
                found[position] = Symmetric(
                    tuple(map(input_literal, inputs.tolist())), tuple(answers.tolist())
                )
    return _confirmed(logic, outputs, found)


def _confirmed(logic: Logic, outputs: Sequence[int], found: dict[int, Symmetric]) -> dict[int, Symmetric]:
    miter, copies = logic.trimmed([outputs[position] for position in found])
    wrong = {}
    for (position, function), output in zip(found.items(), copies, strict=True):
        output ^= function.answers[0]
        for count in changing_sums(function.by_count):
            gate = Perceptron.at_least([1] * len(function.inputs), count)
            output = miter.xor(output, lower_perceptron(miter, gate, function.inputs))
        wrong[position] = output
    while wrong:
        outcome = prove_zero_within_budget(miter, [*wrong.values()])
        if outcome.counterexample is None:
            return {position: found[position] for at, position in enumerate(wrong) if at in outcome.proved}
        values = simulate(miter, outcome.counterexample, 1)
        wrong = {position: literal for position, literal in wrong.items() if not values[literal]}
    return {}
