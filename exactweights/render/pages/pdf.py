"""Blocks as a PDF, by way of Typst."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from exactweights.errors import require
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

_PREAMBLE = """\
#set document(date: none)
#set page(paper: "PAPER", margin: 2.2cm, numbering: "1")
#set text(font: "New Computer Modern", size: 11pt)
#set math.mat(column-gap: 0.9em, row-gap: 0.45em)
#show heading: set block(above: 1.4em, below: 0.9em)
#show math.equation.where(block: true): set block(breakable: true)
#let blank = box(width: 2.8cm, stroke: (bottom: 0.4pt))
#let dfrac(top, bottom) = math.display(math.frac(top, bottom))
"""

# The whole of the LaTeX that our documents use. A letter, a number or another sign is itself.
_WORDS = {
    r"\begin{pmatrix}": "mat(",
    r"\end{pmatrix}": ")",
    r"\frac{": "frac(",
    r"\dfrac{": "dfrac(",
    r"\mathbf{": "bold(",
    "}{": ",",
    "{": "(",
    "}": ")",
    "&": ",",
    "\\\\": ";",
    r"\left": "",
    r"\right": "",
    r"\cdot": "dot.op",
    r"\le": "<=",
    r"\ge": ">=",
    r"\ne": "!=",
    r"\,": "thin",
    "/": r"\/",
} | {f"\\{word}": word for word in ("approx", "det", "div", "lambda", "mu", "times", "top")}
_TOKEN = re.compile(r"\\\\(?:\[.*?\])?|\\(?:begin|end)\{\w+\}|\\[a-z]+\{?|\\,|\}\{|[\d.]+|\S")


def render(blocks: Iterable[Block], paper: str) -> bytes:
    require("typst", "pdf")
    import typst

    source = _PREAMBLE.replace("PAPER", {"letter": "us-letter"}.get(paper, paper)) + _body(blocks)
    return bytes(typst.compile(source.encode()))


def _body(blocks: Iterable[Block]) -> str:
    # A sentence stays on the page of the equation that it leads to.
    return "\n\n".join(
        f"#block(sticky: true)[{_block(block)}]"
        if isinstance(block, Paragraph) and isinstance(following, Equation)
        else _block(block)
        for block, following in pairwise([*blocks, None])
        if block
    )


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"{'=' * level} {_span(text)}"
        case Paragraph(spans, label):
            return (f"#strong[{_span(label)}] " if label else "") + "".join(map(_span, spans))
        case Equation():
            rows = (" & ".join(map(_math, _halves(line))) for line in block.lines)
            return "$ " + " \\\n".join(rows) + " $"
        case Tabular(headings, rows):
            head, *body = (", ".join(f"[{_span(x)}]" for x in row) for row in (headings, *rows))
            style = f"columns: {len(headings)}, stroke: none, align: left, inset: (x: 8pt, y: 6pt)"
            cells = ", ".join([f"table.header({head})", "table.hline(stroke: 0.5pt)", *body])
            return f"#align(center, table({style}, {cells}))"
        case Choices():
            items = ", ".join(f"[{_span(f'{k}. {option}')}]" for k, option in block.lettered())
            columns = f"columns: (1fr,) * {block.columns}, gutter: 0.8em"
            return f"#pad(left: 1.5em, grid({columns}, {items}))"
        case Blanks(labels, room):
            lines = " #h(1em) ".join(f"{_span(label)} #blank" for label in labels)
            return f"#v({1.2 * room + 0.5:.1f}em)\n#align(right)[{lines}]"
        case Together(blocks):
            return f"#block(breakable: false, width: 100%, above: 2em)[\n{_body(blocks)}\n]"
        case NewPage(running_head):
            head = f"#set page(header: align(right, text(9pt)[{_span(running_head)}]))"
            return f"#pagebreak(weak: true)\n{head}\n#counter(page).update(1)"


def _halves(line: str) -> list[str]:
    """The line, parted at its point of alignment if it has one."""
    before, mark, after = line.partition("&")
    return [line] if not mark or r"\begin" in before else [before, after]


@lru_cache(maxsize=1024)
def _span(span: Span) -> str:
    if isinstance(span, Math):
        return f"${_math(span.latex)}$"
    return '#"' + re.sub(r'["\\]', r"\\\g<0>", printable(span)) + '";'


def _math(latex: str) -> str:
    r"""The formula in Typst's notation.

    >>> _math(r"w^\top \frac{M_{12}}{2}")
    'w^top frac( M_( 12 ) , 2 )'
    """
    tokens = (token.partition("[")[0] or token for token in _TOKEN.findall(latex))
    words = (_WORDS[t] if t.startswith("\\") else _WORDS.get(t, t) for t in tokens)
    return re.sub(r" ?([_^]) ?| (')", r"\1\2", " ".join(filter(None, words)))
