"""A document, reduced to what a reader sees: prose, mathematics, and our own comments."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from exactweights.claims.documents import formulas, latex, markdown, rst
from exactweights.claims.documents.surface import (
    COMMENT,
    MATHS,
    Directive,
    Formula,
    Surface,
    blank,
    line_starts,
    overwritten,
)
from exactweights.errors import InputError
from exactweights.notation.macros import Definition, Macro

Language = Literal["latex", "markdown", "knitr", "rst", "text"]

LANGUAGES: dict[str, Language] = {
    **dict.fromkeys((".tex", ".ltx", ".rnw", ".rtex"), "latex"),
    **dict.fromkeys((".md", ".markdown", ".myst", ".mdx", ".ipynb"), "markdown"),
    **dict.fromkeys((".rmd", ".qmd", ".rmarkdown", ".jmd"), "knitr"),
    **dict.fromkeys((".rst", ".rest"), "rst"),
    ".txt": "text",
}

_MARKUP = re.compile(
    r"^[ \t]*(?:\* +-(?= )|[-*+•]|\(?\d+[.)](?! *[-+*/=(]))[ \t]"
    r"|(?<![\w)])\*\*(?=\S)|(?<=\S)\*\*(?![\w(])",
    re.MULTILINE,
)
_REMARK = re.compile(r"(?<=\s)%(?=[ \t]*[^\s.,\\]).*")  # and not the sign of 25 %
_FULL_STOP = re.compile(r"(?<!right)(?<!\.)\.(?:\s|\\\\|\\end\{[a-z*]+\})*\Z")


@dataclass(frozen=True)
class Manuscript:
    """One file, or one cell of a notebook."""

    path: str
    cell: int | None
    source: str
    visible: str  # of the same length, without code and comments
    prose: str  # the same again, with the mathematics hidden too
    formulas: list[Formula]
    directives: list[Directive]
    macros: list[Definition]
    breaks: list[int]  # a heading that only the parser sees, or a file that is included

    @cached_property
    def line_starts(self) -> list[int]:
        return line_starts(self.source)

    def formulas_under(self, macros: dict[str, Macro]) -> Iterator[Formula]:
        """In order, with `macros` brought up to date as definitions are passed."""
        pending = self.macros[::-1]
        for formula in self.formulas:
            while pending and pending[-1].start < formula.end:
                *_, name, macros[name] = pending.pop()
            yield formula
        macros.update((x.name, x.macro) for x in reversed(pending))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def place(self, offset: int) -> str:
        return f"{f'cell {self.cell} ' * (self.cell is not None)}line {self.position(offset)[0]}"


@dataclass(frozen=True)
class Document:
    path: str
    language: Language
    parts: Mapping[int | None, str]  # its text, or that of each Markdown cell by its number
    macros: Mapping[str, Macro] = field(default_factory=dict)  # from the rest of its book

    def manuscripts(self) -> list[Manuscript]:
        return [self._manuscript(cell, source) for cell, source in self.parts.items()]

    def surface(self, cell: int | None) -> Surface:
        # Spaces that do not break, or are thin, are spaces.
        found = Surface(re.sub("[\u00a0\u2009\u202f]", " ", self.parts[cell]))
        if self.language == "latex":
            latex.read(found, self.macros)
        elif self.language == "rst":
            rst.read(found)
        else:
            if self.language != "text":
                markdown.read_blocks(found, self.language == "knitr", cell in (None, 1))
            markdown.read_inline(found)
        return found

    def _manuscript(self, cell: int | None, source: str) -> Manuscript:
        surface, macros = self.surface(cell), dict(self.macros)
        breaks = sorted(surface.headings + [x.offset for x in latex.includes(surface, macros)])
        text, found = surface.text, surface.formulas
        prose = _hiding(text, found)
        found += formulas.delimited(prose, self.language == "latex", macros)
        prose = _hiding(prose, found)
        if self.language not in ("latex", "text"):  # a display is LaTeX, with its comments
            displays = (x for x in found if x.display)
            comments = (c for x in displays for c in _REMARK.finditer(text, x.start, x.end))
            text = overwritten(text, [(c.start(), blank(c[0], COMMENT)) for c in comments])
        if self.language != "latex":
            prose = _MARKUP.sub(lambda match: blank(match[0], COMMENT), prose)
            found += (bare := list(formulas.bare_lines(prose)))
            prose = _hiding(prose, bare)
        # A sentence may end inside a displayed formula.
        ending = (x for x in found if _FULL_STOP.search(text[max(x.start, x.end - 40) : x.end]))
        prose = overwritten(prose, [(x.outer[1] - 1, ".") for x in ending if x.display])
        directives = sorted(surface.directives)
        return Manuscript(
            self.path, cell, source, text, prose, sorted(found), directives, surface.macros, breaks
        )


def _hiding(text: str, found: Iterable[Formula]) -> str:
    return overwritten(text, [(x.outer[0], blank(text[slice(*x.outer)], MATHS)) for x in found])


def cells(notebook: str) -> dict[int | None, str]:
    """The Markdown cells. Cells of every kind are counted, from 1."""
    if not notebook.strip():
        return {}
    try:
        numbered = enumerate(json.loads(notebook)["cells"], 1)
        found = {k: "".join(x["source"]) for k, x in numbered if x["cell_type"] == "markdown"}
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError("it is not a Jupyter notebook of format 4; save it from Jupyter") from None
    return {k: source.replace("\r\n", "\n") for k, source in found.items()}
