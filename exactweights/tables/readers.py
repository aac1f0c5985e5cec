"""Any table file, as a matrix or as rows of observations."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from exactweights.errors import InputError
from exactweights.storage import files
from exactweights.tables import containers, delimited, layout, text_table
from exactweights.tables.arrays import Table, as_square, grid
from exactweights.tables.batches import Data
from exactweights.tables.delimited import DecimalMark, Row


def _container(path: Path, sheet: str | None) -> containers.Container | None:
    kind = containers.kind_of(path)
    if sheet is not None and kind != "spreadsheet":
        raise InputError("--sheet is for spreadsheets, and this is none; leave it out")
    return kind


def matrix(
    path: Path, header: bool | None, decimal: DecimalMark | None, sheet: str | None
) -> tuple[Table, list[str]]:
    """The square table, and any notes on it."""
    kind = _container(path, sheet)
    if kind in ("Parquet", "NumPy"):
        return as_square(containers.matrix_of(path, kind), "the matrix"), []
    rows, separator = _rows(path, kind, decimal, sheet)
    found = layout.arrange(rows, header, square=True)
    table, _ = delimited.with_decimal_points(found.table, separator, decimal)
    return as_square(table, table.name), found.notes


def texts(path: Path, decimal: DecimalMark | None) -> tuple[NDArray[Any], str]:
    """Every cell of a short text file or spreadsheet, and the separator."""
    rows, separator = _rows(path, _container(path, None), decimal, None)
    width = max((len(row.cells) for row in rows), default=0)
    return grid([list(map(row.at, range(width))) for row in rows]), separator


def _rows(
    path: Path, kind: containers.Container | None, decimal: DecimalMark | None, sheet: str | None
) -> tuple[list[Row], str]:
    if kind == "spreadsheet":
        return containers.sheet_rows(path, sheet), ","
    return delimited.split(files.read_text(path), decimal)


def observations(
    path: Path, header: bool | None, decimal: DecimalMark | None, sheet: str | None
) -> Data:
    kind = _container(path, sheet)
    if kind is None:
        return text_table.data_of(path, header, decimal)
    if kind == "spreadsheet":
        found = layout.arrange(containers.sheet_rows(path, sheet), header, square=False)
        return text_table.from_rows(found, ",", decimal)[0]
    return containers.data_of(path, kind)
