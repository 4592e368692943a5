"""Synthesis at fan-in 8, beside ABC's threshold mapper. ABC also checks each of our results."""

import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import circuitnn
from benchmarks.measure import CIRCUITNN, abc, measure_process, print_table

USUAL = [
    *(f"iscas85/c{number}.bench" for number in (432, 499, 880, 2670, 6288, 7552)),
    *(f"epfl/{name}.aig" for name in ("adder", "bar", "cavlc", "ctrl", "i2c", "priority", "sin", "voter")),
]
MORE = ["mcnc/alu4.blif", "mcnc/my_adder.blif", "epfl/dec.aig"]
# No choice in the synthesiser was made by looking at these. None has don't-cares, which only we would use.
HELD_OUT = [
    *(f"mcnc/{name}.blif" for name in ("des", "f51m", "k2", "misex1", "parity")),
    *("iscas85/c1355.bench", "iscas89/b01_C.bench", "epfl/arbiter.aig"),
]
GROWING = ["epfl/sin.aig", "epfl/multiplier.aig", "epfl/mem_ctrl.aig"]
_FANIN = 8
_RECIPES = {"size": ("dc2; dc2; resub; dc2; &get -n; &dch", " -a"), "depth": ("&get -n; &synch2", "")}
_CHECK_SECONDS = 20


class Mapped(NamedTuple):
    gates: int
    depth: int
    seconds: float


def run(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for title, files in ("the usual 14", USUAL), ("three more", MORE), ("held out", HELD_OUT):
            theirs = {
                corpus / file: {goal: _theirs(corpus / file, goal, scratch) for goal in _RECIPES}
                for file in files
            }
            for goal, figure, other in ("size", "gates", "depth"), ("depth", "depth", "gates"):
                header = ["circuit", figure, "ABC", "ratio", other, "ABC", "s", "ABC s", "ABC's check"]
                print_table(
                    f"`--for {goal}`, {title}", header, _compared(theirs, goal, figure, other, scratch)
                )
        header = ["circuit", "AND nodes", "gates", "s", "ms a node"]
        print_table("Growth, `--for size`", header, _growth(corpus, scratch))


def _compared(
    theirs: dict[Path, dict[str, Mapped]], goal: str, figure: str, other: str, scratch: Path
) -> Iterator[list[object]]:
    """ABC's figure is the better of its two recipes. The other figure and the time are of the goal's own."""
    ratios, our_total, their_total = {}, 0.0, 0.0
    for file, recipes in theirs.items():
        ours, peer = _ours(file, goal, scratch), recipes[goal]
        best = min(getattr(each, figure) for each in recipes.values())
        ratios[file.stem] = getattr(ours, figure) / best
        our_total, their_total = our_total + ours.seconds, their_total + peer.seconds
        figures = getattr(ours, figure), best, ratios[file.stem], getattr(ours, other), getattr(peer, other)
        yield [file.stem, *figures, ours.seconds, peer.seconds, _check(file, scratch)]
    yield ["total", *[""] * 5, our_total, their_total, ""]
    summary = {"median": median(ratios.values()), "geometric mean": geometric_mean(ratios.values())}
    # ABC keeps this adder's ripple, which would flatter the mean.
    if ratios.pop("adder", None):
        summary["without the adder"] = geometric_mean(ratios.values())
    yield from ([label, "", "", value, *[""] * 5] for label, value in summary.items())


def _growth(corpus: Path, scratch: Path) -> Iterator[list[object]]:
    for file in (corpus / name for name in GROWING):
        nodes = int(file.read_bytes().split(maxsplit=6)[5])
        ours = _ours(file, "size", scratch)
        yield [file.stem, nodes, ours.gates, ours.seconds, 1000 * ours.seconds / nodes]


def _ours(file: Path, goal: str, scratch: Path) -> Mapped:
    """The whole command, its proof included."""
    output = scratch / "ours.yaml"
    usage = measure_process(CIRCUITNN, "synth", file, "--for", goal, "--max-fanin", _FANIN, "-o", output)
    assert usage.status == 0, f"synth exited with {usage.status} on {file}"
    circuit = circuitnn.load(output)
    circuitnn.save(circuit, scratch / "ours.aig")
    return Mapped(len(circuit.gates), circuit.depth, usage.seconds)


def _theirs(file: Path, goal: str, scratch: Path) -> Mapped:
    """ABC maps once to learn which cuts are threshold functions, then again with only those."""
    restructure, area = _RECIPES[goal]
    # It leaves a file of its own beside the input or in the working folder, so both are scratch.
    start, output = f"read {shutil.copy(file, scratch)}; strash; {restructure}", scratch / "theirs.blif"
    began = time.perf_counter()
    abc(
        f"{start}; &if -n{area} -K {_FANIN}; dsd_filter -t; dsd_filter -i; "
        f"{start}; &if -k{area} -K {_FANIN}; &put; write_blif {output}",
        folder=scratch,
    )
    seconds = time.perf_counter() - began
    # Its buffers and inverters cost nothing.
    text = output.read_text().replace("\\\n", " ")
    gates = [line.split() for line in re.findall(r"^\.names (.*)", text, re.MULTILINE)]
    levels: dict[str, int] = {}
    for *inputs, gate in gates:
        levels[gate] = max((levels.get(each, 0) for each in inputs), default=0) + (len(inputs) > 1)
    return Mapped(sum(len(signals) > 2 for signals in gates), max(levels.values()), seconds)


def _check(file: Path, scratch: Path) -> str:
    original = scratch / "original.aig"
    try:
        script = f"read {file}; strash; write_aiger {original}; &cec {original} {scratch / 'ours.aig'}"
        report = abc(script, _CHECK_SECONDS)
    except subprocess.TimeoutExpired:
        report = ""
    assert "NOT EQUIVALENT" not in report, f"ABC finds our {file.stem} wrong"
    return "equal" if "are equivalent" in report else f"none in {_CHECK_SECONDS} s"
