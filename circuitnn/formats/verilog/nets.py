"""Every bit of every net and variable, what drives it, and the joining of all drivers into one graph.

Each bit has an address. A bit that is read before its driver is known gets placeholder nodes, which `join`
replaces. So the order of the source does not matter, and a bus may feed its own higher bits.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pyslang import ast

from circuitnn.formats.netlists.and_graph import WideGate
from circuitnn.formats.verilog.four_state import ZERO, Bit, FourStateLogic, X
from circuitnn.formats.verilog.source import VerilogSource, spelling
from circuitnn.logic.graph import LEAF, XOR, Logic
from circuitnn.logic.literals import FALSE, copied, copy_of, is_constant, literal_of, node_of, nodes_of
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model import limits
from circuitnn.model.builder import cycle_error
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError
from circuitnn.model.ordering import dependency_order, reachable

_WIRED_AND = (ast.NetType.NetKind.WAnd, ast.NetType.NetKind.TriAnd)
WIRED = (*_WIRED_AND, ast.NetType.NetKind.WOr, ast.NetType.NetKind.TriOr)


class Driver(NamedTuple):
    bit: Bit
    # The statement or symbol, for its line.
    origin: Any


class Hazard(NamedTuple):
    """The file is refused if some input makes the condition 1."""

    condition: int
    error: CircuitError


class Joined(NamedTuple):
    logic: Logic
    # For each node that was needed, its literal in `logic`.
    copies: dict[int, int]
    hazards: list[Hazard]
    # The addresses of the registers that were needed. In `logic` they are inputs, after the ports.
    states: list[int]
    # Some nodes of `logic` as the perceptrons that they are. Only the nodes inside those are not ANDs.
    wide_gates: dict[int, WideGate]


class Nets:
    def __init__(self, source: VerilogSource) -> None:
        self.source = source
        self.logic = FourStateLogic(0)
        self.drivers: dict[int, Driver] = {}
        # From initial blocks and declarations. They hold for the bits that nothing else drives.
        self.initial: dict[int, Driver] = {}
        # For each register, the literal of what it holds.
        self.stored: dict[int, int] = {}
        # For the node of each such literal, the register's address.
        self._registers: dict[int, int] = {}
        self._rivals: dict[int, list[Driver]] = {}
        self._addresses: dict[Any, range] = {}
        self._symbols: list[Any] = []
        self._starts = [0]
        self._wired: set[int] = set()
        self._values: dict[int, Bit] = {}
        # For each placeholder node: the address that it stands for, and which of the bit's two literals.
        self._placeholders: dict[int, tuple[int, int]] = {}
        self._hazards: dict[int, Hazard] = {}
        self._wide_gates: dict[int, WideGate] = {}

    def add_inputs(self, count: int) -> range:
        """The literals of the circuit's inputs. This comes before any logic is built."""
        self.logic = FourStateLogic(count)
        return self.logic.inputs

    def addresses(self, symbol: Any) -> range:
        found = self._addresses.get(symbol)
        if found is None:
            width = self.width(symbol.type, symbol)
            found = self._addresses[symbol] = range(self._starts[-1], self._starts[-1] + width)
            self._symbols.append(symbol)
            self._starts.append(found.stop)
            if symbol.kind == ast.SymbolKind.Net and symbol.netType.netKind in WIRED:
                self._wired.update(found)
        return found

    def width(self, type: Any, thing: Any) -> int:
        element = type
        while not element.isIntegral:
            if not (element.isUnpackedArray and element.isFixedSize):
                raise self.source.unsupported(f"a value of type {type}", thing)
            element = element.arrayElementType
        width = int(type.bitstreamWidth)
        if width > limits.BUS_BITS:
            limits.check_bus_width(element.bitWidth, self.source.place(thing))
            limits.check_gate_count(width, self.source.place(thing))
        return width

    def symbol(self, address: int) -> Any:
        return self._symbols[bisect_right(self._starts, address) - 1]

    def name(self, address: int) -> str:
        """As the file writes it, below the top module."""
        symbol = self.symbol(address)
        name, type, offset = (
            spelling(self._path(symbol)),
            symbol.type,
            address - self._addresses[symbol].start,
        )
        while type.bitstreamWidth > 1:
            bounds = type.fixedRange
            position, offset = divmod(offset, type.bitstreamWidth // bounds.width)
            name += f"[{bounds.right + (position if bounds.isDescending else -position)}]"
            if not type.isArray:
                break
            type = type.arrayElementType
        return name

    def _path(self, symbol: Any) -> str:
        if self.source.top.body.find(symbol.name) is symbol:
            return str(symbol.name)
        return str(symbol.hierarchicalPath).partition(".")[2].replace("\\", "").replace(" ", "")

    def read(self, address: int) -> Bit:
        bit = self._values.get(address)
        if bit is None:
            if address in self.drivers and address not in self._wired and address not in self.stored:
                bit = self.drivers[address].bit
            else:
                bit = self._leaf(), self._leaf()
                self._placeholders.update({node_of(bit[0]): (address, 0), node_of(bit[1]): (address, 1)})
            self._values[address] = bit
        return bit

    def is_read(self, address: int) -> bool:
        return address in self._values

    def add_register(self, address: int, origin: Any) -> None:
        """It is read through placeholders, so its driver may be replaced later."""
        self.stored[address] = leaf = self._leaf()
        self._registers[node_of(leaf)] = address
        self.drive(address, Driver((leaf, FALSE), origin))

    def is_leaf(self, literal: int) -> bool:
        return not is_constant(literal) and self.logic.nodes[node_of(literal)][0] == LEAF

    def drive(self, address: int, driver: Driver, initial: bool = False) -> None:
        drivers = self.initial if initial else self.drivers
        if drivers.setdefault(address, driver) is not driver:
            self._rivals.setdefault(address, []).append(driver)

    def hazard(self, condition: int, error: CircuitError) -> int:
        """A literal that is 0. The hazard counts only if an output depends on this literal."""
        leaf = self._leaf()
        self._hazards[node_of(leaf)] = Hazard(condition, error)
        return leaf

    def wide_gate(self, gate: WideGate) -> int:
        """The literal of a perceptron, which stays whole."""
        self._wide_gates[node_of(leaf := self._leaf())] = gate
        return leaf

    def marked(self, bit: Bit, hazard: int) -> Bit:
        """The same bit, which depends on a hazard."""
        return self.logic.differ(bit[0], hazard), bit[1] and self.logic.differ(bit[1], hazard)

    def _leaf(self) -> int:
        self.logic.nodes.append((LEAF, 0, 0, 0))
        return literal_of(len(self.logic.nodes) - 1)

    def join(self, literals: Iterable[int], nexts: Mapping[int, Bit] | None = None) -> Joined:
        """A graph of the inputs and registers alone, for these literals and the hazards that they depend on.

        Given each register's next value, it also holds those of the registers that it needs.
        """
        self._resolve_rivals()
        copies = dict(enumerate([FALSE, *self.logic.inputs]))
        operands: dict[int, tuple[int, ...]] = {}

        def fanins(node: int) -> list[int]:
            if node in self._hazards:
                copies[node] = FALSE
                return [node_of(self._hazards[node].condition)]
            if node in self._registers:
                return nodes_of(nexts[self._registers[node]]) if nexts else []
            if node in self._placeholders:
                address, half = self._placeholders[node]
                operands[node] = (self._final(address)[half],)
            elif node in self._wide_gates:
                operands[node] = tuple(self._wide_gates[node].inputs)
            elif node not in copies:
                operands[node] = self.logic.nodes[node][1:3]
            return nodes_of(operands.get(node, ()))

        cone = reachable(nodes_of(literals), fanins)
        held = sorted(cone.intersection(self._registers), key=self._registers.__getitem__)
        logic = Logic(self.logic.input_count + len(held))
        copies.update(zip(held, logic.inputs[self.logic.input_count :], strict=True))
        needs = {node: nodes_of(operands[node]) for node in sorted(operands)}
        wide_gates = {}
        for node in in_time(dependency_order(needs, self._cycle_error)):
            if node in self._wide_gates:
                gate = self._wide_gates[node]._replace(inputs=copied(copies, operands[node]))
                # A node of its own comes after all the gate's inputs, even those that do not matter.
                logic.nodes.append((XOR, lower_perceptron(logic, *gate), FALSE, FALSE))
                wide_gates[len(logic.nodes) - 1], copies[node] = gate, literal_of(len(logic.nodes) - 1)
                continue
            copies[node] = logic.and_(copy_of(copies, operands[node][0]), copy_of(copies, operands[node][-1]))
        hazards = [hazard for node, hazard in self._hazards.items() if node in cone]
        hazards = [Hazard(copy_of(copies, when), error) for when, error in hazards]
        return Joined(logic, copies, hazards, [self._registers[node] for node in held], wide_gates)

    def labels(self, copies: dict[int, int]) -> Iterator[tuple[str, int]]:
        """The name and the joined literal of each driven bit that takes a gate."""
        for address, ((value, _), _) in self.drivers.items():
            if node_of(value) > self.logic.input_count and node_of(value) in copies:
                yield self.name(address), copy_of(copies, value)

    def _resolve_rivals(self) -> None:
        """Only a wand or a wor may have two drivers. So may what is never read, such as a loop counter."""
        logic = self.logic
        for address, rivals in self._rivals.items():
            if address in self._wired:
                is_and = self.symbol(address).netType.netKind in _WIRED_AND
                bit, origin = self.drivers[address]
                for other, _ in rivals:
                    both = (logic.bit_and if is_and else logic.bit_or)(bit, other)
                    # A driver that is z leaves the net to the other.
                    (both,) = logic.pick(logic.and_(*other), [bit], [both])
                    (bit,) = logic.pick(logic.and_(*bit), [other], [both])
                self.drivers[address] = Driver(bit, origin)
            elif address in self._values:
                cause = f"'{self.name(address)}' is driven from more than one place"
                raise CircuitError(cause, self.source.place(rivals[0].origin), "Assign each bit once.")

    def _final(self, address: int) -> Bit:
        if driver := self.drivers.get(address) or self.initial.get(address):
            return driver.bit
        symbol = self.symbol(address)
        # The words of a ROM that the file does not fill.
        if symbol.type.isUnpackedArray and any(map(self.initial.__contains__, self._addresses[symbol])):
            return X if symbol.type.isFourState else ZERO
        cause = f"nothing drives '{self.name(address)}'"
        raise CircuitError(cause, self.source.place(symbol), "Assign to it, or check its spelling.")

    def _cycle_error(self, path: list[int]) -> CircuitError:
        # Nets that were driven before they were read have no placeholder, and are found by their value.
        driven = {node_of(half): address for address, (bit, _) in self.drivers.items() for half in bit}
        driven.update((node, address) for node, (address, _) in self._placeholders.items())
        loop = list(dict.fromkeys(driven[node] for node in path if node in driven))
        places = [self.source.place(self.drivers[address].origin) for address in loop]
        first = places.index(min(places))
        return cycle_error([*map(self.name, loop[first:] + loop[: first + 1])], places[first])
