"""The gates that a few flips cannot toggle, by bounds on their sums, and a SAT question on the others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from math import inf

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import negate, negate_if
from circuitnn.logic.lowering import lower_into
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import count_work
from circuitnn.model.perceptron import Gate, Perceptron
from circuitnn.prove.solver import ConeSolver
from circuitnn.prove.timer import TurnTimer


def near(circuit: Circuit, row: Sequence[int], most: int) -> Circuit | None:
    """An equal circuit within `most` flips of the row, with a constant for each gate that cannot toggle.

    None if no output can.
    """
    inputs = circuit.inputs.position
    values, free, gates = dict(zip(circuit.inputs.names, row, strict=True)), set(inputs), []
    for gate in circuit.gates:
        count_work(1 + len(gate.inputs))
        total = gate.perceptron.scaled_sum(map(values.__getitem__, gate.inputs))
        fires = values[gate.name] = int(total > 0)
        # How far the toggling of each signal moves the sum toward the threshold.
        pushes = Counter[str]()
        for name, weight in zip(gate.inputs, gate.perceptron.weights, strict=True):
            if name in free:
                pushes[name] += weight if values[name] == fires else -weight
        reach = sum(nlargest(most, (push for name, push in pushes.items() if push > 0 and name in inputs)))
        reach += sum(push for name, push in pushes.items() if push > 0 and name not in inputs)
        if reach >= (total if fires else 1 - total):
            free.add(gate.name)
        gates.append(gate if gate.name in free else Gate(gate.name, (), Perceptron((), fires)))
    return None if free.isdisjoint(circuit.drivers) else replace(circuit, gates=tuple(gates))


class FlipSolver:
    """Asks SAT for at most so many flips that change an output. The graph's inputs say which bits flip."""

    def __init__(
        self, circuit: Circuit, row: Sequence[int], outputs: Sequence[int], most: int, timer: TurnTimer
    ) -> None:
        logic = Logic(len(row))
        given = lower_into(logic, circuit, [*map(negate_if, logic.inputs, map(bool, row))])
        differs = logic.any_of(map(negate_if, given, map(bool, outputs)))
        too_many = lower_perceptron(logic, Perceptron.at_least([1] * len(row), most + 1), logic.inputs)
        goals = [differs, negate(too_many)]
        self._solver = ConeSolver(logic, timer, "Cadical195")
        timer.begin_turn("setting up SAT", inf)
        self._solver.load_cones(goals)
        for goal in goals:
            self._solver.require([goal])
        self._solver.prefer(map(negate, logic.inputs))

    def solve(self) -> list[int] | None:
        """The positions to flip, or an empty list if there are none. None if the turn ends first."""
        answer = self._solver.solve([], inf)
        if answer is None:
            return None
        return [node - 1 for node, flips in self._solver.input_values().items() if flips] if answer else []
