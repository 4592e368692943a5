"""Whether one perceptron can compute a truth table: its smallest weights, or proof that it has none.

HiGHS only proposes. Weights are rechecked on every row, and certificates are solved, in integers.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from circuitnn.model.errors import CircuitError
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Bits
from circuitnn.model.table import DONT_CARE
from circuitnn.simulate.packing import as_integers, pack
from circuitnn.synthesis.linear_programs import WeightProgram, balancing_rows

_TOLERANCE = 1e-6
# The integer program runs for this few inputs, or while the inputs times Σ|w| are at most _EXACT_SIZE.
# Past both it would take many seconds, so the real solution is scaled and rounded instead.
ALWAYS_EXACT_INPUTS = 12
_EXACT_SIZE = 4000


class Witness(NamedTuple):
    """An input that row `row` of the table covers, with its don't-cares filled in."""

    row: int
    bits: tuple[int, ...]
    target: int
    multiplier: int


class Inseparable(NamedTuple):
    """Rows that no line can separate.

    Counted `multiplier` times each, there are as many that must fire as must not, and both groups
    add up to the same vector. So any weights give both groups the same total.
    """

    witnesses: tuple[Witness, ...]

    def holds(self) -> bool:
        signed = [
            [
                (witness.multiplier if witness.target else -witness.multiplier) * bit
                for bit in (1, *witness.bits)
            ]
            for witness in self.witnesses
        ]
        positive = all(witness.multiplier > 0 for witness in self.witnesses)
        return bool(signed) and positive and not any(map(sum, zip(*signed, strict=True)))


def separate(input_bits: ArrayLike, targets: ArrayLike) -> Perceptron | Inseparable:
    """The perceptron with the least Σ|w| over integer weights, or a certificate that there is none.

    `input_bits` is (rows, inputs) and `targets` is (rows,). Cells are 0, 1 or DONT_CARE. Where there are
    many inputs and the weights run to hundreds, they are small but may not be the least.
    """
    cells, wanted = np.asarray(input_bits, np.uint8), np.asarray(targets, np.uint8).reshape(-1)
    numbers = np.flatnonzero(wanted != DONT_CARE)
    rows = _CareRows(numbers, cells[numbers], wanted[numbers] == 1)
    if rows.fires.all() or not rows.fires.any():
        return Perceptron.at_least([0] * cells.shape[1], int(not rows.fires.any()))
    answer = _opposite_effects(rows) or _ConstraintGeneration(rows).answer()
    if answer is None:
        raise CircuitError(
            "cannot tell whether one perceptron computes this table: "
            "its weights would be too large to solve for",
            hint="Use a table with fewer inputs.",
        )
    return answer


def separate_narrowly(
    points: Bits, fires: NDArray[np.bool_], most: int, needed: set[int]
) -> Perceptron | None:
    """A quick search for small weights on at most `most` inputs, of which some are known to be needed.

    Rows of both kinds must be present. None proves nothing.
    """
    return _ConstraintGeneration(_CareRows(np.arange(len(points)), points, fires)).narrow_answer(most, needed)


class _CareRows(NamedTuple):
    numbers: NDArray[np.intp]
    cells: Bits
    fires: NDArray[np.bool_]

    def hardest(self, weights: NDArray[np.float64]) -> Bits:
        """For each row, the input that it covers and that these weights come nearest to getting wrong."""
        return np.where(self.cells == DONT_CARE, self.fires[:, None] == (weights < 0), self.cells)

    def perceptron(self, weights: Sequence[int]) -> Perceptron | None:
        """These weights with a threshold that gets every row right, if there is one."""
        exact = np.array(weights, np.int64 if sum(map(abs, weights)) < 1 << 62 else object)
        sums = self.hardest(np.sign(exact).astype(float)) @ exact
        threshold = int(sums[~self.fires].max()) + 1
        return Perceptron.at_least(weights, threshold) if sums[self.fires].min() >= threshold else None

    def witness(self, index: int, bits: Iterable[int], multiplier: int) -> Witness:
        return Witness(int(self.numbers[index]), tuple(map(int, bits)), int(self.fires[index]), multiplier)


def _opposite_effects(rows: _CareRows) -> Inseparable | None:
    """The plainest certificate: one input that turns the output on here, and off there."""
    points = rows.cells & np.uint8(1)
    keys = as_integers(pack(points.T))
    sides: list[dict[int, int]] = [{}, {}]
    for index, (key, fires) in enumerate(zip(keys, rows.fires.tolist(), strict=True)):
        sides[fires].setdefault(key, index)
    fewer, more = sorted(sides, key=len)
    for column in range(points.shape[1]):
        pairs: dict[int, tuple[int, int]] = {}
        for key, index in fewer.items():
            if key ^ 1 << column in more:
                pairs.setdefault(key >> column & 1, (index, more[key ^ 1 << column]))
                if len(pairs) == 2:
                    found = sorted(pairs[0] + pairs[1])
                    return Inseparable(tuple(rows.witness(i, points[i], 1) for i in found))
    return None


