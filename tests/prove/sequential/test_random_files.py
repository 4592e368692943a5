"""Random files with `past`, `assume`, free starts and clocked parts, against a search of every state.

The search evaluates the files' own formulas in Python, so it shares nothing with the product.
"""

import random
from itertools import product
from typing import NamedTuple

import pytest

from circuitnn import CircuitError, from_dict, verify

INPUTS, STATE = ["a", "b"], ["r", "s", "t"]
# A toggle that starts at 1.
PART = {"inputs": ["d"], "outputs": ["q"], "state": ["q"], "initial": {"q": 1}, "next": {"q": "q ^ d"}}


class Formula(NamedTuple):
    """`value` takes the signals and the state of this cycle, and a dictionary for the next state."""

    text: str
    value: object


class Formulas:
    def __init__(self, rng):
        self.rng = rng
        # The start of each register that a formula has brought in.
        self.starts = {}

    def random(self, names, depth, calls=()):
        rng = self.rng
        if not depth:
            name, inverted = rng.choice(names), rng.getrandbits(1)
            return Formula("~" * inverted + name, lambda now, _: now[name] ^ inverted)
        kind, left = rng.choice(["&", "|", "^", *calls]), self.random(names, depth - 1, calls)
        if kind in calls:
            return self._call(kind, left)
        right = self.random(names, rng.randrange(depth), calls)
        combine = {"&": int.__and__, "|": int.__or__, "^": int.__xor__}[kind]
        return Formula(
            f"({left.text} {kind} {right.text})", lambda *at: combine(left.value(*at), right.value(*at))
        )

    def _call(self, kind, argument):
        text = f"{kind}({argument.text})"
        self.starts[text] = int(kind == "toggle")

        def value(now, then):
            then[text] = argument.value(now, then) ^ (now[text] if kind == "toggle" else 0)
            return now[text]

        return Formula(text, value)


def random_case(seed):
    """A circuit, and what the search needs: the starts, the assumption, and whether a cycle is right."""
    rng = random.Random(seed)
    formulas, signals = Formulas(rng), [*INPUTS, *STATE]
    initial = {name: rng.choice([0, 0, 1, "any"]) for name in STATE}
    nexts = {name: formulas.random(signals, 2, ["toggle"] * (name == "t")) for name in STATE}
    output, calls = formulas.random(signals, 2), ["past", "past", "toggle"]
    assume, wanted = formulas.random(INPUTS, 2, calls), formulas.random(INPUTS, 2, calls)
    terms = [formulas.random([*signals, "y"], rng.randint(0, 2), calls) for _ in range(4)]
    file = {
        "inputs": INPUTS,
        "outputs": ["y"],
        "state": STATE,
        "initial": initial,
        "uses": {"toggle": from_dict(PART)},
        "gates": {"y": output.text},
        "next": {name: each.text for name, each in nexts.items()},
        "assert": [" | ".join(each.text for each in terms)],
    }
    has_assume, has_spec = rng.random() < 0.6, rng.random() < 0.2
    file |= {"assume": assume.text} if has_assume else {}
    file |= {"spec": {"y": wanted.text}} if has_spec else {}

    def step(state, row):
        now, then = dict(state) | dict(zip(INPUTS, row, strict=True)), {}
        now["y"] = output.value(now, then)
        then |= {name: each.value(now, then) for name, each in nexts.items()}
        counts, matches = assume.value(now, then), wanted.value(now, then) == now["y"]
        holds = max(each.value(now, then) for each in terms)
        return counts or not has_assume, holds and (matches or not has_spec), frozenset(then.items())

    free = product(*([0, 1] if bit == "any" else [bit] for bit in initial.values()))
    starts = {frozenset([*zip(STATE, bits, strict=True), *formulas.starts.items()]) for bits in free}
    return from_dict(file), starts, step


def searched(ring, step):
    """The status, and the cycles of a shortest failure."""
    seen, cycles = set(), 0
    while ring:
        seen, cycles = seen | ring, cycles + 1
        steps = [each for state in ring for row in product((0, 1), repeat=2) if (each := step(state, row))[0]]
        if not steps and cycles == 1:
            return "vacuous", 0
        if not all(is_right for _, is_right, _ in steps):
            return "failed", cycles
        ring = {state for _, _, state in steps} - seen
    return "proved", 0


def check(seed):
    circuit, starts, step = random_case(seed)
    expected = searched(starts, step)
    if expected[0] == "vacuous":
        with pytest.raises(CircuitError, match="never true"):
            verify(circuit)
    else:
        verdict = verify(circuit)
        assert (verdict.status, len(verdict.cycles or ())) == expected, seed
    return expected


@pytest.mark.slow
def test_verdicts_and_lengths_agree_with_explicit_search():
    outcomes = {check(seed) for seed in range(100)}
    assert {("vacuous", 0), ("proved", 0), ("failed", 1), ("failed", 3)} <= outcomes
