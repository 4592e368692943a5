"""Expressions whose value is known when a file is read, such as `2**n - 1` and the index in `c[i + 1]`."""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from circuitnn.language.values import Rational, check_size
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError
from circuitnn.model.expression import Node

type Constants = Mapping[str, int]


def power(base: Rational, exponent: Rational) -> Rational:
    if exponent.denominator != 1 or exponent < 0:
        raise CircuitError("an exponent must be a whole number, 0 or more", hint="Write, say, 2**8.")
    size = max(base.numerator.bit_length(), base.denominator.bit_length())
    limits.check_bus_width((size - 1) * int(exponent) // 2)
    result: Rational = base ** int(exponent)
    return result


def _shift_left(value: int, amount: int) -> int:
    limits.check_bus_width(amount)
    return value << amount


def _multiply(left: Rational, right: Rational) -> Rational:
    check_size(product := left * right)
    return product


BINARY: Mapping[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "*": _multiply, "//": operator.floordiv, "%": operator.mod, "**": power},
    **{"<<": _shift_left, ">>": operator.rshift, "&": operator.and_, "^": operator.xor, "|": operator.or_},
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge, "/": Fraction},
}
# The bitwise operator that each word is on single bits.
LOGICAL = {"and": "&", "xor": "^", "or": "|"}
FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "abs": abs,
}
OPERATORS = {*BINARY, *LOGICAL, "neg", "not", "if"}


def apply_operator(node: Node, values: Sequence[Rational]) -> Rational:
    """Python's result for one of `OPERATORS`, or for a call of one of `FUNCTIONS`."""
    op = node.op
    if (op in LOGICAL or op == "not") and not {0, 1}.issuperset(values):
        raise CircuitError(f"an operand of '{op}' must be 0 or 1", hint="Compare it, as in n != 0.")
    result: Rational
    try:
        if op == "neg":
            return -values[0]
        if op == "not":
            return 1 - values[0]
        if op == "if":
            return values[0] if values[1] else values[2]
        if op == "call":
            result = FUNCTIONS[node.text.lower()](*values)
        else:
            result = reduce(BINARY[LOGICAL.get(op, op)], values)
    except ZeroDivisionError:
        raise CircuitError(f"'{op}' divides by zero", hint="Divide by a positive number.") from None
    except TypeError, ValueError:
        shown = ", ".join(f"{float(value):g}" if -1e18 < value < 1e18 else "..." for value in values[:4])
        cause = f"'{node.text or op}' cannot take ({shown})"
        raise CircuitError(cause, hint="Give whole numbers, and shift by 0 or more.") from None
    return int(result) if result.denominator == 1 else result


def literal_value(root: Node) -> Rational | None:
    """The value of arithmetic on numbers alone. None for anything else."""
    if root.op == "number":
        return root.value
    if not all(node.op == "number" or node.op in OPERATORS for node in root.walk()):
        return None
    return root.fold(lambda node, values: apply_operator(node, values) if values else node.value)


def bit_index(value: Fraction | int) -> int:
    if value.denominator != 1:
        raise CircuitError(f"'{float(value):g}' is not a bit index", hint="Use a whole number, as in a[3].")
    limits.check_bus_width(abs(value.numerator) + 1)
    if value < 0:
        raise CircuitError(f"there is no bit {value}", hint="Bits are numbered from 0 up.")
    return value.numerator


def sliced(whole: Node, high: Rational, low: Rational) -> Node:
    is_name = whole.op == "name" and not whole.bracketed
    if is_name and high == low and isinstance(high, int) and 0 <= high < limits.GATES:
        # A loop may number more gates than a bus has bits.
        return Node("slice", [], whole.text, span=(high, high))
    span = bit_index(high), bit_index(low)
    if span[0] < span[1]:
        raise CircuitError("a slice runs from high to low, inclusive", hint=f"Write [{low}:{high}].")
    if is_name:
        return Node("slice", [], whole.text, span=span)
    return Node("slice", [whole], span=span, nesting=whole.nesting)


def member(whole: Node, port: str) -> Node:
    """`whole.port`, as a name or as a call with a port once its indices are known."""
    if whole.op == "call" and not whole.port:
        return Node("call", whole.operands, whole.text, 0, (0, 0), whole.keywords, False, whole.nesting, port)
    if whole.op == "name":
        return Node("name", [], f"{whole.text}.{port}")
    if whole.op == "slice" and not whole.operands and whole.span[0] == whole.span[1]:
        return Node("name", [], f"{whole.text}[{whole.span[0]}].{port}")
    if whole.op in ("index", "member") or (
        whole.op == "slice" and whole.operands and whole.operands[0].op in ("slice", "index")
    ):
        return Node("member", [whole], port, nesting=whole.nesting)
    hint = "Only a copy of a sub-circuit has outputs, as in low.sum or ha(a, b).sum."
    raise CircuitError(f"this value has no '.{port}'", hint=hint)
