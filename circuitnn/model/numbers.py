"""Exact numbers as text: weights, and the values of buses."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from circuitnn.model import limits
from circuitnn.model.errors import CircuitError

_DECIMAL = re.compile(r"[+-]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?", re.ASCII)
_RATIO = re.compile(r"([+-]?\d+) ?/ ?([1-9]\d*)", re.ASCII)
_PREFIXED = re.compile(r"0[xX][0-9a-fA-F]+(?:_[0-9a-fA-F]+)*|0[bB][01]+(?:_[01]+)*")


@lru_cache(maxsize=4096)
def parse_number(text: str) -> Fraction:
    """The exact value of `2`, `-0.1`, `1e-2`, `1/3`, `0x1F` or `0b101`."""
    if ratio := _RATIO.fullmatch(text):
        return parse_number(ratio[1]) / parse_number(ratio[2])
    if _PREFIXED.fullmatch(text):
        _check_digits(len(text) - 2)
        return Fraction(int(text, 0))
    decimal = _DECIMAL.fullmatch(text)
    if not decimal:
        raise CircuitError(
            f"'{text[:40]}' is not a finite number", hint="Write a number such as 2, -0.7 or 1e-2."
        )
    whole, fraction, exponent = decimal[1], decimal[2] or "", decimal[3] or "0"
    _check_digits(len(whole) + len(fraction))
    if len(exponent) > 8 or abs(int(exponent)) > limits.NUMBER_EXPONENT:
        raise CircuitError(
            f"the exponent of {text[:40]} is past the limit of ±{limits.NUMBER_EXPONENT}",
            hint="Scale the gate's weights and bias together.",
        )
    if len(whole) > 1 and whole[0] == "0":
        raise CircuitError(
            f"'{text[:40]}' has a leading zero", hint="Drop the zero, or write binary as 0b101."
        )
    return Fraction(Decimal(text))


def _check_digits(count: int) -> None:
    if count > limits.NUMBER_DIGITS:
        raise CircuitError(
            f"a number of {count:,} digits is past the limit of {limits.NUMBER_DIGITS}",
            hint="Use fewer digits.",
        )


def format_number(value: Fraction | int) -> str:
    """Text that `parse_number` reads back exactly: a decimal where one exists, else a ratio."""
    numerator, denominator = value.numerator, value.denominator
    if denominator == 1 and numerator.bit_length() < 64:
        return str(numerator)
    if 10 ** denominator.bit_length() % denominator:
        return f"{numerator}/{denominator}"
    places = denominator.bit_length()
    sign, digits, _ = Decimal(numerator * 10**places // denominator).as_tuple()
    significant = "".join(map(str, digits)).rstrip("0")
    exponent = len(digits) - len(significant) - places
    exact = Decimal(f"{'-' * sign}{significant}e{exponent}")
    return f"{exact:f}" if abs(exponent) <= 24 else f"{'-' * sign}{significant}e{exponent}"


def format_value(value: int) -> str:
    """A port's value: decimal, or hex once that is the easier to read."""
    return f"{value:#x}" if abs(value) >> 32 else str(value)


def parse_bus_value(text: str, width: int, signed: bool = False) -> int:
    """A port's value: binary at exactly full width or as `0b…`, hex as `0x…`, otherwise decimal.

    For a signed port, binary and hex give the bits, unless a minus sign comes first.
    """
    if not signed:
        return _parse_unsigned(text, width)
    half = 1 << width - 1
    digits = text[1:] if text[:1] in ("-", "+", "\u2212") else text
    is_pattern = bool(_PREFIXED.fullmatch(text)) or (len(text) == width and not text.strip("01"))
    hint = f"Write a whole number from {format_value(-half)} to {format_value(half - 1)}, or its bits as 0b…."
    try:
        # At a width of more bits than it has digits, no decimal is taken for binary.
        value = _parse_unsigned(digits, width if is_pattern else 4 * len(digits) + 1)
    except CircuitError:
        raise CircuitError(f"'{text[:40]}' is not a value of this signed port", hint=hint) from None
    if is_pattern:
        return value - 2 * (value & half)
    value = value if text[0] in "+0123456789" else -value
    if not -half <= value < half:
        raise CircuitError(f"{text[:40]} does not fit: the port holds {width} bits with a sign", hint=hint)
    return value


def _parse_unsigned(text: str, width: int) -> int:
    if len(text) == width and not text.strip("01"):
        return int(text, 2)
    if _PREFIXED.fullmatch(text):
        value = int(text, 0)
    elif not (text.isascii() and text.isdigit()):
        example = "0 or 1" if width == 1 else "a decimal, 0x… or 0b… value that is not negative"
        raise CircuitError(f"'{text[:40]}' is not a value", hint=f"Write {example}.")
    elif text[0] == "0" and len(text) > 1:
        raise CircuitError(
            f"'{text[:40]}' has a leading zero, but is not binary of exactly {width} digits",
            hint="Drop the zero for decimal, or write 0b… for binary.",
        )
    else:
        # int(text) refuses the 19,729 digits that the widest bus holds.
        value = int(Decimal(text[: width + 1]))
    if value >> width:
        most = "0 or 1" if width == 1 else f"at most {width} bits"
        raise CircuitError(f"{text[:40]} does not fit: the port holds {most}", hint="Give a smaller value.")
    return value
