"""Builds binary decision diagrams: of one threshold function, and of the nodes of a graph."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any

from circuitnn.logic.graph import LEAF, MAJ
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import is_inverted, node_of
from circuitnn.logic.simulation import operate
from circuitnn.logic.threshold_view import ThresholdView

# A function of OxiDD, with or without complement edges, or the literal of a diagram built in a Logic.
type Diagram = Any


def threshold_levels(weights: Sequence[int], threshold: int) -> Iterator[set[int]]:
    """The nodes at each level of the diagram of `Σ weight * x >= threshold`, for positive weights.

    A node is the amount that the remaining terms must reach, where they neither must nor cannot.
    """
    needs = {threshold}
    for weight, remaining in zip(weights, [*accumulate(reversed(weights))][::-1], strict=True):
        yield (needs := {need for need in needs if 0 < need <= remaining})
        needs = needs.union([need - weight for need in needs])


def threshold_diagram(
    terms: Sequence[tuple[int, Diagram]],
    threshold: int,
    terminals: tuple[Diagram, Diagram],
    decision: Callable[[Diagram], Callable[[Diagram, Diagram], Diagram]],
) -> Diagram:
    """`Σ weight * term >= threshold`, from (false, true) and `decision(term)(if it is 1, if it is 0)`."""
    levels = list(threshold_levels([weight for weight, _ in terms], threshold))
    below: dict[int, Diagram] = {}

    def reaches(need: int) -> Diagram:
        return below.get(need, terminals[need <= 0])

    for (weight, term), needs in zip(terms[::-1], levels[::-1], strict=True):
        decide = decision(term)
        below = {need: decide(reaches(need - weight), reaches(need)) for need in needs}
    return reaches(threshold)


def node_diagrams(
    view: ThresholdView,
    order: Sequence[int],
    inputs: Sequence[int],
    manager: Any,
    tick: Callable[[float], object] = lambda finished: None,
) -> Iterator[tuple[int, Diagram]]:
    """The diagram of each node, in a topological order. `inputs` become the manager's variables, top first.

    Each is dropped after its last reader. `tick` is often told the share that is done, and may raise.
    """
    variables = map(manager.var, manager.add_vars(len(inputs)))
    diagrams = {0: manager.false(), **dict(zip(inputs, variables, strict=True))}
    readers = Counter(chain([0], *map(view.fanins, order)))

    def decision(term: Diagram) -> Any:
        tick(position / len(order))
        return term.ite

    def wide_gate(gate: Inequality, read: list[Diagram]) -> Diagram:
        """Decide on heavy terms first, and among equals on those that are highest in the diagrams."""
        terms = sorted(zip(gate.weights, read, strict=True), key=lambda t: (-t[0], t[1].node_level() or 0))
        return threshold_diagram(terms, gate.threshold, (diagrams[0], ~diagrams[0]), decision)

    for position, node in enumerate(order):
        tick(position / len(order))
        kind = view.logic.nodes[node][0]
        read = [literal_diagram(diagrams, operand) for operand in view.operands(node)]
        if node in view.gates:
            diagrams[node] = wide_gate(view.gates[node], read)
        elif kind != LEAF:
            a, b, c = read
            diagrams[node] = c.ite(a | b, a & b) if kind == MAJ else operate(kind, a, b, c)
        yield node, diagrams[node]
        for fanin in view.fanins(node):
            readers[fanin] -= 1
            if not readers[fanin]:
                del diagrams[fanin]


def literal_diagram(diagrams: Mapping[int, Diagram], literal: int) -> Diagram:
    diagram = diagrams[node_of(literal)]
    return ~diagram if is_inverted(literal) else diagram
