"""Find the numbers in rows of cells: below any title and header, and beside any labels."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from exactweights.errors import InputError, listing, quote
from exactweights.exact.tables import Table, grid
from exactweights.formats.delimited import Row, is_number

MAX_CELLS = 50_000_000

_MISSING = re.compile(r"|[-.?]|#?n/?a|[-+]?(nan|inf|infinity)|null|none|#\S+[!?]", re.IGNORECASE)
_MONEY = re.compile(r"[$€£¥()]|\b(usd|eur|gbp|chf)\b|(?<=\d)-$|^'", re.IGNORECASE)
_UNNAMED = re.compile(r"|unnamed: 0|\.\.\.1", re.IGNORECASE)  # as pandas and R label an index
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)
_INDEX_NAMES = {"#", "id", "idx", "index", "no", "obs", "row", "fold", "period", "date", "time"}
_INDEX_NAMES |= {"timestamp", "year", "quarter", "month", "week", "day", "hour"}


@dataclass(frozen=True)
class Layout:
    table: Table  # the columns that hold numbers
    notes: list[str]


def arrange(rows: list[Row], header: bool | None, square: bool) -> Layout:
    """`header` says whether there is one, if the user knows; `square` expects a matrix."""
    rows = _without_blank_columns(rows)
    numeric = _numeric_columns(rows)
    if not numeric:
        raise InputError("no numbers were found; give a table such as CSV, or TOML or JSON")
    start, names = _find_header(rows, numeric, header, square)
    end = len(rows)
    while len(numeric) > 1 and len(rows[end - 1].cells) == 1 and _is_text(rows[end - 1].cells[0]):
        end -= 1
    titles = rows[: start - (names is not None)]
    notes = [
        f"Line {row.line} was skipped as a {kind}: {quote(' '.join(filter(None, row.cells)))}."
        for kind, skipped in (("title", titles), ("footnote", rows[end:]))
        for row in skipped
    ]
    body = rows[start:end]
    if not body:
        raise InputError("there are no rows below the header; add some, or give --no-header")
    if names and header is None and any(map(is_number, names)):
        notes.append(f"Line {rows[start - 1].line} was read as the header.")

    width = max(len(names or ()), *(len(row.cells) for row in body))
    if width * len(body) > MAX_CELLS:
        raise InputError(f"the table is past the limit of {MAX_CELLS:,} cells")
    cells = grid([[*row.cells, *[""] * (width - len(row.cells))] for row in body])
    columns = names and (*(" ".join(n.split()) for n in names), *[""] * (width - len(names)))
    lines, positions = tuple(row.line for row in body), tuple(range(1, width + 1))
    table = Table(
        "the matrix" if square else "the table", cells, columns or None, None, lines, positions
    )
    if 0 not in numeric or _first_column_is_labels(table, square):
        numeric = [j for j in numeric if j]
        table = replace(table, rows=tuple(cells[:, 0]))
    if not square:
        _refuse_totals(table, numeric)
    aside = [_title(table, j) for j in range(square, width) if j not in numeric]
    if aside:
        notes.append(f"Columns set aside as labels or text: {listing(aside)}.")
    return Layout(table.take(columns=numeric), notes)


def _is_text(cell: str) -> bool:
    """Whether the cell is neither a number, however dressed, nor the mark of a missing one."""
    return not (
        is_number(cell) or _MISSING.fullmatch(cell) or is_number(_MONEY.sub("", cell).strip())
    )


def _at(row: Row, j: int) -> str:
    return row.cells[j] if j < len(row.cells) else ""


def _without_blank_columns(rows: list[Row]) -> list[Row]:
    margin = min((next(j for j, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [Row(row.line, row.cells[margin:]) for row in rows] if margin else rows


def _numeric_columns(rows: list[Row]) -> list[int]:
    """Columns that end in a number or are half numbers. A stray word in one is reported later."""
    columns: dict[int, list[str]] = {}
    for row in rows:
        for j, cell in enumerate(row.cells):
            if cell:
                columns.setdefault(j, []).append(cell)

    def holds_numbers(cells: list[str]) -> bool:
        sample = cells[1 :: len(cells) // 50 + 1]
        return not _is_text(cells[-1]) or 2 * sum(map(_is_text, sample)) <= len(sample) > 0

    return sorted(j for j, cells in columns.items() if holds_numbers(cells))


def _find_header(
    rows: list[Row], numeric: list[int], header: bool | None, square: bool
) -> tuple[int, list[str] | None]:
    """The index of the first row of numbers, and the header above it."""
    needed = [j for j in numeric if j] or numeric  # the corner may be blank
    indexed = 0 not in numeric or _counts([row.cells[0] for row in rows[1:]])
    found = None
    for k, row in enumerate(rows):
        filled = [cell for cell in row.cells if cell]
        worded = any(map(_is_text, filled)) and not any(map(is_number, filled))
        if worded and all(_at(row, j) for j in needed):
            found = k + 1, row.cells
        elif worded and indexed and len(filled) == len(row.cells) == numeric[-1] == len(needed) > 1:
            found = k + 1, ["", *row.cells]  # R leaves out the corner
        elif not _is_text(filled[0]) or all(_at(row, j) for j in needed):
            break
    if found and header is not False:
        return found

    start = next(
        (k for k, row in enumerate(rows) if not all(map(_is_text, filter(None, row.cells)))), 0
    )
    first = rows[start]
    if header is None and start and len(list(filter(None, rows[start - 1].cells))) > 1:
        above = rows[start - 1]
        gap = next(j for j in needed if not _at(above, j))
        raise InputError(
            f"line {above.line} looks like a header, but has no name for column {gap + 1}, which "
            f"line {next(r.line for r in rows[start:] if _at(r, gap))} fills; add the name or "
            "remove the extra cell, or give --no-header"
        )
    if header is None:
        header = _is_numbered_header(first, rows[start + 1 :], numeric, square)
    return (start + 1, first.cells) if header else (start, None)


def _is_numbered_header(row: Row, below: list[Row], numeric: list[int], square: bool) -> bool:
    """Whether a first row that holds numbers is a header, such as Year,1,2,3 or pandas' 0,1,2."""
    cells = [_at(row, j) for j in numeric]
    numbers = [cell for cell in cells if is_number(cell)]
    if not below or not all(map(str.isdigit, numbers)) or len(set(numbers)) < len(numbers):
        return False
    firsts = [other.cells[0] for other in below]
    if not row.cells[0] and all(firsts):
        return 0 not in numeric or _counts(firsts) or firsts == row.cells[1:]
    if 0 in numeric and _is_text(row.cells[0]):
        return True
    if len(numbers) < max(len(cells), 2):
        return False
    counting = _counts(numbers) and numbers[0] in ("0", "1")
    if square:
        return len(below) == len(cells) and (counting or firsts == numbers)
    others = [_at(other, j) for other in below[:50] for j in numeric]
    wholes = sum(cell.lstrip("-").isdigit() for cell in others)
    if (counting and (numbers[0] == "0" or wholes < len(others))) or (not wholes and below[1:]):
        raise InputError(
            f"line {row.line} ({listing(numbers, 4)}) could be a header or the first observation; "
            "say which with --header or --no-header"
        )
    return False


