"""A book's table of settings, in exactweights.toml or pyproject.toml."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exactweights.claims.book import project
from exactweights.errors import InputError, listing, quote, suggestion
from exactweights.storage import files, structured

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

BASELINE = "exactweights-baseline.json"
_LISTS = ("paths", "exclude", "notation")
_KEYS = (*_LISTS, "min-coverage", "baseline")


@dataclass(frozen=True)
class Settings:
    folder: Path  # to which its paths are relative
    file: Path | None = None
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    notation: tuple[str, ...] = ()
    min_coverage: Fraction = Fraction(0)  # in percent
    baseline: str | None = None

    @staticmethod
    def of(paths: Sequence[Path]) -> "Settings":
        """Those above all these absolute paths; or else above some, as pre-commit may mix them."""
        common = Settings._above(Path(os.path.commonpath(paths)))
        folders = set() if common.file else {x if x.is_dir() else x.parent for x in paths}
        found = {x.file: x for x in map(Settings._above, sorted(folders)) if x.file}
        if len(found) > 1:
            names = listing([str(project.shown(x)) for x in found])
            raise InputError(f"the paths have different settings, {names}; check each book apart")
        return next(iter(found.values()), common)

    @staticmethod
    def _above(path: Path) -> "Settings":
        """The nearest above an absolute path, within its repository."""
        for folder in project.ancestry(path):
            for file in (folder / "exactweights.toml", folder / "pyproject.toml"):
                with files.about(project.shown(file)):
                    if os.path.isfile(file) and (table := _table(file)) is not None:
                        return _read(table, file)
        return Settings(project.root(path) or Path.cwd())

    def targets(self) -> list[Path]:
        """What is checked when no path is given."""
        found = (y for x in self.paths for y in sorted(glob(x, root_dir=self.folder)) or [x])
        return [project.shown(project.absolute(self.folder / x)) for x in found] or [Path()]

    def excludes(self, path: Path) -> bool:
        is_within = bool(self.exclude) and path.is_relative_to(self.folder)
        return is_within and self._patterns.match_file(path.relative_to(self.folder))

    @cached_property
    def _patterns(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        try:
            return GitIgnoreSpec.from_lines(self.exclude)
        except ValueError as error:
            raise InputError(f"exclude: {error}; write patterns as in .gitignore") from None


def _table(file: Path) -> Any:
    text = files.read_text(file)
    is_ours = file.name == "exactweights.toml"
    if not is_ours and "exactweights" not in text:
        return None  # its faults are another tool's business
    whole = structured.load(text, "TOML")
    tools = whole.get("tool")
    nested = tools.get("exactweights") if isinstance(tools, dict) else None
    return whole if is_ours and nested is None else nested


def _read(table: Any, file: Path) -> Settings:
    if not isinstance(table, dict):
        raise InputError(f"the settings are {quote(table)}; write them under [tool.exactweights]")
    values: dict[str, Any] = {}
    for written, value in table.items():
        key = written.lower().replace("_", "-")
        if key not in _KEYS:
            raise InputError(f"{quote(written)} is no setting; {suggestion(key, _KEYS)}")
        if key == "min-coverage":
            values["min_coverage"] = percentage(value)
            continue
        texts = value if isinstance(value, list) and key in _LISTS else [value]
        if not all(isinstance(x, str) and x.strip() for x in texts):
            kind = "a list of texts" if key in _LISTS else "a path"
            raise InputError(f"{key} is {quote(value)}; give {kind} in quotes")
        # In double quotes, TOML turns the \t of \theta into a tab.
        if broken := [x for x in texts if any(c in x for c in "\0\b\t\n\f\r")]:
            raise InputError(f"{key} has {quote(broken[0])}; put a backslash in 'single quotes'")
        values[key] = tuple(texts) if key in _LISTS else value
    return Settings(file.parent, file, **values)


def percentage(value: object) -> Fraction:
    digits = str(value).strip(" %").replace(",", ".")
    is_number = len(digits) < 20 and digits.isascii() and digits.replace(".", "", 1).isdigit()
    if not is_number or Fraction(digits) > 100:
        raise InputError(f"min-coverage is {quote(value)}; give a percentage from 0 to 100")
    if 0 < Fraction(digits) < 1 and "%" not in str(value):
        raise InputError(
            f"min-coverage is {digits}, which may be a share or a percentage; "
            f'write "{digits}%" or "{float(100 * Fraction(digits)):g}%"'
        )
    return Fraction(digits)
