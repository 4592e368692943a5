"""How the methods share the time. Each resumes where it paused, so none wastes more than its share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf

from circuitnn.prove.sequential import bounded, correspondence, datapaths, ic3, random_runs, reachability
from circuitnn.prove.sequential.search import ModelCheck, Steps

_TURN_SECONDS = 0.01
# A method starts over once induction has cut its system down to this part of its size.
_RESTART_RATIO = 0.9
# Induction settles most large pairs, so it gets this many times its share until it is seen to fall short.
_BOOST = 12
# Once a failure is known, bounded search mostly shows the shortest, and gets this many times its share.
_SHORTENING_BOOST = 4
# The search for a shorter failure ends when the time left, for its replay, is this part of the time used.
_REPLAY_TIME = 0.25
# After so many seconds, it also ends if the cycles shown safe grow too slowly to reach the failure in time.
_PATIENCE_SECONDS = 10


@dataclass
class _Task:
    name: str
    method: Callable[[ModelCheck], Steps[None]]
    share: float
    # Seconds used, over the share. The task with the least goes next, so a head start delays it.
    used: float = 0
    restarts: bool = True
    steps: Steps[None] | None = field(default=None, init=False)
    size: int = field(default=0, init=False)
    ended: bool = field(default=False, init=False)


def take_turns(search: ModelCheck, shortest: bool) -> None:
    """Returns with a proof or a failure, a shortest one if asked and time allows. Raises OutOfTime."""
    timer = search.timer
    induction = _Task(correspondence.METHOD, correspondence.match_signals, 2, restarts=False)
    shortening = _Task(bounded.METHOD, bounded.search_bounded, 2)
    tasks = [
        shortening,
        induction,
        _Task(random_runs.METHOD, random_runs.run_randomly, 2),
        _Task(ic3.METHOD, ic3.run_ic3, 2),
        _Task(reachability.METHOD, reachability.explore_states, 2, used=0.005),
        _Task(datapaths.METHOD, datapaths.prove_datapath, 4, used=0.02, restarts=False),
    ]

    def is_settled() -> bool:
        if search.failure is None:
            return search.is_proved
        return (
            not shortest
            or search.has_shortest_failure
            or is_out_of_reach(len(search.failure), search.safe_cycles, timer.elapsed, timer.remaining)
        )

    while not is_settled():
        size = len(search.system.logic.nodes)
        for task in tasks:
            if task.restarts and size < _RESTART_RATIO * task.size:
                task.steps, task.size, task.ended = None, 0, False
        task = min((task for task in tasks if not task.ended), key=lambda task: task.used)
        if task.steps is None:
            task.steps, task.size = task.method(search), size
        timer.begin_turn(task.name, inf)
        began = timer.elapsed
        for _ in task.steps:
            timer.check()
            if is_settled() or timer.elapsed > began + _TURN_SECONDS:
                break
        else:
            task.ended = True
        boost = _BOOST if task is induction and search.expects_induction else 1
        boost = _SHORTENING_BOOST if task is shortening and search.failure is not None else boost
        task.used += (timer.elapsed - began) / task.share / boost


def is_out_of_reach(failure_cycles: int, safe_cycles: int, elapsed: float, remaining: float) -> bool:
    """Whether the time left is too short to show that a failure is a shortest one.

    Later cycles are seldom easier, so the pace so far is a hopeful estimate.
    """
    if remaining < _REPLAY_TIME * elapsed:
        return True
    return elapsed > _PATIENCE_SECONDS and (safe_cycles + 1) * (1 + remaining / elapsed) < failure_cycles
