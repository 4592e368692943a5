"""Arrays of buses. If a loop defines `row[i][j]`, or makes `row[i]` wide, then `row[2]` is the bus `row_2`.

Which names are arrays is decided once, on the text as it is written, before any loop is expanded.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from circuitnn.language.constants import member, sliced
from circuitnn.language.parser import parse_expression
from circuitnn.language.printing import words
from circuitnn.language.translation import GATE_FUNCTIONS
from circuitnn.model.errors import CircuitError
from circuitnn.model.expression import COMPARISONS, Node
from circuitnn.model.ordering import reachable

_ONE_BIT = {*COMPARISONS, "and", "or", "xor", "not", "member"}
_COPY_OUTPUT = re.compile(r"(\w+)\[([0-9]+)\]\.(.+)")


class Array(NamedTuple):
    # How many of its indices become a part of the name. Any further one picks bits.
    rank: int
    separator: str = "_"


class Unexpanded(NamedTuple):
    """A definition before expansion. A gate with keys has the value of its width: "1", or "2" for more."""

    target: str
    value: str
    in_loop: bool


def find_arrays(
    definitions: Collection[Unexpanded],
    texts: Collection[str],
    ports: Mapping[str, int],
    constants: Collection[str],
    uses: Collection[str],
) -> dict[str, Array]:
    """`texts` are all the expressions of the file, and `ports` has the width of each port."""
    names = {_stem(each.target) for each in definitions if each.in_loop and "[" in each.target} - set(ports)
    by_stem: dict[str, list[Unexpanded]] = {}
    for each in definitions:
        by_stem.setdefault(_stem(each.target), []).append(each)
    depths = {name: _depth(each) for name, each in by_stem.items()}
    buses, indexed_further = _how_read(
        depths, (text for text in texts if not names.isdisjoint(words(text))), constants
    )
    buses.update(name for name in names if any(":" in each.target for each in by_stem[name]))
    wide = _Widths(by_stem, depths, ports, constants, uses, names - buses).wide(indexed_further)
    ranks = {name: depths[name] - (name in buses or name not in wide) for name in names}
    taken = [*ports, *by_stem]
    return {name: Array(rank, _separator(name, taken)) for name, rank in ranks.items() if rank > 0}


def with_rows_named(root: Node, arrays: Mapping[str, Array]) -> Node:
    """`root` has its indices worked out. It is left as it is, since it may be shared."""
    known = dict(arrays)

    def pick(name: str, high: int, low: int) -> Node:
        rank, separator = known.get(name, Array(0))
        if not rank or high != low:
            return sliced(Node("name", [], name), high, low)
        known[row := f"{name}{separator}{high}"] = Array(rank - 1, separator)
        return Node("name", [], row)

    def visit(node: Node, operands: list[Node]) -> Node:
        if node.op == "slice" and (not operands or operands[0].op == "name"):
            return pick(operands[0].text if operands else node.text, *node.span)
        if node.op == "name" and (output := _COPY_OUTPUT.fullmatch(node.text)) and output[1] in known:
            return member(pick(output[1], int(output[2]), int(output[2])), output[3])
        if node.op == "member":
            return member(operands[0], node.text)
        return node.with_operands(operands) if operands else node

    return root.fold(visit)


def _stem(text: str) -> str:
    return text.partition("[")[0].strip()


def _parsed(text: str) -> Node:
    try:
        return parse_expression(text).root
    except CircuitError:
        # The mistake is reported, with its line, when the text is expanded.
        return Node("name", [], text)


def _indices(node: Node) -> tuple[str, list[Node]]:
    """The name under a chain of indices, if there is one, and the chain from the inside out."""
    chain = []
    while node.op in ("index", "slice"):
        chain.append(node)
        if not node.operands:
            break
        node = node.operands[0]
    return node.text if node.op in ("name", "slice") else "", chain[::-1]


def _is_slice(node: Node) -> bool:
    return len(node.operands) == 3 or node.span[0] != node.span[1]


def _reads(root: Node) -> Iterator[tuple[str, list[Node]]]:
    """Each name that is read, with all of its indices."""
    pending = [root]
    while pending:
        name, chain = _indices(node := pending.pop())
        if name:
            yield name, chain
        pending += [bound for each in chain for bound in each.operands[1:]] if name else node.operands


def _how_read(
    depths: Mapping[str, int], texts: Iterable[str], constants: Collection[str]
) -> tuple[set[str], set[str]]:
    """The names whose entries are read together as a bus, and those whose entries are indexed in turn."""
    buses, indexed_further = set(), set()
    for name, chain in (read for text in texts for read in _reads(_parsed(text))):
        if depth := depths.get(name):
            last = chain[depth - 1] if len(chain) >= depth else None
            bounds = [read for bound in last.operands[1:] for read, _ in _reads(bound)] if last else []
            if last is None or _is_slice(last) or not all(bound in constants for bound in bounds):
                buses.add(name)
            elif len(chain) > depth:
                indexed_further.add(name)
    return buses, indexed_further


class _Widths(NamedTuple):
    """Which names may hold more than a bit. An output of a sub-circuit counts as one bit."""

    definitions: Mapping[str, list[Unexpanded]]
    depths: Mapping[str, int]
    ports: Mapping[str, int]
    constants: Collection[str]
    uses: Collection[str]
    # The names that are arrays if they are wide.
    candidates: set[str]

    def wide(self, known: set[str]) -> set[str]:
        # The empty name stands for any value that is wide in itself.
        readers: dict[str, list[str]] = {"": [*known]}

        @cache
        def sources(name: str) -> list[str]:
            roots = [_parsed(each.value) for each in self.definitions.get(name, ())]
            found = [source for root in roots for source in root.fold(self._sources)]
            for source in found:
                readers.setdefault(source, []).append(name)
            return found

        reachable(self.candidates, sources)
        return set(reachable([""], lambda name: readers.get(name, ())))

    def _sources(self, node: Node, operands: list[list[str]]) -> list[str]:
        """The names whose being wide makes this node wide."""
        name, chain = _indices(node)
        if chain:
            is_entry = name in self.candidates and len(chain) == self.depths[name]
            is_row = len(chain) < self.depths.get(name, 0)
            return [""] if _is_slice(node) or is_row else [name] * is_entry
        if node.op == "name":
            is_bus = self.ports[name] > 1 if name in self.ports else self.depths.get(name, 0) > 0
            return [""] if is_bus or name in self.constants else [name] * (name not in self.ports)
        if node.op in ("&", "|", "^", "~", "if"):
            return [each for operand in (operands[::2] if node.op == "if" else operands) for each in operand]
        is_gate = node.op == "call" and (node.text in self.uses or node.text.upper() in GATE_FUNCTIONS)
        is_bit = (
            node.value in (0, 1) if node.op == "number" else node.op == "%" and node.operands[1].value == 2
        )
        return [] if is_gate or is_bit or node.op in _ONE_BIT else [""]


def _depth(definitions: Iterable[Unexpanded]) -> int:
    """The most indices that a name is defined with."""
    return max((each.target.count("][") + ("[" in each.target) for each in definitions), default=0)


def _separator(name: str, taken: Iterable[str]) -> str:
    """Enough underscores that no row takes one of the file's own names."""
    clashes = (
        re.fullmatch(rf"{re.escape(name)}(_+)[0-9].*", each) for each in taken if each.startswith(name)
    )
    return "_" * (1 + max((len(clash[1]) for clash in clashes if clash), default=0))
