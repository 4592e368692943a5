"""Tries several structures for a problem, maps and improves each, and keeps the best.

Effort is counted in work, never in seconds: small circuits get many tries, large ones a few, and
every run gives the same result.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from math import inf
from random import Random

from circuitnn.logic.adders import with_adders
from circuitnn.logic.graph import Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import input_literals
from circuitnn.logic.netlist import Netlist
from circuitnn.model.progress import Progress
from circuitnn.synthesis.costs import Goal, Rules
from circuitnn.synthesis.depth.selection import with_selects
from circuitnn.synthesis.depth.shortening import with_shorter_paths
from circuitnn.synthesis.passes.collapsing import decomposed, with_collapsed_outputs
from circuitnn.synthesis.passes.mapping import WIDEST_CUT, CutBudget, map_logic
from circuitnn.synthesis.passes.merging import WIDEST_GATE, merge_into_readers
from circuitnn.synthesis.passes.restructuring import ands_only, balanced, shrunk
from circuitnn.synthesis.passes.resubstitution import Resubstitution
from circuitnn.synthesis.passes.symmetry import symmetric_outputs, with_counters
from circuitnn.synthesis.passes.weights import with_least_weights
from circuitnn.synthesis.problem import Problem

type Graph = tuple[Logic, list[int]]
type Reshape = Callable[[Logic, Sequence[int]], Graph]

# The nodes that may be mapped or resubstituted before no further try is begun.
_EFFORT = 4500
# The search ends after this many tries in a row that gain nothing.
_PATIENCE = 2
_PERTURBATIONS = 6
# Paths are shortened at most this many times, and only while each time gains this share of the depth.
_SHORTENINGS, _LEAST_GAIN = 6, 0.03
# A graph of up to this many nodes is mapped in every shape, however badly the first turns out.
_QUICKLY_MAPPED = 300
# A restructured graph may have this many nodes for each gate of the source, and this many more.
_MAPPED_A_GATE, _ALWAYS_MAPPED = 6, 4000
# Resubstitution falls back to small windows past any of these: the rows times the gates, the gates, and the
# connections that it has evaluated so far.
_WHOLE_WINDOW_BITS = 1 << 22
_WHOLE_WINDOW_GATES = 1500
_WHOLE_WINDOW_EVALUATIONS = 1_500_000
# The second gate of a full adder, which reads the three addends and the carry.
_SUM_BIT = Inequality.at_least((1, 1, 1, -2), input_literals(4), 1)
# How the best netlist so far is restructured for another try, in turn.
_DEPTH_RESHAPES: list[Reshape] = [
    lambda logic, outputs: balanced(logic, outputs, 4, 3),
    lambda logic, outputs: balanced(*shrunk(logic, outputs), 6, 4),
]
_SIZE_RESHAPES: list[Reshape] = [
    shrunk,
    lambda logic, outputs: shrunk(*balanced(logic, outputs, 4, 1)),
]


class Search:
    def __init__(self, problem: Problem, rules: Rules, progress: Progress, effort: int = _EFFORT) -> None:
        self.problem, self.rules, self.progress, self.effort = problem, rules, progress, effort
        if rules.goal == "depth":
            # Each try costs more, and the first few nearly always find the least depth.
            self.effort = effort * 2 // 3
        self.rng = Random(0)
        self.spent, self.cut_budget = 0, CutBudget()
        self.evaluations_left = _WHOLE_WINDOW_EVALUATIONS
        self.graph = problem.logic.trimmed(problem.values)
        self.written = problem.as_written()

    def first(self) -> Netlist:
        return self.written or self._mapped(self._mappable(self.graph), self.rules.goal)

    def run(self) -> Netlist:
        # Two starts of the same cost are nearly always the same netlist.
        by_cost = {self.rules.cost(start): start for start in reversed(self._starts())}
        starts = [by_cost[cost] for cost in sorted(by_cost)]
        best = self.improved(starts[0])
        for start in starts[1:]:
            if self._goes_on(best) and self._is_near(start, starts[0]):
                best = min(best, self.improved(start), key=self.rules.cost)
        idle = 0
        for reshape in cycle(_DEPTH_RESHAPES if self.rules.goal == "depth" else _SIZE_RESHAPES):
            if idle == _PATIENCE or not self._goes_on(best):
                break
            graph = best.lowered()
            if graph[0].operation_count > 30 * len(best.gates) + 200:
                break
            if self._is_bloated(graph := reshape(*graph)):
                break
            mapped = self._shortened(self._mapped(self._mappable(graph), self.rules.goal))
            if self._is_hopeless(graph, mapped, 2 * self.rules.cost(best)[0] + 4):
                break
            is_deeper = self.rules.goal == "depth" and mapped.depth > best.depth
            found = best if is_deeper else self.improved(mapped)
            idle = 0 if self.rules.cost(found)[0] < self.rules.cost(best)[0] else idle + 1
            best = min(found, best, key=self.rules.cost)
        return best

    def _goes_on(self, best: Netlist) -> bool:
        """Whether effort is left, and something to gain: a gate that is no output, or a second level."""
        is_least = self.rules.goal != "weight" and best.depth <= 1 and best.gates.keys() <= best.drives.keys()
        return self.spent < self.effort and not is_least

    def _is_near(self, start: Netlist, best: Netlist) -> bool:
        """Whether a start may overtake the best one, once both are improved."""
        if self.rules.goal == "depth":
            return start.depth == best.depth and len(start.gates) <= 1.1 * len(best.gates)
        return self.rules.cost(start)[0] <= 1.3 * self.rules.cost(best)[0] + 2

    def _is_bloated(self, graph: Graph) -> bool:
        """Whether restructuring has made a graph too large for its source to be worth mapping."""
        most = _MAPPED_A_GATE * len(self.written.gates) + _ALWAYS_MAPPED if self.written else inf
        return graph[0].operation_count > max(most, self.graph[0].operation_count)

    def _is_hopeless(self, graph: Graph, mapped: Netlist, most: float) -> bool:
        """Whether mapping is slow and lands far behind, as when irregular weights are lost in lowering."""
        return graph[0].operation_count > _QUICKLY_MAPPED and self.rules.cost(mapped)[0] > most

    def _starts(self) -> list[Netlist]:
        written, function = self.written, self.problem.function
        starts = [written] if written and self.rules.admit_all(written) else []
        size = self.graph[0].operation_count
        graphs = []
        if not starts or self.rules.goal == "weight" or size <= 30 * len(starts[0].gates) + 200:
            graphs = [self.graph]
        most = 1.1 * self.rules.cost(starts[0])[0] if starts else inf
        if function and function.is_truth_table:
            graphs += filter(None, [decomposed(function, 3 * size + 100)])
        least = min((logic.operation_count for logic, _ in graphs), default=0)
        for graph in sorted(graphs, key=lambda graph: graph[0].operation_count):
            if graph[0].operation_count <= 3 * least + 100:
                for shape, goal in self._shapes(graph):
                    starts.append(self._shortened(self._mapped(shape, goal)))
                    if self._is_hopeless(shape, starts[-1], most):
                        break
        if written in starts and len(written.gates) <= 1.2 * min(len(start.gates) for start in starts):
            # Gates as written may hold wide functions that mapping cannot find again.
            starts[0] = self._shortened(written)
        if function and (
            collapsed := with_collapsed_outputs(min(starts, key=self.rules.cost), function, self.rules)
        ):
            starts.append(collapsed)
        widths = range(WIDEST_CUT + 1, min(self.rules.fanin, WIDEST_GATE) + 1)
        if counting := symmetric_outputs(*self.graph, widths):
            starts.append(with_counters(min(starts, key=self.rules.cost), counting, self.rules))
        return starts

    def _shapes(self, graph: Graph) -> Iterator[tuple[Graph, Goal]]:
        """The structures that effort is left for, the most promising first, and what to map each for."""
        goal, small = self.rules.goal, shrunk(*graph)
        small = graph if self._is_bloated(small) else small
        # Shrinking may hide adders as well as reveal them, so sizes are compared once those are found.
        first, second = sorted(map(self._mappable, (small, graph)), key=lambda each: each[0].operation_count)
        halved = with_selects(*small) if goal == "depth" else None
        yield first, goal
        if halved:
            yield self._mappable(halved), goal
        if goal == "depth" and self.spent < self.effort:
            # A small cover may still be the better start, since its paths are restructured afterwards.
            yield first, "size"
        if goal == "depth" and self.spent < self.effort:
            yield self._mappable(balanced(*small, 6, 6)), goal
        if self.spent < self.effort:
            yield self._mappable(balanced(*graph, 4, 6)) if goal == "depth" else second, goal

    def _mappable(self, graph: Graph) -> Graph:
        return (with_adders if self.rules.admit(_SUM_BIT) else ands_only)(*graph)

    def _mapped(self, graph: Graph, goal: Goal) -> Netlist:
        self._work("mapping", graph[0].operation_count)
        return map_logic(*graph, self.rules._replace(goal=goal), self.cut_budget)

    def _shortened(self, netlist: Netlist) -> Netlist:
        """For the goal of depth, with its paths restructured for as long as that pays."""
        for attempt in range(_SHORTENINGS if self.rules.goal == "depth" else 0):
            self._work("shortening paths", len(netlist.gates) // 3)
            depth, netlist = netlist.depth, with_shorter_paths(netlist, self.rules, thorough=attempt > 0)
            if attempt and netlist.depth >= (1 - _LEAST_GAIN) * depth:
                break
        return netlist

    def improved(self, netlist: Netlist) -> Netlist:
        rules = self.rules
        start, netlist = netlist, netlist.rebuilt()
        while rules.goal == "depth":
            depth = netlist.depth
            editor = self._editor(netlist)
            editor.reduce_levels()
            self.evaluations_left = editor.evaluations_left
            netlist = netlist.rebuilt()
            if netlist.depth >= depth:
                break
        if rules.goal != "depth":
            netlist = merge_into_readers(netlist, rules)
        editor = self._editor(netlist)
        editor.remove_gates()
        for _ in range(_PERTURBATIONS if self.spent < self.effort else 0):
            before = len(netlist.gates)
            self._work("resubstituting", before)
            editor.perturb(self.rng)
            editor.remove_gates()
            if len(netlist.gates) == before:
                break
        self.evaluations_left = editor.evaluations_left
        # Resubstitution may add levels and save nothing.
        return with_least_weights(min(netlist.rebuilt(), start, key=rules.cost), rules)

    def _editor(self, netlist: Netlist) -> Resubstitution:
        self._work("resubstituting", len(netlist.gates))
        function, gates = self.problem.function, len(netlist.gates)
        if function and not function.has_dont_cares and function.rows * gates > _WHOLE_WINDOW_BITS:
            function = None
        if gates > _WHOLE_WINDOW_GATES or self.evaluations_left <= 0:
            function = None
        return Resubstitution(netlist, self.rules, function, self.problem.care_sets, self.evaluations_left)

    def _work(self, activity: str, nodes: int) -> None:
        self.progress(activity, None)
        self.spent += nodes
