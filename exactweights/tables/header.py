"""Tell a table's header from its titles and its first row of numbers, or refuse to guess."""

import re
from collections import Counter
from itertools import pairwise, takewhile

import numpy as np

from exactweights.errors import InputError, listing
from exactweights.tables.cells import holds_numbers, is_number, is_text
from exactweights.tables.dataset import rough
from exactweights.tables.delimited import Row
from exactweights.tables.labels import counts, named_as_index, pattern_of, skeleton

_INTRODUCES = re.compile(r"[:=]$| = |^>+ ")  # as a title or a prompt does


def find_header(rows: list[Row], given: bool | None, square: bool) -> tuple[int, bool]:
    """How many of the rows, none blank, are titles; and whether a header follows them."""
    data = [row for row in rows if not row.comment and not all(map(is_text, row.filled))]
    columns: dict[int, list[str]] = {}
    for row in data:
        for j, cell in enumerate(row.cells):
            columns.setdefault(j, []).extend([cell] if cell else [])
    numeric = sorted(j for j, cells in columns.items() if cells and holds_numbers(cells))
    if not numeric:
        raise InputError("no numbers were found; give a table such as CSV, or TOML or JSON")
    needed = [j for j in numeric if j] or numeric  # the corner may be blank

    def may_precede_the_body(row: Row) -> bool:
        if row.comment or _is_worded(row, needed):
            return True
        return is_text(row.filled[0]) and not (all(map(row.at, needed)) and _fits(row, width))

    widths = Counter(len(row.cells) for row in data)
    width = max(widths, key=lambda w: (widths[w], w))
    top = [] if given is False else list(takewhile(may_precede_the_body, rows))
    worded = [row for row in top if _is_worded(row, needed) and len(row.filled) >= len(needed)]
    pattern = pattern_of(row.cells[0] for row in data[:50])
    worded = [row for row in worded if skeleton(row.cells[0]) != pattern]  # labelled as data are
    worded = [row for row in worded if row.reach > 1 or width == 1]  # one cell is a title
    worded = [row for row in worded if not row.comment] or worded
    for upper, lower in pairwise(worded):
        distinct = len(set(upper.filled)) == len(upper.filled)  # or it only groups the columns
        rivals = _fits(upper, len(lower.cells)) and distinct and not upper.comment
        if given is None and rivals and lower.line == upper.line + 1:
            raise InputError(
                f"lines {upper.line} and {lower.line} could each be the header; correct or delete "
                f"one of them, or give --header to take line {worded[-1].line}"
            )
    if worded and (not worded[-1].comment or worded[-1].reach <= width):
        return rows.index(worded[-1]), True

    start = rows.index(data[0])
    above = rows[start - 1] if start and given is not False else None
    if above and len(above.filled) > 1 and not above.comment and _is_worded(above, [0]):
        return start - 1, True  # too short, which is refused with the line that shows it
    return start, _is_header(data[0], data[1:], numeric, square) if given is None else given


def _is_worded(row: Row, needed: list[int]) -> bool:
    """Whether it could name columns."""
    names = any(is_text(row.at(j)) for j in needed) or all(map(is_text, row.filled))
    return (
        names
        and not any(map(is_number, row.filled))
        and not _INTRODUCES.search(" ".join(row.filled))
    )


def _fits(row: Row, width: int) -> bool:
    return row.reach <= width <= len(row.cells) + 1


def _is_header(row: Row, below: list[Row], numeric: list[int], square: bool) -> bool:
    """Whether a first row that holds numbers is a header, such as Year,1,2,3 or pandas' 0,1,2."""
    cells, corner = [row.at(j) for j in numeric], row.cells[0]
    numbers, firsts = list(filter(is_number, cells)), [other.cells[0] for other in below]
    if not below or len(set(numbers)) < len(numbers):
        return False
    # A symmetric matrix also repeats its first row down its first column, so labels must count.
    ordered = sorted(firsts, key=lambda x: x.zfill(9))
    repeated = sorted(firsts) == sorted(row.cells[1 : row.reach])
    numbered = repeated and _numbering(ordered)
    if square and repeated and not (corner or numbered) and 0 in numeric:
        raise InputError(
            f"the cell at line {row.line}, column 1 is empty; fill it in, or give --header if that "
            "row and column hold the members' names"
        )
    if not corner and all(firsts):
        return 0 not in numeric or numbered or (counts(firsts) and not square) or _numbering(firsts)
    if named_as_index(corner) and corner not in firsts:
        return True
    if square and is_text(corner) and 0 in numeric:
        return repeated and not re.search(r"\d", corner)
    if square:
        return len(below) == len(row.filled) > 1 and _numbering(row.filled)  # a row too many
    word_above_dates = not re.search(r"\d", corner) and all(re.search(r"\d", x) for x in firsts)
    others = [[other.at(j) for j in numeric] for other in below[:50]]
    if (
        any(map(is_text, cells))
        or (0 not in numeric and word_above_dates)
        or _are_names(cells, others)
    ):
        raise InputError(
            f"line {row.line} ({listing(row.filled, 4)}) could be a header or the first "
            "observation; say which with --header or --no-header"
        )
    return False


def _are_names(cells: list[str], below: list[list[str]]) -> bool:
    """Whether numbers look like counts, years or tickers, beside the values below them."""
    if len(cells) < 2:
        return False
    if all(map(str.isdecimal, cells)):
        others = [cell for row in below for cell in row]
        wholes = sum(cell.lstrip("-").isdecimal() for cell in others)
        years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells)
        if counts(cells) and (cells[0] == "0" or years or wholes < len(others)):
            return True
        if len(below) > 1 and 4 * wholes <= len(others):
            return True
    first, *rest = np.array([[rough(x.replace(",", ".")) for x in row] for row in (cells, *below)])
    low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
    with np.errstate(all="ignore"):
        room = (3 if len(below) > 3 else 30) * (np.fmax.reduce(high - low) or np.abs(high).max())
        return bool(((first < low - room) | (first > high + room)).all())


def _numbering(cells: list[str]) -> bool:
    return counts(cells) and cells[0] in ("0", "1")
