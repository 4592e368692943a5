"""A design's definitions with their expressions parsed, and the check for `--primitive`."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from circuitnn.language.design import Definition, Design, Formula, TypedGate
from circuitnn.language.parser import parse_expression
from circuitnn.language.printing import unquote_name
from circuitnn.language.targets import SLICE, Target, resolve_target
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError, errors_at
from circuitnn.model.expression import Node
from circuitnn.model.training import TrainedGate


class Entry(NamedTuple):
    definition: Definition
    target: Target
    # A gate with weights, given or to be learned, is held as a nameless call of its inputs.
    root: Node


def parse_entries(design: Design) -> list[Entry]:
    definitions = design.definitions or ()
    known = {*design.inputs.names, *design.outputs.names}
    known.update(unquote_name(each.target) for each in definitions if not SLICE.fullmatch(each.target))

    @cache
    def operand(text: str) -> Node:
        # An exact name wins, so netlists can keep names such as `22` or `6GAT(3)`.
        return Node("name", [], text) if text in known else parse_expression(text).root

    entries = []
    for definition in in_time(definitions, 8):
        try:
            if isinstance(definition, Formula):
                root = definition.root or operand(definition.text)
            else:
                kind = definition.kind if isinstance(definition, TypedGate) else ""
                inputs = [operand(text) for text in definition.inputs]
                _check_plain_inputs(inputs, definition.inputs)
                root = Node("call", inputs, kind, keywords=(None,) * len(inputs))
            entries.append(Entry(definition, resolve_target(definition.target, design.outputs), root))
        except CircuitError as error:
            raise error.at(design.place(definition.line)) from None
    return entries


def parse_next(design: Design) -> list[Entry]:
    entries = []
    for formula in in_time(design.next, 8):
        with errors_at(design.place(formula.line)):
            target = resolve_target(formula.target, design.state, "state")
            entries.append(Entry(formula, target, parse_expression(formula.text).root))
    return entries


def check_primitive(design: Design, entries: Sequence[Entry]) -> None:
    """Admit only explicit weights, sub-circuits and wiring."""
    for definition, target, root in [*entries, *parse_next(design)]:
        calls_allowed = {*design.uses, *([] if isinstance(definition, TrainedGate) else [""])}
        for node in root.walk():
            if not (_is_wiring(node) or (node.op == "call" and node.text in calls_allowed)):
                raise CircuitError(
                    f"'{target.name}' is not primitive: only gates with explicit weights are admitted",
                    design.place(definition.line),
                    "Write it as {inputs: [a, b], weights: [1, 1], bias: -1.5}.",
                )


def _is_wiring(node: Node) -> bool:
    return not node.operands and node.op != "call"


def _check_plain_inputs(inputs: Sequence[Node], texts: Sequence[str]) -> None:
    for node, text in zip(inputs, texts, strict=True):
        if not _is_wiring(node):
            raise CircuitError(
                f"'{text[:40]}' is an expression, but a gate's inputs are names, bits or slices",
                hint="Define it as a gate of its own, and list that gate's name.",
            )
