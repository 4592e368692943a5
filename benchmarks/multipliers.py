"""Multipliers against `a * b`, as whole commands, beside ABC's own algebra (`&polyn`)."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import circuitnn
from benchmarks import multiplier_designs as designs
from benchmarks.measure import CIRCUITNN, abc, print_table

_ABC_SECONDS = 10
_ARCHITECTURES = {
    "array": (designs.simple, designs.array, designs.ripple),
    "shift and add": (designs.simple, designs.shift_and_add, designs.ripple),
    "Wallace, Kogge-Stone": (designs.simple, designs.wallace, designs.kogge_stone),
    "Booth, Wallace, Sklansky": (designs.booth, designs.wallace, designs.sklansky),
}


def run(corpus: Path) -> None:
    header = ["multiplier", "bits", "verdict", "method", "circuitnn s", "ABC s"]
    with tempfile.TemporaryDirectory() as scratch:
        rows = (
            [name, bits, *_ours(path, bits), _abc(path)] for name, bits, path in _files(corpus, Path(scratch))
        )
        print_table("Against a * b", header, rows)


def _files(corpus: Path, scratch: Path) -> Iterator[tuple[str, int, Path]]:
    path = scratch / "multiplier.aig"
    for bits in 64, 128:
        for name, parts in _ARCHITECTURES.items():
            circuitnn.save(designs.multiplier(bits, *parts), path)
            yield name, bits, path
        circuitnn.save(designs.multiplier(bits, wrong_at=3**bits % 2**bits), path)
        yield "array, wrong on one a", bits, path
    circuitnn.save(designs.multiplier(64), path)
    abc(f"read {path}; dc2; write {path}")
    yield "array after dc2", 64, path
    path.write_bytes((corpus / "epfl" / "multiplier.aig").read_bytes())
    yield "EPFL", 64, path


def _ours(path: Path, bits: int) -> tuple[str, str, float]:
    key = path.with_suffix(".yaml")
    key.write_text(f"inputs: {{a: {bits}, b: {bits}}}\noutputs: {{p: {2 * bits}}}\nspec: {{p: a * b}}\n")
    command = [CIRCUITNN, "verify", path, "--against", key, "--match", "position", "--format", "json"]
    began = time.perf_counter()
    [verdict] = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return verdict["status"], verdict["method"], time.perf_counter() - began


def _abc(path: Path) -> float | str:
    began = time.perf_counter()
    try:
        abc(f"&r {path}; &polyn -o", _ABC_SECONDS)
    except subprocess.TimeoutExpired, subprocess.CalledProcessError:
        return f"no answer in {_ABC_SECONDS}"
    return time.perf_counter() - began
