"""A manuscript's prose as paragraphs of HTML, with a slot for each piece of mathematics."""

import html
import logging
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache

from markdown_it import MarkdownIt
from pylatexenc.latex2text import LatexNodes2Text

from exactweights.claims.documents.manuscript import Language, Manuscript
from exactweights.claims.documents.surface import COMMENT, HIDDEN

# Characters for private use, which pass through the converters untouched.
SLOT = re.compile("\ue000([0-9]+)\ue001")
_HEADING, _PRIVATE = "\ue002", re.compile("[\ue000-\ue002]")
_SECTION = re.compile(
    r"\\(?:chapter|(?:sub)*section)\*?(?:\[[^\]]*\])?(\{(?:[^{}]|\{[^{}]*\})*+\})"
)
# The converter would drop what these hold, or show "<ref>".
_KEEPS_ITS_TEXT = re.compile(r"\\(?:[mh]box|text(?:sf|tt|sc)|(?:eq|c|C|auto|page)?ref|cite[tp]?)\b")
_ATTRIBUTES = re.compile(
    r"\{(?:[#.][a-zA-Z][^{}\n]*|-)\}|^[ \t]*:{3,}.*|^\([\w:-]+\)=|</?(?:div|span|br|p)\b[^<>]*>",
    re.MULTILINE,
)


def paragraphs(
    text: Manuscript, language: Language, spans: Sequence[tuple[int, int]]
) -> Iterator[str]:
    """Slot k stands for spans[k]. They are in order, and none is lost."""
    parts, done = [], 0
    for k, (start, end) in enumerate(spans):
        parts += [_prose(text, done, start, language), f"\ue000{k}\ue001"]
        done = end
    whole = "".join(parts) + _prose(text, done, len(text.source), language)
    if language == "latex":
        preamble, begins, body = whole.partition(r"\begin{document}")
        whole = body if begins and not SLOT.search(preamble) else whole
        whole = re.sub(r"\\item\b", "\n\n\N{BULLET}", whole)
        whole = _SECTION.sub(rf"\n\n{_HEADING}\1\n\n", whole)
    for source in filter(str.strip, re.split(r"\n[ \t]*\n", whole)):
        source = re.sub(r"(?m)^\s+", "", source.replace(COMMENT, ""))
        shown = _from_latex(source) if language == "latex" else _from_markdown(source)
        kept = {x[0] for x in SLOT.finditer(shown)}
        if shown := shown + "".join(x[0] for x in SLOT.finditer(source) if x[0] not in kept):
            yield shown


def _prose(text: Manuscript, start: int, end: int, language: Language) -> str:
    """Inline code is put back, and a title of reStructuredText is marked."""

    def restored(code: re.Match[str]) -> str:
        source = text.source[start + code.start() : start + code.end()]
        return (
            source
            if language != "latex" or source.startswith(r"\texttt")
            else "\N{HORIZONTAL ELLIPSIS}"
        )

    found = _PRIVATE.sub(
        "\N{REPLACEMENT CHARACTER}", re.sub(f"{HIDDEN}+", restored, text.visible[start:end])
    )
    breaks = text.breaks[bisect_left(text.breaks, start) : bisect_left(text.breaks, end)]
    for at in reversed(breaks) if language == "rst" else ():
        if text.visible[at].strip():
            found = f"{found[: at - start]}# {found[at - start :]}"
    return found


def _from_markdown(source: str) -> str:
    shown = _markdown().render(_ATTRIBUTES.sub("", source)).strip()
    return re.sub(r"<(/?)h[1-6]>", r"<\1h3>", shown)


@cache
def _markdown() -> MarkdownIt:
    """An author's HTML stays text, and nothing is linked or loaded."""
    rules = ["emphasis", "backticks", "escape", "heading", "list", "table"]
    return MarkdownIt("zero").enable(rules)


def _from_latex(source: str) -> str:
    logging.getLogger("pylatexenc").setLevel(logging.ERROR)
    try:
        text = _latex().latex_to_text(_KEEPS_ITS_TEXT.sub("", source).replace("}{", "} {"))
    except Exception:  # a paragraph may end inside a group, and its errors have no common base
        text = source
    tag = "h3" if text.startswith(_HEADING) else "p"
    text = " ".join(text.replace(_HEADING, "").split())
    return f"<{tag}>{html.escape(text)}</{tag}>" if text else ""


@cache
def _latex() -> LatexNodes2Text:
    return LatexNodes2Text(math_mode="verbatim")
