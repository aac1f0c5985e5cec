"""One number in, as an exact ratio. Text is matched against a pattern and never evaluated."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from functools import cache
from numbers import Integral, Rational
from typing import Any, Literal

import numpy as np
from flint import fmpq, fmpz

from exactweights.errors import InputError, quote

Floats = Literal["decimal", "binary"]

# Numerator, positive denominator, and noise: the relative error to expect of a number that looks
# like the rounded result of a computation. It is 0 for a number that looks exact.
Reading = tuple[int, int, float]

MAX_EXPONENT = 5_000
MAX_DIGITS = 200_000

_DECIMAL = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_NUMBER = re.compile(rf"({_DECIMAL})\s*(?:(%)|/\s*({_DECIMAL}))?")
_EXAMPLES = "write a number such as 3, -0.25, 1e-4 or 1/3"


def noise(bits: int) -> float:
    """A few operations spoil the last bits of a float: allow for a sixth of them."""
    return 2.0 ** -(bits * 5 // 6)


def looks_rounded(bits: int) -> tuple[int, int]:
    """From how many bits, and from how many digits, a float seems to fill its `bits`."""
    return bits * 5 // 6 + 1, int((bits - 1) * math.log10(2))


DOUBLE_NOISE, FULL_DIGITS = noise(53), looks_rounded(53)[1]


def read_number(value: Any, floats: Floats = "decimal") -> Reading:
    """Read any supported number. An error's message continues a sentence: "M[0, 1] ...".

    >>> read_number(0.2), read_number("1/3"), read_number("12.5%")
    ((2, 10, 0.0), (1, 3, 0.0), (125, 1000, 0.0))
    """
    if isinstance(value, str):
        return _read_text(value)
    if isinstance(value, bool | np.bool_ | np.timedelta64):
        raise InputError(f"is {value}, not a number; {_EXAMPLES}")
    if isinstance(value, float | np.floating):
        return _read_float(value, floats)
    if isinstance(value, int | Integral | fmpz):
        return int(value), 1, 0.0
    if isinstance(value, Rational | fmpq):
        return int(value.numerator), int(value.denominator), 0.0
    if isinstance(value, Decimal):
        return _read_text(str(value))
    if type(value).__name__ in ("mpf", "Float"):
        return _read_mpf(value, floats)
    if value is None:
        raise InputError("is empty; fill it in")
    raise InputError(f"is {quote(value)}, not a rational number; {_EXAMPLES}")


def is_formula(value: Any) -> bool:
    """Whether it is a SymPy scalar that is no plain number: one with symbols or surds."""
    scalar = getattr(value, "is_scalar", None) is True and hasattr(value, "free_symbols")
    return scalar and not (value.is_Rational or value.is_Float)


def to_rational(value: Any, name: str, floats: Floats = "decimal") -> fmpq:
    try:
        return fmpq(*read_number(value, floats)[:2])
    except InputError as error:
        raise InputError(f"{name} {error}") from None


def is_endless(value: Any, sign: str) -> bool:
    """Whether it is the infinity of that sign, "+" or "-", in any of its usual spellings."""
    spelled = re.fullmatch(r"([-+]?)(?:inf|infinity|oo)", str(value).strip().lower())
    return spelled is not None and (spelled[1] or "+") == sign


def looks_numeric(text: str) -> bool:
    return _match(text) is not None


def _match(text: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(
        text.strip().lower().replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    )


def _read_text(text: str) -> Reading:
    if len(text) > MAX_DIGITS:
        raise InputError(f"has {len(text):,} characters, past the limit of {MAX_DIGITS:,}")
    match = _NUMBER.fullmatch(text) or _match(text)
    if match is None:
        found = f"is {quote(text)}, not a number; {_EXAMPLES}"
        raise InputError(found if text.strip() else "is empty; fill it in")
    head, percent, divisor = match.groups()
    top, bottom, digits = _split_decimal(head)
    if divisor is None:
        # A double is saved with 15 to 17 digits, or 19 by numpy.savetxt. More is on purpose.
        rounded = FULL_DIGITS <= digits <= 21 and "." in head
        return top, bottom * 100 if percent else bottom, DOUBLE_NOISE if rounded else 0.0
    over, under, _ = _split_decimal(divisor)
    if over == 0:
        raise InputError(f"is {quote(text)}, which divides by zero; correct the denominator")
    return top * under * (1 if over > 0 else -1), bottom * abs(over), 0.0


def _split_decimal(text: str) -> tuple[int, int, int]:
    """Numerator, denominator and count of significant digits of a well-formed decimal."""
    head, _, exponent = text.partition("e")
    whole, _, fraction = head.partition(".")
    digits = whole + fraction
    # FLINT is slower, but Python may be set to refuse as few as 640 digits.
    top = int(digits) if len(digits) < 640 else int(fmpz(digits.lstrip("+")))
    places = len(fraction)
    if exponent:
        if len(exponent) > 20 or abs(int(exponent)) > MAX_EXPONENT:
            raise InputError(
                f"is {quote(text)}, whose exponent is past the limit of {MAX_EXPONENT:,}; "
                "rescale the problem"
            )
        places -= int(exponent)
    count = len(digits.strip("+-0"))
    return (top, _power(places), count) if places >= 0 else (top * _power(-places), 1, count)


@cache
def _power(exponent: int) -> int:
    return int(10**exponent)


def _read_float(value: Any, floats: Floats) -> Reading:
    if not (math.isfinite(value) or np.isfinite(value)):  # the first is quick, the second wide
        raise InputError(f"is {value}, not a finite number; replace or remove it")
    if floats == "decimal" and isinstance(value, float):
        top, bottom, digits = _split_decimal(repr(float(value)))
        return top, bottom, DOUBLE_NOISE if digits >= FULL_DIGITS else 0.0
    bits = 53 if isinstance(value, float) else int(np.finfo(value.dtype).nmant) + 1
    top, bottom = value.as_integer_ratio()
    return _read_binary(top, bottom, bits, floats, value)


def _read_mpf(value: Any, floats: Floats) -> Reading:
    import mpmath

    number = mpmath.mpmathify(value)  # with no rounding
    if not mpmath.isfinite(number):
        raise InputError(f"is {value}, not a finite number; replace or remove it")
    mantissa, exponent = abs(int(number.man)), int(number.exp)
    negative, length = number < 0, mantissa.bit_length()
    if abs(exponent + length) > MAX_EXPONENT * math.log2(10):
        raise InputError(f"has an exponent past the limit of {MAX_EXPONENT:,}; rescale the problem")
    # A Float records its precision, if only privately. An mpf does not, so its mantissa tells.
    bits = max(getattr(value, "_prec", 53), length)
    top = (-mantissa if negative else mantissa) << max(exponent, 0)
    return _read_binary(top, 1 << max(-exponent, 0), bits, floats, value)


def _read_binary(top: int, bottom: int, bits: int, floats: Floats, value: Any) -> Reading:
    """Read `value`, a float of `bits` bits that equals top/bottom."""
    if top == 0:
        return 0, 1, 0.0
    if floats == "binary":
        used = (top // (top & -top)).bit_length()
        return top, bottom, noise(bits) if used >= looks_rounded(bits)[0] else 0.0
    if isinstance(value, np.floating):
        top, bottom, digits = _split_decimal(np.format_float_scientific(value, unique=True))
    else:
        top, bottom, digits = _shortest_decimal(top, bottom, bits)
    return top, bottom, noise(bits) if digits >= looks_rounded(bits)[1] else 0.0


def _shortest_decimal(top: int, bottom: int, bits: int) -> tuple[int, int, int]:
    """The shortest decimal that rounds to top/bottom in `bits` bits; of several, the nearest."""
    size = Fraction(abs(top), bottom)
    last_bit = top.bit_length() - bottom.bit_length() + 1 - bits
    step = Fraction(2) ** last_bit
    mantissa = size // step
    # Floats lie twice as close just below a power of two. A tie rounds to the even mantissa.
    low, high = size - step / (4 if mantissa.bit_count() == 1 else 2), size + step / 2
    # The interval is narrower than this power of ten, so it holds one multiple at most.
    exponent = math.floor(last_bit * math.log10(2)) + 2
    while True:
        unit = Fraction(10) ** exponent
        for digits in (round(size / unit), math.ceil(size / unit)):
            if low < digits * unit < high or (mantissa % 2 == 0 and digits * unit in (low, high)):
                value = unit * (digits if top > 0 else -digits)
                return value.numerator, value.denominator, len(str(fmpz(digits)).rstrip("0"))
        exponent -= 1
