"""Text to Expression. Nothing is ever passed to `eval`."""

import re

from circuitnn.language.printing import NAME
from circuitnn.model.errors import NOWHERE, Place, errors_at
from circuitnn.model.expression import Expression, Node

_SIMPLE = rf"({NAME})(?:\[(0|[1-9][0-9]{{0,5}})\])?"
_SIMPLE_OPERAND = re.compile(_SIMPLE)
_SIMPLE_CALL = re.compile(rf"({NAME})\(({_SIMPLE}(?:, ?{_SIMPLE})*)\)")


def parse_expression(text: str, place: Place = NOWHERE) -> Expression:
    # Large netlists are all `GATE(names)`, which a pattern reads fifty times faster than the grammar.
    if simple := _SIMPLE_OPERAND.fullmatch(text):
        return Expression(text, _operand(simple[1], simple[2]), place)
    if call := _SIMPLE_CALL.fullmatch(text):
        operands = [_operand(*parts) for parts in _SIMPLE_OPERAND.findall(call[2])]
        return Expression(text, Node("call", operands, call[1], keywords=(None,) * len(operands)), place)

    from circuitnn.language.grammar import parse_tree

    with errors_at(place):
        return Expression(text, parse_tree(text), place)


def parse_constant(text: str) -> Node:
    """Like an expression, but it may divide exactly."""
    if "/" not in text.replace("//", ""):
        return parse_expression(text).root
    from circuitnn.language.grammar import parse_tree

    return parse_tree(text, with_division=True)


def _operand(name: str, index: str | None) -> Node:
    return Node("slice", [], name, span=(int(index), int(index))) if index else Node("name", [], name)
