"""Which expressions have a width, and so a meaning under `~` and `signed` and as a gate's inputs."""

from collections.abc import Sequence

from circuitnn.model.expression import Node


def common_width(operands: Sequence[Node], widths: Sequence[int | None]) -> int | None:
    """For a bitwise operation or a choice: the widest operand's. A literal is as wide as it needs."""
    if all(width is None for width in widths):
        return None
    widest = 1
    for operand, width in zip(operands, widths, strict=True):
        if width is None and operand.op != "number":
            return None
        widest = max(widest, width or int(operand.value).bit_length())
    return widest
