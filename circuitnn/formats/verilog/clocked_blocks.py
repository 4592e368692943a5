"""What a block that waits for edges assigns: on its clock, and while each asynchronous reset is active."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pyslang import ast

from circuitnn.formats.verilog.four_state import ONE, ZERO, Bit
from circuitnn.formats.verilog.nets import Nets
from circuitnn.formats.verilog.statements import StatementRunner
from circuitnn.formats.verilog.variables import Assigned
from circuitnn.logic.literals import FALSE, negate
from circuitnn.model.errors import CircuitError, listing


class Edge(NamedTuple):
    """One entry of a sensitivity list. `address` is None for an expression."""

    name: str
    address: int | None
    bit: Bit
    is_rising: bool


class ClockedBlock(NamedTuple):
    origin: Any
    clock: Edge
    writes: Assigned
    # Each asynchronous reset, with what the block assigns while it is active.
    resets: list[tuple[Edge, Assigned]]
    # The bits that it takes from outside, and those that it assigns with `=`.
    reads: set[int]
    blocking: set[int]
    # For each set of bits that it has assigned with `=` at some point, what it reads from outside there.
    late_reads: dict[frozenset[int], set[int]]


class ClockedRunner(StatementRunner):
    """Here a variable that a run has not assigned holds its value from the cycle before."""

    def __init__(self, nets: Nets) -> None:
        super().__init__(nets)
        self._forced: dict[int | None, Bit] = {}
        self._late_reads: dict[frozenset[int], set[int]] = {}
        # The assignments as last seen, their count, and the entry of `_late_reads` for them.
        self._latest: tuple[Assigned, int, set[int]] = ({}, 0, set())

    def clocked_block(self, block: Any, events: Sequence[Any]) -> ClockedBlock:
        edges = [self._edge(event, block) for event in events]
        writes = self._writes(block, {})
        reads, late_reads = set(self.reads), self._late_reads
        blocking = {key for key in self.variables.assigned if key >= 0}
        # A block tests its resets, and never its clock.
        clocks = [edge for edge in edges if edge.address not in reads or len(edges) == 1]
        if len(clocks) != 1:
            names = listing(f"'{edge.name}'" for edge in clocks or edges)
            fault = "has several clocks" if clocks else "has no clock, since it reads each of its signals"
            if len(clocks) == 2 and clocks[0].name == clocks[1].name:
                fault = "uses both edges of its clock"
            hint = (
                "List one clock edge and any resets. Test each reset by name in an if, and never the clock."
            )
            raise CircuitError(f"this block {fault}: {names}", self.source.place(block), hint)
        resets = [
            (edge, self._writes(block, {edge.address: ONE if edge.is_rising else ZERO}))
            for edge in edges
            if edge is not clocks[0]
        ]
        return ClockedBlock(block, clocks[0], writes, resets, reads, blocking, late_reads)

    def _edge(self, event: Any, block: Any) -> Edge:
        if event.edge not in (ast.EdgeKind.PosEdge, ast.EdgeKind.NegEdge):
            fault = (
                "uses both edges of its clock"
                if event.edge == ast.EdgeKind.BothEdges
                else "mixes edges and levels"
            )
            hint = "Write posedge or negedge before each signal of the list."
            raise CircuitError(f"this block {fault}", self.source.place(block), hint)
        self.begin()
        self._forced = {}
        # An edge of a vector is that of its lowest bit.
        address = (self.locate(event.expr) or [None])[0]
        name = str(event.expr.syntax).strip() if address is None else self.nets.name(address)
        return Edge(name, address, self.value(event.expr)[0], event.edge == ast.EdgeKind.PosEdge)

    def _writes(self, block: Any, forced: dict[int | None, Bit]) -> Assigned:
        """For each address, what one run leaves in it. A `<=` lands last, so it wins over an `=`."""
        self.begin()
        self._forced, self._late_reads = forced, {}
        self.run(block.body.stmt)
        if self.variables.jumps:
            raise self.source.unsupported("disabling another block", block)
        assigned = self.variables.assigned
        writes = {key: each for key, each in assigned.items() if key >= 0}
        for key, (bit, where) in assigned.items():
            if key < 0:
                earlier, elsewhere = writes.get(~key, (bit, FALSE))
                writes[~key] = self.logic.pick(where, [bit], [earlier])[0], self.logic.or_(where, elsewhere)
        return writes

    def read(self, address: int, expression: Any) -> Bit:
        if self.is_local(address):
            return super().read(address, expression)
        own = self.variables.assigned.get(address)
        if own and self.logic.and_(self.variables.path, negate(own[1])) == FALSE:
            return own[0]
        if address in self._forced:
            return self._forced[address]
        self.reads.setdefault(address, expression)
        self._current_reads().add(address)
        old = self.nets.read(address)
        return self.logic.pick(own[1], [own[0]], [old])[0] if own else old

    def _current_reads(self) -> set[int]:
        assigned = self.variables.assigned
        if self._latest[0] is not assigned or self._latest[1] != len(assigned):
            written = frozenset(key for key in assigned if key >= 0) if self.has_blocked else frozenset()
            self._latest = assigned, len(assigned), self._late_reads.setdefault(written, set())
        return self._latest[2]
