"""Blocks as a LaTeX document that needs only packages of the smallest TeX installations."""

from collections.abc import Iterable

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

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[PAPERpaper, margin=2.2cm]{geometry}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage{amsmath, longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\emergencystretch}{3em}
\allowdisplaybreaks
\raggedbottom
\pagestyle{myheadings}
\begin{document}"""

_NAMED = {"\\": "backslash", "^": "asciicircum", "~": "asciitilde", "<": "less", ">": "greater"}
_NAMED |= {"|": "bar", "`": "asciigrave", "_": "underscore"}
_ESCAPES = str.maketrans(
    {sign: rf"\text{name}{{}}" for sign, name in _NAMED.items()}
    | {sign: f"\\{sign}" for sign in "#$%&{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", '"': r'\texttt{"}'}
)


def render(blocks: Iterable[Block], paper: str) -> str:
    return f"{_PREAMBLE.replace('PAPER', paper)}\n{_body(blocks)}\n\\end{{document}}"


def _body(blocks: Iterable[Block]) -> str:
    # A blank line before a display would set an empty line above it.
    return "".join(("\n" if isinstance(b, Equation) else "\n\n") + _block(b) for b in blocks)


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return rf"\{'sub' * (level - 1)}section*{{{_span(text)}}}"
        case Paragraph(spans, label):
            return (rf"\textbf{{{label}}} " if label else "") + "".join(map(_span, spans))
        case Equation():
            lines = block.lines
            if lines[1:]:
                return "\\begin{align*}\n" + " \\\\\n".join(lines) + "\n\\end{align*}"
            return rf"\[ {lines[0]} \]"
        case Tabular(headings, rows):
            head, *body = (" & ".join(map(_span, row)) + r" \\" for row in (headings, *rows))
            start = r"{\renewcommand{\arraystretch}{1.4}\begin{longtable}{" + "l" * len(headings)
            return "\n".join([start + "}", head + r" \hline", *body, r"\end{longtable}}"])
        case Choices():
            box = rf"\parbox[t]{{{0.94 / block.columns:.3f}\linewidth}}"
            items = (
                rf"{box}{{{letter}. {_span(text)}\strut}}" for letter, text in block.lettered()
            )
            return r"{\raggedright\leftskip=1.5em " + "\n".join(items) + r"\par}"
        case Blanks(labels, room):
            blanks = (rf"{_span(label)}~\rule[-2pt]{{2.8cm}}{{0.4pt}}" for label in labels)
            return rf"\vspace{{{room + 0.5}\baselineskip}}\hfill " + r"\quad ".join(blanks)
        case Together(blocks):
            start = r"\bigskip\begin{minipage}{\linewidth}\setlength{\parskip}{0.6em}"
            return f"{start}{_body(blocks)}\n\\end{{minipage}}"
        case NewPage(running_head):
            return rf"\clearpage\setcounter{{page}}{{1}}\markright{{{_span(running_head)}}}"


def _span(span: Span) -> str:
    if isinstance(span, Math):
        return f"${span.latex}$"
    return printable(span).translate(_ESCAPES).replace("--", "-{}-{}")
