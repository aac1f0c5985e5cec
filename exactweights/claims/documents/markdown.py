"""What a reader of Markdown sees, in the dialects of Pandoc, Quarto, bookdown, MyST and MkDocs."""

import html
import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING

from exactweights.claims.documents import knitr, mathjax, rst, sphinx
from exactweights.claims.documents.surface import (
    HIDDEN,
    PERCENT_COMMENT,
    Edit,
    Include,
    Surface,
    as_formula,
    blank,
    line_starts,
)
from exactweights.notation.macros import Definition

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_NESTING = 20  # of directives; what lies deeper is all read as prose

FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n((?:#.*\n)*[\w-]+:(?s:.*?))\n(?:---|\.\.\.)[ \t]*(?=\n|\Z)"
)
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,8}|#\d{2,5}|#x[\da-fA-F]{2,4});")
# What the dialects indent text under, as CommonMark does under the marker of a list.
_CONTAINER = re.compile(
    r"^([ \t]*)(?:\(?(?:[a-zA-Z#]|[ivx]{2,4}|@[\w-]*)[.)]|\(\d+\)|\[\^[^\]\s]+\]:"
    r"|!!!|\?\?\?\+?|===(?= \")|[:~])[ \t]+",
    re.MULTILINE,
)
_COLON_FENCE = re.compile(r"^[ \t]*:{3,}(?:\{([\w:-]+)\}.*|[ \t]*)$", re.MULTILINE)
_BRACED = re.compile(r"\{(?P<name>[\w:=-]*)(?P<options>[^}]*)\}?(?P<argument>.*)")
_UNSEEN = re.compile(
    rf"(?P<comment><!--.*?(?:-->|\Z)|^[ \t]*{PERCENT_COMMENT})|\[asy\].*?(?:\[/asy\]|\Z)"
    r"|<(pre|code|script|style)[\s>](?:(?!<\2[\s>]).)*?</\2>|(?P<escape>\\[^\n])"
    r"|(?P<inline>(?<!\{math\})(?<![`$])(`{1,3})(?!`)[^\n]{1,500}?\5|\bhttps?://[^\s)]*"
    r"|<su[pb]>[^<]*</su[pb]>)"
    r"|(?P<role>\{math\}`[^`\n]*`|\$`[^`\n]*`\$)"
    r"|(?<=\])\((?=[^\s()]*+\))[^\s()]*?[a-z]\.[a-z][^\s()]*\)"
    r"|\(\\?#eq:[\w/:.-]+\)|^\[[^\]\n]*\]: #[^\n]*|(?P<cell></?t[dhr](?: [^<>\n]*)?>)"
    r"|(?:\{\{[<#]\s*include|^--8<--)\s+(?P<include>[^>}\n]{1,500})(?:>?\}\})?",
    re.DOTALL | re.MULTILINE,
)
# Authors do not mean indented mathematics as code.
_MEANT_AS_TEXT = re.compile(r"\A\s*(?:\$|\\[\[b]|<|&|=)|(?<!\S)\$[^\s$][^$\n]*=[^$\n]*\$(?!\w)")
_QUOTATION = re.compile(r"(?:(?<=\n\n)|\A)(?: {0,3}>.*\n?)+|^ {0,3}>.*[a-z]{3}.*", re.MULTILINE)


def read_blocks(surface: Surface, is_knitted: bool, is_start: bool) -> None:
    """Only at the start of a file is there front matter.

    In R Markdown and Quarto, a fence with a name in braces is a chunk, and not a directive.
    """
    text = surface.text
    surface.text = text = _ENTITY.sub(lambda x: html.unescape(x[0]).strip().rjust(len(x[0])), text)
    configured = list(mathjax.in_script(text))
    if front := is_start and FRONT_MATTER.match(text):
        configured += mathjax.in_yaml(front[1])
        surface.includes += [Include(0, x, True) for x in re.findall(r"[\w./-]+\.tex\b", front[1])]
        surface.edit([surface.blanked(*front.span())])
    surface.macros += (Definition(0, 0, *x) for x in configured)
    if re.search(r"```|~~~|:::|^[ >]*(?:    |\t)", text, re.MULTILINE):
        surface.edit(list(_Blocks(surface, is_knitted).edits(_in_commonmark(surface.text))))


def read_inline(surface: Surface) -> None:
    """Plain text is read in this way too."""
    if r"\f$" in surface.text or r"\f[" in surface.text:  # Doxygen's delimiters
        surface.text = re.sub(
            r"\\f([$\[\]])", lambda x: "  $" if x[1] == "$" else f" \\{x[1]}", surface.text
        )
    surface.edit(list(_unseen(surface)))
    surface.text = _QUOTATION.sub(
        lambda quoted: re.sub(r"(?m)^[ >]+", lambda x: blank(x[0]), quoted[0]), surface.text
    )
    surface.take_definitions()


