"""Reads a long sum that is compared with a constant as one perceptron, and not as a chain of adders."""

from collections.abc import Callable
from typing import Any

from pyslang.ast import BinaryOperator as Binary
from pyslang.ast import ExpressionKind as Kind

from circuitnn.formats.netlists.and_graph import WideGate
from circuitnn.formats.verilog.four_state import ZERO, Bit, Vector, number_of
from circuitnn.formats.verilog.nets import Nets
from circuitnn.formats.verilog.sums import WIDEST_PLAIN_GATE
from circuitnn.model.perceptron import Perceptron


def compared_sum(nets: Nets, expression: Any, value: Callable[[Any], Vector]) -> Bit | None:
    """None unless the expression is `a + b + ... >= constant`, unsigned."""
    if expression.op != Binary.GreaterThanEqual or expression.left.type.isSigned:
        return None
    logic, terms, pending = nets.logic, [], [expression.left]
    while pending:
        each = pending.pop()
        if each.kind == Kind.BinaryOp and each.op == Binary.Add:
            pending += each.right, each.left
        else:
            terms.append(each)
    if len(terms) <= WIDEST_PLAIN_GATE:
        return None
    # Each term is evaluated once and in order, since it may call a function.
    vectors, bound = [*map(value, terms)], value(expression.right)
    weights: dict[Bit, int] = {}
    for vector in vectors:
        for place, bit in enumerate(vector):
            if bit != ZERO:
                weights[bit] = weights.get(bit, 0) + (1 << place)
    # The sum may wrap around, or be a constant that elaboration needs.
    if (
        (threshold := number_of(bound)) is None
        or sum(weights.values()) >> len(bound)
        or all(number_of(each) is not None for each in vectors)
    ):
        total = vectors[0]
        for vector in vectors[1:]:
            total = logic.arithmetic("+", total, vector, False)
        return logic.bit_not(logic.less(total, bound, False))
    fires = nets.wide_gate(
        WideGate(Perceptron.at_least(weights.values(), threshold), [x for x, _ in weights])
    )
    return logic.x_where(logic.any_unknown([*weights]), [fires])[0]
