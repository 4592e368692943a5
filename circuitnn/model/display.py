"""Notebook display. The model cannot import the drawing code, so the package plugs it in here."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayable:
    renderer: ClassVar[Callable[[Any], dict[str, str]] | None] = None

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return Displayable.renderer(self) if Displayable.renderer else {}
