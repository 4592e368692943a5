"""The ways that textbooks write gates, ports and tables, turned into the one form that the reader takes."""

import re
from collections.abc import Iterator

from circuitnn.formats.yaml.fields import Fields, is_empty
from circuitnn.formats.yaml.loops import WEIGHTS, Section
from circuitnn.formats.yaml.tree import LOOP_HEADER, Items, Pairs, Scalar, Tree
from circuitnn.language.printing import NAME
from circuitnn.model.errors import did_you_mean, listing
from circuitnn.model.numbers import format_number
from circuitnn.model.ports import Ports

NAME_KEYS = ("name", "id")
_EXAMPLE = "y: AND(a, b)"
_ASSIGNMENT = re.compile(rf"({NAME}(?:\[[^=]*\])?) *=(?!=) *(.+)", re.DOTALL)
_ANY_PERCEPTRON = ("perceptron", "neuron", "threshold")
_SIDES = {"inputs": 0, "input": 0, "in": 0, "outputs": 1, "output": 1, "out": 1, "expected": 1}


def gate_entries(fields: Fields, tree: Tree) -> list[tuple[str, int, Tree]]:
    """Each gate's name, line and definition, from a mapping or a list."""
    if isinstance(tree, Items):
        named = [entry for item in tree.items for entry in _listed_gates(fields, item)]
    else:
        pairs = fields.entries(tree, "'gates'", _EXAMPLE)
        named = [(name, line, value) for name, (line, value) in pairs.items()]
    entries: list[tuple[str, int, Tree]] = []
    for entry in named:
        name, line, gate = entry
        if isinstance(gate, Pairs) and "output" in gate.pairs and is_gate(gate):
            # The signal that the gate drives is a further name for it.
            output = fields.text(gate.pairs["output"][1], "'output'")
            entries.append((name, line, _without(gate, "output")))
            entries += [(output, line, Scalar(name, line))] * (output != name)
        else:
            entries.append(entry)
    return entries


def is_gate(tree: Tree) -> bool:
    """Whether a mapping is the keys of one gate, and not several gates by name."""
    keys = {key.lower() for key in tree.pairs} if isinstance(tree, Pairs) else set()
    return (
        "expression" in keys
        or len(keys & {"inputs", "weights", "type", "train", "bias", "threshold", "at_least"}) > 1
    )


def plain_keys(fields: Fields, keys: dict[str, Tree]) -> dict[str, Tree]:
    """A gate's keys, with its inputs and weights as two lists, and without those that change nothing."""
    keys.pop("description", None)
    if isinstance(keys.get("inputs"), Pairs) and "weights" not in keys:
        keys["weights"] = keys.pop("inputs")
    if isinstance(weights := keys.get("weights"), Pairs):
        by_input = dict(Section(fields, weights, WEIGHTS, _weight, ()))
        names = list(by_input)
        if "inputs" in keys:
            items = fields.items(keys["inputs"], "'inputs'")
            names = [fields.bindings.text(fields.text(item, "an input")) for item in items]
        if sorted(names) != sorted(by_input):
            cause = f"the weights are for {listing(by_input)}, but the inputs are {listing(names)}"
            raise fields.error(weights.line, cause, "Give one weight for each input, or leave out 'inputs'.")
        keys["inputs"] = Items(weights.line, [Scalar(name, weights.line, '"') for name in names])
        keys["weights"] = Items(weights.line, [by_input[name] for name in names])
    kind = keys.get("type")
    if (
        isinstance(kind, Scalar)
        and kind.text.lower() in _ANY_PERCEPTRON
        and kind.text not in fields.bindings.uses
    ):
        del keys["type"]
    return keys


def weights_of(gate: Tree) -> Pairs | None:
    """Its mapping from input to weight, if it is written with one."""
    pairs = gate.pairs.items() if isinstance(gate, Pairs) else ()
    values = (value for key, (_, value) in pairs if key.lower() in ("weights", "inputs"))
    return next((value for value in values if isinstance(value, Pairs)), None)


def _weight(fields: Fields, name: str, line: int, tree: Tree) -> tuple[str, Tree]:
    """It is worked out at once, while the variables of its loops have their values."""
    return name, Scalar(format_number(fields.number(tree, f"the weight of '{name}'")), line)


