"""Runs each assignment, gate and block of the top module and of the instances below it, once."""

from collections.abc import Iterator
from typing import Any

from pyslang import ast

from circuitnn.formats.verilog.clocked_blocks import ClockedBlock, ClockedRunner
from circuitnn.formats.verilog.four_state import ONE, ZERO, FourStateLogic
from circuitnn.formats.verilog.nets import WIRED, Driver, Nets
from circuitnn.formats.verilog.statements import StatementRunner
from circuitnn.logic.literals import FALSE, TRUE
from circuitnn.model import limits
from circuitnn.model.deadline import count_work
from circuitnn.model.errors import CircuitError

Member, Timing, Net = ast.SymbolKind, ast.TimingControlKind, ast.NetType.NetKind
TRISTATE_HINT = "Signals are only 0 or 1. Use a multiplexer, and separate inputs and outputs."

_SCOPES = (Member.GenerateBlock, Member.GenerateBlockArray, Member.InstanceArray, Member.StatementBlock)
# These drive nothing by themselves.
_DECLARATIONS = {
    *(Member.InterfacePort, Member.Modport, Member.Subroutine, Member.Genvar, Member.Iterator),
    *(Member.Parameter, Member.TypeParameter, Member.Specparam, Member.DefParam, Member.TransparentMember),
    *(Member.TypeAlias, Member.ForwardingTypedef, Member.ExplicitImport, Member.WildcardImport),
    *(Member.EmptyMember, Member.SpecifyBlock, Member.ElabSystemTask, Member.LetDecl),
}
_SUPPLIES = {Net.Supply0: ZERO, Net.Supply1: ONE}
_PLAIN_NETS = (Net.Wire, Net.Tri, Net.UWire, *WIRED)
# Each gate's reduction, and whether it is inverted.
_GATES = {
    "and": (FourStateLogic.all_bits, False),
    "nand": (FourStateLogic.all_bits, True),
    "or": (FourStateLogic.any_bit, False),
    "nor": (FourStateLogic.any_bit, True),
    "xor": (FourStateLogic.parity, False),
    "xnor": (FourStateLogic.parity, True),
    "buf": (FourStateLogic.any_bit, False),
    "not": (FourStateLogic.any_bit, True),
}


def port_symbol(nets: Nets, port: Any) -> Any:
    """The net or variable that a port is inside its module."""
    if port.kind != Member.Port or port.internalSymbol is None or port.internalExpr is not None:
        raise nets.source.unsupported("a port that is not one whole net or variable", port)
    if port.direction not in (ast.ArgumentDirection.In, ast.ArgumentDirection.Out):
        raise CircuitError(f"port '{port.name}' is an inout", nets.source.place(port), TRISTATE_HINT)
    return port.internalSymbol


def _has_delay(member: Any) -> bool:
    return getattr(member, "delay", None) is not None


