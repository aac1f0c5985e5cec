"""LaTeX as a list of raw pieces, with simple macros expanded. Nothing is ever executed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

MAX_EXPANSION = 5_000  # pieces that macros may add to one formula

Piece = tuple[str, int, int]  # its text, and where it starts and ends in the document

_GROUP = r"(?:,\\!|\{,\}|\\,|,)"
_PIECE = re.compile(
    rf"""\\(?:begin|end)\s*\{{[a-zA-Z*]+\}} | \\[a-zA-Z]+ | \\\\\*?(?:\[-?[\d.]+[a-z]{{2}}\])? | \\.
    | (?: (?<![0-9],) [1-9][0-9]{{0,2}} (?:{_GROUP}[0-9]{{3}})++ (?!,?[0-9]) (?:\.[0-9]+)?
        | [0-9]+ \{{,\}} [0-9]+
        | [0-9]*\.[0-9]+ (?:[eE][-+]?[0-9]+)? | [0-9]+ (?:E[-+]?[0-9]+|e-0[0-9]+)? )
    | \#[1-9] | \s+ | \.\.\.+ | <=>|==+>?|=>|->|:=|=:|<=|>=|!=(?=\s)(?<=\s!=)|\*\*|<<|>> | .""",
    re.VERBOSE | re.DOTALL,
)
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand)\*?\s*+\{?\s*+(\\[a-zA-Z]+)"
    r"\s*+\}?\s*+(?:\[(\d)\])?\s*+(\[[^\]\n]*\])?\s*+(?=\{)"
    r"|\\[gex]?def\s*+(\\[a-zA-Z]+)\s*+((?:#\d)*)(?=\{)"
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


class UnreadableError(Exception):
    """An expression that is not checked. The message says why."""


@dataclass(frozen=True)
class Macro:
    arguments: int
    body: str


def definitions(text: str) -> Iterator[tuple[int, int, str, Macro]]:
    """The start, end, name and meaning of each macro that the text defines."""
    closers, opened = {}, []
    if _DEFINITION.search(text):
        for brace in _BRACE.finditer(text):
            if brace[0] == "{":
                opened.append(brace.start())
            elif brace[0] == "}" and opened:
                closers[opened.pop()] = brace.start()
    done = 0
    for match in _DEFINITION.finditer(text):
        if match.start() >= done and (end := closers.get(match.end())):
            count = int(match[2] or 0) + len(match[5] or "") // 2
            # With an optional argument it is no longer simple, so it stands for something unknown.
            macro = Macro(0, r"\unknown") if match[3] else Macro(count, text[match.end() + 1 : end])
            done = end + 1
            yield match.start(), done, match[1] or match[4], macro


def pieces(text: str, start: int, end: int) -> list[Piece]:
    """The pieces of text[start:end], last first, so that they can be popped in order."""
    return [(m[0], *m.span()) for m in _PIECE.finditer(text, start, end)][::-1]


def argument(stack: list[Piece]) -> list[Piece]:
    """Pop one argument as TeX does: a group without its braces, a command or one character."""
    while stack and stack[-1][0].isspace():
        stack.pop()
    if not stack:
        return []
    text, start, end = stack.pop()
    if text[0].isdigit() and len(text) > 1:
        stack.append((text[1:], min(start + 1, end), end))
        return [(text[0], start, end)]
    if text != "{":
        return [(text, start, end)]
    found, depth = [], 1
    while stack:
        piece = stack.pop()
        depth += (piece[0] == "{") - (piece[0] == "}")
        if not depth:
            break
        found.append(piece)
    return found


def expand(stack: list[Piece], macros: Mapping[str, Macro]) -> list[Piece]:
    """Replace each macro by its body, which takes the macro's place in the document."""
    if not any(piece[0] in macros for piece in stack):
        return stack
    done, budget = [], MAX_EXPANSION
    while stack:
        name, start, end = piece = stack.pop()
        if name not in macros:
            done.append(piece)
            continue
        macro = macros[name]
        values = {f"#{k + 1}": argument(stack)[::-1] for k in range(macro.arguments)}
        budget -= 1
        for text, _, _ in pieces(macro.body, 0, len(macro.body)):
            added = values.get(text, [(text, start, end)])
            stack += added
            if (budget := budget - len(added)) < 0:
                break
        if budget < 0:
            raise UnreadableError(f"the macro {name} expands without end, or too far")
    return done[::-1]
