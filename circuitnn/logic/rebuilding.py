"""Copies a graph node by node, with some nodes spelt in another way."""

from collections.abc import Callable, Sequence

from circuitnn.logic.graph import AND, XOR, Copies, Logic
from circuitnn.logic.literals import FALSE, copied, copy_of, negate


def rebuilt(
    logic: Logic, outputs: Sequence[int], build: Callable[[Logic, int, Copies], int | None]
) -> tuple[Logic, list[int]]:
    """`build(new graph, node, copies so far)` gives a node's literal there, or None to copy it as it is."""
    new = Logic(logic.input_count)
    copies = dict(enumerate([FALSE, *new.inputs]))
    for node in range(len(copies), len(logic.nodes)):
        literal = build(new, node, copies)
        copies[node] = new.copy_node(logic.nodes[node], copies) if literal is None else literal
    return new.trimmed(copied(copies, outputs))


def xor_of_ands(logic: Logic, a: int, b: int) -> int:
    return logic.and_(logic.or_(a, b), negate(logic.and_(a, b)))


def as_and_graph(logic: Logic, outputs: Sequence[int]) -> tuple[Logic, list[int]]:
    """An and-inverter graph of the outputs' cones."""
    new = Logic(logic.input_count)
    copies = dict(enumerate([FALSE, *new.inputs]))
    for node in logic.cone(outputs):
        if node > logic.input_count:
            kind, a, b, c = logic.nodes[node]
            a, b = copy_of(copies, a), copy_of(copies, b)
            if kind == AND:
                copies[node] = new.and_(a, b)
            elif kind == XOR:
                copies[node] = xor_of_ands(new, a, xor_of_ands(new, b, copy_of(copies, c)))
            else:
                c = copy_of(copies, c)
                copies[node] = new.or_(new.and_(b, c), new.and_(a, new.or_(b, c)))
    return new, copied(copies, outputs)
