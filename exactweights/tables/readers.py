"""Any table file, as rows of cells, a matrix or observations. Its content tells its kind."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from exactweights.errors import InputError
from exactweights.storage import files
from exactweights.tables import frames, text
from exactweights.tables.arrays import as_square, as_table
from exactweights.tables.cells import with_decimal_points
from exactweights.tables.dataset import Dataset, aside_notes
from exactweights.tables.delimited import Row
from exactweights.tables.layout import ReadOptions, arrange
from exactweights.tables.table import Table

FileKind = Literal["text", "spreadsheet", "Parquet", "NumPy"]
_SIGNATURES: dict[bytes, FileKind] = {
    b"PK\x03\x04": "spreadsheet",
    b"\xd0\xcf\x11\xe0": "spreadsheet",
    b"PAR1": "Parquet",
    b"\x93NUM": "NumPy",
}


def kind_of(path: Path, sheet: str | None = None) -> FileKind:
    start = files.read_bytes(path, 5)
    kind = "text" if start.isalnum() else _SIGNATURES.get(start[:4], "text")
    if sheet is not None and kind != "spreadsheet":
        raise InputError("--sheet is for spreadsheets, and this is none; leave it out")
    return kind


@contextmanager
def _reading(kind: FileKind) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own
        why = " ".join(str(error).split())[:200]
        raise InputError(
            f"this is not a {kind} file that can be read ({why}); save it again"
        ) from None


def rows_of(path: Path, options: ReadOptions) -> tuple[list[Row], str]:
    """Those of a text file or a spreadsheet, and the separator."""
    if kind_of(path, options.sheet) != "spreadsheet":
        return text.split(files.read_text(path), options.decimal)
    from exactweights.tables.workbook import sheet_rows

    with _reading("spreadsheet"):
        return sheet_rows(path, options.sheet), ","


def matrix(path: Path, options: ReadOptions) -> Table:
    """The square table. Its first column, if that holds no numbers, labels the rows."""
    kind = kind_of(path, options.sheet)
    if kind in ("text", "spreadsheet"):
        rows, separator = rows_of(path, options)
        layout, whole = arrange(rows, options, square=True)
        numbers = whole.take(columns=layout.numeric)
        table, _ = with_decimal_points(numbers, options.decimal, None, separator == ";")
        labels = None if 0 in layout.numeric else tuple(whole.cells[:, 0])
        return as_square(replace(table, rows=labels), table.name)
    with _reading(kind):
        if kind == "NumPy":
            stored = np.array(_array(path))
        else:
            from pyarrow import parquet

            stored = parquet.read_table(path)
    whole = as_table(stored, "the matrix")
    dataset = observations(path, options)
    labels = tuple(map(str, whole.cells[:, dataset.aside[0]])) if dataset.aside else None
    whole = replace(whole, rows=labels, notes=aside_notes(whole, dataset.aside[1:]))
    return as_square(whole.take(columns=dataset.numeric), whole.name)


def observations(path: Path, options: ReadOptions) -> Dataset:
    kind = kind_of(path, options.sheet)
    if kind == "text":
        return text.dataset_in(path, options)
    if kind == "spreadsheet":
        return text.dataset_of(*rows_of(path, options), options)
    with _reading(kind):
        if kind == "NumPy":
            series = frames.columns_of(_array(path), "the array")
            return frames.dataset_of(lambda: iter([series]), _kept(len(series[0].values), options))
        from pyarrow import parquet

        described = parquet.ParquetFile(path)
        pandas = described.schema_arrow.pandas_metadata or {}
        # A period is stored as a whole number.
        periods = [
            c["field_name"] for c in pandas.get("columns", []) if "period" in c["numpy_type"]
        ]

    def parts() -> Iterator[Sequence[frames.Series]]:
        with _reading(kind), parquet.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
            for part in file.iter_batches(max(256, frames.BATCH_CELLS // len(file.schema_arrow))):
                yield frames.columns_of(part, "the table")

    rows = _kept(described.metadata.num_rows, options)
    return frames.dataset_of(parts, rows, None, [*pandas.get("index_columns", []), *periods])


def _kept(rows: int, options: ReadOptions) -> int:
    if rows <= options.skip_footer:
        raise InputError("the table has no rows; add some")
    return rows - options.skip_footer


def _array(path: Path) -> np.ndarray:
    array: np.ndarray = np.load(path, mmap_mode="r", allow_pickle=False)
    if array.ndim != (1 if array.dtype.names else 2):
        raise InputError(f"the array has the shape {array.shape}; save one with rows and columns")
    return array
