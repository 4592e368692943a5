"""Python data with the structure of a circuit file, as the tree that YAML would give."""

from collections.abc import Iterable, Mapping
from decimal import Decimal

import numpy as np

from circuitnn.formats.yaml.errors import nesting_error
from circuitnn.formats.yaml.tree import Items, Pairs, Scalar, Tree, repeated_key
from circuitnn.model import limits
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import NOWHERE, CircuitError
from circuitnn.model.table import Table


def tree_of(data: object, depth: int = 0) -> Tree:
    """A float counts as it prints, so 0.1 is one tenth."""
    if isinstance(data, str):
        return Scalar(data, 0, '"')
    if depth >= limits.YAML_NESTING:
        raise nesting_error(NOWHERE)
    if isinstance(data, Circuit | Table):
        return Scalar(repr(data), 0, thing=data)
    if isinstance(data, Mapping):
        pairs: dict[str, tuple[int, Tree]] = {}
        for key, value in data.items():
            if str(key) in pairs:
                raise repeated_key(str(key), 0, NOWHERE)
            pairs[str(key)] = 0, tree_of(value, depth + 1)
        return Pairs(0, pairs)
    if isinstance(data, set | frozenset):
        raise CircuitError("a set has no order", hint="Give a list.")
    if isinstance(data, Iterable) and getattr(data, "ndim", None) != 0:
        return Items(0, [tree_of(item, depth + 1) for item in data])
    if isinstance(data, bool | np.bool_):
        return Scalar(str(int(data)), 0, thing=bool(data))
    # str() refuses integers as long as the widest bus.
    return Scalar("" if data is None else str(Decimal(data) if isinstance(data, int) else data), 0)
