"""The linear programs behind separability, on HiGHS. Their answers are floating point: recheck them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from circuitnn.model.deadline import check_deadline, seconds_left
from circuitnn.model.ports import Bits

# A count of nodes, not seconds, so that every machine gives the same weights.
_BRANCHING_WORK = 400_000


class WeightProgram:
    """Minimise Σ|w|, where rows that fire reach a threshold and the others stay 1 or more below it.

    The columns are the positive parts of the weights, their negative parts, and the threshold.
    """

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.rounds_left: int | None = None
        self.solver = _solver(np.r_[np.ones(2 * inputs), 0], np.r_[np.zeros(2 * inputs), -np.inf])

    def add_rows(self, points: Bits, fires: NDArray[np.bool_]) -> None:
        matrix = np.c_[points, -points.astype(float), -np.ones(len(points))]
        _add_rows(self.solver, matrix, np.where(fires, 0, -np.inf), np.where(fires, np.inf, -1))

    def allow(self, index: int, allowed: bool) -> None:
        """Let an input have a weight, or hold it at zero."""
        for column in (index, index + self.inputs):
            self.solver.changeColBounds(column, 0, np.inf if allowed else 0)

    def require_integers(self) -> None:
        count = 2 * self.inputs + 1
        self.solver.changeColsIntegrality(count, np.arange(count, dtype=np.int32), np.ones(count, np.uint8))
        self.solver.setOptionValue("solver", "choose")
        self.solver.setOptionValue("mip_rel_gap", 0.0)
        self.solver.setOptionValue("mip_max_nodes", _BRANCHING_WORK // count**2)
        self.rounds_left = 4 + _BRANCHING_WORK // count**3

    def solve(self) -> tuple[NDArray[np.float64], float] | None:
        """Weights and a threshold, or None if none were found."""
        if self.rounds_left is not None:
            self.rounds_left -= 1
            if self.rounds_left < 0:
                return None
        values = _solution(self.solver)
        return None if values is None else (values[: self.inputs] - values[self.inputs : -1], values[-1])


def balancing_rows(vectors: NDArray[np.int64]) -> list[int]:
    """A few rows of which some positive combination is zero. Empty if there are none."""
    solver = _solver(np.arange(len(vectors), dtype=float), np.zeros(len(vectors)))
    totals = np.r_[np.zeros(vectors.shape[1]), len(vectors)]
    _add_rows(solver, np.c_[vectors, np.ones(len(vectors))].T.astype(float), totals, totals)
    shares = _solution(solver)
    return [] if shares is None else np.flatnonzero(shares > 1e-9).tolist()


def _solver(costs: NDArray[np.float64], lower: NDArray[np.float64]) -> Any:
    import highspy

    solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, value in {"output_flag": False, "presolve": "off", "solver": "simplex"}.items():
        solver.setOptionValue(option, value)
    solver.addVars(len(costs), lower, np.full(len(costs), np.inf))
    solver.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), costs)
    return solver


def _add_rows(
    solver: Any, matrix: NDArray[np.float64], lower: NDArray[np.float64], upper: NDArray[np.float64]
) -> None:
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(matrix))).astype(np.int32)
    solver.addRows(
        len(matrix), lower, upper, len(rows), starts, columns.astype(np.int32), matrix[rows, columns]
    )


def _solution(solver: Any) -> NDArray[np.float64] | None:
    import highspy

    # HiGHS counts the time of all the runs of one solver.
    solver.setOptionValue("time_limit", solver.getRunTime() + max(seconds_left(), 0.0))
    solver.run()
    check_deadline()
    if solver.getInfo().primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
        return None
    return np.array(solver.getSolution().col_value)