def _listed_gates(fields: Fields, item: Tree) -> Iterator[tuple[str, int, Tree]]:
    if isinstance(item, Scalar) and (assignment := _ASSIGNMENT.fullmatch(item.text.strip())):
        yield assignment[1], item.line, Scalar(assignment[2], item.line)
        return
    if not isinstance(item, Pairs):
        raise fields.error(item.line, "this gate has no name", f"Write it as '- {_EXAMPLE}'.")
    keys = [key for key in item.pairs if key.lower() in NAME_KEYS]
    if len(keys) > 1:
        raise fields.error(item.line, "this gate has both 'name' and 'id'", "Keep the one that others read.")
    if keys and len(item.pairs) > 1:
        yield fields.text(item.pairs[keys[0]][1], "a gate's name"), item.line, _without(item, keys[0])
    elif is_gate(item) and "output" in item.pairs:
        yield fields.text(item.pairs["output"][1], "'output'"), item.line, item
    elif is_gate(item):
        # `- g1:` with its keys beside it, and not indented under it.
        name, (line, value) = next(iter(item.pairs.items()))
        if not is_empty(value):
            raise fields.error(item.line, "this gate has no name", "Add one, as in name: g1.")
        yield name, line, _without(item, name)
    else:
        yield from ((name, line, value) for name, (line, value) in item.pairs.items())


def _without(tree: Pairs, key: str) -> Pairs:
    return Pairs(tree.line, {name: entry for name, entry in tree.pairs.items() if name != key})


def assertion_entries(fields: Fields, tree: Tree) -> list[tuple[str, int, Tree]]:
    """An assertion has no name, but a loop has its header."""
    entries: list[tuple[str, int, Tree]] = []
    for item in tree.items if isinstance(tree, Items) else [] if is_empty(tree) else [tree]:
        if isinstance(item, Pairs) and item.pairs and all(map(LOOP_HEADER.match, item.pairs)):
            entries += [(header, line, body) for header, (line, body) in item.pairs.items()]
        elif isinstance(item, Pairs) and all(map(str.isidentifier, item.pairs)):
            hint = "List the expressions alone, each after a dash. A # comment can say what one is for."
            raise fields.error(item.line, "an assertion has no name", hint)
        else:
            entries.append(("", item.line, item))
    return entries


def named_port(fields: Fields, item: Pairs) -> Pairs:
    """`{name: a, width: 4}` as `{a: 4}`. A port that is itself called `name` has a width beside it."""
    keys = {key.lower(): entry for key, entry in item.pairs.items()}
    line, name = keys.pop("name" if "name" in keys else "id", (0, item))
    if not isinstance(name, Scalar) or not name.text.isidentifier() or name.text in fields.bindings:
        return item
    if not keys.keys() <= {"width", "description"}:
        return item
    return Pairs(item.line, {name.text: keys.get("width", (line, Scalar("1", line)))})


def mapped_row(fields: Fields, row: Pairs, inputs: Ports, outputs: Ports) -> list[str]:
    """A cell for each port, from `{a: 0, b: 1, y: 1}` or `{inputs: [0, 1], output: 1}`."""
    sides = inputs.by_name, outputs.by_name
    cells: tuple[dict[str, Tree], dict[str, Tree]] = {}, {}
    for key, (line, value) in row.pairs.items():
        given = [(side, key, value) for side in (0, 1) if key in sides[side]]
        if not given and key.lower() in _SIDES:
            side = _SIDES[key.lower()]
            given = [(side, *cell) for cell in _side_cells(fields, key, value, list(sides[side]))]
        for side, name, cell in given or [(0, key, value)]:
            if name not in sides[side]:
                ports = [*sides[0], *sides[1]]
                hint = did_you_mean(name, ports, f"The ports are {listing(ports)}.")
                raise fields.error(line, f"this row names '{name}', which is not a port here", hint)
            if name in cells[side]:
                raise fields.error(line, f"this row gives '{name}' twice", "Remove one of the two.")
            cells[side][name] = cell
    if missing := [name for side in (0, 1) for name in sides[side] if name not in cells[side]]:
        hint = f"Add one, or write {missing[0]}: x for a don't-care."
        raise fields.error(row.line, f"this row has no value for {listing(missing)}", hint)
    return [fields.text(cells[side][name], "a cell") for side in (0, 1) for name in sides[side]]


def _side_cells(fields: Fields, key: str, tree: Tree, ports: list[str]) -> list[tuple[str, Tree]]:
    if isinstance(tree, Pairs):
        return [(name, value) for name, (_, value) in tree.pairs.items()]
    values = fields.items(tree, f"'{key}'")
    if len(values) != len(ports):
        cause = f"'{key}' needs a value for each of {listing(ports)}, and has {len(values)}"
        raise fields.error(tree.line, cause, "List them in that order, as in [0, 1].")
    return list(zip(ports, values, strict=True))
