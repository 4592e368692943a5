"""Rows of a truth table, printed to show why no perceptron computes it."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from circuitnn.synthesis.separability import Inseparable

_MOST_ROWS_SHOWN = 16


def describe_inseparable(certificate: Inseparable, inputs: Sequence[str], output: str) -> list[str]:
    """A headline, and the lines below it."""
    rows = [
        (bits, f"{target}  (counted {multiplier} times)" if multiplier > 1 else str(target))
        for _, bits, target, multiplier in certificate.witnesses
    ]
    return [
        "no line separates these rows:",
        *describe_rows(inputs, output, rows),
        "The rows that must give 1 add up to the same as those that must give 0,",
        "so any weights give both groups the same total.",
    ]


def describe_rows(inputs: Sequence[str], output: str, rows: Sequence[tuple[Iterable[int], str]]) -> list[str]:
    lines = [f"{' '.join(inputs)} | {output}"]
    for bits, target in rows[:_MOST_ROWS_SHOWN]:
        cells = (str(bit).ljust(len(name)) for name, bit in zip(inputs, bits, strict=True))
        lines.append(f"{' '.join(cells)} | {target}")
    if len(rows) > _MOST_ROWS_SHOWN:
        lines.append(f"and {len(rows) - _MOST_ROWS_SHOWN} more")
    return [f"  {line}" for line in lines]
