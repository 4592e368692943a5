"""Whether some number of gates can compute a small table, with weights of any size.

A SAT solver proposes the value of each gate on each row. `separate` then finds the gate's weights,
or a few rows that no weights can get right, and the solver is told never to propose those again.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import Literal

import numpy as np
from pysat.card import CardEnc
from pysat.formula import IDPool
from pysat.solvers import Cadical195

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import FALSE, input_literal
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.table_arrays import to_bits
from circuitnn.model.perceptron import Perceptron
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.partial_functions import PartialFunction
from circuitnn.synthesis.separability import Inseparable, separate

# Counts, not seconds, so that every machine gives the same answer.
_CONFLICTS = 30_000
_PROPOSALS = 200


def network_of(
    gates: int, function: PartialFunction, rules: Rules
) -> Netlist | Literal["impossible", "unknown"]:
    with Cadical195() as solver:
        encoding = _Encoding(gates, function, rules)
        solver.append_formula(encoding.clauses())
        for _ in range(_PROPOSALS):
            solver.conf_budget(max(1, _CONFLICTS - solver.accum_stats()["conflicts"]))
            answer = solver.solve_limited()
            if not answer:
                return "unknown" if answer is None else "impossible"
            chosen = set(solver.get_model())
            found, refutations = encoding.check(chosen)
            if not refutations:
                return encoding.netlist(found, chosen) if all(map(rules.admit, found)) else "unknown"
            solver.append_formula(refutations)
    return "unknown"


class _Encoding:
    """Signals are numbered from 0: the inputs, and then the gates. Each gate may read all before it."""

    def __init__(self, gates: int, function: PartialFunction, rules: Rules) -> None:
        self.function, self.rules = function, rules
        self.width = len(function.inputs)
        self.gates = range(self.width, self.width + gates)
        self.rows = range(function.rows)
        self.bits: list[list[int]] = to_bits(function.inputs, function.rows).tolist()
        self.pool = IDPool()

    def value(self, gate: int, row: int) -> int:
        return self._variable("value", gate, row)

    def reads(self, gate: int, signal: int) -> int:
        return self._variable("reads", gate, signal)

    def drives(self, signal: int, output: int) -> int:
        return self._variable("drives", signal, output)

    def _variable(self, *name: object) -> int:
        variable: int = self.pool.id(name)
        return variable

    def _unless(self, gate: int, rows: Iterable[int], values: Iterable[int]) -> list[int]:
        """The clause that a gate does not have these values on these rows."""
        return [self.value(gate, row) * (1 - 2 * value) for row, value in zip(rows, values, strict=True)]

    def clauses(self) -> Iterator[list[int]]:
        yield from self._output_clauses()
        yield from self._balance_clauses()
        for gate in self.gates:
            yield from self._fanin_clauses(gate)

    def _output_clauses(self) -> Iterator[list[int]]:
        for output, (on, off) in enumerate(self.function.outputs):
            wires = [at for at, table in enumerate(self.function.inputs) if table & (on | off) == on]
            yield [self.drives(signal, output) for signal in [*wires, *self.gates]]
            yield from ([-self.drives(signal, output)] for signal in range(self.width) if signal not in wires)
            for gate, row in product(self.gates, self.rows):
                if (on | off) >> row & 1:
                    yield [-self.drives(gate, output), *self._unless(gate, [row], [off >> row & 1])]
        # A hidden gate is as good inverted, so only one of the two is searched.
        for gate in self.gates:
            yield [-self.value(gate, 0), *(self.drives(gate, at) for at in range(len(self.function.outputs)))]

    def _balance_clauses(self) -> Iterator[list[int]]:
        """A gate cannot be 1 on two rows and 0 on two others if all it reads adds up alike on both."""
        pairs: defaultdict[tuple[int, ...], list[tuple[int, int]]] = defaultdict(list)
        for first, second in combinations(self.rows, 2):
            pairs[tuple([bits[first] + bits[second] for bits in self.bits])].append((first, second))
        balanced = [values for values in product((0, 1), repeat=4) if sum(values[:2]) == sum(values[2:])]
        for left, right in (both for alike in pairs.values() for both in combinations(alike, 2)):
            rows, unbalanced = left + right, list[int]()
            for gate in self.gates:
                yield from (
                    self._unless(gate, rows, values) + unbalanced for values in ((1, 1, 0, 0), (0, 0, 1, 1))
                )
                unbalanced.append(self._variable("unbalances", gate, rows))
                yield from ([-unbalanced[-1], *self._unless(gate, rows, values)] for values in balanced)

    def _fanin_clauses(self, gate: int) -> Iterator[list[int]]:
        """Few enough inputs, of which one differs between any two rows where the gate does."""
        reads = [self.reads(gate, signal) for signal in range(gate)]
        if len(reads) <= self.rules.fanin:
            yield from ([read] for read in reads)
            return
        yield from CardEnc.atmost(reads, self.rules.fanin, vpool=self.pool).clauses
        for rows in combinations(self.rows, 2):
            reasons = [reads[at] for at, bits in enumerate(self.bits) if bits[rows[0]] != bits[rows[1]]]
            for earlier in range(self.width, gate):
                reasons.append(self._variable("distinguishes", gate, earlier, rows))
                yield [-reasons[-1], reads[earlier]]
                yield from ([-reasons[-1], *self._unless(earlier, rows, [same] * 2)] for same in (0, 1))
            yield from (self._unless(gate, rows, values) + reasons for values in ((0, 1), (1, 0)))

    def check(self, chosen: set[int]) -> tuple[list[Inequality], list[list[int]]]:
        """The gates of a proposal, and clauses against those of its gates that have no weights."""
        values = [[self.value(gate, row) in chosen for row in self.rows] for gate in self.gates]
        signals = np.array(self.bits + values, np.uint8)
        found, refutations = [], list[list[int]]()
        for gate in self.gates:
            read = [signal for signal in range(gate) if self.reads(gate, signal) in chosen]
            answer = separate(signals[read].T, signals[gate])
            if isinstance(answer, Perceptron):
                found.append(Inequality.of(answer, [input_literal(signal) for signal in read]))
            else:
                refutations += self._refutations(gate, read, answer, signals.tolist())
        return found, refutations

    def _refutations(
        self, gate: int, read: Sequence[int], certificate: Inseparable, signals: list[list[int]]
    ) -> Iterator[list[int]]:
        """The gate must differ on the certificate's rows, or read something that upsets their balance."""
        rows = [witness.row for witness in certificate.witnesses]
        shares = [witness.multiplier * (2 * witness.target - 1) for witness in certificate.witnesses]
        escapes = []
        for signal in range(gate):
            seen = [signals[signal][row] for row in rows]
            if signal not in read and (signal in self.gates or np.dot(seen, shares)):
                escapes.append(self.reads(gate, signal))
            elif signal in self.gates:
                escapes += self._unless(signal, rows, seen)
        for flip in (0, 1):
            yield escapes + self._unless(gate, rows, [signals[gate][row] ^ flip for row in rows])

    def netlist(self, found: Sequence[Inequality], chosen: set[int]) -> Netlist:
        netlist = Netlist(self.width)
        literals = [FALSE, *netlist.inputs]
        for gate in found:
            literals.append(netlist.add(gate.renamed(literals)))
        netlist.set_outputs(
            next(
                literals[signal + 1] for signal in range(self.gates.stop) if self.drives(signal, at) in chosen
            )
            for at in range(len(self.function.outputs))
        )
        return netlist.rebuilt()
