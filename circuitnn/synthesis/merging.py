"""Merges a gate into its readers by arithmetic on the weights, so at any fan-in and with no truth table."""

from functools import lru_cache

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.perceptron import Perceptron
from circuitnn.prove.prover import prove_zero
from circuitnn.synthesis.cells import Cell, Rules
from circuitnn.synthesis.identification import lightest
from circuitnn.synthesis.netlist import Netlist

# Where no limit is given, gates still stop growing here, so that they stay easy to prove and to read.
WIDEST_GATE = 300
_HEAVIEST = 1 << 130
_LARGEST_LISTED_SUM = 1 << 14
_MOST_READERS = 4
_PROOF_SECONDS = 10


def merge_into_readers(netlist: Netlist, rules: Rules) -> Netlist:
    """Remove each gate that all its readers can take in."""
    for node in list(netlist.cells):
        readers = sorted(netlist.readers[node])
        if node in netlist.drives or len(readers) > _MOST_READERS:
            continue
        cells = [merged(netlist.cells[reader], node, netlist.cells[node], rules) for reader in readers]
        before = sum(rules.price(netlist.cells[each]) for each in [node, *readers])
        if all(cells) and sum(map(rules.price, filter(None, cells))) <= before:
            for reader, cell in zip(readers, filter(None, cells), strict=True):
                netlist.rewire(reader, cell)
            netlist.prune([node])
    return netlist.rebuilt()


def merge_latest(netlist: Netlist, rules: Rules) -> Netlist:
    """Lower each gate by a level if it can take in all its latest inputs, which stay for other readers."""
    for node in list(netlist.cells):
        cell: Cell | None = netlist.cells[node]
        level = netlist.level_of(netlist.cells[node]) - 1
        for source in netlist.cells[node].inputs:
            if cell and source in cell.inputs and level and netlist.levels[source] == level:
                cell = merged(cell, source, netlist.cells[source], rules)
        if cell:
            netlist.rewire(node, cell)
        netlist.levels[node] = netlist.level_of(netlist.cells[node])
    return netlist.rebuilt()


def merged(reader: Cell, node: int, inner: Cell, rules: Rules) -> Cell | None:
    """`substituted`, with the least weights and within the limits."""
    if len({*reader.inputs, *inner.inputs}) - 1 > min(rules.fanin, WIDEST_GATE):
        return None
    cell = substituted(reader, node, inner)
    if cell is None or max(cell.weights, default=0) > _HEAVIEST:
        return None
    cell = lightest(cell, rules)
    return cell if rules.admit(cell) else None


def substituted(reader: Cell, node: int, inner: Cell) -> Cell | None:
    """The reader with the inputs of `inner`, the cell of `node`, in place of that node."""
    position = reader.inputs.index(node)
    if reader.literals[position] & 1:
        inner = inner.negated()
    shape = _merged_shape(reader.weights, reader.threshold, position, inner.weights, inner.threshold)
    return shape and shape.renamed([FALSE, *reader.literals, *inner.literals])


@lru_cache(maxsize=1 << 14)
def _merged_shape(
    weights: tuple[int, ...],
    threshold: int,
    position: int,
    inner_weights: tuple[int, ...],
    inner_threshold: int,
) -> Cell | None:
    """Over the reader's inputs and then the inner cell's. It is proved, so it holds wherever it is used."""
    logic = Logic(len(weights) + len(inner_weights))
    ours, theirs = [*logic.inputs[: len(weights)]], logic.inputs[len(weights) :]
    reader, inner = (
        Cell.at_least(weights, ours, threshold),
        Cell.at_least(inner_weights, theirs, inner_threshold),
    )
    node = position + 1
    if node not in reader.inputs:
        return None
    cell = _merged_or(reader, node, inner) or _merged_tie_break(reader, node, inner)
    if cell is None and (dual := _merged_or(reader.negated(), node, inner.negated())):
        cell = dual.negated()
    if cell is None:
        return None
    ours[position] = lower_perceptron(logic, inner.perceptron, inner.literals)
    before = lower_perceptron(logic, Perceptron.at_least(weights, threshold), ours)
    wrong = logic.xor(before, lower_perceptron(logic, cell.perceptron, cell.literals))
    return cell if prove_zero(logic, [wrong], timeout=_PROOF_SECONDS).proved else None


def _without(cell: Cell, node: int) -> tuple[int, list[int], list[int]]:
    """The weight of one input, and the weights and literals of the others."""
    weights, literals, index = [*cell.weights], [*cell.literals], cell.inputs.index(node)
    del literals[index]
    return weights.pop(index), weights, literals


def _merged_or(reader: Cell, node: int, inner: Cell) -> Cell | None:
    """If an OR is enough by itself to fire the reader, so is each of its inputs."""
    weight, weights, literals = _without(reader, node)
    if weight < reader.threshold or min(inner.weights, default=0) < inner.threshold:
        return None
    return Cell.at_least(
        weights + [weight] * len(inner.weights), [*literals, *inner.literals], reader.threshold
    )


def _merged_tie_break(reader: Cell, node: int, inner: Cell) -> Cell | None:
    """If the inner gate decides at just one sum of the other inputs, scale those to outweigh it elsewhere."""
    weight, weights, literals = _without(reader, node)
    low, high = max(reader.threshold - weight, 0), min(reader.threshold - 1, sum(weights))
    if low != high:
        if sum(weights) > _LARGEST_LISTED_SUM:
            return None
        reachable = 1
        for each in weights:
            reachable |= reachable << each
        ties = reachable & (2 << high) - (1 << low)
        if ties.bit_count() != 1:
            return None
        low = ties.bit_length() - 1
    to_fire = inner.threshold if low < sum(weights) else 1
    to_block = sum(inner.weights) + 1 - inner.threshold if low else 1
    scale = max(to_fire, to_block)
    scaled = [scale * each for each in weights]
    return Cell.at_least(
        [*scaled, *inner.weights], [*literals, *inner.literals], scale * low + inner.threshold
    )
