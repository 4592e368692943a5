"""Gathers a file's definitions and expressions as they are written, to find its arrays of buses."""

from collections.abc import Iterator, Mapping

from circuitnn.formats.yaml.fields import Fields
from circuitnn.formats.yaml.loops import Section, SectionLayout
from circuitnn.formats.yaml.tree import LOOP_HEADER, Items, Pairs, Scalar, Tree
from circuitnn.language.expansion.arrays import Array, Unexpanded, find_arrays
from circuitnn.model.ports import Ports

_WITH_EXPRESSIONS = ("gates", "let", "next", "spec", "assert", "assume")


def read_arrays(
    fields: Fields, sections: Mapping[str, Tree], layouts: Mapping[str, SectionLayout], ports: list[Ports]
) -> dict[str, Array]:
    """`layouts` has the sections that define names."""
    if not any(_has_loop(sections[key]) for key in layouts if key in sections):
        return {}
    definitions: list[Unexpanded] = []
    constants = set(fields.bindings.parameters)
    for key in layouts.keys() & sections.keys():
        section = Section(fields, sections[key], layouts[key], lambda *_: None, ())
        definitions += [
            Unexpanded(name, _value(tree), in_loop) for (name, _, tree), in_loop in section.written()
        ]
    texts = {text for key in _WITH_EXPRESSIONS if key in sections for text in _texts(sections[key])}
    constants.update(text.split()[1] for text in texts if LOOP_HEADER.match(text))
    widths = {port.name: port.width for side in ports for port in side}
    return find_arrays(definitions, texts, widths, constants, fields.bindings.uses)


def _has_loop(section: Tree) -> bool:
    mappings = section.items if isinstance(section, Items) else [section]
    return any(LOOP_HEADER.match(key) for each in mappings if isinstance(each, Pairs) for key in each.pairs)


def _value(tree: Tree) -> str:
    if isinstance(tree, Pairs) and "expression" in tree.pairs:
        tree = tree.pairs["expression"][1]
    if isinstance(tree, Scalar):
        return tree.text
    return "2" if isinstance(tree, Pairs) and "width" in tree.pairs else "1"


def _texts(section: Tree) -> Iterator[str]:
    """Every key and value."""
    pending = [section]
    while pending:
        tree = pending.pop()
        if isinstance(tree, Scalar):
            yield tree.text
        elif isinstance(tree, Items):
            pending += tree.items
        else:
            yield from tree.pairs
            pending += [value for _, value in tree.pairs.values()]
