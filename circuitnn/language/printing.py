"""How names are spelt in expressions. One that is not a plain identifier goes in backticks."""

import re

IDENTIFIER = r"[^\W\d]\w*"
# `carry`, `low.cout`, `stage[2].sum`
NAME = rf"{IDENTIFIER}(?:(?:\[[0-9]+\])?\.{IDENTIFIER})*"
QUOTED_NAME = r"`(?:[^`]|``)+`"

_PLAIN = re.compile(rf"{NAME}(?:\[(?:0|[1-9][0-9]{{0,8}})\])?")
_QUOTED = re.compile(QUOTED_NAME)
_KEYWORDS = {"not", "and", "or", "xor", "if", "else"}


def quote_name(name: str) -> str:
    return name if _PLAIN.fullmatch(name) and name.lower() not in _KEYWORDS else backticked(name)


def backticked(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def unquote_name(text: str) -> str:
    return text[1:-1].replace("``", "`") if text[:1] == "`" and _QUOTED.fullmatch(text) else text
