"""Merges a gate into its readers by arithmetic on the weights, so at any fan-in and with no truth table."""

from collections.abc import Callable, Iterable

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import is_inverted
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.subset_sums import subset_sums
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.passes.weights import lighter

# Where no limit is given, gates still stop growing here, so that they stay easy to prove and to read.
WIDEST_GATE = 300
_HEAVIEST = 1 << 130
# Merging at every gate of a long chain would cost weights with the square of its length.
_WIDEST_EAGER_GATE = 128
# The sums that a gate can reach are listed only if its weights add up to at most this.
_LARGEST_LISTED_SUM = 1 << 14
_MOST_READERS = 4

Admit = Callable[[Inequality], bool]
_Merge = Callable[[Inequality, int, Inequality], Inequality | None]


def merge_into_readers(netlist: Netlist, rules: Rules) -> Netlist:
    """Remove each gate that all its readers can take in."""
    for node in list(netlist.gates):
        readers = sorted(netlist.readers[node])
        if node in netlist.drives or len(readers) > _MOST_READERS:
            continue
        gates = [_merged(rules, netlist.gates[reader], node, netlist.gates[node]) for reader in readers]
        before = sum(rules.price(netlist.gates[each]) for each in [node, *readers])
        if all(gates) and sum(map(rules.price, filter(None, gates))) <= before:
            for reader, gate in zip(readers, filter(None, gates), strict=True):
                netlist.rewire(reader, gate)
            netlist.prune([node])
    return netlist.rebuilt()


def add_merged(admit: Admit, netlist: Netlist, gate: Inequality, name: str) -> int:
    """`Netlist.add`, at the lowest level to which taking in its latest inputs brings the gate."""
    while len(gate.inputs) > 1 and (latest := _latest(netlist, gate)):
        if len(gate.inputs) + sum(len(netlist.gates[x].inputs) - 1 for x in latest) > _WIDEST_EAGER_GATE:
            break
        # Only one gate of any other kind can be taken in, as the tie-breaker, so ANDs and ORs go first.
        latest.sort(key=lambda node: (not (netlist.gates[node].is_and or netlist.gates[node].is_or), node))
        merged = _absorbing(netlist, gate, latest, substituted)
        if merged is None or not admit(merged):
            break
        gate = merged
    return netlist.add(gate, name)


def _latest(netlist: Netlist, gate: Inequality) -> list[int]:
    """The gates that it reads from the level just below its own."""
    level = netlist.level_of(gate) - 1
    return [source for source in gate.inputs if netlist.levels[source] == level] if level else []


def _absorbing(
    netlist: Netlist, gate: Inequality, sources: Iterable[int], merge: _Merge
) -> Inequality | None:
    merged: Inequality | None = gate
    for source in sources:
        if merged and source in merged.inputs:
            merged = merge(merged, source, netlist.gates[source])
    return merged


def _merged(rules: Rules, reader: Inequality, node: int, inner: Inequality) -> Inequality | None:
    """`substituted`, with the least weights and within the limits."""
    if len({*reader.inputs, *inner.inputs}) - 1 > min(rules.fanin, WIDEST_GATE):
        return None
    gate = substituted(reader, node, inner)
    if gate is None or max(gate.weights, default=0) > _HEAVIEST:
        return None
    gate = lighter(gate, rules)
    return gate if rules.admit(gate) else None


def substituted(reader: Inequality, node: int, inner: Inequality) -> Inequality | None:
    """The reader with the inputs of `inner`, the gate of `node`, in place of that node."""
    weights, literals, position = [*reader.weights], [*reader.literals], reader.inputs.index(node)
    weight, threshold = weights.pop(position), reader.threshold
    if is_inverted(literals.pop(position)):
        inner = inner.negated()
    literals += inner.literals
    count = len(inner.weights)
    if inner.is_or and weight >= threshold:
        # The OR is enough to fire the reader, and so is each of its inputs.
        return Inequality.at_least(weights + [weight] * count, literals, threshold)
    if (tie := _only_tie(weights, threshold - weight, threshold - 1)) is not None:
        # The inner gate decides at just one sum of the others. Scale those to outweigh it at any other sum.
        to_fire = inner.threshold if tie < sum(weights) else 1
        to_block = sum(inner.weights) + 1 - inner.threshold if tie else 1
        scale = max(to_fire, to_block)
        scaled = [scale * each for each in weights]
        return Inequality.at_least([*scaled, *inner.weights], literals, scale * tie + inner.threshold)
    if inner.is_and and sum(weights) < threshold:
        # The reader cannot fire without the AND, nor without any of its inputs.
        return Inequality.at_least(weights + [weight] * count, literals, threshold + weight * (count - 1))
    return None


def _only_tie(weights: list[int], low: int, high: int) -> int | None:
    """The one sum of some weights that lies between two bounds, if there is just one."""
    low, high = max(low, 0), min(high, sum(weights))
    if low == high:
        return low
    if sum(weights) > _LARGEST_LISTED_SUM:
        return None
    ties = subset_sums(weights) & (2 << high) - (1 << low)
    return ties.bit_length() - 1 if ties.bit_count() == 1 else None
