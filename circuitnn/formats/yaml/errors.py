"""YAML's complaints, put in terms of circuits, each with a way out."""

import re

import yaml

from circuitnn.language.pasting import pasting_hint
from circuitnn.model.errors import CircuitError, Place

# `h[0]` or `INH(a, b)`, perhaps within a longer expression, as an item between brackets or braces.
_NEEDS_QUOTES = re.compile(
    r"""(?<=[\[{,:])(\s*)([^\s\[\]{},:"'][^\[\](){},:"']*?
        (?:(?:\[[\d: ]+\]|\((?:[^()"']|\([^()"']*\))*\))[^\[\](){},:"']*?)+)(?=\s*[,\]}:])""",
    re.VERBOSE,
)
_LONGEST_QUOTED_LINE = 400
_ADVICE = {
    "mapping values are not allowed": "Check the indentation, or put a value that holds ': ' in quotes.",
    "expected ','": "Close the bracket or brace, and put commas between the items.",
    "expected ':'": "Write 'name: value', with a space after the colon.",
    "expected key": "Indent the entries of one section equally, and put unusual values in quotes.",
}


def syntax_error(error: Exception, text: str, source: str | None) -> CircuitError:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        odd = yaml.reader.Reader.NON_PRINTABLE.search(text)
        place = Place(source, text.count("\n", 0, odd.start()) + 1 if odd else None)
        return CircuitError("YAML does not allow this character", place, "Remove it, or save as UTF-8 text.")
    lines = text.rstrip("\n").split("\n")
    problem = error.problem or ""
    # For something left open, the place where it began is the one to look at.
    unclosed = error.context_mark if "expected '" in problem or "end of stream" in problem else None
    numbers = [min(mark.line, len(lines) - 1) for mark in (error.problem_mark, unclosed) if mark]
    line = lines[numbers[0]]
    if "expected ','" in problem and (quoted := _quoted(line)):
        return _quotes_error(quoted, Place(source, numbers[0] + 1))
    if "\t" in line[: len(line) - len(line.lstrip())]:
        cause = "this line is indented with a tab, and others with spaces"
        return CircuitError(cause, Place(source, numbers[0] + 1), "Indent with spaces throughout.")
    if re.search(r":\s+!", line):
        return tag_error(Place(source, numbers[0] + 1))
    advice = next((hint for words, hint in _ADVICE.items() if words in problem), "Put the value in quotes.")
    return CircuitError(f"this is not valid YAML: {problem}", Place(source, numbers[-1] + 1), advice)


def blame_pasting(error: CircuitError, text: str) -> CircuitError:
    """Say so if the error comes of pasted text. YAML often notices only on the line after."""
    number = error.place.line or 1
    for index, line in reversed(list(enumerate(text.split("\n")[:number]))[-2:]):
        place = Place(error.place.file, index + 1)
        if line.lstrip().startswith("```"):
            return CircuitError("this is a Markdown code fence", place, "Delete the lines of ```.")
        hint = pasting_hint(line.partition("#")[0])
        if hint and (place == error.place or "YAML" in error.cause):
            return CircuitError(error.cause, place, hint)
    return error


def tag_error(place: Place) -> CircuitError:
    return CircuitError("YAML reads '!' as a tag, and would drop it", place, "Write ~ for NOT, as in y: ~a.")


def check_brackets(value: str, text: str, place: Place) -> None:
    """Between braces, YAML cuts `INH(a, b)` at its comma."""
    if value.count("(") > value.count(")"):
        line = text.split("\n")[(place.line or 1) - 1]
        if quoted := _quoted(line):
            raise _quotes_error(quoted, place)


def _quoted(line: str) -> str | None:
    opening = re.search(r"(?:^|\s)[\[{]", line)
    start = opening.end() - 1 if opening else 0
    if len(line) > _LONGEST_QUOTED_LINE:
        return None
    fixed = line[:start] + _NEEDS_QUOTES.sub(r'\1"\2"', line[start:])
    return fixed.strip() if fixed != line else None


def _quotes_error(quoted: str, place: Place) -> CircuitError:
    cause = "between [ ] or { }, YAML needs quotes around a value that holds brackets or commas"
    return CircuitError(cause, place, f"Write: {quoted}")
