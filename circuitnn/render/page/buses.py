"""Names for signals that travel together, as `s[4:1]` where they are a slice of some bus."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from circuitnn.model.errors import counted
from circuitnn.model.ports import split_index


class Bundle(NamedTuple):
    """If it `is_number`, its signals are the bits of one, the least significant first."""

    label: str
    signals: list[int]
    is_number: bool = True
    signed: bool = False


class Buses:
    def __init__(self, names: Iterable[tuple[str, int]], signed: Collection[str]) -> None:
        """`names` pairs each name with its signal. A signal has many, such as the ports that it reaches."""
        self._signed = signed
        # For each signal, its index in each bus. A name with no index has None.
        self._places: defaultdict[int, dict[str, int | None]] = defaultdict(dict)
        self._indices: defaultdict[str, set[int | None]] = defaultdict(set)
        for name, signal in dict.fromkeys(names):
            bus, index = split_index(name) or (name, None)
            self._places[signal].setdefault(bus, index)
            self._indices[bus].add(index)

    def bundle(self, signals: Sequence[int], scopes: Sequence[str]) -> Bundle:
        """It takes a name from the first of the `scopes`, which are prefixes of names, that has one."""
        shared = [
            bus for bus in self._places[signals[0]] if all(bus in self._places[each] for each in signals)
        ]
        for bus in sorted(shared, key=lambda bus: _nearness(bus, scopes)):
            by_index = {self._places[signal][bus]: signal for signal in signals}
            label = self._label(bus, scopes)
            indices = sorted(index for index in by_index if index is not None)
            if not indices and len(signals) == 1:
                return Bundle(label, list(signals))
            if len(indices) == len(signals) == indices[-1] - indices[0] + 1:
                low, high = indices[0], indices[-1]
                is_whole = low == 0 and 1 < len(signals) == len(self._indices[bus])
                label += "" if is_whole else f"[{high}:{low}]" if high > low else f"[{low}]"
                return Bundle(label, [by_index[at] for at in indices], True, is_whole and bus in self._signed)
        return unnamed(signals)

    def _label(self, bus: str, scopes: Sequence[str]) -> str:
        for scope in scopes:
            if bus.startswith(scope):
                return bus.removeprefix(scope)
        return f"outer {bus}" if scopes[-1] + bus in self._indices else bus

    def by_bus(self, signals: Iterable[int], scope: str) -> list[Bundle]:
        """A bundle for each bus that some of the signals are in."""
        groups: defaultdict[str, list[int]] = defaultdict(list)
        for signal in signals:
            groups[min(self._places[signal], key=lambda bus: _nearness(bus, [scope]))].append(signal)
        return [self.bundle(group, [scope]) for group in groups.values()]


def unnamed(signals: Sequence[int]) -> Bundle:
    return Bundle(counted(len(signals), "bit"), list(signals), is_number=False)


def _nearness(bus: str, scopes: Sequence[str]) -> tuple[int, int]:
    """A name directly in a scope comes first, and then the shortest."""
    ranks = (at for at, scope in enumerate(scopes) if bus.startswith(scope) and "." not in bus[len(scope) :])
    return next(ranks, len(scopes)), len(bus)
