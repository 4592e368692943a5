"""What some signals must be on each input, as an on-set and an off-set for each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from circuitnn.language.specs import require_one_cycle
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, negate
from circuitnn.logic.lowering import lower_into
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.ports import Bits
from circuitnn.model.table import DONT_CARE
from circuitnn.prove.constraints import required
from circuitnn.simulate.engine import Engine

_FREE = (FALSE, FALSE)


class Targets(NamedTuple):
    """`sets` has two literals of `logic` for each signal: where it must be 1, and where it must be 0."""

    logic: Logic
    sets: Mapping[str, tuple[int, int]]

    @classmethod
    def of(cls, spec: Spec, signals: Sequence[str]) -> Targets:
        """`signals[i]` stands for the spec's output bit i. One that repeats must meet all its checks."""
        require_one_cycle(spec, "training")
        logic, sets = Logic(spec.inputs.width), dict.fromkeys(signals, _FREE)
        for signal, (on, off) in zip(signals, required(logic, spec, logic.inputs), strict=True):
            sets[signal] = logic.or_(sets[signal][0], on), logic.or_(sets[signal][1], off)
        return cls(logic, sets)

    @property
    def literals(self) -> list[int]:
        return [literal for pair in self.sets.values() for literal in pair]

    @property
    def checked(self) -> tuple[str, ...]:
        return tuple(signal for signal, pair in self.sets.items() if pair != _FREE)

    def only(self, signals: Sequence[str]) -> Targets:
        return Targets(self.logic, {signal: self.sets[signal] for signal in signals})

    def copied(self, logic: Logic, inputs: Sequence[int]) -> Targets:
        """The same targets in another graph, with these literals for our inputs."""
        copies = logic.include(self.logic, inputs, self.literals)
        return Targets(logic, dict(zip(self.sets, zip(copies[::2], copies[1::2], strict=True), strict=True)))

    def evaluate(self, rows: Bits) -> tuple[Bits, Bits]:
        """Each signal's 0, 1 or DONT_CARE on each row, and where it is asked to be both 0 and 1."""
        values = Engine(self.logic, self.literals, threads=1).run(rows)
        on, off = values[:, ::2], values[:, 1::2]
        return np.where(on | off, on, np.uint8(DONT_CARE)), on & off

    def miter(self, candidate: Circuit) -> tuple[Logic, list[int]]:
        """A new graph, with a literal for each output of the candidate that is 1 where it is wrong."""
        logic = Logic(self.logic.input_count)
        sets = self.copied(logic, logic.inputs).sets.values()
        return logic, [
            logic.or_(logic.and_(on, negate(output)), logic.and_(off, output))
            for output, (on, off) in zip(lower_into(logic, candidate, logic.inputs), sets, strict=True)
        ]
