"""What LaTeX would typeset, and the files that it would read.

pylatexenc's parser takes thirty times as long as this, and knows nothing of conditionals.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import suppress

from exactweights.claims.documents import knitr
from exactweights.claims.documents.surface import HIDDEN, PERCENT_COMMENT, Edit, Include, Surface
from exactweights.notation.macros import (
    Macro,
    UnreadableError,
    definitions,
    expanded,
    matching_braces,
)

_CODE = re.compile(
    r"\w*verbatim\w*|lstlisting|minted|alltt|comment|(?!pseudo)\w*(?:code|console)|highlighting"
    r"|s(?:in|out)put|tcblisting|sage(?:silent|block)|filecontents|tikzpicture|pspicture|asy",
    re.IGNORECASE,
)
_VERBATIM = r"(?:[vV]erb\*?|lstinline|mint(?:inline)?(?:\[[^\]\n]{0,200}\])?\{\w+\})"
_UNSEEN = re.compile(
    r"\\begin\{(?P<environment>\w+)\*?\}(?!\})"  # before a brace, it ends a definition
    rf"|(?P<inline>\\(?:{_VERBATIM}(?:\[[^\]\n]{{0,200}}\])?|url|href|path|texttt|Sexpr"
    r"|includegraphics(?:\[[^\]\n]{0,200}\])?)"
    r"\{(?:[^{}\n]|\{[^{}\n]*\}){0,500}+\}"
    rf"|\\{_VERBATIM}(?:\[[^\]\n]{{0,200}}\])?(?P<bar>[^\w\s{{])[^\n]{{0,500}}?(?P=bar))"
    rf"|\\.|(?P<comment>{PERCENT_COMMENT})|(?P<chunk>^[ \t]*<<[^\n]*>>=.*?(?:^[ \t]*@|\Z))",
    re.DOTALL | re.MULTILINE,
)
# Before a brace, as in \ifthenelse{, a command is no conditional of TeX's own and needs no \fi,
# unless it was made by \newif or \let.
_FLOW = re.compile(
    r"\\(?:(?P<false>iffalse|if ?0(?!0))|(?P<true>iftrue)"
    r"|(?P<other>if(?!f\b)[a-zA-Z@]*+(?!\s*\{))|(?P<braced>if[a-zA-Z@]++)|(?P<else>else)\b|(?P<fi>fi)\b"
    r"|(?P<end>endinput\b[^\n]*?(?=\\fi\b|$)|end\{document\})|\\)",
    re.MULTILINE,
)
_PARTS = "input|include|subfile(?:include)?|InputIfFileExists|includestandalone|SweaveInput"
_IN_A_FOLDER = "(?:sub)?(?:import|inputfrom|includefrom)"
_PACKAGES = "usepackage|RequirePackage|documentclass|LoadClass"
_INCLUDING = re.compile(rf"\\(?:{_PARTS}|{_IN_A_FOLDER}|{_PACKAGES})\b")
_INCLUDE = re.compile(
    rf"\\(?:(?P<package>{_PACKAGES})|{_PARTS}|{_IN_A_FOLDER}\*?\s*\{{(?P<folder>[^{{}}]*)\}})"
    r"\s*(?:\[[^\]]*\]\s*)?\{+(?P<target>[^{}]*)\}|\\input\s+(?P<bare>[^\s{}\\]+)"
)
_COMMAND = re.compile(r"\\[a-zA-Z]+|\\.")
_ARGUMENTS = re.compile(
    r"\*?(?:\s*(?:\[[^\]]{0,500}\]|\{(?:[^{}]|\{[^{}]*\}){0,500}+\})){1,9}|\s+[^\s{}]+|"
)


def read(surface: Surface, macros: Mapping[str, Macro]) -> None:
    """`macros` are those of other files, which may declare environments for code."""
    declared = {**macros, **{x.name: x.macro for x in definitions(surface.text)}}
    surface.edit(list(_unseen(surface, declared)))
    surface.take_definitions()
    dead = _joined(sorted([*_dead(surface.text, declared), *_swallowed(surface.text, declared)]))
    surface.edit(surface.blanked(*span) for span in dead)
    edges = [edge for span in dead for edge in span]

    def is_live(offset: int) -> bool:
        return bisect_right(edges, offset) % 2 == 0

    surface.macros = [x for x in surface.macros if is_live(x.start)]
    surface.directives = [x for x in surface.directives if is_live(x.start)]
    surface.includes = [x for x in surface.includes if is_live(x.offset)]


def _unseen(surface: Surface, macros: Mapping[str, Macro]) -> Iterator[Edit]:
    """Code, pictures and comments. An environment that never ends is read, and not passed over."""
    text, position, endless = surface.text, 0, set()
    while match := _UNSEEN.search(text, position):
        start, position = match.span()
        if match["comment"]:
            yield surface.comment(start, position)
        elif match["inline"]:
            yield surface.blanked(start, position, HIDDEN)
        elif match["chunk"]:
            surface.includes += knitr.children(match[0], start)
            yield surface.blanked(start, position)
        elif match["environment"] and match[0] not in endless and _is_code(match, macros):
            closing = match[0].replace("begin", "end", 1)
            if (end := text.find(closing, position)) < 0:
                endless.add(match[0])
            else:
                position = end + len(closing)
                yield surface.blanked(start, position)


def _is_code(opening: re.Match[str], macros: Mapping[str, Macro]) -> bool:
    inner = re.findall(r"\\begin\{(\w+)", macros[opening[0]].body) if opening[0] in macros else []
    return any(map(_CODE.fullmatch, [opening["environment"], *inner]))


def _dead(text: str, macros: Mapping[str, Macro]) -> Iterator[tuple[int, int]]:
    """What no setting would typeset. A switch of the author's own has both its branches read."""
    branches: list[tuple[str | None, int]] = []  # how each open conditional went, and from where
    for match in _FLOW.finditer(text):
        is_switch = match["braced"] and match[0] in macros and macros[match[0]].is_final
        kind = "other" if is_switch else match.lastgroup
        if kind in ("false", "true", "other"):
            branches.append((kind, match.start()))
        elif kind in ("else", "fi") and branches:
            truth, start = branches.pop()
            if truth == "false":
                yield start, match.end()
            if kind == "else":
                branches.append(("false" if truth == "true" else "other", match.start()))
        elif kind == "end" and not branches:
            yield match.end(), len(text)
            return


