"""A large network's neurons, layer by layer: which do nothing, their margins, and what they read most."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from math import inf
from statistics import median

from circuitnn.explainer.explanation import Explanation, LayerReport, NeuronReport
from circuitnn.language.printing import quote_name
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import is_inverted
from circuitnn.logic.netlist import Netlist

_STRONGEST = 5
# A summary is for more gates than this, with more inputs on average, at no greater depth.
_FEW_GATES, _FEW_INPUTS, _MOST_DEPTH = 20, 8, 16


def needs_summary(netlist: Netlist) -> bool:
    count, inputs = len(netlist.gates), sum(len(gate.inputs) for gate in netlist.gates.values())
    return count > _FEW_GATES and inputs > _FEW_INPUTS * count and netlist.depth <= _MOST_DEPTH


def summarised(
    found: Explanation, netlist: Netlist, labels: Sequence[Sequence[str]], margins: Mapping[str, float]
) -> Explanation:
    """`found` reports on each gate of the netlist. Without the `labels` of layers, a layer is a depth."""
    names = [*netlist.names[: netlist.input_count + 1], *(each.name for each in found.neurons)]
    layers, neurons = _layers(netlist, labels), []
    firsts: dict[Inequality, str] = {}
    for (node, gate), neuron in zip(netlist.gates.items(), found.neurons, strict=True):
        if labels and not neuron.mark and len(gate.inputs) > 1:
            if twin := firsts.get(gate.negated()):
                neuron = neuron._replace(mark="duplicate", duplicate_of=f"NOT({quote_name(twin)})")
            firsts.setdefault(gate, neuron.name)
        terms = zip(gate.inputs[:_STRONGEST], gate.literals, gate.weights, strict=False)
        strongest = {names[source]: -weight if is_inverted(x) else weight for source, x, weight in terms}
        margin = margins.get(netlist.names[node])
        margin = None if margin == inf else margin
        neurons.append(neuron._replace(layer=layers[node], margin=margin, strongest=strongest))
    by_layer = groupby(sorted(netlist.gates, key=layers.__getitem__), layers.__getitem__)
    reports = dict(zip(netlist.gates, neurons, strict=True))
    summaries = [
        _layer_report(layer, [(netlist.gates[x], reports[x]) for x in nodes]) for layer, nodes in by_layer
    ]
    return replace(found, neurons=tuple(neurons), layers=tuple(summaries))


def _layers(netlist: Netlist, labels: Sequence[Sequence[str]]) -> list[int]:
    """The layer of each node. The gates that pick a class belong to the last one."""
    if not labels:
        return netlist.levels
    known = {label: layer for layer, names in reversed([*enumerate(labels, 1)]) for label in names}
    layers = [0] * (netlist.input_count + 1)
    for node, gate in netlist.gates.items():
        following = 1 + max(map(layers.__getitem__, gate.inputs)) if gate.inputs else max(1, layers[-1])
        layers.append(known.get(netlist.names[node]) or min(following, len(labels)))
    return layers


def _layer_report(layer: int, members: Sequence[tuple[Inequality, NeuronReport]]) -> LayerReport:
    neurons = [neuron for _, neuron in members]
    margins = [each.margin for each in neurons if each.margin is not None]
    constant, duplicate, dead = (
        tuple(each.name for each in neurons if each.mark == mark)
        for mark in ("constant", "duplicate", "dead")
    )
    return LayerReport(
        layer,
        len(members),
        max(len(gate.inputs) for gate, _ in members),
        max(max(gate.weights, default=0) for gate, _ in members),
        constant,
        duplicate,
        dead,
        min(margins, default=None),
        median(margins) if margins else None,
    )
