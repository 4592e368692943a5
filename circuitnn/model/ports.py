"""Ports: flat bit names in order, and the buses that those names form."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.model.deadline import count_work, in_time
from circuitnn.model.errors import CircuitError, counted, did_you_mean, listing
from circuitnn.model.features import Feature
from circuitnn.model.numbers import format_value

type Bits = NDArray[np.uint8]
type Match = Literal["name", "position"]

_INDEXED = re.compile(r"(.+)\[(0|[1-9][0-9]{0,8})\]", re.DOTALL)


def bit_names(name: str, width: int, signed: bool = False) -> list[str]:
    """The flat names of a declared port: `a` for one unsigned bit, else `a[0]`, `a[1]`, ..."""
    count_work(width)
    return [name] if width == 1 and not signed else [f"{name}[{index}]" for index in range(width)]


def split_index(name: str) -> tuple[str, int] | None:
    """`a[3]` as ("a", 3)."""
    indexed = _INDEXED.fullmatch(name) if name.endswith("]") else None
    return (indexed[1], int(indexed[2])) if indexed else None


def bus_of(name: str) -> str:
    """`a` for `a[3]`, and for `a` itself."""
    return (split_index(name) or (name,))[0]


class Port(NamedTuple):
    """A bit or a bus. `positions[i]` is where bit i, 0 the least significant, stands in the flat order."""

    name: str
    positions: tuple[int, ...]
    # Whether its bits are read as two's complement.
    signed: bool = False

    @property
    def width(self) -> int:
        return len(self.positions)

    @property
    def bounds(self) -> tuple[int, int]:
        return value_bounds(self.width, self.signed)

    def value(self, pattern: int) -> int:
        """The number that these bits, given as an unsigned integer, stand for."""
        return pattern - (pattern >> self.width - 1 << self.width) if self.signed else pattern

    def __str__(self) -> str:
        bits = self.name if self.width == 1 else f"{self.name}[{self.width - 1}:0]"
        return f"signed {bits}" if self.signed else bits


class Ports:
    """The inputs or the outputs of something. Iterating gives ports; `names` gives flat bits.

    Bits named `a[0]` to `a[n-1]`, in any order and with none missing, form the bus `a`.
    `labels` has, for a port whose values stand for a classifier's labels, the label of each value.
    `signed` names the buses that hold two's complement. A name that is not a bus here is dropped.
    `features` has, for an input bit that is computed from a row of a data set, the test that gives it.
    """

    def __init__(
        self,
        names: Iterable[str],
        labels: Mapping[str, tuple[str, ...]] | None = None,
        signed: Iterable[str] = (),
        features: Mapping[str, Feature] | None = None,
    ) -> None:
        self.names = tuple(names)
        self.labels = dict(labels or {})
        self.features = dict(features or {})
        self.signed = frozenset(name for name in signed if name not in self.position)
        if self.signed:
            self.signed = self.signed.intersection(self.by_name)

    def __iter__(self) -> Iterator[Port]:
        return iter(self.by_name.values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ports) and (self.names, self.signed) == (other.names, other.signed)

    def __hash__(self) -> int:
        return hash(self.names)

    def __repr__(self) -> str:
        return f"Ports({self})"

    def __str__(self) -> str:
        return listing(map(str, self))

    @property
    def width(self) -> int:
        return len(self.names)

    @cached_property
    def position(self) -> Mapping[str, int]:
        """Where each flat name stands."""
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def by_name(self) -> Mapping[str, Port]:
        indexed = [split_index(name) for name in in_time(self.names)]
        members: dict[str, dict[int, int]] = {}
        for position, split in enumerate(indexed):
            if split:
                members.setdefault(split[0], {})[split[1]] = position
        buses = {
            name: Port(name, tuple(bits[index] for index in range(len(bits))), name in self.signed)
            for name, bits in members.items()
            if max(bits) == len(bits) - 1 and name not in self.position
        }
        ports = (
            buses[split[0]] if split and split[0] in buses else Port(self.names[position], (position,))
            for position, split in enumerate(indexed)
        )
        return {port.name: port for port in ports}

    def signed_like(self, other: Ports) -> Ports:
        """These ports, with the sign, labels and features of each that `other` has too, at the same width."""
        if not (self.signed or other.signed or other.labels or other.features):
            return self
        twins = {
            name
            for name, port in other.by_name.items()
            if (ours := self.by_name.get(name)) and ours.width == port.width
        }
        labels = {name: each for name, each in other.labels.items() if name in twins}
        features = {name: each for name, each in other.features.items() if name in self.position}
        return Ports(self.names, labels | self.labels, other.signed & twins, features | self.features)

    def find(self, name: str) -> Port | None:
        """The port of that name, or a single bit of a bus as a port of its own."""
        if name in self.by_name:
            return self.by_name[name]
        return Port(name, (self.position[name],)) if name in self.position else None

    def require(self, name: str, role: str) -> Port:
        port = self.find(name)
        if port is None:
            hint = did_you_mean(name, self.by_name, f"The {role}s are {self}.")
            raise CircuitError(f"there is no {role} named '{name}'", hint=hint)
        return port

    def flatten(self, values: Mapping[str, int]) -> list[int]:
        """A value for each input port, as flat bits."""
        bits: dict[int, int] = {}
        for name, given in values.items():
            port = self.require(name, "input")
            value = _port_value(port, given)
            if any(position in bits for position in port.positions):
                raise CircuitError(f"input '{name}' is given twice", hint="Give a bus or its bits, not both.")
            bits.update((position, value >> index & 1) for index, position in enumerate(port.positions))
        self.check_all_given(bits)
        return [bits[position] for position in range(self.width)]

    def check_all_given(self, positions: Iterable[int]) -> None:
        given = set(positions)
        if missing := [port.name for port in self if not given.issuperset(port.positions)]:
            raise CircuitError(f"no value is given for {listing(missing)}", hint=f"The inputs are {self}.")

    def gather(self, bits: Sequence[int] | Bits) -> dict[str, int]:
        """Flat bits, as a value for each port."""
        return {
            port.name: port.value(sum(int(bits[at]) << index for index, at in enumerate(port.positions)))
            for port in self
        }

    def format_value(self, name: str, value: int) -> str:
        """A value of this port, by its label if it has one."""
        return format_labelled(value, self.labels.get(name, ()))

    def counting_rows(self, start: int = 0, stop: int | None = None) -> Bits:
        """Rows of the truth table as (rows, bits). They count upward, the first port most significant."""
        counts = np.arange(start, 1 << self.width if stop is None else stop, dtype="<u8")
        digits = np.unpackbits(counts.view(np.uint8).reshape(-1, 8), axis=1, bitorder="little")
        least_first = [position for port in reversed(list(self)) for position in port.positions]
        rows = np.zeros((len(counts), self.width), np.uint8)
        rows[:, least_first[:64]] = digits[:, : self.width]
        return rows


def value_bounds(width: int, signed: bool) -> tuple[int, int]:
    """The least and the greatest value that so many bits hold."""
    return (-1 << width - 1, (1 << width - 1) - 1) if signed else (0, (1 << width) - 1)


def next_names(state: Ports, is_taken: Callable[[str, int], bool]) -> list[str]:
    """`next_q` for each state bit `q`, with more underscores until no bit's name is taken."""
    prefix = "next_"
    while any(is_taken(prefix + name, bit) for bit, name in enumerate(state.names)):
        prefix += "_"
    return [prefix + name for name in state.names]


