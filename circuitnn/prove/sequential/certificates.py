"""Rechecks an invariant with a fresh graph and solver, which hold nothing of the search that found it."""

from collections.abc import Mapping, Sequence

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, TRUE, negate
from circuitnn.prove.sequential.claims import ClaimSolver, obligation
from circuitnn.prove.sequential.search import Steps, faulty, satisfiable
from circuitnn.prove.sequential.system import TransitionSystem
from circuitnn.prove.sequential.unrolling import Unrolling
from circuitnn.prove.solver import ConeSolver
from circuitnn.prove.timer import TurnTimer

_FAULT = "an invariant did not pass its recheck"


def check_invariant(
    system: TransitionSystem, graph: Logic, parts: Sequence[int], timer: TurnTimer
) -> Steps[None]:
    """`parts` are literals of a graph whose inputs are the registers.

    Together they must hold at the start, rule out every bad literal, and hold again in the next cycle.
    """
    logic, roots = system.logic.trimmed([*system.next, *system.bad])
    following, bad = roots[: len(system.next)], roots[len(system.next) :]
    if logic.all_of(logic.include(graph, [FALSE] * len(following), parts)) != TRUE:
        raise faulty(_FAULT)
    now, then = (logic.include(graph, state, parts) for state in (system.state, following))
    solver = ConeSolver(logic, timer, "Cadical195")
    solver.load_cones(now)
    for part in now:
        solver.require([part])
    for violation in (*bad, *map(negate, then)):
        solver.load_cones([violation])
        if (yield from satisfiable(solver, [violation])):
            raise faulty(_FAULT)
        yield


def check_equalities(
    system: TransitionSystem, leaders: Mapping[int, int], depth: int, timer: TurnTimer
) -> Steps[None]:
    """Each node must equal its leader in the first `depth` cycles, and after any `depth` in which all did."""
    for from_start in True, False:
        unrolling = Unrolling(system, depth + 1)
        assumed, claims = obligation(unrolling, leaders, depth, from_start)
        solver = ClaimSolver(unrolling, assumed, timer)
        for claim in claims:
            if not solver.window.shows_equal(*claim[1:]):
                solver.whole.load_cones(claim[1:])
                for one, zero in (claim.own, claim.leader), (claim.leader, claim.own):
                    if (yield from satisfiable(solver.whole, [one, negate(zero)])):
                        raise faulty(_FAULT)
                    solver.whole.require([negate(one), zero])
            yield
