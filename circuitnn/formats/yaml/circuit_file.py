"""Circuit files: the sections of a YAML tree, as a Design."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import BinaryIO

from circuitnn.formats.files import decode
from circuitnn.formats.registry import Context
from circuitnn.formats.yaml.errors import with_pasting_hint
from circuitnn.formats.yaml.fields import Fields, is_empty
from circuitnn.formats.yaml.gates import read_definition, read_training
from circuitnn.formats.yaml.rules import read_rules
from circuitnn.formats.yaml.tree import Items, Pairs, Scalar, Tree, parse_tree, standard_text
from circuitnn.language.design import Design, Formula, Link
from circuitnn.language.printing import unquote_name
from circuitnn.language.targets import SLICE
from circuitnn.model import limits
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Ports, bit_names
from circuitnn.model.table import Table
from circuitnn.model.training import Training

SECTIONS = (
    *("name", "description", "parameters", "uses", "inputs", "outputs", "gates"),
    *("truth_table", "let", "spec", "assert", "reference", "assume", "rules", "training"),
)
_SIGNED = re.compile(r"signed ?\((.*)\)", re.IGNORECASE)
_SKELETON = "inputs: [a, b], outputs: [y] and gates: {y: a & b}"


def read(data: bytes, context: Context) -> Design:
    text = decode(data, context.source)
    try:
        return read_tree(parse_tree(text, context.source), context)
    except CircuitError as error:
        raise with_pasting_hint(error, standard_text(text)) from None


def write(thing: Circuit | Spec, stream: BinaryIO, context: Context) -> None:
    from circuitnn.formats.yaml.writer import write_yaml

    write_yaml(thing, stream, context)


def read_tree(tree: Tree | None, context: Context) -> Design:
    fields = Fields(context.source)
    if tree is None:
        raise fields.error(1, "the file is empty", f"A circuit has {_SKELETON}, each on its own line.")
    sections = fields.keys(tree, "a circuit", SECTIONS, _SKELETON)
    for key in ("inputs", "outputs"):
        if key not in sections:
            raise fields.error(tree.line, f"the circuit has no '{key}'", f"List them, as in {key}: [a, b].")
    inputs, input_lines = _ports(fields, sections["inputs"], "inputs")
    outputs, output_lines = _ports(fields, sections["outputs"], "outputs")
    context = replace(context, inputs=inputs, outputs=outputs)
    given = {key: value for key, value in sections.items() if not is_empty(value)}

    def entries(key: str, example: str) -> list[tuple[str, int, Tree]]:
        pairs = fields.entries(given[key], f"'{key}'", example) if key in given else {}
        return [(name, line, value) for name, (line, value) in pairs.items()]

    def text(key: str) -> str:
        return fields.text(given[key], f"'{key}'") if key in given else ""

    definitions = [read_definition(fields, *entry) for entry in entries("gates", "y: AND(a, b)")]
    return Design(
        inputs,
        outputs,
        tuple(definitions) if "gates" in sections else None,
        uses={name: _link(fields, value, name) for name, _, value in entries("uses", "fa: full_adder.yaml")},
        table=_table(fields, given["truth_table"], context) if "truth_table" in given else None,
        spec=tuple(
            Formula(name, line, fields.text(value, f"the spec of '{name}'", line))
            for name, line, value in entries("spec", "y: a ^ b")
        ),
        let=tuple(
            Formula(name, line, fields.text(value, f"'{name}'", line))
            for name, line, value in entries("let", "total: a + b")
        ),
        assertions=_assertions(fields, given["assert"]) if "assert" in given else (),
        parameters={
            name: fields.integer(value, f"parameter '{name}'", 0)
            for name, _, value in entries("parameters", "{n: 4}")
        },
        reference=_link(fields, given["reference"], "reference") if "reference" in given else None,
        assume=Formula("", given["assume"].line, text("assume")) if "assume" in given else None,
        rules=read_rules(fields, given["rules"]) if "rules" in given else None,
        training=read_training(fields, given["training"]) if "training" in given else Training(),
        name=text("name") or context.stem,
        description=text("description"),
        source=context.source,
        input_lines=input_lines,
        output_lines=output_lines,
    )


def _assertions(fields: Fields, tree: Tree) -> tuple[Formula, ...]:
    items = [tree] if isinstance(tree, Scalar) else fields.items(tree, "'assert'")
    return tuple(Formula("", item.line, fields.text(item, "an assertion")) for item in items)


def _ports(fields: Fields, tree: Tree, section: str) -> tuple[Ports, dict[str, int]]:
    """The ports, and the line that declares each flat bit."""
    declared: list[tuple[str, int, int, bool]] = []
    for item in [tree] if isinstance(tree, Pairs) else fields.items(tree, f"'{section}'"):
        if isinstance(item, Pairs):
            declared += [
                (name, line, *_width(fields, name, value)) for name, (line, value) in item.pairs.items()
            ]
        else:
            declared.append((_port_name(fields, item), item.line, 1, False))
    limits.check_gate_count(sum(width for _, _, width, _ in declared), fields.place(tree.line))
    lines: dict[str, int] = {}
    # A bus may not share its name with a bit that is declared elsewhere.
    widths: dict[str, int] = {}
    for spelling, line, width, signed in declared:
        name = unquote_name(spelling)
        if not name.strip():
            raise fields.error(line, f"one of the {section} has no name", "Give it one.")
        bits = bit_names(name, width, signed)
        if name in widths or not lines.keys().isdisjoint(bits):
            raise fields.error(line, f"'{name}' is listed twice in '{section}'", "Remove one of the two.")
        widths[name] = width
        lines.update(dict.fromkeys(bits, line))
    return Ports(lines, signed=[unquote_name(name) for name, *_, signed in declared if signed]), lines


def _port_name(fields: Fields, item: Tree) -> str:
    name = fields.text(item, "a port")
    if sliced := SLICE.fullmatch(name):
        width = abs(int(sliced[2]) - int(sliced[3])) + 1
        raise fields.error(
            item.line, f"'{name}' is not a port name", f"For a bus, write {sliced[1]}: {width}."
        )
    if isinstance(item, Scalar) and not item.style and re.fullmatch(r"\w+:\d+", name):
        raise fields.error(item.line, f"'{name}' needs a space", f"Write {name.replace(':', ': ')}.")
    return name


def _width(fields: Fields, name: str, tree: Tree) -> tuple[int, bool]:
    """The width, and whether it is written as `signed(width)`."""
    signed = isinstance(tree, Scalar) and _SIGNED.fullmatch(tree.text.strip())
    if signed:
        tree = Scalar(signed[1].strip(), tree.line)
    if is_empty(tree):
        raise fields.error(tree.line, f"port '{name}' has no width", "Write {a: 4, b: 1}, or [a: 4, b].")
    width = fields.integer(tree, f"the width of '{name}'", 1)
    limits.check_bus_width(width, fields.place(tree.line))
    return width, bool(signed)


def _link(fields: Fields, tree: Tree, name: str) -> Link:
    if isinstance(tree, Scalar) and isinstance(tree.thing, Circuit):
        return Link(tree.thing, tree.line)
    return Link(fields.text(tree, f"the path of '{name}'"), tree.line)


def _table(fields: Fields, tree: Tree, context: Context) -> Callable[[], Table] | Link:
    if isinstance(tree, Pairs):
        hint = "Write 'truth_table: |' above a header and rows, or list rows as [0, 1, 1]."
        raise fields.error(tree.line, "'truth_table' is text, a list of rows or a path", hint)
    if isinstance(tree, Scalar) and not tree.thing and "\n" not in tree.text.strip() and tree.style != "|":
        if "|" in tree.text or "." not in tree.text:
            hint = "Write 'truth_table: |' to keep the line breaks of the rows below."
            raise fields.error(tree.line, "the truth table is all on one line, and is not a path", hint)
        return _link(fields, tree, "truth_table")

    def read_table() -> Table:
        from circuitnn.formats.tables import text_file

        if isinstance(tree, Items):
            rows = [_row_cells(fields, row) for row in tree.items]
            return text_file.from_rows(rows, [row.line for row in tree.items], context)
        if isinstance(tree.thing, Table):
            return tree.thing
        return text_file.parse_text(tree.text, context, tree.line + (tree.style == "|" or not tree.line))

    return read_table


def _row_cells(fields: Fields, row: Tree) -> list[str]:
    """`[0, 1, 1]`, `[[0, 1], [1]]` or `0 1 | 1`."""
    if isinstance(row, Scalar):
        return re.findall(r"[^\s,;|]+", row.text)
    groups = fields.items(row, "a row")
    cells = (cell for group in groups for cell in (group.items if isinstance(group, Items) else [group]))
    return [fields.text(cell, "a cell") for cell in cells]
