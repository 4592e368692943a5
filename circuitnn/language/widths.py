"""Which expressions have a width, and so a meaning under `~` and `signed` and as a gate's inputs."""

from collections.abc import Sequence

from circuitnn.language.constants import literal_value
from circuitnn.model.expression import Node


def common_width(operands: Sequence[Node], widths: Sequence[int | None]) -> int | None:
    """For a bitwise operation or a choice: the widest operand's. A literal is as wide as it needs."""
    if all(width is None for width in widths):
        return None
    widest = 1
    for operand, width in zip(operands, widths, strict=True):
        if width is None and (operand.op != "number" or operand.value < 0):
            return None
        widest = max(widest, width or int(operand.value).bit_length())
    return widest


def written_width(node: Node) -> int | None:
    """The bits that a number takes in `concat` and `repeat`: as many as its binary or hex digits spell."""
    if node.op != "number":
        return None
    if digit_bits := {"0b": 1, "0x": 4}.get(node.text[:2].lower()):
        return digit_bits * len(node.text[2:].replace("_", ""))
    return 1 if node.value in (0, 1) else None


def kept_bits(root: Node) -> dict[Node, int]:
    """For the parts of an expression of which only the lowest bits are read: how many."""
    kept: dict[Node, int] = {}
    for node in reversed([*root.walk()]):
        operands = node.operands
        if node.op == "slice" and operands:
            kept[operands[0]] = node.span[0] + 1
        elif node.op == "%" and (count := _power_of_two(operands[1])) is not None:
            kept[operands[0]] = max(1, count)
        elif node.op in ("+", "neg", "&", "^", "|", "if") and node in kept:
            kept.update(dict.fromkeys(operands[::2] if node.op == "if" else operands, kept[node]))
    return kept


def _power_of_two(node: Node) -> int | None:
    value = literal_value(node)
    is_power = isinstance(value, int) and value > 0 and value.bit_count() == 1
    return int(value or 1).bit_length() - 1 if is_power else None
