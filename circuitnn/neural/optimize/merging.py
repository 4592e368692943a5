"""Builds a netlist without repeats, in which gates take in their latest sources to stand a layer earlier."""

from collections.abc import Iterable, Sequence
from math import gcd

from circuitnn.logic.covers import as_cube
from circuitnn.logic.graph import FALSE, TRUE
from circuitnn.model.perceptron import Perceptron
from circuitnn.neural.netlist import Netlist, Threshold, signed_gate, threshold_gate
from circuitnn.neural.ranges import Fits, size_of

# Long chains would otherwise cost weights with the square of their length.
_MOST_FANIN = 128


class Merger:
    """Literals are as in `logic.graph`, where signal s is node s + 1.

    A merged gate must satisfy `fits`. Without that, gates are kept as they are.
    """

    def __init__(self, like: Netlist, fits: Fits | None) -> None:
        self._netlist = like.blank()
        self._fits = fits
        self._layers = [0] * like.input_count
        self._known: dict[Threshold, int] = {}

    @property
    def inputs(self) -> range:
        return range(2, 2 * self._netlist.input_count + 2, 2)

    def at_least(self, name: str, terms: Iterable[tuple[int, int]], threshold: int) -> int:
        """The literal of Σ weight * literal >= threshold, from (literal, weight) pairs."""
        upright = []
        for literal, weight in terms:
            if literal & 1:
                threshold, weight = threshold - weight, -weight
            if literal > TRUE:
                upright.append(((literal >> 1) - 1, weight))
        gate = threshold_gate(upright, threshold)
        if len(gate.sources) == 1:
            return 2 * gate.sources[0] + 2 + (gate.weights[0] < 0)
        if not gate.sources:
            return FALSE if gate.threshold else TRUE
        if gate in self._known:
            return self._known[gate]
        if (opposite := gate.negated()) in self._known:
            return self._known[opposite] ^ 1
        if merged := self._earlier(gate):
            literal = self.at_least(name, _literal_terms(merged), merged.threshold)
        else:
            literal = 2 * self._netlist.add(name, gate) + 2
            self._layers.append(1 + max(map(self._layers.__getitem__, gate.sources)))
        self._known[gate] = literal
        return literal

    def include(self, netlist: Netlist) -> list[int]:
        """Add a netlist with the same inputs. Gives the literals of its outputs."""
        literals = list(self.inputs)
        for signal, gate in netlist.numbered():
            terms = [(literals[source], weight) for source, weight in gate.terms]
            literals.append(self.at_least(netlist.names[signal], terms, gate.threshold))
        return [literals[driver] for driver in netlist.drivers]

    def _earlier(self, gate: Threshold) -> Threshold | None:
        """The same function without any of the sources from the latest layer, if one gate can do that."""
        latest = max(map(self._layers.__getitem__, gate.sources))
        if self._fits is None or latest == 0:
            return None
        late = [
            (source, self._netlist.gate(source)) for source in gate.sources if self._layers[source] == latest
        ]
        if sum(len(inner.sources) - 1 for _, inner in late) + len(gate.sources) > _MOST_FANIN:
            return None
        # Only one source can break ties, so it comes last.
        others = []
        for source, inner in late:
            if widened := _with_cube(gate, source, inner):
                gate = widened
            else:
                others.append((source, inner))
        if len(others) > 1:
            return None
        merged = _with_tie_breaker(gate, *others[0]) if others else gate
        return merged if merged and self._fits(len(merged.sources), size_of(merged)) else None

    def finished(self, outputs: Sequence[int], names: Sequence[str]) -> Netlist:
        """The gates that these literals need. A gate that is wanted inverted is turned around."""
        netlist, final = self._netlist, self._netlist.blank()
        netlist.drivers = [(output >> 1) - 1 for output in outputs if output > TRUE]
        output_names = dict(zip(outputs, names, strict=True))
        # For each literal that has a neuron, its signal in the final netlist.
        placed = {2 * signal + 2: signal for signal in range(netlist.input_count)}
        gates = {FALSE: Threshold((), (), 1)} | {
            literal: Threshold((at,), (1,), 1) for literal, at in placed.items()
        }
        for signal in netlist.cone():
            gate, literal = netlist.gate(signal), 2 * signal + 2
            terms = [
                (placed[at], weight) if at in placed else (~placed[at ^ 1], weight)
                for at, weight in _literal_terms(gate)
            ]
            gates[literal] = gate = signed_gate(terms, gate.threshold)
            if literal ^ 1 in output_names and literal not in output_names:
                literal, gate = literal ^ 1, gate.negated()
            placed[literal] = final.add(output_names.get(literal, netlist.names[signal]), gate)
        for output in outputs:
            if output not in placed:
                gate = gates[output & ~1]
                placed[output] = final.add(output_names[output], gate.negated() if output & 1 else gate)
        final.drivers = [placed[output] for output in outputs]
        return final


def rebuilt(netlist: Netlist, output_names: Sequence[str], fits: Fits | None) -> Netlist:
    """Without constant, repeated, one-input and unneeded gates; and merged, if given `fits`."""
    merger = Merger(netlist, fits)
    return merger.finished(merger.include(netlist), output_names)


def _literal_terms(gate: Threshold) -> list[tuple[int, int]]:
    return [(2 * source + 2, weight) for source, weight in gate.terms]


def _with_cube(gate: Threshold, source: int, inner: Threshold) -> Threshold | None:
    """An AND that the gate cannot do without, or an OR that is enough alone, gives way to its inputs."""
    cube = as_cube(Perceptron(inner.weights, 1 - inner.threshold))
    if cube is None or source not in gate.sources:
        return None if source in gate.sources else gate
    inverted, is_or = cube
    rest = dict(gate.terms)
    weight = rest.pop(source)
    # The gate or its opposite is `weight * cube + rest >= threshold`, with a positive weight.
    threshold = gate.threshold - weight * is_or
    weight = -weight if is_or else weight
    sign = 1 if weight > 0 else -1
    weight, threshold = sign * weight, threshold if sign > 0 else 1 - threshold
    if sum(max(0, sign * each) for each in rest.values()) >= threshold:
        return None
    terms = [(at, sign * each) for at, each in rest.items()]
    terms += [(at, -weight if flip else weight) for at, flip in zip(inner.sources, inverted, strict=True)]
    merged = threshold_gate(terms, threshold + weight * (inverted.count(0) - 1))
    return merged if sign > 0 else merged.negated()


def _with_tie_breaker(gate: Threshold, source: int, inner: Threshold) -> Threshold | None:
    """A source that weighs no more than one step of the others decides at only one value of their sum.

    Scaled up enough, they still outweigh its inputs everywhere else. That is how a carry takes in the
    carry before it.
    """
    rest = dict(gate.terms)
    weight, threshold = rest.pop(source, 0), gate.threshold
    if weight < 0:
        weight, threshold, inner = -weight, threshold - weight, inner.negated()
    step = gcd(*rest.values()) or weight or 1
    if weight > step:
        return None
    # In steps, the others must reach `enough` alone, or `tie` with the source.
    enough, tie = -(-threshold // step), -(-(threshold - weight) // step)
    others = Threshold(tuple(rest), tuple([each // step for each in rest.values()]), enough)
    if tie == enough:
        return threshold_gate(others.terms, enough)
    scale = max(
        inner.threshold - inner.lowest if others.highest > tie else 1,
        inner.highest - inner.threshold + 1 if others.lowest < tie else 1,
    )
    terms = [*((at, scale * each) for at, each in others.terms), *inner.terms]
    return threshold_gate(terms, scale * tie + inner.threshold)
