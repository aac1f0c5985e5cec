"""A document that is built once, and written as Markdown, LaTeX or PDF."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from exactweights.errors import InputError, quote
from exactweights.render.pages import latex, markdown, pdf
from exactweights.render.pages.blocks import Block
from exactweights.storage import files

SUFFIXES = {"markdown": ".md", "latex": ".tex", "pdf": ".pdf"}
PAPERS = ("a4", "letter")


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    blocks: Sequence[Block]
    paper: str = "a4"

    def __post_init__(self) -> None:
        if self.paper not in PAPERS:
            raise InputError(f"the paper is {quote(self.paper)}; use a4 or letter")

    def markdown(self) -> str:
        return markdown.render(self.blocks) + "\n"

    def latex(self) -> str:
        return latex.render(self.blocks, self.paper) + "\n"

    def pdf(self) -> bytes:
        return pdf.render(self.blocks, self.paper)

    def as_json(self) -> dict[str, Any]:
        return {"blocks": [{"kind": type(b).__name__.lower(), **asdict(b)} for b in self.blocks]}

    def content(self, style: str) -> bytes:
        if style not in SUFFIXES:
            raise InputError(f"there is no format {quote(style)}; use markdown, latex or pdf")
        if style == "pdf":
            return self.pdf()
        return (self.latex() if style == "latex" else self.markdown()).encode()

    def save(self, path: str | Path) -> None:
        """Write the format that the path's suffix names: .md, .tex or .pdf."""
        style = style_of(Path(path))
        if style is None:
            raise InputError(f"{path} must end in .md, .tex or .pdf")
        files.write(Path(path), self.content(style))

    def __repr__(self) -> str:
        return self.markdown()

    def _repr_markdown_(self) -> str:
        return self.markdown()


def style_of(path: Path) -> str | None:
    return next((style for style, end in SUFFIXES.items() if end == path.suffix.lower()), None)
