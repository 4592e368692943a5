"""A trace as the circuit was written: each bus and sub-circuit is one line, until it is opened."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, did_you_mean, listing
from circuitnn.model.ports import Port, Ports, bus_of

EVERYTHING = "*"


class TracedPort(NamedTuple):
    """A port or a bus, and the flattened circuit's signal or the constant behind each bit, lowest first."""

    port: Port
    sources: tuple[str | int, ...]

    def value(self, signals: Mapping[str, float]) -> int:
        bits = (signals[source] if isinstance(source, str) else source for source in self.sources)
        return self.port.value(sum(int(bit) << index for index, bit in enumerate(bits)))


@dataclass
class Line:
    name: str
    kind: Literal["gate", "bus", "instance"]
    # Positions among the circuit's gates: its own, or all of those in it.
    gates: list[int] = field(default_factory=list)
    # How many opened lines it lies within.
    level: int = 0
    # For an instance: what it is a copy of. A bus is its own one output.
    copy_of: str = ""
    inputs: list[TracedPort] = field(default_factory=list)
    outputs: list[TracedPort] = field(default_factory=list)
    is_open: bool = False


class _Scope(NamedTuple):
    """The top circuit or an instance in it. A netlist does not keep its sub-circuits, so there it is None."""

    prefix: str
    circuit: Circuit | None
    parent: _Scope | None = None

    def source(self, name: str) -> str | int:
        """What a name here stands for in the flattened circuit."""
        scope = self
        while scope.circuit:
            source = scope.circuit.wires.get(name, name)
            if isinstance(source, int):
                return source
            if scope.parent is None or source not in scope.circuit.inputs.position:
                return scope.prefix + source
            name, scope = scope.prefix.removeprefix(scope.parent.prefix) + source, scope.parent
        return scope.prefix + name


def trace_lines(circuit: Circuit, opened: Collection[str] = ()) -> list[Line]:
    """In the order of evaluation. Opening a name also opens what it lies within."""
    tracing, lines = _Tracing(circuit), []
    top = _Scope("", circuit)
    waiting = [(line, top) for line in reversed(tracing.lines(top, list(range(len(circuit.gates))), 0))]
    while waiting:
        line, scope = waiting.pop()
        lines.append(line)
        within = (f"{line.name}.", f"{line.name}[")
        line.is_open = any(name in (EVERYTHING, line.name) or name.startswith(within) for name in opened)
        if line.is_open and line.kind == "bus":
            lines += [Line(circuit.gates[at].name, "gate", [at], line.level + 1) for at in line.gates]
        elif line.is_open and line.kind == "instance":
            inner = tracing.scope_of(line.name, scope)
            waiting += [(each, inner) for each in reversed(tracing.lines(inner, line.gates, line.level + 1))]
    names = {line.name: line for line in lines}
    for name in opened:
        if name != EVERYTHING and name not in names:
            groups = [each.name for each in lines if each.kind != "gate"]
            choice = f"Choose from {listing(groups)}." if groups else "There are none. Use --trace alone."
            hint = did_you_mean(name, groups, choice)
            raise CircuitError(f"there is no bus or sub-circuit named '{name}' to open", hint=hint)
    return lines


class _Tracing:
    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._position = dict.fromkeys(circuit.core.inputs.names, -1)
        self._position.update((gate.name, at) for at, gate in enumerate(circuit.gates))

    def scope_of(self, instance: str, parent: _Scope) -> _Scope:
        part = parent.circuit.uses.get(self._circuit.instances[instance]) if parent.circuit else None
        return _Scope(f"{instance}.", part, parent)

    def lines(self, scope: _Scope, gates: list[int], level: int) -> list[Line]:
        """What is directly in a scope, given the positions of all its gates."""
        found: dict[str, Line] = {}
        for name in self._direct_instances(scope):
            found[name] = self._instance(name, scope)
        loose = []
        for at in gates:
            if instance := self._instance_around(self._circuit.gates[at].name, scope):
                found.setdefault(instance, Line(instance, "instance")).gates.append(at)
                found[instance].copy_of = self._circuit.instances[instance]
            else:
                loose.append(at)
        names = {at: self._circuit.gates[at].name.removeprefix(scope.prefix) for at in loose}
        buses = {line.name: line for line in self._buses(scope, names.values())}
        lines = list(found.values())
        for at, name in names.items():
            # An expression's gates are named after what it defines, as in `s.carry2` and `s[0].and`.
            stem = name.partition(".")[0]
            bus = buses.get(scope.prefix + bus_of(stem))
            if bus:
                bus.gates.append(at)
            else:
                lines.append(Line(scope.prefix + name, "gate", [at]))
        # Mere wires are not shown again if they are an output, or the value of an instance.
        shown = {scope.prefix + port.name for port in scope.circuit.outputs} if scope.circuit else set()
        lines += [
            bus for bus in buses.values() if bus.gates or (bus.name not in shown and bus.name not in found)
        ]
        for line in lines:
            line.level = level
        return sorted(lines, key=self._last_gate)

    def _direct_instances(self, scope: _Scope) -> list[str]:
        """Also those that are only wires, and so have no gates to be found by."""
        names = (scope.prefix + name for name in (scope.circuit.instances if scope.circuit else ()))
        return [
            name
            for name in names
            if name in self._circuit.instances and not self._instance_around(name, scope)
        ]

    def _instance_around(self, name: str, scope: _Scope) -> str | None:
        dots = (at for at in range(len(scope.prefix), len(name)) if name[at] == ".")
        return next((name[:at] for at in dots if name[:at] in self._circuit.instances), None)

    def _instance(self, name: str, scope: _Scope) -> Line:
        line, inner = (
            Line(name, "instance", copy_of=self._circuit.instances[name]),
            self.scope_of(name, scope),
        )
        if part := inner.circuit:
            line.inputs = list(self._traced_ports(part.inputs, [*map(inner.source, part.inputs.names)]))
            line.outputs = list(self._traced_ports(part.outputs, [*map(inner.source, part.drivers)]))
        return line

    def _buses(self, scope: _Scope, gate_names: Collection[str]) -> Iterator[Line]:
        wires = scope.circuit.wires if scope.circuit else ()
        names = dict.fromkeys(name for name in (*gate_names, *wires) if "." not in name)
        ports = Ports(names, signed=scope.circuit.outputs.signed if scope.circuit else ())
        for traced in self._traced_ports(ports, [*map(scope.source, names)]):
            if traced.port.width > 1:
                yield Line(scope.prefix + traced.port.name, "bus", outputs=[traced])

    def _traced_ports(self, ports: Ports, sources: list[str | int]) -> Iterator[TracedPort]:
        """A port is left out if the gates behind it were dropped, since nothing reads them."""
        for port in ports:
            own = tuple(sources[position] for position in port.positions)
            if all(isinstance(source, int) or source in self._position for source in own):
                yield TracedPort(port, own)

    def _last_gate(self, line: Line) -> int:
        sources = (source for traced in line.outputs for source in traced.sources if isinstance(source, str))
        return max([*line.gates, *map(self._position.__getitem__, sources)], default=-1)
