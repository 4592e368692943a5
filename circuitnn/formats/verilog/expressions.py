"""The value of an expression, as symbolic bits. slang has settled every width and sign beforehand."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from pyslang import SVInt, ast

from circuitnn.formats.verilog.compared_sums import compared_sum
from circuitnn.formats.verilog.four_state import DIGITS, ONE, ZERO, Bit, Vector, X, Z, number_of, vector_of
from circuitnn.formats.verilog.nets import Nets
from circuitnn.formats.verilog.operators import binary, unary
from circuitnn.logic.literals import FALSE, TRUE
from circuitnn.model.errors import CircuitError

Kind = ast.ExpressionKind
# None stands for a bit past the end of a variable.
type Addresses = Sequence[int | None]

_NAMES = (Kind.NamedValue, Kind.HierarchicalValue)
_SELECTS = (Kind.ElementSelect, Kind.RangeSelect, Kind.MemberAccess)
_LITERALS = (Kind.IntegerLiteral, Kind.UnbasedUnsizedIntegerLiteral)
_PATTERNS = (Kind.SimpleAssignmentPattern, Kind.StructuredAssignmentPattern, Kind.ReplicatedAssignmentPattern)
_CONSTANTS = (ast.SymbolKind.Parameter, ast.SymbolKind.EnumValue, ast.SymbolKind.Specparam)


class PartSelect(NamedTuple):
    """`width` bits from bit `start + step * index` of a whole, which has `size` bits."""

    selector: Vector
    signed: bool
    start: int
    step: int
    width: int
    size: int

    def part[Item](self, whole: Sequence[Item], index: int, outside: Item) -> Sequence[Item]:
        low = self.start + self.step * index
        if 0 <= low <= self.size - self.width:
            return whole[low : low + self.width]
        return [whole[at] if 0 <= at < self.size else outside for at in range(low, low + self.width)]

    def indices(self) -> range:
        """The values that the index can hold, and that select something."""
        ends = sorted((end - self.start) // self.step for end in (-self.width, self.size))
        least = -(1 << len(self.selector) - 1) if self.signed else 0
        return range(max(ends[0] + 1, least), min(ends[1], least + (1 << len(self.selector))))


class ExpressionEvaluator(ABC):
    def __init__(self, nets: Nets) -> None:
        self.nets, self.logic, self.source = nets, nets.logic, nets.source
        # What slang leaves implicit: the port in a connection, or the left side of `+=`.
        self.implied: Vector = ()
        self._parameters: dict[Any, Vector] = {}

    @abstractmethod
    def read(self, address: int, expression: Any) -> Bit: ...

    @abstractmethod
    def call(self, expression: Any) -> Vector: ...

    def value(self, expression: Any) -> Vector:
        kind = expression.kind
        if kind in _NAMES or kind in _SELECTS:
            addresses = self.locate(expression)
            if addresses is None:
                return self._selected(expression) if kind in _SELECTS else self._parameter(expression)
            return [X if at is None else self.read(at, expression) for at in addresses]
        if kind == Kind.BinaryOp:
            return self._chain(expression)
        if kind == Kind.UnaryOp:
            if (result := unary(self.logic, expression.op, self.value(expression.operand))) is None:
                raise self.source.unsupported("++ or -- inside an expression", expression)
            return result
        if kind == Kind.Conversion:
            return self._converted(expression)
        if kind in _LITERALS:
            return _digits(expression.value)
        if kind == Kind.ConditionalOp:
            return self._conditional(expression)
        if kind == Kind.Concatenation:
            return self._joined([part for part in expression.operands if not part.type.isVoid], expression)
        if kind == Kind.Replication:
            part = self.value(expression.concat)
            return [*part] * (self.nets.width(expression.type, expression) // len(part))
        if kind in _PATTERNS:
            parts = self._joined(expression.elements, expression)
            return [*parts] * (self.nets.width(expression.type, expression) // len(parts))
        if kind in (Kind.EmptyArgument, Kind.LValueReference):
            return self.implied
        if kind == Kind.Inside:
            left = self.value(expression.left)
            return [self.logic.any_bit([self.inside(left, item) for item in expression.rangeList])]
        if kind == Kind.Call:
            return self._system_call(expression) if expression.isSystemCall else self.call(expression)
        return self._constant(expression, f"an expression of the kind {kind.name}")

    def truth(self, expression: Any) -> Bit:
        return self.logic.any_bit(self.value(expression))

    def inside(self, left: Vector, item: Any) -> Bit:
        logic = self.logic
        if item.kind == Kind.ValueRange:
            below = logic.less(left, self.value(item.left), item.left.type.isSigned)
            above = logic.less(self.value(item.right), left, item.right.type.isSigned)
            return logic.bit_not(logic.bit_or(below, above))
        if not item.type.isIntegral:
            raise self.source.unsupported("an array after 'inside'", item)
        return logic.wildcard_equal(left, self.value(item))

    def locate(self, expression: Any) -> Addresses | None:
        """The bits of a net or variable, or of a constant select of one. None for anything else."""
        kind = expression.kind
        if kind in _NAMES:
            symbol = expression.symbol
            if symbol.kind == ast.SymbolKind.ModportPort and symbol.internalSymbol:
                symbol = symbol.internalSymbol
            return None if symbol.kind in _CONSTANTS else self.nets.addresses(symbol)
        if kind not in _SELECTS or (whole := self.locate(expression.value)) is None:
            return None
        selection = self._selection(expression, len(whole))
        index = number_of(selection.selector, selection.signed)
        return None if index is None else selection.part(whole, index, None)

    def targets(self, expression: Any) -> list[tuple[int, Addresses]]:
        """The bits that an assignment to this may write, each with the condition on which it does."""
        if (addresses := self.locate(expression)) is not None:
            return [(TRUE, addresses)]
        if expression.kind not in _SELECTS:
            raise self.source.unsupported("an assignment to this", expression)
        selection = self._selection(expression, self.nets.width(expression.value.type, expression))
        index, logic = selection.selector, self.logic
        hits = {at: logic.identical(index, vector_of(at, len(index))) for at in selection.indices()}
        return [
            (logic.and_(condition, hit), selection.part(whole, at, None))
            for condition, whole in self.targets(expression.value)
            for at, hit in hits.items()
            if hit != FALSE
        ]

    def _selection(self, expression: Any, size: int) -> PartSelect:
        width = self.nets.width(expression.type, expression)
        if expression.kind == Kind.MemberAccess:
            return PartSelect([ZERO], False, expression.member.bitOffset, 1, width, size)
        bounds = expression.value.type.fixedRange
        if size == 1 and (width > 1 or expression.value.type.isSigned):
            cause = "simulators disagree on this select from a vector of one bit"
            raise CircuitError(cause, self.source.place(expression), "Leave out the select.")
        element, descending = size // bounds.width, bounds.isDescending
        step = element if descending else -element
        start = -step * bounds.right
        if expression.kind == Kind.ElementSelect:
            index = expression.selector
        elif expression.selectionKind == ast.RangeSelectionKind.Simple:
            index = expression.right
        else:
            index = expression.left
            if (expression.selectionKind == ast.RangeSelectionKind.IndexedUp) != descending:
                # The index names the most significant element of the part.
                start -= width - element
        return PartSelect(self.value(index), index.type.isSigned, start, step, width, size)

    def _selected(self, expression: Any) -> Vector:
        whole = self.value(expression.value)
        selection = self._selection(expression, len(whole))
        if (index := number_of(selection.selector, selection.signed)) is not None:
            return selection.part(whole, index, X)
        wrap = 1 << len(selection.selector)
        table = {index % wrap: selection.part(whole, index, X) for index in selection.indices()}
        return self.logic.look_up(selection.selector, table, selection.width)

    def _chain(self, expression: Any) -> Vector:
        """`a | b | c` nests to the left, thousands deep in a netlist, so it is followed in a loop."""
        if (fires := compared_sum(self.nets, expression, self.value)) is not None:
            return [fires]
        chain = []
        while expression.kind == Kind.BinaryOp:
            chain.append(expression)
            expression = expression.left
        result = self.value(expression)
        for operation in reversed(chain):
            result = binary(self.logic, operation, result, self.value(operation.right))
        return result

    def _conditional(self, expression: Any) -> Vector:
        """A side that a constant condition rules out is not evaluated, so that a recursion can end."""
        arms = []
        while expression.kind == Kind.ConditionalOp:
            condition = self.condition(expression)
            if condition not in (ZERO, ONE):
                arms.append((condition, self.value(expression.left)))
            expression = expression.left if condition == ONE else expression.right
        result = self.value(expression)
        for condition, chosen in reversed(arms):
            result = self.logic.conditional(condition, chosen, result)
        return result

    def condition(self, choice: Any) -> Bit:
        """That of an `if` or a `?:`."""
        first, *others = choice.conditions
        if others or first.pattern:
            raise self.source.unsupported("pattern matching", choice)
        return self.truth(first.expr)

    def _converted(self, expression: Any) -> Vector:
        operand, type = expression.operand, expression.type
        if operand.type.isFloating:
            return self._constant(expression, "a real number that is not constant")
        bits, width = self.value(operand), self.nets.width(type, expression)
        # An operand takes the sign of the expression around it. An assigned value keeps its own.
        propagated = expression.conversionKind == ast.ConversionKind.Propagated
        signed = (type if propagated else operand.type).isSigned
        unsized = operand.kind == Kind.IntegerLiteral and operand.isDeclaredUnsized and bits[-1] in (X, Z)
        bits = [*bits[:width], *[bits[-1] if signed or unsized else ZERO] * (width - len(bits))]
        return bits if propagated else self.held_by(type, bits)

    def held_by(self, type: Any, bits: Vector) -> Vector:
        """A type such as `bit` or `int` turns x and z into 0."""
        return bits if type.isFourState else [(self.logic.is_one(bit), FALSE) for bit in bits]

    def _joined(self, parts: Sequence[Any], expression: Any) -> Vector:
        self.nets.width(expression.type, expression)
        return [bit for part in reversed(parts) for bit in self.value(part)]

    def _system_call(self, call: Any) -> Vector:
        name, logic = call.subroutineName, self.logic
        if name in ("$signed", "$unsigned"):
            return self.value(call.arguments[0])
        if name == "$isunknown":
            return [(logic.any_unknown(self.value(call.arguments[0])), FALSE)]
        if name == "$clog2" and (number := number_of(self.value(call.arguments[0]))) is not None:
            return vector_of(max(number - 1, 0).bit_length(), 32)
        if name not in ("$countones", "$onehot", "$onehot0"):
            return self._constant(call, name)
        count = vector_of(0, 32)
        for bit in self.value(call.arguments[0]):
            count = logic.arithmetic("+", count, [(logic.is_one(bit), FALSE), *[ZERO] * 31], False)
        if name == "$countones":
            return count
        return [
            logic.equal(count, vector_of(1, 32))
            if name == "$onehot"
            else logic.less(count, vector_of(2, 32), False)
        ]

    def _parameter(self, expression: Any) -> Vector:
        symbol = expression.symbol
        if symbol not in self._parameters:
            self.nets.width(symbol.type, expression)
            self._parameters[symbol] = _constant_bits(symbol.value)
        return self._parameters[symbol]

    def _constant(self, expression: Any, what: str) -> Vector:
        """What has no logic of its own is accepted where slang can compute it, as with `$bits(a)`."""
        constant = expression.eval(ast.EvalContext(self.source.top))
        if not isinstance(constant.value, SVInt):
            raise self.source.unsupported(what, expression)
        return _digits(constant.value)


def _digits(number: Any) -> Vector:
    if not number.hasUnknown and number.bitWidth < 64:
        return vector_of(int(number), number.bitWidth)
    return [DIGITS[str(number[index]).lower()] for index in range(number.bitWidth)]


def _constant_bits(constant: Any) -> Vector:
    if isinstance(constant.value, SVInt):
        return _digits(constant.value)
    return [bit for element in reversed(constant.value) for bit in _constant_bits(element)]
