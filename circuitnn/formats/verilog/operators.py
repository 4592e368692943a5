"""Which piece of four-state logic each of slang's operators is."""

import operator
from typing import Any

from pyslang.ast import BinaryOperator as Binary
from pyslang.ast import UnaryOperator as Unary

from circuitnn.formats.verilog.four_state import ZERO, FourStateLogic, Vector, number_of, vector_of
from circuitnn.logic.literals import FALSE
from circuitnn.model.errors import CircuitError

_BITWISE = {
    Binary.BinaryAnd: FourStateLogic.bit_and,
    Binary.BinaryOr: FourStateLogic.bit_or,
    Binary.BinaryXor: FourStateLogic.bit_xor,
}
_ARITHMETIC = {
    Binary.Add: "+",
    Binary.Subtract: "-",
    Binary.Multiply: "*",
    Binary.Divide: "/",
    Binary.Mod: "%",
}
# Loop counters and indices are constants, for which Python's integers are much quicker than gates.
_ON_INTEGERS = {Binary.Add: operator.add, Binary.Subtract: operator.sub, Binary.Multiply: operator.mul}
_LEFT_SHIFTS = (Binary.LogicalShiftLeft, Binary.ArithmeticShiftLeft)
_RIGHT_SHIFTS = (Binary.LogicalShiftRight, Binary.ArithmeticShiftRight)
_REDUCTIONS = {
    Unary.BitwiseAnd: FourStateLogic.all_bits,
    Unary.BitwiseOr: FourStateLogic.any_bit,
    Unary.BitwiseXor: FourStateLogic.parity,
}
# Each of these operators is the inverse of another.
_INVERSES: dict[Any, Any] = {
    Binary.BinaryXnor: Binary.BinaryXor,
    Binary.Inequality: Binary.Equality,
    Binary.CaseInequality: Binary.CaseEquality,
    Binary.WildcardInequality: Binary.WildcardEquality,
    Binary.GreaterThanEqual: Binary.LessThan,
    Binary.LessThanEqual: Binary.GreaterThan,
    Unary.BitwiseNand: Unary.BitwiseAnd,
    Unary.BitwiseNor: Unary.BitwiseOr,
    Unary.BitwiseXnor: Unary.BitwiseXor,
    Unary.LogicalNot: Unary.BitwiseOr,
}


def unary(logic: FourStateLogic, op: Any, a: Vector) -> Vector | None:
    """None for ++ and --, which are assignments."""
    if op == Unary.BitwiseNot:
        return [*map(logic.bit_not, a)]
    if op == Unary.Plus:
        return a
    if op == Unary.Minus:
        return logic.arithmetic("-", [ZERO] * len(a), a, False)
    if reduction := _REDUCTIONS.get(_INVERSES.get(op, op)):
        return [logic.bit_not(reduction(logic, a)) if op in _INVERSES else reduction(logic, a)]
    return None


def binary(logic: FourStateLogic, expression: Any, a: Vector, b: Vector) -> Vector:
    op = expression.op
    if op in _INVERSES:
        return [*map(logic.bit_not, _binary(logic, _INVERSES[op], expression, a, b))]
    return _binary(logic, op, expression, a, b)


def _binary(logic: FourStateLogic, op: Any, expression: Any, a: Vector, b: Vector) -> Vector:
    if bitwise := _BITWISE.get(op):
        return [bitwise(logic, p, q) for p, q in zip(a, b, strict=True)]
    signed = expression.left.type.isSigned
    if op in _ON_INTEGERS and (left := number_of(a)) is not None and (right := number_of(b)) is not None:
        return vector_of(_ON_INTEGERS[op](left, right), len(a))
    if op in _ARITHMETIC:
        return logic.arithmetic(_ARITHMETIC[op], a, b, signed)
    if op == Binary.Power:
        if expression.right.type.isSigned and b[-1][0] and not signed and logic.all_bits(a)[0]:
            cause = "simulators disagree on a negative power of an unsigned number"
            raise CircuitError(cause, hint="Put $unsigned() around the exponent.")
        return logic.power(a, b, signed, expression.right.type.isSigned)
    if op in _LEFT_SHIFTS or op in _RIGHT_SHIFTS:
        fill = a[-1] if signed and op == Binary.ArithmeticShiftRight else ZERO
        return logic.shift(a, b, op in _LEFT_SHIFTS, fill)
    if op in (Binary.LessThan, Binary.GreaterThan):
        return [logic.less(a, b, signed) if op == Binary.LessThan else logic.less(b, a, signed)]
    if op == Binary.Equality:
        return [logic.equal(a, b)]
    if op == Binary.CaseEquality:
        return [(logic.identical(a, b), FALSE)]
    if op == Binary.WildcardEquality:
        return [logic.wildcard_equal(a, b)]
    p, q = logic.any_bit(a), logic.any_bit(b)
    if op == Binary.LogicalAnd:
        return [logic.bit_and(p, q)]
    if op == Binary.LogicalEquivalence:
        return [logic.equal([p], [q])]
    return [logic.bit_or(p if op == Binary.LogicalOr else logic.bit_not(p), q)]
