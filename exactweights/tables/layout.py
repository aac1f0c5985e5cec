"""Find the numbers in rows of cells: below any title and header, and beside any labels."""

from dataclasses import dataclass, replace
from functools import partial

from exactweights.errors import InputError, quote
from exactweights.tables.arrays import Labels, Table, grid
from exactweights.tables.delimited import Row, is_number, is_text
from exactweights.tables.frames import UNNAMED, aside_notes
from exactweights.tables.header import find_header
from exactweights.tables.indexes import INDEX_NAMES, refuse_summary

MAX_CELLS = 50_000_000


@dataclass(frozen=True)
class Shape:
    """Which columns hold what. It is settled by a table's first rows, and holds for the rest."""

    square: bool
    margin: int  # blank columns on the left
    width: int
    names: Labels | None
    numeric: list[int]

    def body(self, rows: list[Row], ends: bool) -> tuple[list[Row], list[str]]:
        """Later rows without their margin or what is no data, and notes on that."""
        rows, notes = _without_asides(rows, self.numeric, self.margin, ends)
        for row in rows:
            if any(row.cells[: self.margin]) or len(row.cells) > self.margin + self.width:
                raise InputError(
                    f"line {row.line} has a cell outside the columns of the rows above; remove it"
                )
        return _without_margin(rows, self.margin), notes

    def cells(self, body: list[Row]) -> Table:
        if self.width * len(body) > MAX_CELLS:
            raise InputError(f"the table is past the limit of {MAX_CELLS:,} cells")
        cells = grid([[*row.cells, *[""] * (self.width - len(row.cells))] for row in body])
        lines, positions = tuple(row.line for row in body), tuple(range(1, self.width + 1))
        name = "the matrix" if self.square else "the table"
        return Table(name, cells, self.names, None, lines, positions)

    def numbers(self, table: Table) -> Table:
        """The columns that hold numbers, of a table of all the cells."""
        if not self.square:
            _refuse_summaries(table, self.numeric)
        labels = None if 0 in self.numeric else tuple(table.cells[:, 0])
        return replace(table, rows=labels).take(columns=self.numeric)


@dataclass(frozen=True)
class Layout:
    shape: Shape
    table: Table
    notes: list[str]


def arrange(rows: list[Row], header: bool | None, square: bool, ends: bool = True) -> Layout:
    """`header` says whether there is one, if the user knows. `square` expects a matrix, and `ends`
    says that no more rows follow."""
    margin = min((next(j for j, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    rows = _without_margin(rows, margin)
    numeric = _numeric_columns(rows)
    if not numeric:
        raise InputError("no numbers were found; give a table such as CSV, or TOML or JSON")
    start, names = find_header(rows, numeric, header, square)
    body, footnotes = _without_asides(rows[start:], numeric, 0, ends)
    notes = _skipped("title", rows[: start - (names is not None)]) + footnotes
    if not body:
        raise InputError("there are no rows below the header; add some, or give --no-header")
    if names and header is None and any(map(is_number, names)):
        notes.append(f"Line {rows[start - 1].line} was read as the header.")

    width = max(len(names or ()), *(len(row.cells) for row in body))
    labels = names and (*(" ".join(n.split()) for n in names), *[""] * (width - len(names)))
    shape = Shape(square, margin, width, labels or None, numeric)
    whole = shape.cells(body)
    filled = [any(column) for column in whole.cells.T]
    # A named column with nothing in it is a member whose values are missing.
    numeric = sorted(
        {*numeric, *(j for j, name in enumerate(names or ()) if name and not filled[j])}
    )
    if _first_column_is_labels(whole, square):
        numeric = [j for j in numeric if j]
    first = 1 if square else 0  # a matrix's row labels need no mention
    aside = [whole.title(j) for j in sorted({*range(first, width)} - {*numeric}) if filled[j]]
    shape = replace(shape, numeric=numeric)
    return Layout(shape, shape.numbers(whole), notes + aside_notes(aside))


def _without_margin(rows: list[Row], margin: int) -> list[Row]:
    return [replace(row, cells=row.cells[margin:]) for row in rows] if margin else rows


def _without_asides(
    rows: list[Row], numeric: list[int], margin: int, ends: bool
) -> tuple[list[Row], list[str]]:
    """The rows without comments or, if they end the file, footnotes; and notes on those."""

    def is_footnote(row: Row) -> bool:
        return len(row.cells) == margin + 1 and is_text(row.cells[-1])

    comments, rows = [row for row in rows if row.comment], [row for row in rows if not row.comment]
    end = len(rows)
    while ends and end and len(numeric) > 1 and is_footnote(rows[end - 1]):
        end -= 1
    notes = _skipped("comment", comments[:3]) + (["So were more comments."] if comments[3:] else [])
    return rows[:end], notes + _skipped("footnote", rows[end:])


def _skipped(kind: str, rows: list[Row]) -> list[str]:
    return [
        f"Line {row.line} was skipped as a {kind}: {quote(' '.join(row.filled))}." for row in rows
    ]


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
    return bool(UNNAMED.fullmatch(table.columns[0])) or repeats_header or numbers_rows


def _refuse_summaries(table: Table, numeric: list[int]) -> None:
    for j in sorted(set(range(table.cells.shape[1])) - set(numeric)):
        for i, label in enumerate(table.cells[:, j].tolist()):
            refuse_summary(label, partial(table.place, i, j))
