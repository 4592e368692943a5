"""Proves that outputs are 0 on every input."""

import random
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

from circuitnn.logic.graph import AND, FALSE, XOR, Logic
from circuitnn.model.progress import Progress, silent
from circuitnn.prove.patterns import every_assignment, lowest_bit, simulate


class Outcome(NamedTuple):
    proved: frozenset[int]
    counterexample: tuple[int, ...] | None
    method: str


def prove_zero(
    logic: Logic,
    outputs: Sequence[int],
    *,
    timeout: float,
    progress: Progress = silent,
    executor: Executor | None = None,
) -> Outcome:
    deadline = time.monotonic() + timeout
    proved = {index for index, output in enumerate(outputs) if output == FALSE}
    if len(proved) == len(outputs):
        return Outcome(frozenset(proved), None, "structural")
    width = logic.input_count
    complete = width <= 16
    rng = random.Random(0)
    inputs = every_assignment(width) if complete else [rng.getrandbits(4096) for _ in range(width)]
    values = simulate(logic, inputs, 1 << width if complete else 4096)
    hits = [lowest_bit(values[output]) for output in outputs if values[output]]
    if hits:
        bits = tuple(value >> min(hits) & 1 for value in inputs)
        return Outcome(frozenset(proved), bits, "exhaustive" if complete else "random")
    if complete:
        return Outcome(frozenset(range(len(outputs))), None, "exhaustive")
    from pysat.solvers import Cadical195

    def signed(literal: int) -> int:
        return -(literal >> 1) - 1 if literal & 1 else (literal >> 1) + 1

    with Cadical195() as solver:
        solver.add_clause([-1])
        for node in logic.cone(outputs):
            kind, *operands = logic.nodes[node]
            if node <= width:
                continue
            for row in range(8):
                x, y, z = (row >> i & 1 for i in range(3))
                value = x & y if kind == AND else x ^ y ^ z if kind == XOR else int(x + y + z > 1)
                clause = [signed(operand ^ row >> i & 1) for i, operand in enumerate(operands)]
                solver.add_clause([*clause, signed(2 * node + 1 - value)])
        for index, output in enumerate(outputs):
            answer = None
            while answer is None and time.monotonic() < deadline:
                solver.conf_budget(2000)
                answer = solver.solve_limited([signed(output)])
            if answer:
                model = set(solver.get_model())
                return Outcome(frozenset(proved), tuple(int(i + 2 in model) for i in range(width)), "sat")
            if answer is False:
                proved.add(index)
    return Outcome(frozenset(proved), None, "sat")
