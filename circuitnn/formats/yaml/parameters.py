"""A file's `parameters`, and the links that pass values to another file's."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from circuitnn.formats.yaml.fields import Fields
from circuitnn.formats.yaml.tree import Items, Pairs, Scalar, Tree
from circuitnn.language.design import Link
from circuitnn.language.expansion.bindings import Bindings
from circuitnn.language.printing import quote_name
from circuitnn.model.circuit import Circuit

LINK_KEYS = ("file", "parameters")
_LINK_EXAMPLE = "{file: ripple.yaml, parameters: {n: 8}}"


def read_parameters(source: str | None, tree: Tree, given: Mapping[str, int]) -> dict[str, int]:
    """Each one's given value, or else its default, which may be worked out from those above it."""
    values: dict[str, int] = {}
    for name, (line, default) in Fields(source).entries(tree, "'parameters'", "{n: 4}").items():
        fields = Fields(source, Bindings(values))
        if not name.isidentifier() or quote_name(name) != name:
            hint = "Use letters, digits and _, with a space after the colon, as in {n: 4}."
            raise fields.error(line, f"'{name[:40]}' cannot be the name of a parameter", hint)
        values[name] = given[name] if name in given else fields.integer(default, f"parameter '{name}'")
    return values


def declared_names(file: Tree | None) -> list[str]:
    """The parameters of a whole file, of which nothing else is read."""
    sections = Fields(None).entries(file, "a circuit", "") if file else {}
    found = [tree for key, (_, tree) in sections.items() if key.lower() == "parameters"]
    return [name for tree in found for name in Fields(None).entries(tree, "'parameters'", "")]


def use_entries(fields: Fields, tree: Tree) -> dict[str, Tree]:
    """Each sub-circuit by name. In a list, a path goes by the name of its file."""
    is_path = isinstance(tree, Scalar) and "." in tree.text and ":" not in tree.text
    if not isinstance(tree, Items) and not is_path:
        pairs = fields.entries(tree, "'uses'", "fa: full_adder.yaml")
        return {name: value for name, (_, value) in pairs.items()}
    named: dict[str, Tree] = {}
    for item in fields.items(tree, "'uses'"):
        if isinstance(item, Pairs) and "file" not in item.pairs:
            found = {name: value for name, (_, value) in item.pairs.items()}
        else:
            target = _target(fields, item.pairs["file"][1] if isinstance(item, Pairs) else item, "uses")
            stem = PurePosixPath(target.replace("\\", "/")).stem if isinstance(target, str) else target.name
            found = {stem: item}
        for name in found.keys() & named.keys():
            hint = "Name each yourself, as in uses: {fa: full_adder.yaml}."
            raise fields.error(item.line, f"two files under 'uses' go by the name '{name}'", hint)
        named |= found
    return named


def read_link(fields: Fields, tree: Tree, name: str) -> Link:
    if not isinstance(tree, Pairs):
        return Link(_target(fields, tree, name), tree.line)
    keys = fields.keys(tree, f"'{name}'", LINK_KEYS, _LINK_EXAMPLE)
    if "file" not in keys:
        raise fields.error(tree.line, f"'{name}' has no 'file'", f"Write it as {_LINK_EXAMPLE}.")
    given = fields.entries(keys["parameters"], "'parameters'", "{n: 8}") if "parameters" in keys else {}
    values = {key: fields.integer(value, f"parameter '{key}'") for key, (_, value) in given.items()}
    target = _target(fields, keys["file"], name)
    if values and isinstance(target, Circuit):
        hint = "Give its path, or pass the parameters to load."
        raise fields.error(tree.line, f"'{name}' is loaded already, so it takes no parameters", hint)
    return Link(target, tree.line, tuple(sorted(values.items())))


def _target(fields: Fields, tree: Tree, name: str) -> str | Circuit:
    if isinstance(tree, Scalar) and isinstance(tree.thing, Circuit):
        return tree.thing
    return fields.text(tree, f"the path of '{name}'")
