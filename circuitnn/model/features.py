"""A feature: the test on a column of a data set that gives one input bit."""

from typing import Literal, NamedTuple, TypeAlias

Comparison: TypeAlias = Literal[">", ">=", "<", "<=", "==", "!=", "is missing"]


class Feature(NamedTuple):
    """`column > 2.45`, `column == "red"` or `column is missing`.

    Numbers are compared as 64-bit floats. Of a missing value, only `is missing` and `!=` hold.
    """

    column: str
    comparison: Comparison
    value: float | str = ""
