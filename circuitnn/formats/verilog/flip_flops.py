"""The registers of all clocked blocks, as state under one clock.

In each cycle the inputs change, the outputs are read, and then the clock edge comes. An asynchronous reset
acts within the cycle, so its register shows the reset value in place of what it holds. What would depend on a
glitch, or on the order in which a simulator runs blocks, is refused.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from circuitnn.formats.netlists.registers import ClockEdge, common_edge, gated_clock_error
from circuitnn.formats.verilog.clocked_blocks import ClockedBlock, Edge
from circuitnn.formats.verilog.four_state import ONE, ZERO, Bit
from circuitnn.formats.verilog.nets import Driver, Joined, Nets
from circuitnn.logic.literals import (
    FALSE,
    TRUE,
    copied,
    copy_of,
    input_index,
    is_constant,
    is_inverted,
    negate,
    negate_if,
    node_of,
)
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError

_SYNCHRONOUS = "For a synchronous reset, take it out of the sensitivity list."


class FlipFlop(NamedTuple):
    """`start` is None if the file gives none, and `reset` if there is no asynchronous one."""

    origin: Any
    next: Bit
    start: int | None
    reset: int | None


class FlipFlops:
    """Every block must have run, and every output must have been read, before this is made."""

    def __init__(self, nets: Nets, blocks: list[ClockedBlock], input_names: list[str]) -> None:
        self.nets, self.logic, self.blocks = nets, nets.logic, blocks
        self.by_address: dict[int, FlipFlop] = {}
        self.clock: ClockEdge | None = None
        if not blocks:
            return
        # Until `_connect`, each register shows what it holds.
        controls = nets.join(self._control_literals())
        self.clock = common_edge(self._clock_edges(input_names))
        self._check_races()
        resetters = [self._resetting_registers(block, controls) for block in blocks]
        for block in in_time(blocks):
            self._connect(block, controls)
        self._reset_after_the_edge(resetters)

    def _addresses(self, block: ClockedBlock) -> list[int]:
        """A variable that is always assigned before it is read, such as a loop counter, holds nothing."""
        return [address for address in block.writes if self.nets.is_read(address)]

    def _error(self, cause: str, block: ClockedBlock, hint: str) -> CircuitError:
        return CircuitError(cause, self.nets.source.place(block.origin), hint)

    def _control_literals(self) -> Iterable[int]:
        for block in self.blocks:
            for edge, writes in block.resets:
                yield from edge.bit
                for address in self._addresses(block):
                    bit, where = writes.get(address, (ZERO, FALSE))
                    yield from (*bit, where, self.nets.stored[address])

    def _clock_edges(self, input_names: list[str]) -> Iterable[ClockEdge]:
        joined = self.nets.join(literal for block in self.blocks for literal in block.clock.bit)
        for block in self.blocks:
            value, unknown = copied(joined.copies, block.clock.bit)
            place = self.nets.source.place(block.origin)
            if unknown != FALSE or not 0 < node_of(value) <= len(input_names):
                raise gated_clock_error(block.clock.name, place)
            yield ClockEdge(
                input_names[input_index(value)], block.clock.is_rising != is_inverted(value), place
            )
        if joined.hazards:
            raise joined.hazards[0].error

    def _registers_behind(self, addresses: Iterable[int]) -> set[int]:
        return set(self.nets.join(half for address in addresses for half in self.nets.read(address)).states)

    def _check_races(self) -> None:
        """An `=` shows at once, so what runs on the same edge may see the old value or the new."""
        blocking = {
            address for block in self.blocks for address in block.blocking if self.nets.is_read(address)
        }
        for block in in_time(self.blocks if blocking else (), 64):
            racing = self._registers_behind(block.reads) & blocking - block.blocking
            for written, reads in block.late_reads.items():
                if not blocking.isdisjoint(written):
                    racing |= self._registers_behind(reads - block.blocking) & written
            if racing:
                name = self.nets.name(min(racing))
                cause = f"this block depends on '{name}', which is assigned with = on the same edge: a race"
                raise self._error(cause, block, f"Assign '{name}' with <=.")

    def _resetting_registers(self, block: ClockedBlock, controls: Joined) -> list[tuple[int, int]]:
        """The address and the active value of each register that resets this block.

        A reset must be an OR of inputs and registers, or their inverses. Only then can it have no glitch.
        """
        found, ports = [], self.logic.input_count
        for edge, _ in block.resets:
            value, unknown = copied(controls.copies, edge.bit)
            pending = {negate_if(value, edge.is_rising)}
            seen = set(pending)
            while pending:
                idle = pending.pop()
                is_gate = node_of(idle) > controls.logic.input_count
                is_and = not is_inverted(idle) and node_of(idle) not in controls.wide_gates
                if unknown != FALSE or (is_gate and not is_and):
                    cause = f"the asynchronous reset '{edge.name}' comes from logic that can glitch"
                    raise self._error(cause, block, f"Drive it from an input or a register. {_SYNCHRONOUS}")
                if is_gate:
                    pending |= set(controls.logic.nodes[node_of(idle)][1:3]) - seen
                    seen |= pending
                elif idle == FALSE:
                    cause = f"the asynchronous reset '{edge.name}' is always active, so it has no edge"
                    raise self._error(cause, block, "Tie it to its other value, or drive it from an input.")
                elif node_of(idle) > ports:
                    found.append((controls.states[input_index(idle) - ports], is_inverted(idle)))
        return found

    def _connect(self, block: ClockedBlock, controls: Joined) -> None:
        nets, logic = self.nets, self.logic
        active = logic.any_of(negate_if(edge.bit[0], not edge.is_rising) for edge, _ in block.resets)
        for address in self._addresses(block):
            reset = self._reset_value(block, address, controls)
            shown = (
                nets.stored[address] if reset is None else logic.either(active, reset, nets.stored[address])
            )
            nets.drivers[address] = Driver((shown, FALSE), block.origin)
            bit, where = block.writes[address]
            (following,) = logic.pick(where, [bit], [(shown, FALSE)])
            self.by_address[address] = FlipFlop(block.origin, following, self._start(address), reset)

    def _start(self, address: int) -> int | None:
        if address in self.nets.initial:
            return {ZERO: 0, ONE: 1}.get(self.nets.initial[address].bit)
        return None if self.nets.symbol(address).type.isFourState else 0

    def _reset_value(self, block: ClockedBlock, address: int, controls: Joined) -> int | None:
        """None if the resets leave this bit alone."""
        outcomes: list[int | None] = []
        for _, writes in block.resets:
            bit, where = writes.get(address, (ZERO, FALSE))
            value, unknown, where = copied(controls.copies, [*bit, where])
            if where == FALSE or (value, unknown) == (
                copy_of(controls.copies, self.nets.stored[address]),
                FALSE,
            ):
                outcomes.append(None)
            elif where == TRUE and is_constant(value) and unknown == FALSE:
                outcomes.append(value)
            else:
                raise self._reset_error(block, address)
        if len(set(outcomes)) > 1:
            raise self._reset_error(block, address)
        return outcomes[0] if outcomes else None

    def _reset_error(self, block: ClockedBlock, address: int) -> CircuitError:
        name, edges = self.nets.name(address), [edge for edge, _ in block.resets]
        if len(edges) > 1:
            # When one of them ends, a simulator sees no edge of the other, and keeps the old value.
            cause = f"'{name}' has asynchronous controls that differ, such as a set and a reset"
            return self._error(
                cause, block, "Keep one in the sensitivity list, which makes the rest synchronous."
            )
        cause = f"'{name}' has an asynchronous load: it gets no constant while {_active(edges[0])}"
        return self._error(
            cause, block, f"Assign only constants then, and all else under else. {_SYNCHRONOUS}"
        )

    def _reset_after_the_edge(self, resetters: list[list[tuple[int, int]]]) -> None:
        """A register that turns a reset on does so at the clock edge, before the inputs change again."""
        logic, flip_flops = self.logic, self.by_address
        pairs = [(block, sources) for block, sources in zip(self.blocks, resetters, strict=True) if sources]
        dependents = {
            at for block, _ in pairs for at in self._addresses(block) if flip_flops[at].reset is not None
        }
        for block, sources in pairs:
            if chained := dependents.intersection(address for address, _ in sources):
                name = self.nets.name(min(chained))
                cause = (
                    f"'{name}' is an asynchronous reset, and is itself reset by a register, so it can glitch"
                )
                raise self._error(cause, block, _SYNCHRONOUS)
            is_on_at_first = any((flip_flops[address].start or 0) == level for address, level in sources)
            idle = logic.all_of(negate_if(flip_flops[address].next[0], level) for address, level in sources)
            for address in dependents.intersection(block.writes):
                origin, following, start, reset = flip_flops[address]
                if is_on_at_first and start not in (None, reset):
                    name = self.nets.name(address)
                    cause = f"simulators disagree on '{name}', which starts in reset at another value"
                    raise self._error(cause, block, "Make its start value its reset value.")
                (following,) = logic.pick(negate(idle), [ONE if reset else ZERO], [following])
                flip_flops[address] = FlipFlop(origin, following, start, reset)


def _active(edge: Edge) -> str:
    return f"'{edge.name}' is {int(edge.is_rising)}"
