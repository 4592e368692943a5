"""The part of a circuit that fits in one picture."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, counted, did_you_mean, listing
from circuitnn.model.evaluator import evaluate
from circuitnn.model.network import Network
from circuitnn.model.perceptron import Gate
from circuitnn.model.ports import Ports
from circuitnn.render.diagram import MOST_NODES, MOST_SPAN, MOST_WIRES

# A part that we choose ourselves has about this many gates, so that it is easy to read.
_COMFORTABLE_GATES = 30
_MOST_OUTPUTS_TRIED = 500


class Excerpt(NamedTuple):
    """The inputs of a part that is not `whole` are the signals that it reads from the rest."""

    circuit: Circuit
    note: str
    whole: bool = False


class _Cone(NamedTuple):
    gates: list[Gate]
    # The signals that those gates, or the outputs, read from outside.
    frontier: set[str]
    depth: int
    complete: bool


def excerpt(circuit: Circuit, cone: Sequence[str] = (), depth: int | None = None) -> Excerpt:
    """All of a circuit if it fits, else the gates behind the named signals, or behind one output."""
    if depth is not None and depth < 1:
        raise CircuitError(f"the depth must be 1 or more, not {depth}", hint="It counts levels of gates.")
    if not cone and depth is None and _fits(circuit):
        return whole_circuit(circuit)
    cutter = _Cutter(circuit)
    if cone:
        return cutter.behind(cutter.named(cone), depth)
    if depth is not None:
        return cutter.behind(cutter.outputs, depth)
    return cutter.best_output()


def whole_circuit(circuit: Circuit) -> Excerpt:
    return Excerpt(circuit, f"{counted(len(circuit.gates), 'gate')}, depth {circuit.depth}", whole=True)


def input_bits(part: Excerpt, circuit: Circuit, values: Mapping[str, int]) -> list[int]:
    """What a part's inputs and state carry, given values for the inputs of the whole circuit."""
    signals = evaluate(circuit.core, circuit.core.inputs.flatten(with_start(circuit, values)))
    return [signals[name] for name in part.circuit.core.inputs.names]


def with_start(thing: Circuit | Network, values: Mapping[str, int]) -> dict[str, int]:
    """State that the values leave out is as at the start."""
    given = {at for name in values if (port := thing.state.find(name)) for at in port.positions}
    starts = zip(thing.state.names, thing.initial, strict=True)
    return {**{name: bit or 0 for at, (name, bit) in enumerate(starts) if at not in given}, **values}


def _fits(circuit: Circuit) -> bool:
    if circuit.inputs.width + len(circuit.gates) + circuit.outputs.width > MOST_NODES:
        return False
    if sum(len(gate.inputs) for gate in circuit.gates) > MOST_WIRES:
        return False
    # Layout time follows the number of levels that wires cross.
    levels, depth = circuit.levels, max(circuit.levels.values(), default=0)
    span = sum(levels[gate.name] - levels[signal] for gate in circuit.gates for signal in gate.inputs)
    return span + sum(depth - levels[driver] for driver in circuit.drivers) <= MOST_SPAN


class _Cutter:
    def __init__(self, circuit: Circuit) -> None:
        self.outputs = dict(zip(circuit.outputs.names, circuit.drivers, strict=True))
        self._circuit = circuit
        self._position = {gate.name: position for position, gate in enumerate(circuit.gates)}

    def named(self, names: Sequence[str]) -> dict[str, str]:
        """The signal behind each bit of some outputs or gates."""
        circuit = self._circuit
        roots: dict[str, str] = {}
        for name in names:
            if port := circuit.outputs.find(name):
                roots.update((circuit.outputs.names[at], circuit.drivers[at]) for at in port.positions)
            elif name in self._position:
                roots[name] = name
            else:
                known = [*circuit.outputs.by_name, *self._position]
                hint = did_you_mean(name, known, f"The outputs are {circuit.outputs}.")
                raise CircuitError(f"there is no output or gate named '{name}'", circuit.place(), hint)
        return roots

    def best_output(self) -> Excerpt:
        """The largest whole cone that is easy to read, or else the top of the last output's."""
        tried = [{name: driver} for name, driver in self.outputs.items()][-_MOST_OUTPUTS_TRIED:]
        cones = [(roots, self._comfortable(roots)) for roots in tried]
        found = [(roots, cone) for roots, cone in cones if cone and cone.gates]
        if not found:
            return self.behind(tried[-1] if tried else {}, None)
        roots, cone = max(
            found, key=lambda pair: (pair[1].complete and pair[1].depth > 2, len(pair[1].gates))
        )
        return self._cut(roots, cone)

    def behind(self, roots: dict[str, str], depth: int | None) -> Excerpt:
        """Exactly `depth` levels of a cone; or else all of it, or as much as is easy to read."""
        chosen, reached = None, 0
        for cone in self._growing(roots):
            reached = cone.depth
            if cone.complete or cone.depth == depth:
                chosen = cone
                break
        if chosen is None and depth is None:
            chosen = self._comfortable(roots)
        if chosen is None:
            way_out = (
                f"Use a depth of {reached} or less." if reached else "Draw a smaller part, or use --network."
            )
            raise CircuitError(
                f"the gates behind {listing(roots, 4)} are too many for a picture, which holds"
                f" {MOST_NODES} ports and gates, and {MOST_WIRES} wires",
                self._circuit.place(),
                f"{way_out} --cone NAME picks an output or a gate, and --depth N the levels behind it.",
            )
        return self._cut(roots, chosen)

    def _comfortable(self, roots: dict[str, str]) -> _Cone | None:
        chosen = None
        for cone in self._growing(roots):
            if chosen and len(cone.gates) > _COMFORTABLE_GATES:
                break
            chosen = cone
        return chosen

    def _growing(self, roots: dict[str, str]) -> Iterator[_Cone]:
        """A cone, one level deeper each time, for as long as it fits."""
        inside: set[int] = set()
        frontier = set(roots.values())
        for depth in range(1, MOST_NODES):
            inside |= {self._position[signal] for signal in frontier if signal in self._position}
            gates = [self._circuit.gates[position] for position in sorted(inside)]
            frontier = frontier.union(*(gate.inputs for gate in gates)) - {gate.name for gate in gates}
            cone = _Cone(gates, frontier, depth, complete=self._position.keys().isdisjoint(frontier))
            if not _fits(self._part(roots, cone)):
                return
            yield cone
            if cone.complete:
                return

    def _part(self, roots: dict[str, str], cone: _Cone) -> Circuit:
        ports = self._circuit.inputs.position
        inputs = sorted(cone.frontier, key=lambda name: (self._position.get(name, -1), ports.get(name, 0)))
        return replace(
            self._circuit,
            inputs=Ports(inputs).signed_like(self._circuit.inputs),
            outputs=Ports(roots).signed_like(self._circuit.outputs),
            gates=tuple(cone.gates),
            drivers=tuple(roots.values()),
            spec=None,
            dont_care=None,
        )

    def _cut(self, roots: dict[str, str], cone: _Cone) -> Excerpt:
        levels = "the last level" if cone.depth == 1 else f"the last {cone.depth} levels"
        extent = "the cone" if cone.complete else levels
        share = f"{len(cone.gates):,} of {counted(len(self._circuit.gates), 'gate')}"
        return Excerpt(self._part(roots, cone), f"{extent} of {listing(roots, 4)}: {share}")
