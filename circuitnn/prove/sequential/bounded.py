"""Bounded model checking: asks SAT about each cycle in turn, so the first failure found is a shortest."""

from circuitnn.logic.literals import FALSE, copied, negate
from circuitnn.prove.sequential.search import ModelCheck, Steps, satisfiable
from circuitnn.prove.sequential.unrolling import Unrolling
from circuitnn.prove.solver import ConeSolver

METHOD = "bounded search"
# The search ends when the unrolled graph has this many nodes, which with the solver take about 1 GB.
_MOST_NODES = 1 << 21
_MOST_CYCLES = 1 << 16


def search_bounded(search: ModelCheck) -> Steps[None]:
    system = search.system
    most_cycles = min(_MOST_CYCLES, _MOST_NODES // 4 // (system.input_count + 1) + 1)
    unrolling = Unrolling(system, most_cycles)
    solver = ConeSolver(unrolling.logic, search.timer, "Cadical195")
    while unrolling.cycles < most_cycles and len(unrolling.logic.nodes) < _MOST_NODES:
        bad = unrolling.logic.any_of(copied(unrolling.add_frame({}).copies, system.bad))
        if bad != FALSE and unrolling.cycles > search.safe_cycles:
            solver.load_cones([bad])
            if (yield from satisfiable(solver, [bad])):
                search.record_failure(unrolling.trace(solver.input_values()), METHOD)
                return
        solver.require([negate(bad)])
        search.record_safe(unrolling.cycles)
        yield
