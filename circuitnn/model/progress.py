"""How long jobs report their progress."""

from collections.abc import Callable
from typing import TypeAlias

# What is being done, and the part of it that is finished, from 0 to 1, if that is known.
Progress: TypeAlias = Callable[[str, float | None], None]


def silent(activity: str, finished: float | None) -> None:
    """The default: report nothing."""
