"""Names and numbers as a picture shows them."""

from decimal import Context, Decimal
from fractions import Fraction

from circuitnn.model.errors import escape_unprintable
from circuitnn.render.diagram import Number

_LONGEST_NAME = 60
_EXACT_DIGITS = 6
_ROUNDED = Context(prec=3)


def short_number(value: Number, signed: bool = False) -> str:
    """Exact when that is short; otherwise three digits, marked ≈ unless the value was a float."""
    if isinstance(value, float):
        exact, short = True, _ROUNDED.create_decimal(value) if abs(value) < 1e3 else Decimal(f"{value:.0f}")
    else:
        context = Context(prec=_EXACT_DIGITS)
        short = context.divide(value.numerator, value.denominator)
        exact = Fraction(short) == value
        short = short if exact else _ROUNDED.plus(short)
    short = short.normalize(Context(prec=_EXACT_DIGITS))
    digits = f"{short.copy_abs():f}" if -5 < short.adjusted() < 7 else f"{short.copy_abs():e}"
    sign = "−" if short < 0 else "+" if signed and short else ""
    return f"{'' if exact else '≈'}{sign}{digits.replace('e+', 'e')}"


def visible(name: str, longest: int = _LONGEST_NAME) -> str:
    """One line that XML can hold: unprintable characters are spelt out, and a long middle is cut."""
    if len(name) > longest:
        name = f"{name[: longest // 2]}…{name[1 - longest // 2 :]}"
    return escape_unprintable(name)
