"""Read what a student wrote. It is matched against patterns, and never evaluated."""

import re
import unicodedata
from functools import lru_cache

from flint import fmpq

from exactweights.errors import InputError
from exactweights.exact.matrix import Vector
from exactweights.exact.numbers import to_rational

MOST_CHARACTERS = 300

_LABEL = re.compile(r"(?<![\w.])[a-z]\*?_?\{?(\d{0,2})\}?\*?\s*[=:≈]")
_RELATION = re.compile(r"[=≈~]")
_SEPARATORS = (r";", r",\s+", r"\s+", r",")  # a comma comes last, as it may be the decimal mark


def letter(text: str) -> int | None:
    """The place of the option that is named, as in B, (b) or b)."""
    match = re.fullmatch(r"\(?([a-d])[.)]?", text.strip().lower())
    return "abcd".index(match[1]) if match else None


@lru_cache(maxsize=256)
def readings(text: str, count: int) -> list[Vector] | None:
    """`count` numbers for each side of a chain such as w = 2/3 = 0.667, or None if it is unclear.

    >>> readings("w1 = 0,25; w2 = 75 %", 2), readings("0,25", 2), readings("=1+1", 1)
    ([[1/4, 3/4]], None, None)
    """
    if len(text) > MOST_CHARACTERS or re.search(r"[²³¹⁰-⁹]|\d[¼-¾⅐-⅞]", text):
        return None  # normalising would run these into the digits before them
    text = unicodedata.normalize("NFKC", text).lower().replace("\N{FRACTION SLASH}", "/")
    text = re.sub(r"(?<=\d)\.\.\.", "", text)
    places = [digits for digits in _LABEL.findall(text) if digits]
    if places and places not in ([str(k + 1) for k in range(count)], ["11", "12", "22"]):
        return None
    if re.fullmatch(r"\s*\d{5}\s*", text):  # the day that a spreadsheet took a fraction for
        return None
    sides = _RELATION.split(_LABEL.sub(" ", text).strip().lstrip("'=≈~"))
    found = [_numbers(side, count) for side in sides]
    return [values for values in found if values] if all(found) else None


def _numbers(text: str, count: int) -> Vector | None:
    text = re.sub(r"^\((.*)\)$|^\[(.*)\]$", r"\1\2", text.strip()).strip()
    whole = _number(text)
    if count == 1 or whole is not None:
        return [whole] if count == 1 and whole is not None else None
    text = re.sub(r"\s*/\s*", "/", re.sub(r"\s+%", "%", text))
    for separator in _SEPARATORS:
        values = list(map(_number, re.split(separator, text)))
        if len(values) == count and None not in values:
            return [x for x in values if x is not None]
    return None


def _number(text: str) -> fmpq | None:
    """No answer reaches a thousand, so a comma between digits is a decimal mark."""
    try:
        return to_rational(re.sub(r"(?<=\d),(?=\d)", ".", text.strip()), "it")
    except InputError:
        return None