class _ConstraintGeneration:
    """Solves on a few rows, adds those that the solution gets wrong, and repeats."""

    def __init__(self, rows: _CareRows) -> None:
        self.rows = rows
        self.program = WeightProgram(rows.cells.shape[1])
        self.used: dict[tuple[int, bytes], None] = {}

    def answer(self) -> Perceptron | Inseparable | None:
        real = self._solve()
        if real is None:
            return self._certificate()
        rounded = np.rint(real)
        if np.abs(real - rounded).max() < _TOLERANCE and (found := self._checked([rounded])):
            return found
        candidates = _multiples(real)
        if len(real) <= ALWAYS_EXACT_INPUTS or len(real) * np.abs(real).sum() <= _EXACT_SIZE:
            self.program.require_integers()
            if (integral := self._solve()) is not None:
                candidates.insert(0, integral)
        return self._checked(candidates)

    def narrow_answer(self, most: int, needed: set[int]) -> Perceptron | None:
        """Do without the lightest input that is not needed, again and again."""
        real = self._solve()
        while real is not None and len(needed) <= most:
            used = np.flatnonzero(np.abs(real) > _TOLERANCE).tolist()
            if len(used) <= most:
                return self._checked([real, 2 * real]) or self._checked(_multiples(real))
            spare = min((abs(real[index]).round(6), index) for index in used if index not in needed)[1]
            self.program.allow(spare, False)
            if (without := self._solve()) is None:
                self.program.allow(spare, True)
                needed = needed | {spare}
            else:
                real = without
        return None

    def _checked(self, candidates: Iterable[NDArray[np.float64]]) -> Perceptron | None:
        found = (self.rows.perceptron([round(weight) for weight in each.tolist()]) for each in candidates)
        return next(filter(None, found), None)

    def _solve(self) -> NDArray[np.float64] | None:
        batch = 4 * self.rows.cells.shape[1] + 16
        while (solution := self.program.solve()) is not None:
            weights, threshold = solution
            points = self.rows.hardest(weights)
            sums = points @ weights
            shortfall = np.where(self.rows.fires, threshold - sums, sums - threshold + 1)
            wrong = np.flatnonzero(shortfall > _TOLERANCE)
            worst = wrong[np.argsort(-shortfall[wrong], kind="stable")].tolist()
            fresh = [index for index in worst[:batch] if (index, bytes(points[index])) not in self.used]
            if not fresh:
                return weights
            self.used.update(((index, bytes(points[index])), None) for index in fresh)
            self.program.add_rows(points[fresh], self.rows.fires[fresh])
        return None

    def _certificate(self) -> Inseparable | None:
        indices = [index for index, _ in self.used]
        points = np.array([list(bits) for _, bits in self.used], np.int64)
        signed = (
            np.c_[points, np.ones(len(points), np.int64)] * np.where(self.rows.fires[indices], 1, -1)[:, None]
        )
        support = balancing_rows(signed)
        multipliers = _null_vector(signed[support].T.tolist(), len(support))
        witnesses = [
            self.rows.witness(indices[at], points[at], multiplier)
            for at, multiplier in zip(support, multipliers, strict=True)
            if multiplier
        ]
        certificate = Inseparable(tuple(sorted(witnesses)))
        return certificate if certificate.holds() else None


def _multiples(real: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """Scaled by more than the number of inputs, a real solution survives rounding."""
    return [real * factor for factor in np.geomspace(1, 2 * len(real) + 4, 200)]


def _null_vector(matrix: list[list[int]], width: int) -> list[int]:
    """Coprime integers that combine the columns to zero. All are 0 if the columns are independent."""
    pivots: list[list[int]] = []
    for column in range(width):
        pivot = next((row for row in matrix if row[column]), None)
        if pivot is None:
            shares = [Fraction(-row[column], row[at]) for at, row in enumerate(pivots)] + [Fraction(1)]
            scale = lcm(*(share.denominator for share in shares))
            return [int(share * scale) for share in shares] + [0] * (width - len(shares))
        matrix = [_eliminated(row, pivot, column) for row in matrix if row is not pivot]
        pivots = [*(_eliminated(row, pivot, column) for row in pivots), pivot]
    return [0] * width


def _eliminated(row: list[int], pivot: list[int], column: int) -> list[int]:
    if not row[column]:
        return row
    combined = [ours * pivot[column] - theirs * row[column] for ours, theirs in zip(row, pivot, strict=True)]
    factor = gcd(*combined) or 1
    return [entry // factor for entry in combined]
