"""A circuit as the AND, XOR and majority cells that netlist formats can spell.

A gate that is an AND, give or take inversions, stays one cell, and so does `AND(NAND, OR)` as an XOR.
Any other perceptron goes through the lowering in `logic/`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from circuitnn.formats.escaping import signal_names
from circuitnn.logic.covers import as_cube
from circuitnn.logic.graph import AND, XOR, Logic
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit, Gate
from circuitnn.model.perceptron import Perceptron

_NAND, _OR = ((0, 0), 1), ((1, 1), 1)


class Cell(NamedTuple):
    """No input repeats. An AND of no inputs is the constant 1. An XOR has two inputs, neither inverted."""

    name: str
    kind: int
    inputs: Sequence[str]
    inverted: Sequence[int]
    negated: int


class FreshNames:
    """Gives names that a circuit does not use, each only once."""

    def __init__(self, circuit: Circuit) -> None:
        self._namer = CircuitBuilder()
        self._namer.reserve(signal_names(circuit))

    def __call__(self, stem: str) -> str:
        name = self._namer.fresh_name(stem.replace("[", "_").replace("]", ""))
        self._namer.reserve([name])
        return name


def cells(circuit: Circuit, fresh: FreshNames) -> Iterator[Cell]:
    """In dependency order. Every output is an input or a cell of that name."""
    xors, absorbed = _xors(circuit)
    for gate in circuit.gates:
        name, inputs, perceptron = gate
        if name in xors:
            yield Cell(name, XOR, xors[name][0], (0, 0), xors[name][1])
        elif name in absorbed:
            continue
        elif (shape := as_cube(perceptron)) and len(set(inputs)) == len(inputs):
            yield Cell(name, AND, inputs, *shape)
        else:
            yield from _lowered(gate, fresh)
    for output, driver in zip(circuit.outputs.names, circuit.drivers, strict=True):
        if output != driver:
            yield Cell(output, AND, (driver,), (0,), 0)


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
    readers = Counter([*circuit.drivers, *[signal for gate in circuit.gates for signal in gate.inputs]])
    return xors, {name for name, count in Counter(inner).items() if readers[name] == count}


def _lowered(gate: Gate, fresh: FreshNames) -> Iterator[Cell]:
    index_of = {name: index for index, name in enumerate(dict.fromkeys(gate.inputs))}
    logic, output = _template(gate.perceptron, tuple([index_of[name] for name in gate.inputs]))
    names = ["", *index_of]
    if output >> 1 < len(names):
        read = (names[output >> 1],) if output > 1 else ()
        yield Cell(gate.name, AND, read, (output & 1,) * len(read), int(output == 0))
        return
    for kind, *literals in logic.nodes[len(names) :]:
        inputs = [names[literal >> 1] for literal in reversed(literals) if literal]
        inverted = [literal & 1 for literal in reversed(literals) if literal]
        if kind == XOR and len(inputs) == 3:
            yield (pair := Cell(fresh(f"{gate.name}_x"), XOR, inputs[:2], (0, 0), 0))
            inputs, inverted = [pair.name, inputs[2]], [0, 0]
        last = len(names) == output >> 1
        names.append(gate.name if last else fresh(f"{gate.name}_t"))
        yield Cell(names[-1], kind, inputs, inverted, output & last)


@lru_cache(maxsize=1024)
def _template(perceptron: Perceptron, indices: tuple[int, ...]) -> tuple[Logic, int]:
    """A graph of one perceptron alone. `indices` says which of its inputs each weight reads."""
    logic = Logic(max(indices, default=-1) + 1)
    output = lower_perceptron(logic, perceptron, [logic.inputs[index] for index in indices])
    template, (output,) = logic.trimmed([output])
    return template, output
