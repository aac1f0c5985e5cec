"""The books that some files belong to: what includes what, and which macros each file can use.

A file gets the same macros whether it is given alone, as by pre-commit, or with its whole book.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from exactweights.claims.book import includes, project
from exactweights.claims.book.shelf import PACKAGES, Shelf, may_hold_macros
from exactweights.claims.documents import latex
from exactweights.errors import InputError
from exactweights.notation.macros import Macro


class Library:
    def __init__(self, given: Sequence[Path], shelf: Shelf) -> None:
        self.shelf = shelf
        self._books: dict[Path, set[Path]] = {}  # the files of each, by its main file
        self._mains: dict[Path, list[Path]] = defaultdict(list)  # of the books that hold a file
        self._parts: dict[Path, dict[str, list[Path] | str]] = defaultdict(dict)  # or why not
        self._macros: dict[tuple[Path, ...], dict[str, Macro]] = {}
        tops = {
            folder: project.root(folder)
            for folder in {x.parent for x in given}
            if folder.is_absolute()
        }
        known = [*given]
        for top in sorted(filter(None, set(tops.values()))):
            known += filter(may_hold_macros, project.files_in(top))
        self._known, self._common = list(known), shelf.agreed_macros(known)
        # Without a project to search, a main file may still be near.
        near = {x for path in given if not tops.get(path.parent) for x in _folders_of_mains(path)}
        known += sorted(x for folder in near for x in folder.glob("*.tex") if x.is_file())
        for path in [*filter(shelf.is_main, dict.fromkeys(known)), *given]:
            if path not in self._mains or (shelf.is_main(path) and path not in self._books):
                self._open(path)

    def _open(self, main: Path) -> None:
        book = self._books[main] = set()
        top, macros = project.root(main), dict(self._common)

        def enter(*chain: Path, is_package: bool) -> None:
            book.add(path := chain[-1])
            self._mains[path].append(main)
            surfaces = self.shelf.surfaces(path)
            for include in (x for part in surfaces for x in latex.includes(part, macros)):
                only_defines = is_package or include.is_package
                parts = {} if only_defines else self._parts[path]
                try:
                    found = parts[include.target] = includes.resolved(include, chain, top)
                except InputError as error:
                    if not include.is_optional:
                        parts.setdefault(include.target, str(error))
                    continue
                for file in found:
                    if file not in book:
                        self.shelf.adopt(file, path)
                        enter(*chain, file, is_package=only_defines)

        enter(main, is_package=main.suffix.lower() in PACKAGES)

    def with_parts(self, given: Sequence[Path]) -> list[Path]:
        """These files and all that they include, each once, in the order of reading."""
        found: dict[Path, None] = {}
        waiting = list(given[::-1])
        while waiting:
            if (path := waiting.pop()) not in found:
                found[path] = None
                parts = [x for x in self._parts[path].values() if not isinstance(x, str)]
                waiting += [file for files in parts for file in files][::-1]
        return [x for x in found if x.suffix.lower() not in PACKAGES]

    def missing(self, path: Path) -> Iterator[tuple[str, str]]:
        """What it includes that was not read, and why."""
        return ((target, x) for target, x in self._parts[path].items() if isinstance(x, str))

    @cached_property
    def _loose(self) -> dict[str, Macro]:
        """Those of files that no LaTeX document takes in. Another document's are its own affair."""
        taken = {x for main, book in self._books.items() if self.shelf.is_main(main) for x in book}
        return self.shelf.agreed_macros(x for x in self._known if x not in taken)

    def macros(self, path: Path) -> dict[str, Macro]:
        """Those that have one meaning in its book, or else in the whole project."""
        mains = tuple(self._mains[path])
        if mains not in self._macros:
            own = self.shelf.agreed_macros(x for main in mains for x in sorted(self._books[main]))
            self._macros[mains] = (
                self._loose if any(map(self.shelf.is_main, mains)) else self._common
            ) | own
        return self._macros[mains]


def _folders_of_mains(path: Path) -> Sequence[Path]:
    return path.parents[:3] if path.suffix.lower() == ".tex" else ()
