"""Arrays, lists and data frames as rows of observations, without a copy of the whole."""

import datetime
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactweights.errors import InputError, listing, quote
from exactweights.exact.batches import Batch, Data, Request, is_missing, read_batch
from exactweights.exact.numbers import looks_numeric
from exactweights.exact.tables import Table, as_column, as_table, grid, is_frame

HEAD = 50  # rows that show what a column holds
BATCH_CELLS = 2**18
UNNAMED = re.compile(r"|unnamed: 0|\.\.\.1|__index_level_\d+__", re.IGNORECASE)  # an index's label


@dataclass(frozen=True, eq=False)
class Series:
    """A column of an array, or of pandas, Polars or Arrow."""

    label: str | None
    values: Any
    place: Callable[[Any], str]  # of a cell, from its row's number or label

    def cells(self, start: int, stop: int) -> NDArray[Any]:
        part = getattr(self.values, "iloc", self.values)[start:stop]
        if isinstance(part, np.ma.MaskedArray) and part.count() < len(part):
            return grid([part.tolist()]).ravel()
        cells = np.ascontiguousarray(part)
        # To mark a gap, these libraries turn integers into doubles, which may round them.
        stored = part.dtype if hasattr(part, "dtype") else part.type
        if cells.dtype.kind == "f" and "int" in str(stored).lower():
            return grid(
                [part.to_pylist() if hasattr(part, "to_pylist") else part.to_list()]
            ).ravel()
        return cells


def of_frame(name: str, labels: Sequence[Any], columns: Sequence[Any]) -> list[Series]:
    def series(label: str, values: Any) -> Series:
        return Series(label, values, lambda row: f"{name}[{row}, {quote(label)}]")

    return [series(str(label), values) for label, values in zip(labels, columns, strict=True)]


def columns_of(data: Any, name: str) -> list[Series]:
    if is_frame(data):
        columns = [values for _, values in data.items()] if hasattr(data, "iloc") else list(data)
        found = of_frame(name, data.columns, columns)
    elif isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
        found = of_frame(name, data.dtype.names, [data[label] for label in data.dtype.names])
    else:
        plain = isinstance(data, np.ndarray) and data.ndim == 2 and not isinstance(data, np.matrix)
        table = Table(name, data) if plain else as_table(data, name)
        found = [
            Series(
                table.columns[j] if table.columns else None,
                table.cells[:, j],
                lambda row, j=j: table.place(row, j),  # type: ignore[misc]
            )
            for j in range(table.cells.shape[1])
        ]
    if not found:
        raise InputError(f"{name} is empty; give at least one row and one column")
    return found


def vector_of(data: Any, name: str, beside: Any, rows: int, owner: str) -> Series:
    """One more column, with a value for each row of the table `beside`."""
    flat = len(getattr(data, "shape", ())) == 1
    values = data if flat else as_column(data, name).cells[:, 0]
    if len(values) != rows:
        raise InputError(
            f"{name} has {len(values)} entries, but {owner} has {rows} rows; give one for each "
            "row, with the members in columns"
        )
    ours, theirs = index_of(beside), list(data) if isinstance(data, Mapping) else index_of(data)
    differ = ours is not None and theirs is not None and not np.array_equal(ours, theirs)
    if differ and list(map(str, ours)) != list(map(str, theirs)):
        raise InputError(
            f"{owner} and {name} have different row labels; align them, or pass {name} as a plain "
            "list to pair the rows by position"
        )
    return Series(None, values, lambda row: f"{name}[{row}]")


def index_of(data: Any) -> Any:
    return data.index if hasattr(data, "iloc") else None


def holds_numbers(series: Series) -> bool:
    """A column without a name always does. A stray word among numbers is reported later."""
    if series.label is None:
        return True
    cells = series.cells(0, HEAD)
    if UNNAMED.fullmatch(series.label) or cells.dtype.kind in "bMmS":
        return False
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(_is_text, present)) <= len(present)


def _is_text(cell: Any) -> bool:
    if isinstance(cell, str):
        return not looks_numeric(re.sub(r"[,$€£ ()]", "", cell))
    return isinstance(cell, bool | datetime.date | datetime.time | datetime.timedelta)


def aside_notes(titles: Sequence[str]) -> list[str]:
    return [f"Columns set aside as labels or text: {listing(list(titles))}."] if titles else []


def data_of(
    name: str,
    parts: Callable[[], Iterator[Sequence[Series]]],
    rows: int,
    index: Any = None,
    also_aside: Sequence[str] = (),
) -> Data:
    """From consecutive parts of one table of so many rows. `index` holds any labels of the rows."""
    first = next(parts())
    numeric = [j for j, s in enumerate(first) if holds_numbers(s) and s.label not in also_aside]
    aside = [j for j in range(len(first)) if j not in numeric]
    if not numeric:
        raise InputError(f"{name} has no column of numbers")
    labels = tuple(first[j].label or "" for j in numeric)
    head = grid([list(first[j].cells(0, HEAD)) for j in numeric]).T

    def read(request: Request) -> Iterator[Batch]:
        step, before = max(256, BATCH_CELLS // len(request.columns)), 0
        for part in parts():
            chosen = [part[numeric[j]] for j in request.columns]
            for start in range(0, len(chosen[0].values), step):

                def place(i: int, j: int, top: int = before + start, at: Any = chosen) -> str:
                    return str(
                        at[j].place(top + i if index is None else quote(str(index[top + i])))
                    )

                cells = [series.cells(start, start + step) for series in chosen]
                named = request.labels and aside
                names = list(map(str, part[aside[0]].cells(start, start + step))) if named else None
                done = (before + start + len(cells[0])) / rows
                yield replace(read_batch(cells, request, place, names), done=done)
            before += len(chosen[0].values)

    table = Table(name, head, labels if first[0].label is not None else None)
    notes = aside_notes([quote(first[j].label) for j in aside])
    return Data(table, read, notes, first[aside[0]].label if aside else None)
