"""The named gates that are one perceptron each: weights of ±1 and a half-integer bias."""

from functools import lru_cache
from itertools import accumulate

from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.perceptron import Perceptron

_FIXED_FANIN = {"NOT": ((-1,), 0), "BUF": ((1,), 1), "INH": ((1, -1), 1), "IMPLY": ((-1, 1), 0)}
STANDARD_GATES = ("NOT", "BUF", "AND", "OR", "NAND", "NOR", "MAJ", "INH", "IMPLY")
CONSTANT_KIND = "a constant"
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


@lru_cache(maxsize=4096)
def equivalent_kinds(perceptron: Perceptron) -> tuple[str, ...]:
    """The standard gates with this function, whatever its weights.

    Each is "at least k of m inputs", some of them inverted. The m heaviest inputs are tried.
    """
    weights, threshold = perceptron.integer_form()
    weights = tuple(sorted(weights, key=abs, reverse=True))
    # From here on, an input with a negative weight is read inverted.
    threshold -= sum(weight for weight in weights if weight < 0)
    sums = [0, *accumulate(map(abs, weights))]
    if not 0 < threshold <= sums[-1]:
        return (CONSTANT_KIND,)
    for m, inverted in enumerate(accumulate(int(weight < 0) for weight in weights), 1):
        for k in {1, m // 2 + 1, m}:
            # The lightest k of them fire it, and the heaviest k - 1 do not, even with all further inputs.
            if sums[m] - sums[m - k] >= threshold > sums[k - 1] + sums[-1] - sums[m]:
                matches = {
                    "NOT": m == inverted == 1,
                    "BUF": m == 1 and not inverted,
                    "AND": k == m and not inverted,
                    "OR": k == 1 and not inverted,
                    "NAND": k == 1 and inverted == m,
                    "NOR": k == inverted == m,
                    "MAJ": k == m // 2 + 1 and not inverted,
                    "INH": (k, m, inverted) == (2, 2, 1),
                    "IMPLY": (k, m, inverted) == (1, 2, 1),
                }
                return tuple(kind for kind in STANDARD_GATES if matches[kind])
    return ()
