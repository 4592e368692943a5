"""What learning from a data set gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from circuitnn.learn.data.scoring import Score
from circuitnn.learn.fitting.selection import Trial
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import counted


@dataclass(frozen=True, eq=False, repr=False)
class FitResult:
    """A circuit, and its own scores as the simulator measured them. They prove nothing about other rows."""

    circuit: Circuit
    score: Score
    test_score: Score | None
    # For each label, the candidates in the order that they were tried.
    trials: Mapping[str, Sequence[Trial]]
    held_out_rows: int
    output: Path | None = None
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        tested = f", {self.test_score.percent} of the test rows" if self.test_score else ""
        return f"<FitResult {counted(self.gates, 'gate')}: {self.score.percent} of the rows{tested}>"

    @property
    def accuracy(self) -> float:
        return self.score.accuracy

    @property
    def test_accuracy(self) -> float | None:
        return self.test_score.accuracy if self.test_score else None

    @property
    def kept(self) -> Mapping[str, Trial]:
        return {label: trial for label, trials in self.trials.items() for trial in trials if trial.is_kept}

    @property
    def held_out_accuracy(self) -> float | None:
        """That of the kept candidate, before it saw those rows. With several labels, the lowest."""
        measured = (trial.held_out_accuracy for trial in self.kept.values())
        return min((each for each in measured if each is not None), default=None)

    @property
    def gates(self) -> int:
        return len(self.circuit.gates)

    @property
    def max_weight(self) -> float:
        perceptrons = (gate.perceptron for gate in self.circuit.gates if gate.inputs)
        return max((max(map(abs, each.weights)) / each.scale for each in perceptrons), default=0)
