"""Verilog, read through Yosys and written as plain continuous assignments."""

from dataclasses import replace
from typing import Any, BinaryIO

from circuitnn.formats.netlists.and_graph import Terminal, and_graph_circuit
from circuitnn.formats.netlists.escaping import unescaped
from circuitnn.formats.netlists.text import no_outputs_error, sequential_error, write_lines
from circuitnn.formats.registry import Context
from circuitnn.formats.verilog.writer import module_lines
from circuitnn.formats.verilog.yosys import Sources, synthesize
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, TRUE
from circuitnn.model import limits
from circuitnn.model.builder import cycle_error
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.ordering import dependency_order
from circuitnn.model.ports import bit_names

# A net is a number, or one of the constants "0", "1", "x" and "z".
Net = int | str
_OPERANDS = {"$_BUF_": "A", "$_NOT_": "A", "$_AND_": "AB", "$_OR_": "AB", "$_XOR_": "AB", "$_XNOR_": "AB"}
_OPERANDS["$_MUX_"] = "ABS"
_TRISTATE_HINT = "Signals are only 0 or 1. Use a multiplexer, and separate inputs and outputs."


def read(data: bytes, context: Context) -> Circuit:
    name, module, sources = synthesize(data, context)
    return unescaped(replace(_Netlist(module, sources).circuit(), name=name.removeprefix("\\")), data)


def write(circuit: Circuit, stream: BinaryIO, context: Context) -> None:
    write_lines(stream, module_lines(circuit, context.stem))


