"""Arrays, lists and data frames as rows of observations, without a copy of the whole."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Number
from typing import Any

import numpy as np
from flint import fmpq, fmpz
from numpy.typing import NDArray

from exactweights.errors import InputError, listing, quote
from exactweights.exact.numbers import looks_numeric
from exactweights.tables.arrays import Table, as_column, as_table, grid, is_frame
from exactweights.tables.batches import Batch, Data, Request, is_missing, read_batch
from exactweights.tables.indexes import refuse_summary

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
        """An array of numbers if that changes none of them, and otherwise of objects."""
        part = getattr(self.values, "iloc", self.values)[start:stop]
        if isinstance(part, np.ndarray):
            if part.ndim > 1 or np.ma.is_masked(part):
                return _objects(None if x is np.ma.masked else x for x in part)
            return np.ascontiguousarray(part)
        stored = part.dtype if hasattr(part, "dtype") else part.type
        kind = str(getattr(getattr(stored, "categories", stored), "dtype", stored)).lower()
        if re.match(r"(sparse\[)?(float32|float\b)", kind):
            values = part.to_numpy(na_value=np.nan) if hasattr(part, "iloc") else part
            return np.asarray(values).astype(np.float32)
        if re.fullmatch(r"u?int(8|16|32|64)|float(16|64)|halffloat|double", kind):
            cells = np.ascontiguousarray(part)
            # To mark a gap, these libraries turn integers into doubles, which may round them.
            if cells.dtype.kind != "f" or "int" not in kind:
                return cells
        return _objects(part.to_pylist() if hasattr(part, "to_pylist") else part.to_list())


def _objects(values: Iterable[Any]) -> NDArray[Any]:
    return grid([list(values)]).ravel()


def is_dask(data: Any) -> bool:
    return hasattr(type(data), "__dask_graph__")


def _in_memory(data: Any, name: str) -> None:
    if is_dask(data):
        raise InputError(f"{name} is a Dask collection, which is not taken here; compute it first")


def of_frame(name: str, labels: Sequence[Any], columns: Sequence[Any]) -> list[Series]:
    def series(label: str, values: Any) -> Series:
        return Series(label, values, lambda row: f"{name}[{row}, {quote(label)}]")

    return [series(str(label), values) for label, values in zip(labels, columns, strict=True)]


def columns_of(data: Any, name: str) -> list[Series]:
    _in_memory(data, name)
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
    _in_memory(data, name)
    flat = (isinstance(data, np.ndarray) or hasattr(data, "to_list")) and len(data.shape) == 1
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
    numeric = (
        isinstance(cell, Number | fmpq | fmpz)
        or hasattr(cell, "_mpf_")
        or hasattr(cell, "free_symbols")
    )
    return isinstance(cell, bool) or not numeric


def aside_notes(titles: Sequence[str]) -> list[str]:
    return [f"Columns set aside as labels or text: {listing(list(titles))}."] if titles else []


def data_in(name: str, series: Sequence[Series], index: Any = None) -> Data:
    """From whole columns."""
    return data_of(name, lambda: iter([series]), len(series[0].values), index)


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
    aside.sort(
        key=lambda j: first[j].label not in also_aside
    )  # a stored index labels the rows best
    if not numeric:
        raise InputError(f"{name} has no column of numbers")
    labels = tuple(first[j].label or "" for j in numeric)
    head = grid([list(first[j].cells(0, HEAD)) for j in numeric]).T

    def read(request: Request) -> Iterator[Batch]:
        step, before = max(256, BATCH_CELLS // len(request.columns)), 0
        for part in parts():
            chosen = [part[numeric[j]] for j in request.columns]
            ends = (part[j].cells(max(len(part[j].values) - HEAD, 0), rows) for j in aside)
            for label in chain(*ends, () if index is None else index[-HEAD:]):
                refuse_summary(label, lambda: f"a label near the end of {name}")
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
