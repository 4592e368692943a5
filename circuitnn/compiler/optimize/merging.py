"""Builds a netlist without repeats, in which gates take in their latest sources to stand a layer earlier."""

from collections.abc import Iterable, Sequence

from circuitnn.compiler.netlist import Netlist, Threshold, signed_gate, threshold_gate
from circuitnn.compiler.ranges import Fits, size_of
from circuitnn.logic.covers import as_cube
from circuitnn.logic.literals import FALSE, TRUE
from circuitnn.synthesis.cells import Cell
from circuitnn.synthesis.merging import substituted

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
        # Only one source can break ties, so ANDs and ORs go first.
        cell: Cell | None = _cell(gate)
        for source, inner in sorted(late, key=lambda pair: not as_cube(pair[1].perceptron)):
            if cell and source + 1 in cell.inputs:
                cell = substituted(cell, source + 1, _cell(inner))
        if cell is None:
            return None
        sources = [(literal >> 1) - 1 ^ -(literal & 1) for literal in cell.literals]
        merged = signed_gate([*zip(sources, cell.weights, strict=True)], cell.threshold)
        return merged if self._fits(len(merged.sources), size_of(merged)) else None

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


def _cell(gate: Threshold) -> Cell:
    return Cell.at_least(gate.weights, [2 * source + 2 for source in gate.sources], gate.threshold)
