"""Documents, reduced to what a reader sees: prose, mathematics, and our own comments.

Code and comments are overwritten with blanks, so that every offset stays where it was.
"""

import html
import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from exactweights.errors import InputError
from exactweights.notation.macros import Macro, definitions

Language = Literal["latex", "markdown", "text"]

LANGUAGES: dict[str, Language] = {".tex": "latex", ".ltx": "latex", ".rnw": "latex", ".txt": "text"}
LANGUAGES |= dict.fromkeys((".md", ".markdown", ".rmd", ".qmd", ".myst", ".mdx"), "markdown")

HIDDEN = "\0"  # stands for inline code or a link: something is there, but it is not mathematics

MATHS = "\1"  # stands for a formula, in the prose

_CODE = r"verbatim|Verbatim|lstlisting|minted|comment|tikzpicture|asy|pspicture|filecontents"
# A long declaration goes on over comment lines whose text is indented.
_COMMENT = r"%[^\n]*(?:\n[ \t]*%[ \t]{2,}+(?!exactweights)[^\n]*)*"
_UNSEEN = {
    "latex": re.compile(
        rf"\\begin\{{({_CODE})\*?\}}.*?(?:\\end\{{\1\*?\}}|\Z)|\\iffalse\b.*?(?:\\fi\b|\Z)"
        r"|(?P<inline>\\verb\*?(\W)[^\n]{0,500}?\3|\\(?:url|href|texttt|lstinline)\{[^{}\n]*\})"
        rf"|\\.|(?P<comment>{_COMMENT})|^<<[^\n]*>>=.*?(?:^@|\Z)",
        re.DOTALL | re.MULTILINE,
    ),
    "other": re.compile(
        rf"(?P<comment><!--.*?(?:-->|\Z)|^[ \t]*{_COMMENT})|\[asy\].*?(?:\[/asy\]|\Z)"
        r"|<(pre|code|script|style)\b.*?(?:</\2>|\Z)|\\[^\n]"
        r"|(?P<inline>(?<!\{math\})(?<![`$])(`{1,3})(?!`)[^\n]{1,500}?\4|\bhttps?://[^\s)]*"
        r"|<su[pb]>[^<]*</su[pb]>)"
        r"|(?P<role>\{math\}`[^`\n]*`|\$`[^`\n]*`\$)|(?<=\])\((?=[^\s()]*+\))[^\s()]*?[a-z]\.[a-z][^\s()]*\)",
        re.DOTALL | re.MULTILINE,
    ),
}
_DIRECTIVE = re.compile(
    r"(?:%++|<!--)\s*+exactweights\b:?\s*+(.*?)(?:(?<!\s)\s*+)?(?:-->)?\Z",
    re.DOTALL | re.IGNORECASE,
)
_MARKUP = re.compile(
    r"^[ \t]*(?:[-*+•]|\(?\d+[.)](?! *[-+*/=(]))[ \t]"
    r"|(?<![\w)])\*\*(?=\S)|(?<=\S)\*\*(?![\w(])",
    re.MULTILINE,
)
_QUOTATION = re.compile(r"(?:(?<=\n\n)|\A)(?: {0,3}>.*\n?)+|^ {0,3}>.*[a-z]{3}.*", re.MULTILINE)
_DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|math"
_OPENING = re.compile(
    rf"\\begin\{{((?:{_DISPLAYS})\*?)\}}|\\\\[(\[](?![\d.]+[a-z]{{2}}\])|\\.|\$\$?", re.DOTALL
)
_CLOSING = {"$$": "$$", "$": "$", r"\(": r"\)", r"\[": r"\]", r"\\(": r"\\)", r"\\[": r"\\]"}
_FULL_STOP = re.compile(r"(?<!right)(?<!\.)\.(?:\s|\\\\|\\end\{[a-z*]+\})*\Z")
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,8}|#\d{2,5}|#x[\da-fA-F]{2,4});")
_WORD = re.compile(r"(?<![\\a-zA-Z])[a-zA-Z]{3,}+(?![(\[])")
_LATEX_LINE = re.compile(r"^[^\n\\]*\\[a-zA-Z][^\n]*", re.MULTILINE)


