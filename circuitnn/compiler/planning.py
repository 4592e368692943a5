"""All that is decided about a network before its arrays are built."""

from typing import NamedTuple

import numpy as np

from circuitnn.compiler.layering import Spans, earliest_layers, spans
from circuitnn.compiler.ranges import EXACT_RANGE, FITS, size_of, within_range
from circuitnn.logic.inequality import Inequality, wire
from circuitnn.logic.literals import literal_of
from circuitnn.logic.netlist import Netlist
from circuitnn.model.activations import Activation
from circuitnn.model.network import Indices

# How a gate is spelt in neurons; see `assembly`. Only a plain one can be an output neuron.
PLAIN, INVERTED, PAIRED = range(3)


class Plan(NamedTuple):
    netlist: Netlist
    activation: Activation
    forms: Indices
    spans: Spans

    @classmethod
    def of(cls, netlist: Netlist, activation: Activation) -> Plan:
        """Every gate within range, and in the earliest layer that it can be."""
        netlist = within_range(netlist, FITS[activation])
        if activation == Activation.RELU:
            netlist = _with_buffers(netlist)
        forms = np.full(len(netlist.names), PLAIN)
        if activation == Activation.RELU:
            forms[netlist.input_count + 1 :] = [*map(_relu_form, netlist.gates.values())]
        return cls(netlist, activation, forms, spans(netlist, earliest_layers(netlist), forms == PLAIN))

    def placed(self, layers: Indices) -> Plan:
        return self._replace(spans=spans(self.netlist, layers, self.forms == PLAIN))

    @property
    def neuron_count(self) -> int:
        return sum(self.spans.sizes(len(self.netlist.outputs))[1:]) + int((self.forms == PAIRED).sum())


def _relu_form(gate: Inequality) -> int:
    if sum(gate.weights) <= gate.threshold:
        return PLAIN
    return INVERTED if gate.threshold <= 1 else PAIRED


def _with_buffers(netlist: Netlist) -> Netlist:
    """For ReLU: a gate that would leave the exact range by reading large pairs reads their bits instead."""
    if 2 * max(map(size_of, netlist.gates.values()), default=0) ** 2 < EXACT_RANGE // 2:
        return netlist
    # The most that a node's neurons add up to, with what an inverted one adds to a reader's bias.
    peaks = dict.fromkeys(range(netlist.input_count + 1), 1)
    buffers: dict[int, int] = {}

    def add(copy: Netlist, gate: Inequality, name: str) -> int:
        if sum(abs(weight) * peaks[source] for source, weight in gate.terms) >= EXACT_RANGE // 2:
            for source in sorted(gate.inputs):
                if peaks[source] > 1 and source not in buffers:
                    buffers[source] = copy.append(wire(literal_of(source)), copy.names[source])
            gate = gate.renamed({source: literal_of(buffers.get(source, source)) for source in gate.inputs})
        node = copy.append(gate, name)
        peaks[node] = (1, 2, 2 * (sum(gate.weights) - gate.threshold + 1))[_relu_form(gate)]
        return literal_of(node)

    return netlist.rewritten(add)
