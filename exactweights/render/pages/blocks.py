"""A document as data. Text is always plain; mathematics is LaTeX, and is only ever our own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

LINE = 78  # digits that fit across a page


@dataclass(frozen=True)
class Math:
    latex: str


Span = str | Math
Spans = Sequence[Span]


@dataclass(frozen=True)
class Heading:
    level: int  # from 1 to 3
    text: str


@dataclass(frozen=True)
class Paragraph:
    spans: Spans
    label: str = ""  # in bold, before it


@dataclass(frozen=True)
class Equation:
    """A chain. Each side but the first begins with its relation."""

    sides: Sequence[str]

    @cached_property
    def lines(self) -> list[str]:
        """The chain in rows that fit the page, with & before the first relation of each."""
        first, *others = self.sides
        if sum(map(len, self.sides)) <= LINE or sum(map(width, self.sides)) <= LINE or not others:
            return [" ".join(self.sides)]
        indent = width(first)
        # A long first side stands alone, or the rest would start too far right.
        rows, used = ([f"& {first}"], LINE) if indent > LINE / 5 else ([f"{first} &"], 0.0)
        room = LINE if indent > LINE / 5 else LINE - indent
        for side in others:
            if used and used + width(side) > room:
                rows.append("&")
                used = 0.0
            rows[-1] += f" {side}"
            used += width(side)
        return rows

    def fits(self) -> bool:
        return all(width(line) <= LINE * 1.05 for line in self.lines)


@dataclass(frozen=True)
class Tabular:
    headings: Sequence[Span]
    rows: Sequence[Sequence[Span]]


@dataclass(frozen=True)
class Choices:
    options: Sequence[str]

    @property
    def columns(self) -> int:
        """How many options fit side by side."""
        longest = max(map(len, self.options))
        return 4 if longest < LINE / 5 else 2 if longest < LINE / 2.5 else 1

    def lettered(self) -> list[tuple[str, str]]:
        return [(chr(ord("A") + k), option) for k, option in enumerate(self.options)]


@dataclass(frozen=True)
class Blanks:
    """Labelled lines to write on, below some room for working."""

    labels: Spans
    room: int = 0  # lines


@dataclass(frozen=True)
class Together:
    """Blocks that no page break may part."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class NewPage:
    running_head: str


Block = Heading | Paragraph | Equation | Tabular | Choices | Blanks | Together | NewPage


def spans(prose: str) -> list[Span]:
    """Our own prose, with mathematics between dollar signs. Never a user's text."""
    return [Math(part) if k % 2 else part for k, part in enumerate(prose.split("$")) if part]


def say(prose: str, label: str = "") -> Paragraph:
    return Paragraph(spans(prose), label)


def chain(*sides: str) -> Equation:
    """The sides joined by =, unless one brings its own relation. Repeats and blanks are dropped.

    >>> chain("x", "1 + 1", "2", "2", "", "> 0").lines
    ['x = 1 + 1 = 2 > 0']
    """
    first, *others = dict.fromkeys(filter(None, sides))
    return Equation([first, *(s if _RELATION.match(s) else f"= {s}" for s in others)])


_RELATION = re.compile(r"[<>]|\\(approx|le|ge|ne) ")
_FRACTION = re.compile(r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}")
_MATRIX = re.compile(r"\\begin\{pmatrix\}(.*?)\\end\{pmatrix\}")


@lru_cache(maxsize=4096)
def width(latex: str) -> float:
    """About how many digits wide the formula is set."""

    def matrix(match: re.Match[str]) -> str:
        rows = (row.split("&") for row in re.split(r"\\\\(?:\[.*?\])?", match[1]))
        columns = [max(map(width, column)) + 2 for column in zip(*rows, strict=True)]
        return "0" * round(sum(columns) + 1.5)

    if "\\" in latex:
        latex = _MATRIX.sub(matrix, _FRACTION.sub(lambda m: max(m[1], m[2], key=len) + "0", latex))
        latex = re.sub(
            r"\\(left|right|mathbf)|\\top|(\\[a-z]+)", lambda m: "00" if m[2] else "", latex
        )
    signs = sum(map(latex.count, "+-=<>"))
    return len(latex) - sum(map(latex.count, " {}^_&")) + 1.2 * signs
