"""The left side of a definition: a name, a bit such as `s[0]`, or a slice such as `s[7:4]`."""

import re
from typing import NamedTuple

from circuitnn.language.printing import unquote_name
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.ports import Ports, split_index

SLICE = re.compile(r"(.+)\[ *([0-9]{1,18}) *: *([0-9]{1,18}) *\]", re.DOTALL)


class Target(NamedTuple):
    """`bits` is None for an internal name, which takes the width of its value."""

    name: str
    bits: list[str] | None
    # Only a whole signed port is. Its bits and slices are not.
    signed: bool = False


def resolve_target(text: str, outputs: Ports, role: str = "output") -> Target:
    name = unquote_name(text)
    if port := outputs.find(name):
        return Target(name, [outputs.names[position] for position in port.positions], port.signed)
    if not name.endswith("]"):
        return Target(name, None)
    if sliced := SLICE.fullmatch(text):
        bus, high, low = unquote_name(sliced[1]), int(sliced[2]), int(sliced[3])
    elif indexed := split_index(name):
        bus, high, low = indexed[0], indexed[1], indexed[1]
    else:
        return Target(name, None)
    if high < low:
        raise CircuitError("a slice runs from high to low, inclusive", hint=f"Write {bus}[{low}:{high}].")
    limits.check_bus_width(high - low + 1)
    stem = bus if sliced else name
    if port := outputs.by_name.get(bus):
        if high >= port.width:
            bits = listing(outputs.names[position] for position in port.positions)
            raise CircuitError(f"{role} '{bus}' has no bit {high}", hint=f"It has {bits}.")
        return Target(stem, [outputs.names[position] for position in port.positions[low : high + 1]])
    return Target(stem, [f"{bus}[{index}]" for index in range(low, high + 1)])
