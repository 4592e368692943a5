"""Puts each gate in the layer that needs the fewest pass-throughs, without adding to the depth.

A signal costs a neuron in every layer from its own to its last reader's. That is a linear cost under
constraints on differences, so the best set of gates to move together is a minimum cut, and a
placement that no such move improves is the best there is.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph, csr_array

from circuitnn.compiler.layering import Wiring
from circuitnn.compiler.planning import PLAIN, Plan
from circuitnn.model.network import Indices

# Each minimum cut costs the number of constraints. Past this total, the best placement so far is kept.
_MOST_WORK = 12_000_000


class _Constraints(NamedTuple):
    """value[later] - value[earlier] >= gap"""

    earlier: Indices
    later: Indices
    gaps: Indices


def latest_layers(plan: Plan) -> Indices:
    """Each gate as late as its readers allow."""
    netlist, depth = plan.netlist, plan.spans.depth
    layers = [depth - 1] * len(netlist.names)
    for driver in netlist.drivers:
        layers[driver] = depth - int(plan.forms[driver] != PLAIN)
    for node, gate in reversed(netlist.gates.items()):
        for source in gate.inputs:
            layers[source] = min(layers[source], layers[node] - 1)
    layers[: netlist.input_count + 1] = [0] * (netlist.input_count + 1)
    return np.array(layers, np.intp)


def best_layers(plan: Plan) -> Indices:
    """Improves on the plan's own layers."""
    netlist, layers, latest = plan.netlist, plan.spans.first, latest_layers(plan)
    count, wiring = len(netlist.names), Wiring.of(netlist)
    # The variables are each signal's layer, then the layer of its last reader, then the origin.
    zero = 2 * count
    values = np.r_[layers, layers, 0]
    np.maximum.at(values, count + wiring.sources, layers[wiring.readers])
    signals, zeros = np.arange(count), np.full(count, zero)
    costs = np.r_[np.full(count, -1), np.ones(count, np.intp), 0]
    costs[count + np.setdiff1d(signals, np.setdiff1d(wiring.sources, netlist.drivers))] = 0
    costs[zero] = -costs.sum()
    constraints = _Constraints(
        np.r_[wiring.sources, wiring.readers, zeros, signals],
        np.r_[wiring.readers, count + wiring.sources, signals, zeros],
        np.r_[np.ones_like(wiring.sources), np.zeros_like(wiring.sources), np.minimum(latest, 1), -latest],
    )
    # Gates move by many layers at first, then by fewer. A move only lowers variables, so to raise some
    # it lowers all the rest, the origin included.
    stride = 1 << int(latest.max(initial=0) // 8).bit_length()
    for _ in range(max(8, _MOST_WORK // max(1, len(constraints.gaps)))):
        moved = _best_move(values, costs, constraints, stride)
        values[moved] -= stride
        if not len(moved) and not (stride := stride // 2):
            break
    best: Indices = values[:count] - values[zero]
    return best


def _best_move(values: Indices, costs: Indices, constraints: _Constraints, stride: int) -> Indices:
    """The fewest variables whose lowering by `stride` saves the most. Each drags those that it would hit."""
    earlier, later, gaps = constraints
    tight = values[later] - values[earlier] - gaps < stride
    source, sink = len(values), len(values) + 1
    gaining, losing = np.flatnonzero(costs > 0), np.flatnonzero(costs < 0)
    tails = np.r_[later[tight], np.full(len(gaining), source), losing].astype(np.int32)
    heads = np.r_[earlier[tight], gaining, np.full(len(losing), sink)].astype(np.int32)
    capacities = np.r_[np.full(tight.sum(), len(values)), costs[gaining], -costs[losing]].astype(np.int32)
    graph = csr_array((capacities, (tails, heads)), shape=(sink + 1, sink + 1))
    residual = graph - csgraph.maximum_flow(graph, source, sink).flow
    reached: Indices = csgraph.breadth_first_order(residual > 0, source, return_predecessors=False)
    return reached[1:]
