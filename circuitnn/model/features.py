"""A feature: the test on a column of a data set that gives one input bit."""

import math
from typing import Literal, NamedTuple

type Comparison = Literal[">", ">=", "<", "<=", "==", "!=", "is missing"]


class Feature(NamedTuple):
    """`column > 2.45`, `column == "red"` or `column is missing`.

    Numbers are compared as 64-bit floats. Of a missing value, only `is missing` and `!=` hold.
    """

    column: str
    comparison: Comparison
    value: float | str = ""


def number_text(value: float) -> str:
    """The shortest text that reads back as this number. 3.0 is `3`, and a missing value is empty."""
    if isinstance(value, int):
        return str(int(value))
    return "" if math.isnan(value) else repr(value + 0.0).removesuffix(".0")
