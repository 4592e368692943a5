"""The files from which `$readmemh` and `$readmemb` fill a ROM."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from circuitnn.formats.files import read_bytes
from circuitnn.formats.netlists.text import clean_text, excerpt
from circuitnn.formats.verilog.expressions import ExpressionEvaluator
from circuitnn.formats.verilog.four_state import DIGITS, ZERO, Bit, number_of, vector_of
from circuitnn.model.errors import CircuitError, Place

_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_WORDS = {"$readmemb": (1, "[01xz][01xz_]*"), "$readmemh": (4, "[0-9a-fxz][0-9a-fxz_]*")}


def memory_words(evaluator: ExpressionEvaluator, call: Any) -> Iterator[tuple[int, Bit]]:
    """The address and the value of each bit that a call fills. The path is relative to the Verilog file."""
    name, memory, *ends = call.arguments
    memory, source = getattr(memory, "left", memory), evaluator.source
    addresses = evaluator.locate(memory)
    spelling, *given = [number_of(evaluator.value(getattr(each, "operand", each))) for each in (name, *ends)]
    if not isinstance(addresses, range) or not spelling or None in given:
        raise source.unsupported(f"this form of {call.subroutineName}", call)
    if not memory.type.arrayElementType.isIntegral:
        raise source.unsupported(f"{call.subroutineName} into several dimensions", call)
    file = spelling.to_bytes((spelling.bit_length() + 7) // 8).decode(errors="replace")
    path = Path(source.place(call).file or "").parent / file
    bounds = memory.type.fixedRange
    first, last = [each or 0 for each in given] + [bounds.lower, bounds.upper][len(given) :]
    width, index = len(addresses) // bounds.width, first
    digit_bits, shape = _WORDS[call.subroutineName]
    text = _COMMENT.sub(
        lambda found: " " + "\n" * found[0].count("\n"), clean_text(read_bytes(path), str(path))
    )
    for line, content in enumerate(text.lower().split("\n"), 1):
        for word in content.split():
            if re.fullmatch("@[0-9a-f]+", word):
                index = int(word[1:], 16)
                continue
            if not re.fullmatch(shape, word):
                cause = f"{excerpt(word)} is not a word for {call.subroutineName}"
                raise CircuitError(cause, Place(str(path), line), "Write bare digits, with no prefix.")
            if not (min(first, last) <= index <= max(first, last) and bounds.containsPoint(index)):
                cause = f"word {index} is outside the memory"
                raise CircuitError(cause, Place(str(path), line), "Shorten the file, or enlarge the memory.")
            bits: list[Bit] = []
            for digit in reversed(word.replace("_", "")):
                bits += (
                    [DIGITS[digit]] * digit_bits if digit in "xz" else vector_of(int(digit, 16), digit_bits)
                )
            low = abs(index - bounds.right) * width
            filled = evaluator.held_by(memory.type, [*bits, *[ZERO] * width][:width])
            yield from zip(addresses[low : low + width], filled, strict=True)
            index += 1 if last >= first else -1
