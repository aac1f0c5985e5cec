"""Keys and values from TOML or JSON."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from exactweights.errors import InputError, quote
from exactweights.storage.files import read_text


def read(path: Path, language: str) -> dict[str, Any]:
    return load(read_text(path), language)


def load(text: str, language: str) -> dict[str, Any]:
    """TOML or JSON. Decimals are kept as text, so they never pass through a float."""
    if language == "TOML" and re.search(r"(?m)^[ \t\[]*+(?:[^.\n=,]*+\.){100}", text):
        raise InputError("a key has too many dots; write keys such as covariance = ...")
    try:
        if language == "JSON":
            data = json.loads(
                text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=unique
            )
        else:
            data = tomllib.loads(text, parse_float=lambda digits: digits.replace("_", ""))
    except InputError:
        raise
    except ValueError as error:
        if "set_int_max_str_digits" in str(error):
            raise InputError("a whole number is too long for TOML; put it in quotes") from None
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


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"the key {quote(key)} is given twice; keep one")
        found[key] = value
    return found
