"""Expressions on Python integers. It shares no code with the gates, so it is a check on them."""

import operator
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import reduce
from itertools import count, takewhile
from typing import Any, NamedTuple

from circuitnn.language.widths import common_width, written_width
from circuitnn.model import limits
from circuitnn.model.expression import Node
from circuitnn.model.ports import Ports, split_index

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


class Number(NamedTuple):
    value: Any
    width: int | None = None
    signed: bool = False

    @property
    def pattern(self) -> int:
        """The bits of a bus, as an unsigned number."""
        return int(self.value % (1 << self.width) if self.width else self.value)


def numbers_of(ports: Ports, values: Mapping[str, int]) -> dict[str, Number]:
    return {port.name: Number(values[port.name], port.width, port.signed) for port in ports}


def evaluate(
    root: Node,
    known: Mapping[str, Number],
    parts: Collection[str] = (),
    call: Callable[[Node, list[Number]], Number] | None = None,
) -> Number:
    """The value of an expression that is known to be valid. `call` runs the sub-circuits in `parts`.

    A bus is known either whole or by its bits.
    """

    def named(name: str) -> Number:
        if name in known:
            return known[name]
        if (indexed := split_index(name)) and indexed[0] in known:
            return Number(known[indexed[0]].value >> indexed[1] & 1, 1)
        return joined(name, takewhile(lambda index: f"{name}[{index}]" in known, count()))

    def joined(bus: str, indices: Iterable[int]) -> Number:
        bits = [known[f"{bus}[{index}]"].value << place for place, index in enumerate(indices)]
        return Number(sum(bits), len(bits))

    def visit(node: Node, operands: list[Number]) -> Number:
        if node.op == "name":
            return named(node.text)
        if node.op == "slice" and not operands:
            high, low = node.span
            if node.text in known and f"{node.text}[{low}]" not in known:
                return _apply(node, [known[node.text]])
            return joined(node.text, range(low, high + 1))
        if node.op == "call" and node.text in parts and call:
            return call(node, operands)
        result = _apply(node, operands)
        # A product of decimals may be whole, and then it can be shifted or masked.
        return result._replace(value=int(result.value)) if result.value.denominator == 1 else result

    return root.fold(visit)


def _apply(node: Node, operands: list[Number]) -> Number:
    values = [operand.value for operand in operands]
    widths = [None if operand.signed else operand.width for operand in operands]
    match node.op:
        case "number":
            return Number(node.value)
        case "slice":
            high, low = node.span
            return Number((values[0] >> low) % (1 << high - low + 1), high - low + 1)
        case "index":
            return Number(operands[0].pattern >> values[1] & 1, 1)
        case "neg":
            return Number(-values[0])
        case "not":
            return Number(1 - values[0], 1)
        case "~" if operands[0].signed:
            return operands[0]._replace(value=~values[0])
        case "~":
            return Number((1 << (widths[0] or 1)) - 1 - values[0], widths[0])
        case "%":
            return Number(values[0] % values[1], max(1, (values[1] - 1).bit_length()))
        case "if":
            return Number(
                values[0] if values[1] else values[2], common_width(node.operands[::2], widths[::2])
            )
        case "call" if node.text.upper() in ("MIN", "MAX"):
            pick = min if node.text.upper() == "MIN" else max
            return Number(pick(values), common_width(node.operands, widths))
        case "call" if node.text.upper() == "MUX":
            selector, *options = values
            chosen = options[selector] if selector < len(options) else 0
            return Number(chosen, common_width(node.operands[1:], widths[1:]))
        case "call":
            return _call(node, operands)
        case op if op in _BITWISE:
            return Number(reduce(_BITWISE[op], values), common_width(node.operands, widths))
        case op if op in _ONE_BIT:
            return Number(int(reduce(_ONE_BIT[op], values)), 1)
        case op:
            return Number(reduce(_ARITHMETIC[op], values))


def _call(node: Node, operands: list[Number]) -> Number:
    function = node.text.upper()
    if function == "POPCOUNT":
        return Number(sum(operand.pattern.bit_count() for operand in operands))
    if function == "SIGNED":
        value, width = operands[0].pattern, operands[0].width or 1
        return Number(value - (value >> width - 1 << width), width, signed=True)
    if function == "ABS":
        return Number(abs(operands[0].value))
    if function in ("CONCAT", "REPEAT"):
        parts = [
            f"{operand.pattern:b}".zfill(operand.width or written_width(written) or 1)
            for written, operand in zip(node.operands, operands, strict=True)
        ]
        digits = "".join(parts) if function == "CONCAT" else parts[0] * operands[1].value
        return Number(int(digits, 2), len(digits))
    bits = [value >> index & 1 for value, width, _ in operands for index in range(width or 1)]
    return Number(int(bool(_GATES[function](bits))), 1)
