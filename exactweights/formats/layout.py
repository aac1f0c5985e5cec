"""Find the numbers in rows of cells: below any title and header, and beside any labels."""

import re
from dataclasses import dataclass, replace

from exactweights.errors import InputError, listing, quote
from exactweights.exact.tables import Table, grid
from exactweights.formats.delimited import Row, is_number, is_text
from exactweights.formats.header import INDEX_NAMES, counts, find_header

MAX_CELLS = 50_000_000

_UNNAMED = re.compile(r"|unnamed: 0|\.\.\.1", re.IGNORECASE)  # as pandas and R label an index
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|avg|sd|std|stdev)[.:]?", re.IGNORECASE
)
_DATE = re.compile(r"(19|20)\d\d(/\d\d?|[01]\d([0-3]\d)?)|\d\d?/(19|20)\d\d")  # also numbers


@dataclass(frozen=True)
class Layout:
    table: Table  # the columns that hold numbers
    notes: list[str]


def arrange(rows: list[Row], header: bool | None, square: bool) -> Layout:
    """`header` says whether there is one, if the user knows; `square` expects a matrix."""
    rows = _without_margin(rows)
    numeric = _numeric_columns(rows)
    if not numeric:
        raise InputError("no numbers were found; give a table such as CSV, or TOML or JSON")
    start, names = find_header(rows, numeric, header, square)
    end = len(rows)
    while len(numeric) > 1 and len(rows[end - 1].cells) == 1 and is_text(rows[end - 1].cells[0]):
        end -= 1
    titles = rows[: start - (names is not None)]
    notes = [
        f"Line {row.line} was skipped as a {kind}: {quote(' '.join(row.filled))}."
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
    # A named column with nothing in it is a member whose values are missing.
    numeric = sorted(
        {*numeric, *(j for j, name in enumerate(names or ()) if name and not any(cells[:, j]))}
    )
    if 0 not in numeric or _first_column_is_labels(table, square):
        numeric = [j for j in numeric if j]
        table = replace(table, rows=tuple(cells[:, 0]))
    if not square:
        _refuse_summaries(table, numeric)
    first = 1 if square else 0  # a matrix's row labels need no mention
    aside = [_title(table, j) for j in range(first, width) if j not in numeric and any(cells[:, j])]
    if aside:
        notes.append(f"Columns set aside as labels or text: {listing(aside)}.")
    return Layout(table.take(columns=numeric), notes)


def _without_margin(rows: list[Row]) -> list[Row]:
    margin = min((next(j for j, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [replace(row, cells=row.cells[margin:]) for row in rows] if margin else rows


def _numeric_columns(rows: list[Row]) -> list[int]:
    """Columns that end in a number or are half numbers. A stray word in one is reported later."""
    columns: dict[int, list[str]] = {}
    for row in rows:
        for j, cell in enumerate(row.cells):
            if cell and not row.comment:
                columns.setdefault(j, []).append(cell)

    def holds_numbers(cells: list[str]) -> bool:
        sample = cells[1 :: len(cells) // 50 + 1]
        return not is_text(cells[-1]) or 2 * sum(map(is_text, sample)) <= len(sample) > 0

    return sorted(j for j, cells in columns.items() if holds_numbers(cells))


def _first_column_is_labels(table: Table, square: bool) -> bool:
    """Whether a first column of numbers only labels the rows."""
    height, width = table.cells.shape
    if table.columns is None or width == 1:
        return False
    firsts = table.cells[:, 0].tolist()
    repeats_header = square and sorted(firsts) == sorted(table.columns[1:])
    numbers_rows = square and width == height + 1 and table.columns[0].casefold() in INDEX_NAMES
    return bool(_UNNAMED.fullmatch(table.columns[0])) or repeats_header or numbers_rows


def _refuse_summaries(table: Table, numeric: list[int]) -> None:
    """A row of totals would pass for an observation."""
    for j in sorted(set(range(table.cells.shape[1])) - set(numeric)):
        for i, label in enumerate(table.cells[:, j].tolist()):
            if _SUMMARY.fullmatch(label):
                raise InputError(
                    f"{table.place(i, j)} is {quote(label)}, so that row looks like a summary and "
                    "not an observation; delete the row, or relabel it"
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
        named = table.columns and table.columns[j].casefold().rstrip(".") in INDEX_NAMES
        years = len(cells) >= 3 and re.fullmatch(r"(19|20)\d\d", cells[0])
        if (
            named
            or all(map(_DATE.fullmatch, cells))
            or ((years or len(cells) >= 8) and counts(cells))
        ):
            raise InputError(
                f"{_title(table, j)} looks like an index and not a member; name the members with "
                "--columns a,b,c (with that one, if it is a member)"
            )