def format_labelled(value: int, labels: Sequence[str]) -> str:
    return labels[value] if 0 <= value < len(labels) else format_value(value)


def describe_values(values: Mapping[str, int], most: int = 12) -> str:
    """`a=1 b=200`, for a message."""
    shown = [f"{name}={format_value(value)}" for name, value in islice(values.items(), most)]
    return " ".join(shown) + (f" and {len(values) - most:,} more" if len(values) > most else "")


def as_integer(given: Any) -> int:
    """Raises TypeError for anything but a whole number or a boolean."""
    return int(given) if isinstance(given, np.bool_) else operator.index(given)


def _port_value(port: Port, given: int) -> int:
    low, high = port.bounds
    try:
        value = as_integer(given)
    except TypeError:
        value = low - 1
    if not low <= value <= high:
        allowed = "0 or 1" if port.width == 1 else f"an integer from 0 to 2^{port.width} - 1"
        if port.signed:
            allowed = f"an integer from {format_value(low)} to {format_value(high)}"
        raise CircuitError(f"input '{port.name}' must be {allowed}")
    return value


def match_ports(ours: Ports, theirs: Ports, by: Match, role: str) -> list[int | None]:
    """For each of their bits, the position of ours that it stands for, or None if no name matches."""
    if by == "position":
        if ours.width != theirs.width:
            raise CircuitError(
                f"cannot pair {counted(ours.width, role + ' bit')} with {theirs.width} by position",
                hint=f"One side has {ours}; the other has {theirs}.",
            )
        return list(range(ours.width))
    positions = [ours.position.get(name) for name in theirs.names]
    for port in theirs:
        twin = ours.by_name.get(port.name)
        if twin and twin.width == port.width:
            # Whole ports pair too, so that `a` meets the one-bit bus `a[0]`.
            for their_position, our_position in zip(port.positions, twin.positions, strict=True):
                positions[their_position] = our_position
    return positions
