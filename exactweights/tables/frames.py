"""Arrays, lists and data frames as rows of observations, without a copy of the whole."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from exactweights.errors import InputError, quote
from exactweights.tables import labels
from exactweights.tables.arrays import as_column, as_table, cells_of, is_dask, named_columns
from exactweights.tables.cells import holds_numbers
from exactweights.tables.dataset import Batch, Dataset, Request, aside_notes, read_batch
from exactweights.tables.table import Table, grid

HEAD = 50  # rows that show what a column holds
BATCH_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class Series:
    """A column of an array, or of pandas, Polars or Arrow."""

    owner: str
    key: str | int | None  # its name, or its position; None if it stands alone
    values: Any

    def place(self, row: Any) -> str:
        return f"{self.owner}[{row}{'' if self.key is None else f', {quote(self.key)}'}]"

    def is_numeric(self) -> bool:
        if not isinstance(self.key, str):
            return True
        cells = cells_of(self.values, 0, HEAD)
        numbers = cells.dtype.kind in "iuf" or holds_numbers(list(cells))
        return numbers and not labels.UNNAMED.fullmatch(self.key)


def columns_of(data: Any, name: str) -> list[Series]:
    _require_in_memory(data, name)
    if found := named_columns(data):
        return [Series(name, label, values) for label, values in found]
    plain = isinstance(data, np.ndarray) and data.ndim == 2 and not isinstance(data, np.matrix)
    table = as_table(Table(name, data) if plain else data, name)
    return [
        Series(name, table.columns[j] if table.columns else j, column)
        for j, column in enumerate(table.cells.T)
    ]


def column_beside(given: Any, name: str, data: Any, first: Series) -> Series:
    """One more column, with a value for each row of the data, whose first column is `first`."""
    _require_in_memory(given, name)
    flat = (isinstance(given, np.ndarray) or hasattr(given, "to_list")) and len(given.shape) == 1
    values = given if flat else as_column(given, name).cells[:, 0]
    if len(values) != len(first.values):
        raise InputError(
            f"{name} has {len(values)} entries, but {first.owner} has {len(first.values)} rows; "
            "give one for each row, with the members in columns"
        )
    ours, theirs = index_of(data), list(given) if isinstance(given, Mapping) else index_of(given)
    differ = ours is not None and theirs is not None and not np.array_equal(ours, theirs)
    if differ and list(map(str, ours)) != list(map(str, theirs)):
        raise InputError(
            f"{first.owner} and {name} have different row labels; align them, or pass {name} as a "
            "plain list to pair the rows by position"
        )
    return Series(name, None, values)


def _require_in_memory(data: Any, name: str) -> None:
    if is_dask(data):
        raise InputError(f"{name} is a Dask collection, which is not taken here; compute it first")


def index_of(data: Any) -> Any:
    return data.index if hasattr(data, "iloc") else None


def dataset_of(
    parts: Callable[[], Iterator[Sequence[Series]]],
    rows: int,
    index: Any = None,
    indexes: Sequence[str] = (),
) -> Dataset:
    """From consecutive parts of one table, up to so many rows.

    `index` holds any labels of the rows, and `indexes` names columns that are known to be such.
    """
    first = next(parts())
    numeric = [j for j, s in enumerate(first) if s.key not in indexes and s.is_numeric()]
    if not numeric:
        raise InputError(f"{first[0].owner} has no column of numbers")
    names = tuple(s.key if isinstance(s.key, str) else "" for s in first)
    cells = grid([list(cells_of(s.values, 0, min(rows, HEAD))) for s in first]).T
    head = Table(first[0].owner, cells, names if isinstance(first[0].key, str) else None)
    aside = sorted({*range(len(first))} - {*numeric})

    def place(chosen: list[Series], top: int, i: int, j: int) -> str:
        return chosen[j].place(top + i if index is None else quote(str(index[top + i])))

    def read(request: Request) -> Iterator[Batch]:
        step, before = max(256, BATCH_CELLS // len(request.numbers)), 0
        for part in parts():
            length = max(min(len(part[0].values), rows - before), 0)
            if length and before + length == rows and not request.all_rows:
                _check_last_labels(head, part, length, aside, index)
            chosen, copied = ([part[j] for j in js] for js in (request.numbers, request.texts))
            for start in range(0, length, step):
                stop = min(start + step, length)
                numbers, texts = (
                    [cells_of(s.values, start, stop) for s in x] for x in (chosen, copied)
                )
                batch = read_batch(numbers, request, partial(place, chosen, before + start), texts)
                yield replace(batch, done=(before + stop) / rows)
            before += length

    return Dataset(replace(head, notes=aside_notes(head, aside)), numeric, read)


def _check_last_labels(
    head: Table, part: Sequence[Series], length: int, aside: list[int], index: Any
) -> None:
    start = max(length - HEAD, 0)
    ends = [(head.cells[:, j], cells_of(part[j].values, start, length)) for j in aside[:1]]
    for first, last in ends + ([] if index is None else [(index[:HEAD], index[start:])]):
        if pattern := labels.pattern_of(first):
            labels.refuse_unlike(
                pattern, last, lambda _: f"a label near the end of {head.name}", True
            )
