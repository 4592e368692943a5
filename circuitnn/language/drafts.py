"""The gates of one definition, held unnamed until it is known which of them carry the user's names."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from circuitnn.model import limits
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.deadline import count_work, in_time
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.standard_gates import standard_gate


class Bit(NamedTuple):
    """A signal's name, a draft's number, or None for the constant 0; perhaps read inverted."""

    source: str | int | None
    inverted: bool = False

    def __invert__(self) -> Bit:
        return Bit(self.source, not self.inverted)


ZERO = Bit(None)
ONE = ~ZERO


class _Draft(NamedTuple):
    label: str
    sources: tuple[str | int, ...]
    perceptron: Perceptron


class Drafts:
    def __init__(self, builder: CircuitBuilder, stem: str, line: int) -> None:
        self.stem = stem
        self.line = line
        self._builder = builder
        self._drafts: list[_Draft] = []
        self._names: dict[int, str] = {}
        self._wires: list[tuple[str, Bit]] = []

    def expect(self, gates: int) -> None:
        """Refuse now if this many more gates would pass the limit."""
        limits.check_gate_count(len(self._builder.gates) + len(self._drafts) + gates)

    def gate(self, label: str, bits: Sequence[Bit], perceptron: Perceptron) -> Bit:
        """One gate. Inversions go into its weights, and constants into its bias."""
        count_work(len(bits))
        if any(bit.inverted for bit in bits):
            perceptron = perceptron.with_inverted([bit.inverted for bit in bits])
        sources = tuple([bit.source for bit in bits if bit.source is not None])
        if len(sources) < len(bits):
            perceptron = perceptron.with_constants([0 if bit.source is None else None for bit in bits])
        if not sources:
            return ONE if perceptron.bias > 0 else ZERO
        self._drafts.append(_Draft(label, sources, perceptron))
        return Bit(len(self._drafts) - 1)

    def standard(self, kind: str, bits: Sequence[Bit]) -> Bit:
        return self.gate(kind.lower(), bits, standard_gate(kind, len(bits)))

    def at_least(self, label: str, terms: Iterable[tuple[int, Bit]], threshold: int) -> Bit:
        """Whether Σ weight * bit >= threshold. No gate is spent on a constant or a single signal."""
        weights, constant = signal_weights(terms)
        weights = {bit: weight for bit, weight in weights.items() if weight}
        count_work(1 + len(weights))
        threshold -= constant
        if threshold <= sum(weight for weight in weights.values() if weight < 0):
            return ONE
        if threshold > sum(weight for weight in weights.values() if weight > 0):
            return ZERO
        if len(weights) == 1:
            [(bit, weight)] = weights.items()
            return bit if weight > 0 else ~bit
        return self.gate(label, list(weights), Perceptron.at_least(weights.values(), threshold))

    def all_of(self, bits: Sequence[Bit]) -> Bit:
        return self.at_least("and", [(1, bit) for bit in bits], len(bits))

    def any_of(self, bits: Sequence[Bit]) -> Bit:
        return self.at_least("or", [(1, bit) for bit in bits], 1)

    def parity(self, bits: Sequence[Bit]) -> Bit:
        """A balanced tree of the textbook XOR, AND(NAND, OR)."""
        layer = [bit for bit in bits if bit.source is not None] or [ZERO]
        self.expect(3 * (len(layer) - 1))
        while len(layer) > 1:
            pairs = zip(layer[::2], layer[1::2], strict=False)
            halves = [[self.standard("NAND", pair), self.standard("OR", pair)] for pair in pairs]
            layer = [self.standard("AND", both) for both in halves] + layer[2 * len(halves) :]
        return ~layer[0] if bits.count(ONE) % 2 else layer[0]

    def choose(self, condition: Bit, then: Bit, otherwise: Bit) -> Bit:
        if then == otherwise:
            return then
        if condition.source is None:
            return then if condition == ONE else otherwise
        if otherwise.source is None:
            return self.any_of([~condition, then]) if otherwise == ONE else self.all_of([condition, then])
        chosen = self.all_of([condition, then])
        return self.at_least("mux", [(2, chosen), (1, otherwise), (-1, condition)], 1)

    def full_adder(self, a: Bit, b: Bit, c: Bit) -> tuple[Bit, Bit]:
        """The sum and the carry, in two gates: the sum is a + b + c - 2*carry >= 1."""
        terms = [(1, a), (1, b), (1, c)]
        carry = self.at_least("carry", terms, 2)
        return self.at_least("sum", [*terms, (-2, carry)], 1), carry

    def name(self, name: str, bit: Bit) -> None:
        """Define a signal. If the bit is a draft with no name yet, that gate takes this one."""
        bit = self._uninverted(bit)
        if isinstance(bit.source, int) and bit.source not in self._names:
            self._names[bit.source] = name
        else:
            self._wires.append((name, bit))

    def connect(self, name: str, bit: Bit) -> None:
        """Define a signal as a wire only."""
        self._wires.append((name, self._uninverted(bit)))

    def commit(self) -> None:
        """Add the gates and wires to the circuit, with fresh names for those still unnamed."""
        names: list[str] = []
        for number, (label, sources, perceptron) in enumerate(in_time(self._drafts)):
            signals = [source if isinstance(source, str) else names[source] for source in sources]
            if number in self._names:
                self._builder.add_gate(self._names[number], signals, perceptron, self.line)
                names.append(self._names[number])
            else:
                names.append(self._builder.add_helper(f"{self.stem}.{label}", signals, perceptron, self.line))
        for name, (source, inverted) in in_time(self._wires):
            signal = names[source] if isinstance(source, int) else source
            self._builder.add_wire(name, int(inverted) if signal is None else signal, self.line)

    def _uninverted(self, bit: Bit) -> Bit:
        if not bit.inverted or bit.source is None:
            return bit
        if isinstance(bit.source, str):
            return self.standard("NOT", [~bit])
        label, sources, perceptron = self._drafts[bit.source]
        return self.gate(f"n{label}", [Bit(source) for source in sources], perceptron.negated())


def signal_weights(terms: Iterable[tuple[int, Bit]]) -> tuple[dict[Bit, int], int]:
    """A weighted sum of bits, as one weight for each uninverted signal and a constant."""
    weights: dict[Bit, int] = {}
    constant = 0
    for weight, bit in terms:
        if bit.inverted:
            constant += weight
            weight, bit = -weight, ~bit
        if bit.source is not None:
            weights[bit] = weights.get(bit, 0) + weight
    return weights, constant
