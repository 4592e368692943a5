"""Any circuit as a sum of products, where one of a sensible size exists."""

from collections.abc import Mapping

from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import DDMemoryError

from circuitnn.logic.covers import as_cube
from circuitnn.logic.diagrams import literal_diagram, node_diagrams
from circuitnn.logic.graph import Logic
from circuitnn.logic.isop import Isop, Product
from circuitnn.logic.literals import nodes_of
from circuitnn.logic.lowering import lower
from circuitnn.logic.threshold_view import ThresholdView
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError
from circuitnn.model.ordering import post_order
from circuitnn.model.perceptron import Gate

MOST_CUBES = 1_000_000
# Covering recurses once for each input that an output depends on.
_MOST_SUPPORT = 500
_MOST_NODES = 1 << 21
_MOST_STEPS = 500_000


def products(circuit: Circuit) -> list[list[Product]]:
    """The cubes of each output. One that is an OR of ANDs already keeps those that it has."""
    gates = {gate.name: gate for gate in circuit.gates}
    covers = [_as_written(driver, gates, circuit.inputs.position) for driver in circuit.drivers]
    if None not in covers:
        return [cover or [] for cover in covers]
    logic, outputs = lower(circuit)
    rest = [output for output, cover in zip(outputs, covers, strict=True) if cover is None]
    try:
        found = iter(_Collapser(logic, rest).products())
    except DDMemoryError:
        raise _too_large() from None
    return [next(found) if cover is None else cover for cover in covers]


def _too_large() -> CircuitError:
    return CircuitError(
        "this circuit is too large to flatten into a sum of products",
        hint="Write a format with more levels, such as .blif, .aig or .v.",
    )


def _as_written(driver: str, gates: Mapping[str, Gate], position: Mapping[str, int]) -> list[Product] | None:
    terms = [(driver, 1)]
    if driver in gates and (shape := as_cube(gates[driver].perceptron)) and shape[1]:
        terms = list(zip(gates[driver].inputs, shape[0], strict=True))
    cover: list[Product] = []
    for signal, value in terms:
        if signal in position:
            cover.append(((position[signal], value),))
            continue
        _, inputs, perceptron = gates[signal]
        shape = as_cube(perceptron)
        if not shape or shape[1] == value or len(position.keys() & inputs) < len(inputs):
            return None
        cover.append(tuple([(position[name], 1 - flip) for name, flip in zip(inputs, shape[0], strict=True)]))
    return cover


class _Collapser(Isop):
    """The irredundant sum of products of some outputs, on decision diagrams."""

    def __init__(self, logic: Logic, outputs: list[int]) -> None:
        self.logic = logic
        self.outputs = outputs
        self.manager = BDDManager(_MOST_NODES, _MOST_NODES // 8, 1)
        self.positions: list[int] = []
        super().__init__(self.manager.false(), self.manager.true())

    def products(self) -> list[list[Product]]:
        covers = [self.cover(function, function) for function in self._diagrams()]
        if sum(cover.cubes for cover in covers) > MOST_CUBES:
            raise _too_large()
        return [
            [tuple([(self.positions[at], value) for at, value in cube]) for cube in cover.products()]
            for cover in covers
        ]

    def _diagrams(self) -> list[BDDFunction]:
        """Variables are ordered as a depth-first walk meets them, which keeps related ones together."""
        view = ThresholdView(self.logic, self.outputs, lambda gate: False)
        order = [*filter(None, post_order(nodes_of(self.outputs), lambda node: view.fanins(node)[::-1]))]
        inputs = [node for node in order if node <= self.logic.input_count]
        if len(inputs) > 16 * _MOST_SUPPORT:
            raise _too_large()
        self.positions = [node - 1 for node in inputs]
        wanted, built = set(nodes_of(self.outputs)), node_diagrams(view, order, inputs, self.manager)
        diagrams = {0: self.manager.false()} | {node: each for node, each in built if node in wanted}
        return [literal_diagram(diagrams, output) for output in self.outputs]

    def top_variable(self, least: BDDFunction, most: BDDFunction, depth: int) -> int:
        latest = next(reversed(self.known.values()), None)
        if depth == _MOST_SUPPORT or len(self.known) > _MOST_STEPS or (latest and latest.cubes > MOST_CUBES):
            raise _too_large()
        return min(least.node_var() or 0, most.node_var() or 0)

    def cofactors(self, function: BDDFunction, variable: int) -> tuple[BDDFunction, BDDFunction]:
        high, low = (function.node_var() == variable and function.cofactors()) or (function, function)
        return low, high

    def choice(self, variable: int, low: BDDFunction, high: BDDFunction) -> BDDFunction:
        return self.manager.var(variable).ite(high, low)
