"""Table look-ups in AVX-512 VBMI. The current word is the mask %k1.

`vpermb` brings every lane the byte that holds its operand, from one line of memory at a time, and
`vptestmb` picks the bit. The three bits then pick one of the lane's table.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from circuitnn.simulate.clocked.lookup_code import LookupCode
from circuitnn.simulate.clocked.lookups import Lookup

# The registers that hold the line being filled, and 1 and 16 in every byte.
_FILLING, _ONES, _SIXTEENS = "%zmm4", "%zmm5", "%zmm6"


class VbmiLookups(LookupCode):
    simd, lanes, line_bits = "avx512", 64, 512
    clobbered = (*(f"zmm{n}" for n in range(7)), *(f"k{n}" for n in range(1, 5)))
    level_time, shuffle_time = 10, 0.6

    def _begin(self) -> None:
        for value, register in (1, _ONES), (16, _SIXTEENS):
            self.lines.append(f"vmovaps {self._constant([value] * self.lanes)},{register}")

    def _read_inputs(self, start: int, count: int) -> None:
        self._set_mask(range(count))
        self.lines += f"vmovdqu8 {start}(%rdx),%zmm0{{%k4}}{{z}}", f"vptestmb %zmm0,{_ONES},%k1"

    def _look_up(self, word: Sequence[Lookup]) -> None:
        for operand in range(3):
            self._gather([lookup.places[operand] for lookup in word], f"%k{1 + operand}")
        self.lines += (
            # Operands 1 and 3 move a single bit up by 1 and 4, and operand 2 moves the table down by 2.
            f"vpblendmb {_SIXTEENS},{_ONES},%zmm0{{%k3}}",
            "vpaddb %zmm0,%zmm0,%zmm0{%k1}",
            f"vmovaps {self._constant(lookup.table for lookup in word)},%zmm1",
            "vpsrlw $$2,%zmm1,%zmm2",
            "vmovdqu8 %zmm2,%zmm1{%k2}",
            "vptestmb %zmm0,%zmm1,%k1",
        )

    def _gather(self, places: Sequence[int | None], mask: str) -> None:
        """The bit at each lane's place, into a mask register."""
        lanes_by_line = defaultdict(list)
        for lane, place in enumerate(places):
            if place is not None:
                lanes_by_line[place // self.line_bits].append(lane)
        if not lanes_by_line:
            return
        self.lines.append(
            f"vmovaps {self._constant((place or 0) % self.line_bits // 8 for place in places)},%zmm1"
        )
        for count, line in enumerate(sorted(lanes_by_line)):
            source = _FILLING if line == self._end // self.line_bits else self._line(line)
            if count:
                self._set_mask(lanes_by_line[line])
            self.lines.append(f"vpermb {source},%zmm1,%zmm0{'{%k4}' if count else ''}")
        self.lines.append(
            f"vptestmb {self._constant(1 << (place or 0) % 8 for place in places)},%zmm0,{mask}"
        )

    def _store(self) -> None:
        """The whole line is written, since the processor cannot pass a part on to a load."""
        line, word = divmod(self._end // self.lanes, self.line_bits // self.lanes)
        if word:
            self._set_mask([word])
        self.lines += (
            "kmovq %k1,%rax",
            f"vpbroadcastq %rax,{_FILLING}{'{%k4}' if word else ''}",
            f"vmovaps {_FILLING},{self._line(line)}",
        )

    def _write_outputs(self, start: int, count: int) -> None:
        self._set_mask(range(count))
        self.lines += f"vmovdqu8 {_ONES},%zmm0{{%k1}}{{z}}", f"vmovdqu8 %zmm0,{start}(%rcx){{%k4}}"

    def _copy(self, source: str, target: str) -> None:
        self.lines += f"vmovaps {source},%zmm0", f"vmovaps %zmm0,{target}"

    def _set_mask(self, lanes: Iterable[int]) -> None:
        self.lines += f"movq $${sum(1 << lane for lane in lanes)},%rax", "kmovq %rax,%k4"
