"""The constants that hold at one place in a file, and how they fill in the text that stands there."""

import re
from collections.abc import Collection
from fractions import Fraction

from circuitnn.language.constants import Constants
from circuitnn.language.design import Formula
from circuitnn.language.expansion.arrays import Array, with_rows_named
from circuitnn.language.expansion.spelling import spell, spell_span
from circuitnn.language.expansion.templates import ExpressionTemplate
from circuitnn.language.parser import parse_constant, parse_expression
from circuitnn.language.printing import words
from circuitnn.language.values import Rational
from circuitnn.model.errors import CircuitError, did_you_mean
from circuitnn.model.expression import Node
from circuitnn.model.numbers import parse_number

_PLAIN_NUMBER = re.compile(r"[+-]?(?:[\d.]+(?:[eE][+-]?\d+)?|\.\w+|0[xXbB]\w*|\d+ ?/ ?[1-9]\d*)")
_COMPUTED_INDEX = re.compile(r"[^`].*\[(?![\d :]*\]).*\]|`.*`\[.*\]", re.DOTALL)


class Bindings:
    """The parameters, and the variables of the loops around. Each distinct text is parsed once."""

    def __init__(
        self, parameters: Constants, uses: Collection[str] = (), variables: tuple[str, ...] = ()
    ) -> None:
        self.parameters = parameters
        self.uses = uses
        self.variables = variables
        # All loops of a file share these two. Each sets its own variable in the first.
        self.values: dict[str, int] = {}
        self.arrays: dict[str, Array] = {}
        self._names = {*parameters, *variables}
        self._templates: dict[str, ExpressionTemplate | None] = {}
        self._constants: dict[str, ExpressionTemplate] = {}
        self._with_arrays: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def within_loop(self, variable: str) -> Bindings:
        inner = Bindings(self.parameters, self.uses, (*self.variables, variable))
        inner.values, inner.arrays = self.values, self.arrays
        return inner

    def template(self, text: str) -> ExpressionTemplate | None:
        """None for text that there is nothing to fill in."""
        if not (self._names or self.arrays):
            return None
        if text not in self._templates:
            names = words(text)
            if not self.arrays.keys().isdisjoint(names):
                self._with_arrays.add(text)
            elif self._names.isdisjoint(names):
                return None
            self._templates[text] = self._compile(parse_expression(text).root)
        return self._templates[text]

    def node(self, text: str) -> Node | None:
        """An expression with all filled in, or None if it stands as it is."""
        template = self._templates.get(text) or self.template(text)
        if template is None:
            return None
        root = template.node(self.values)
        return with_rows_named(root, self.arrays) if text in self._with_arrays else root

    def text(self, text: str) -> str:
        """An expression, as it would be written out."""
        root = self.node(text)
        return spell(root) if root else text

    def formula(self, target: str, line: int, text: str) -> Formula:
        """A gate's formula. It is not spelt again, since only its tree is needed."""
        return Formula(target, line, text, self.node(text))

    def target(self, text: str) -> str:
        """The left side of a definition, with its indices worked out."""
        if text in self._names:
            hint = "Rename one of the two."
            raise CircuitError(
                f"'{text}' is a parameter or a loop variable, so it cannot be defined", hint=hint
            )
        if not text.endswith("]") or not (self._names or self.arrays):
            return text
        node, indices = self.node(text), ""
        if node is None and not _COMPUTED_INDEX.fullmatch(text):
            return text
        node = node or parse_expression(text).root
        while node.op == "slice":
            indices = spell_span(node) + indices
            if not node.operands:
                return node.text + indices
            node = node.operands[0]
        if node.op == "name":
            return node.text
        if node.op == "index":
            raise self._not_constant(spell(node.operands[1]), node.operands[1:])
        raise CircuitError(f"'{text[:40]}' cannot be defined", hint="Write a name, a bit or a slice.")

    def constant(self, text: str) -> ExpressionTemplate:
        if text not in self._constants:
            root = parse_constant(text)
            template = self._compile(root)
            if not template.is_constant:
                raise self._not_constant(text, [root])
            self._constants[text] = template
        return self._constants[text]

    def number(self, text: str) -> Fraction:
        if _PLAIN_NUMBER.fullmatch(text):
            return parse_number(text)
        return Fraction(self.constant(text).value(self.values))

    def _compile(self, root: Node) -> ExpressionTemplate:
        return ExpressionTemplate(root, self.parameters, self.variables, self.uses)

    def _not_constant(self, text: str, roots: list[Node]) -> CircuitError:
        leaves = (node for root in roots for node in root.walk() if node.op in ("name", "slice"))
        name = next((node.text for node in leaves if node.text and node.text not in self), None)
        hint = "Write a number such as 2, -0.7 or 1e-2, or arithmetic on numbers and parameters."
        if name is None:
            return CircuitError(f"'{text[:40]}' is not a finite number", hint=hint)
        advice = f"Write a number such as 2, or declare it, as in parameters: {{{name}: 4}}."
        return CircuitError(
            f"'{name[:40]}' is not a finite number, a parameter or a loop variable",
            hint=did_you_mean(name, sorted(self._names), advice),
        )


def whole_number(value: Rational, what: str) -> int:
    if value.denominator != 1:
        raise CircuitError(f"{what} must be a whole number", hint="To divide and round down, use //.")
    return value.numerator
