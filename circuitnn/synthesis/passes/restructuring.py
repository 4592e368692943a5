"""Reshapes a graph before mapping, with the and-inverter graph algorithms of aigverse (mockturtle)."""

from collections.abc import Sequence

from aigverse import algorithms
from aigverse.networks import Aig, AigIndexList

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, copied, copy_of
from circuitnn.logic.rebuilding import as_and_graph

# Each rewriting pass builds its database anew, in a tenth of a second. Small graphs do as well without.
_LEAST_REWRITTEN = 150


def ands_only(logic: Logic, outputs: Sequence[int]) -> tuple[Logic, list[int]]:
    graph, outputs = as_and_graph(logic, outputs)
    return graph.trimmed(outputs)


def shrunk(logic: Logic, outputs: Sequence[int]) -> tuple[Logic, list[int]]:
    """Fewer ANDs: resubstitution, refactoring and rewriting, for as long as they pay."""
    aig = _to_aig(logic, outputs)
    for _ in range(4):
        before = aig.num_gates
        algorithms.aig_resubstitution(aig, max_pis=8, inplace=True)
        aig = algorithms.cleanup_dangling(aig)
        algorithms.sop_refactoring(aig, max_pis=8, use_reconvergence_cut=True, inplace=True)
        aig = algorithms.cleanup_dangling(aig)
        if aig.num_gates >= _LEAST_REWRITTEN:
            aig = algorithms.aig_cut_rewriting(aig)
        if aig.num_gates > 0.97 * before:
            break
    return _from_aig(aig)


def balanced(logic: Logic, outputs: Sequence[int], cut_size: int, times: int) -> tuple[Logic, list[int]]:
    """Fewer levels: small cuts are rebuilt as sums of products, with the latest signals last."""
    aig = _to_aig(logic, outputs)
    for _ in range(times):
        aig = algorithms.balancing(aig, cut_size=cut_size)
    return _from_aig(aig)


def _to_aig(logic: Logic, outputs: Sequence[int]) -> Aig:
    logic, outputs = ands_only(logic, outputs)
    # In an index list, the lower literal first means AND.
    ands = [literal for _, a, b, _ in logic.nodes[logic.input_count + 1 :] for literal in (b, a)]
    return AigIndexList([logic.input_count, len(outputs), logic.operation_count, *ands, *outputs]).to_aig()


def _from_aig(aig: Aig) -> tuple[Logic, list[int]]:
    input_count, _, and_count, *literals = algorithms.cleanup_dangling(aig).to_index_list().raw()
    logic = Logic(input_count)
    copies = [FALSE, *logic.inputs]
    for a, b in zip(literals[: 2 * and_count : 2], literals[1 : 2 * and_count : 2], strict=True):
        copies.append(logic.and_(copy_of(copies, a), copy_of(copies, b)))
    return logic, copied(copies, literals[2 * and_count :])
