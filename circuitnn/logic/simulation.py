"""Bit-parallel simulation on Python integers: bit j of a value belongs to vector j.

On all input assignments the values are truth tables, and on random vectors they are signatures.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from circuitnn.logic.graph import AND, LEAF, XOR, Logic, Node
from circuitnn.logic.literals import table_of
from circuitnn.model.deadline import in_time


def operate[Value: Any](kind: int, a: Value, b: Value, c: Value) -> Value:
    """The value of a node, given those of its operands: integers, arrays or decision diagrams."""
    value: Value = a & b if kind == AND else a ^ b ^ c if kind == XOR else a & b | c & (a | b)
    return value


class Simulation:
    """The values of nodes on `count` vectors. Indexing by a literal gives that literal's value."""

    def __init__(self, leaves: Iterable[tuple[int, int]], count: int) -> None:
        self.by_node = {0: 0}
        self.by_node.update(leaves)
        self._ones = (1 << count) - 1

    def __getitem__(self, literal: int) -> int:
        return table_of(self.by_node, literal, self._ones)

    def run(self, nodes: Iterable[tuple[int, Node]], leaf_value: Callable[[int], int] | None = None) -> None:
        """Evaluate numbered nodes, given in topological order. `leaf_value` evaluates any that is a leaf."""
        values, ones = self.by_node, self._ones
        # This is `table_of` and `operate`, inline: calls would double the time.
        for node, (kind, a, b, c) in nodes:
            x = values[a >> 1] ^ ones if a & 1 else values[a >> 1]
            y = values[b >> 1] ^ ones if b & 1 else values[b >> 1]
            if kind == AND:
                values[node] = x & y
            elif kind == LEAF and leaf_value:
                values[node] = leaf_value(node)
            else:
                z = values[c >> 1] ^ ones if c & 1 else values[c >> 1]
                values[node] = x ^ y ^ z if kind == XOR else x & y | z & (x | y)


def simulate(logic: Logic, inputs: Sequence[int], count: int) -> Simulation:
    """The whole graph on `count` vectors, given the value of every input."""
    simulation, first = Simulation(enumerate(inputs, 1), count), logic.input_count + 1
    simulation.run(in_time(enumerate(logic.nodes[first:], first)))
    return simulation
