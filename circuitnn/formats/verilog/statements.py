"""One run of a block, function or task, down all of its paths at once."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from pyslang import ast

from circuitnn.formats.verilog.expressions import Addresses, ExpressionEvaluator, Kind
from circuitnn.formats.verilog.four_state import ONE, ZERO, Bit, Vector, X, Z, vector_of
from circuitnn.formats.verilog.memory_files import memory_words
from circuitnn.formats.verilog.nets import Nets
from circuitnn.formats.verilog.variables import Variables
from circuitnn.logic.literals import FALSE, TRUE, negate
from circuitnn.model import limits
from circuitnn.model.deadline import count_work
from circuitnn.model.errors import CircuitError

Step = ast.StatementKind
_LOOPS = (Step.ForLoop, Step.WhileLoop, Step.DoWhileLoop, Step.RepeatLoop, Step.ForeachLoop)
_WILDCARDS = {ast.CaseStatementCondition.WildcardJustZ: Z, ast.CaseStatementCondition.WildcardXOrZ: X}
_INCREMENTS = (ast.UnaryOperator.Preincrement, ast.UnaryOperator.Postincrement)
_DECREMENTS = (ast.UnaryOperator.Predecrement, ast.UnaryOperator.Postdecrement)
_MESSAGES = ("$display", "$write", "$strobe", "$monitor", "$info", "$warning", "$error", "$dump")
# The most turns of one loop, and the most of those on which signals decide whether it goes on.
_MOST_TURNS = 1 << 17
_MOST_OPEN_TURNS = 1 << 10
_BREAK, _CONTINUE, _RETURN = object(), object(), object()
LATCH_HINT = "Assign every variable on every path before it is read: add an else or a default."


class StatementRunner(ExpressionEvaluator):
    def __init__(self, nets: Nets) -> None:
        super().__init__(nets)
        self._locals: dict[Any, set[int]] = {}
        self._calls: list[Any] = []
        self.begin()

    def begin(self, initial: bool = False) -> None:
        self.variables = Variables(self.logic)
        self.initial = initial
        # Whether it has made an assignment with `=`.
        self.has_blocked = False
        # The bits that the run took from outside, with the expression that first read each.
        self.reads: dict[int, Any] = {}
        # Those that were read outside any function or task, which is as far as @* looks.
        self.direct_reads: set[int] = set()

    def read(self, address: int, expression: Any) -> Bit:
        if own := self.variables.assigned.get(address):
            return self.settled(address, *own, expression)
        if self.initial:
            if address not in self.nets.initial:
                cause = f"an initial value reads '{self.nets.name(address)}', which is not constant"
                raise CircuitError(cause, self.source.place(expression), "Use assign, or always @*.")
            return self.nets.initial[address].bit
        self.reads.setdefault(address, expression)
        if not self._calls:
            self.direct_reads.add(address)
        return self.nets.read(address)

    def is_local(self, address: int) -> bool:
        """Whether it belongs to a function or task that is running."""
        return any(address in self._locals[call] for call in self._calls)

    def settled(self, address: int, bit: Bit, assigned: int, origin: Any) -> Bit:
        """On a path that has not assigned it, a variable keeps its value from an earlier run."""
        stale = self.logic.and_(self.variables.path, negate(assigned))
        if stale == FALSE:
            return bit
        return self.nets.marked(bit, self.nets.hazard(stale, self.latch_error(address, origin)))

    def latch_error(self, address: int, origin: Any) -> CircuitError:
        name = self.nets.name(address)
        cause = f"this is a level-sensitive latch, as '{name}' can keep an old value"
        return CircuitError(cause, self.source.place(origin), LATCH_HINT)

    def assign(self, target: Any, bits: Vector, nonblocking: bool = False) -> None:
        writes: list[tuple[int, Addresses, Vector]] = []
        pending = [target]
        while pending:
            part = pending.pop()
            if part.kind == Kind.Concatenation:
                pending += part.operands
                continue
            width = self.nets.width(part.type, part)
            taken, bits = self.held_by(part.type, bits[:width]), bits[width:]
            writes += [(condition, addresses, taken) for condition, addresses in self.targets(part)]
        self.has_blocked |= not nonblocking
        function = next((call for call in reversed(self._calls) if not call.returnType.isVoid), None)
        for condition, addresses, taken in writes:
            for address, bit in zip(addresses, taken, strict=True):
                if address is None:
                    continue
                if function and (nonblocking or address not in self._locals[self._calls[-1]]):
                    raise self.source.unsupported("a function that assigns outside itself", target)
                self.variables.write(~address if nonblocking else address, bit, condition)

    def connect(self, assignment: Any, bits: Vector) -> None:
        """Give an output of a module, gate or task to what it is connected to."""
        self.implied = bits
        self.assign(assignment.left, self.value(assignment.right))

    def store(self, symbol: Any, bits: Vector) -> None:
        for address, bit in zip(self.nets.addresses(symbol), self.held_by(symbol.type, bits), strict=True):
            self.variables.write(address, bit)

    def load(self, symbol: Any) -> Vector:
        return [self.read(address, symbol) for address in self.nets.addresses(symbol)]

    def perform(self, expression: Any) -> None:
        """An expression that stands as a statement."""
        kind = expression.kind
        if kind == Kind.Assignment:
            timing = expression.timingControl
            if timing and not (expression.isNonBlocking and timing.kind == ast.TimingControlKind.Delay):
                raise self.source.unsupported("waiting inside a block", expression)
            if expression.isCompound:
                self.implied = self.value(expression.left)
            self.assign(expression.left, self.value(expression.right), expression.isNonBlocking)
        elif kind == Kind.UnaryOp and expression.op in (*_INCREMENTS, *_DECREMENTS):
            old, operator = self.value(expression.operand), "+" if expression.op in _INCREMENTS else "-"
            self.assign(
                expression.operand, self.logic.arithmetic(operator, old, vector_of(1, len(old)), False)
            )
        elif kind != Kind.Call or not expression.isSystemCall:
            self.value(expression)
        elif self.initial and expression.subroutineName in ("$readmemb", "$readmemh"):
            for address, bit in memory_words(self, expression):
                self.variables.write(address, bit)
        elif not expression.subroutineName.startswith(_MESSAGES):
            raise self.source.unsupported(expression.subroutineName, expression)

    def run(self, statement: Any) -> None:
        variables = self.variables
        if statement is None or variables.path == FALSE:
            return
        kind, path, since = statement.kind, variables.path, len(variables.jumps)
        if kind == Step.ExpressionStatement:
            self.perform(statement.expr)
        elif kind == Step.List:
            for each in statement.list:
                self.run(each)
        elif kind == Step.Block and statement.blockKind == ast.StatementBlockKind.Sequential:
            block = statement.blockSymbol
            self.run(statement.body)
            variables.land(block, path, since)
        elif kind in (Step.Conditional, Step.Case, Step.ImmediateAssertion):
            self._choose(self._case_arms(statement) if kind == Step.Case else self._if_arms(statement))
            variables.land(None, path, since)
        elif kind in _LOOPS:
            self._loop(statement)
            variables.land(_BREAK, path, since)
        elif kind == Step.VariableDeclaration:
            self._declare(statement.symbol)
        elif kind in (Step.Break, Step.Continue):
            variables.jump(_BREAK if kind == Step.Break else _CONTINUE)
        elif kind == Step.Return:
            if statement.expr:
                self.store(self._calls[-1].returnValVar, self.value(statement.expr))
            variables.jump(_RETURN)
        elif kind == Step.Disable:
            target = statement.target.symbol
            variables.jump(_RETURN if target in self._calls[-1:] else target)
        elif kind != Step.Empty:
            what = "waiting inside a block" if kind == Step.Timed else f"a statement of the kind {kind.name}"
            raise self.source.unsupported(what, statement)

    def _declare(self, symbol: Any) -> None:
        """An automatic variable starts afresh. A static one keeps what an earlier run left."""
        if symbol.lifetime == ast.VariableLifetime.Automatic:
            fresh = [X] * len(self.nets.addresses(symbol))
            self.store(symbol, self.value(symbol.initializer) if symbol.initializer else fresh)

    def _if_arms(self, statement: Any) -> Iterator[tuple[int, Any]]:
        if statement.kind == Step.ImmediateAssertion:
            yield from ((self.truth(statement.cond)[0], statement.ifTrue), (TRUE, statement.ifFalse))
            return
        while statement and statement.kind == Step.Conditional:
            yield self.condition(statement)[0], statement.ifTrue
            statement = statement.ifFalse
        yield TRUE, statement

    def _case_arms(self, case: Any) -> Iterator[tuple[int, Any]]:
        """The first match wins. `unique`, `priority`, full_case and parallel_case change no value."""
        logic, selector = self.logic, self.value(case.expr)
        if case.condition == ast.CaseStatementCondition.Normal and not case.expr.type.isSigned:
            self._check_signs(case)
        for item in case.items:
            if case.condition == ast.CaseStatementCondition.Inside:
                hits = [self.inside(selector, label)[0] for label in item.expressions]
            else:
                wild = _WILDCARDS.get(case.condition)
                hits = [logic.identical(selector, self.value(label), wild) for label in item.expressions]
            yield logic.any_of(hits), item.stmt
        yield TRUE, case.defaultCase

    def _check_signs(self, case: Any) -> None:
        """The standard compares these without their signs, and Icarus Verilog with them."""
        selector = _unconverted(case.expr).type
        labels = [_unconverted(label) for item in case.items for label in item.expressions]
        wider = [each for each in labels if each.type.isSigned and each.type.bitWidth > selector.bitWidth]
        extended = selector.isSigned and selector.bitWidth < case.expr.type.bitWidth
        if extended or any(self.value(label)[-1] == ONE for label in wider):
            cause = "simulators disagree on a case that mixes signs and widths"
            hint = "Give the selector and the labels one width."
            raise CircuitError(cause, self.source.place(case), hint)

    def _choose(self, arms: Iterator[tuple[int, Any]]) -> None:
        """Run the first arm whose condition is 1. That of the last is TRUE."""
        variables, taken = self.variables, []
        for condition, body in arms:
            if condition == TRUE:
                self.run(body)
                break
            if condition != FALSE:
                before = variables.branch()
                variables.enter(before, condition)
                self.run(body)
                taken.append((condition, variables.branch()))
                variables.path = self.logic.and_(before.path, negate(condition))
                variables.assigned = before.assigned
        for condition, branch in reversed(taken):
            variables.merge(condition, branch)

    def _loop(self, loop: Any) -> None:
        variables, start = self.variables, len(self.variables.jumps)
        for turn, goes_on in enumerate(self._turns(loop)):
            if goes_on == FALSE or variables.path == FALSE:
                break
            if turn > _MOST_TURNS or len(variables.jumps) - start > _MOST_OPEN_TURNS:
                cause = f"this loop has not ended after {turn - 1:,} turns"
                raise CircuitError(cause, self.source.place(loop), "Give it a small constant bound.")
            count_work(32)
            limits.check_gate_count(self.logic.operation_count)
            if goes_on != TRUE:
                variables.jump(_BREAK, negate(goes_on))
            path, since = variables.path, len(variables.jumps)
            self.run(loop.body)
            variables.land(_CONTINUE, path, since)
            if variables.path == FALSE:
                break

    def _turns(self, loop: Any) -> Iterator[int]:
        """Before each turn, the condition on which the loop takes it."""
        if loop.kind == Step.ForeachLoop:
            dimension, *others = [each for each in loop.loopDims if each.loopVar]
            if others or dimension.range is None:
                raise self.source.unsupported("foreach over several dimensions", loop)
            bounds = dimension.range
            for index in range(bounds.lower, bounds.upper + 1)[:: -1 if bounds.isDescending else 1]:
                self.store(dimension.loopVar, vector_of(index, 32))
                yield TRUE
        elif loop.kind == Step.RepeatLoop:
            times = [*self.value(loop.count)]
            times.append(times[-1] if loop.count.type.isSigned else ZERO)
            yield from (self.logic.less(vector_of(turn, len(times)), times, True)[0] for turn in count())
        else:
            is_for = loop.kind == Step.ForLoop
            condition = loop.stopExpr if is_for else loop.cond
            for initializer in loop.initializers if is_for else ():
                self.perform(initializer)
            if loop.kind == Step.DoWhileLoop:
                yield TRUE
            while True:
                yield self.truth(condition)[0] if condition else TRUE
                for step in loop.steps if is_for else ():
                    self.perform(step)

    def call(self, expression: Any) -> Vector:
        routine, variables, implied = expression.subroutine, self.variables, self.implied
        pairs = list(zip(routine.arguments, expression.arguments, strict=True))
        given = [(formal, self.value(actual)) for formal, actual in pairs if _is_input(formal)]
        if any(formal.direction.name not in ("In", "Out") for formal, _ in pairs):
            raise self.source.unsupported("an inout or ref argument", expression)
        if routine in self._calls and routine.defaultLifetime != ast.VariableLifetime.Automatic:
            raise self.source.unsupported("recursion without 'automatic'", expression)
        if routine.returnValVar and len(given) < len(pairs):
            raise self.source.unsupported("a function with an output argument", expression)
        own = self._variables_of(routine)
        outer = {address: variables.assigned.pop(address) for address in own if address in variables.assigned}
        self._calls.append(routine)
        results = [formal for formal, _ in pairs if not _is_input(formal)]
        results += [routine.returnValVar] if routine.returnValVar else []
        for symbol in results:
            self._declare(symbol)
        for formal, bits in given:
            self.store(formal, bits)
        path, since = variables.path, len(variables.jumps)
        self.run(routine.body)
        variables.land(_RETURN, path, since)
        # On a path that no input takes, the body has not run.
        values = [
            [X] * len(self.nets.addresses(each)) if path == FALSE else self.load(each) for each in results
        ]
        self._calls.pop()
        for address in own:
            variables.assigned.pop(address, None)
        variables.assigned.update(outer)
        for actual, bits in zip(
            [actual for formal, actual in pairs if not _is_input(formal)], values, strict=False
        ):
            self.connect(actual, bits)
        self.implied = implied
        return values[0] if routine.returnValVar else ()

    def _variables_of(self, routine: Any) -> set[int]:
        if routine not in self._locals:
            self._locals[routine], pending = set(), list(routine)
            while pending:
                member = pending.pop()
                if member.kind == ast.SymbolKind.StatementBlock:
                    pending += member
                elif isinstance(member, ast.VariableSymbol):
                    self._locals[routine].update(self.nets.addresses(member))
        return self._locals[routine]


def _unconverted(expression: Any) -> Any:
    while expression.kind == Kind.Conversion:
        expression = expression.operand
    return expression


def _is_input(formal: Any) -> bool:
    return bool(formal.direction == ast.ArgumentDirection.In)
