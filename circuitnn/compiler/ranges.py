"""Keeps every gate within what float32 computes without error, by reducing or decomposing it."""

from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import TypeAlias

from circuitnn.compiler.netlist import Netlist, Threshold, perceptron_gate, renumbered, signed_gate
from circuitnn.model.activations import Activation
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports, bit_names

# float32 holds every integer up to this.
EXACT_RANGE = 1 << 24

# Whether a neuron may have this fan-in and this Σ|w| + |b|.
Fits: TypeAlias = Callable[[int, int], bool]
FITS: dict[Activation, Fits] = {
    # The bias ends in a half, which takes one more binary digit.
    Activation.STEP: lambda fanin, size: size < EXACT_RANGE // 2,
    # The next layer subtracts two neurons that may both be this large.
    Activation.RELU: lambda fanin, size: size < EXACT_RANGE // 4,
    # Inputs are only near 0 and 1, so each weight and each addition brings an error of its own.
    Activation.SIGMOID: lambda fanin, size: size < 1 << 15 and (fanin + 4) * size < 1 << 21,
}

_SEARCHED_FANIN = 10
_COUNTED_AT_ONCE = 255

# (literal, weight). A literal is a signal, or ~signal for its inverse; weights are positive.
_Terms: TypeAlias = list[tuple[int, int]]


def size_of(gate: Threshold) -> int:
    """Σ|w| + |b| of the gate, with the whole bias 1 - threshold."""
    return sum(map(abs, gate.weights)) + abs(1 - gate.threshold)


def within_range(netlist: Netlist, fits: Fits) -> Netlist:
    """The same signals under the same names, from gates that all fit."""
    if all(fits(len(gate.sources), size_of(gate)) for gate in netlist.gates):
        return netlist
    fitted = netlist.blank()
    numbers = list(range(netlist.input_count))
    for signal, original in netlist.numbered():
        gate, name = renumbered(original, numbers), netlist.names[signal]
        if not fits(len(gate.sources), size_of(gate)):
            if len(gate.sources) <= _SEARCHED_FANIN:
                gate = perceptron_gate(least_weights(gate.perceptron), gate.sources)
            else:
                gate = _Decomposition(fitted, name, fits).of(gate)
        numbers.append(fitted.add(name, gate))
    fitted.drivers = [numbers[driver] for driver in netlist.drivers]
    return fitted


@lru_cache(maxsize=1024)
def least_weights(perceptron: Perceptron) -> Perceptron:
    """The same function of a few inputs, checked on every row, with the smallest integer weights."""
    from circuitnn.synthesis.separability import separate

    rows = Ports(bit_names("x", len(perceptron.weights))).counting_rows()
    found = separate(rows, [perceptron.fires(row) for row in rows.tolist()])
    assert isinstance(found, Perceptron)
    return found


class _Decomposition:
    """Long addition. Only the carry out of the weights' lowest digits matters, and a few gates give it."""

    def __init__(self, netlist: Netlist, name: str, fits: Fits) -> None:
        self._netlist = netlist
        self._name = name
        self._fits = fits
        self._first = len(netlist.names)

    def of(self, gate: Threshold) -> Threshold:
        terms = [(source, weight) if weight > 0 else (~source, -weight) for source, weight in gate.terms]
        threshold = gate.threshold - gate.lowest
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
        return signed_gate(terms, threshold)

    def _has_room(self, terms: _Terms, base: int) -> bool:
        """Carries can triple a gate's weights, and its bias can be as large again."""
        return self._fits(len(terms) + 24, (6 if base else 2) * (sum(weight for _, weight in terms) + base))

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
        """(Σ terms + offset) // base in binary. Each bit's gate takes away what the higher ones found."""
        largest = (sum(weight for _, weight in terms) + offset) // base
        bits: _Terms = []
        for place in reversed(range(largest.bit_length())):
            found = [(signal, -worth * base) for signal, worth in bits]
            gate = signed_gate([*terms, *found], (base << place) - offset)
            name = f"{self._name}.carry{len(self._netlist.names) - self._first}"
            bits.append((self._netlist.add(name, gate), 1 << place))
        return bits


def _low_digits(terms: _Terms, base: int) -> _Terms:
    return [(literal, weight % base) for literal, weight in terms if weight % base]
