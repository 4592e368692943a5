"""`--set`: the values of parameters, as they are typed."""

import re
from collections.abc import Sequence

from circuitnn.api.parameters import check_sweep_size
from circuitnn.model.errors import CircuitError
from circuitnn.model.numbers import parse_number

# The comma in `n=4,m=8`, and not the one in `n=4,8`.
_BEFORE_NAME = re.compile(r",(?=[^,]*=)")


def swept_values(settings: Sequence[str] | None) -> dict[str, list[int]]:
    """From `n=8`, `n=1..64`, which includes both ends, or `n=4,8,16`."""
    values: dict[str, list[int]] = {}
    for setting in (part for each in settings or () for part in _BEFORE_NAME.split(each)):
        name, equals, text = map(str.strip, setting.partition("="))
        if not (name and equals):
            raise CircuitError(f"'{setting[:40]}' does not set a parameter", hint="Write --set n=8.")
        if name in values:
            hint = f"Remove one of the two. In verify, --set {name}=4,8 checks both."
            raise CircuitError(f"parameter '{name}' is set twice", hint=hint)
        values[name] = [value for span in text.split(",") for value in _span(name, span)]
    return values


def single_values(settings: Sequence[str] | None) -> dict[str, int]:
    swept = swept_values(settings)
    for name, values in swept.items():
        if len(values) > 1:
            hint = f"Give one, as in --set {name}={values[-1]}."
            raise CircuitError(f"only verify takes several values for '{name}'", hint=hint)
    return {name: values[0] for name, values in swept.items()}


def _span(name: str, text: str) -> range:
    first, dots, last = text.partition("..")
    low, high = _whole(name, first), _whole(name, last if dots else first)
    if high < low:
        raise CircuitError(f"the range {text[:40]} is empty", hint=f"Write --set {name}={high}..{low}.")
    check_sweep_size(high - low + 1)
    return range(low, high + 1)


def _whole(name: str, text: str) -> int:
    try:
        if (number := parse_number(text.strip())).denominator == 1:
            return number.numerator
    except CircuitError:
        pass
    hint = f"Write --set {name}=8, or in verify a range such as {name}=1..8."
    raise CircuitError(f"parameter '{name}' must be a whole number, not '{text[:40]}'", hint=hint)
