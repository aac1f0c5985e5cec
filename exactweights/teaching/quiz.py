"""What the two quiz formats share: exercises as HTML, and the numbers that they accept."""

from collections.abc import Iterable
from functools import cache, lru_cache
from html import escape
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from flint import fmpq

from exactweights.exact.display import printable
from exactweights.render.pages.blocks import Block, Equation, Math, Paragraph, Span, Tabular, say
from exactweights.teaching import marking, sheets
from exactweights.teaching.marking import Numbers
from exactweights.teaching.notation import fixed
from exactweights.teaching.questions import Calculation
from exactweights.teaching.variants import Part


def html(blocks: Iterable[Block]) -> str:
    return "".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Paragraph(spans, label):
            return f"<p>{label and f'<b>{label}</b> '}{''.join(map(_span, spans))}</p>"
        case Equation():
            lines = block.lines
            rows = r"\begin{aligned} " + r" \\ ".join(lines) + r" \end{aligned}"
            return rf"<p>\[ {escape(rows if lines[1:] else lines[0], quote=False)} \]</p>"
        case Tabular(headings, rows):
            cells = (f"<td>{'</td><td>'.join(map(_span, row))}</td>" for row in (headings, *rows))
            return f'<table border="1" cellpadding="6"><tr>{"</tr><tr>".join(cells)}</tr></table>'
    raise AssertionError(f"an exercise has no {block}")


def _span(span: Span) -> str:
    return rf"\({escape(span.latex, quote=False)}\)" if isinstance(span, Math) else text(span)


@lru_cache(maxsize=1024)
def text(plain: str) -> str:
    return escape(printable(plain), quote=False)


@cache
def opening(places: int, numeric: bool) -> Paragraph:
    """Neither system reads a fraction."""
    rule = (
        f" Enter a decimal, not a fraction, correct to {places} places: it has to be within "
        f"{number(marking.tolerance(places))} of the exact value."
    )
    return say(sheets.CONVENTIONS + rule if numeric else sheets.CONVENTIONS)


def prompt(part: Part) -> str:
    question = part.question
    if isinstance(question, Calculation) and isinstance(part.scheme, Numbers):
        return f"{question.pinned or question.prompt} Enter ${question.labels[part.asked]}$."
    return sheets.prompt(part)


def number(value: fmpq) -> str:
    """Ten places: far finer than the gap between an answer and the edge of its rounding."""
    return fixed(value, 10).rstrip("0").removesuffix(".")


def node(tag: str, *content: Element | str, **attributes: str) -> Element:
    element = Element(tag, attributes)
    for item in content:
        if isinstance(item, str):
            element.text = item
        else:
            element.append(item)
    return element


def xml(root: Element) -> bytes:
    ElementTree.indent(root)
    body = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'.encode()
