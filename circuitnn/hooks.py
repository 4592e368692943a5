"""What the model's objects need from higher layers, which they cannot import. The package plugs it in."""

from collections.abc import Callable
from typing import Any, ClassVar


class Hooks:
    """Set in circuitnn/__init__.py."""

    mime_bundle: ClassVar[Callable[[Any], dict[str, str]]]
    truth_table: ClassVar[Callable[[Any], Any]]


class Displayable:
    """Shows itself in a notebook."""

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return Hooks.mime_bundle(self)