class Hierarchy:
    def __init__(self, nets: Nets) -> None:
        self.nets, self.source = nets, nets.source
        self.runner = StatementRunner(nets)
        self.clocked_blocks: list[ClockedBlock] = []
        self._clocked_runner = ClockedRunner(nets)
        # For the lines of gates: how many nodes there were once each member had run.
        self.progress: list[tuple[int, Any]] = []
        # Bits that something reads without waking when they change, and where.
        self._unwatched: dict[int, Any] = {}
        self._pending: list[Iterator[Any]] = []

    def run(self) -> None:
        self._pending.append(iter(self.source.top.body))
        while self._pending:
            member = next(self._pending[-1], None)
            if member is None:
                self._pending.pop()
                continue
            count_work(4)
            try:
                self._run_member(member)
                limits.check_gate_count(self.nets.logic.operation_count)
            except CircuitError as error:
                raise error.at(self.source.place(member)) from None
            except RecursionError:
                hint = "Name some of its parts, and give each recursion a constant depth."
                raise CircuitError("this is nested too deeply", self.source.place(member), hint) from None
        for address, reader in self._unwatched.items():
            if address in self.nets.drivers:
                cause = f"'{self.nets.name(address)}' is read here, but is not in the sensitivity list"
                hint = (
                    "A simulator keeps an old value. Write always @*, and pass a function all that it reads."
                )
                raise CircuitError(cause, self.source.place(reader), hint)

    def _run_member(self, member: Any) -> None:
        kind, runner = member.kind, self.runner
        if kind in (Member.ContinuousAssign, Member.PrimitiveInstance, Member.Net):
            self._check_strength(member)
        if kind == Member.ContinuousAssign:
            runner.begin()
            runner.perform(member.assignment)
            self._finish(member)
        elif kind in (Member.Net, Member.Variable):
            self._declaration(member)
        elif kind == Member.Port:
            # slang gives the value in `output reg q = 1` to the port, and not to its variable.
            if member.direction == ast.ArgumentDirection.Out and member.initializer:
                self._initialise(port_symbol(self.nets, member), member.initializer)
        elif kind == Member.PrimitiveInstance:
            self._gate(member)
        elif kind == Member.ProceduralBlock:
            self._block(member)
        elif kind == Member.Instance:
            self._pending.append(self._instance(member))
        elif kind == Member.InstanceArray:
            self._pending.append(iter(member.elements))
        elif kind in _SCOPES:
            if not (kind == Member.GenerateBlock and member.isUninstantiated):
                self._pending.append(iter(member))
        elif kind not in _DECLARATIONS:
            raise self.source.unsupported(f"a member of the kind {kind.name}", member)

    def _check_strength(self, member: Any) -> None:
        if any(strength and strength.name == "HighZ" for strength in member.driveStrength):
            raise CircuitError("this drives a signal to z", self.source.place(member), TRISTATE_HINT)

    def _declaration(self, symbol: Any) -> None:
        is_net = symbol.kind == Member.Net
        if is_net and (kind := symbol.netType.netKind) not in _PLAIN_NETS:
            if kind not in _SUPPLIES:
                raise self.source.unsupported(f"a net of the type {symbol.netType.name}", symbol)
            for address in self.nets.addresses(symbol):
                self.nets.drive(address, Driver(_SUPPLIES[kind], symbol))
        if symbol.initializer and (is_net or symbol.lifetime == ast.VariableLifetime.Static):
            self._initialise(symbol, symbol.initializer)

    def _initialise(self, symbol: Any, value: Any) -> None:
        self.runner.begin(initial=symbol.kind != Member.Net)
        self.runner.store(symbol, self.runner.value(value))
        self._finish(symbol)

    def _instance(self, instance: Any) -> Iterator[Any]:
        """Connects the inputs, yields the members, and connects the outputs."""
        runner, outputs = self.runner, []
        for connection in instance.portConnections:
            port, expression = connection.port, connection.expression
            if port.kind == Member.InterfacePort or expression is None:
                continue
            symbol = port_symbol(self.nets, port)
            if port.direction == ast.ArgumentDirection.In:
                runner.begin()
                runner.store(symbol, runner.value(expression))
                self._finish(instance)
            else:
                outputs.append((symbol, expression))
        yield from instance.body
        for symbol, expression in outputs:
            runner.begin()
            runner.connect(expression, runner.load(symbol))
            self._finish(instance)

    def _gate(self, gate: Any) -> None:
        name, runner, logic = gate.primitiveType.name, self.runner, self.nets.logic
        if gate.primitiveType.primitiveKind.name == "UserDefined":
            raise self.source.unsupported(f"the user-defined primitive '{name}'", gate)
        if name not in _GATES:
            raise CircuitError(
                f"the primitive '{name}' is not supported", self.source.place(gate), TRISTATE_HINT
            )
        reduction, inverted = _GATES[name]
        terminals = list(gate.portConnections)
        first_input = len(terminals) - 1 if name in ("buf", "not") else 1
        runner.begin()
        bit = reduction(logic, [runner.value(terminal)[0] for terminal in terminals[first_input:]])
        for terminal in terminals[:first_input]:
            runner.connect(terminal, [logic.bit_not(bit) if inverted else bit])
        self._finish(gate)

    def _block(self, block: Any) -> None:
        kind, body, runner = block.procedureKind.name, block.body, self.runner
        runner.begin(initial=kind == "Initial")
        if kind in ("Initial", "AlwaysComb", "AlwaysLatch"):
            runner.run(body)
            # always_comb wakes for all that it reads, in functions too, except for what it writes.
            self._finish(block, {at for at in runner.reads if ~at not in runner.variables.assigned})
            return
        if body.kind == ast.StatementKind.ConcurrentAssertion:
            hint = "Remove it, and state the property under 'assert' in a YAML file, for --against."
            raise CircuitError("a concurrent assertion is not supported", self.source.place(block), hint)
        if body.kind != ast.StatementKind.Timed:
            raise self.source.unsupported("a block that does not begin with @", block)
        events = self._events(body.timing, block)
        if any(event.edge.name != "None_" for event in events):
            self._clocked_block(block, events)
            return
        listed = self._sensitivity(events, block) if events else None
        runner.run(body.stmt)
        # A block whose signals are all x from the start has not run yet, and one with no signals never does.
        triggers = runner.direct_reads if listed is None else listed
        asleep = self.nets.logic.all_of({self.nets.read(address)[1] for address in triggers})
        cause = (
            "never runs: it reads no signal" if asleep == TRUE else "may not run: all that it reads can be x"
        )
        error = CircuitError(f"this block {cause}", self.source.place(block), "Use assign or always_comb.")
        self._finish(block, listed, asleep and self.nets.hazard(asleep, error))

    def _clocked_block(self, block: Any, events: list[Any]) -> None:
        self.clocked_blocks.append(clocked := self._clocked_runner.clocked_block(block, events))
        for address in clocked.writes:
            self.nets.add_register(address, block)
        self.progress.append((len(self.nets.logic.nodes), block))

    def _events(self, timing: Any, block: Any) -> list[Any]:
        """The entries of a sensitivity list. @* has none."""
        if timing.kind == Timing.ImplicitEvent:
            return []
        events = list(timing.events) if timing.kind == Timing.EventList else [timing]
        if any(event.kind != Timing.SignalEvent for event in events):
            raise self.source.unsupported("this kind of wait", block)
        if any(event.iffCondition for event in events):
            hint = "Test the condition with an if, inside the block."
            raise CircuitError("'iff' in a sensitivity list is not supported", self.source.place(block), hint)
        return events

    def _sensitivity(self, events: list[Any], block: Any) -> set[int]:
        """The bits that wake a block."""
        listed: set[int] = set()
        for event in events:
            addresses = self.runner.locate(event.expr)
            if addresses is None and not event.expr.eval(ast.EvalContext(block)):
                cause = "this sensitivity list holds an expression"
                raise CircuitError(cause, self.source.place(block), "Write always @*.")
            listed.update(address for address in addresses or () if address is not None)
        return listed

    def _finish(self, origin: Any, watched: set[int] | None = None, hazard: int = FALSE) -> None:
        """Make what the run assigned drive its nets. By default it wakes for what it reads directly."""
        runner, nets = self.runner, self.nets
        variables = runner.variables
        if variables.jumps:
            raise self.source.unsupported("disabling another block", origin)
        for address, reader in runner.reads.items():
            if address in variables.assigned and origin.kind == Member.ProceduralBlock:
                raise runner.latch_error(address, reader)
            if address not in (runner.direct_reads if watched is None else watched):
                self._unwatched.setdefault(address, reader)
        for key, (bit, where) in variables.assigned.items():
            address = max(key, ~key)
            if ~key in variables.assigned:
                # A <= from a run on a passing value would land after the = of the last run.
                cause = f"'{nets.name(address)}' is assigned with both = and <=, which is a race"
                raise CircuitError(cause, self.source.place(origin), "Use = throughout.")
            bit = runner.settled(address, bit, where, origin)
            if nets.is_leaf(bit[0]) and (key < 0 or _has_delay(origin) or _has_delay(nets.symbol(address))):
                # Its condition is never met, but a clock may depend on no hazard at all.
                cause = f"the clock is delayed on its way through '{nets.name(address)}'"
                error = CircuitError(cause, self.source.place(origin), "Pass it on by assign, with no delay.")
                bit = nets.marked(bit, nets.hazard(FALSE, error))
            nets.drive(address, Driver(nets.marked(bit, hazard) if hazard else bit, origin), runner.initial)
        self.progress.append((len(nets.logic.nodes), origin))
