"""Whether a circuit keeps the rules of a key: which gates it may have, how many, and how large."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from circuitnn.model.circuit import Circuit, GradingRules
from circuitnn.model.errors import Place, counted, listing
from circuitnn.model.numbers import format_number
from circuitnn.model.perceptron import Gate, Perceptron
from circuitnn.model.standard_gates import STANDARD_GATES


def broken_rules(circuit: Circuit, rules: GradingRules) -> Iterator[tuple[str, Place]]:
    """Each rule that is broken, in words, and where. The figures are those of `info`."""
    gates = circuit.gates
    if rules.gates is not None:
        admitted = {*rules.gates, _CONSTANT}
        if others := [gate for gate in gates if admitted.isdisjoint(gate_kinds(gate))]:
            name, kinds = others[0].name, gate_kinds(others[0])
            found = f"{name} is {kinds[0] if kinds else 'no standard gate'}"
            found += f", and {counted(len(others) - 1, 'more gate')} too" if others[1:] else ""
            yield f"gates: [{listing(rules.gates, len(rules.gates))}] ({found})", circuit.place(name)
    if rules.max_gates is not None and len(gates) > rules.max_gates:
        yield f"max_gates: {rules.max_gates} (it has {len(gates):,})", circuit.place()
    if rules.max_depth is not None and circuit.depth > rules.max_depth:
        yield f"max_depth: {rules.max_depth} (its depth is {circuit.depth:,})", circuit.place()
    if rules.max_fanin is not None and gates:
        name, inputs, _ = max(gates, key=lambda gate: len(gate.inputs))
        if len(inputs) > rules.max_fanin:
            found = f"{name} has {counted(len(inputs), 'input')}"
            yield f"max_fanin: {rules.max_fanin} ({found})", circuit.place(name)
    if rules.max_weight is not None and gates:
        name, _, perceptron = max(gates, key=lambda gate: abs(gate.perceptron.heaviest_weight))
        if abs(weight := perceptron.heaviest_weight) > rules.max_weight:
            found = f"{name} has a weight of {format_number(weight)}"
            yield f"max_weight: {format_number(rules.max_weight)} ({found})", circuit.place(name)


_CONSTANT = "a constant"


def gate_kinds(gate: Gate) -> tuple[str, ...]:
    """The standard gates with this one's function. It may have several: NAND of one input is NOT.

    A gate that reads a signal twice counts both as written, and as a function of its distinct signals.
    """
    kinds = _kinds(gate.perceptron)
    if len(set(gate.inputs)) < len(gate.inputs):
        merged = gate.weights_by_signal().values()
        kinds += _kinds(Perceptron.from_numbers(merged, gate.perceptron.written_bias))
    return kinds


@lru_cache(maxsize=4096)
def _kinds(perceptron: Perceptron) -> tuple[str, ...]:
    """Each standard gate is "at least k of m inputs", some of them inverted. The m heaviest are tried."""
    weights, threshold = perceptron.integer_form()
    weights = tuple(sorted(weights, key=abs, reverse=True))
    # From here on, an input with a negative weight is read inverted.
    threshold -= sum(weight for weight in weights if weight < 0)
    sums = [0, *accumulate(map(abs, weights))]
    if not 0 < threshold <= sums[-1]:
        return (_CONSTANT,)
    for m, inverted in enumerate(accumulate(int(weight < 0) for weight in weights), 1):
        for k in {1, m // 2 + 1, m}:
            # The lightest k of them fire it, and the heaviest k - 1 do not, even with all further inputs.
            if sums[m] - sums[m - k] >= threshold > sums[k - 1] + sums[-1] - sums[m]:
                matches = {
                    "NOT": m == inverted == 1,
                    "BUF": m == 1 and not inverted,
                    "AND": k == m and not inverted,
                    "OR": k == 1 and not inverted,
                    "NAND": k == 1 and inverted == m,
                    "NOR": k == inverted == m,
                    "MAJ": k == m // 2 + 1 and not inverted,
                    "INH": (k, m, inverted) == (2, 2, 1),
                    "IMPLY": (k, m, inverted) == (1, 2, 1),
                }
                return tuple(kind for kind in STANDARD_GATES if matches[kind])
    return ()
