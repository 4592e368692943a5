"""The top module as a circuit, once no latch, z or x is found to reach its outputs."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pyslang import ast

from circuitnn.formats.netlists.and_graph import Terminal, and_graph_circuit
from circuitnn.formats.netlists.text import no_outputs_error
from circuitnn.formats.verilog.hierarchy import TRISTATE_HINT, Hierarchy, port_symbol
from circuitnn.formats.verilog.nets import Driver, Hazard, Nets
from circuitnn.formats.verilog.source import VerilogSource, spelling
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, copy_of, literal_of, node_of
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import seconds_left
from circuitnn.model.errors import CircuitError, Undecided
from circuitnn.model.ports import Ports, bit_names, describe_values

# For showing that no input brings about a latch, a z or an x.
_PROOF_SECONDS = 60.0
_X_HINT = (
    "An x comes from an x in the source, an index out of range or a division by zero. Give the output a value"
    " there. Only in a key (--against, reference) is x a don't-care."
)


class PortBit(NamedTuple):
    name: str
    address: int
    port: Any


def _ports(bits: Sequence[PortBit]) -> Ports:
    signed = {spelling(bit.port.name) for bit in bits if bit.port.type.isSigned}
    return Ports((bit.name for bit in bits), signed=signed)


class TopModule:
    def __init__(self, source: VerilogSource) -> None:
        self.source = source
        self.ports = [port for port in source.top.body.portList if not getattr(port, "isNullPort", False)]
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
        logic, copies, hazards = nets.join(literal for bit in bits for literal in bit)
        values, unknowns = ([copy_of(copies, bit[half]) for bit in bits] for half in (0, 1))
        hazards += self._output_hazards(logic, values, unknowns)
        self._rule_out(logic, hazards)

        ends = [end for end, _ in hierarchy.progress]
        origins = [self._line(origin) for _, origin in hierarchy.progress] + [0]
        lines = {node_of(copies[node]): origins[bisect_right(ends, node)] for node in reversed(copies)}
        circuit = self._gates(logic, values, lines, list(nets.labels(copies)))
        dont_care = None
        if source.context.is_key and self._example(logic, unknowns) is not None:
            dont_care = self._gates(logic, unknowns, lines, [])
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

    def _output_hazards(self, logic: Logic, values: list[int], unknowns: list[int]) -> Iterator[Hazard]:
        for (_, address, port), value, unknown in zip(self.outputs, values, unknowns, strict=True):
            if unknown != FALSE:
                driver, name = self.nets.drivers.get(address), self.nets.name(address)
                place = self.source.place(driver.origin if driver else port)
                yield Hazard(
                    logic.and_(unknown, value),
                    CircuitError(f"this drives '{name}' to z", place, TRISTATE_HINT),
                )
                if not self.source.context.is_key:
                    yield Hazard(unknown, CircuitError(f"output '{name}' is x", place, _X_HINT))

    def _rule_out(self, logic: Logic, hazards: list[Hazard]) -> None:
        example = self._example(logic, [condition for condition, _ in hazards])
        if example is None:
            return
        # With every input constant, each condition folds to its value.
        happens = Logic(0).include(logic, example, [condition for condition, _ in hazards])
        condition, error = next(hazard for hazard, hit in zip(hazards, happens, strict=True) if hit)
        values = _ports(self.inputs).gather(example)
        when = f" when {describe_values(values)}" if node_of(condition) else ""
        raise CircuitError(error.cause + when, error.place, error.hint)

    def _example(self, logic: Logic, conditions: Sequence[int]) -> Sequence[int] | None:
        """An input on which one of the conditions is 1, if there is any."""
        open_conditions = sorted(set(conditions) - {FALSE})
        if not open_conditions:
            return None
        from circuitnn.prove.prover import prove_zero

        outcome = prove_zero(logic, open_conditions, timeout=min(_PROOF_SECONDS, seconds_left()))
        if outcome.counterexample is None and len(outcome.proved) < len(open_conditions):
            cause = "out of time, while showing that no latch or x reaches an output"
            raise Undecided(
                cause, self.source.place(self.source.top.body), "Give each case a default that is not x."
            )
        return outcome.counterexample

    def _gates(
        self, logic: Logic, literals: list[int], lines: dict[int, int], labels: list[tuple[str, int]]
    ) -> Circuit:
        used = [node for node in logic.cone(literals) if node > logic.input_count]
        kept = set(used)
        inputs, outputs = (
            [
                Terminal(bit.name, literal, self._line(bit.port))
                for bit, literal in zip(bits, given, strict=True)
            ]
            for bits, given in ((self.inputs, logic.inputs), (self.outputs, literals))
        )
        nodes = [
            (literal_of(node), logic.nodes[node][2], logic.nodes[node][1], lines.get(node, 0))
            for node in used
        ]
        labels = [(name, literal) for name, literal in labels if node_of(literal) in kept]
        return and_graph_circuit(inputs, outputs, nodes, self.source.context.source, labels)
