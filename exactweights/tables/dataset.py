"""Rows of observations, read a batch at a time, so that memory does not grow with their number."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactweights.errors import InputError, listing, quote
from exactweights.exact.columns import Column, read_column
from exactweights.exact.doubles import Mask
from exactweights.exact.numbers import Floats, looks_numeric
from exactweights.tables.cells import is_missing
from exactweights.tables.table import Labels, Table, default_names, locate

DROP = "leave out such rows with --drop-missing (in Python: drop_missing=True)"


@dataclass(frozen=True)
class Request:
    numbers: Sequence[int]  # the columns to read exactly
    floats: Floats = "decimal"
    drop_missing: bool = False
    codes: Sequence[str] = ()  # further marks of a missing value
    all_rows: bool = False  # no row is to be suspected of summing up the others
    texts: Sequence[int] = ()  # the columns to copy as they stand
    remedy: str = DROP  # for a missing value


@dataclass(frozen=True, eq=False)
class Batch:
    columns: Sequence[Column]  # none, if no row is complete
    complete: Mask  # for each row, whether it is in the columns
    texts: Sequence[Sequence[str]] = ()  # of all the rows
    notes: Sequence[str] = ()
    done: float = 1.0  # the share of the whole that has been read

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table that may be too long to hold. It can be read any number of times."""

    head: Table  # its first rows
    numeric: Sequence[int]  # the columns that hold numbers
    read: Callable[[Request], Iterator[Batch]]

    @property
    def names(self) -> Labels:
        """With no header, the columns of numbers are m1, m2, ..., and the others have no name."""
        given = dict(zip(self.numeric, default_names(len(self.numeric)), strict=True))
        return self.head.columns or tuple(given.get(j, "") for j in range(self.head.cells.shape[1]))

    @property
    def aside(self) -> list[int]:
        return sorted({*range(self.head.cells.shape[1])} - {*self.numeric})

    def locate(self, wanted: Sequence[str]) -> list[int]:
        return locate(wanted, self.names, "the columns")


def aside_notes(table: Table, columns: Sequence[int]) -> tuple[str, ...]:
    titles = listing(list(map(table.title, columns)))
    return (f"Columns set aside as labels or text: {titles}.",) if columns else ()


def read_batch(
    cells: Sequence[NDArray[Any]],
    request: Request,
    place: Callable[[int, int], str],
    texts: Sequence[NDArray[Any]],
) -> Batch:
    """From the cells of each column that is asked for. `place` says where one of the numbers is."""
    gaps = np.array([_gaps(column, request.codes) for column in cells])
    complete = np.asarray(~gaps.any(axis=0))
    kept = np.flatnonzero(complete)
    if len(kept) < len(complete):
        if not request.drop_missing:
            i, j = np.argwhere(gaps.T)[0].tolist()
            shown = str(cells[j][i]).strip()
            found = "is empty" if shown in ("", "None") else f"is {quote(shown)}, a missing value"
            idle = gaps[j].all() and len(complete) > 1 and not gaps.all() and request.remedy == DROP
            remedy = (
                "leave out that column by naming the others with --columns"
                if idle
                else request.remedy
            )
            raise InputError(f"{place(i, j)} {found}; fill it in, or {remedy}")
        cells = [column[kept] for column in cells]
    columns = [
        read_column(column, request.floats, partial(lambda j, i: place(int(kept[i]), j), j))
        for j, column in enumerate(cells if len(kept) else ())
    ]
    copies = [["" if cell is None else str(cell) for cell in column] for column in texts]
    return Batch(columns, complete, copies)


def numeric_codes(codes: Sequence[str]) -> list[float]:
    """Such a code stands for its value: -99.99 also matches -99.990."""
    return [value for value in map(rough, codes) if value == value]


def rough(cell: Any) -> float:
    """The nearest double to a plain number, and otherwise NaN."""
    if isinstance(cell, str) and cell.endswith("%"):
        cell = cell[:-1].rstrip() + "e-2"
    try:
        return float(cell) if not isinstance(cell, str) or looks_numeric(cell) else np.nan
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _gaps(cells: NDArray[Any], codes: Sequence[str]) -> Mask:
    values = numeric_codes(codes)
    if cells.dtype.kind == "f":
        return np.asarray(np.isnan(cells) | np.isin(cells, np.array(values, cells.dtype)))
    if cells.dtype.kind not in "OU":
        return np.isin(cells, values) if values else np.zeros(len(cells), dtype=bool)
    gaps = np.array(list(map(is_missing, cells.tolist())), dtype=bool)
    return gaps | [x in codes or rough(x) in values for x in cells.tolist()] if codes else gaps