def _swallowed(text: str, macros: Mapping[str, Macro]) -> Iterator[tuple[int, int]]:
    r"""The uses of a macro such as \newcommand{\ignore}[1]{}."""
    silent = {name for name, x in macros.items() if x.arguments == 1 and not x.body.strip()}
    closers = matching_braces(text) if silent else {}
    for command in _COMMAND.finditer(text) if silent else ():
        if command[0] in silent and command.end() in closers:
            yield command.start(), closers[command.end()] + 1


def _joined(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    for start, end in spans:
        if found and start <= found[-1][1]:
            start, end = found[-1][0], max(found.pop()[1], end)
        found.append((start, end))
    return found


def includes(surface: Surface, macros: dict[str, Macro]) -> Iterator[Include]:
    """`macros` is kept up to date, and may be added to between two includes.

    That matters because an author's macro may name the folder, or do the including.
    """
    yield from surface.includes
    pending = sorted(surface.macros, key=lambda x: -x.start)
    for command in _COMMAND.finditer(surface.text):
        while pending and pending[-1].start < command.start():
            *_, name, macros[name] = pending.pop()
        own = macros.get(command[0])
        if _INCLUDING.match(command[0]) or (own and _INCLUDING.search(own.body)):
            arguments = _ARGUMENTS.match(surface.text, command.end())
            assert arguments is not None
            yield from _called(command[0], arguments[0], command.start(), macros)
    macros.update((x.name, x.macro) for x in reversed(pending))


def _called(
    command: str, arguments: str, offset: int, macros: Mapping[str, Macro]
) -> Iterator[Include]:
    call = command + arguments
    with suppress(UnreadableError):
        call = (
            command + expanded(arguments, macros)
            if _INCLUDING.match(command)
            else expanded(call, macros)
        )
    for found in _INCLUDE.finditer(call):
        target = found["bare"] or found["target"]
        for name in target.split(",") if found["package"] else [target]:
            folder = f"{found['folder'].strip().rstrip('/')}/" if found["folder"] else ""
            yield Include(
                offset, folder + name.strip(' \t\n\f"'), bool(found["package"]), "IfFile" in call
            )
