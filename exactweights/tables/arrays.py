"""Lists, arrays, SymPy matrices and data frames, as tables, columns and square matrices."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactweights.errors import InputError, quote
from exactweights.exact.numbers import is_formula
from exactweights.tables.cells import is_blank, is_null
from exactweights.tables.table import Labels, Table, counting, default_names, grid, locate


def is_collection(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return (isinstance(value, Iterable) and not isinstance(value, str | bytes)) or (
        isinstance(value, Table) or (hasattr(value, "tolist") and hasattr(value, "rows"))
    )


def is_dask(data: Any) -> bool:
    return hasattr(type(data), "__dask_graph__")


def named_columns(data: Any) -> list[tuple[str, Any]]:
    """Those of a frame, an Arrow table or an array with fields. Anything else has none."""
    if isinstance(data, np.ndarray):
        return [(name, data[name]) for name in data.dtype.names or () if data.ndim == 1]
    if hasattr(type(data), "column_names"):
        return list(zip(data.column_names, data.columns, strict=True))
    if not (hasattr(type(data), "columns") and hasattr(data, "__iter__")):
        return []
    pairs = data.items() if hasattr(data, "iloc") else zip(data.columns, data, strict=True)
    return [(str(name), column) for name, column in pairs]


def cells_of(column: Any, start: int = 0, stop: int | None = None) -> NDArray[Any]:
    """Part of a column: an array of numbers if that changes none of them, or else of objects."""
    part = getattr(column, "iloc", column)[start:stop]
    if isinstance(part, np.ndarray):
        if part.ndim > 1 or np.ma.is_masked(part):
            return grid([[None if x is np.ma.masked else x for x in part]]).ravel()
        return np.ascontiguousarray(part, part.dtype.newbyteorder("="))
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
    return grid([part.to_pylist() if hasattr(part, "to_pylist") else part.to_list()]).ravel()


def as_table(data: Any, name: str) -> Table:
    """A table of at least one cell. Short rows are filled with blanks."""
    if isinstance(data, Table):
        table = data
    elif type(data) is np.ndarray and data.ndim == 2:
        table = Table(name, data)
    elif columns := named_columns(data):
        # Column by column: a whole frame would be cast to one type, and lose digits.
        cells = grid([_with_blanks(cells_of(column)) for _, column in columns]).T
        table = Table(name, cells, tuple(label for label, _ in columns), _index(data))
    else:
        rows = _items(data, name, "a matrix: give a list of rows, such as [[1, 0], [0, 4]]")
        headers = set(map(_index, rows)) - {None}
        if len(headers) > 1:
            raise InputError(f"the rows of {name} have different labels; give a data frame")
        rows = [_items(row, f"{name}[{i}]", "a row: give a list") for i, row in enumerate(rows)]
        table = Table(name, grid(rows), next(iter(headers), None))
    if table.cells.size == 0:
        raise InputError(f"{table.name} is empty; give at least one row and one column")
    return table


def _with_blanks(cells: NDArray[Any]) -> list[Any]:
    whole = cells.dtype.kind == "f" and not np.isnan(cells).any()
    return list(cells) if whole else [None if is_null(x) else x for x in cells]


def _items(data: Any, name: str, wanted: str) -> list[Any]:
    if isinstance(data, Mapping | Set) or not is_collection(data):
        raise InputError(f"{name} is {quote(data)}, not {wanted}")
    if hasattr(data, "rows") and hasattr(data, "tolist"):  # SymPy and mpmath matrices
        return list(data.tolist())
    if hasattr(data, "to_list"):  # a series
        return list(cells_of(data))
    return list(np.asarray(data) if isinstance(data, np.matrix) else data)


def _index(data: Any) -> Labels | None:
    return tuple(map(str, data.index)) if hasattr(data, "iloc") else None


def as_column(data: Any, name: str) -> Table:
    """A vector, from a flat list, a single row or column, a series or a mapping."""
    if isinstance(data, Table):
        return data
    labels: Labels | None
    if isinstance(data, Mapping):
        items, labels = list(data.values()), tuple(map(str, data))
    elif named_columns(data):
        table = as_table(data, name)
        items, labels = table.cells.tolist(), table.rows if len(table.cells) > 1 else table.columns
    else:
        items, labels = _items(data, name, "a list of numbers"), _index(data)
    if items and all(map(is_collection, items)):
        cells = as_table(items, name).cells
        if 1 not in cells.shape:
            raise InputError(f"{name} is {len(cells)} x {cells.shape[1]}; give one row or column")
        items = cells.ravel().tolist()
    return Table(name, grid([[item] for item in items]), rows=labels, is_vector=True)


def as_square(data: Any, name: str) -> Table:
    """A square table with its rows in the order of its columns, and a triangle mirrored."""
    table = as_table(data, name)
    size, width = table.cells.shape
    if size != width:
        lines = f" (lines {table.lines[0]} to {table.lines[-1]})" if table.lines else ""
        raise InputError(
            f"{table.name} must be square, but it has {size} rows{lines} and {width} columns "
            "of numbers. If the rows are observations, say so with --as residuals, --as samples "
            "or --actual COLUMN (in Python: from_residuals, from_samples or from_predictions)"
        )
    rows, columns = table.rows, table.columns
    if rows and rows != columns:
        unnamed = counting(size), counting(size, 1), default_names(size)
        if columns and (set(rows) == set(columns) or not (rows in unnamed or columns in unnamed)):
            table = table.take(rows=_matched(columns, rows, f"the rows of {table.name}"))
        elif columns in (None, counting(size)) and rows != counting(size, 1):
            table = replace(table, columns=rows)
    return _mirrored(table) if table.cells.dtype.kind in "OU" and size > 1 else table


def _matched(columns: Labels, rows: Labels, where: str) -> list[int]:
    """R's read.csv puts a point for each odd character of a column's name, but not of a row's."""
    as_in_r = [re.sub(r"^(?=[\W\d_])", "X", re.sub(r"\W", ".", row)) for row in rows]
    return locate(columns, as_in_r if set(as_in_r) == set(columns) else rows, where)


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


def holds_formulas(data: Any, depth: int = 3) -> bool:
    """Whether any entry of a matrix, vector or frame is a SymPy formula."""
    if "sympy" not in sys.modules or is_dask(data) or isinstance(data, Set):
        return False
    if not depth or not is_collection(data):
        return is_formula(data)
    data = data.cells if isinstance(data, Table) else data
    if str(getattr(data, "dtype", "object")).lower() != "object":
        return False
    items: Sequence[Any] = [column for _, column in named_columns(data)]
    items = items or _items(data.values() if isinstance(data, Mapping) else data, "it", "a list")
    return any(holds_formulas(x, depth - 1) for x in items if type(x) not in (int, float, str))
