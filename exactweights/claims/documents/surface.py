"""A text from which markup is taken away by overwriting it, so that every offset stays put."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from exactweights.notation.macros import Definition, definitions

HIDDEN = "\0"  # stands for inline code or a link: something is there, but it is not mathematics
MATHS = "\1"  # stands for a formula, in the prose
COMMENT = "\f"  # on a line of its own, it must not look like the end of a paragraph

# A long declaration goes on over comment lines whose text is indented.
PERCENT_COMMENT = r"%[^\n]*(?:\n[ \t]*%[ \t]{2,}+(?!exactweights)[^\n]*)*"
_DIRECTIVE = re.compile(
    r"(?:%++|<!--|\.\.)\s*+exactweights\b:?\s*+(.*?)(?:(?<!\s)\s*+)?(?:-->)?\Z",
    re.DOTALL | re.IGNORECASE,
)

Edit = tuple[int, str]  # an offset, and what is written over the text from there on


class Formula(NamedTuple):
    start: int
    end: int
    outer: tuple[int, int]  # with its delimiters
    display: bool


class Directive(NamedTuple):
    start: int
    end: int
    text: str


class Include(NamedTuple):
    offset: int
    target: str  # as it is written
    is_package: bool = False  # it only defines macros, and may be installed elsewhere
    is_optional: bool = False


@dataclass
class Surface:
    text: str
    directives: list[Directive] = field(default_factory=list)
    includes: list[Include] = field(default_factory=list)  # other than by a command of LaTeX's
    macros: list[Definition] = field(default_factory=list)
    formulas: list[Formula] = field(default_factory=list)  # those that have no delimiters
    headings: list[int] = field(default_factory=list)  # those that have no mark before them

    def edit(self, edits: Iterable[Edit]) -> None:
        self.text = overwritten(self.text, edits)

    def blanked(self, start: int, end: int, fill: str = " ") -> Edit:
        return start, blank(self.text[start:end], fill)

    def comment(self, start: int, end: int) -> Edit:
        """It is noted if it is one of ours."""
        if ours := _DIRECTIVE.match(self.text[start:end].lstrip()):
            self.directives.append(Directive(start, end, re.sub(r"\n[ \t]*%", "\n", ours[1])))
        return self.blanked(start, end, COMMENT)

    def take_definitions(self) -> None:
        found = list(definitions(self.text))
        self.macros += found
        self.edit(self.blanked(*span) for span in {(x.start, x.end) for x in found})


def blank(text: str, fill: str = " ") -> str:
    return "\n".join(fill * len(line) for line in text.split("\n"))


def overwritten(text: str, edits: Iterable[Edit]) -> str:
    """Where edits overlap, the one that starts first prevails."""
    parts, done = [], 0
    for start, new in sorted(edits, key=lambda edit: edit[0]):
        parts += [text[done:start], new[max(done - start, 0) :]]
        done = max(done, start + len(new))
    return "".join(parts) + text[done:]


def line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer("\n", text))]


def as_formula(role: str) -> str:
    """A role such as {math}`x` as $x$, with the x where it was."""
    return f"${role.split('`')[1]}$".rjust(len(role))