class _Netlist:
    """One flat module of Yosys's JSON, on its way to an and-inverter graph."""

    def __init__(self, module: dict[str, Any], sources: Sources) -> None:
        self.module = module
        self.sources = sources
        self.drivers: dict[Net, dict[str, Any]] = {
            net: cell
            for cell in module["cells"].values()
            for port, direction in cell.get("port_directions", {}).items()
            if direction == "output"
            for net in cell["connections"][port]
        }
        # Each net that has a name in the source: that name, and the wire that it is a bit of.
        self.labels: dict[Net, tuple[str, dict[str, Any]]] = {
            net: (label, wire)
            for name, wire in module["netnames"].items()
            if not wire["hide_name"]
            for label, net in _bits(name, wire)
        }

    def circuit(self) -> Circuit:
        self._check_combinational()
        inputs, outputs = self._ports("input"), self._ports("output")
        if not outputs and self.module["ports"]:
            raise no_outputs_error(self.sources.context.source, "output y;")
        logic = Logic(len(inputs))
        literals: dict[Net, int] = {"0": FALSE, "1": TRUE, "x": FALSE}
        for (name, net, place), literal in zip(inputs, logic.inputs, strict=True):
            if net in literals or net in self.drivers:
                raise CircuitError(
                    f"input '{name}' is driven inside the module", place, "Assign only to outputs and wires."
                )
            literals[net] = literal
        lines = [0] * len(logic.nodes)
        needs = self._cone(outputs, literals)
        for net in dependency_order(needs, self._cycle_error):
            cell = self.drivers[net]
            literals[net] = _apply(logic, cell["type"], *[literals[operand] for operand in needs[net]])
            lines += [self._line(self._place(cell))] * (len(logic.nodes) - len(lines))
        limits.check_gate_count(logic.operation_count, Place(self.sources.context.source))
        used = [node for node in logic.cone(literals[net] for _, net, _ in outputs) if node > len(inputs)]
        return and_graph_circuit(
            [Terminal(name, literals[net], self._line(place)) for name, net, place in inputs],
            [Terminal(name, literals[net], self._line(place)) for name, net, place in outputs],
            [(2 * node, logic.nodes[node][2], logic.nodes[node][1], lines[node]) for node in used],
            self.sources.context.source,
            labels=[(self.labels[net][0], literals[net]) for net in needs if net in self.labels],
        )

    def _place(self, thing: dict[str, Any]) -> Place:
        return self.sources.place(thing["attributes"].get("src", ""))

    def _line(self, place: Place) -> int:
        return (place.file == self.sources.context.source and place.line) or 0

    def _check_combinational(self) -> None:
        locations: dict[str, list[str]] = {}
        for cell in self.module["cells"].values():
            locations.setdefault(cell["type"], []).append(cell["attributes"].get("src", ""))
        for kind, found in locations.items():
            if kind.startswith("$_DLATCH"):
                cause, place = "this circuit is sequential: it has a latch", self.sources.first(found)
                raise CircuitError(
                    cause, place, "Assign every variable on every path: add an else or a default."
                )
            if kind.startswith(("$_DFF", "$mem")):
                raise sequential_error("memory", self.sources.first(found))

    def _ports(self, direction: str) -> list[tuple[str, Net, Place]]:
        bits = []
        for name, port in self.module["ports"].items():
            place = self._place(self.module["netnames"][name])
            if port["direction"] == "inout":
                raise CircuitError(f"port '{name}' is an inout", place, _TRISTATE_HINT)
            limits.check_bus_width(len(port["bits"]), place)
            if port["direction"] == direction:
                bits += [(label, net, place) for label, net in _bits(name, port)]
        return bits

    def _cone(self, outputs: list[tuple[str, Net, Place]], given: dict[Net, int]) -> dict[Net, list[Net]]:
        """The operands of each net that the outputs depend on."""
        needs: dict[Net, list[Net]] = {}
        pending = [
            (net, self.labels.get(net, (name, {"attributes": {}}))[1]) for name, net, _ in reversed(outputs)
        ]
        while pending:
            net, reader = pending.pop()
            if net in needs or net in given:
                continue
            cell = self.drivers.get(net)
            if net == "z" or (cell and cell["type"] == "$_TBUF_"):
                raise CircuitError("this drives a signal to z", self._place(cell or reader), _TRISTATE_HINT)
            if cell is None:
                label, wire = self.labels.get(net, ("a signal", reader))
                raise CircuitError(
                    f"nothing drives '{label}'", self._place(wire), "Assign to it, or check its spelling."
                )
            if cell["type"] not in _OPERANDS:
                cause = f"Yosys cannot turn this {cell['type'].lstrip('$')} into gates"
                raise CircuitError(cause, self._place(cell), "Write it with simpler operators.")
            needs[net] = [cell["connections"][port][0] for port in _OPERANDS[cell["type"]]]
            pending += [(operand, cell) for operand in needs[net]]
        return needs

    def _cycle_error(self, path: list[Net]) -> CircuitError:
        named = [self.labels[net] for net in path[:-1] if net in self.labels]
        places = (
            self._place(thing)
            for thing in [*map(self.drivers.__getitem__, path), *[wire for _, wire in named]]
        )
        place = next((place for place in places if place.line), Place(self.sources.context.source))
        return cycle_error([label for label, _ in [*named, *named[:1]]], place)


def _bits(name: str, wire: dict[str, Any]) -> list[tuple[str, Net]]:
    """Bits are numbered from the least significant, whatever range the source declares."""
    return list(zip(bit_names(name.removeprefix("\\"), len(wire["bits"])), wire["bits"], strict=True))


def _apply(logic: Logic, kind: str, a: int, b: int = FALSE, select: int = FALSE) -> int:
    """A cell of Yosys, built from ANDs alone."""
    if kind in ("$_BUF_", "$_NOT_"):
        return a ^ (kind == "$_NOT_")
    if kind in ("$_XOR_", "$_XNOR_"):
        return logic.and_(logic.and_(a, b) ^ 1, logic.or_(a, b)) ^ (kind == "$_XNOR_")
    if kind == "$_MUX_":
        return a if a == b else logic.or_(logic.and_(select ^ 1, a), logic.and_(select, b))
    return logic.and_(a, b) if kind == "$_AND_" else logic.or_(a, b)
