"""Proves that some literals stay 0 in every cycle of every run, or finds a shortest run that sets one."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import NamedTuple

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import TRUE, negate_if
from circuitnn.logic.simulation import simulate
from circuitnn.model.deadline import OutOfTime
from circuitnn.model.progress import Progress, silent
from circuitnn.prove.sequential.machine import Machine
from circuitnn.prove.sequential.schedule import take_turns
from circuitnn.prove.sequential.search import ModelCheck
from circuitnn.prove.sequential.starts import start_with
from circuitnn.prove.sequential.system import Trace, TransitionSystem
from circuitnn.prove.timer import TurnTimer


class Run(NamedTuple):
    start: list[int]
    inputs: Trace


class SequenceOutcome(NamedTuple):
    """Undecided when it is not proved and there is no failure."""

    proved: bool
    # Its last cycle fails. It is a shortest one if all the others are among the safe cycles.
    failure: Run | None
    # No run fails in its first so many cycles.
    safe_cycles: int
    method: str


def prove_never(
    machine: Machine,
    bad: Sequence[int],
    *,
    shortest: bool = True,
    timeout: float = inf,
    progress: Progress = silent,
) -> SequenceOutcome:
    """The search ends after `timeout` seconds, or at the deadline of the caller's job if that is sooner."""
    timer = TurnTimer(timeout)
    search = ModelCheck(_normalised(machine, bad), timer)
    with suppress(OutOfTime):
        timer.supervise(lambda: take_turns(search, shortest), progress)
    trace, safe_cycles = search.failure, search.safe_cycles
    if trace is not None:
        return SequenceOutcome(False, _as_run(machine, trace), safe_cycles, search.failure_method)
    if search.is_proved:
        return SequenceOutcome(True, None, safe_cycles, ", ".join(search.proof_methods) or "structural")
    return SequenceOutcome(False, None, safe_cycles, "bounded search")


def _normalised(machine: Machine, bad: Sequence[int]) -> TransitionSystem:
    """A system that fails exactly when the machine can, and as soon, so that no method needs special cases.

    - A register that starts at 1 is stored inverted.
    - A register whose start is free reads an input of its own in the first cycle. These follow the others.
    - A cycle that breaks the assumption cannot fail, and changes no register.
    """
    logic, following, initial, assumed = machine
    width, free = logic.input_count - len(following), initial.count(None)
    new = Logic(logic.input_count + free + bool(free))
    # If any start is free, one further register tells that the first cycle is over.
    starts, stored = iter(new.inputs[width : width + free]), new.inputs[width + free :]
    state = [
        new.either(stored[-1], register, next(starts)) if start is None else negate_if(register, start)
        for register, start in zip(stored, initial, strict=False)
    ]
    assumed, *copies = new.include(logic, [*new.inputs[:width], *state], [assumed, *following, *bad])
    taken = [negate_if(literal, start or 0) for literal, start in zip(copies, initial, strict=False)]
    held = [new.either(assumed, *values) for values in zip([*taken, TRUE], stored, strict=False)]
    return TransitionSystem(new, held, [new.and_(assumed, each) for each in copies[len(following) :]])


def _as_run(machine: Machine, trace: Trace) -> Run:
    """The run that a trace of the normalised system stands for, without the cycles that do not count."""
    width = machine.logic.input_count - len(machine.next)
    if machine.assumed == TRUE:
        return Run(start_with(machine.initial, trace[0][width:]), [row[:width] for row in trace])
    rows: Trace = []
    for row in trace:
        if not rows:
            start = state = start_with(machine.initial, row[width:])
        values = simulate(machine.logic, [*row[:width], *state], 1)
        if values[machine.assumed]:
            rows.append(row[:width])
            state = [values[literal] for literal in machine.next]
    return Run(start, rows)
