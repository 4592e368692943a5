"""All that is decided about a network before its arrays are built."""

from typing import NamedTuple

import numpy as np

from circuitnn.compiler.layering import Indices, Spans, earliest_layers, spans
from circuitnn.compiler.netlist import Netlist, Threshold, renumbered
from circuitnn.compiler.ranges import EXACT_RANGE, FITS, size_of, within_range
from circuitnn.model.activations import Activation

# How a gate is spelt in neurons; see `assembly`. Only a plain one can be an output neuron.
PLAIN, INVERTED, PAIRED = range(3)


class Plan(NamedTuple):
    netlist: Netlist
    activation: Activation
    forms: Indices
    spans: Spans

    @classmethod
    def of(cls, netlist: Netlist, activation: Activation) -> "Plan":
        """Every gate within range, and in the earliest layer that it can be."""
        netlist = within_range(netlist, FITS[activation])
        if activation == Activation.RELU:
            netlist = _with_buffers(netlist)
        forms = np.full(len(netlist.names), PLAIN)
        if activation == Activation.RELU:
            forms[netlist.input_count :] = [_relu_form(gate) for gate in netlist.gates]
        return cls(netlist, activation, forms, spans(netlist, earliest_layers(netlist), forms == PLAIN))

    def placed(self, layers: Indices) -> "Plan":
        return self._replace(spans=spans(self.netlist, layers, self.forms == PLAIN))

    @property
    def neuron_count(self) -> int:
        return sum(self.spans.sizes(len(self.netlist.drivers))[1:]) + int((self.forms == PAIRED).sum())


def _relu_form(gate: Threshold) -> int:
    if gate.highest <= gate.threshold:
        return PLAIN
    return INVERTED if gate.lowest >= gate.threshold - 1 else PAIRED


def _with_buffers(netlist: Netlist) -> Netlist:
    """For ReLU: a gate that would leave the exact range by reading large pairs reads their bits instead."""
    if 2 * max(map(size_of, netlist.gates), default=0) ** 2 < EXACT_RANGE // 2:
        return netlist
    buffered = netlist.blank()
    numbers = list(range(netlist.input_count))
    # The most that a signal's neurons add up to, with what an inverted one adds to a reader's bias.
    peaks = [1] * netlist.input_count
    buffers: dict[int, int] = {}
    for signal, gate in netlist.numbered():
        read = {source: numbers[source] for source in gate.sources}
        if sum(abs(weight) * peaks[source] for source, weight in gate.terms) >= EXACT_RANGE // 2:
            for source in (source for source in gate.sources if peaks[source] > 1):
                if source not in buffers:
                    bit = Threshold((numbers[source],), (1,), 1)
                    buffers[source] = buffered.add(netlist.names[source], bit)
                read[source] = buffers[source]
        numbers.append(buffered.add(netlist.names[signal], renumbered(gate, read)))
        peaks.append((1, 2, 2 * (gate.highest - gate.threshold + 1))[_relu_form(gate)])
    buffered.drivers = [numbers[driver] for driver in netlist.drivers]
    return buffered
