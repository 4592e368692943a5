"""Table look-ups in AVX2. The current word is the top bit of each byte of %ymm0.

`vpshufb` brings every lane the byte that holds its operand, from one line of memory at a time, and a
comparison picks the bit. The three bits then say how far to shift the lane's table up.
"""

from collections import defaultdict
from collections.abc import Sequence

from circuitnn.simulate.clocked.lookup_code import LookupCode
from circuitnn.simulate.clocked.lookups import Lookup

_OPERANDS = "%ymm1", "%ymm2", "%ymm3"
_LINE, _SPARE, _ZEROS, _ONES = "%ymm4", "%ymm5", "%ymm6", "%ymm7"
# `vpshufb` gives 0 for this index.
_NO_BYTE = 0x80


class Avx2Lookups(LookupCode):
    simd, lanes, line_bits = "avx2", 32, 128
    clobbered = tuple(f"ymm{n}" for n in range(8))
    level_time, shuffle_time = 7, 0.6

    def _begin(self) -> None:
        for value, register in (0, _ZEROS), (1, _ONES):
            self.lines.append(f"vmovaps {self._constant([value] * self.lanes)},{register}")

    def _read_inputs(self, start: int, count: int) -> None:
        self.lines += f"vmovdqu {start}(%rdx),%ymm0", "vpsllw $$7,%ymm0,%ymm0"

    def _look_up(self, word: Sequence[Lookup]) -> None:
        """The top bit of a table is for three ones. An operand that is 0 shifts it by 1, 2 or 4."""
        gathered = self._gather(word)
        self.lines.append(f"vmovaps {self._constant(lookup.table for lookup in word)},%ymm0")
        for operand in sorted(gathered):
            register = _OPERANDS[operand]
            bits = self._constant(1 << (lookup.places[operand] or 0) % 8 for lookup in word)
            self.lines += (
                f"vpand {bits},{register},{register}",
                f"vpcmpeqb {_ZEROS},{register},{register}",
                f"vpsllw $${1 << operand},%ymm0,{_SPARE}",
                f"vpblendvb {register},{_SPARE},%ymm0,%ymm0",
            )

    def _gather(self, word: Sequence[Lookup]) -> set[int]:
        """Bring each lane the bytes of its operands. Gives the operands that any lane has."""
        shuffles: defaultdict[int, dict[int, list[int]]] = defaultdict(dict)
        for lane, lookup in enumerate(word):
            for operand, place in enumerate(lookup.places):
                if place is not None:
                    line, bit = divmod(place, self.line_bits)
                    shuffles[line].setdefault(operand, [_NO_BYTE] * self.lanes)[lane] = bit // 8
        gathered = set()
        for line in sorted(shuffles):
            self.lines.append(f"vbroadcasti128 {self._line(line)},{_LINE}")
            for operand, indices in shuffles[line].items():
                register, shuffle = _OPERANDS[operand], f"vpshufb {self._constant(indices)},{_LINE}"
                if operand in gathered:
                    self.lines += f"{shuffle},{_SPARE}", f"vpor {_SPARE},{register},{register}"
                else:
                    self.lines.append(f"{shuffle},{register}")
                gathered.add(operand)
        return gathered

    def _store(self) -> None:
        self.lines += "vpmovmskb %ymm0,%eax", f"movl %eax,{self._end // 8}(%rdi)"

    def _write_outputs(self, start: int, count: int) -> None:
        self.lines += "vpsrlw $$7,%ymm0,%ymm0", f"vpand {_ONES},%ymm0,%ymm0", f"vmovdqu %ymm0,{start}(%rcx)"

    def _copy(self, source: str, target: str) -> None:
        self.lines += f"vmovaps {source},%xmm0", f"vmovaps %xmm0,{target}"
