"""Lists, arrays, SymPy matrices and data frames in, as labelled tables and exact matrices."""

import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactweights.errors import InputError, listing, quote
from exactweights.exact.matrix import Matrix
from exactweights.exact.numbers import Floats, is_formula
from exactweights.exact.reading import read_cells

Labels = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    """A rectangle of numbers that are not yet read, with what is needed to point at one."""

    name: str
    cells: NDArray[Any]
    columns: Labels | None = None
    rows: Labels | None = None
    lines: tuple[int, ...] | None = None  # in a file: the line of each row,
    positions: tuple[int, ...] | None = None  # and the position of each column
    is_vector: bool = False
    given: NDArray[np.bool_] | None = None  # in a triangle: the cells that are not mirror images
    notes: tuple[str, ...] = ()  # on what was skipped in reading it

    def place(self, i: int, j: int) -> str:
        if self.given is not None and not self.given[i, j]:
            i, j = j, i
        if self.lines and self.positions:
            column = quote(self.columns[j]) if self.columns else self.positions[j]
            return f"the cell at line {self.lines[i]}, column {column}"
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


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_collection(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return (isinstance(value, Iterable) and not isinstance(value, str | bytes)) or (
        isinstance(value, Table) or (hasattr(value, "tolist") and hasattr(value, "rows"))
    )


def as_table(data: Any, name: str) -> Table:
    """A table of at least one cell. Short rows are filled with blanks."""
    if isinstance(data, Table):
        table = data
    elif type(data) is np.ndarray and data.ndim == 2:
        table = Table(name, data)
    elif is_frame(data):
        table = _from_frame(data, name)
    else:
        rows = _items(data, name, "a matrix: give a list of rows, such as [[1, 0], [0, 4]]")
        headers = {_labels(getattr(row, "index", None)) for row in rows} - {None}
        if len(headers) > 1:
            raise InputError(f"the rows of {name} have different labels; give a data frame")
        rows = [_items(row, f"{name}[{i}]", "a row: give a list") for i, row in enumerate(rows)]
        table = Table(name, grid(rows), next(iter(headers), None))
    if table.cells.size == 0:
        raise InputError(f"{table.name} is empty; give at least one row and one column")
    return table


def grid(rows: Sequence[Sequence[Any]]) -> NDArray[Any]:
    """The rows as an array, with no cell converted to another kind of number."""
    width = max(map(len, rows), default=0)
    cells = (cell for row in rows for cell in (*row, *[None] * (width - len(row))))
    flat = np.fromiter(cells, dtype=object)
    if set(map(type, flat)) <= {float, np.float64}:  # these can be read all at once
        flat = flat.astype(np.float64)
    return flat.reshape(len(rows), width)


def _items(data: Any, name: str, wanted: str) -> list[Any]:
    if isinstance(data, Mapping | Set) or not is_collection(data):
        raise InputError(f"{name} is {quote(data)}, not {wanted}")
    if hasattr(data, "rows") and hasattr(data, "tolist"):  # SymPy and mpmath matrices
        return list(data.tolist())
    if hasattr(data, "to_numpy"):  # a series yields its float32 entries as doubles
        return list(data.to_numpy())
    return list(np.asarray(data) if isinstance(data, np.matrix) else data)


def is_frame(data: Any) -> bool:
    return hasattr(type(data), "columns") and isinstance(data, Iterable)


def _from_frame(frame: Any, name: str) -> Table:
    # Column by column: a whole frame would be cast to one type, and lose digits.
    series = [s for _, s in frame.items()] if hasattr(frame, "iloc") else list(frame)
    columns = [_items(column, name, "a column") for column in series]
    cells = grid(columns).T
    missing = cells != cells if cells.dtype == np.float64 else np.zeros(cells.shape, dtype=bool)
    if missing.any():  # NaN is how a frame leaves a cell empty
        cells = cells.astype(object)
        cells[missing] = None
    return Table(name, cells, _labels(frame.columns), _labels(getattr(frame, "index", None)))


def _labels(index: Any) -> Labels | None:
    return None if index is None or callable(index) else tuple(map(str, index))


def counting(size: int) -> Labels:
    """The labels that pandas gives to what has none."""
    return tuple(map(str, range(size)))


def as_column(data: Any, name: str) -> Table:
    """A vector, from a flat list, a single row or column, a series or a mapping."""
    if isinstance(data, Table):
        return data
    labels: Labels | None
    if isinstance(data, Mapping):
        items, labels = list(data.values()), tuple(map(str, data))
    elif is_frame(data):
        table = _from_frame(data, name)
        items, labels = table.cells.tolist(), table.rows if len(table.cells) > 1 else table.columns
    else:
        items = _items(data, name, "a list of numbers")
        labels = _labels(getattr(data, "index", None))
    if items and all(map(is_collection, items)):
        cells = as_table(items, name).cells
        if 1 not in cells.shape:
            raise InputError(f"{name} is {len(cells)} x {cells.shape[1]}; give one row or column")
        items = cells.ravel().tolist()
    return Table(name, grid([[item] for item in items]), rows=labels, is_vector=True)


def as_square(data: Any, name: str) -> Table:
    """A square table with its rows in the order of its columns, and a triangle mirrored."""
    table = as_table(data, name)
    height, width = table.cells.shape
    if height != width:
        lines = f" (lines {table.lines[0]} to {table.lines[-1]})" if table.lines else ""
        raise InputError(
            f"{table.name} must be square, but it has {height} rows{lines} and {width} columns "
            "of numbers. If the rows are observations, say so with --as residuals, --as samples "
            "or --actual COLUMN (in Python: from_residuals, from_samples or from_predictions)"
        )
    rows, columns = table.rows or (), table.columns or ()
    if {label.casefold() for label in rows}.isdisjoint(label.casefold() for label in columns):
        if rows and columns in ((), counting(width)):
            table = replace(table, columns=rows)
    elif rows != columns and (rows != counting(height) or set(rows) == set(columns)):
        table = table.take(rows=locate(columns, rows, f"the rows of {table.name}"))
    return _mirrored(table) if table.cells.dtype.kind in "OU" and height > 1 else table


def _mirrored(table: Table) -> Table:
    cells, size = table.cells, len(table.cells)
    rows = cells.tolist()
    if all(is_blank(cell) for i, row in enumerate(rows) for cell in row[i + 1 :]):
        given = np.tri(size, dtype=bool)
    elif all(is_blank(cell) for i, row in enumerate(rows) for cell in row[:i]):
        given = np.tri(size, dtype=bool).T
    elif size > 2 and all(
        is_blank(c) == (i + j >= size) for i, r in enumerate(rows) for j, c in enumerate(r)
    ):
        # An upper triangle, pushed to the left. With two rows that is just one missing cell.
        cells = grid([[None] * i + row[: size - i] for i, row in enumerate(rows)])
        given = np.tri(size, dtype=bool).T
    else:
        return table
    return replace(table, cells=np.where(given, cells, cells.T), given=given)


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
            choices = listing([quote(label) for label in labels])
            raise InputError(f"{quote(label)} is not among {where}, which are {choices}")
        if len(matches) > 1 or matches[0] in found:
            raise InputError(f"{quote(label)} appears twice for {where}; use each name once")
        found[matches[0]] = None
    return list(found)


def holds_formulas(data: Any) -> bool:
    """Whether any entry of a matrix, vector or frame is a SymPy formula."""
    return "sympy" in sys.modules and _holds_formulas(data, depth=3)


def _holds_formulas(data: Any, depth: int) -> bool:
    kinds = np.atleast_1d(getattr(data, "dtypes", getattr(data, "dtype", "object")))
    if hasattr(type(data), "__dask_graph__") or "object" not in str(set(kinds)).lower() + "".join(
        map(str, kinds)
    ):
        return False
    if not depth or not is_collection(data):
        return is_formula(data)
    if isinstance(data, Table):
        data = data.cells
    elif is_frame(data):
        data = [s for _, s in data.items()] if hasattr(data, "iloc") else list(data)
    items = list(data.values()) if isinstance(data, Mapping) else _items(data, "", "")
    plain = {int, float, str}
    return any(_holds_formulas(x, depth - 1) for x in items if type(x) not in plain)
