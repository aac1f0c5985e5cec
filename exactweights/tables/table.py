"""A rectangle of cells with its labels, and the matching of names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactweights.errors import InputError, listing, quote
from exactweights.exact.matrix import Matrix
from exactweights.exact.numbers import Floats
from exactweights.exact.reading import read_cells

Labels = tuple[str, ...]
MAX_CELLS = 50_000_000


@dataclass(frozen=True, eq=False)
class Table:
    """Cells that are not yet read, with what is needed to point at one."""

    name: str
    cells: NDArray[Any]
    columns: Labels | None = None
    rows: Labels | None = None
    lines: tuple[int, ...] | None = None  # in a file: the line of each row,
    positions: tuple[int, ...] | None = None  # and the position of each column
    is_vector: bool = False
    given: NDArray[np.bool_] | None = None  # in a triangle: the cells that are not mirror images
    notes: tuple[str, ...] = ()  # on what was skipped

    def place(self, i: int, j: int) -> str:
        if self.given is not None and not self.given[i, j]:
            i, j = j, i
        if self.lines:
            return (
                f"the cell at line {self.lines[i]}, column {self.title(j).removeprefix('column ')}"
            )
        row = quote(self.rows[i]) if self.rows else i
        if self.is_vector:
            return f"{self.name}[{row}]"
        return f"{self.name}[{row}, {quote(self.columns[j]) if self.columns else j}]"

    def title(self, j: int) -> str:
        if self.columns and self.columns[j]:
            return quote(self.columns[j])
        return f"column {self.positions[j] if self.positions else j + 1}"

    def take(
        self, rows: Sequence[int] | None = None, columns: Sequence[int] | None = None
    ) -> "Table":
        down = range(self.cells.shape[0]) if rows is None else rows
        across = range(self.cells.shape[1]) if columns is None else columns
        return replace(
            self,
            cells=self.cells.take(down, axis=0).take(across, axis=1),
            given=None if self.given is None else self.given[np.ix_(down, across)],
            rows=_pick(self.rows, down),
            lines=_pick(self.lines, down),
            columns=_pick(self.columns, across),
            positions=_pick(self.positions, across),
        )

    def read(self, floats: Floats) -> tuple[Matrix, float]:
        """The exact matrix, and the largest noise of its entries."""
        return read_cells(self.cells, floats, lambda k: self.place(*divmod(k, self.cells.shape[1])))


def _pick(items: tuple[Any, ...] | None, indices: Sequence[int]) -> tuple[Any, ...] | None:
    return None if items is None else tuple(items[i] for i in indices)


def grid(rows: Sequence[Sequence[Any]], blank: Any = None) -> NDArray[Any]:
    """The rows as an array, with no cell converted to another kind of number."""
    width = max(map(len, rows), default=0)
    if width * len(rows) > MAX_CELLS:
        raise InputError(f"the table is past the limit of {MAX_CELLS:,} cells")
    cells = (cell for row in rows for cell in (*row, *[blank] * (width - len(row))))
    flat = np.fromiter(cells, dtype=object)
    if set(map(type, flat)) <= {float, np.float64}:  # these can be read all at once
        flat = flat.astype(np.float64)
    return flat.reshape(len(rows), width)


def default_names(count: int) -> Labels:
    return tuple(f"m{i + 1}" for i in range(count))


def counting(size: int, first: int = 0) -> Labels:
    """The labels that pandas, or from 1 R, gives to what has none."""
    return tuple(map(str, range(first, first + size)))


def locate(wanted: Sequence[str], labels: Sequence[str], where: str) -> list[int]:
    """The position of each wanted label. Letter case matters only where it has to."""
    exact: dict[str, list[int]] = {}
    folded: dict[str, list[int]] = {}
    for i, label in enumerate(labels):
        exact.setdefault(label, []).append(i)
        folded.setdefault(label.casefold(), []).append(i)
    found: dict[int, None] = {}
    for label in wanted:
        matches = exact.get(label) or folded.get(label.casefold(), [])
        if not matches:
            choices = listing([quote(label) for label in labels if label])
            raise InputError(f"{quote(label)} is not among {where}, which are {choices}")
        if len(matches) > 1 or matches[0] in found:
            raise InputError(f"{quote(label)} appears twice for {where}; use each name once")
        found[matches[0]] = None
    return list(found)
