"""How many gates and connections some expressions need at least, counted before any of them is built."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from circuitnn.language.design import Design
from circuitnn.language.entries import Entry, parse_next
from circuitnn.language.translation import GATE_FUNCTIONS
from circuitnn.model import limits
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place, errors_at
from circuitnn.model.expression import COMPARISONS, Expression, Node
from circuitnn.model.ports import Ports
from circuitnn.model.standard_gates import STANDARD_GATES
from circuitnn.model.training import TrainedGate

_ONE_GATE = {"", *STANDARD_GATES}
_FEW_GATES = 1000


class Size(NamedTuple):
    """A copy of a sub-circuit counts as a gate too, so that a tower of empty ones is refused.

    So does a bit of state.
    """

    gates: int = 0
    connections: int = 0

    @classmethod
    def of(cls, circuit: Circuit) -> Size:
        return cls(
            len(circuit.gates) + len(circuit.instances) + circuit.state.width,
            sum(len(gate.inputs) for gate in circuit.gates),
        )

    def with_copies(self, part: Size, count: int, place: Place) -> Size:
        """Refuses a total past the limits."""
        total = Size(self.gates + count * (1 + part.gates), self.connections + count * part.connections)
        limits.check_gate_count(total.gates, place)
        limits.check_connection_count(total.connections, place)
        return total


def own_size(
    design: Design, entries: Sequence[Entry], uses: Mapping[str, Ports]
) -> tuple[Size, Counter[str]]:
    """The size without sub-circuits, and the number of copies of each. `uses` has their outputs."""
    widths = _port_widths(design.inputs) | _port_widths(design.outputs) | _port_widths(design.state)
    plain: list[Entry] = []
    others: list[Entry] = []
    for entry in entries:
        definition, (name, bits, _), root = entry
        # Only a call that the grammar parsed has a nesting, so this one reads plain names.
        is_call = root.op == "call" and not root.nesting and root.text in _ONE_GATE
        if is_call and not isinstance(definition, TrainedGate):
            plain.append(entry)
            continue
        others.append(entry)
        if root.is_copy(uses):
            widths.update((f"{name}.{port.name}", port.width) for port in uses[root.text])
        if bits and len(bits) > widths.get(name, 1):
            widths[name] = len(bits)
        elif isinstance(definition, TrainedGate) and definition.width:
            widths[name] = definition.width
    # Signals may be defined in any order. A width that is still unknown after this counts as 1.
    inferred = [each for each in others if each.target.bits is None and not _is_gate(each.root)]
    scratch = _Tally(widths, uses)
    for _, target, root in [*inferred, *reversed(inferred)]:
        widths[target.name] = min(root.fold(scratch.visit), limits.BUS_BITS)
    tally = _Tally(widths, uses)
    operands = sum([len(entry.root.operands) for entry in plain])
    if len(plain) > _FEW_GATES and operands * max(widths.values(), default=1) <= limits.CONNECTIONS:
        # A large netlist that could not pass the limit even if every operand were a bus.
        tally.gates, tally.connections, entries = len(plain), operands, others
    for definition, target, root in (*entries, *parse_next(design)):
        try:
            tally.add(root, widths.get(target.name, 1) if isinstance(definition, TrainedGate) else 1)
        except CircuitError as error:
            raise error.at(design.place(definition.line)) from None
    return Size(tally.gates + design.state.width, tally.connections), tally.copies


def loops_size(design: Design, uses: Mapping[str, Ports]) -> tuple[Size, Counter[str]]:
    """Like `own_size`, for the loops alone, and without expanding them."""
    widths = _port_widths(design.inputs) | _port_widths(design.outputs) | _port_widths(design.state)
    gates = connections = 0
    copies: Counter[str] = Counter()
    for least, line, passes in design.repetitions:
        tally = _Tally(widths, uses)
        with errors_at(design.place(line)):
            tally.add(least)
            limits.check_gate_count(gates := gates + passes * tally.gates)
            limits.check_connection_count(connections := connections + passes * tally.connections)
        copies.update({name: passes * count for name, count in tally.copies.items()})
    return Size(gates, connections), copies


def check_expression_sizes(inputs: Ports, expressions: Iterable[Expression]) -> None:
    tally = _Tally(_port_widths(inputs), {})
    for expression in expressions:
        with errors_at(expression.place):
            tally.add(expression.root)


class _Tally:
    def __init__(self, widths: Mapping[str, int], uses: Mapping[str, Ports]) -> None:
        self.gates = self.connections = 0
        self.copies: Counter[str] = Counter()
        self._widths = widths
        self._uses = uses

    def add(self, root: Node, repeats: int = 1) -> None:
        """Count one definition, or a layer of `repeats` alike. Refuses a total past the limits."""
        if repeats > 1:
            self._add_gate("", sum(map(self._leaf_width, root.operands)), repeats)
        else:
            width = root.fold(self.visit)
            if root.op == "~" and not root.operands[0].operands:
                self._add_gate("NOT", 1, width)
        if self.gates > limits.GATES or self.connections > limits.CONNECTIONS:
            limits.check_gate_count(self.gates)
            limits.check_connection_count(self.connections)

    def visit(self, node: Node, operands: list[int]) -> int:
        """Count a node's gates, and give the number of bits that a reader of its value must read."""
        if node.op == "call" and node.text in self._uses:
            self.copies[node.text] += 1
            outputs = self._uses[node.text]
            return outputs.by_name[node.port].width if node.port in outputs.by_name else outputs.width
        if node.op == "index":
            return 1
        if not operands or node.op == "slice":
            return self._leaf_width(node)
        if _is_gate(node) or node.op in COMPARISONS:
            self._add_gate(node.text, sum(operands))
            return 1
        if node.op in ("&", "|", "^"):
            self._add_gate("XOR" if node.op == "^" else "AND", len(operands), min(operands))
            return min(operands) if node.op == "&" else max(operands)
        return max(operands) if node.op in ("~", "neg", "+", "*", "<<", "call") else min(1, *operands)

    def _leaf_width(self, node: Node) -> int:
        if node.op == "name":
            return self._widths.get(node.text, 1)
        return node.span[0] - node.span[1] + 1 if node.op == "slice" else 0

    def _add_gate(self, kind: str, fanin: int, repeats: int = 1) -> None:
        is_parity = fanin > 1 and kind.upper() in ("XOR", "XNOR")
        self.gates += repeats * (3 * (fanin - 1) if is_parity else 1)
        self.connections += repeats * (6 * (fanin - 1) if is_parity else fanin)


def _is_gate(node: Node) -> bool:
    return node.op == "call" and (not node.text or node.text.upper() in GATE_FUNCTIONS)


def _port_widths(ports: Ports) -> dict[str, int]:
    return {port.name: port.width for port in ports}
