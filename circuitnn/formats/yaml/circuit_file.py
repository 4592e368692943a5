"""Circuit files: the sections of a YAML tree, as a Design."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import BinaryIO

from circuitnn.formats.files import decode
from circuitnn.formats.registry import Context
from circuitnn.formats.yaml.arrays import read_arrays
from circuitnn.formats.yaml.classifier import with_features, with_labels
from circuitnn.formats.yaml.errors import with_pasting_hint
from circuitnn.formats.yaml.fields import Fields, is_empty
from circuitnn.formats.yaml.gates import read_definition, read_training, repetition
from circuitnn.formats.yaml.initial import read_initial
from circuitnn.formats.yaml.loops import Section, SectionLayout, is_body, named_entries
from circuitnn.formats.yaml.parameters import declared_names, read_link, read_parameters, use_entries
from circuitnn.formats.yaml.rules import read_rules
from circuitnn.formats.yaml.textbook import (
    assertion_entries,
    gate_entries,
    is_gate,
    mapped_row,
    named_port,
    weights_of,
)
from circuitnn.formats.yaml.tree import LOOP_HEADER, Items, Pairs, Scalar, Tree, parse_tree, standard_text
from circuitnn.language.design import Definition, Design, Formula, Link, Repetition
from circuitnn.language.expansion.bindings import Bindings
from circuitnn.language.printing import NAME, unquote_name
from circuitnn.language.targets import SLICE
from circuitnn.model import limits
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, did_you_mean, errors_at
from circuitnn.model.ports import Ports, bit_names
from circuitnn.model.table import Table
from circuitnn.model.training import Training

SECTIONS = (
    *("name", "description", "parameters", "uses", "inputs", "outputs", "gates"),
    *("state", "initial", "next", "sequence", "features", "labels"),
    *("truth_table", "let", "spec", "assert", "reference", "assume", "rules", "training"),
)
_SIGNED = re.compile(r"signed ?\((.*)\)", re.IGNORECASE)
_SIGN_WORD = re.compile(r"((un)?signed|u?int)\b", re.IGNORECASE)
_SKELETON = "inputs: [a, b], outputs: [y] and gates: {y: a & b}"
_NOTHING = Scalar("", 0)
_GATES = SectionLayout(gate_entries, lambda tree: is_body(tree) and not is_gate(tree), weights_of)
_DEFINING = {"gates": _GATES, "let": named_entries("'let'", "total: a + b")}
_ASSERTIONS = SectionLayout(assertion_entries, lambda _: True)


def read(data: bytes, context: Context) -> Design:
    text = decode(data, context.source)
    try:
        return read_tree(parse_tree(text, context.source), context)
    except CircuitError as error:
        raise with_pasting_hint(error, standard_text(text)) from None


def parameter_names(data: bytes, context: Context) -> list[str]:
    return declared_names(parse_tree(decode(data, context.source), context.source))


def write(thing: Circuit | Spec, stream: BinaryIO, context: Context) -> None:
    from circuitnn.formats.yaml.writer import write_yaml

    write_yaml(thing, stream, context)


def read_tree(tree: Tree | None, context: Context) -> Design:
    fields = Fields(context.source)
    if tree is None:
        raise fields.error(1, "the file is empty", f"A circuit has {_SKELETON}, each on its own line.")
    sections = fields.keys(tree, "a circuit", SECTIONS, _SKELETON)
    for key, implying in (("inputs", "features"), ("outputs", "labels")):
        if key not in sections and implying not in sections:
            raise fields.error(tree.line, f"the circuit has no '{key}'", f"List them, as in {key}: [a, b].")
    given = {key: value for key, value in sections.items() if not is_empty(value)}
    parameters = read_parameters(context.source, given.get("parameters", _NOTHING), context.parameters)
    uses = use_entries(fields, given.get("uses", _NOTHING))
    fields = Fields(context.source, Bindings(parameters, uses))
    inputs, input_lines = _ports(fields, sections.get("inputs", _NOTHING), "inputs")
    outputs, output_lines = _ports(fields, sections.get("outputs", _NOTHING), "outputs")
    if "features" in given:
        inputs = with_features(fields, given["features"], inputs if "inputs" in given else None)
    if "labels" in given:
        outputs = with_labels(fields, given["labels"], outputs if "outputs" in given else None)
    context = replace(context, inputs=inputs, outputs=outputs)
    state, state_lines = _ports(fields, given.get("state", _NOTHING), "state")
    ports = {*inputs.by_name, *outputs.by_name, *state.by_name}
    fields.bindings.arrays.update(read_arrays(fields, given, _DEFINING, [inputs, outputs, state]))

    def formulas(key: str, what: str, layout: SectionLayout) -> tuple[Formula, ...]:
        """A section of expressions, with its loops expanded."""
        return tuple(Section(fields, given.get(key, _NOTHING), layout, partial(_formula, what), ports))

    def table(key: str) -> Callable[[], Table] | Link | None:
        as_read = replace(context, is_sequence=key == "sequence")
        return _table(fields, given[key], as_read) if key in given else None

    def text(key: str) -> str:
        return fields.text(given[key], f"'{key}'") if key in given else ""

    definitions, repetitions = _gates(fields, sections["gates"], ports) if "gates" in sections else (None, ())
    if definitions is None and ("state" in given or "next" in given):
        definitions = ()
    assume = given.get("assume")
    return Design(
        inputs,
        outputs,
        definitions,
        repetitions=repetitions,
        uses={name: read_link(fields, value, name) for name, value in uses.items()},
        table=table("truth_table"),
        sequence=table("sequence"),
        state=state,
        initial=read_initial(fields, given.get("initial", _NOTHING), state, ports),
        next=formulas("next", "the next value of '{}'", named_entries("'next'", "count: (count + 1) % 16")),
        spec=formulas("spec", "the spec of '{}'", named_entries("'spec'", "y: a ^ b")),
        let=formulas("let", "'{}'", _DEFINING["let"]),
        assertions=formulas("assert", "an assertion", _ASSERTIONS),
        parameters=parameters,
        reference=read_link(fields, given["reference"], "reference") if "reference" in given else None,
        assume=_formula("'assume'", fields, "", assume.line, assume) if assume else None,
        rules=read_rules(fields, given["rules"]) if "rules" in given else None,
        training=read_training(fields, given["training"]) if "training" in given else Training(),
        name=text("name") or context.stem,
        description=text("description"),
        source=context.source,
        input_lines=input_lines,
        output_lines=output_lines,
        state_lines=state_lines,
    )


def _gates(
    fields: Fields, tree: Tree, ports: Collection[str]
) -> tuple[Sequence[Definition], tuple[Repetition, ...]]:
    """Loops wait to be expanded until the sizes of the sub-circuits that they repeat are known."""
    gates = Section(fields, tree, _GATES, read_definition, ports)
    repeated = tuple(
        repetition(inner, *written, passes) for inner, written, passes in gates.repeated() if passes
    )
    return gates if repeated else tuple(gates), repeated


def _formula(what: str, fields: Fields, name: str, line: int, tree: Tree) -> Formula:
    """Its text is spelt out, since verdicts and written files show it."""
    if name and is_gate(tree):
        hint = "Define the gate under 'gates', and write its name here."
        raise fields.error(line, f"{what.format(name)} must be an expression, not a gate", hint)
    hint = "Write one expression. Join conditions with 'and', and bits with concat(a, b)."
    with errors_at(fields.place(line)):
        return Formula(name, line, fields.bindings.text(fields.text(tree, what.format(name), line, hint)))


def _ports(fields: Fields, tree: Tree, section: str) -> tuple[Ports, dict[str, int]]:
    """The ports, and the line that declares each flat bit."""
    declared: list[tuple[str, int, int, bool]] = []
    for item in [tree] if isinstance(tree, Pairs) else fields.items(tree, f"'{section}'"):
        if isinstance(item, Pairs):
            pairs = (item if item is tree else named_port(fields, item)).pairs
            declared += [(name, line, *_width(fields, name, value)) for name, (line, value) in pairs.items()]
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
        if name in fields.bindings:
            raise fields.error(line, f"'{name}' is both a parameter and a port", "Rename one of the two.")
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
    if LOOP_HEADER.match(name) and not isinstance(tree, Scalar):
        hint = "Declare one wide bus, as in r: 4*n, and use its slices, as in r[4*i + 3:4*i]."
        raise fields.error(tree.line, "a loop cannot declare ports or state", hint)
    signed = isinstance(tree, Scalar) and _SIGNED.fullmatch(tree.text.strip())
    if signed:
        tree = Scalar(signed[1].strip(), tree.line)
    elif (
        isinstance(tree, Scalar) and (sign := _SIGN_WORD.match(tree.text)) and sign[0] not in fields.bindings
    ):
        hint = f"Write {name}: signed(8) for two's complement, or {name}: 8 for no sign."
        raise fields.error(tree.line, f"'{tree.text[:40]}' is not a width", hint)
    if is_empty(tree):
        raise fields.error(tree.line, f"port '{name}' has no width", "Write {a: 4, b: 1}, or [a: 4, b].")
    word = re.fullmatch(NAME, tree.text) if isinstance(tree, Scalar) else None
    if word and not signed and word[0] not in fields.bindings:
        hint = did_you_mean(word[0], fields.bindings.parameters, cutoff=0.6) or (
            f"For a width, add parameters: {{{word[0]}: 4}}. If it is a signal, write {name}: 1 here, "
            f"and {name}: {word[0]} under 'gates'."
        )
        raise fields.error(
            tree.line, f"'{word[0]}' stands as the width of '{name}', but is no parameter", hint
        )
    width = fields.integer(tree, f"the width of '{name}'", 1)
    limits.check_bus_width(width, fields.place(tree.line))
    return width, bool(signed)


def _table(fields: Fields, tree: Tree, context: Context) -> Callable[[], Table] | Link:
    key = "sequence" if context.is_sequence else "truth_table"
    if isinstance(tree, Pairs):
        hint = f"Write '{key}: |' above a header and rows, or list rows as [0, 1, 1]."
        raise fields.error(tree.line, f"'{key}' is text, a list of rows or a path", hint)
    if isinstance(tree, Scalar) and not tree.thing and "\n" not in tree.text.strip() and tree.style != "|":
        if "|" in tree.text or "." not in tree.text:
            hint = f"Write '{key}: |' to keep the line breaks of the rows below."
            raise fields.error(
                tree.line, f"the {key.replace('_', ' ')} is all on one line, and is not a path", hint
            )
        return read_link(fields, tree, key)

    def read_table() -> Table:
        from circuitnn.formats.tables import text_file

        if isinstance(tree, Items):
            rows = [_row_cells(fields, row, context) for row in tree.items]
            return text_file.from_rows(rows, [row.line for row in tree.items], context)
        if isinstance(tree.thing, Table):
            return tree.thing
        return text_file.parse_text(tree.text, context, tree.line + (tree.style == "|" or not tree.line))

    return read_table


def _row_cells(fields: Fields, row: Tree, context: Context) -> list[str]:
    """`[0, 1, 1]`, `[[0, 1], [1]]`, `0 1 | 1` or `{a: 0, b: 1, y: 1}`."""
    if isinstance(row, Pairs) and context.inputs is not None and context.outputs is not None:
        return mapped_row(fields, row, context.inputs, context.outputs)
    if isinstance(row, Scalar):
        return re.findall(r"[^\s,;|]+", row.text)
    groups = fields.items(row, "a row")
    cells = (cell for group in groups for cell in (group.items if isinstance(group, Items) else [group]))
    return [fields.text(cell, "a cell") for cell in cells]
