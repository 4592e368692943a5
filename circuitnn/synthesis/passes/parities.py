"""Gives each parity and sum bit of a netlist a form of two levels, however it was spelt."""

from collections import Counter
from functools import cache

from circuitnn.logic.adders import with_adders
from circuitnn.logic.graph import AND, LEAF, MAJ, XOR, Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import FALSE, copied, copy_of, is_inverted, negate_if, node_of, nodes_of
from circuitnn.logic.netlist import AddGate, Netlist
from circuitnn.model.ordering import dependency_order
from circuitnn.synthesis.weighted_sums import counting_network, flat_network

# A wider gate is not taken apart, unless it is an AND or an OR.
_LOWERED_FANIN = 4
# The parity of n inputs in two levels takes n² weights.
WIDEST_COUNT = 128


def with_flat_parities(netlist: Netlist, add: AddGate) -> Netlist:
    return _Graph(netlist).netlist(add)


class _Graph:
    """A netlist as AND, majority and many-input XOR nodes. Wide gates stay whole, as extra inputs."""

    def __init__(self, netlist: Netlist) -> None:
        self._source = netlist
        wide = [node for node, gate in netlist.gates.items() if _stays_whole(gate)]
        logic = Logic(netlist.input_count + len(wide))
        stand_ins = dict(zip(wide, logic.inputs[netlist.input_count :], strict=True))
        literals = netlist.lower_into(logic, stand_ins)
        used = [*netlist.drivers, *{x: None for node in wide for x in sorted(netlist.gates[node].inputs)}]
        self._logic, found = with_adders(logic, [literals[node] for node in used], shallow=True)
        copies = dict(zip(used, found, strict=True))
        self._outputs = copied(copies, netlist.outputs)
        self._wide = {node_of(stand_ins[node]): node for node in wide}
        # The literals that each node reads.
        self._operands = {
            leaf: copied(copies, netlist.gates[node].literals) for leaf, node in self._wide.items()
        }
        # For some nodes, a node that is their AND or their majority, with any inversions.
        self._carries: dict[frozenset[int], int] = {}
        for node, (kind, *operands) in enumerate(self._logic.nodes):
            if kind != LEAF:
                self._operands[node] = [operand for operand in operands if operand != FALSE]
            if kind in (AND, MAJ):
                self._carries.setdefault(self._fanins(node), node)
        self._fanouts = Counter(
            x for each in (self._outputs, *self._operands.values()) for x in nodes_of(each)
        )
        self._join_parities()

    def _fanins(self, node: int) -> frozenset[int]:
        return frozenset(nodes_of(self._operands[node]))

    def _is_parity(self, node: int) -> bool:
        """An XOR that is not the sum bit of an adder."""
        return self._logic.nodes[node][0] == XOR and self._fanins(node) not in self._carries

    def _join_parities(self) -> None:
        for node in filter(self._is_parity, list(self._operands)):
            operands = set(self._operands[node])
            for operand in self._operands[node]:
                inner = node_of(operand)
                alone = self._fanouts[inner] == 1 and self._is_parity(inner)
                if alone and len(operands) + len(self._operands[inner]) <= WIDEST_COUNT + 1:
                    operands ^= {operand, *self._operands[inner]}
                    self._operands[inner] = []
            self._operands[node] = sorted(operands)

    def netlist(self, add: AddGate) -> Netlist:
        source, netlist = self._source, self._source.blank()
        literals = dict(enumerate([FALSE, *netlist.inputs]))
        for node in dependency_order({node: self._fanins(node) for node in self._operands}, AssertionError):
            kind, name, read = self._logic.nodes[node][0], f"n{node}", copied(literals, self._operands[node])
            if kind == LEAF:
                name, gate = source.names[self._wide[node]], source.gates[self._wide[node]]
                literals[node] = add(netlist, Inequality.at_least(gate.weights, read, gate.threshold), name)
            elif kind != XOR:
                literals[node] = add(netlist, Inequality.at_least([1] * len(read), read, 2), name)
            elif carry := self._carries.get(self._fanins(node)):
                # With the carry's inversions, the sum bit's first gate is that very carry.
                read = copied(literals, self._operands[carry])
                parity = netlist.add_all(_parity(len(read), True), read, add)
                literals[node] = negate_if(parity, sum(map(is_inverted, self._operands[carry])) % 2)
            else:
                # Passing the operands on to the second level is free if other gates need them too.
                unshared = sum(self._fanouts[fanin] == 1 for fanin in self._fanins(node))
                literals[node] = netlist.add_all(_parity(len(read), 2 * unshared < len(read)), read, add)
        netlist.set_outputs(copy_of(literals, output) for output in self._outputs)
        return netlist


def _stays_whole(gate: Inequality) -> bool:
    return len(gate.inputs) > _LOWERED_FANIN and not (gate.is_and or gate.is_or)


@cache
def _parity(width: int, reads_inputs_twice: bool) -> list[Inequality]:
    answers = {count: count % 2 == 1 for count in range(width + 1)}
    return (flat_network if reads_inputs_twice and width else counting_network)([1] * width, answers)
