"""From the paths that were given to the documents to check, and those that have to be skipped."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from exactweights.claims.book import contents, project
from exactweights.claims.book.library import Library
from exactweights.claims.book.settings import Settings
from exactweights.claims.book.shelf import OTHER_FORMATS, PACKAGES, Shelf
from exactweights.claims.documents.manuscript import LANGUAGES, Document
from exactweights.claims.finding import Skipped
from exactweights.errors import InputError
from exactweights.storage.files import STDIN

_SOUGHT = (*LANGUAGES, "claims.toml", *PACKAGES, *OTHER_FORMATS)


@dataclass(frozen=True)
class Collection:
    documents: list[Document]
    lists: list[Path]  # of claims
    skipped: list[Skipped]
    excluded: list[Skipped]  # though they were named
    inputs: list[Path]  # every file that was opened


def collect(paths: Sequence[Path], settings: Settings) -> Collection:
    spelling = {project.absolute(file): file for path in paths for file in _files(path)}
    tables = {x: str(spelling.pop(x)) for x in list(spelling) if x.name in contents.NAMES}
    named = [x for x in map(project.absolute, paths) if x in spelling]

    def name(path: Path) -> str:
        return str(spelling.get(path) or project.shown(path))

    listed, skipped = contents.chapters(tables, settings)
    given = [x for x in dict.fromkeys([*spelling, *listed]) if not settings.excludes(x)]
    if not given and not named and not skipped:
        raise InputError("the settings exclude every file; narrow exclude, or name other paths")
    lists = [spelling[x] for x in given if x.suffix.lower() == ".toml"]
    texts = [x for x in given if x.suffix.lower() != ".toml"]
    library = Library(texts, shelf := Shelf())
    read = [x for x in library.with_parts(texts) if not settings.excludes(x)]
    figures = _figures(read, shelf).difference(named)
    documents = []
    for path in (x for x in read if x not in figures):
        document = shelf.document(path)
        if path in shelf.faults:
            skipped.append(Skipped(name(path), shelf.faults[path]))
            continue
        documents.append(replace(document, path=name(path), macros=library.macros(path)))
        skipped += (
            Skipped(target, f"{name(path)} includes it, but {why}")
            for target, why in library.missing(path)
            if not settings.excludes(settings.folder / target)
        )
    excluded = [Skipped(name(x), "the settings exclude it") for x in named if settings.excludes(x)]
    return Collection(documents, lists, skipped, excluded, [*shelf.paths, *lists, *tables])


def _files(path: Path) -> Iterator[Path]:
    """A book's configuration stands for its folder."""
    if path != STDIN and not os.path.exists(path):
        raise InputError(f"{path}: cannot be read: there is no such file; check the path")
    if not path.is_dir() and path.name not in project.CONFIGURATIONS:
        yield path
        return
    folder = path if path.is_dir() else path.parent
    top = project.absolute(folder)
    held = list(project.files_in(top))
    found = [x for x in held if x.name.lower().endswith(_SOUGHT) or x.is_dir()]
    if not found:
        raise InputError(
            f"{path} holds nothing to check; that is, no file ending in {', '.join(LANGUAGES)}"
        )
    yield from (folder / x.relative_to(top) for x in sorted(found))
    yield from (folder / x.relative_to(top) for x in held if x.name in contents.NAMES)


def _figures(paths: list[Path], shelf: Shelf) -> set[Path]:
    """A PDF that a text mentions is one of its figures, and no document."""
    pictures = [x for x in paths if x.suffix.lower() == ".pdf"]
    texts = (text for x in paths if pictures for text in shelf.document(x).parts.values())
    words = {word for text in texts for word in re.findall(r"[\w.+-]+", text)}
    return {x for x in pictures if x.name in words or x.stem in words}
