"""Tell a table's header from its titles and its first row of numbers, or refuse to guess."""

import re
from itertools import pairwise

from exactweights.errors import InputError, listing
from exactweights.tables.delimited import Row, is_number, is_text
from exactweights.tables.indexes import INDEX_NAMES, counts, named_as_index


def find_header(
    rows: list[Row], numeric: list[int], header: bool | None, square: bool
) -> tuple[int, list[str] | None]:
    """The index of the first row of numbers, and the names above it."""
    needed = [j for j in numeric if j] or numeric  # the corner may be blank
    worded = _worded_headers(rows, numeric, needed, square) if header is not False else []
    for (k, _), (after, _) in pairwise(worded):
        upper, lower = rows[k], rows[after]
        if header is None and lower.line == upper.line + 1 and not upper.comment:
            raise InputError(
                f"lines {upper.line} and {lower.line} could each be the header; correct or delete "
                f"one of them, or give --header to take line {rows[worded[-1][0]].line}"
            )
    if worded:
        return worded[-1][0] + 1, worded[-1][1]

    start = next((k for k, row in enumerate(rows) if not all(map(is_text, row.filled))), 0)
    if header is None:
        if start and len(rows[start - 1].filled) > 1 and not rows[start - 1].comment:
            _refuse_short_header(rows[start - 1], rows[start:], needed)
        header = _is_header(rows[start], rows[start + 1 :], numeric, square)
    return (start + 1, rows[start].cells) if header else (start, None)


def _worded_headers(
    rows: list[Row], numeric: list[int], needed: list[int], square: bool
) -> list[tuple[int, list[str]]]:
    """The rows above the numbers that have a word for every column of them."""
    labelled = 0 not in numeric or counts([row.cells[0] for row in rows[1:]])
    # A stray number beside a table of observations must not pass for its last column.
    labelled &= square or 2 * sum(bool(row.at(needed[-1])) for row in rows) > len(rows)
    found = []
    for k, row in enumerate(rows):
        words = any(map(is_text, row.filled)) and not any(map(is_number, row.filled))
        full = all(map(row.at, needed))
        # R writes no corner above its row labels, so its header is one cell short.
        cornerless = labelled and len(needed) > 1 and needed == list(range(1, len(row.filled) + 1))
        if words and (full or (cornerless and not named_as_index(row.cells[0]))):
            found.append((k, row.cells if full else ["", *row.cells]))
        elif (full and not row.comment) or not is_text(row.filled[0]):
            break
    return found


def _refuse_short_header(row: Row, below: list[Row], needed: list[int]) -> None:
    for j in needed:
        for other in below:
            if other.at(j) and not row.at(j):
                raise InputError(
                    f"line {row.line} looks like a header, but has no name for column {j + 1}, "
                    f"which line {other.line} fills; add the name or remove the extra cell, or "
                    "give --no-header"
                )


def _is_header(row: Row, below: list[Row], numeric: list[int], square: bool) -> bool:
    """Whether a first row that holds numbers is a header, such as Year,1,2,3 or pandas' 0,1,2."""
    cells, corner = [row.at(j) for j in numeric], row.cells[0]
    numbers, firsts = list(filter(is_number, cells)), [other.cells[0] for other in below]
    if not below or len(set(numbers)) < len(numbers):
        return False
    # A symmetric matrix also repeats its first row down its first column, so labels must count.
    numbered = sorted(firsts) == sorted(row.cells[1:]) and _numbering(
        sorted(firsts, key=lambda x: x.zfill(9))
    )
    if not corner and all(firsts):
        return 0 not in numeric or numbered or (counts(firsts) and not square) or _numbering(firsts)
    if corner.casefold() in INDEX_NAMES and corner not in firsts:
        return True
    if square:
        if is_text(corner) and 0 in numeric:
            return numbered and not re.search(r"\d", corner)
        one_row_too_many = len(below) == len(cells) > 1
        return one_row_too_many and _numbering(cells)
    if _is_unlike(row, below[:50], numeric):
        raise InputError(
            f"line {row.line} ({listing(row.filled, 4)}) could be a header or the first "
            "observation; say which with --header or --no-header"
        )
    return False


def _is_unlike(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Whether the first row of a table of observations stands out from the rest."""
    cells = [row.at(j) for j in numeric]
    others = [other.at(j) for other in below for j in numeric]
    if any(map(is_text, cells)):
        return True
    if 0 not in numeric and not re.search(r"\d", row.cells[0]):  # a word above dates
        return all(re.search(r"\d", other.cells[0]) for other in below) or _are_names(cells, others)
    return _are_names(cells, others)


def _are_names(cells: list[str], others: list[str]) -> bool:
    """Whether whole numbers look like counts, years or tickers beside the values below them."""
    if len(cells) < 2 or not all(map(str.isdecimal, cells)):
        return False
    wholes = [cell.lstrip("-") for cell in others if cell.lstrip("-").isdecimal()]
    if counts(cells) and (cells[0] == "0" or len(wholes) < len(others)):
        return True
    mostly_decimals = len(others) > len(cells) and 4 * len(wholes) <= len(others)
    far_larger = min(map(len, cells)) > max(map(len, wholes), default=1) + 1
    return mostly_decimals or far_larger


def _numbering(cells: list[str]) -> bool:
    return counts(cells) and cells[0] in ("0", "1")
