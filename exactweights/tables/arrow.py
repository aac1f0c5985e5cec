"""The quick way through a long table: Arrow reads a run of plain rows as decimal integers.

Whatever is not plain is left to the careful reader, which also words any error.
"""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from exactweights.exact.columns import Column, Slices
from exactweights.exact.doubles import Mask
from exactweights.exact.numbers import FULL_DIGITS, read_number
from exactweights.tables.cells import MISSING
from exactweights.tables.dataset import Batch, Request, numeric_codes
from exactweights.tables.labels import like
from exactweights.tables.layout import BLANK_ROWS, Layout

DIGITS = 38  # of a decimal128
_SCIENTIFIC = r"^[-+]?[0-9.]+[eE][-+]?(?P<size>[0-9]{1,3})$"


def read(
    text: str, separator: str, comma: bool, layout: Layout, request: Request, places: Sequence[int]
) -> Batch | None:
    """`comma` says if that is the decimal mark. Each column needs at least its `places`."""
    if ("#" in text or "%" in text) and re.search(r'^[ "]*[#%] ', text, re.MULTILINE):
        return None
    if separator == " " and ("  " in text or "\n " in f"\n{text}" or " \n" in text):
        return None
    try:
        cells = _cells(text, separator, layout)
        if cells is None:
            return None
        blank = reduce(pc.and_, (pc.equal(c, "") for c in cells)) if _has_blank(cells[0]) else None
        if blanks := blank is not None and pc.any(blank).as_py():
            if layout.options.every_row:
                return None
            cells = [column.filter(pc.invert(blank)) for column in cells]
        for j, pattern in () if request.all_rows else layout.patterns:
            usual = rf"{like(pattern)}|{MISSING}".replace("a-z", r"\pL")
            if j not in request.numbers and not pc.all(_matches(cells[j], usual)).as_py():
                return None
        chosen, complete = [cells[j] for j in request.numbers], np.ones(len(cells[0]), dtype=bool)
        if comma:
            if any(b"." in column.buffers()[2].to_pybytes() for column in chosen):
                return None  # a point may group thousands
            chosen = [pc.replace_substring(column, ",", ".") for column in chosen]
        if request.drop_missing or request.codes:
            complete = ~np.logical_or.reduce([_gaps(column, request.codes) for column in chosen])
            chosen = [column.filter(complete) for column in chosen]
        if not complete.any() or not (request.drop_missing or complete.all()):
            return None
        columns = _columns(chosen, places)
    except pa.ArrowInvalid:
        return None
    texts = [cells[j].to_pylist() for j in request.texts]
    return Batch(columns, complete, texts, [BLANK_ROWS] * blanks)


def _cells(text: str, separator: str, layout: Layout) -> list[pa.Array] | None:
    """The columns that are used, as text. None unless the rows fit the layout."""
    content, names = text.encode(), [str(j) for j in range(layout.width)]
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(use_threads=False, column_names=names, block_size=len(content) + 1),
        csv.ParseOptions(delimiter=separator),
        csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    )
    if '"' in text and len(table) < len(list(filter(None, text.split("\n")))):
        return None  # a quote that runs over lines may have been left open
    cells = [column.chunk(0) for column in table.columns]  # the block is the whole text
    if " " in text and separator != " ":
        cells = list(map(pc.ascii_trim_whitespace, cells))
    outside = (cells[j] for j in {*range(layout.width)} - {*layout.used})
    if not len(table) or any(pc.max(pc.binary_length(x)).as_py() for x in outside):
        return None
    return [cells[j] for j in layout.used]


def _has_blank(column: pa.Array) -> bool:
    return bool(pc.min(pc.binary_length(column)).as_py() == 0)


def _matches(column: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(column, f"^(?:{pattern})$", ignore_case=True)


def _gaps(column: pa.Array, codes: Sequence[str]) -> Mask:
    gaps = np.array(
        pc.or_(_matches(column, MISSING), pc.is_in(column, pa.array(codes, pa.string())))
    )
    if values := numeric_codes(codes):
        gaps |= np.isin(pc.if_else(gaps, "nan", column).cast(pa.float64()), values)
    return np.asarray(gaps)


def _columns(chosen: list[pa.Array], places: Sequence[int]) -> list[Column]:
    """Those with the same places are read as one, since every call has to wait for its turn."""
    found, rows = dict[int, Column](), len(chosen[0])
    for least in set(places):
        group = [j for j, count in enumerate(places) if count == least]
        joined = _column(pa.concat_arrays([chosen[j] for j in group]), least)
        found |= {j: joined[k * rows : (k + 1) * rows] for k, j in enumerate(group)}
    return [found[j] for j in range(len(chosen))]


def _column(cells: pa.Array, places: int) -> Column:
    """Raises `ArrowInvalid` unless each cell is a plain decimal that Arrow reads whole."""
    content = cells.buffers()[2].to_pybytes()
    before = longest = pc.max(pc.binary_length(cells)).as_py()  # digits before the point, at most
    if exponents := b"e" in content or b"E" in content:
        written = cells.filter(pc.match_substring(cells, "e", ignore_case=True))
        parsed = pc.extract_regex(written, _SCIENTIFIC)
        # Arrow is lax about how an exponent is spelled, and misreads a shift past its precision.
        if parsed.null_count or longest + pc.max(parsed.field(0).cast(pa.int64())).as_py() > DIGITS:
            raise pa.ArrowInvalid("an exponent is malformed or large")
    elif longest < FULL_DIGITS and (short := _through_doubles(cells, places)):
        return short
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


def _through_doubles(cells: pa.Array, places: int) -> Column | None:
    """Doubles parse faster. No two decimals of up to 15 digits have the same nearest double, so a
    multiple of 10**-places that is so short, and has the cell's double, is the cell's value."""
    values = np.frombuffer(cells.cast(pa.float64()).buffers()[1], float, len(cells))
    scale = float(10 ** min(places, 22))  # the last power of ten that a double holds
    whole = np.rint(values * scale)
    if places > 22 or not (np.abs(whole).max() < 1e15 and (whole / scale == values).all()):
        return None
    return Column(Slices.of([(whole.astype(np.int64), 0)], 0), 10**places)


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
