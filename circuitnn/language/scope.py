"""What the names in a file stand for."""

from collections.abc import Iterable, Sequence

from circuitnn.language.drafts import Bit
from circuitnn.language.values import Value, Word
from circuitnn.model.deadline import count_work, in_time
from circuitnn.model.errors import CircuitError, did_you_mean, listing
from circuitnn.model.ports import bit_names, split_index


class Scope:
    """Names with known widths are declared up front. The others arrive as their definitions are built."""

    def __init__(self, unknown_hint: str) -> None:
        self.signals: set[str] = set()
        self._buses: dict[str, dict[int, str]] = {}
        self._signed: set[str] = set()
        self._values: dict[str, tuple[Value, Word]] = {}
        self._instances: dict[str, Sequence[str]] = {}
        self._unknown_hint = unknown_hint

    def __contains__(self, name: str) -> bool:
        return name in self.signals or name in self._buses or name in self._values or name in self._instances

    def declare(self, signals: Iterable[str], signed: Iterable[str] = ()) -> None:
        """Flat signal names. Those like `c[3]` are also bits of a bus, which may be among the `signed`."""
        self._signed.update(signed)
        for signal in in_time(signals):
            self.signals.add(signal)
            if indexed := split_index(signal):
                self._buses.setdefault(indexed[0], {})[indexed[1]] = signal

    def declare_instance(self, name: str, ports: Sequence[str]) -> None:
        self._instances[name] = ports

    def bind(self, name: str, value: Value, bits: Word) -> None:
        self._values[name] = value, bits

    def is_bus(self, name: str) -> bool:
        return name in self._buses

    def whole(self, name: str) -> Value:
        if name in self._values:
            return self._values[name][0]
        if name in self.signals:
            return Value.unsigned([Bit(name)])
        if name in self._buses:
            return Value.bus(self.bits(name, max(self._buses[name]), 0), name in self._signed)
        if indexed := split_index(name):
            return Value.unsigned(self.bits(indexed[0], indexed[1], indexed[1]))
        raise self._unknown(name)

    def bits(self, name: str, high: int, low: int) -> Word:
        count_work(high - low)
        if name in self._buses:
            bus = self._buses[name]
            for index in range(low, high + 1):
                if index not in bus:
                    raise _no_such_bit(name, index, listing(f"{name}[{each}]" for each in sorted(bus)))
            return [Bit(bus[index]) for index in range(low, high + 1)]
        if name not in self._values and name not in self.signals:
            raise self._unknown(name)
        word = self._values[name][1] if name in self._values else [Bit(name)]
        if high >= len(word):
            raise _no_such_bit(name, high, f"{name}[{len(word) - 1}:0]")
        return word[low : high + 1]

    def signals_read(self, name: str, span: tuple[int, int] | None) -> tuple[dict[str, str], bool]:
        """The signal behind each bit of a name or a slice, and whether those form a signed bus."""
        if name in self._values:
            value, word = self._values[name]
            signed = value.low < 0
        elif name in self._buses and span:
            return {str(bit.source): str(bit.source) for bit in self.bits(name, *span)}, False
        elif name in self.signals:
            return {name: name}, False
        elif name in self._buses:
            word, signed = self.bits(name, max(self._buses[name]), 0), name in self._signed
            return {str(bit.source): str(bit.source) for bit in word}, signed
        else:
            raise self._unknown(name)
        names = bit_names(name, len(word), signed)
        return {bit: str(signal.source) for bit, signal in zip(names, word, strict=True)}, signed

    def _unknown(self, name: str) -> CircuitError:
        if name in self._instances:
            ports = listing(f"{name}.{port}" for port in self._instances[name])
            return CircuitError(f"'{name}' has more than one output", hint=f"Pick one of {ports}.")
        instance = name.rpartition(".")[0]
        if instance in self._instances:
            ports = listing(self._instances[instance])
            return CircuitError(f"unknown name '{name}'", hint=f"The outputs of '{instance}' are {ports}.")
        candidates = sorted({*self._values, *self._buses, *self.signals})
        return CircuitError(f"unknown name '{name}'", hint=did_you_mean(name, candidates, self._unknown_hint))


def _no_such_bit(name: str, index: int, existing: str) -> CircuitError:
    return CircuitError(f"'{name}' has no bit {index}", hint=f"It has {existing}.")
