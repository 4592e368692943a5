"""Finds the parities and carries in a netlist, however they were spelt, and gives each its shallow form."""

from collections import Counter
from collections.abc import Sequence

from circuitnn.compiler.netlist import Netlist, Threshold
from circuitnn.compiler.optimize.merging import Merger
from circuitnn.compiler.optimize.respelling import respelt
from circuitnn.compiler.ranges import Fits
from circuitnn.logic.covers import as_cube
from circuitnn.logic.graph import AND, LEAF, MAJ, XOR, Logic
from circuitnn.logic.literals import FALSE
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.ordering import dependency_order

_TAKEN_APART_FANIN = 4
# The parity of n inputs in two layers takes n² weights.
WIDEST_COUNT = 128


class Arithmetic:
    """A netlist as a graph of AND, XOR and majority nodes. Wide gates stay whole, as inputs of the graph."""

    def __init__(self, netlist: Netlist) -> None:
        self._like = netlist
        whole = [signal for signal, gate in netlist.numbered() if _stays_whole(gate)]
        logic = Logic(netlist.input_count + len(whole))
        stand_ins = dict(zip(whole, logic.inputs[netlist.input_count :], strict=True))
        literals = list(logic.inputs[: netlist.input_count])
        for signal, gate in netlist.numbered():
            operands = [literals[source] for source in gate.sources]
            literals.append(stand_ins.get(signal) or lower_perceptron(logic, gate.perceptron, operands))
        used = [*netlist.drivers, *{at: None for signal in whole for at in netlist.gate(signal).sources}]
        self._logic, found = respelt(logic, [literals[signal] for signal in used])
        literal_of = dict(zip(used, found, strict=True))
        self._outputs = found[: len(netlist.drivers)]
        self._whole = {stand_ins[signal] >> 1: signal for signal in whole}
        # The literals that each node reads.
        self._operands = {
            node: [literal_of[source] for source in netlist.gate(signal).sources]
            for node, signal in self._whole.items()
        }
        # For some nodes, a node that is their AND or their majority, with any inversions.
        self._carries: dict[frozenset[int], int] = {}
        for node, (kind, *operands) in enumerate(self._logic.nodes):
            if kind != LEAF:
                self._operands[node] = [operand for operand in operands if operand != FALSE]
            if kind in (AND, MAJ):
                self._carries.setdefault(self._nodes_read(node), node)
        self._readers = Counter(
            literal >> 1 for each in (self._outputs, *self._operands.values()) for literal in each
        )
        self._join_parities()

    def _nodes_read(self, node: int) -> frozenset[int]:
        return frozenset(literal >> 1 for literal in self._operands[node])

    def _is_parity(self, node: int) -> bool:
        """An XOR that is not the sum bit of an adder."""
        return self._logic.nodes[node][0] == XOR and self._nodes_read(node) not in self._carries

    def _join_parities(self) -> None:
        for node in filter(self._is_parity, list(self._operands)):
            operands = set(self._operands[node])
            for operand in self._operands[node]:
                alone = self._readers[operand >> 1] == 1 and self._is_parity(operand >> 1)
                if alone and len(operands) + len(self._operands[operand >> 1]) <= WIDEST_COUNT + 1:
                    operands ^= {operand, *self._operands[operand >> 1]}
                    self._operands[operand >> 1] = []
            self._operands[node] = sorted(operands)

    def netlist(self, output_names: Sequence[str], fits: Fits | None) -> Netlist:
        merger = Merger(self._like, fits)
        literals = dict(enumerate([FALSE, *merger.inputs]))

        def read(node: int) -> list[int]:
            return [literals[literal >> 1] ^ literal & 1 for literal in self._operands[node]]

        for node in dependency_order(
            {node: self._nodes_read(node) for node in self._operands}, AssertionError
        ):
            kind, name = self._logic.nodes[node][0], f"n{node}"
            if kind == LEAF:
                name, gate = self._like.names[self._whole[node]], self._like.gate(self._whole[node])
                terms = zip(read(node), gate.weights, strict=True)
                literals[node] = merger.at_least(name, terms, gate.threshold)
            elif kind != XOR:
                literals[node] = merger.at_least(name, [(literal, 1) for literal in read(node)], 2)
            elif carry := self._carries.get(self._nodes_read(node)):
                # With the carry's inversions, the sum bit's first gate is that very carry.
                inverted = sum(self._operands[carry]) & 1
                literals[node] = _parity_by_pairs(merger, name, read(carry)) ^ inverted
            else:
                # Carrying the operands on is free if other gates need them too.
                unshared = sum(self._readers[operand] == 1 for operand in self._nodes_read(node))
                cheaper = _parity_by_pairs if 2 * unshared < len(read(node)) else _parity_by_counts
                literals[node] = cheaper(merger, name, read(node))
        return merger.finished([literals[output >> 1] ^ output & 1 for output in self._outputs], output_names)


def _stays_whole(gate: Threshold) -> bool:
    return len(gate.sources) > _TAKEN_APART_FANIN and not as_cube(gate.perceptron)


def _parity_by_pairs(merger: Merger, name: str, literals: list[int]) -> int:
    """What is left of the count once each pair is taken away. The second layer reads the inputs again."""
    ones = [(literal, 1) for literal in literals]
    pairs = [(merger.at_least(f"{name}.{count}", ones, count), -2) for count in range(2, len(ones) + 1, 2)]
    return merger.at_least(name, ones + pairs, 1)


def _parity_by_counts(merger: Merger, name: str, literals: list[int]) -> int:
    return by_counts(merger, name, literals, [count & 1 for count in range(len(literals) + 1)])


def by_counts(merger: Merger, name: str, literals: Sequence[int], answers: Sequence[int]) -> int:
    """A function of how many literals are 1: a gate wherever the answer changes, then their sum."""
    ones = [(literal, 1) for literal in literals]
    changes = [(count, answers[count] - answers[count - 1]) for count in range(1, len(answers))]
    terms = [(merger.at_least(f"{name}.{count}", ones, count), change) for count, change in changes if change]
    return merger.at_least(name, terms, 1 - answers[0])
