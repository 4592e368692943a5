"""How long jobs report their progress."""

from collections.abc import Callable

# What is being done, and the part of it that is finished, from 0 to 1, if that is known.
type Progress = Callable[[str, float | None], None]


def silent(activity: str, finished: float | None) -> None:
    """The default: report nothing."""
