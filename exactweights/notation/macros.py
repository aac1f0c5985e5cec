"""LaTeX as a list of raw pieces, with simple macros expanded. Nothing is ever executed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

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
_NAME = r"\\[a-zA-Z@]+"
_DEFINITION = re.compile(
    r"\\(?:(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|(?P<operator>DeclareMathOperator))"
    rf"\*?\s*+\{{?\s*+(?P<command>{_NAME})\s*+\}}?|(?:re)?newenvironment\s*+\{{(?P<environment>\w+\*?)\}})"
    r"\s*+(?:\[(?P<count>\d)\])?\s*+(?:\[(?P<default>[^\]\n]*)\])?\s*+(?=\{)"
    rf"|\\[gex]?def\s*+(?P<primitive>{_NAME})\s*+(?P<parameters>(?:#\d)*)(?=\{{)"
    rf"|\\DeclarePairedDelimiter\s*+\{{?(?P<fence>{_NAME})\}}?\s*+\{{(?P<left>[^{{}}]+)\}}\s*+\{{(?P<right>[^{{}}]+)\}}"
    rf"|\\newif\s*+(?P<switch>{_NAME})"
    rf"|\\let\s*+(?P<alias>{_NAME})\s*+=?\s*+(?P<original>{_NAME})"
    r"|\\(?:lstnewenvironment|DefineVerbatimEnvironment|newtcblisting)\s*+\{(?P<code>\w+)\}"
)
_OPENS_ANOTHER = re.compile(r"(?:\\begin\{\w+\*?\}|\\\[)\s*\Z")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


class UnreadableError(Exception):
    """An expression that is not checked. The message says why."""


@dataclass(frozen=True)
class Macro:
    arguments: int
    body: str
    default: str | None = None  # of its first argument, which is then optional
    is_final: bool = False  # its body keeps its standard meaning, as \let gave it
    has_star: bool = False  # which may follow its name, and changes only its look


class Definition(NamedTuple):
    start: int
    end: int
    name: str  # a command, or the \begin{...} or \end{...} of an environment
    macro: Macro


def matching_braces(text: str) -> dict[int, int]:
    """Where each group closes, by where it opens."""
    closers, opened = {}, []
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif brace[0] == "}" and opened:
            closers[opened.pop()] = brace.start()
    return closers


def definitions(text: str) -> Iterator[Definition]:
    closers = matching_braces(text) if _DEFINITION.search(text) else {}
    done, known = 0, dict[str, Macro]()
    for match in _DEFINITION.finditer(text):
        if match.start() >= done:
            done, meanings = _meanings(match, closers, known)
            known |= meanings
            yield from (Definition(match.start(), done, *x) for x in meanings.items())


def _meanings(
    head: re.Match[str], closers: Mapping[int, int], known: Mapping[str, Macro]
) -> tuple[int, dict[str, Macro]]:
    """Where a definition ends, and what it defines. `closers` pairs the braces of the text."""
    text, end = head.string, head.end()
    if head["code"]:
        return end, {rf"\begin{{{head['code']}}}": Macro(0, r"\begin{verbatim}")}
    if head["switch"]:
        return end, {head["switch"]: Macro(0, head["switch"], is_final=True)}
    if head["fence"]:
        return end, {
            head["fence"]: Macro(2, f"{head['left']} #2 {head['right']}", "", has_star=True)
        }
    if head["alias"]:  # \let\E\relax only makes room for a new \E
        is_kept = head["original"] not in (r"\relax", r"\undefined", r"\@undefined")
        meaning = known.get(head["original"]) or Macro(0, head["original"], is_final=True)
        return end, {head["alias"]: meaning} if is_kept else {}
    if end not in closers:
        return end, {}
    body, end = text[end + 1 : closers[end]], closers[end] + 1
    count = int(head["count"] or 0) + len(head["parameters"] or "") // 2
    is_word = head["operator"] and "\\" not in body.replace(r"\,", "")
    macro = Macro(count, rf"\operatorname{{{body}}}" if is_word else body, head["default"])
    if not head["environment"]:
        return end, {head["command"] or head["primitive"]: macro}
    second = text.find("{", end, end + 200)
    if second not in closers or not _OPENS_ANOTHER.search(body[-200:]):
        return end, {}  # one that does more than rename another is read by its own name
    closing = Macro(0, text[second + 1 : closers[second]])
    name = head["environment"]
    return closers[second] + 1, {rf"\begin{{{name}}}": macro, rf"\end{{{name}}}": closing}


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


def _optional(stack: list[Piece], default: str, place: tuple[int, int]) -> list[Piece]:
    """Pop an argument in square brackets, if there is one."""
    while stack and stack[-1][0].isspace():
        stack.pop()
    if not stack or stack[-1][0] != "[":
        return [(text, *place) for text, _, _ in pieces(default, 0, len(default))[::-1]]
    found = []
    while stack and (piece := stack.pop())[0] != "]":
        found.append(piece)
    return found[1:]


def expand(stack: list[Piece], macros: Mapping[str, Macro]) -> list[Piece]:
    """Replace each macro by its body, which takes the macro's place in the document."""
    if not any(piece[0] in macros for piece in stack):
        return stack
    done, budget = [], MAX_EXPANSION
    while stack:
        name, start, end = stack.pop()
        if (macro := macros.get(name)) is None or macro.is_final:
            done.append((macro.body if macro else name, start, end))
            continue
        if macro.has_star and stack and stack[-1][0] == "*":
            stack.pop()
        given = [] if macro.default is None else [_optional(stack, macro.default, (start, end))]
        given += [argument(stack) for _ in range(len(given), macro.arguments)]
        values = {f"#{k}": value[::-1] for k, value in enumerate(given, 1)}
        budget -= 1
        for text, _, _ in pieces(macro.body, 0, len(macro.body)):
            added = values.get(text, [(text, start, end)])
            stack += added
            if (budget := budget - len(added)) < 0:
                break
        if budget < 0:
            raise UnreadableError(f"the macro {name} expands without end, or too far")
    return done[::-1]


def expanded(text: str, macros: Mapping[str, Macro]) -> str:
    r"""The text with its macros written out.

    >>> print(expanded(r"\inv\alpha x", {r"\inv": Macro(1, "#1^{-1}")}))
    \alpha^{-1} x
    """
    found = [piece for piece, _, _ in reversed(expand(pieces(text, 0, len(text)), macros))]
    apart = (
        a[0] == "\\" and a[-1].isalpha() and b[:1].isalpha() for a, b in pairwise([*found, ""])
    )
    return "".join(piece + " " * gap for piece, gap in zip(found, apart, strict=True))
