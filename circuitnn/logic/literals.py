"""A literal is a node, or its negation: `2 * node`, plus 1 if inverted, as in AIGER.

Node 0 is the constant, so FALSE is 0 and TRUE is 1. Input i, counted from 0, is node i + 1. Literals sort by
node. Only this module and a few measured inner loops, which say so, spell the arithmetic out.
"""

from collections.abc import Iterable, Mapping, Sequence

FALSE, TRUE = 0, 1

# An integer for each node: the literal of its copy in another graph, or its truth table.
type ByNode = Mapping[int, int] | Sequence[int]


def literal_of(node: int, inverted: int = 0) -> int:
    return 2 * node + inverted


def node_of(literal: int) -> int:
    return literal >> 1


def nodes_of(literals: Iterable[int]) -> list[int]:
    return [literal >> 1 for literal in literals]


def is_inverted(literal: int) -> int:
    """1 or 0."""
    return literal & 1


def is_constant(literal: int) -> bool:
    return literal <= TRUE


def negate(literal: int) -> int:
    return literal ^ 1


def negate_if(literal: int, condition: int) -> int:
    """The condition is 0 or 1."""
    return literal ^ condition


def positive(literal: int) -> int:
    """The literal of the same node that is not inverted."""
    return literal & ~1


def input_literal(index: int, inverted: int = 0) -> int:
    return 2 * index + 2 + inverted


def input_literals(count: int) -> range:
    return range(2, 2 * count + 2, 2)


def input_index(literal: int) -> int:
    return (literal >> 1) - 1


def copy_of(copies: ByNode, literal: int) -> int:
    """What a literal becomes in another graph, given the literal that each node becomes."""
    return copies[literal >> 1] ^ literal & 1


def copied(copies: ByNode, literals: Iterable[int]) -> list[int]:
    return [copies[literal >> 1] ^ literal & 1 for literal in literals]


def table_of(tables: ByNode, literal: int, ones: int = -1) -> int:
    """The truth table of a literal, given that of each node and of TRUE."""
    return tables[literal >> 1] ^ ones if literal & 1 else tables[literal >> 1]
