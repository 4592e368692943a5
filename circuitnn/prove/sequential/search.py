"""What the methods have found out so far, and how they share the processor."""

from collections.abc import Generator, Sequence

from circuitnn.model.errors import Undecided
from circuitnn.prove.sequential.system import Trace, TransitionSystem
from circuitnn.prove.solver import ConeSolver
from circuitnn.prove.timer import TurnTimer

# A method is a generator. It yields wherever another may take a turn, and so never loses its work.
type Steps[Result] = Generator[None, None, Result]

_CONFLICTS_A_STEP = 3000


class ModelCheck:
    """A method may swap the system for a smaller one that first fails in the same cycle of every trace."""

    def __init__(self, system: TransitionSystem, timer: TurnTimer) -> None:
        self.system, self.timer = system.trimmed(), timer
        # No trace fails in its first so many cycles.
        self.safe_cycles = 0
        # The shortest trace found that fails, which it does in its last cycle.
        self.failure: Trace | None = None
        self.failure_method = ""
        self.proof_methods: list[str] = []
        # Whether the first try at induction may still prove everything.
        self.expects_induction = True

    @property
    def is_proved(self) -> bool:
        return not self.system.bad

    @property
    def has_shortest_failure(self) -> bool:
        return self.failure is not None and len(self.failure) <= self.safe_cycles + 1

    def record_safe(self, cycles: int) -> None:
        self.safe_cycles = max(self.safe_cycles, cycles)

    def record_failure(self, trace: Trace, method: str) -> None:
        if self.failure is None or len(trace) < len(self.failure):
            self.failure, self.failure_method = trace, method
            self.expects_induction = False

    def reduce(self, system: TransitionSystem, method: str) -> None:
        self.system = system.trimmed()
        if method not in self.proof_methods:
            self.proof_methods.append(method)

    def record_proof(self, method: str) -> None:
        self.reduce(TransitionSystem(self.system.logic, self.system.next, []), method)


def satisfiable(solver: ConeSolver, literals: Sequence[int]) -> Steps[bool]:
    """Whether some literals, whose cones are loaded, can all be 1. It takes as many steps as that needs."""
    while (answer := solver.solve(literals, _CONFLICTS_A_STEP)) is None:
        yield
    return answer


def faulty(what: str) -> Undecided:
    return Undecided(f"{what}, which is a fault in circuitnn", hint="Please report it, with the files.")
