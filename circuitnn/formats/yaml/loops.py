"""The entries of a section, with its `for` loops. Loops are counted first, and expanded on demand."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from circuitnn.formats.yaml.fields import Fields, is_empty
from circuitnn.formats.yaml.tree import LOOP_HEADER, Pairs, Scalar, Tree
from circuitnn.language.expansion.bindings import whole_number
from circuitnn.language.expansion.spelling import spell
from circuitnn.language.expansion.templates import ExpressionTemplate
from circuitnn.language.parser import parse_expression
from circuitnn.model import limits
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError, LoopLine, errors_at

# A name, its line and its value. An assertion has no name.
type Written = tuple[str, int, Tree]
_RANGE_EXAMPLE = "Write 'for i in range(n):', or range(start, stop) or range(start, stop, step)."


def is_body(tree: Tree) -> bool:
    return not isinstance(tree, Scalar) or is_empty(tree)


class SectionLayout(NamedTuple):
    """How a section holds its entries."""

    entries: Callable[[Fields, Tree], list[Written]]
    # Whether a value under a loop's header is its body. A gate may be named like a header.
    is_body: Callable[[Tree], bool] = is_body
    # The mapping of weights within an entry, if it has one. That may hold loops too.
    weights: Callable[[Tree], Pairs | None] = lambda _: None


def named_entries(what: str, example: str) -> SectionLayout:
    """A section that maps names to expressions."""

    def entries(fields: Fields, tree: Tree) -> list[Written]:
        return [(name, *entry) for name, entry in fields.entries(tree, what, example).items()]

    return SectionLayout(entries)


WEIGHTS = named_entries("'weights'", "{a: 1, b: -1}")


@dataclass
class _Loop:
    line: int
    variable: str
    bounds: list[ExpressionTemplate]
    # The outer variables that its range depends on, and the same for the loops in its body.
    reads: set[str]
    inner_reads: set[str]
    # The fields of its body.
    fields: Fields
    body: list[Written | _Loop]
    # The loops in its body, and those in the weights of its gates.
    inner: list[_Loop]
    is_in_weights: bool
    passes: int = 0

    def range(self) -> range:
        values = self.fields.bindings.values
        try:
            numbers = [whole_number(bound.value(values), "a loop's bound") for bound in self.bounds]
            if numbers[2:] == [0]:
                raise CircuitError("a loop's step is 0", hint="Give a step of 1 or more, or a negative one.")
        except CircuitError as error:
            names = [name for name in self.fields.bindings.variables if name in self.reads]
            line = LoopLine.of(self.line, names, [values[name] for name in names]) if names else self.line
            raise error.at(self.fields.place(line)) from None
        return range(*numbers)


class Section[Item](Sequence[Item]):
    """What `read` makes of each entry, on each pass of the loops around it.

    A loop's variable may not hide one of the `ports`, or a name that the section defines.
    """

    def __init__(
        self,
        fields: Fields,
        tree: Tree,
        layout: SectionLayout,
        read: Callable[[Fields, str, int, Tree], Item],
        ports: Collection[str],
    ) -> None:
        self._fields, self._layout, self._read = fields, layout, read
        self._loops: list[_Loop] = []
        self._entries = self._with_loops(fields, tree, layout)
        self._check_variables(ports)
        self._size = self._weights = self._starts = 0
        for entry in self._entries if self._loops else ():
            if isinstance(entry, _Loop):
                self._count(entry, 1)

    def written(self) -> Iterator[tuple[Written, bool]]:
        """Each entry as it stands in the file, and whether it is in a loop."""
        for body in (self._entries, *(loop.body for loop in self._loops)):
            yield from ((each, body is not self._entries) for each in body if not isinstance(each, _Loop))

    def repeated(self) -> Iterator[tuple[Fields, Written, int]]:
        """Each entry of a loop's body, and how often it is repeated."""
        for loop in self._loops:
            yield from ((loop.fields, each, loop.passes) for each in loop.body if not isinstance(each, _Loop))

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)

    @cached_property
    def _items(self) -> list[Item]:
        items: list[Item] = []
        lines: dict[str, int] = {}
        self._expand(self._fields, self._entries, items, lines, ())
        self._check_variables({name.partition("[")[0] for name in lines} if self._loops else ())
        return items

    def _check_variables(self, signals: Collection[str]) -> None:
        for loop in self._loops:
            if loop.variable in signals:
                raise _variable_taken(loop.variable, "a signal").at(self._fields.place(loop.line))

    # These call themselves for each inner loop, and YAML's own nesting is limited.
    def _with_loops(self, fields: Fields, tree: Tree, layout: SectionLayout) -> list[Written | _Loop]:
        return [
            self._loop(fields, entry, layout)
            if LOOP_HEADER.match(entry[0]) and layout.is_body(entry[2])
            else entry
            for entry in layout.entries(fields, tree)
        ]

    def _loop(self, outer: Fields, written: Written, layout: SectionLayout) -> _Loop:
        header, line, tree = written
        with errors_at(outer.place(line)):
            variable, arguments = _header(outer, header.partition(" #")[0].strip())
            bounds = list(map(outer.bindings.constant, arguments))
        if is_empty(tree):
            raise outer.error(line, "this loop has no body", "Indent the lines that it repeats under it.")
        fields = outer.within_loop(variable)
        body = self._with_loops(fields, tree, layout)
        weights = [layout.weights(each[2]) for each in body if not isinstance(each, _Loop)]
        in_weights = [entry for each in weights if each for entry in self._with_loops(fields, each, WEIGHTS)]
        inner = [each for each in (*body, *in_weights) if isinstance(each, _Loop)]
        reads = {node.text for bound in bounds for node in bound.root.walk()}
        inner_reads = {name for each in inner for name in each.reads | each.inner_reads}
        loop = _Loop(line, variable, bounds, reads, inner_reads, fields, body, inner, layout is WEIGHTS)
        if layout is self._layout:
            self._loops.append(loop)
        return loop

    def _count(self, loop: _Loop, times: int) -> None:
        """Add `times` runs of a loop to the section's size. A pass that makes nothing counts as one."""
        numbers = loop.range()
        passes = times * max(0, -((numbers.start - numbers.stop) // numbers.step))
        entries = sum(not isinstance(each, _Loop) for each in loop.body)
        size = passes * entries if passes and loop.body else max(passes, times)
        loop.passes += passes
        self._starts += 1
        if loop.is_in_weights and self._layout is not WEIGHTS:
            self._weights += size
        else:
            self._size += size
        if (
            self._size > limits.GATES
            or self._weights > limits.CONNECTIONS
            or self._starts > limits.LOOP_RANGES
        ):
            limits.check_connection_count(self._weights, loop.fields.place(loop.line))
            limits.check_loops(self._size, self._starts, loop.fields.place(loop.line))
        for inner in loop.inner if passes else ():
            if loop.variable not in inner.reads | inner.inner_reads:
                self._count(inner, passes)
                continue
            # A range that grows is past the limit soonest at one of the two ends.
            values = loop.fields.bindings.values
            for number in _from_both_ends(numbers):
                values[loop.variable] = number
                self._count(inner, times)

    def _expand(
        self,
        fields: Fields,
        entries: Sequence[Written | _Loop],
        items: list[Item],
        lines: dict[str, int],
        numbers: tuple[int, ...],
    ) -> None:
        bindings = fields.bindings
        for entry in entries if numbers else in_time(entries, 8):
            if isinstance(entry, _Loop):
                for number in in_time(entry.range(), 8 * len(entry.body)) if entry.body else ():
                    bindings.values[entry.variable] = number
                    self._expand(entry.fields, entry.body, items, lines, (*numbers, number))
                continue
            written, line, tree = entry
            if numbers:
                line = LoopLine.of(line, bindings.variables, numbers)
            try:
                name = bindings.target(written)
                if name in lines and name:
                    raise _defined_twice(name, written, lines[name], bindings.variables)
                lines[name] = line
                items.append(self._read(fields, name, line, tree))
            except CircuitError as error:
                if numbers:
                    line = LoopLine.of(error.place.line or int(line), bindings.variables, numbers)
                    raise error.moved(fields.place(line)) from None
                raise error.at(fields.place(line)) from None


def _header(fields: Fields, text: str) -> tuple[str, list[str]]:
    """The variable, and the text of each argument of `range`."""
    header = re.fullmatch(r"for\s+([^\W\d]\w*)\s+in\s+(range\s*\(.*\))", text, re.DOTALL | re.IGNORECASE)
    call = header and parse_expression(header[2]).root
    if not (header and call and call.op == "call" and 1 <= len(call.operands) <= 3) or any(call.keywords):
        raise CircuitError(f"'{text[:60]}' is not a loop over a range", hint=_range_hint(text))
    if header[1] in fields.bindings:
        raise _variable_taken(header[1], "a parameter, or an outer loop's variable")
    return header[1], list(map(spell, call.operands))


def _variable_taken(variable: str, owner: str) -> CircuitError:
    return CircuitError(f"'{variable}' is already {owner}", hint="Give the loop another variable.")


def _range_hint(text: str) -> str:
    if dots := re.fullmatch(r"for\s+(\w+)\s+in\s+(.+?)\s*\.\.\s*(.+)", text[:200]):
        return f"Write 'for {dots[1]} in range({dots[2]}, {dots[3]} + 1):'. A range stops before its end."
    return _RANGE_EXAMPLE


def _from_both_ends(numbers: range) -> Iterator[int]:
    while numbers:
        yield numbers[-1]
        yield from numbers[:-1][:1]
        numbers = numbers[1:-1]


def _defined_twice(name: str, written: str, first_line: int, variables: Sequence[str]) -> CircuitError:
    first = f" (first on line {first_line})" if int(first_line) else ""
    unused = [variable for variable in variables if not re.search(rf"\[.*\b{variable}\b", written)]
    hint = "Rename or remove one of the two."
    if unused:
        hint = f"Each pass needs a name of its own: write {written}{''.join(f'[{each}]' for each in unused)}."
    return CircuitError(f"'{name}' is defined twice{first}", hint=hint)
