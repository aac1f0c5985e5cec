"""The members' means, from a small table or from a list typed as an option."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from exactweights.ensemble.members import Members
from exactweights.errors import InputError, listing, quote
from exactweights.exact.matrix import Vector
from exactweights.exact.numbers import looks_numeric
from exactweights.storage import files
from exactweights.tables import labels, readers
from exactweights.tables.cells import (
    DecimalMark,
    is_missing,
    is_number,
    is_text,
    with_decimal_points,
)
from exactweights.tables.layout import ReadOptions
from exactweights.tables.table import Labels, Table, counting, default_names, grid, locate

_MEAN = re.compile("means?", re.IGNORECASE)


def read(given: str, members: Members, decimal: DecimalMark | None) -> Vector:
    """The column or row that is headed "mean", or else the only one. Names in it must match."""
    if not given or (looks_numeric(given.split(",")[0]) and not os.path.exists(given)):
        return members.vector(given.split(","), "--means")[0].entries()
    with files.on_disk(Path(given)) as path:
        cells, separator = _cells(path, len(members), decimal)
        names = members.names
        found = [*_lists(cells.T.tolist(), names), *_lists(cells.tolist(), names)]
        if any(map(_MEAN.fullmatch, cells.flat)):
            found = [(heading, values) for heading, values in found if _MEAN.fullmatch(heading)]
        lists = {tuple(values) for _, values in found}
        if len(lists) != 1:
            raise InputError(
                f"{'several lists' if lists else 'no list'} of means for {listing(names)} can be "
                "made out; give one row or column, beside those names or in their order, and name "
                "it mean"
            )
        table = Table("means", grid([[x] for x in lists.pop()]), rows=names, is_vector=True)
        for name, (value,) in zip(names, table.cells, strict=True):
            if is_missing(value):
                raise InputError(f"the mean of {quote(name)} is missing; fill it in")
        table, _ = with_decimal_points(table, decimal, None, separator == ";")
        return table.read("decimal")[0].entries()


def _cells(path: Path, size: int, decimal: DecimalMark | None) -> tuple[NDArray[Any], str]:
    """Those below any titles, with each heading above its column; and the separator."""
    rows, separator = readers.rows_of(path, ReadOptions(decimal=decimal))
    headers = [row for row in rows if row.comment and all(map(is_text, row.filled))][-1:]
    rows = [row for row in rows if row.filled and (not row.comment or row in headers)]
    body = [row for row in rows if any(map(is_number, row.cells))]
    lines, width = [row.cells for row in rows], max((len(row.cells) for row in body), default=0)
    if uneven := [row for row in body if len(row.cells) < width]:
        raise InputError(f"line {uneven[0].line} has fewer cells than the others; fill it up")
    if body and (top := rows.index(body[0])) and len(lines[top - 1]) == width - 1:
        if separator == "," and all(re.fullmatch(r"-?\d+,\d+%?", ",".join(x.cells)) for x in body):
            lines = [[",".join(line)] for line in lines]  # one column, with decimal commas
        elif width > 2 or _MEAN.fullmatch(lines[top - 1][0]):
            lines[top - 1] = ["", *lines[top - 1]]  # R writes no corner
    if lines[:1] == [["", "0"]] or (lines[:1] == [["0"]] and len(lines) == size + 1):
        lines[0] = [*lines[0][:-1], "mean"]  # how pandas heads a series
    return grid(lines, ""), separator


def _lists(lines: list[list[str]], names: Labels) -> Iterator[tuple[str, list[str]]]:
    """The heading and the values of each column, or of each row, that could hold the means."""
    folded, size = {name.casefold() for name in names}, len(names)
    key = next((line for line in lines if folded <= {x.casefold() for x in line}), None)
    if key:
        places = locate(names, key, "the names of the means")
    else:
        across = list(zip(*lines, strict=True))
        places = [i for i, cells in enumerate(across) if _holds_values(cells)]
        if len(places) != size or any(_names_others(line, places, names) for line in lines):
            return
    for k, line in enumerate(lines):
        heading, values = line[min(places) - 1] if min(places) else None, [line[i] for i in places]
        headed = heading is not None and (
            labels.UNNAMED.fullmatch(heading) or labels.named_as_index(heading)
        )
        index = k == 0 and lines[1:] and (headed or tuple(values) == counting(size))
        # One whose numbers are missing or spoilt still counts, so that no other takes its place.
        spoilt = heading and all(is_missing(x) or x[0].isdigit() for x in values)
        if line is not key and not index and (spoilt or any(map(is_number, values))):
            yield heading or "", values


def _holds_values(cells: tuple[str, ...]) -> bool:
    filled = list(filter(None, cells))
    return any(map(is_number, filled)) or (bool(filled) and not is_text(filled[-1]))


def _names_others(line: list[str], places: list[int], names: Labels) -> bool:
    """Whether the line labels the values, though not with all the members' names."""
    if names in (default_names(len(names)), counting(len(names))):
        return any(line[i] in names for i in places) and not names[0].isdigit()
    return any(is_text(line[i]) or (line[i] in names and len(line[i]) > 1) for i in places)
