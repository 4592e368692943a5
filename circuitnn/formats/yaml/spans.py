"""YAML nodes with the stretch of text that each occupies, and edits that leave the rest of the text alone."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import yaml

from circuitnn.formats.yaml.tree import LOADER

# What YAML counts as the end of a line.
_BREAK = re.compile("[\n\x85\u2028\u2029]")
_PLAIN = re.compile(r"-?[\w./][\w./-]*|<<")
_PLAIN_IN_BLOCK = re.compile(r"[\w./][\w./\[\]-]*")


@dataclass(eq=False)
class Span:
    """`start` includes the node's anchor. A mapping's children are its keys and values, in turn."""

    kind: Literal["scalar", "list", "mapping", "alias"]
    start: int
    end: int
    column: int
    text: str = ""
    is_flow: bool = False
    # For an alias, the node that it stands for.
    children: list[Span] = field(default_factory=list)

    @property
    def pairs(self) -> list[tuple[Span, Span]]:
        return (
            list(zip(self.children[::2], self.children[1::2], strict=True)) if self.kind == "mapping" else []
        )

    def inline(self) -> str:
        """The same data in flow style, with no anchor or alias."""
        if self.kind == "mapping":
            return f"{{{', '.join(f'{key.inline()}: {value.inline()}' for key, value in self.pairs)}}}"
        if self.kind == "list":
            return f"[{', '.join(child.inline() for child in self.children)}]"
        return self.children[0].inline() if self.children else scalar(self.text, in_flow=True)


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


def scalar(text: str, in_flow: bool) -> str:
    plain = _PLAIN.fullmatch(text) or (not in_flow and _PLAIN_IN_BLOCK.fullmatch(text))
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())


class Document:
    """Text that `parse_tree` has accepted, with its line ends and indents made standard."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._aliases: list[Span] = []
        line_starts = [0, *(found.end() for found in _BREAK.finditer(text)), len(text)]
        anchors: dict[str | None, Span] = {}
        stack = [Span("list", 0, 0, 0)]
        for event in yaml.parse(text, LOADER):
            marks: tuple[Any, Any] = event.start_mark, event.end_mark
            start, end = (line_starts[mark.line] + mark.column for mark in marks)
            if isinstance(event, yaml.CollectionEndEvent):
                done = stack.pop()
                # A block's own end mark lies past the comments that follow it.
                done.end = end if done.is_flow else done.children[-1].end
            elif isinstance(event, yaml.NodeEvent):
                end = start + len(text[start:end].rstrip())
                span = Span("scalar", start, end, marks[0].column, getattr(event, "value", ""))
                stack[-1].children.append(span)
                if isinstance(event, yaml.AliasEvent):
                    span.kind, span.children = "alias", [anchors[event.anchor]]
                    span.text = span.children[0].text
                    self._aliases.append(span)
                elif event.anchor:
                    anchors[event.anchor] = span
                if isinstance(event, yaml.CollectionStartEvent):
                    span.kind = "mapping" if isinstance(event, yaml.MappingStartEvent) else "list"
                    span.is_flow = bool(event.flow_style)
                    stack.append(span)
        self.root = next(span for span in stack[0].children if span.children)

    def end_of_line(self, position: int) -> int:
        found = _BREAK.search(self.text, position)
        return found.start() if found else len(self.text)

    def edited(self, edits: Iterable[Edit]) -> str:
        """An alias of anything that changes is written out, so that it keeps its meaning."""
        changes = list(edits)

        def is_changed(span: Span) -> bool:
            return any(edit.start < span.end and span.start < edit.end for edit in changes)

        for alias in self._aliases:
            if is_changed(alias.children[0]) and not is_changed(alias):
                changes.append(Edit(alias.start, alias.end, alias.inline()))
        pieces: list[str] = []
        position = 0
        for start, end, text in sorted(changes, key=lambda edit: edit[:2]):
            pieces += self.text[position:start], text
            position = max(position, end)
        return "".join([*pieces, self.text[position:]])
