"""Characters that word processors and web pages put in place of the ones that were typed."""

import re
import unicodedata

_ASCII_FORMS = {
    **dict.fromkeys("\u00a0\u2009\u202f\u3000", " "),
    **dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-"),
    **dict.fromkeys("\u2018\u2019", "'"),
    **dict.fromkeys("\u201c\u201d", '"'),
    **dict(zip("×·≥≤≠¬∧∨⊕：，", ["*", "*", ">=", "<=", "!=", "~", "&", "|", "^", ": ", ","], strict=True)),
    **dict.fromkeys("\u200b\ufeff", ""),
}
_PASTED = re.compile(f"[{''.join(_ASCII_FORMS)}]")


def pasting_hint(text: str) -> str:
    """How to retype the first such character in text that was refused. Empty if there is none."""
    found = _PASTED.search(text)
    if not found:
        return ""
    remedy = f"Type '{_ASCII_FORMS[found[0]]}' in its place." if _ASCII_FORMS[found[0]] else "Delete it."
    return f"It holds the character {unicodedata.name(found[0])} (U+{ord(found[0]):04X}). {remedy}"
