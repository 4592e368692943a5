"""How names and sums are spelt. A name that is not a plain identifier goes in backticks."""

import re
from collections.abc import Iterable
from fractions import Fraction

from circuitnn.model.numbers import format_number

IDENTIFIER = r"[^\W\d]\w*"
# `carry`, `low.cout`, `stage[2].sum`
NAME = rf"{IDENTIFIER}(?:(?:\[[0-9]+\])?\.{IDENTIFIER})*"
QUOTED_NAME = r"`(?:[^`]|``)+`"

_PLAIN = re.compile(rf"{NAME}(?:\[(?:0|[1-9][0-9]{{0,8}})\])?")
_QUOTED = re.compile(QUOTED_NAME)
_WORD = re.compile(rf"{QUOTED_NAME}|(?<![\w.])({IDENTIFIER})")
_KEYWORDS = {"not", "and", "or", "xor", "if", "else"}


def quote_name(name: str) -> str:
    return name if _PLAIN.fullmatch(name) and name.lower() not in _KEYWORDS else backticked(name)


def words(text: str) -> list[str]:
    """The plain names in an expression, found without parsing it. A dotted name gives its first part."""
    return _WORD.findall(text)


def backticked(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def unquote_name(text: str) -> str:
    return text[1:-1].replace("``", "`") if text[:1] == "`" and _QUOTED.fullmatch(text) else text


def signed_sum(terms: Iterable[str]) -> str:
    """`2*a`, `-b` and `1` give `2*a - b + 1`."""
    first, *rest = terms
    return first + "".join(f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in rest)


def weighted_sum(terms: Iterable[tuple[str, int]], constant: Fraction | int = 0) -> str:
    """From (operand, weight) pairs. Weights of 1, and terms or a constant of 0, are left out."""
    products = [{1: "", -1: "-"}.get(weight, f"{weight}*") + operand for operand, weight in terms if weight]
    return signed_sum([*products, format_number(constant)] if constant or not products else products)
