"""The chapters that a book's table of contents lists."""

from collections.abc import Iterator
from pathlib import Path, PurePath

from exactweights.claims.book import includes, project
from exactweights.claims.book.settings import Settings
from exactweights.claims.documents.configuration import nodes
from exactweights.claims.documents.manuscript import LANGUAGES
from exactweights.claims.documents.surface import Include
from exactweights.claims.finding import Skipped
from exactweights.errors import InputError
from exactweights.storage.files import read_text

NAMES = ("_toc.yml", "myst.yml", "_quarto.yml", "_quarto.yaml", "_bookdown.yml")

# The keys of Jupyter Book, MyST, Quarto and bookdown.
_CONTENTS = {
    *("root", "parts", "chapters", "sections", "entries", "subtrees", "toc"),
    *("appendices", "rmd_files"),
}
_FILES = {"root", "file", "glob", "pattern"}  # whose suffix may be left out
_CAPTIONS = {"title", "text", "caption"}


def chapters(tables: dict[Path, str], settings: Settings) -> tuple[list[Path], list[Skipped]]:
    """Those that these tables list, and those of them that cannot be had."""
    found, skipped = [], []
    for path, name in tables.items():
        if settings.excludes(path):
            continue
        try:
            targets = dict.fromkeys(_listed(read_text(path)))
        except InputError as error:
            skipped.append(Skipped(name, str(error)))
            continue
        for target in (x for x in targets if not settings.excludes(path.parent / x)):
            try:
                found += includes.resolved(Include(0, target), [path], project.root(path))
            except InputError as why:
                skipped.append(Skipped(target, f"{name} lists it, but {why}"))
    return [x for x in found if x.suffix.lower() in LANGUAGES], skipped  # a pattern matches more


def _listed(text: str) -> Iterator[str]:
    """As they are written.

    >>> list(_listed("book: {chapters: [index.qmd, {part: Basics, chapters: [one.qmd]}]}"))
    ['index.qmd', 'one.qmd']
    """
    for keys, value in nodes(text):
        if isinstance(value, str) and _CONTENTS.intersection(keys) and "://" not in value:
            is_document = PurePath(value).suffix.lower() in LANGUAGES
            if keys[-1] in _FILES or (is_document and keys[-1] not in _CAPTIONS):
                yield value
