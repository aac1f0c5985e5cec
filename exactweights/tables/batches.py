"""Rows of observations, read a batch at a time, so that memory does not grow with their number."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactweights.errors import InputError, quote
from exactweights.exact.columns import Column, read_column
from exactweights.exact.numbers import Floats
from exactweights.tables.arrays import Table

# Marks of a missing value, in any letter case.
MISSING = r"[-.?]?|#?n/?a|n\.a\.|<na>|[-+]?nan|nat|null|none|#\S+[!?]"
_MISSING = re.compile(MISSING, re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    columns: Sequence[int]  # among those that hold numbers
    floats: Floats = "decimal"
    drop_missing: bool = False
    labels: bool = False  # whether the rows' labels are wanted


@dataclass(frozen=True, eq=False)
class Batch:
    columns: Sequence[Column]  # none, if no row is left
    dropped: int = 0
    labels: Sequence[str] | None = None
    notes: Sequence[str] = ()
    done: float = 1.0  # the share of the whole that has been read

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0


@dataclass(frozen=True, eq=False)
class Data:
    """A table that may be too long to hold. It can be read any number of times."""

    head: Table  # the first rows of the columns that hold numbers
    read: Callable[[Request], Iterator[Batch]]
    notes: Sequence[str] = ()
    label: str | None = None  # the name of the column that labels the rows, if one does


def read_batch(
    cells: Sequence[NDArray[Any]],
    request: Request,
    place: Callable[[int, int], str],
    labels: Sequence[str] | None = None,
) -> Batch:
    """From the cells of each column that is asked for. `place` says where one of them is."""
    gaps = np.array(list(map(_missing, cells)))
    spoilt = np.asarray(gaps.any(axis=0))
    kept = np.flatnonzero(~spoilt)
    if len(kept) < len(spoilt):
        i = int(spoilt.argmax())
        j = int(gaps[:, i].argmax())
        if not request.drop_missing:
            shown = str(cells[j][i]).strip()
            found = "is empty" if shown in ("", "None") else f"is {quote(shown)}, a missing value"
            raise InputError(
                f"{place(i, j)} {found}; fill it in, or leave out such rows with --drop-missing "
                "(in Python: drop_missing=True)"
            )
        cells = [column[kept] for column in cells]
    columns = [
        read_column(column, request.floats, lambda i, j=j: place(int(kept[i]), j))  # type: ignore[misc]
        for j, column in enumerate(cells if len(kept) else ())
    ]
    return Batch(columns, len(spoilt) - len(kept), labels)


def _missing(cells: NDArray[Any]) -> NDArray[np.bool_]:
    if cells.dtype.kind == "f":
        return np.asarray(np.isnan(cells))
    if cells.dtype.kind in "OU":
        return np.array(list(map(is_missing, cells.tolist())), dtype=bool)
    return np.zeros(len(cells), dtype=bool)


def is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell[-1:].isdigit() and _MISSING.fullmatch(cell.strip()) is not None
    unequal = isinstance(cell, float | np.floating) and cell != cell
    return bool(cell is None or unequal or type(cell).__name__ == "NAType")
