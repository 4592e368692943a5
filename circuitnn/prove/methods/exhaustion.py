"""Exhaustive simulation of each output over the inputs that it depends on."""

from concurrent.futures import Executor
from functools import cached_property
from math import inf

from circuitnn.logic.literals import node_of
from circuitnn.model.deadline import check_deadline, in_time
from circuitnn.prove.cluster import thread_count
from circuitnn.prove.methods.partitioning import EVALUATIONS_A_SECOND, search
from circuitnn.prove.miter import Miter
from circuitnn.prove.timer import TurnTimer

METHOD = "exhaustive"
_MOST_INPUTS = 56
_SETUP_SECONDS_A_NODE = 1e-5
# Up to this many inputs, setting up costs more than simulating, so any output may come along.
_FREE_INPUTS = 14


class _Group:
    """Outputs that are simulated together, over all values of some inputs."""

    def __init__(self, miter: Miter, support: frozenset[int]) -> None:
        self._miter = miter
        self.support = support
        self.indices: list[int] = []

    @cached_property
    def cone(self) -> list[int]:
        check_deadline()
        return self._miter.logic.cone(self._miter.open[index] for index in self.indices)

    def seconds(self, threads: int) -> float:
        vectors = 1 << len(self.support)
        return len(self.cone) * (_SETUP_SECONDS_A_NODE + vectors / (EVALUATIONS_A_SECOND * threads))

    def settle(self, timer: TurnTimer, executor: Executor | None) -> None:
        miter, inputs = self._miter, sorted(self.support)
        logic, outputs = miter.logic.window(inputs, self.cone, map(miter.open.__getitem__, self.indices))
        hit = search(logic, outputs, timer, executor)
        if hit is not None:
            raise miter.refuted({node: hit >> bit & 1 for bit, node in enumerate(inputs)}, METHOD)
        miter.close(self.indices, METHOD)


class Exhaustion:
    """A plan for the open outputs, which holds until the miter next changes."""

    def __init__(self, miter: Miter, timer: TurnTimer, executor: Executor | None) -> None:
        self._timer, self._executor = timer, executor
        self._threads = thread_count(executor)
        self._groups = _groups(miter, timer)
        # The estimated time for all outputs; infinite if that is well past the time limit.
        self.seconds = 0.0 if sum(len(group.indices) for group in self._groups) == len(miter.open) else inf
        for group in self._groups:
            if self.seconds < inf:
                self.seconds += group.seconds(self._threads)
            if self.seconds > 1.5 * timer.remaining:
                self.seconds = inf

    def run(self, seconds: float) -> None:
        """Settle the narrowest groups, as many as are estimated to fit in so long."""
        for group in reversed(self._groups):
            seconds -= group.seconds(self._threads)
            if seconds < 0:
                return
            self._timer.begin_turn(f"{METHOD}, {len(group.support)} inputs", inf)
            group.settle(self._timer, self._executor)


def _groups(miter: Miter, timer: TurnTimer) -> list[_Group]:
    """Widest first. An output joins a group that has its inputs and few others."""
    supports = _supports(miter, timer)
    narrow = [
        (support, index) for index, x in miter.open.items() if (support := supports[node_of(x)]) is not None
    ]
    groups: list[_Group] = []
    with_input: dict[int, list[_Group]] = {}
    for support, index in sorted(narrow, key=lambda entry: -len(entry[0])):
        timer.running()
        widest = max(len(support) + 2, _FREE_INPUTS)
        hosts = min((with_input.setdefault(node, []) for node in support), key=len)
        group = next(
            (host for host in hosts if len(host.support) <= widest and support <= host.support), None
        )
        if group is None:
            groups.append(group := _Group(miter, support))
            for node in support:
                with_input[node].append(group)
        group.indices.append(index)
    return groups


def _supports(miter: Miter, timer: TurnTimer) -> dict[int, frozenset[int] | None]:
    """The input nodes that each node depends on, or None if they are too many. Equal sets are shared."""
    supports: dict[int, frozenset[int] | None] = {0: frozenset()}
    shared: dict[frozenset[int], frozenset[int]] = {}
    for node in in_time(miter.cone):
        a, b, c = miter.logic.fanins(node)
        x, y, z = supports[a], supports[b], supports[c]
        if node <= miter.logic.input_count:
            supports[node] = frozenset([node])
        elif x is None or y is None or z is None:
            supports[node] = None
        elif x is y and (x is z or not c):
            supports[node] = x
        else:
            timer.running()
            union = x.union(y, z)
            supports[node] = shared.setdefault(union, union) if len(union) <= _MOST_INPUTS else None
    return supports