def _counts(cells: list[str]) -> bool:
    """Whether the cells are whole numbers that go up by one."""
    wholes = all(cell.isdecimal() and len(cell) < 20 for cell in cells)
    return wholes and all(int(b) - int(a) == 1 for a, b in pairwise(cells))


def _first_column_is_labels(table: Table, square: bool) -> bool:
    """Whether a first column of numbers only labels the rows."""
    height, width = table.cells.shape
    if table.columns is None or width == 1:
        return False
    firsts = table.cells[:, 0].tolist()
    repeats_header = square and firsts == list(table.columns[1:])
    numbers_rows = square and width == height + 1 and table.columns[0].casefold() in _INDEX_NAMES
    return bool(_UNNAMED.fullmatch(table.columns[0])) or repeats_header or numbers_rows


def _refuse_totals(table: Table, numeric: list[int]) -> None:
    """A row of totals would pass for an observation."""
    for j in set(range(table.cells.shape[1])) - set(numeric):
        label = table.cells[-1, j]
        if _TOTAL.fullmatch(label):
            raise InputError(
                f"{table.place(len(table.cells) - 1, j)} is {quote(label)}, so that row looks "
                "like a summary and not an observation; delete the row, or relabel it"
            )


def _title(table: Table, j: int) -> str:
    assert table.positions is not None
    return (
        quote(table.columns[j])
        if table.columns and table.columns[j]
        else f"column {table.positions[j]}"
    )


def refuse_index_columns(table: Table) -> None:
    """A column of years or row numbers must not become a member unless it is asked for."""
    for j in range(table.cells.shape[1]):
        cells = table.cells[:, j].tolist()
        named = table.columns and table.columns[j].casefold().rstrip(".") in _INDEX_NAMES
        if named or (len(cells) >= 8 and _counts(cells)):
            raise InputError(
                f"{_title(table, j)} looks like an index and not a member; name the members with "
                "--columns a,b,c (with that one, if it is a member)"
            )
