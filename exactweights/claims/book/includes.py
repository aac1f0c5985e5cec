"""Find the file that an include names, as its own system would."""

import os
from collections.abc import Iterable, Sequence
from glob import has_magic
from pathlib import Path

from exactweights.claims.book import project
from exactweights.claims.book.shelf import PACKAGES
from exactweights.claims.documents.manuscript import LANGUAGES
from exactweights.claims.documents.surface import Include
from exactweights.errors import InputError

MAX_DEPTH = 100
_OMITTED = (
    ".tex",
    "",
    ".Rnw",
    ".rst",
    ".md",
    ".ipynb",
    ".Rmd",
)  # suffixes that need not be spelled


def resolved(include: Include, chain: Sequence[Path], top: Path | None) -> list[Path]:
    """`chain` leads from the main file to the one that includes. `top` is the project's folder."""
    if len(chain) > MAX_DEPTH:
        raise InputError(f"that is past the limit of {MAX_DEPTH} nested includes")
    if not (found := _search(include, chain, top)):
        raise InputError("it is not found")
    # A report quotes what was read, so a text must not be able to name any file of the machine.
    home = (top or chain[0].parent).resolve()
    for file in (x.resolve() for x in found):
        is_document = file.suffix.lower() in (*LANGUAGES, *PACKAGES)
        if not file.is_relative_to(home) and (project.is_repository(home) or not is_document):
            raise InputError("it is outside the project")
    return found


def _search(include: Include, chain: Sequence[Path], top: Path | None) -> list[Path]:
    parent = chain[-1]
    is_latex = parent.suffix.lower() in (".tex", ".ltx", *PACKAGES)
    # LaTeX looks beside the main file, and the other systems beside the one that includes.
    folders = [x.parent for x in ((chain[0], *chain[::-1]) if is_latex else chain[::-1])]
    # It may be typeset from a folder above.
    folders += [x for x in parent.parents[1:4] if not top or x.is_relative_to(top)]
    folders += [top] if top else []
    target = include.target
    if not is_latex and target.startswith("/"):  # from the top of the book
        target, folders = target.lstrip("/"), folders[1:] + folders[:1]
    suffixes = (*PACKAGES, "") if include.is_package else _OMITTED
    for folder in dict.fromkeys(folders) if target else ():
        for names in (_matching(folder, target + suffix) for suffix in suffixes):
            if found := sorted(Path(os.path.abspath(x)) for x in names if os.path.isfile(x)):
                return found
    return []


def _matching(folder: Path, name: str) -> Iterable[Path]:
    """A toctree may hold patterns."""
    is_pattern = has_magic(name) and not os.path.isabs(name) and ".." not in name
    return folder.glob(name.replace("**", "*")) if is_pattern else [folder / name]
