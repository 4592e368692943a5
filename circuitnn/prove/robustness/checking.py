"""From what the methods find about a row to its status. A counterexample is replayed first."""

from collections.abc import Iterator
from functools import cached_property

from circuitnn.model.deadline import Deadline
from circuitnn.model.errors import InternalError
from circuitnn.model.ports import Bits, Ports
from circuitnn.model.progress import Progress
from circuitnn.prove.robustness.flips import Neighbourhood
from circuitnn.prove.robustness.report import RobustRow
from circuitnn.prove.robustness.rounding import doubts
from circuitnn.prove.robustness.schedule import examine
from circuitnn.prove.robustness.simulation import SimulatedCircuit, SimulatedModel


class RowChecker:
    def __init__(
        self, subject: SimulatedModel, inputs: Ports, outputs: Ports, flips: int, timeout: float
    ) -> None:
        self._subject, self._inputs, self._outputs, self._timeout = subject, inputs, outputs, timeout
        self.neighbourhood = Neighbourhood(inputs.width, flips)

    def check_all(self, rows: Bits, progress: Progress) -> Iterator[RobustRow]:
        """A repeated row is checked once."""
        known: dict[bytes, RobustRow] = {}
        for index, row in enumerate(rows):

            def report(*_: object, index: int = index) -> None:
                progress(f"row {index + 1:,} of {len(rows):,}", index / len(rows))

            report()
            if (key := row.tobytes()) not in known:
                known[key] = self._check(row, report)
            yield known[key]

    def _check(self, row: Bits, progress: Progress) -> RobustRow:
        own, deadline = self._subject.outputs(row), Deadline(self._timeout)
        method, flipped, changed = examine(
            self._subject, row, own, self.neighbourhood, self._timeout, progress
        )
        output = self._outputs.gather(own)
        if flipped:
            neighbour = row.copy()
            neighbour[list(flipped)] ^= 1
            other = self._subject.outputs(neighbour)
            if other == own or len(flipped) > self.neighbourhood.most:
                raise InternalError(
                    f"a counterexample from {method} did not replay", hint="Please report it."
                )
            names = tuple(self._inputs.names[position] for position in sorted(flipped))
            inputs, outputs = self._inputs.gather(neighbour), self._outputs.gather(other)
            return RobustRow("failed", method, output, changed, inputs, names, outputs)
        if changed is None:
            return RobustRow("undecided", method, output)
        is_exact = self._is_safe_from_rounding(row, deadline.remaining, progress)
        return RobustRow("proved" if is_exact else "passed", method, output, 0)

    def _is_safe_from_rounding(self, row: Bits, seconds: float, progress: Progress) -> bool:
        if not isinstance(self._subject, SimulatedCircuit):
            return False
        if not self._subject.circuit.fragility.neurons:
            return True
        if self._doubts is None or any(own := self._doubts.outputs(row)):
            return False
        return examine(self._doubts, row, own, self.neighbourhood, seconds, progress).changed == 0

    @cached_property
    def _doubts(self) -> SimulatedCircuit | None:
        assert isinstance(self._subject, SimulatedCircuit)
        circuit = doubts(self._subject.circuit)
        return SimulatedCircuit(circuit) if circuit else None
