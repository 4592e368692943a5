"""The top module as a circuit, once no latch, z or x is found to reach its outputs."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pyslang import ast

from circuitnn.formats.netlists.and_graph import GraphPort, Latch, and_graph_circuit
from circuitnn.formats.netlists.registers import ClockEdge, clock_as_data_error
from circuitnn.formats.netlists.text import no_outputs_error
from circuitnn.formats.verilog.flip_flops import FlipFlops
from circuitnn.formats.verilog.hazards import example, first_error, reachable_example
from circuitnn.formats.verilog.hierarchy import TRISTATE_HINT, Hierarchy, port_symbol
from circuitnn.formats.verilog.nets import Driver, Hazard, Joined, Nets
from circuitnn.formats.verilog.source import VerilogSource, spelling
from circuitnn.logic.graph import Copies, Logic
from circuitnn.logic.literals import FALSE, copy_of, input_literal, literal_of, node_of, nodes_of
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError
from circuitnn.model.ordering import reachable
from circuitnn.model.ports import Ports, bit_names

_X_HINT = (
    "An x comes from an x in the source, an index out of range or a division by zero. Give a value there."
    " Only in a key (--against, reference) with no registers is x a don't-care."
)


class PortBit(NamedTuple):
    name: str
    address: int
    port: Any


def _ports(bits: Sequence[PortBit]) -> Ports:
    signed = {spelling(bit.port.name) for bit in bits if bit.port.type.isSigned}
    return Ports((bit.name for bit in bits), signed=signed)


class TopModule:
    def __init__(self, source: VerilogSource, default_start: int | None) -> None:
        self.source, self.default_start = source, default_start
        self.ports = [port for port in source.top.body.portList if not getattr(port, "isNullPort", False)]
        self.place = source.place(source.top.body)
        self.nets = Nets(source)
        self.inputs = list(self._bits(ast.ArgumentDirection.In))
        self.outputs = list(self._bits(ast.ArgumentDirection.Out))
        if self.ports and not self.outputs:
            raise no_outputs_error(source.context.source, "output y;")

    def circuit(self) -> Circuit:
        nets, source = self.nets, self.source
        for (_, address, port), literal in zip(self.inputs, nets.add_inputs(len(self.inputs)), strict=True):
            nets.drive(address, Driver((literal, FALSE), port))
        hierarchy = Hierarchy(nets)
        hierarchy.run()
        bits = [nets.read(address) for _, address, _ in self.outputs]
        flip_flops = FlipFlops(nets, hierarchy.clocked_blocks, [bit.name for bit in self.inputs])
        nexts = {address: each.next for address, each in flip_flops.by_address.items()}
        joined = nets.join((literal for bit in bits for literal in bit), nexts)
        logic, copies, hazards, states, _ = joined
        values, unknowns = ([copy_of(copies, bit[half]) for bit in bits] for half in (0, 1))
        latches = list(self._latches(flip_flops, states, copies, values))
        has_dont_cares = source.context.is_key and not latches
        hazards += self._output_hazards(logic, values, unknowns, has_dont_cares)
        hazards += self._register_hazards(flip_flops, states, copies)
        self._check_clock(flip_flops.clock, logic, [*values, *(latch.next for latch in latches)])
        clock = flip_flops.clock and flip_flops.clock.signal
        self._rule_out(logic, hazards, latches, clock)

        ends = [end for end, _ in hierarchy.progress]
        origins = [self._line(origin) for _, origin in hierarchy.progress] + [0]
        lines = {node_of(copies[node]): origins[bisect_right(ends, node)] for node in reversed(copies)}
        circuit = self._gates(joined, values, latches, clock, lines, list(nets.labels(copies)))
        dont_care = None
        if has_dont_cares and example(logic, unknowns, self.place) is not None:
            dont_care = self._gates(joined, unknowns, [], clock, lines, [])
        return replace(
            circuit.signed_like(_ports(self.inputs), _ports(self.outputs)),
            name=spelling(source.top.name),
            dont_care=dont_care,
            notes=tuple(self._renumberings()),
        )

    def _bits(self, direction: Any) -> Iterator[PortBit]:
        """Bits are numbered from the least significant, whatever range the source declares."""
        for port in self.ports:
            addresses = self.nets.addresses(port_symbol(self.nets, port))
            if not port.type.isIntegral:
                raise self.source.unsupported("an unpacked array as a port of the top module", port)
            if port.direction == direction:
                names = bit_names(spelling(port.name), len(addresses), port.type.isSigned)
                yield from (PortBit(name, at, port) for name, at in zip(names, addresses, strict=True))

    def _renumberings(self) -> Iterator[str]:
        for port in self.ports:
            name, bounds, top = spelling(port.name), port.type.fixedRange, port.type.bitWidth - 1
            if (bounds.left, bounds.right) != (top, 0):
                lowest = self.nets.name(self.nets.addresses(port.internalSymbol)[0])
                yield (
                    f"{name}[{bounds.left}:{bounds.right}] of {self.source.context.source} is renumbered as"
                    f" {name}[{top}:0]: the file's {lowest} is {bit_names(name, top + 1)[0]}"
                )

    def _line(self, thing: Any) -> int:
        place = self.source.place(thing)
        return (place.file == self.source.context.source and place.line) or 0

    def _output_hazards(
        self, logic: Logic, values: list[int], unknowns: list[int], has_dont_cares: bool
    ) -> Iterator[Hazard]:
        for (_, address, port), value, unknown in zip(self.outputs, values, unknowns, strict=True):
            if unknown != FALSE:
                driver, name = self.nets.drivers.get(address), self.nets.name(address)
                place = self.source.place(driver.origin if driver else port)
                yield Hazard(
                    logic.and_(unknown, value),
                    CircuitError(f"this drives '{name}' to z", place, TRISTATE_HINT),
                )
                if not has_dont_cares:
                    yield Hazard(unknown, CircuitError(f"output '{name}' is x", place, _X_HINT))

    def _register_hazards(self, flip_flops: FlipFlops, states: list[int], copies: Copies) -> Iterator[Hazard]:
        for address in states:
            origin, (_, unknown), _, _ = flip_flops.by_address[address]
            if (condition := copy_of(copies, unknown)) != FALSE:
                cause = f"register '{self.nets.name(address)}' takes x or z"
                yield Hazard(condition, CircuitError(cause, self.source.place(origin), _X_HINT))

    def _latches(
        self, flip_flops: FlipFlops, states: list[int], copies: Copies, values: list[int]
    ) -> Iterator[Latch]:
        """A register that is an output takes its name. One that a reset overrides is not that signal."""
        outputs = {value: bit.name for bit, value in zip(self.outputs[::-1], values[::-1], strict=True)}
        for address in states:
            origin, (following, _), start, reset = flip_flops.by_address[address]
            literal = copy_of(copies, self.nets.stored[address])
            name = outputs.get(literal) or ("" if reset is None else "held_") + self.nets.name(address)
            yield Latch(GraphPort(name, literal, self._line(origin)), copy_of(copies, following), start)

    def _check_clock(self, clock: ClockEdge | None, logic: Logic, literals: list[int]) -> None:
        if clock:
            index = [bit.name for bit in self.inputs].index(clock.signal or "")
            if node_of(input_literal(index)) in logic.cone(literals):
                raise clock_as_data_error(clock)

    def _rule_out(self, logic: Logic, hazards: list[Hazard], latches: list[Latch], clock: str | None) -> None:
        started = [
            each._replace(initial=self.default_start) if each.initial is None else each for each in latches
        ]
        bits = reachable_example(logic, [condition for condition, _ in hazards], started, self.place)
        if bits is not None:
            ports = _ports(self.inputs)
            names = [*ports.names, *(latch.state.name for latch in latches)]
            raise first_error(logic, hazards, bits, Ports(names, signed=ports.signed), clock)

    def _gates(
        self,
        joined: Joined,
        literals: list[int],
        latches: list[Latch],
        clock: str | None,
        lines: dict[int, int],
        labels: list[tuple[str, int]],
    ) -> Circuit:
        logic, wide = joined.logic, joined.wide_gates

        def fanins(node: int) -> Iterable[int]:
            return nodes_of(wide[node].inputs) if node in wide else logic.fanins(node)

        cone = sorted(reachable(nodes_of([*literals, *(latch.next for latch in latches)]), fanins))
        used = [node for node in cone if node > logic.input_count]
        kept = set(used)
        inputs = [
            GraphPort(bit.name, input_literal(index), self._line(bit.port))
            for index, bit in enumerate(self.inputs)
            if bit.name != clock
        ]
        outputs = [
            GraphPort(bit.name, literal, self._line(bit.port))
            for bit, literal in zip(self.outputs, literals, strict=True)
        ]
        nodes = [
            (literal_of(node), left, right, lines.get(node, 0))
            for node in used
            for right, left in [(FALSE, FALSE) if node in wide else logic.nodes[node][1:3]]
        ]
        labels = [(name, literal) for name, literal in labels if node_of(literal) in kept]
        return and_graph_circuit(inputs, outputs, nodes, self.source.context.source, labels, latches, wide)
