"""Telling a column of labels, remarks or row numbers from one that may be a port.

Only the first kind can be left out of a check that ends in a proof.
"""

import re
from collections.abc import Sequence

from circuitnn.formats.tables.values import is_bit, looks_like_value

# No cell may hold these, but they stand for bits. A column of them is a port with a fault in it.
_NEAR_BITS = {"yes", "no", "y", "n", "on", "off", "high", "low", "hi", "lo", "h", "l", "z", "?"}
_ROW_NUMBER = re.compile(r"#|(row|minterm|nr|no)\.?( ?(#|no\.?|number))?", re.IGNORECASE)
# These may also name a port, so they number the rows only in the first column.
_COUNTER = re.compile(r"(line|num|number|id|index|case|test|step|time|dec|decimal)( ?#)?", re.IGNORECASE)
_REMARKS = re.compile(r"(note|remark|comment|description|label|name)s?", re.IGNORECASE)


def names_remarks(name: str) -> bool:
    return bool(_REMARKS.fullmatch(name))


def holds_remarks(values: Sequence[str]) -> bool:
    """Whether these filled cells are mostly words, with no 0 or 1 among them."""
    if {"0", "1"} & set(values):
        return False
    is_word = {each: not looks_like_value(each) and each.lower() not in _NEAR_BITS for each in set(values)}
    words = [is_word[each] for each in values if each not in ("-", "–", "—")]
    return 2 * sum(words) > len(words)


def numbers_rows(name: str, values: Sequence[str], is_first: bool) -> bool:
    """Whether the cells count the rows, or are all different under a name such as `row`."""
    if len(set(values)) < len(values):
        return False
    if _ROW_NUMBER.fullmatch(name):
        return True
    counts = ([format(start + row, base) for row in range(len(values))] for start in (0, 1) for base in "dXx")
    is_counter = bool(_COUNTER.fullmatch(name)) or list(values) in counts
    return is_first and is_counter and not all(map(is_bit, values))
