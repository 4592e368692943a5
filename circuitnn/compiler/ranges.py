"""Keeps every gate within what float32 computes without error, by reducing or decomposing it."""

from collections.abc import Callable
from itertools import groupby
from operator import itemgetter

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import FALSE, literal_of
from circuitnn.logic.netlist import Netlist
from circuitnn.model.activations import Activation

# float32 holds every integer up to this.
EXACT_RANGE = 1 << 24

# Whether a neuron may have this fan-in, and these totals of its positive and negative weights and bias.
type Fits = Callable[[int, int, int], bool]
FITS: dict[Activation, Fits] = {
    # Every partial sum lies between the totals. The bias ends in a half, which takes one more binary digit.
    Activation.STEP: lambda fanin, plus, minus: max(plus, minus) < EXACT_RANGE // 2,
    # The next layer subtracts two neurons that may both be this large.
    Activation.RELU: lambda fanin, plus, minus: plus + minus < EXACT_RANGE // 4,
    # Inputs are only near 0 and 1, so each weight and each addition brings an error of its own.
    Activation.SIGMOID: lambda fanin, plus, minus: (
        plus + minus < 1 << 15 and (fanin + 4) * (plus + minus) < 1 << 21
    ),
}

_SEARCHED_FANIN = 10
_COUNTED_AT_ONCE = 255

# (literal, weight) pairs. Weights are positive.
type _Terms = list[tuple[int, int]]


def size_of(gate: Inequality) -> int:
    """Σ|w| + |b| of the gate, with the whole bias 1 - threshold."""
    return sum(gate.weights) + abs(1 - gate.signed_threshold)


def gate_fits(fits: Fits, gate: Inequality) -> bool:
    total = sum(gate.weights)
    # The bias is at most the total, and 1. That bound is quicker to check, and nearly always enough.
    if fits(len(gate.inputs), 2 * total + 1, 0):
        return True
    minus, bias = gate.threshold - gate.signed_threshold, 1 - gate.signed_threshold
    return fits(len(gate.inputs), total - minus + max(bias, 0), minus + max(-bias, 0))


def within_range(netlist: Netlist, fits: Fits) -> Netlist:
    """The same signals under the same names, from gates that all fit."""
    if all(gate_fits(fits, gate) for gate in netlist.gates.values()):
        return netlist
    from circuitnn.synthesis.identification import least_weights

    def add(copy: Netlist, gate: Inequality, name: str) -> int:
        if not gate_fits(fits, gate):
            is_narrow = len(gate.inputs) <= _SEARCHED_FANIN
            gate = least_weights(gate) if is_narrow else _Decomposition(copy, name, fits).of(gate)
        return literal_of(copy.append(gate, name))

    return netlist.rewritten(add)


class _Decomposition:
    """Long addition. Only the carry out of the weights' lowest digits matters, and a few gates give it."""

    def __init__(self, netlist: Netlist, name: str, fits: Fits) -> None:
        self._netlist = netlist
        self._name = name
        self._fits = fits
        self._first = len(netlist.names)

    def of(self, gate: Inequality) -> Inequality:
        terms, threshold = sorted(zip(gate.literals, gate.weights, strict=True)), gate.threshold
        while not self._has_room(terms, 0):
            base = 1 << 23
            while base > 2 and not self._has_room(_low_digits(terms, base), base):
                base //= 2
            low = _low_digits(terms, base)
            while not self._has_room(low, base):
                low = self._counted(low)
            # This much more makes the threshold a whole number of carries.
            offset = -threshold % base
            high = [(literal, weight // base) for literal, weight in terms if weight >= base]
            terms, threshold = high + self._quotient(low, offset, base), (threshold + offset) // base
        return Inequality.at_least([weight for _, weight in terms], [x for x, _ in terms], threshold)

    def _has_room(self, terms: _Terms, base: int) -> bool:
        """Carries can triple a gate's weights. With the bias, neither sign's total passes their sum."""
        total = (3 if base else 1) * (sum(weight for _, weight in terms) + base)
        return self._fits(len(terms) + 24, total, total)

    def _counted(self, terms: _Terms) -> _Terms:
        """The same sum in fewer terms: literals of equal weight are counted in binary."""
        shorter = []
        for weight, group in groupby(sorted(terms, key=itemgetter(1)), itemgetter(1)):
            ones = [(literal, 1) for literal, _ in group]
            for start in range(0, len(ones), _COUNTED_AT_ONCE):
                count = self._quotient(ones[start : start + _COUNTED_AT_ONCE], 0, 1)
                shorter += [(literal, weight * worth) for literal, worth in count]
        return shorter

    def _quotient(self, terms: _Terms, offset: int, base: int) -> _Terms:
        """(Σ terms + offset) // base in binary."""
        from circuitnn.synthesis.weighted_sums import binary_digits

        digits = binary_digits([weight for _, weight in terms], offset, base)
        known = [FALSE, *(literal for literal, _ in terms)]
        for gate in digits:
            name = f"{self._name}.carry{len(self._netlist.names) - self._first}"
            known.append(literal_of(self._netlist.append(gate.renamed(known), name)))
        return [(known[-1 - place], 1 << place) for place in reversed(range(len(digits)))]


def _low_digits(terms: _Terms, base: int) -> _Terms:
    return [(literal, weight % base) for literal, weight in terms if weight % base]
