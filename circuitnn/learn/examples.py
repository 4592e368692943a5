"""The rows that a lesson trains on, and the search for rows that a candidate gets wrong."""

from collections.abc import Sequence

import numpy as np

from circuitnn.learn.lessons import Demand, Lesson
from circuitnn.learn.witnesses import find_row
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE
from circuitnn.logic.lowering import lower_into, lower_signals
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.ports import Bits, match_ports
from circuitnn.model.progress import Progress, silent
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.simulate.engine import Engine

# Up to this many inputs, training sees every row.
LISTED_INPUTS = 12
_FIRST_SAMPLE = 2048
_TABLE_SAMPLE = 4096
_SEARCH_INPUTS = 14
_MISTAKES_AT_ONCE = 256
_MOST_NEIGHBOURS = 1024
_MOST_VALUES = 20_000_000


class Examples:
    """`rows` are input bits. `features` and `targets` are what the smooth gates read, and owe, on each."""

    def __init__(self, lesson: Lesson, rng: np.random.Generator, progress: Progress = silent) -> None:
        self._progress = progress
        self._lesson = lesson
        self._rng = rng
        inputs = lesson.circuit.inputs
        is_narrow, vectors = inputs.width <= LISTED_INPUTS, lesson.vectors
        holds_table = lesson.table is not None and len(lesson.table) <= _TABLE_SAMPLE
        self._only_vectors = vectors is not None and all(
            demand == (FALSE, FALSE) for demand in lesson.other_demands
        )
        # Whether the examples hold every row on which something is asked.
        self.is_complete = is_narrow or (self._only_vectors and holds_table)
        _check_size(lesson, 1 << min(inputs.width, LISTED_INPUTS))
        self.counterexamples = 0
        self.rows = np.zeros((0, inputs.width), np.uint8)
        self._logic, demands = self._demands(lesson.demands)
        signals = lower_signals(self._logic, lesson.circuit, self._logic.inputs)
        self._columns = [*demands[::2], *demands[1::2], *(signals[name] for name in lesson.features)]
        self._add(inputs.counting_rows() if is_narrow else self._first_sample())
        if not len(self.rows) and not self.is_complete:
            self._add(self._rows_where(self._logic, demands))
        if not len(self.rows):
            raise CircuitError(
                f"nothing is asked of {listing(lesson.circuit.outputs.names)} on any input",
                lesson.place,
                "Check 'assume' and the don't-cares: training needs at least one row.",
            )

    def accuracy(self, candidate: Circuit) -> float:
        """The share of the examples on which the candidate is exactly right."""
        return float(
            np.mean(~_evaluate(*self._miter(candidate, self._lesson.demands), self.rows).any(axis=1))
        )

    def refute(self, candidate: Circuit) -> bool:
        """Add rows that a fitting candidate gets wrong. False means a proof that there are none."""
        if self.is_complete or not len(mistakes := self._mistakes(candidate)):
            return False
        self.counterexamples += self._add(mistakes)
        return True

    def _mistakes(self, candidate: Circuit) -> Bits:
        lesson = self._lesson
        if lesson.vectors is None:
            return self._rows_where(*self._miter(candidate, lesson.demands))
        rows = self._table_rows(lesson.vectors, len(lesson.vectors))
        wrong = rows[_evaluate(*self._miter(candidate, lesson.demands), rows).any(axis=1)]
        if len(wrong) or self._only_vectors:
            return wrong[:_TABLE_SAMPLE]
        return self._rows_where(*self._miter(candidate, lesson.other_demands))

    def _miter(self, candidate: Circuit, wanted: Sequence[Demand]) -> tuple[Logic, list[int]]:
        """For each output, the literal that is 1 where it is wrong."""
        logic, demands = self._demands(wanted)
        outputs = lower_into(logic, candidate, logic.inputs)
        return logic, [
            logic.or_(logic.and_(one, output ^ 1), logic.and_(zero, output))
            for output, one, zero in zip(outputs, demands[::2], demands[1::2], strict=True)
        ]

    def _demands(self, demands: Sequence[Demand]) -> tuple[Logic, list[int]]:
        """A fresh graph, with the two literals of each demand."""
        logic = Logic(self._lesson.logic.input_count)
        literals = [literal for demand in demands for literal in demand]
        return logic, logic.include(self._lesson.logic, logic.inputs, literals)

    def _add(self, rows: Bits) -> int:
        """Keep those of the rows that are new and on which something is asked. Gives their number."""
        before, count = len(self.rows), len(self._lesson.demands)
        joined = np.concatenate([self.rows, rows])
        joined = joined[list({row.tobytes(): index for index, row in enumerate(joined)}.values())]
        columns = _evaluate(self._logic, self._columns, joined)
        asked = columns[:, : 2 * count].any(axis=1)
        self.rows, columns = joined[asked], columns[asked]
        one, zero, self.features = columns[:, :count], columns[:, count : 2 * count], columns[:, 2 * count :]
        self.targets: Bits = np.where(one | zero, one, np.uint8(DONT_CARE))
        self.contradictions = one & zero
        return len(self.rows) - before

    def _first_sample(self) -> Bits:
        inputs, table = self._lesson.circuit.inputs, self._lesson.table
        corner = self._around(np.zeros(inputs.width, np.uint8))
        sample = np.concatenate([corner, corner ^ 1, self._random_rows(_FIRST_SAMPLE)], dtype=np.uint8)
        if table is None:
            return sample
        return np.concatenate([self._table_rows(table, _TABLE_SAMPLE), sample], dtype=np.uint8)

    def _table_rows(self, table: Table, most: int) -> Bits:
        """Rows of a table in random order, with a random bit for each don't-care."""
        cells = table.input_bits[self._rng.permutation(len(table))[:most]]
        rows = self._random_rows(len(cells))
        positions = match_ports(self._lesson.circuit.inputs, table.inputs, "name", "input")
        for column, position in zip(cells.T, positions, strict=True):
            if position is not None:
                rows[:, position] = np.where(column == DONT_CARE, rows[:, position], column)
        return rows

    def _random_rows(self, count: int) -> Bits:
        """Half are uniform. The others lean to 0 or to 1, which is where wide ANDs and ORs change."""
        density = np.where(np.arange(count) % 2, self._rng.random(count), 0.5)
        return (self._rng.random((count, self.rows.shape[1]), np.float32) < density[:, None]).view(np.uint8)

    def _around(self, row: Bits) -> Bits:
        """The row, and rows that differ from it in one bit."""
        flipped = np.append(-1, self._rng.permutation(len(row))[:_MOST_NEIGHBOURS])
        near: Bits = row ^ (flipped[:, None] == np.arange(len(row)))
        return near

    def _rows_where(self, logic: Logic, literals: Sequence[int]) -> Bits:
        """Some rows on which a literal is 1, and perhaps their neighbours. No rows is a proof."""
        inputs = self._lesson.circuit.inputs
        exhaustive = inputs.width <= _SEARCH_INPUTS
        pool = inputs.counting_rows() if exhaustive else self._likely_mistakes()
        found = pool[_evaluate(logic, literals, pool).any(axis=1)]
        if len(found) or exhaustive:
            return found[self._rng.permutation(len(found))[:_MISTAKES_AT_ONCE]]
        row = find_row(logic, literals, self._lesson.place, self._progress)
        return found if row is None else self._around(np.array(row, np.uint8))

    def _likely_mistakes(self) -> Bits:
        """Random rows, and rows a few bits away from the latest examples."""
        width = self.rows.shape[1]
        count = max(64, min(8192, (1 << 20) // width))
        if not len(self.rows):
            return self._random_rows(count)
        recent = self.rows[-2 * _MISTAKES_AT_ONCE :]
        flips = self._rng.random((count, width), np.float32) < 2 / width
        near = recent[self._rng.integers(len(recent), size=count)] ^ flips.view(np.uint8)
        return np.concatenate([self._random_rows(count), near])


def _check_size(lesson: Lesson, rows: int) -> None:
    signals = lesson.circuit.inputs.width + len(lesson.features) + len(lesson.smooth_gates)
    if signals * rows > _MOST_VALUES:
        raise CircuitError(
            f"training {signals:,} signals on {rows:,} rows is past the limit of {_MOST_VALUES:,} values",
            lesson.place,
            "Use fewer inputs, or narrower layers.",
        )


def _evaluate(logic: Logic, literals: Sequence[int], rows: Bits) -> Bits:
    return Engine(logic, literals, threads=1).run(rows)
