"""Keeps the values of straight-line x86 code in vector registers, and spills the one needed last."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from heapq import heappop, heappush

from circuitnn.model.deadline import in_time
from circuitnn.simulate.native.jit import Simd

# These point into the spill area, each to as many slots as a one-byte displacement reaches. Straight-line
# code runs as fast as it can be fetched, so short instructions matter.
_SPILL_BASES = ("%rax", "%rcx", "%rdx", "%rbx", "%r8", "%r9", "%r10", "%r11", "%r14", "%r15")

_PREFIXES = {16: "x", 32: "y", 64: "z"}
_NEVER = 1 << 60
# An operand that its own step may overwrite is a better target than even an empty register: it saves a move.
_EXPENDABLE = _NEVER + 1
# A value that is also in memory is expendable if no step this near reads it.
_NEAR = 40


class Registers:
    """`reads` holds the operands of every step, in order. Loads and spills are appended to `lines`.

    Spills go to the memory that the bases cover, from `spill_start` bytes into it.
    """

    def __init__(
        self,
        simd: Simd,
        width: int,
        reserved: Collection[str],
        spill_start: int,
        reads: Sequence[tuple[int, ...]],
        lines: list[str],
    ) -> None:
        names = (f"%{_PREFIXES[width]}mm{n}" for n in range(32 if simd == "avx512" else 16))
        self.names = [name for name in names if name not in reserved]
        self.bases = [base for base in _SPILL_BASES if base not in reserved]
        # The bytes that one base covers. AVX-512 scales its displacements by the width.
        self.reach = 256 * width if simd == "avx512" else 256
        self.spill_end = spill_start
        # Where each value is. It may be in both.
        self.held: dict[int, int] = {}
        self.addresses: dict[int, str] = {}
        self._width = width
        self._lines = lines
        self._holders: list[int | None] = [None] * len(self.names)
        self._due = [_NEVER] * len(self.names)
        self._slots: dict[int, int] = {}
        self._free_slots: list[int] = []
        # The steps that have yet to read each value, latest first.
        self._uses: defaultdict[int, list[int]] = defaultdict(lambda: [_NEVER])
        for time in in_time(reversed(range(len(reads)))):
            for node in reads[time]:
                self._uses[node].append(time)

    def place(self, node: int) -> str:
        return self.names[self.held[node]] if node in self.held else self.addresses[node]

    def use_after_next(self, node: int) -> int:
        return self._uses[node][-2]

    def load(self, node: int) -> None:
        register = self._vacate()
        self._lines.append(f"vmovaps {self.addresses[node]},{self.names[register]}")
        self._assign(register, node)

    def give_up_address(self, node: int, sparing: int) -> None:
        """Save a value whose memory is about to be overwritten. The value `sparing` keeps its register."""
        if node not in self.held and self._uses[node][-1] != _NEVER:
            spared = self.held[sparing]
            due, self._due[spared] = self._due[spared], -1
            self.load(node)
            self._due[spared] = due
        del self.addresses[node]

    def address(self, offset: int) -> str:
        """The operand for so many bytes into the memory that the bases cover."""
        base = offset // self.reach if offset < self.reach * len(self.bases) else 0
        return f"{offset - base * self.reach - self.reach // 2}({self.bases[base]})"

    def define(self, result: int, reads: tuple[int, ...]) -> str:
        """Move past a step, and name the register for its result. It may be an operand's."""
        held, due = self.held, self._due
        for node in reads:
            uses = self._uses[node]
            now = uses.pop()
            if node in held:
                spare = uses[-1] > now + _NEAR and (uses[-1] == _NEVER or node in self.addresses)
                due[held[node]] = _EXPENDABLE if spare else uses[-1]
        register = self._vacate()
        self._assign(register, result)
        for node in reads:
            upcoming = self._uses[node][-1]
            if node in held:
                due[held[node]] = upcoming
            if upcoming == _NEVER and node in self._slots:
                heappush(self._free_slots, self._slots.pop(node))
        return self.names[register]

    def _assign(self, register: int, node: int) -> None:
        self.held[node] = register
        self._holders[register] = node
        self._due[register] = self._uses[node][-1]

    def _vacate(self) -> int:
        register = self._due.index(max(self._due))
        node = self._holders[register]
        if node is not None:
            del self.held[node]
            if node not in self.addresses and self._uses[node][-1] != _NEVER:
                self.addresses[node] = self._new_slot(node)
                self._lines.append(f"vmovaps {self.names[register]},{self.addresses[node]}")
        return register

    def _new_slot(self, node: int) -> str:
        if not self._free_slots:
            self._free_slots.append(self.spill_end)
            self.spill_end += self._width
        self._slots[node] = heappop(self._free_slots)
        return self.address(self._slots[node])
