"""Finding two rows of a table that share an input but disagree on an output."""

import numpy as np

from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.network import Indices
from circuitnn.model.ports import Bits
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.simulate.packing import Words

# Up to this many pairs of rows, comparing them all is faster than dividing them further.
_FEW_PAIRS = 1 << 15
_SAMPLE = 64


def contradiction(table: Table) -> tuple[int, int] | None:
    if table.unlisted == "zero" or not table.outputs.width or len(table) < 2:
        return None
    return _ClashFinder(table).pair()


def check_consistent(table: Table) -> None:
    if pair := contradiction(table):
        first, second = sorted(pair)
        clash = int(np.argmax(table.output_bits[first] + table.output_bits[second] == 1))
        earlier = table.place(first).line
        other = f"line {earlier}" if earlier and earlier != table.place(second).line else f"row {first + 1}"
        raise CircuitError(
            f"this row contradicts {other}: for the same input, '{table.outputs.names[clash]}' is"
            f" {table.output_bits[second, clash]} here and {table.output_bits[first, clash]} there",
            table.place(second),
            f"They may differ in {listing(table.ignored_columns)}, for which the circuit has no port."
            if table.ignored_columns
            else "Correct or remove one of the two. If the rows are cycles, name the table under 'sequence'.",
        )


def _packed(bits: Bits, value: int) -> Words:
    """Where each row has this value, as (rows, words)."""
    marks = np.zeros((len(bits), -(-max(bits.shape[1], 1) // 64) * 64), bool)
    marks[:, : bits.shape[1]] = bits == value
    return np.packbits(marks.ravel()).view(np.uint64).reshape(len(bits), -1)


class _ClashFinder:
    def __init__(self, table: Table) -> None:
        self.cubes = table.input_bits
        self.input_zeros, self.input_ones = (_packed(table.input_bits, value) for value in (0, 1))
        self.zeros, self.ones = (_packed(table.output_bits, value) for value in (0, 1))

    def pair(self) -> tuple[int, int] | None:
        is_open = np.asarray((self.cubes == DONT_CARE).any(axis=1))
        exact, cubes = np.flatnonzero(~is_open), np.flatnonzero(is_open)
        return self._among_exact(exact) or self._between(cubes, cubes) or self._between(cubes, exact)

    def _among_exact(self, rows: Indices) -> tuple[int, int] | None:
        """Rows without don't-cares meet only when they are equal, so sorting brings them together."""
        keys = self.input_ones[rows]
        rows = rows[
            np.argsort(keys[:, 0] if keys.shape[1] == 1 else keys.view(f"V{8 * keys.shape[1]}")[:, 0])
        ]
        keys = self.input_ones[rows]
        starts = np.flatnonzero(np.append(True, (keys[1:] != keys[:-1]).any(axis=1)))
        if len(starts) >= len(rows):
            return None
        ones, zeros = (np.bitwise_or.reduceat(marks[rows], starts) for marks in (self.ones, self.zeros))
        clashes = ones & zeros
        if not clashes.any():
            return None
        group = int(clashes.any(axis=1).argmax())
        rows = np.sort(rows[starts[group] : np.append(starts, len(rows))[group + 1]])
        one = rows[(self.ones[rows] & clashes[group]).any(axis=1).argmax()]
        return int(one), int(rows[(self.zeros[rows] & self.ones[one]).any(axis=1).argmax()])

    def _between(self, left: Indices, right: Indices) -> tuple[int, int] | None:
        """Divide on one input after another: a row with a 0 there cannot meet a row with a 1."""
        pending = [(left, right)]
        while pending:
            left, right = pending.pop()
            left = self._able_to_clash(left, right)
            right = self._able_to_clash(right, left)
            if len(left) * len(right) <= _FEW_PAIRS or (column := self._divider(left, right)) is None:
                if found := self._compare_all(left, right):
                    return found
                continue
            ours, theirs = self.cubes[left, column], self.cubes[right, column]
            pending += [(left[ours == value], right[theirs != 1 - value]) for value in (DONT_CARE, 1, 0)]
        return None

    def _able_to_clash(self, rows: Indices, others: Indices) -> Indices:
        ones, zeros = np.bitwise_or.reduce(self.ones[others]), np.bitwise_or.reduce(self.zeros[others])
        return rows[np.flatnonzero((self.ones[rows] & zeros | self.zeros[rows] & ones).any(axis=1))]

    def _divider(self, left: Indices, right: Indices) -> int | None:
        """The input that parts the most pairs, judged on a sample, or None if it parts none of those."""
        ours, theirs = (self.cubes[rows[:: (len(rows) // _SAMPLE) | 1]] for rows in (left, right))
        parted = sum((ours == value).sum(axis=0) * (theirs == 1 - value).sum(axis=0) for value in (0, 1))
        return int(np.argmax(parted)) if np.any(parted) else None

    def _compare_all(self, left: Indices, right: Indices) -> tuple[int, int] | None:
        step = max(1, _FEW_PAIRS // max(1, len(right)))
        for start in range(0, len(left), step):
            rows = left[start : start + step]
            apart = self.input_ones[rows, None] & self.input_zeros[right]
            apart |= self.input_zeros[rows, None] & self.input_ones[right]
            ours, theirs = np.nonzero(~apart.any(axis=2))
            ours, theirs = rows[ours], right[theirs]
            clash = (self.ones[ours] & self.zeros[theirs] | self.zeros[ours] & self.ones[theirs]).any(axis=1)
            if clash.any():
                return int(ours[clash][0]), int(theirs[clash][0])
        return None
