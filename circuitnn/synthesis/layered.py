"""Synthesis for a strictly layered network, where a signal costs a neuron in each layer that it crosses.

That cost favours few levels and wide gates. It is known only after placement, so the caller chooses.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from circuitnn.logic.netlist import Netlist
from circuitnn.model.circuit import Circuit, Reference, Spec
from circuitnn.model.progress import Progress
from circuitnn.synthesis.costs import Goal
from circuitnn.synthesis.passes.inverters import without_inverters
from circuitnn.synthesis.passes.merging import Admit, add_merged
from circuitnn.synthesis.passes.parities import WIDEST_COUNT, with_flat_parities
from circuitnn.synthesis.passes.symmetry import symmetric_outputs, with_counting_networks
from circuitnn.synthesis.pipeline import rules_of
from circuitnn.synthesis.problem import Problem
from circuitnn.synthesis.search import Search

# The synthesis search runs on circuits of up to this many connections.
_SEARCHED_SIZE = 1_000
# Past this many, only the form with flat parities is built, since it usually has the fewest neurons.
_COMPARED_SIZE = 200_000
_SEARCH_EFFORT = 600
_GOALS: tuple[Goal, ...] = ("depth", "size")


class LayeredCandidate(NamedTuple):
    """A plain netlist. One from the search needs a proof. The other passes are exact identities."""

    netlist: Netlist
    needs_proof: bool


def candidates(
    circuit: Circuit, netlist: Netlist, admit: Admit, progress: Progress
) -> Iterator[LayeredCandidate]:
    """Other forms of a circuit, whose own netlist is given. `admit` limits what merging may build."""
    plain = partial(without_inverters, inputs=circuit.inputs, outputs=circuit.outputs)
    merging = partial(add_merged, admit)
    size = sum(len(gate.inputs) for gate in netlist.gates.values())
    if size > _COMPARED_SIZE:
        yield LayeredCandidate(plain(with_flat_parities(netlist, merging)), False)
        return
    starts = [(netlist, False)]
    if symmetric := symmetric_outputs(*netlist.lowered(), range(2, WIDEST_COUNT + 1)):
        starts.append((with_counting_networks(netlist, symmetric), False))
    if size <= _SEARCHED_SIZE and netlist.outputs:
        # A network must equal its circuit on every input, so don't-cares are not used.
        problem = Problem(
            Spec(circuit.inputs, circuit.outputs, reference=Reference(replace(circuit, dont_care=None)))
        )
        for goal in _GOALS:
            starts.append((Search(problem, rules_of(goal, None, None), progress, _SEARCH_EFFORT).run(), True))
    for start, needs_proof in starts:
        tidy = plain(start.rewritten())
        for form in tidy, plain(tidy.rewritten(merging)), plain(with_flat_parities(tidy, merging)):
            yield LayeredCandidate(form, needs_proof)
