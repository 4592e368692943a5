"""Polynomials in bits, modulo a power of 2. Since x * x = x, a monomial is a set of variables.

Each function from bits to numbers has exactly one such polynomial, so equal functions have equal terms.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

type Monomial = frozenset[int]
type Terms = Mapping[Monomial, int]

CONSTANT: Monomial = frozenset()


class Polynomial:
    def __init__(self, bits: int) -> None:
        self._mask = (1 << bits) - 1
        # No coefficient is 0.
        self.terms: dict[Monomial, int] = {}
        self.containing: defaultdict[int, set[Monomial]] = defaultdict(set)

    def add(self, change: Terms) -> None:
        terms, containing = self.terms, self.containing
        for monomial, coefficient in change.items():
            before = terms.get(monomial, 0)
            if after := before + coefficient & self._mask:
                terms[monomial] = after
                if not before:
                    for variable in monomial:
                        containing[variable].add(monomial)
            elif before:
                del terms[monomial]
                for variable in monomial:
                    containing[variable].remove(monomial)

    def growth(self, change: Terms) -> int:
        """How many more terms there would be after adding these."""
        grown = 0
        for monomial, coefficient in change.items():
            before = self.terms.get(monomial, 0)
            grown += bool(before + coefficient & self._mask) - bool(before)
        return grown

    def inversion(self, variable: int) -> Terms:
        """What to add to put 1 - x in the place of x."""
        change = {}
        for monomial in self.containing[variable]:
            change[monomial] = -2 * self.terms[monomial]
            change[monomial - {variable}] = self.terms[monomial]
        return change


def interpolated(values: Sequence[int]) -> list[tuple[int, int]]:
    """The terms that take a value on each row of a truth table, as a mask of variables and a coefficient."""
    coefficients = list(values)
    for variable in range(len(values).bit_length() - 1):
        for row in range(len(values)):
            if row >> variable & 1:
                coefficients[row] -= coefficients[row ^ 1 << variable]
    return [(row, coefficient) for row, coefficient in enumerate(coefficients) if coefficient]
