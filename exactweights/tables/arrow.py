"""The quick way through a long table: Arrow reads a run of plain rows as decimal integers.

Whatever is not plain is left to the careful reader, which also words any error.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from exactweights.exact.columns import Column, Slices
from exactweights.exact.numbers import FULL_DIGITS, read_number
from exactweights.tables.batches import MISSING, Batch, Request
from exactweights.tables.indexes import SUMMARY
from exactweights.tables.layout import Shape

DIGITS = 38  # of a decimal128
_SCIENTIFIC = r"^[-+]?[0-9.]+[eE][-+]?(?P<size>[0-9]{1,3})$"


def read(
    text: str, separator: str, comma: bool, shape: Shape, request: Request, places: Sequence[int]
) -> Batch | None:
    """`comma` says if that is the decimal mark. Each column needs at least its `places`."""
    if ("#" in text or "%" in text) and re.search(r'^[ "]*[#%] ', text, re.MULTILINE):
        return None
    if separator == " " and ("  " in text or "\n " in f"\n{text}"):
        return None
    try:
        cells = _cells(text, separator, shape)
        if cells is None:
            return None
        chosen, dropped = [cells[shape.numeric[j]] for j in request.columns], 0
        if request.drop_missing:
            blank = np.logical_and.reduce([np.asarray(pc.equal(column, "")) for column in cells])
            gaps = np.logical_or.reduce([_missing(column) for column in chosen])
            chosen = [column.filter(~gaps) for column in chosen]
            dropped = int((gaps & ~blank).sum())
        if not len(chosen[0]):
            return None
        columns = [_column(x, comma, least) for x, least in zip(chosen, places, strict=True)]
    except pa.ArrowInvalid:
        return None
    wanted = request.labels and 0 not in shape.numeric
    return Batch(columns, dropped, cells[0].to_pylist() if wanted else None)


def _cells(text: str, separator: str, shape: Shape) -> list[pa.Array] | None:
    """The columns, as text. None unless they are just those of the shape, with no row of totals."""
    content, end = text.encode(), shape.margin + shape.width
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(
            use_threads=False, autogenerate_column_names=True, block_size=len(content) + 1
        ),
        csv.ParseOptions(delimiter=separator),
        csv.ConvertOptions(
            check_utf8=False,
            null_values=[""],
            column_types={f"f{j}": pa.string() for j in range(shape.margin, end)},
        ),
    )
    outside = table.columns[: shape.margin] + table.columns[end:]
    if table.num_columns < end or any(column.null_count < len(column) for column in outside):
        return None
    if '"' in text and len(table) < len(list(filter(None, text.split("\n")))):
        return None  # a quote that runs over lines may have been left open
    cells = [column.combine_chunks() for column in table.columns[shape.margin : end]]
    if " " in text and separator != " ":
        cells = list(map(pc.ascii_trim_whitespace, cells))
    words = (column for j, column in enumerate(cells) if j not in shape.numeric)
    return None if any(_matches(column, rf"\pZ*{SUMMARY}\pZ*").any() for column in words) else cells


def _matches(column: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(column, f"^(?:{pattern})$", ignore_case=True))


def _missing(column: pa.Array) -> np.ndarray:
    return _matches(column, MISSING)


def _column(cells: pa.Array, comma: bool, places: int) -> Column:
    """Raises `ArrowInvalid` unless each cell is a plain decimal that Arrow reads whole."""
    content = cells.buffers()[2].to_pybytes()
    if comma:
        if b"." in content:
            raise pa.ArrowInvalid("a point may group thousands")
        cells = pc.replace_substring(cells, ",", ".")
    before = longest = pc.max(pc.binary_length(cells)).as_py()  # digits before the point, at most
    if exponents := b"e" in content or b"E" in content:
        written = cells.filter(pc.match_substring(cells, "e", ignore_case=True))
        parsed = pc.extract_regex(written, _SCIENTIFIC)
        # Arrow is lax about how an exponent is spelled, and misreads a shift past its precision.
        if parsed.null_count or longest + pc.max(parsed.field(0).cast(pa.int64())).as_py() > DIGITS:
            raise pa.ArrowInvalid("an exponent is malformed or large")
    if exponents or longest > DIGITS // 3:
        # Arrow may miss an overflow. The floats only bound the size, so that there can be none.
        peak = pc.max(pc.abs(cells.cast(pa.float64()))).as_py()
        before = len(f"{min(peak, 1e40):.0f}") + 1
    while longest <= DIGITS and before + places <= DIGITS:
        try:
            whole = cells.cast(pa.decimal128(DIGITS, places))
        except pa.ArrowInvalid as error:
            if "data loss" not in str(error):
                raise
            places += 1
        else:
            return Column(_slices(whole), 10**places, _noise(cells, longest))
    raise pa.ArrowInvalid("the numbers are too long")


def _slices(whole: pa.Array) -> Slices:
    low, high = np.frombuffer(whole.buffers()[1], "<i8", 2 * len(whole)).reshape(-1, 2).T
    return Slices.of([(low, 0)] if (high == low >> 63).all() else [(low, 0), (high, 64)], 64)


def _noise(cells: pa.Array, longest: int) -> float:
    """The first long cell usually settles it."""
    if longest <= FULL_DIGITS:
        return 0.0
    long = cells.filter(
        pc.greater_equal(pc.binary_length(pc.ascii_trim(cells, "+-0.")), FULL_DIGITS)
    )
    return next(filter(None, (read_number(cell.as_py())[2] for cell in long)), 0.0)
