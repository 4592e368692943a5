"""The peer: a circuit as straight-line C on 64-bit words, which is how compiled logic networks run."""

import ctypes
import hashlib
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measure import CACHE
from circuitnn.logic.graph import AND, XOR, Logic
from circuitnn.simulate.packing import Words

_COMPILER = ["gcc", "-O1", "-march=native"]


class CBaseline:
    """It gets the layout that suits it best: the inputs of each 64 vectors side by side, and no copying."""

    def __init__(self, logic: Logic, outputs: Sequence[int]) -> None:
        self._run = ctypes.CDLL(str(_compiled(_source(logic, outputs)))).run
        self._run.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_long]

    def run(self, words: Words, results: Words) -> None:
        """Fill contiguous (n, outputs) from contiguous (n, inputs)."""
        self._run(words.ctypes.data, results.ctypes.data, len(words))


def _source(logic: Logic, outputs: Sequence[int]) -> str:
    def value(literal: int) -> str:
        node = literal >> 1
        name = "0ULL" if node == 0 else f"in[{node - 1}]" if node <= logic.input_count else f"n{node}"
        return "~" * (literal & 1) + name

    lines = []
    for node in logic.cone(outputs):
        if node > logic.input_count:
            kind, *operands = logic.nodes[node]
            a, b, c = map(value, operands)
            formula = {AND: f"{a} & {b}", XOR: f"{a} ^ {b} ^ {c}"}.get(kind, f"{a} & {b} | {c} & ({a} | {b})")
            lines.append(f"word n{node} = {formula};")
    lines += [f"out[{index}] = {value(output)};" for index, output in enumerate(outputs)]
    return "\n".join(
        [
            "typedef unsigned long long word;",
            "__attribute__((noinline)) static void step(const word *restrict in, word *restrict out) {",
            *lines,
            "}",
            "void run(const word *in, word *out, long n) {",
            f"for (long i = 0; i < n; i++) step(in + i * {logic.input_count}, out + i * {len(outputs)});",
            "}",
        ]
    )


def _compiled(source: str) -> Path:
    """Large circuits take minutes, so libraries are kept in the user's cache, by source and processor."""
    target = subprocess.run([*_COMPILER, "-Q", "--help=target"], capture_output=True, check=True).stdout
    library = CACHE / f"{hashlib.sha256(target + repr(_COMPILER).encode() + source.encode()).hexdigest()}.so"
    if not library.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            built = Path(folder) / library.name
            command = [*_COMPILER, "-shared", "-fPIC", "-x", "c", "-", "-o", str(built)]
            subprocess.run(command, input=source, text=True, check=True)
            built.replace(library)
    return library
