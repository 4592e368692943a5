"""The named gates that are one perceptron each: weights of ±1 and a half-integer bias."""

from functools import lru_cache

from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.perceptron import Perceptron

_FIXED_FANIN = {"NOT": ((-1,), 0), "BUF": ((1,), 1), "INH": ((1, -1), 1), "IMPLY": ((-1, 1), 0)}
STANDARD_GATES = ("NOT", "BUF", "AND", "OR", "NAND", "NOR", "MAJ", "INH", "IMPLY")
# Those that tell their inputs apart. The others depend only on how many inputs are 1.
ASYMMETRIC_GATES = {kind for kind, (weights, _) in _FIXED_FANIN.items() if len(set(weights)) > 1}


@lru_cache(maxsize=1024)
def standard_gate(kind: str, fanin: int) -> Perceptron:
    """The perceptron of one of STANDARD_GATES."""
    if kind in _FIXED_FANIN:
        weights, threshold = _FIXED_FANIN[kind]
        if fanin != len(weights):
            hint = "Use ~x to invert each bit of a bus." if kind == "NOT" else "Give one bit for each input."
            raise CircuitError(f"{kind} takes {counted(len(weights), 'input')}, not {fanin}", hint=hint)
        return Perceptron.at_least(weights, threshold)
    if fanin == 0:
        raise CircuitError(f"{kind} has no inputs", hint=f"Give it some, as in {kind}(a, b).")
    weight, threshold = {
        "AND": (1, fanin),
        "OR": (1, 1),
        "NAND": (-1, 1 - fanin),
        "NOR": (-1, 0),
        "MAJ": (1, fanin // 2 + 1),
    }[kind]
    return Perceptron.at_least([weight] * fanin, threshold)


def constant_gate(value: int) -> Perceptron:
    """A perceptron with no inputs."""
    return Perceptron.at_least((), 1 - value)


@lru_cache(maxsize=4096)
def conjunction(inverted: tuple[bool, ...]) -> Perceptron:
    """AND of inputs, of which the marked ones are read inverted: a cube, or an AIG node."""
    return Perceptron.at_least([1] * len(inverted), len(inverted)).with_inverted(inverted)


@lru_cache(maxsize=4096)
def standard_kind(perceptron: Perceptron) -> str | None:
    """The name of the standard gate that has exactly these weights, if there is one."""
    fanin = len(perceptron.weights)
    for kind in STANDARD_GATES:
        fits = fanin == len(_FIXED_FANIN[kind][0]) if kind in _FIXED_FANIN else fanin > 0
        if fits and standard_gate(kind, fanin) == perceptron:
            return kind
    return None
