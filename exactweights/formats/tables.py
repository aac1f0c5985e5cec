"""Any table file, as a matrix or as rows of observations."""

from pathlib import Path

from exactweights.errors import InputError
from exactweights.exact.batches import Data
from exactweights.exact.tables import Table, as_square
from exactweights.formats import containers, delimited, files, layout, text_table
from exactweights.formats.delimited import Mark


def _container(path: Path, sheet: str | None) -> containers.Container | None:
    kind = containers.kind_of(path)
    if sheet is not None and kind != "spreadsheet":
        raise InputError("--sheet is for spreadsheets, and this is none; leave it out")
    return kind


def matrix(
    path: Path, header: bool | None, decimal: Mark | None, sheet: str | None
) -> tuple[Table, list[str]]:
    """The square table, and any notes on it."""
    table, notes = _whole(path, header, decimal, sheet, square=True)
    return as_square(table, table.name), notes


def small(path: Path, decimal: Mark | None) -> Table:
    """The numbers of a short list or table."""
    return _whole(path, None, decimal, None, square=False)[0]


def _whole(
    path: Path, header: bool | None, decimal: Mark | None, sheet: str | None, square: bool
) -> tuple[Table, list[str]]:
    kind = _container(path, sheet)
    if kind is None:
        rows, separator = delimited.split(files.read_text(path), decimal)
    elif kind == "spreadsheet":
        rows, separator = containers.sheet_rows(path, sheet), ","
    else:
        return containers.matrix_of(path, kind), []
    found = layout.arrange(rows, header, square)
    return delimited.with_decimal_points(found.table, separator, decimal)[0], found.notes


def observations(path: Path, header: bool | None, decimal: Mark | None, sheet: str | None) -> Data:
    kind = _container(path, sheet)
    if kind is None:
        return text_table.data_of(path, header, decimal)
    if kind == "spreadsheet":
        found = layout.arrange(containers.sheet_rows(path, sheet), header, square=False)
        return text_table.from_rows(found, ",", decimal)[0]
    return containers.data_of(path, kind)