def _unseen(surface: Surface) -> Iterator[Edit]:
    for match in _UNSEEN.finditer(surface.text):
        if match["include"]:
            surface.includes.append(Include(match.start(), match["include"].strip(" \"'")))
        elif match["inline"]:
            surface.includes += knitr.children(match[0], match.start()) * match[0].startswith("`r ")
        if match["comment"]:
            yield surface.comment(*match.span())
        elif match["role"]:
            yield match.start(), as_formula(match[0])
        elif match["cell"]:
            yield match.start(), "|".center(len(match[0]))
        elif not match["escape"]:
            yield surface.blanked(*match.span(), HIDDEN if match["inline"] else " ")


def _in_commonmark(text: str) -> str:
    """A text with the same blocks on the same lines, in the syntax that the parser knows."""
    is_open = False

    def fence(match: re.Match[str]) -> str:
        nonlocal is_open
        closes = is_open and not match[1]
        opens = not is_open and bool(match[1]) and sphinx.content(match[1]) != "prose"
        is_open = opens or (is_open and not closes)
        return re.sub(":{3,}", "~~~~~~", match[0], count=1) if opens or closes else match[0]

    return _CONTAINER.sub(r"\1-   ", _COLON_FENCE.sub(fence, text))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt(options_update={"maxNesting": 100}).disable(["inline", "html_block"])


class _Blocks:
    def __init__(self, surface: Surface, is_knitted: bool) -> None:
        self.surface, self.is_knitted = surface, is_knitted
        self.lines = surface.text.split("\n")
        self.starts = [*line_starts(surface.text), len(surface.text) + 1]

    def edits(self, text: str, line: int = 0, depth: int = 0) -> Iterator[Edit]:
        """For the text that begins on this line: the whole, or the content of a directive."""
        for block in _parser().parse(text) if depth < MAX_NESTING else ():
            if block.map and block.type in ("fence", "code_block"):
                first, after = (line + k for k in block.map)
                if block.type == "fence":
                    yield from self._fence(block, first, after, depth)
                elif not _MEANT_AS_TEXT.search(block.content):
                    yield self._blanked(first, after)

    def _blanked(self, first: int, after: int) -> Edit:
        return self.surface.blanked(self.starts[first], self.starts[after] - 1)

    def _fence(self, block: "Token", first: int, after: int, depth: int) -> Iterator[Edit]:
        start, body = (
            self.starts[first],
            block.content.removesuffix("\n").split("\n") if block.content else [],
        )
        last = first + 1 + len(body)  # the line of the closing fence
        kind, argument = self._content(block.info.strip())
        if kind == "code" and last == after >= len(self.lines) - 1:
            return  # a fence that is never closed is a slip, and must not hide the rest
        if kind == "code":
            is_chunk = block.info.lstrip().startswith("{")
            self.surface.includes += (
                knitr.children(f"{block.info}\n{block.content}", start) * is_chunk
            )
        if kind not in ("prose", "math", "rst"):
            self.surface.includes += sphinx.includes(kind, argument, body, start)  # type: ignore[arg-type]
            yield self._blanked(first, after)
            return
        header = self.lines[first].rstrip()
        front = FRONT_MATTER.match(block.content)
        options = len(front[0].split("\n") if front else [*takewhile(sphinx.OPTION.match, body)])
        delimiter = "$$" if kind == "math" else ""
        yield start, delimiter.ljust(len(header) - len(argument))
        yield self._blanked(first + 1, first + 1 + options)
        if last < after:
            yield self.starts[last], delimiter.ljust(len(self.lines[last]))
        if kind == "rst":
            yield from rst.edits(self.surface, self.starts[first + 1], self.starts[last] - 1)
        elif kind == "prose":
            yield from self.edits("\n".join(body[options:]) + "\n", first + 1 + options, depth + 1)

    def _content(self, info: str) -> tuple[str, str]:
        """What a fence holds, and the argument on its first line."""
        if not (braced := _BRACED.match(info)):
            return "math" if info == "math" else "code", ""
        name, argument = braced["name"], braced["argument"].strip()
        if self.is_knitted or braced["options"] or name.startswith("=") or not name:
            return "prose" if knitr.PROSE.fullmatch(name) else "code", ""
        return "rst" if name == "eval-rst" else sphinx.content(name, argument), argument
