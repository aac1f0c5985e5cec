"""Versioned JSON files that users keep: baselines, vectors and exam records."""

import json
from pathlib import Path
from typing import Any, TypeVar

from exactweights.errors import InputError, quote
from exactweights.storage import structured

T = TypeVar("T")
_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "text"}


def dumps(kind: str, version: int, content: dict[str, Any]) -> str:
    """One line for each item of a long list or object, so that versions of a file compare well."""

    def spread(value: Any) -> str:
        if isinstance(value, dict) and value:
            items, ends = [f"{json.dumps(k)}: {json.dumps(v)}" for k, v in value.items()], "{}"
        elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
            items, ends = list(map(json.dumps, value)), "[]"
        else:
            return json.dumps(value)
        return f"{ends[0]}\n    " + ",\n    ".join(items) + f"\n  {ends[1]}"

    whole = {"format": f"exactweights {kind}", "version": version, **content}
    return "{\n" + ",\n".join(f"  {json.dumps(k)}: {spread(v)}" for k, v in whole.items()) + "\n}\n"


def load(path: Path, kind: str, version: int, maker: str) -> dict[str, Any]:
    """The file's keys, with every number as text."""
    data = structured.read(path, "JSON")
    if data.get("format") != f"exactweights {kind}":
        raise InputError(f"this is no {kind} of ours; make one with `exactweights {maker}`")
    if data.get("version") not in (str(version), f"{version}.0"):
        raise InputError(
            f"the {kind} has version {quote(data.get('version'))}, and this release reads "
            f"version {version}; upgrade exactweights"
        )
    return data


def part(data: Any, key: str, kind: type[T]) -> T:
    value = data.get(key) if isinstance(data, dict) else None
    if not isinstance(value, kind):
        raise InputError(f'"{key}" is {quote(value)}, but it must be {_KINDS[kind]}')
    return value
