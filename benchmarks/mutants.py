"""Seeded small changes to public circuits, each judged by circuitnn and by ABC."""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import circuitnn
from benchmarks.measure import abc
from circuitnn import Circuit, Gate, Perceptron
from circuitnn.model.standard_gates import conjunction

SOURCES = [
    *(f"iscas85/c{number}.bench" for number in (432, 499, 880, 1355, 2670, 6288, 7552)),
    *(f"epfl/{name}.aig" for name in ("adder", "bar", "cavlc", "i2c", "priority", "sin")),
    *(f"mcnc/{name}.blif" for name in ("alu4", "des", "i2", "k2", "my_adder")),
]


class Judgement(NamedTuple):
    source: str
    ours: str
    # "proved" or "failed", in our words.
    abc: str


def mutate(circuit: Circuit, rng: random.Random) -> Circuit:
    """Change one gate's weight, bias or wiring, or make it misfire on a rare event that may never come."""
    position = rng.choice([index for index, gate in enumerate(circuit.gates) if 0 < len(gate.inputs) <= 8])
    name, inputs, perceptron = circuit.gates[position]
    earlier = [*circuit.core.inputs.names, *(gate.name for gate in circuit.gates[:position])]
    weights, threshold = perceptron.integer_form()
    at, step, added = rng.randrange(len(inputs)), rng.choice((-1, 1)), []
    match rng.choice(["weight", "bias", "wire", "event", "event"]):
        case "weight":
            weights = (*weights[:at], weights[at] + step, *weights[at + 1 :])
        case "bias":
            threshold += step
        case "wire":
            inputs = (
                *inputs[:at],
                rng.choice([each for each in earlier if each != inputs[at]]),
                *inputs[at + 1 :],
            )
        case "event":
            watched = tuple(rng.sample(earlier, min(len(earlier), rng.randint(4, 32))))
            added = [Gate("rare_event", watched, conjunction(tuple(rng.random() < 0.5 for _ in watched)))]
            inputs, weights = (*inputs, "rare_event"), (*weights, step * len(weights))
    changed = Gate(name, inputs, Perceptron.at_least(weights, threshold))
    return replace(
        circuit, gates=(*circuit.gates[:position], *added, changed, *circuit.gates[position + 1 :])
    )


def judge(corpus: Path, seeds: range, scratch: Path) -> Iterator[Judgement]:
    """ABC reads the public file itself."""
    load = cache(circuitnn.load)
    for seed in seeds:
        source = SOURCES[seed % len(SOURCES)]
        original = load(corpus / source)
        mutant = mutate(original, random.Random(seed))
        circuitnn.save(mutant, scratch / "mutant.blif")
        report = abc(f"cec -n -C 0 -T 600 {corpus / source} {scratch / 'mutant.blif'}")
        theirs = (
            "proved" if "are equivalent" in report else "failed" if "NOT EQUIVALENT" in report else report
        )
        yield Judgement(source, circuitnn.verify(mutant, original).status, theirs)
