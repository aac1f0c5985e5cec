"""Problems stated in TOML or JSON."""

import difflib
import json
import re
import tomllib
from typing import Any

from exactweights.errors import InputError, quote

FORMS = ("second_moment", "covariance", "correlation", "residuals")
KEYS = (*FORMS, "sd", "bias", "names", "nonnegative", "lower", "upper")


def parse(text: str, language: str) -> dict[str, Any]:
    """The keys of a problem."""
    return checked(load(text, language))


def load(text: str, language: str) -> dict[str, Any]:
    """TOML or JSON. Decimals are kept as text, so they never pass through a float."""
    try:
        if language == "JSON":
            data = json.loads(
                text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_unique
            )
        else:
            data = tomllib.loads(text, parse_float=lambda digits: digits.replace("_", ""))
    except InputError:
        raise
    except ValueError as error:
        number = re.search(r"line (\d+)", str(error))
        line = f" in {quote(text.split(chr(10))[int(number[1]) - 1].strip())}" if number else ""
        raise InputError(
            f"this is not valid {language}: {error}{line}; correct it there "
            '(numbers are written as 0.5, 1e-3 or, in quotes, "1/3")'
        ) from None
    except RecursionError:
        raise InputError("the lists are nested too deeply; a matrix is a list of rows") from None
    if not isinstance(data, dict):
        raise InputError('the JSON must be an object, as in {"key": ...}')
    return data


def checked(data: dict[str, Any]) -> dict[str, Any]:
    keys = _unique(
        [(key.strip().lower(), value) for key, value in data.items() if value is not None]
    )
    _check_keys(keys)
    return keys


def form(keys: dict[str, Any]) -> str:
    """The one key that holds the problem's matrix or data."""
    forms = [key for key in FORMS if key in keys]
    if len(forms) != 1:
        found = f"both {forms[0]} and {forms[1]} are given" if forms else "no matrix is given"
        raise InputError(f"{found}; give exactly one of {', '.join(FORMS)}")
    return forms[0]


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"the key {quote(key)} is given twice; keep one")
        found[key] = value
    return found


def _check_keys(keys: dict[str, Any]) -> None:
    for key in keys:
        if key not in KEYS:
            close = difflib.get_close_matches(key[:100], KEYS, n=1)
            remedy = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(KEYS)}"
            raise InputError(f"unknown key {quote(key)}; {remedy}")
    given = form(keys)
    if ("correlation" in keys) != ("sd" in keys):
        raise InputError(
            "correlation and sd (the standard deviations) go together; give both or neither"
        )
    if "bias" in keys and given in ("second_moment", "residuals"):
        raise InputError(
            f"bias is given, but {given} includes the bias already; remove it, or give the "
            "covariance instead"
        )
