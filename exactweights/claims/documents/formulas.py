"""Find the formulas of a text by their delimiters, or by the macros that stand for those."""

import re
from collections.abc import Iterator, Mapping

from exactweights.claims.documents.surface import HIDDEN, MATHS, Formula
from exactweights.notation.macros import Macro

MAX_INLINE = 50_000  # characters

_DISPLAYS = (
    r"equation|(?:x{0,2}|fl)align(?:at)?|gather|multline|(?:IEEE)?eqnarray|(?:d|display)?math"
)
_DISPLAYS += "|empheq|dgroup"
_OPENING = rf"\\begin\{{(?P<name>(?:{_DISPLAYS})\*?)\}}|\\\\[(\[](?![\d.]+[a-z]{{2}}\])|\\.|\$\$?"
_CLOSING = {"$$": "$$", "$": "$", r"\(": r"\)", r"\[": r"\]", r"\\(": r"\\)", r"\\[": r"\\]"}
_OPENS = re.compile(rf"\\begin\{{(?:{_DISPLAYS})\*?\}}|(?<!\\)\\\[|\A\s*\$\$\s*\Z")
_CLOSES = re.compile(rf"\\end\{{(?:{_DISPLAYS})\*?\}}|\\\]|\A\s*\$\$\s*\Z")
_INLINE = re.compile(r"\\\\[()]|\\.|[${}]|\n[ \t]*\n")
_WORD = re.compile(r"(?<![\\a-zA-Z])[a-zA-Z]{3,}+(?![(\[])")
_LATEX_LINE = re.compile(r"^[^\n\\]*\\[a-zA-Z][^\n]*", re.MULTILINE)


def delimited(text: str, is_latex: bool, macros: Mapping[str, Macro]) -> Iterator[Formula]:
    own = _Shorthands(macros)
    openings = re.compile(rf"(?P<own>{own.opening})|{_OPENING}", re.DOTALL)
    position, absent = 0, set()
    while match := openings.search(text, position):
        opening, position = match[0], match.end()
        closing = rf"\end{{{match['name']}}}" if match["name"] else _CLOSING.get(opening)
        if (
            opening in absent
            or not (closing or match["own"])
            or (is_latex and opening[:2] == "\\\\")
        ):
            continue
        is_inline = closing in ("$", r"\)", r"\\)")
        if closing and is_inline:
            end = _inline_end(text, closing, position)
        elif not (end := own.end(text, match, closing)):
            absent.add(opening)  # or each later one would search to the end again
        if end and not (opening == "$" and not is_latex and _is_money(text, position, end[0])):
            start = match.start() if match["name"] else position
            position = end[1]
            yield Formula(start, end[0], (match.start(), position), not is_inline)


class _Shorthands:
    r"""Macros for displays, such as \be ... \ee, \eq{...} and \begin{eqn} ... \end{eqn}."""

    def __init__(self, macros: Mapping[str, Macro]) -> None:
        opens = {name for name, x in macros.items() if _OPENS.search(x.body)}
        closes = {name for name, x in macros.items() if _CLOSES.search(x.body)}
        wrappers = {name + "{" for name in opens & closes if macros[name].arguments == 1}
        whole = {name for name in opens & closes if macros[name].body.strip() != "$$"}
        self.opening = _any_of(opens - whole | wrappers)
        self.closers = closes - whole

    def end(self, text: str, opening: re.Match[str], closing: str | None) -> tuple[int, int] | None:
        if opening[0].endswith("{"):
            return _inline_end(text, "}", opening.end()) or (opening.end(), opening.end())
        usual = re.escape(closing) if closing else rf"\\end\{{(?:{_DISPLAYS})\*?\}}|\\\]"
        found = re.compile(f"{usual}|{_any_of(self.closers)}").search(text, opening.end())
        return found.span() if found else None


def _any_of(commands: set[str]) -> str:
    whole = (re.escape(x) + "(?![a-zA-Z])" * x[-1].isalpha() for x in sorted(commands))
    return "|".join(whole) or "(?!)"


def _inline_end(text: str, closing: str, start: int) -> tuple[int, int] | None:
    """The closing delimiter, if it is in this paragraph."""
    depth = skipped = 0
    for match in _INLINE.finditer(text, start, start + MAX_INLINE):
        found = match[0]
        if found == closing and (depth <= 0 or closing not in "$}"):  # \text{..} may hold a $
            return match.span()
        skipped += found == "$"
        if found[0] == "\n" or skipped > 20 or (closing != "$" and found in (r"\(", r"\\(")):
            break
        depth += (found == "{") - (found == "}")
    return None


def _is_money(text: str, start: int, end: int) -> bool:
    """Whether two dollar signs are prices, as in "$5 and $10"."""
    inside = text[start:end]
    wordy = "\\" not in inside and len(_WORD.findall(inside)) > 1 and not _is_algebra(inside)
    priced = inside[:1].isdigit() and (inside[-1].isspace() or text[end + 1 : end + 2].isdigit())
    return (
        not inside
        or wordy
        or priced
        or (text[start - 2 : start - 1].isdigit() and inside[0] == " ")
    )


def _is_algebra(text: str) -> bool:
    """In x^TMy = y^TMx the runs of letters are products. Words stand next to other words."""
    has_words = re.search(r"[a-zA-Z]{2}[,.]?\s+[a-zA-Z]{2}|\A[\s\d.,]*\d\s+[a-z]{3}", text)
    return bool(re.search("[=<>]", text)) and not has_words


def bare_lines(prose: str) -> Iterator[Formula]:
    """Lines of LaTeX that have lost their delimiters: commands, and no words outside braces."""
    for match in _LATEX_LINE.finditer(prose):
        outside = re.sub(r"\{[^{}]*\}", "", match[0])
        if not {HIDDEN, MATHS} & set(outside) and not _WORD.search(outside):
            yield Formula(*match.span(), match.span(), True)
