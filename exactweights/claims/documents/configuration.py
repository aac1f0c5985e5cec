"""The YAML that sets up a book."""

from collections.abc import Iterator
from typing import Any


def nodes(text: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each table, list and string, with the keys that lead to it. None, if it is not YAML."""
    import yaml

    try:
        top = yaml.load(text, yaml.BaseLoader)  # only strings
    except (yaml.YAMLError, RecursionError):
        return
    waiting: list[tuple[tuple[str, ...], Any]] = [((), top)]
    seen = set()  # an alias may repeat a table without end
    while waiting:
        keys, value = waiting.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        yield keys, value
        if isinstance(value, dict):
            waiting += [((*keys, key), x) for key, x in reversed(value.items())]
        elif isinstance(value, list):
            waiting += [(keys, x) for x in reversed(value)]
