"""The rows that a task trains on, and the search for rows that a candidate gets wrong."""

from collections.abc import Sequence

import numpy as np

from circuitnn.learn.counterexamples import find_counterexample
from circuitnn.learn.tasks import Task
from circuitnn.logic.graph import Logic
from circuitnn.logic.lowering import lower_signals
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.ports import Bits, match_ports
from circuitnn.model.progress import Progress, silent
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.simulate.engine import Engine

# Up to this many inputs, training sees every row.
LISTED_INPUTS = 12
# A wider task starts with this many random rows, and at most this many rows of its table.
_FIRST_SAMPLE, _TABLE_SAMPLE = 2048, 4096
# Up to this many inputs, counterexamples are found by trying every row.
_SEARCH_INPUTS = 14
_MISTAKES_AT_ONCE = 256
_MOST_NEIGHBOURS = 1024
# A task is refused if its signals times its rows are more than this, since each is a float in memory.
_MOST_VALUES = 20_000_000


class Examples:
    """`rows` are input bits. On each, the smooth gates read `features` and must give `targets`."""

    def __init__(self, task: Task, rng: np.random.Generator, progress: Progress = silent) -> None:
        self._progress = progress
        self._task = task
        self._rng = rng
        inputs = task.circuit.inputs
        is_narrow = inputs.width <= LISTED_INPUTS
        only_vectors = task.vectors is not None and task.other_targets is None
        # Whether the examples hold every row on which something is asked.
        self.is_complete = is_narrow or (only_vectors and len(task.table or ()) <= _TABLE_SAMPLE)
        _check_size(task, 1 << min(inputs.width, LISTED_INPUTS))
        self.counterexamples = 0
        self.rows = np.zeros((0, inputs.width), np.uint8)
        logic = Logic(inputs.width)
        signals = lower_signals(logic, task.circuit, logic.inputs)
        self._features = logic, [signals[name] for name in task.features]
        self._add(inputs.counting_rows() if is_narrow else self._first_sample())
        if not len(self.rows) and not self.is_complete:
            self._add(self._rows_where(task.targets.logic, task.targets.literals))
        if not len(self.rows):
            raise CircuitError(
                f"nothing is asked of {listing(task.circuit.outputs.names)} on any input",
                task.place,
                "Check 'assume' and the don't-cares: training needs at least one row.",
            )

    def accuracy(self, candidate: Circuit) -> float:
        """The share of the examples on which the candidate is exactly right."""
        return float(np.mean(~_evaluate(*self._task.targets.miter(candidate), self.rows).any(axis=1)))

    def refute(self, candidate: Circuit) -> bool:
        """Add rows that a fitting candidate gets wrong. False means a proof that there are none."""
        if self.is_complete or not len(mistakes := self._mistakes(candidate)):
            return False
        self.counterexamples += self._add(mistakes)
        return True

    def _mistakes(self, candidate: Circuit) -> Bits:
        task = self._task
        if task.vectors is None:
            return self._rows_where(*task.targets.miter(candidate))
        rows = self._table_rows(task.vectors, len(task.vectors))
        wrong = rows[_evaluate(*task.targets.miter(candidate), rows).any(axis=1)]
        if len(wrong) or task.other_targets is None:
            return wrong[:_TABLE_SAMPLE]
        return self._rows_where(*task.other_targets.miter(candidate))

    def _add(self, rows: Bits) -> int:
        """Keep those of the rows that are new and on which something is asked. Gives their number."""
        before, joined = len(self.rows), np.concatenate([self.rows, rows])
        joined = joined[list({row.tobytes(): index for index, row in enumerate(joined)}.values())]
        targets, contradictions = self._task.targets.evaluate(joined)
        asked = (targets != DONT_CARE).any(axis=1)
        self.rows, self.targets, self.contradictions = joined[asked], targets[asked], contradictions[asked]
        self.features = _evaluate(*self._features, self.rows)
        return len(self.rows) - before

    def _first_sample(self) -> Bits:
        corner, table = self._around(np.zeros(self.rows.shape[1], np.uint8)), self._task.table
        sample = [corner, corner ^ 1, self._random_rows(_FIRST_SAMPLE)]
        listed = [] if table is None else [self._table_rows(table, _TABLE_SAMPLE)]
        return np.concatenate(listed + sample, dtype=np.uint8)

    def _table_rows(self, table: Table, most: int) -> Bits:
        """Rows of a table in random order, with a random bit for each don't-care."""
        cells = table.input_bits[self._rng.permutation(len(table))[:most]]
        rows = self._random_rows(len(cells))
        positions = match_ports(self._task.circuit.inputs, table.inputs, "name", "input")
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
        """Some rows on which a literal is 1, and perhaps their neighbours. Empty only if there is none."""
        inputs = self._task.circuit.inputs
        exhaustive = inputs.width <= _SEARCH_INPUTS
        pool = inputs.counting_rows() if exhaustive else self._likely_mistakes()
        found = pool[_evaluate(logic, literals, pool).any(axis=1)]
        if len(found) or exhaustive:
            return found[self._rng.permutation(len(found))[:_MISTAKES_AT_ONCE]]
        row = find_counterexample(logic, literals, self._task.place, self._progress)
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


def _check_size(task: Task, rows: int) -> None:
    signals = task.circuit.inputs.width + len(task.features) + len(task.smooth_gates)
    if signals * rows > _MOST_VALUES:
        raise CircuitError(
            f"training {signals:,} signals on {rows:,} rows is past the limit of {_MOST_VALUES:,} values",
            task.place,
            "Use fewer inputs, or narrower layers.",
        )


def _evaluate(logic: Logic, literals: Sequence[int], rows: Bits) -> Bits:
    return Engine(logic, literals, threads=1).run(rows)
