"""The files of a book, each read once."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from exactweights.claims.book import project
from exactweights.claims.documents import mathjax
from exactweights.claims.documents.manuscript import LANGUAGES, Document, Language, cells
from exactweights.claims.documents.surface import Surface
from exactweights.errors import InputError
from exactweights.notation.macros import Macro, definitions
from exactweights.storage import files

PACKAGES = (".sty", ".cls")  # read only for their macros
OTHER_FORMATS = (
    *(".typ", ".docx", ".doc", ".odt", ".rtf", ".html", ".htm", ".epub", ".pdf", ".lyx"),
    *(".adoc", ".asciidoc", ".org", ".ptx", ".texi"),
)
MAX_HEADER = 100_000  # bytes of a script or a page that may do no more than set up MathJax

_DEFINES = re.compile(r"\\(?:[gex]?def|let|Declare|(?:re)?new|provide)|[mM]acros|math:")
_IS_MAIN = re.compile(r"^[^%\n]*\\document(?:class|style)", re.MULTILINE)


class Shelf:
    def __init__(self) -> None:
        self.faults: dict[Path, str] = {}  # why a file cannot be read
        self._documents: dict[Path, Document] = {}
        self._surfaces: dict[Path, list[Surface]] = {}
        self._macros: dict[Path, list[tuple[str, Macro]]] = {}

    def document(self, path: Path) -> Document:
        """One that cannot be read has no parts, and is among the faults."""
        if path not in self._documents:
            try:
                parts = _parts(path)
            except InputError as error:
                self.faults[path], parts = str(error), {}
            self._documents[path] = Document(str(path), _language(path), parts)
        return self._documents[path]

    def adopt(self, path: Path, parent: Path) -> None:
        """An included file is in its parent's language, unless its suffix names another."""
        if _language(path) == "text":
            self._documents[path] = replace(
                self.document(path), language=self.document(parent).language
            )
            self._surfaces.pop(path, None)
            self._macros.pop(path, None)

    def surfaces(self, path: Path) -> list[Surface]:
        if path not in self._surfaces:
            document = self.document(path)
            try:
                self._surfaces[path] = [document.surface(cell) for cell in document.parts]
            except InputError as error:
                self.faults[path], self._surfaces[path] = str(error), []
        return self._surfaces[path]

    @property
    def paths(self) -> list[Path]:
        return [*self._documents, *self._macros]

    def is_main(self, path: Path) -> bool:
        is_latex = LANGUAGES.get(path.suffix.lower()) == "latex"
        return is_latex and any(map(_IS_MAIN.search, self.document(path).parts.values()))

    def agreed_macros(self, paths: Iterable[Path]) -> dict[str, Macro]:
        """Those that mean one thing wherever they are defined, as those of a preamble do."""
        meanings: dict[str, set[Macro]] = {}
        for path in paths:
            if path not in self._macros:
                self._macros[path] = list(self._defined_in(path))
            for name, macro in self._macros[path]:
                meanings.setdefault(name, set()).add(macro)
        return {name: next(iter(found)) for name, found in meanings.items() if len(found) == 1}

    def _defined_in(self, path: Path) -> Iterator[tuple[str, Macro]]:
        if path.name in project.CONFIGURATIONS or path.suffix in (".html", ".js"):
            yield from _configured(path)
            return
        document = self.document(path)
        if any(map(_DEFINES.search, document.parts.values())):
            yield from ((x.name, x.macro) for part in self.surfaces(path) for x in part.macros)


def may_hold_macros(path: Path) -> bool:
    if path.suffix in (".html", ".js"):
        return path.stat().st_size < MAX_HEADER
    suffix = path.suffix.lower()
    return path.name in project.CONFIGURATIONS or (
        suffix in (*LANGUAGES, *PACKAGES) and suffix != ".txt"
    )


def _configured(path: Path) -> Iterator[tuple[str, Macro]]:
    try:
        text = files.read_text(path)
    except InputError:
        return
    if path.suffix in (".yml", ".yaml"):
        yield from mathjax.in_yaml(text)
    else:
        yield from mathjax.in_script(text)
        yield from ((x.name, x.macro) for x in definitions(text) if path.suffix != ".js")


def _language(path: Path) -> Language:
    suffix = path.suffix.lower()
    return "latex" if suffix in PACKAGES else LANGUAGES.get(suffix, "text")


def _parts(path: Path) -> dict[int | None, str]:
    if (suffix := path.suffix.lower()) in (*OTHER_FORMATS, ".json", ".jsonl"):
        raise InputError("this format is not read; convert it to LaTeX or Markdown")
    if path.is_dir():
        raise InputError("it is a link to a folder; name it, to have it checked")
    text = files.read_text(path)
    return cells(text) if suffix == ".ipynb" else {None: text}
