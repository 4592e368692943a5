"""The x86 assembly for one cycle of table look-ups, as far as it is the same for each instruction set.

%rdi is the signals, %rsi the constants, %rdx the cycle's inputs and %rcx its outputs. Each byte of a
register is a lane, and works on a look-up of its own.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from circuitnn.model.deadline import in_time
from circuitnn.simulate.clocked.lookups import Lookup, Lookups
from circuitnn.simulate.native.jit import Simd


class LookupCode(ABC):
    simd: Simd
    lanes: int
    line_bits: int
    clobbered: Sequence[str]
    # Measured nanoseconds: for a level of look-ups, and for a shuffle with its share of the rest.
    level_time: float
    shuffle_time: float

    def __init__(self, lookups: Lookups) -> None:
        self.lines: list[str] = []
        self.constants = bytearray()
        self.memory_bytes = (lookups.line_count + lookups.state_lines) * self.line_bits // 8
        # The place of the next word to be stored.
        self._end = lookups.state_lines * self.line_bits
        self._begin()
        for start in range(0, lookups.input_count, self.lanes):
            self._read_inputs(start, min(self.lanes, lookups.input_count - start))
            self._store()
            self._end += self.lanes
        self._append(lookups.inner)
        self._end = lookups.line_count * self.line_bits
        self._append(lookups.next)
        for index, word in enumerate(in_time(lookups.outputs)):
            self._look_up(word)
            self._write_outputs(index * self.lanes, len(word))
        for line in range(lookups.state_lines):
            self._copy(self._line(lookups.line_count + line), self._line(line))

    @abstractmethod
    def _begin(self) -> None:
        """Fill the registers that hold constants."""

    @abstractmethod
    def _read_inputs(self, start: int, count: int) -> None:
        """Make these inputs the current word. A whole word of bytes may be read."""

    @abstractmethod
    def _look_up(self, word: Sequence[Lookup]) -> None:
        """Make these results the current word."""

    @abstractmethod
    def _store(self) -> None:
        """Store the current word as bits, at `_end`."""

    @abstractmethod
    def _write_outputs(self, start: int, count: int) -> None:
        """Write the current word as bytes. A whole word of them may be written."""

    @abstractmethod
    def _copy(self, source: str, target: str) -> None:
        """Copy a line."""

    def _append(self, words: Iterable[Sequence[Lookup]]) -> None:
        for word in in_time(words):
            self._look_up(word)
            self._store()
            self._end += self.lanes

    def _constant(self, lanes: Iterable[int]) -> str:
        self.constants += bytes(lanes).ljust(self.lanes, b"\0")
        return f"{len(self.constants) - self.lanes}(%rsi)"

    def _line(self, line: int) -> str:
        return f"{line * self.line_bits // 8}(%rdi)"
