"""YAML's syntax errors, each with a hint that suits a circuit file."""

import re

import yaml

from circuitnn.language.advice.pasting import pasting_hint
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError, Place

# `h[0]` or `INH(a, b)`, perhaps within a longer expression, as an item between brackets or braces.
_NEEDS_QUOTES = re.compile(
    r"""(?<=[\[{,:])(\s*)([^\s\[\]{},:"'][^\[\](){},:"']*?
        (?:(?:\[[\w:+*/% -]+\]|\((?:[^()"']|\([^()"']*\))*\))[^\[\](){},:"']*?)+)(?=\s*[,\]}:])""",
    re.VERBOSE,
)
_NO_FIRST_OPERAND = re.compile(r"$|\+ |\^|==|<")
_LONGEST_QUOTED_LINE = 400


class YamlSyntaxError(CircuitError):
    """The text is not YAML. The parser may notice only on the line after the mistake."""


def syntax_error(error: Exception, text: str, source: str | None) -> CircuitError:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        odd = yaml.reader.Reader.NON_PRINTABLE.search(text)
        place = Place(source, text.count("\n", 0, odd.start()) + 1 if odd else None)
        return YamlSyntaxError(
            "YAML does not allow this character", place, "Remove it, or save as UTF-8 text."
        )
    lines = text.rstrip("\n").split("\n")
    # Where the parser gave up, and where the construct that it was in began.
    end, start = error.problem_mark, error.context_mark or error.problem_mark
    found, begun = (Place(source, min(mark.line + 1, len(lines))) for mark in (end, start))
    line, opener = (
        lines[min(end.line, len(lines) - 1)],
        "".join(lines[start.line : start.line + 1])[start.column :][:1],
    )
    if (
        sum(map(line[: end.column].count, "[{")) - sum(map(line[: end.column].count, "]}"))
        > limits.YAML_NESTING
    ):
        # Newer versions of libyaml look ahead, and reach a limit of their own first.
        return nesting_error(found)
    in_brackets = opener in ("[", "{") and isinstance(error, yaml.parser.ParserError)
    if joined := _respelt_braces(line):
        return _braces_error(joined, found)
    if in_brackets and (quoted := _quoted(line)):
        return _quotes_error(quoted, found)
    for number in (start.line, end.line - 1):
        if re.fullmatch(r"[ -]*for +\w+ +in +[^:#]*(#.*)?", "".join(lines[number : number + 1])):
            return CircuitError(
                "this loop has no colon", Place(source, number + 1), "End its header with one."
            )
    if "\t" in line[: len(line) - len(line.lstrip())]:
        cause = "this line is indented with a tab, and others with spaces"
        return CircuitError(cause, found, "Indent with spaces throughout.")
    if ours := _respelt_value(line):
        return CircuitError("this operator is from another language", found, f"Write: {ours}")
    if re.search(r":\s+!", line):
        return tag_error(found)
    if in_brackets:
        place, advice = begun, "Close the bracket or brace, and put commas between the items."
    elif isinstance(error, yaml.parser.ParserError) and start.index < end.index:
        place, advice = found, "Indent the entries of one section equally, and put unusual values in quotes."
    elif opener == ":":
        place, advice = found, "Check the indentation, or put a value that holds ': ' in quotes."
    elif opener in ("'", '"'):
        place, advice = begun, "Close the quote. Between double quotes, write \\\\ for a backslash."
    elif start.line < end.line:
        place, advice = begun, "Write 'name: value', with a space after the colon."
    else:
        place, advice = found, "Put the value in quotes."
    return YamlSyntaxError(f"this is not valid YAML: {error.problem}", place, advice)


def _respelt_value(line: str) -> str:
    """YAML takes the colon of `y: s ? a : b` or `y: a[4 +: 2]` for a second key, and `|a` for text."""
    from circuitnn.language.grammar import respelling

    value = re.fullmatch(
        r" *(?:- +|[^?]*?: +)([^#]*(?:\?[^#]*|\+):[^#]*|[&|]\w[^#]*)(?:#.*)?", line[:_LONGEST_QUOTED_LINE]
    )
    return respelling(value[1].strip()) if value else ""


def check_not_reduction(anchor: str, value: str, place: Place) -> None:
    """YAML takes the start of Verilog's `&a + b` for an anchor, and would leave `+ b`."""
    from circuitnn.language.grammar import respelling

    if _NO_FIRST_OPERAND.match(value):
        ours = respelling(f"&{anchor} {value}")
        hint = f"Write: {ours}" if ours else "Write AND(x) for the AND of a bus's bits."
        raise CircuitError(f"YAML reads '&{anchor}' as an anchor, and would drop it", place, hint)


def check_not_joined(text: str, place: Place) -> None:
    """YAML reads Verilog's `{a, b}` as a mapping whose keys have no values."""
    if joined := _respelt_braces(text.split("\n")[(place.line or 1) - 1]):
        raise _braces_error(joined, place)


def _respelt_braces(line: str) -> str:
    from circuitnn.language.grammar import respelling

    value = re.fullmatch(r"(?: *- +|(?: |assume)[^{]*?: +)(\{[^#]*)(?:#.*)?", line[:_LONGEST_QUOTED_LINE])
    return respelling(value[1].strip()) if value else ""


def _braces_error(joined: str, place: Place) -> CircuitError:
    return CircuitError("braces make a mapping in YAML, and do not join bits", place, f"Write: {joined}")


def with_pasting_hint(error: CircuitError, text: str) -> CircuitError:
    """The same error, with a better hint if it comes of text pasted from a document or a web page."""
    number = error.place.line or 1
    for index, line in reversed(list(enumerate(text.split("\n")[:number]))[-2:]):
        place = Place(error.place.file, index + 1)
        if line.lstrip().startswith("```"):
            return CircuitError("this is a Markdown code fence", place, "Delete the lines of ```.")
        hint = pasting_hint(line.partition("#")[0])
        if hint and (place == error.place or isinstance(error, YamlSyntaxError)):
            return CircuitError(error.cause, place, hint)
    return error


def nesting_error(place: Place) -> CircuitError:
    cause = f"the data is nested past the limit of {limits.YAML_NESTING} levels"
    return CircuitError(cause, place, "A circuit needs four.")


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
