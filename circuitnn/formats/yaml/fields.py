"""Typed values out of a YAML tree. A value of the wrong kind is an error at its line."""

from collections.abc import Collection
from fractions import Fraction

from circuitnn.formats.yaml.tree import Items, Pairs, Scalar, Tree, repeated_key
from circuitnn.language.expansion.bindings import Bindings
from circuitnn.language.translation import GATE_FUNCTIONS
from circuitnn.model.errors import CircuitError, Place, did_you_mean

_ONE_VALUE = "Write it on this line, with no [ ] or { } around it. A name that holds those goes in quotes."
# What other tools call the keys of a gate.
_GATE_KEY_SYNONYMS = {
    **dict.fromkeys(("op", "operation", "operator", "function", "func", "kind", "gate"), "type"),
    **{"in": "inputs", "args": "inputs", "w": "weights", "b": "bias", "theta": "threshold"},
}
_NOT_CHECKS = ("assume", "name", "description", "rules", "training")
_CHECK_WORDS = (
    "asser",
    "assur",
    "ensur",
    "check",
    "expect",
    "test",
    "verif",
    "propert",
    "invariant",
    "require",
)


class Fields:
    def __init__(self, source: str | None, bindings: Bindings | None = None) -> None:
        self.source = source
        self.bindings = bindings or Bindings({})

    def within_loop(self, variable: str) -> Fields:
        return Fields(self.source, self.bindings.within_loop(variable))

    def place(self, line: int) -> Place:
        return Place(self.source, line or None)

    def error(self, line: int, cause: str, hint: str) -> CircuitError:
        return CircuitError(cause, self.place(line), hint)

    def entries(self, tree: Tree, what: str, example: str) -> dict[str, tuple[int, Tree]]:
        """A mapping whose keys are the user's own names. It may be left empty."""
        if is_empty(tree):
            return {}
        if not isinstance(tree, Pairs):
            hint = f"Write it as {example}, with a space after each colon."
            raise self.error(tree.line, f"{what} must be a mapping, not {_kind(tree)}", hint)
        return tree.pairs

    def keys(self, tree: Tree, what: str, known: Collection[str], example: str) -> dict[str, Tree]:
        """A mapping with fixed keys, in any letter case."""
        found: dict[str, Tree] = {}
        for spelling, (line, value) in self.entries(tree, what, example).items():
            key = spelling.lower()
            if key not in known:
                raise self.error(line, f"unknown key '{spelling[:60]}' in {what}", _key_hint(key, known))
            if key in found:
                raise repeated_key(key, found[key].line, self.place(line))
            found[key] = value
        return found

    def text(self, tree: Tree, what: str, line: int = 0, hint: str = _ONE_VALUE) -> str:
        if not isinstance(tree, Scalar):
            raise self.error(tree.line, f"{what} must be one value, not {_kind(tree)}", hint)
        if not tree.text.strip():
            raise self.error(line or tree.line, f"{what} is empty", "Give it a value.")
        return tree.text.strip() if tree.style in ("|", ">") else tree.text

    def items(self, tree: Tree, what: str) -> list[Tree]:
        """A list, or one value that stands for a list of one."""
        if isinstance(tree, Items):
            return tree.items
        if isinstance(tree, Pairs):
            raise self.error(tree.line, f"{what} must be a list, not a mapping", "Write it as [a, b].")
        if len(words := tree.text.replace(",", " ").split()) > 1:
            raise self.error(tree.line, f"{what} must be a list", f"Write [{', '.join(words[:8])}].")
        return [tree] if words else []

    def number(self, tree: Tree, what: str) -> Fraction:
        try:
            return self.bindings.number(self.text(tree, what, hint="Give one number."))
        except CircuitError as error:
            raise error.at(self.place(tree.line)) from None

    def integer(self, tree: Tree, what: str, least: int | None = None) -> int:
        value = self.number(tree, what)
        if value.denominator != 1 or (least is not None and value < least):
            hint = "To divide and round down, use //." if least is None else f"Give one of {least} or more."
            raise self.error(tree.line, f"{what} must be a whole number", hint)
        return value.numerator

    def choice(self, tree: Tree, what: str, choices: Collection[str]) -> str:
        text = self.text(tree, what)
        chosen = text.lower().replace("_", "-")
        if chosen not in choices:
            raise self.error(tree.line, f"unknown {what} '{text[:60]}'", f"Choose from {', '.join(choices)}.")
        return chosen


def _key_hint(key: str, known: Collection[str]) -> str:
    if ":" in key:
        return "Put a space after the colon."
    if "weights" in known and key in _GATE_KEY_SYNONYMS:
        return f"Did you mean '{_GATE_KEY_SYNONYMS[key]}'?"
    if "weights" in known and key.upper() in GATE_FUNCTIONS:
        return f"Write the gate as a call, as in y: {key.upper()}(a, b)."
    if "parameters" in known and key.startswith(("param", "const", "generic", "var")):
        return "Did you mean 'parameters'?"
    if "state" in known and key.startswith(("reg", "flip", "latch", "dff", "mem")):
        return "Declare them under 'state', like ports, and give their values under 'next'."
    if "state" in known and key.startswith(("clock", "clk")):
        return "Remove it: there is one clock, and it has no name."
    if "spec" in known and key.startswith(_CHECK_WORDS):
        return (
            "Rename it 'truth_table' for rows, 'spec' for outputs' expressions, or 'assert' for conditions."
        )
    # Renaming a check to one of these keys would switch it off, so only a slip of the hand leads there.
    slips = [each for each in known if each in _NOT_CHECKS]
    others = did_you_mean(
        key, (each for each in known if each not in _NOT_CHECKS), f"The keys are {', '.join(known)}."
    )
    return did_you_mean(key, slips, others, cutoff=0.75)


def is_empty(tree: Tree) -> bool:
    return isinstance(tree, Scalar) and not tree.text.strip()


def _kind(tree: Tree) -> str:
    if isinstance(tree, Scalar):
        return f"the text '{tree.text[:40]}'"
    return "a list" if isinstance(tree, Items) else "a mapping"
