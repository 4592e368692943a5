"""Expressions on Python integers. It shares no code with the gates, so it is a check on them."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

from circuitnn.language.widths import common_width, written_width
from circuitnn.model import limits
from circuitnn.model.expression import Expression, Node
from circuitnn.model.ports import Ports

_ARITHMETIC = {
    "+": operator.add,
    "*": operator.mul,
    "//": operator.floordiv,
    "**": operator.pow,
    # A longer shift is admitted only where just its lowest bits are read, and those are 0 by then.
    "<<": lambda value, amount: value << min(amount, limits.BUS_BITS),
    ">>": operator.rshift,
}
_BITWISE = {"&": operator.and_, "^": operator.xor, "|": operator.or_}
_ONE_BIT = {
    "and": operator.and_,
    "xor": operator.xor,
    "or": operator.or_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_GATES: Mapping[str, Callable[[list[int]], object]] = {
    "NOT": lambda bits: not bits[0],
    "BUF": lambda bits: bits[0],
    "AND": all,
    "OR": any,
    "NAND": lambda bits: not all(bits),
    "NOR": lambda bits: not any(bits),
    "MAJ": lambda bits: 2 * sum(bits) > len(bits),
    "INH": lambda bits: bits[0] and not bits[1],
    "IMPLY": lambda bits: bits[1] or not bits[0],
    "XOR": lambda bits: sum(bits) % 2,
    "XNOR": lambda bits: 1 - sum(bits) % 2,
}


class _Number(NamedTuple):
    value: Any
    width: int | None = None
    signed: bool = False

    @property
    def pattern(self) -> int:
        """The bits of a bus, as an unsigned number."""
        return int(self.value % (1 << self.width) if self.width else self.value)


def interpret(expression: Expression, inputs: Ports, values: Mapping[str, int]) -> int:
    """The value of an expression that is known to be valid, given the value of each input port."""

    def named(name: str) -> _Number:
        if name in values:
            return _Number(values[name], inputs.by_name[name].width, name in inputs.signed)
        bus, _, index = name[:-1].rpartition("[")
        return _Number(values[bus] >> int(index) & 1, 1)

    def visit(node: Node, operands: list[_Number]) -> _Number:
        if node.op == "name":
            return named(node.text)
        if node.op == "slice" and not operands:
            high, low = node.span
            if node.text in values:
                return _apply(node, [named(node.text)])
            bits = [named(f"{node.text}[{index}]").value << index - low for index in range(low, high + 1)]
            return _Number(sum(bits), len(bits))
        result = _apply(node, operands)
        # A product of decimals may be whole, and then it can be shifted or masked.
        return result._replace(value=int(result.value)) if result.value.denominator == 1 else result

    return int(expression.root.fold(visit).value)


def _apply(node: Node, operands: list[_Number]) -> _Number:
    values = [operand.value for operand in operands]
    widths = [None if operand.signed else operand.width for operand in operands]
    match node.op:
        case "number":
            return _Number(node.value)
        case "slice":
            high, low = node.span
            return _Number((values[0] >> low) % (1 << high - low + 1), high - low + 1)
        case "index":
            return _Number(operands[0].pattern >> values[1] & 1, 1)
        case "neg":
            return _Number(-values[0])
        case "not":
            return _Number(1 - values[0], 1)
        case "~" if operands[0].signed:
            return operands[0]._replace(value=~values[0])
        case "~":
            return _Number((1 << (widths[0] or 1)) - 1 - values[0], widths[0])
        case "%":
            return _Number(values[0] % values[1], max(1, (values[1] - 1).bit_length()))
        case "if":
            return _Number(
                values[0] if values[1] else values[2], common_width(node.operands[::2], widths[::2])
            )
        case "call" if node.text.upper() in ("MIN", "MAX"):
            pick = min if node.text.upper() == "MIN" else max
            return _Number(pick(values), common_width(node.operands, widths))
        case "call" if node.text.upper() == "MUX":
            selector, *options = values
            chosen = options[selector] if selector < len(options) else 0
            return _Number(chosen, common_width(node.operands[1:], widths[1:]))
        case "call":
            return _call(node, operands)
        case op if op in _BITWISE:
            return _Number(reduce(_BITWISE[op], values), common_width(node.operands, widths))
        case op if op in _ONE_BIT:
            return _Number(int(reduce(_ONE_BIT[op], values)), 1)
        case op:
            return _Number(reduce(_ARITHMETIC[op], values))


def _call(node: Node, operands: list[_Number]) -> _Number:
    function = node.text.upper()
    if function == "POPCOUNT":
        return _Number(sum(operand.pattern.bit_count() for operand in operands))
    if function == "SIGNED":
        value, width = operands[0].pattern, operands[0].width or 1
        return _Number(value - (value >> width - 1 << width), width, signed=True)
    if function == "ABS":
        return _Number(abs(operands[0].value))
    if function in ("CONCAT", "REPEAT"):
        parts = [
            f"{operand.pattern:b}".zfill(operand.width or written_width(written) or 1)
            for written, operand in zip(node.operands, operands, strict=True)
        ]
        digits = "".join(parts) if function == "CONCAT" else parts[0] * operands[1].value
        return _Number(int(digits, 2), len(digits))
    bits = [value >> index & 1 for value, width, _ in operands for index in range(width or 1)]
    return _Number(int(bool(_GATES[function](bits))), 1)
