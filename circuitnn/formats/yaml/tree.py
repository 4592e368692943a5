"""YAML as a small tree with lines. Every scalar stays text, `on`, `no` and `010` included."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import yaml

from circuitnn.formats.yaml.errors import (
    check_brackets,
    check_not_joined,
    check_not_reduction,
    nesting_error,
    syntax_error,
    tag_error,
)
from circuitnn.model import limits
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError, Place

LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
LOOP_HEADER = re.compile(r"for\s+\S.*\sin\b", re.IGNORECASE)
_TABS_BEFORE_NOTHING = re.compile(r"^[ \t]+(?=#|$)", re.MULTILINE)
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


@dataclass(slots=True)
class Scalar:
    text: str
    line: int
    # Empty when unquoted, else the quote, `|` or `>`.
    style: str = ""
    # What stands here when the tree comes from Python data that is not text, such as a Circuit.
    thing: object = None


@dataclass(slots=True)
class Items:
    line: int
    items: list[Tree] = field(default_factory=list)


@dataclass(slots=True)
class Pairs:
    line: int
    # Each key, with its line and its value.
    pairs: dict[str, tuple[int, Tree]] = field(default_factory=dict)


type Tree = Scalar | Items | Pairs


@dataclass(slots=True)
class _Open:
    """A list or mapping that has not ended yet."""

    anchor: str | None
    line: int
    is_mapping: bool
    in_flow: bool
    size_before: int
    children: list[Tree] = field(default_factory=list)


def parse_tree(text: str, source: str | None) -> Tree | None:
    """None for a file with no content."""
    text = standard_text(text)
    try:
        return _compose(text, source)
    except (yaml.YAMLError, UnicodeError) as error:
        raise syntax_error(error, text, source) from None


def standard_text(text: str) -> str:
    """Unix line ends, and spaces for tab indents, which YAML forbids. A mix of the two is left to fail."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\t" not in text:
        return text
    text = _TABS_BEFORE_NOTHING.sub(lambda blank: blank[0].expandtabs(2), text)
    if re.search(r"^ +[^ #\n]", text, re.MULTILINE):
        return text
    return _LEADING_TABS.sub(lambda tabs: tabs[0].expandtabs(2), text)


def _compose(text: str, source: str | None) -> Tree | None:
    # yaml.compose would recurse in C, and crash the process on deep nesting.
    stack = [_Open(None, 0, False, False, 0)]
    anchors: dict[str, tuple[Tree, int]] = {}
    size = 0
    events: Iterable[Any] = yaml.parse(text, LOADER)
    for event in in_time(events):
        kind, line = type(event), event.start_mark.line + 1
        tree: Tree
        if kind is yaml.ScalarEvent:
            if event.tag:
                raise tag_error(Place(source, line))
            tree, anchor, start = Scalar(event.value, line, event.style or ""), event.anchor, size
            if anchor and not tree.style:
                check_not_reduction(anchor, tree.text, Place(source, line))
            if "(" in tree.text and stack[-1].in_flow and not tree.style:
                check_brackets(tree.text, text, Place(source, line))
            size += 1 + len(tree.text) // 8
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if event.tag:
                raise tag_error(Place(source, line))
            if len(stack) > limits.YAML_NESTING:
                raise nesting_error(Place(source, line))
            stack.append(_Open(event.anchor, line, kind is yaml.MappingStartEvent, event.flow_style, size))
            size += 1
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            done = stack.pop()
            if done.in_flow and done.is_mapping and _has_no_values(done):
                check_not_joined(text, Place(source, done.line))
            tree = _pairs(done, source) if done.is_mapping else Items(done.line, done.children)
            anchor, start = done.anchor, done.size_before
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                hint = "Define it above with &, or put the value in quotes."
                raise CircuitError(f"the alias *{event.anchor} has no anchor", Place(source, line), hint)
            (tree, repeated), anchor, start = anchors[event.anchor], None, size
            size += repeated
            if size > len(text) + limits.ALIAS_VALUES:
                cause = f"aliases repeat more than the limit of {limits.ALIAS_VALUES:,} values"
                raise CircuitError(cause, Place(source, line), "Repeat gates through 'uses' instead.")
        else:
            continue
        if anchor:
            anchors[anchor] = tree, size - start
        stack[-1].children.append(tree)
    documents = [tree for tree in stack[0].children if not isinstance(tree, Scalar) or tree.text]
    if len(documents) > 1:
        place = Place(source, documents[1].line)
        raise CircuitError("a second YAML document starts here", place, "Keep one circuit in each file.")
    return documents[0] if documents else None


def _has_no_values(mapping: _Open) -> bool:
    values = mapping.children[1::2]
    return bool(values) and all(isinstance(each, Scalar) and not each.text for each in values)


def _pairs(mapping: _Open, source: str | None) -> Pairs:
    pairs: dict[str, tuple[int, Tree]] = {}
    merged: list[Tree] = []
    for key, value in zip(mapping.children[::2], mapping.children[1::2], strict=True):
        if not isinstance(key, Scalar):
            hint = "Define one name, bit or slice on each line. An unusual name goes in quotes."
            raise CircuitError("a key must be a name", Place(source, key.line), hint)
        if key.text == "<<" and not key.style:
            merged += value.items if isinstance(value, Items) else [value]
        elif key.text in pairs and LOOP_HEADER.match(key.text):
            # Two loops may well have the same header. A comment tells the keys apart.
            pairs[f"{key.text} #{len(pairs)}"] = key.line, value
        elif key.text in pairs:
            raise repeated_key(key.text, pairs[key.text][0], Place(source, key.line))
        else:
            pairs[key.text] = key.line, value
    for base in merged:
        if not isinstance(base, Pairs):
            raise CircuitError("<< merges mappings only", Place(source, mapping.line), "Write <<: *anchor.")
        pairs.update({name: entry for name, entry in base.pairs.items() if name not in pairs})
    return Pairs(mapping.line, pairs)


def repeated_key(key: str, first_line: int, place: Place) -> CircuitError:
    first = f" (first on line {first_line})" if first_line else ""
    return CircuitError(f"the key '{key}' is repeated{first}", place, "Merge the two, or rename one.")
