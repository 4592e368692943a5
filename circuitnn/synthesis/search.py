"""Tries several structures for a problem, maps and improves each, and keeps the best.

Effort is counted in nodes, never in seconds: small circuits get many tries, large ones a few, and
every run gives the same result.
"""

from collections.abc import Callable, Sequence
from itertools import cycle
from random import Random
from typing import TypeAlias

from circuitnn.logic.graph import Logic
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.progress import Progress
from circuitnn.synthesis.adders import with_adders
from circuitnn.synthesis.cells import Cell, Rules
from circuitnn.synthesis.counters import with_counters
from circuitnn.synthesis.direct import decomposed, with_direct_outputs
from circuitnn.synthesis.identification import lightest
from circuitnn.synthesis.mapping import WIDEST_CUT, map_logic
from circuitnn.synthesis.merging import WIDEST_GATE, merge_into_readers, merge_latest
from circuitnn.synthesis.netlist import Netlist
from circuitnn.synthesis.problem import Problem
from circuitnn.synthesis.restructuring import ands_only, balanced, shrunk
from circuitnn.synthesis.resubstitution import Resubstitution
from circuitnn.synthesis.symmetry import symmetric_outputs

Graph: TypeAlias = tuple[Logic, list[int]]

_EFFORT = 12_000
_PATIENCE = 4
_SHAKES = 6
_WHOLE_WINDOW_BITS = 1 << 22
_WHOLE_WINDOW_CELLS = 1500


class Search:
    def __init__(self, problem: Problem, rules: Rules, progress: Progress, effort: int = _EFFORT) -> None:
        self.problem, self.rules, self.progress, self.effort = problem, rules, progress, effort
        self.rng = Random(0)
        self.spent = 0
        self.graph = problem.logic.trimmed(problem.values)

    def first(self) -> Netlist:
        written = self.problem.as_written()
        return written or self.mapped(self.graph)

    def run(self) -> Netlist:
        starts = sorted(self._starts(), key=self._cost)
        best = self.improved(starts[0])
        for start in starts[1:]:
            if self.spent < self.effort and self._cost(start)[0] <= 1.3 * self._cost(starts[0])[0] + 2:
                best = min(best, self.improved(start), key=self._cost)
        idle = 0
        for reshape in cycle(self._reshapes()):
            if idle == _PATIENCE or self.spent > self.effort:
                break
            graph = best.lowered()
            if graph[0].operation_count > 30 * len(best.cells) + 200:
                break
            found = self.improved(self.mapped(reshape(*graph)))
            idle = 0 if self._cost(found)[0] < self._cost(best)[0] else idle + 1
            best = min(found, best, key=self._cost)
        return best

    def _cost(self, netlist: Netlist) -> tuple[int, int, int]:
        return netlist.cost(self.rules.goal)

    def _reshapes(self) -> list[Callable[[Logic, Sequence[int]], Graph]]:
        if self.rules.goal == "depth":
            return [
                lambda logic, outputs: balanced(logic, outputs, 4, 3),
                lambda logic, outputs: balanced(*shrunk(logic, outputs), 6, 4),
                Logic.trimmed,
            ]
        return [shrunk, Logic.trimmed, lambda logic, outputs: shrunk(*balanced(logic, outputs, 4, 1))]

    def _starts(self) -> list[Netlist]:
        written, demands = self.problem.as_written(), self.problem.demands
        starts = [written] if written and written.obeys(self.rules) else []
        size = self.graph[0].operation_count
        graphs = []
        if not starts or self.rules.goal == "weight" or size <= 30 * len(starts[0].cells) + 200:
            graphs = [self.graph]
        if demands and demands.is_truth_table:
            graphs.append(decomposed(demands))
        least = min((logic.operation_count for logic, _ in graphs), default=0)
        for graph in graphs:
            if graph[0].operation_count <= 3 * least + 100:
                smaller = shrunk(*graph)
                shapes = [graph, smaller]
                if self.rules.goal == "depth":
                    shapes = [graph, balanced(*graph, 4, 6), balanced(*smaller, 6, 6)]
                starts += map(self.mapped, shapes)
        if demands and (direct := with_direct_outputs(min(starts, key=self._cost), demands, self.rules)):
            starts.append(direct)
        widths = range(WIDEST_CUT + 1, min(self.rules.fanin, WIDEST_GATE) + 1)
        if counting := symmetric_outputs(*self.graph, widths):
            starts.append(with_counters(min(starts, key=self._cost), counting, self.rules))
        return starts

    def mapped(self, graph: Graph) -> Netlist:
        self._work("mapping", graph[0].operation_count)
        # A sum of three takes four inputs and a weight of 2.
        roomy = self.rules.fanin >= 4 and self.rules.weight >= 2
        return map_logic(*(with_adders if roomy else ands_only)(*graph), self.rules)

    def improved(self, netlist: Netlist) -> Netlist:
        rules = self.rules
        netlist = netlist.rebuilt()
        while rules.goal == "depth":
            depth = netlist.depth
            netlist = merge_latest(netlist, rules)
            self._editor(netlist).hasten()
            netlist = netlist.rebuilt()
            if netlist.depth >= depth:
                break
        if rules.goal != "depth":
            netlist = merge_into_readers(netlist, rules)
        editor = self._editor(netlist)
        editor.remove_gates()
        for _ in range(_SHAKES if self.spent < self.effort else 0):
            before = len(netlist.cells)
            self._work("resubstituting", before)
            editor.shake(self.rng)
            editor.remove_gates()
            if len(netlist.cells) == before:
                break
        return finished(netlist.rebuilt(), rules)

    def _editor(self, netlist: Netlist) -> Resubstitution:
        self._work("resubstituting", len(netlist.cells))
        demands, cells = self.problem.demands, len(netlist.cells)
        if demands and not demands.has_dont_cares and demands.rows * cells > _WHOLE_WINDOW_BITS:
            demands = None
        return Resubstitution(
            netlist, self.rules, demands if cells <= _WHOLE_WINDOW_CELLS else None, self.problem.restrictions
        )

    def _work(self, activity: str, nodes: int) -> None:
        self.progress(activity, None)
        self.spent += nodes


def finished(netlist: Netlist, rules: Rules) -> Netlist:
    """With the least weights, and within the limits.

    A weight can pass its limit when two inputs of a gate turn out to be one signal.
    """
    while True:
        new = Netlist(netlist.input_count)
        literals = {node: 2 * node for node in range(netlist.input_count + 1)}
        for node, cell in netlist.cells.items():
            cell = lightest(cell.renamed(literals), rules)
            literals[node] = new.add(cell) if rules.admit(cell) else _add_as_ands(new, cell)
        new.set_outputs(literals[output >> 1] ^ output & 1 for output in netlist.outputs)
        return new.rebuilt()


def _add_as_ands(netlist: Netlist, cell: Cell) -> int:
    logic = Logic(len(cell.inputs))
    logic, (output,) = ands_only(logic, [lower_perceptron(logic, cell.perceptron, logic.inputs)])
    ands = [Cell.at_least((1, 1), (a, b), 2) for _, a, b, _ in logic.nodes[logic.input_count + 1 :]]
    return netlist.add_all([*ands, Cell.at_least([1], [output], 1)], cell.literals)
