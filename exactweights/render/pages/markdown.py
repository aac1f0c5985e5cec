"""Blocks as Markdown, with dollar signs for mathematics, as GitHub and Jupyter read it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from exactweights.exact.display import printable
from exactweights.render.pages.blocks import (
    Blanks,
    Block,
    Choices,
    Equation,
    Heading,
    Math,
    NewPage,
    Paragraph,
    Span,
    Tabular,
    Together,
)


def render(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {_text(text)}"
        case Paragraph(spans, label):
            line = "".join(map(_span, spans)).strip()
            return f"**{label}** {line}" if label else re.sub(r"^([-+]|\d+[.)])", _unlisted, line)
        case Equation():
            lines = block.lines
            if lines[1:]:
                lines = [r"\begin{aligned}", " \\\\\n".join(lines), r"\end{aligned}"]
            return "\n".join(["$$", *lines, "$$"])
        case Tabular(headings, rows):
            cells = ([_span(x).replace("|", r"\|") for x in row] for row in (headings, *rows))
            head, *body = (f"| {' | '.join(row)} |" for row in cells)
            return "\n".join([head, "|---" * len(headings) + "|", *body])
        case Choices():
            return "\n".join(f"- **{letter}.** {_text(text)}" for letter, text in block.lettered())
        case Blanks(labels):
            return " &emsp; ".join(f"{_span(label)} " + r"\_" * 12 for label in labels)
        case Together(blocks):
            return render(blocks)
        case NewPage():
            return '<div style="break-before: page"></div>'


def _unlisted(match: re.Match[str]) -> str:
    return f"{match[0][:-1]}\\{match[0][-1]}"


def _span(span: Span) -> str:
    return f"${span.latex}$" if isinstance(span, Math) else _text(span)


@lru_cache(maxsize=1024)
def _text(text: str) -> str:
    text = printable(text)
    # A backslash does not hide these from MathJax or from link finders. Code spans do.
    if re.search(r"[$\\`\[=@]|://|www\.", text):
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence} {text} {fence}"
    return re.sub(r"[*_<>#&~]", r"\\\g<0>", text)
