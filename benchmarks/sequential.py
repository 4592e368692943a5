"""The prover on clocked circuits, beside ABC: retimed pairs, mutants, and bugs that take long to show."""

import json
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import circuitnn
from benchmarks.measure import CIRCUITNN, abc, print_table
from benchmarks.mutants import mutate

_SECONDS_A_PAIR, _SECONDS_A_MUTANT, _SECONDS_TO_SHORTEN = 60, 20, 2
_MUTANTS = 500
# Mutants take these in turn, and every fiftieth is of the large one.
_SMALL, _LARGE = ["s298", "s641", "s820", "s1196", "s1423", "s1488"], "s5378"


class Answer(NamedTuple):
    status: str
    # The length of a shortest counterexample, or 0 if none is known to be that.
    cycles: int = 0


class Judgement(NamedTuple):
    seed: int
    ours: Answer
    abc: Answer


def run(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        header = ["pair", "flip-flops", "verdict", "method", "circuitnn s", "ABC", "ABC s"]
        print_table("Retimed pairs beside ABC's dsec, whole commands", header, _pairs(corpus, scratch))
        header = ["counter bits", "fails in cycle", "method", "circuitnn s", "ABC's pdr", "ABC s"]
        print_table("Late bugs", header, _late_bugs(scratch))
        header = ["mutants", "proved", "failed, as soon", "failed, shortest open", "undecided", "disagree"]
        outcomes = Counter(map(_outcome, judge_mutants(corpus, range(_MUTANTS), scratch)))
        counts = [outcomes[each] for each in ("proved", "failed", "open", "undecided", "disagree")]
        print_table("Mutants, beside ABC's dsec and bmc3", header, [[_MUTANTS, *counts]])


def judge_mutants(corpus: Path, seeds: Iterable[int], scratch: Path) -> Iterator[Judgement]:
    """A mutant of one side of a pair is checked against the other side, which ABC reads itself."""
    load = cache(circuitnn.load)
    for seed in seeds:
        rng = random.Random(seed)
        name = _LARGE if seed % 50 == 49 else _SMALL[seed % len(_SMALL)]
        changed, kept = rng.sample(_files(corpus, name), 2)
        mutant = mutate(load(changed), rng)
        circuitnn.save(mutant, scratch / "mutant.blif")
        verdict = circuitnn.verify(mutant, load(kept), match="position", timeout=_SECONDS_A_MUTANT)
        status, _ = _dsec(scratch / "mutant.blif", kept, scratch, _SECONDS_A_MUTANT)
        theirs = Answer(status) if status == "proved" else _first_failure(scratch) or Answer(status)
        shortest = len(verdict.cycles or ()) if verdict.bound is None else 0
        yield Judgement(seed, Answer(verdict.status, shortest), theirs)


def _outcome(judgement: Judgement) -> str:
    _, ours, theirs = judgement
    if "undecided" in (ours.status, theirs.status):
        return "undecided"
    if ours.status == theirs.status == "failed" and not (ours.cycles and theirs.cycles):
        return "open"
    return ours.status if ours == theirs else "disagree"


def _files(corpus: Path, name: str) -> list[Path]:
    return [corpus / "clocked" / f"{name}_retimed.aig", corpus / "clocked" / f"{name}.bench"]


def _pairs(corpus: Path, scratch: Path) -> Iterator[list[object]]:
    names = [path.name.partition("_")[0] for path in corpus.glob("clocked/*_retimed.aig")]
    for name in sorted(names, key=lambda name: int(name[1:])):
        retimed, original = _files(corpus, name)
        report, seconds = _verify(retimed, "--against", original, "--match", "position")
        theirs = _dsec(retimed, original, scratch, _SECONDS_A_PAIR)
        yield [name, len(circuitnn.load(original).next), report["status"], report["method"], seconds, *theirs]


def _late_bugs(scratch: Path) -> Iterator[list[object]]:
    """A counter with an enable and a reset, whose output tells that it has reached some value."""
    for width, value in (8, 201), (12, 3000), (16, 50_000):
        counter = {
            "inputs": ["enable", "reset"],
            "outputs": ["bad"],
            "state": {"count": width},
            "gates": {"bad": f"count == {value}"},
            "next": {"count": f"MUX(reset, (count + enable) % {1 << width}, 0)"},
        }
        circuitnn.save(circuitnn.from_dict(counter), scratch / "counter.aig")
        circuitnn.save(circuitnn.from_dict(counter | {"spec": {"bad": "0"}}), scratch / "counter.yaml")
        report, seconds = _verify(scratch / "counter.yaml")
        began = time.perf_counter()
        found = "was asserted" in abc(f"read {scratch / 'counter.aig'}; pdr -T {_SECONDS_A_MUTANT}")
        theirs = "failed" if found else "undecided", time.perf_counter() - began
        yield [width, len(report["cycles"]) - 1, report["method"], seconds, *theirs]


def _verify(*arguments: object) -> tuple[dict, float]:
    options = ["--timeout", str(_SECONDS_A_PAIR), "--format", "json"]
    began = time.perf_counter()
    done = subprocess.run(
        [CIRCUITNN, "verify", *map(str, arguments), *options], capture_output=True, check=False
    )
    return json.loads(done.stdout)[0], time.perf_counter() - began


def _dsec(first: Path, second: Path, scratch: Path, limit: int) -> tuple[str, float]:
    """`zero` starts a flip-flop at 0 if it has no start value, and inverts one that starts at 1."""
    script = f"read {first}; strash; zero; write_aiger a.aig; read {second}; strash; zero; write_aiger b.aig"
    began = time.perf_counter()
    try:
        report = abc(f"{script}; dsec -n a.aig b.aig", limit, scratch)
    except subprocess.TimeoutExpired:
        report = ""
    status = (
        "proved"
        if "are equivalent" in report
        else "failed"
        if "NOT EQUIVALENT" in report.upper()
        else "undecided"
    )
    return status, time.perf_counter() - began


def _first_failure(scratch: Path) -> Answer | None:
    """dsec's counterexample need not be a shortest, so bmc3 is asked about the pair that it was given."""
    report = abc(f"miter -n a.aig b.aig; bmc3 -T {_SECONDS_TO_SHORTEN}", folder=scratch)
    frame = re.search(r"asserted in frame +(\d+)", report)
    return Answer("failed", int(frame[1]) + 1) if frame else None