class Formula(NamedTuple):
    start: int
    end: int
    outer: tuple[int, int]  # with its delimiters
    display: bool


class Directive(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Manuscript:
    """One file, or one cell of a notebook."""

    path: str
    cell: int | None
    source: str
    visible: str  # of the same length
    prose: str  # the same again, with the mathematics hidden too
    formulas: list[Formula]
    directives: list[Directive]
    macros: list[tuple[int, str, Macro]]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.source))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def place(self, offset: int) -> str:
        return f"{f'cell {self.cell} ' * (self.cell is not None)}line {self.position(offset)[0]}"


def notebook(text: str, path: str) -> list[Manuscript]:
    """The Markdown cells. Cells of every kind are counted, from 1."""
    try:
        cells = enumerate(json.loads(text)["cells"], 1)
        sources = [(k, "".join(c["source"])) for k, c in cells if c["cell_type"] == "markdown"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(
            "this is not a Jupyter notebook of format 4; save it from Jupyter"
        ) from None
    return [document(source.replace("\r\n", "\n"), "markdown", path, k) for k, source in sources]


def document(source: str, language: Language, path: str, cell: int | None = None) -> Manuscript:
    directives: list[Directive] = []

    def hide(match: re.Match[str]) -> str:
        found = match[0]
        if match["comment"] and (ours := _DIRECTIVE.match(found.lstrip())):
            directives.append(
                Directive(match.start(), match.end(), re.sub(r"\n[ \t]*%", "\n", ours[1]))
            )
        if match.groupdict().get("role"):
            return f"${found.split('`')[1]}$".rjust(len(found))
        if len(found) == 2 and found[0] == "\\":
            return found
        # A comment on a line of its own must not look like the end of a paragraph.
        return _blank(found, HIDDEN if match["inline"] else "\f" if match["comment"] else " ")

    text = re.sub("[\u00a0\u2009\u202f]", " ", source)  # spaces that do not break, or are thin
    if language == "markdown":
        text = _ENTITY.sub(lambda x: html.unescape(x[0]).strip().rjust(len(x[0])), text)
    if r"\f$" in text or r"\f[" in text:  # Doxygen's delimiters
        text = re.sub(r"\\f([$\[\]])", lambda x: "  $" if x[1] == "$" else f" \\{x[1]}", text)
    text = _without_code_blocks(text) if language == "markdown" else text
    text = _UNSEEN["latex" if language == "latex" else "other"].sub(hide, text)
    if language != "latex":
        text = _QUOTATION.sub(
            lambda q: re.sub(r"(?m)^[ >]+", lambda m: " " * len(m[0]), q[0]), text
        )
    defined = list(definitions(text))
    text = _overwrite(text, [(start, end) for start, end, _, _ in defined], " ")
    formulas = list(_formulas(text, language))
    prose = _overwrite(text, [f.outer for f in formulas], MATHS)
    if language != "latex":
        prose = _MARKUP.sub(lambda match: _blank(match[0], "\f"), prose)
        bare = list(_bare_lines(prose))
        formulas, prose = sorted(formulas + bare), _overwrite(prose, [f.outer for f in bare], MATHS)
    # A sentence may end inside a displayed formula.
    stops = [
        f.outer[1] - 1
        for f in formulas
        if f.display and _FULL_STOP.search(text[max(f.start, f.end - 40) : f.end])
    ]
    prose = _overwrite(prose, [(k, k + 1) for k in stops], ".")
    macros = [(start, name, macro) for start, _, name, macro in defined]
    return Manuscript(path, cell, source, text, prose, formulas, directives, macros)


def _blank(text: str, fill: str) -> str:
    return "\n".join(fill * len(line) for line in text.split("\n"))


def _overwrite(text: str, spans: list[tuple[int, int]], fill: str) -> str:
    parts, done = [], 0
    for start, end in spans:
        parts += [text[done:start], _blank(text[start:end], fill)]
        done = end
    return "".join(parts) + text[done:]


def _without_code_blocks(source: str, depth: int = 0) -> str:
    """Blank front matter and code. A math fence becomes $$, and a MyST directive keeps its text."""
    if front := re.match(r"---\n[\w-]+:.*?\n(---|\.\.\.)(?=\n)", source, re.DOTALL):
        source = _blank(front[0], " ") + source[front.end() :]
    if not re.search(r"```|~~~|^[ >]*(?:    |\t)", source, re.MULTILINE):
        return source
    from markdown_it import MarkdownIt

    lines = source.split("\n")
    for block in MarkdownIt().disable("inline").parse(source):
        if block.map and block.type in ("fence", "code_block"):
            first, after = block.map
            old, kind = lines[first:after], re.split(r"(?<=\})|\s", block.info.strip())[0]
            new = [" " * len(line) for line in old]
            if block.type == "code_block" and re.match(r"\s*(\$|\\[\[b]|<!--|&|=)", old[0]):
                continue  # indented mathematics, which authors do not mean as code
            if kind in ("math", "{math}") and len(old) > 1 and block.markup in old[-1]:
                body = [" " * len(x) if re.match(r"\s*:[\w-]+:", x) else x for x in old[1:-1]]
                new = ["$$".ljust(len(old[0])), *body, "$$".ljust(len(old[-1]))]
            elif _PROSE_DIRECTIVE.fullmatch(kind) and len(old) > 2 and depth < 5:
                new[1:-1] = _without_code_blocks("\n".join(old[1:-1]), depth + 1).split("\n")
            lines[first:after] = new
    return "\n".join(lines)


_PROSE_DIRECTIVE = re.compile(
    r"\{(note|tip|hint|warning|important|caution|admonition|margin|dropdown|exercise|solution"
    r"|prf:\w+|proof|theorem|example|definition)\}"
)


def _formulas(text: str, language: Language) -> Iterator[Formula]:
    position, absent = 0, set()
    while match := _OPENING.search(text, position):
        opening, position = match[0], match.end()
        closing = rf"\end{{{match[1]}}}" if match[1] else _CLOSING.get(opening)
        if closing is None or closing in absent or (language == "latex" and opening[:2] == "\\\\"):
            continue
        end = _find(text, closing, position, inline=closing in ("$", r"\)", r"\\)"))
        if end is None:
            absent.add(closing)  # or each later opening would search to the end again
        elif end >= 0 and not (
            opening == "$" and language != "latex" and _is_money(text, position, end)
        ):
            start = match.start() if match[1] else position
            position = end + len(closing)
            yield Formula(
                start, end, (match.start(), position), closing not in ("$", r"\)", r"\\)")
            )


def _find(text: str, closing: str, start: int, inline: bool) -> int | None:
    """Where a formula closes; -1 if not in this paragraph, and None if nowhere."""
    if not inline:
        end = text.find(closing, start)
        return end if end >= 0 else None
    depth = skipped = 0
    for match in _INLINE.finditer(text, start, start + MAX_INLINE):
        found = match[0]
        if found == closing and (depth <= 0 or closing != "$"):  # \text{..} may hold a $ of its own
            return match.start()
        skipped += found == "$"
        if found[0] == "\n" or skipped > 20 or (closing != "$" and found in (r"\(", r"\\(")):
            break
        depth += (found == "{") - (found == "}")
    return -1


MAX_INLINE = 50_000
_INLINE = re.compile(r"\\\\[()]|\\.|[${}]|\n[ \t]*\n")


def _is_money(text: str, start: int, end: int) -> bool:
    """Whether two dollar signs are prices, as in "$5 and $10"."""
    inside = text[start:end]
    wordy = "\\" not in inside and len(_WORD.findall(inside)) > 1
    priced = inside[:1].isdigit() and (inside[-1].isspace() or text[end + 1 : end + 2].isdigit())
    return (
        not inside
        or wordy
        or priced
        or (text[start - 2 : start - 1].isdigit() and inside[0] == " ")
    )


def _bare_lines(prose: str) -> Iterator[Formula]:
    """Lines of LaTeX that have lost their delimiters: commands, and no words outside braces."""
    for match in _LATEX_LINE.finditer(prose):
        outside = re.sub(r"\{[^{}]*\}", "", match[0])
        if not {HIDDEN, MATHS} & set(outside) and not _WORD.search(outside):
            yield Formula(*match.span(), match.span(), True)
