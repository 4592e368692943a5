"""A circuit as the AND, XOR and majority equations that netlist formats can spell.

A gate that is an AND, give or take inversions, stays one equation, and so does `AND(NAND, OR)` as an XOR.
Any other perceptron goes through the lowering in `logic/`.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

from circuitnn.formats.netlists.escaping import signal_names
from circuitnn.logic.covers import as_cube
from circuitnn.logic.graph import AND, XOR, Logic
from circuitnn.logic.literals import FALSE, is_constant, is_inverted, node_of
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.perceptron import Gate, Perceptron

PERCEPTRON = -1
_NAND, _OR = ((0, 0), 1), ((1, 1), 1)


class Equation(NamedTuple):
    """One statement of a file being written. No input repeats, and those of an XOR are two, not inverted.

    An AND of no inputs is the constant 1.
    """

    name: str
    kind: int
    inputs: Sequence[str]
    inverted: Sequence[int]
    negated: int
    # On the first of the equations that stand for a lowered perceptron, its gate.
    lowers: Gate | None = None


class FreshNames:
    """Gives names that a circuit does not use, each only once."""

    def __init__(self, circuit: Circuit) -> None:
        self._namer = CircuitBuilder()
        self._namer.reserve(signal_names(circuit))
        for ports in (circuit.inputs, circuit.outputs, circuit.state):
            self._namer.reserve(ports.by_name)

    def __call__(self, stem: str) -> str:
        return self._namer.claim(stem.replace("[", "_").replace("]", ""))


def equations(circuit: Circuit, fresh: FreshNames, widest: float = inf) -> Iterator[Equation]:
    """In dependency order. Every output is an input, a state bit or an equation of that name.

    A perceptron with more inputs than `widest` is not lowered, but is one equation of the kind PERCEPTRON.
    """
    xors, absorbed = _xors(circuit)
    gates = {gate.name: gate for gate in circuit.gates}
    for gate in circuit.gates:
        name, inputs, perceptron = gate
        if name in xors:
            yield Equation(name, XOR, xors[name][0], (0, 0), xors[name][1])
        elif name in absorbed:
            continue
        elif (shape := as_cube(perceptron)) and len(set(inputs)) == len(inputs):
            yield Equation(name, AND, inputs, *shape)
        elif len(inputs) > widest:
            yield Equation(name, PERCEPTRON, inputs, (), 0, gate)
        else:
            first, *rest = _lowered(gate, gates, fresh)
            yield from (first._replace(lowers=gate), *rest)
    for output, driver in zip(circuit.outputs.names, circuit.drivers, strict=True):
        if output != driver:
            yield Equation(output, AND, (driver,), (0,), 0)


def _xors(circuit: Circuit) -> tuple[dict[str, tuple[tuple[str, ...], int]], set[str]]:
    """Each XOR's two inputs and whether it is negated, and the gates that nothing but an XOR reads."""
    halves: dict[str, tuple[tuple[str, ...], object]] = {}
    xors = {}
    inner: list[str] = []
    for name, inputs, perceptron in circuit.gates:
        if len(inputs) != 2 or inputs[0] == inputs[1] or (shape := as_cube(perceptron)) is None:
            continue
        if shape[0] == (0, 0) and inputs[0] in halves and inputs[1] in halves:
            (operands, first), (others, second) = halves[inputs[0]], halves[inputs[1]]
            if first != second and operands in (others, others[::-1]):
                xors[name] = operands, shape[1]
                inner += inputs
                continue
        if shape in (_NAND, _OR):
            halves[name] = inputs, shape
    if not xors:
        return {}, set()
    readers = Counter(signal for gate in circuit.gates for signal in gate.inputs)
    readers.update(circuit.core.drivers)
    return xors, {name for name, count in Counter(inner).items() if readers[name] == count}


def _lowered(gate: Gate, gates: Mapping[str, Gate], fresh: FreshNames) -> Iterator[Equation]:
    signals, logic, output = _graph([gate])
    # A sum bit reads its own carry. Seen together with that gate, it is a plain XOR.
    for carry in filter(None, map(gates.get, gate.inputs if len(gate.inputs) <= 4 else ())):
        if {carry.name, *carry.inputs} == {*gate.inputs}:
            both = _graph([carry, gate])
            if both[1].operation_count == 1:
                signals, logic, output = both
    names = ["", *signals]
    if node_of(output) < len(names):
        read = (names[node_of(output)],) if not is_constant(output) else ()
        yield Equation(gate.name, AND, read, (is_inverted(output),) * len(read), int(output == FALSE))
        return
    for kind, *literals in logic.nodes[len(names) :]:
        inputs = [names[node_of(literal)] for literal in reversed(literals) if literal]
        inverted = [is_inverted(literal) for literal in reversed(literals) if literal]
        if kind == XOR and len(inputs) == 3:
            yield (pair := Equation(fresh(f"{gate.name}_x"), XOR, inputs[:2], (0, 0), 0))
            inputs, inverted = [pair.name, inputs[2]], [0, 0]
        last = len(names) == node_of(output)
        names.append(gate.name if last else fresh(f"{gate.name}_t"))
        yield Equation(names[-1], kind, inputs, inverted, is_inverted(output) & last)


def _graph(gates: Sequence[Gate]) -> tuple[list[str], Logic, int]:
    """The signals that the first gate reads, a graph of the last gate over them, and its output."""
    signals = list(dict.fromkeys(gates[0].inputs))
    index_of = {name: index for index, name in enumerate([*signals, *[gate.name for gate in gates]])}
    steps = tuple((perceptron, tuple(map(index_of.__getitem__, inputs))) for _, inputs, perceptron in gates)
    return signals, *_template(len(signals), steps)


@lru_cache(maxsize=1024)
def _template(width: int, steps: tuple[tuple[Perceptron, tuple[int, ...]], ...]) -> tuple[Logic, int]:
    """Each step is a perceptron, and which of the inputs and earlier steps it reads."""
    logic = Logic(width)
    literals = list(logic.inputs)
    for perceptron, indices in steps:
        literals.append(lower_perceptron(logic, perceptron, [literals[index] for index in indices]))
    template, (output,) = logic.trimmed(literals[-1:])
    return template, output
