"""The `initial` section: the value that each bit of state starts with."""

import re
from collections.abc import Collection
from functools import partial

from circuitnn.formats.yaml.fields import Fields
from circuitnn.formats.yaml.loops import Section, named_entries
from circuitnn.formats.yaml.tree import Tree
from circuitnn.language.registers import state_bits
from circuitnn.language.targets import resolve_target
from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.numbers import format_value
from circuitnn.model.ports import Ports, value_bounds

# The start that is not known. A proof then covers both values.
ANY = "any"


def read_initial(fields: Fields, tree: Tree, state: Ports, signals: Collection[str]) -> dict[str, int | None]:
    layout = named_entries("'initial'", "{count: 5}")
    starts: dict[str, int | None] = {}
    for line, bits in Section(fields, tree, layout, partial(_starts, state), signals):
        for bit in bits.keys() & starts.keys():
            raise fields.error(line, f"'initial' gives '{bit}' twice", "Remove one of the two.")
        starts |= bits
    return starts


def _starts(
    state: Ports, fields: Fields, name: str, line: int, tree: Tree
) -> tuple[int, dict[str, int | None]]:
    target = resolve_target(name, state, "state")
    bits, what = state_bits(state, target, "initial"), f"the start of '{name}'"
    text = fields.text(tree, what, line)
    if text.lower() == ANY and text not in fields.bindings:
        return line, dict.fromkeys(bits)
    if re.fullmatch(r"0\d+", text):
        hint = f"Write 0b{text} for binary, or {text.lstrip('0') or 0} for decimal."
        raise CircuitError(f"{what} has a leading zero", hint=hint)
    value, (low, high) = fields.integer(tree, what), value_bounds(len(bits), target.signed)
    if not low <= value <= high:
        cause = f"'{name}' has {counted(len(bits), 'bit')}, so it cannot start at {format_value(value)}"
        raise CircuitError(cause, hint=f"Give a value from {format_value(low)} to {format_value(high)}.")
    return line, {bit: value >> index & 1 for index, bit in enumerate(bits)}
