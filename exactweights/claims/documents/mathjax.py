"""The macros that a book gives to MathJax or KaTeX, in YAML or a script. Nothing is run."""

import re
from collections.abc import Iterator

from exactweights.claims.documents.configuration import nodes
from exactweights.notation.macros import Macro, definitions

_TABLE = re.compile(r"""\b[mM]acros["']?\]?\s*[:=]\s*\{""")
_STRING = r"""[rR]?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_ENTRY = re.compile(
    rf"(?:[\s,]|(?://|#).*)*+(?P<name>\w+|{_STRING})\s*:\s*"
    rf"(?:(?P<body>{_STRING})|\[\s*(?P<first>{_STRING})[^\]]*\])"
)


def in_script(text: str) -> Iterator[tuple[str, Macro]]:
    r"""From Python's dictionaries and JavaScript's objects.

    >>> for name, macro in in_script(r'macros: {half: ["\\frac{#1}{2}", 1]}'):
    ...     print(name, macro.arguments, macro.body)
    \half 1 \frac{#1}{2}
    """
    for table in _TABLE.finditer(text):
        position = table.end()
        while entry := _ENTRY.match(text, position):
            position = entry.end()
            yield _macro(_unquoted(entry["name"]), _unquoted(entry["body"] or entry["first"]))


def _unquoted(literal: str) -> str:
    if literal[-1] not in "\"'":
        return literal
    return literal[2:-1] if literal[0] in "rR" else literal[1:-1].replace("\\\\", "\\")


def in_yaml(text: str) -> Iterator[tuple[str, Macro]]:
    """From tables named `macros` or `math`, and from the LaTeX or HTML for a page's header."""
    if "\\" not in text and not re.search("(?i)macros|math", text):
        return
    for keys, value in nodes(text):
        if isinstance(value, str):
            yield from ((x.name, x.macro) for x in definitions(value))
            yield from in_script(value)
        elif isinstance(value, dict) and keys and keys[-1].lower() in ("macros", "math"):
            for name, entry in value.items():
                body = entry.get("macro") if isinstance(entry, dict) else entry
                body = body[0] if isinstance(body, list) and body else body
                yield from [_macro(name, body)] if isinstance(body, str) else ()


def _macro(name: str, body: str) -> tuple[str, Macro]:
    arguments = max(map(int, re.findall(r"#([1-9])", body)), default=0)
    return "\\" + name.lstrip("\\"), Macro(arguments, body)
