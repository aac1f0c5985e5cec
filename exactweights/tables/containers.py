"""Tables in binary files: spreadsheets, Parquet and NumPy arrays."""

import datetime
import fnmatch
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from exactweights.errors import InputError, listing, quote
from exactweights.storage import files
from exactweights.tables import frames
from exactweights.tables.arrays import Table, grid, locate
from exactweights.tables.batches import Data
from exactweights.tables.delimited import Double, Row
from exactweights.tables.layout import MAX_CELLS

Container = Literal["spreadsheet", "Parquet", "NumPy"]
_SIGNATURES: dict[bytes, Container] = {
    b"PK\x03\x04": "spreadsheet",
    b"\xd0\xcf\x11\xe0": "spreadsheet",
    b"PAR1": "Parquet",
    b"\x93NUM": "NumPy",
}


def kind_of(path: Path) -> Container | None:
    start = files.read_bytes(path, 5)
    return None if start[4:].isalnum() and start[:4] == b"PAR1" else _SIGNATURES.get(start[:4])


@contextmanager
def _reading(kind: Container) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own
        why = " ".join(str(error).split())[:200]
        raise InputError(
            f"this is not a {kind} file that can be read ({why}); save it again"
        ) from None


def sheet_rows(path: Path, sheet: str | None) -> list[Row]:
    """The rows that are not blank, of the one sheet that has any or of the one that is named."""
    from python_calamine import CalamineWorkbook

    with _reading("spreadsheet"), path.open("rb") as file:
        _check_extent(path)
        book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if sheet is not None:
            names = [names[locate([sheet], names, "the sheets")[0]]]
        every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        filled = [found for found in every if found.start is not None]
        if len(filled) > 1:
            choices = listing([quote(found.name) for found in filled])
            raise InputError(f"it has the sheets {choices}; pick one with --sheet")
        cells = filled[0].to_python(skip_empty_area=False) if filled else []
    rows = ((line, row) for line, row in enumerate(cells, 1) if row.count("") < len(row))
    spelled = (Row.of(line, list(map(_spelled, row))) for line, row in rows)
    return [row for row in spelled if row.cells]


def _check_extent(path: Path) -> None:
    """Calamine makes room for every cell up to the farthest, and aborts if there is none."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            with archive.open(name) as part:
                end = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', part.read(4096))
            columns = (
                sum(26**k * (c - ord("A") + 1) for k, c in enumerate(end[1][::-1])) if end else 0
            )
            if end and columns * int(end[2]) > MAX_CELLS:
                raise InputError(
                    f"a sheet reaches the cell {(end[1] + end[2]).decode()}, past the limit of "
                    f"{MAX_CELLS:,} cells; clear any stray cells, or save it as CSV"
                )


def _spelled(cell: Any) -> str:
    if isinstance(cell, float):
        return Double(repr(cell).removesuffix(".0"))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell).strip()


def data_of(path: Path, kind: Container) -> Data:
    with _reading(kind):
        if kind == "NumPy":
            return frames.data_in("the array", frames.columns_of(_array(path), "the array"))
        from pyarrow import parquet

        described = parquet.ParquetFile(path)
        from_pandas = described.schema_arrow.pandas_metadata or {}
        # A period is stored as a whole number.
        periods = [
            c["field_name"]
            for c in from_pandas.get("columns", [])
            if c["numpy_type"].startswith("period")
        ]
        labels = [*from_pandas.get("index_columns", []), *periods]

    def parts() -> Iterator[Sequence[frames.Series]]:
        with _reading(kind), parquet.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
            size = max(256, frames.BATCH_CELLS // len(file.schema_arrow))
            for part in file.iter_batches(size):
                yield frames.of_frame("the table", part.schema.names, part.columns)

    if not described.metadata.num_rows:
        raise InputError("the table has no rows; add some")
    return frames.data_of("the table", parts, described.metadata.num_rows, None, labels)


def _array(path: Path) -> Any:
    array = np.load(path, mmap_mode="r", allow_pickle=False)
    if array.ndim != (1 if array.dtype.names else 2):
        raise InputError(f"the array has the shape {array.shape}; save one with rows and columns")
    return array


def matrix_of(path: Path, kind: Container) -> Table:
    """All the cells, with the first column of text as the labels of the rows."""
    with _reading(kind):
        if kind == "NumPy" and not (array := _array(path)).dtype.names:
            return Table("the matrix", np.array(array))
        if kind == "NumPy":
            series = frames.columns_of(array, "the matrix")
        else:
            from pyarrow import parquet

            whole = parquet.read_table(path)
            series = frames.of_frame("the matrix", whole.schema.names, whole.columns)
    numeric = [s for s in series if frames.holds_numbers(s)]
    words = [s for s in series if s not in numeric]
    if not numeric:
        raise InputError("it has no column of numbers")
    size = len(series[0].values)
    cells = grid([[None if x != x else x for x in s.cells(0, size)] for s in numeric]).T
    table = Table("the matrix", cells, tuple(s.label or "" for s in numeric))
    return replace(table, rows=tuple(map(str, words[0].cells(0, size)))) if words else table
