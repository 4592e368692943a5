"""Parsed expressions, and the one way to walk them."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter
from typing import Any

from circuitnn.model.errors import NOWHERE, Place

COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}


class Node:
    """`op` is one of:

    - `name` (in `text`), `number` (in `value`, spelt `text`);
    - `slice` of its operand, or else of the name in `text`, where `span` is (high, low);
    - `index` (whole, bit) or (whole, high, low), where a bound is not a plain number;
    - `member` called `text` of an `index`, as in `bit[i].sum`. It becomes a `name` once `i` has a value;
    - `call` of `text`, where `keywords` has a name or None for each operand, and `port` may pick an output;
    - `if` (then, condition, else), `neg`, `~`, `not`, `<<`, `>>`, `%`, `//`, `**`, or a comparison;
    - `+`, `*`, `&`, `^`, `|`, `and`, `xor` or `or`, over any number of operands.

    It is not a dataclass, since Dask and others recurse through those.
    """

    __slots__ = ("bracketed", "keywords", "nesting", "op", "operands", "port", "span", "text", "value")

    def __init__(
        self,
        op: str,
        operands: list[Node],
        text: str = "",
        value: Fraction | int = 0,
        span: tuple[int, int] = (0, 0),
        keywords: tuple[str | None, ...] = (),
        bracketed: bool = False,
        nesting: int = 0,
        port: str = "",
    ) -> None:
        self.op, self.operands = op, operands
        self.text, self.value, self.span, self.keywords = text, value, span, keywords
        self.bracketed, self.nesting, self.port = bracketed, nesting, port

    def with_operands(self, operands: list[Node]) -> Node:
        return Node(self.op, operands, *_NODE_FIELDS(self)[1:])

    def is_copy(self, uses: Container[str]) -> bool:
        """Whether it calls one of these sub-circuits, and picks no one output."""
        return self.op == "call" and self.text in uses and not self.port

    def walk(self) -> Iterator[Node]:
        """Every node, operands before what uses them, left to right."""
        pending, found = [self], []
        while pending:
            found.append(pending.pop())
            pending.extend(found[-1].operands)
        return reversed(found)

    def fold[Result](self, visit: Callable[[Node, list[Result]], Result]) -> Result:
        """Combine results from the leaves up, without recursion."""
        results: list[Result] = []
        for node in self.walk():
            start = len(results) - len(node.operands)
            results[start:] = [visit(node, results[start:])]
        return results[0]

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickling and copying recurse into what they are given, so they get a flat list."""
        return _unflatten, ([(len(node.operands), *_NODE_FIELDS(node)) for node in self.walk()],)


_NODE_FIELDS = attrgetter("op", "text", "value", "span", "keywords", "bracketed", "nesting", "port")


def _unflatten(rows: list[tuple[Any, ...]]) -> Node:
    nodes: list[Node] = []
    for operand_count, op, *rest in rows:
        start = len(nodes) - operand_count
        nodes[start:] = [Node(op, nodes[start:], *rest)]
    return nodes[0]


@dataclass(frozen=True, slots=True)
class Expression:
    text: str
    root: Node
    place: Place = NOWHERE

    def __repr__(self) -> str:
        return f"Expression({self.text!r})"
