"""From rows of cells to a table: below any titles and header, and above any footnotes.

Every row has the header's width, and whatever is skipped is named in a note.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from exactweights.errors import InputError, quote
from exactweights.tables import labels
from exactweights.tables.cells import DecimalMark, holds_numbers, is_number, is_text
from exactweights.tables.dataset import aside_notes
from exactweights.tables.delimited import Row
from exactweights.tables.header import find_header
from exactweights.tables.table import Labels, Table, grid

BLANK_ROWS = "Blank rows were skipped."
LONGEST_FOOTER = 50  # rows


@dataclass(frozen=True)
class ReadOptions:
    header: bool | None = None
    decimal: DecimalMark | None = None
    sheet: str | None = None
    skip_footer: int = 0
    every_row: bool = False  # whatever has the width of a row is one, even with # or no numbers


@dataclass(frozen=True)
class Layout:
    """What the first rows settle for all the rest."""

    options: ReadOptions
    model: Row | None  # every row has its width; None for a matrix, which may be a triangle
    used: Sequence[int]  # the columns that have a name or a cell; the rest count among these
    names: Labels | None
    numeric: Sequence[int] = ()
    patterns: tuple[tuple[int, str], ...] = ()  # the columns whose labels follow one

    @property
    def width(self) -> int:
        return len(self.model.cells) if self.model else 0

    def table(self, rows: list[Row], ends: bool) -> Table:
        """Of rows below the header. `ends` says that no more follow."""
        body, notes = self.body(rows, ends)
        for row in body:
            if self.model and len(row.cells) != self.width:
                raise InputError(
                    f"line {row.line} has {len(row.cells)} cells, but line {self.model.line} has "
                    f"{self.width}; give every row the same cells, with NA for a missing value and "
                    "quotes around a cell that holds the separator"
                )
            if len(row.filled) != sum(bool(row.at(j)) for j in self.used):
                raise InputError(
                    f"line {row.line} has a cell outside the columns of the rows above; remove it"
                )
        cells = grid([[row.at(j) for j in self.used] for row in body]).reshape(-1, len(self.used))
        name, lines = "the table" if self.width else "the matrix", tuple(row.line for row in body)
        positions = tuple(j + 1 for j in self.used)
        return Table(name, cells, self.names, lines=lines, positions=positions, notes=notes)

    def body(self, rows: list[Row], ends: bool) -> tuple[list[Row], tuple[str, ...]]:
        end = len(rows)
        if self.options.every_row:
            rows = [self._uncommented(row) for row in rows]
        while ends and end and self._is_below_the_table(rows[end - 1], rows[max(end - 2, 0)]):
            end -= 1
        inner = [row for row in rows[:end] if not row.comment]
        body = [row for row in inner if self._counts(row)]
        blanks = any(len(row.cells) == self.width > 0 and not self._counts(row) for row in inner)
        cut = max(len(body) - self.options.skip_footer * ends, 0)
        comments = [row for row in rows if row.comment and row.filled]
        return body[:cut], (
            *_skipped("a comment", comments[:3]),
            *["So were more comments."] * bool(comments[3:]),
            *[BLANK_ROWS] * blanks,
            *_skipped("part of the footer", body[cut:]),
            *_skipped("a footnote", [row for row in rows[end:] if not row.comment]),
        )

    def _counts(self, row: Row) -> bool:
        """With no label to tell the rows apart, skipping a blank one would shift those below it."""
        unlabelled = self.options.every_row and len(self.numeric) == len(self.used)
        return bool(row.filled) or (unlabelled and len(row.cells) == self.width)

    def _uncommented(self, row: Row) -> Row:
        if row.comment and len(row.cells) == self.width and any(map(is_number, row.cells[1:])):
            return row.uncommented()
        return row

    def _is_below_the_table(self, row: Row, above: Row) -> bool:
        """A footnote is one cell of text, where a label would be, that is not like the labels."""
        if row.comment or not row.filled:
            return bool(row.comment) or not self._counts(row)
        if self.width > len(row.cells) > 1 and all(map(is_text, row.filled)):
            return True  # its commas were taken for separators
        like_a_row = len(row.cells) == self.width and self.options.every_row and above.filled
        like_a_label = (0, labels.skeleton(row.filled[0])) in self.patterns
        alone = len(row.filled) == 1 and row.reach <= self.used[0] + 1 and len(self.used) > 1
        return alone and is_text(row.filled[0]) and not (like_a_row or like_a_label)

    def refuse_summaries(
        self, table: Table, rows: list[Row], asked: Sequence[int], ends: bool
    ) -> None:
        """Refuse a row whose label is unlike the others, or last rows that are set apart."""
        for j, pattern in self.patterns:
            if j not in asked:
                last = ends and j not in self.numeric
                labels.refuse_unlike(pattern, table.cells[:, j], partial(table.place, j=j), last)
        lines, blank = table.lines or (), {row.line for row in rows if not row.filled}
        gaps = [len(lines) - i for i, line in enumerate(lines) if i and line - 1 in blank]
        vouched = any(j not in self.numeric for j, _ in self.patterns)
        if ends and not vouched and len(gaps) == 1 and gaps[0] <= min(len(lines) / 3, 10):
            raise labels.summary_row(f"line {lines[-gaps[0]]} is set apart from the rest", gaps[0])


def arrange(
    rows: list[Row], options: ReadOptions, square: bool, ends: bool = True
) -> tuple[Layout, Table]:
    """The layout that a table's first rows show, and those rows. `square` expects a matrix."""
    filled = [row for row in rows if row.filled]
    margin = min((next(j for j, x in enumerate(row.cells) if x) for row in filled), default=0)
    shifted = [replace(row, cells=row.cells[margin:]) for row in filled] if margin else filled
    start, headed = find_header(shifted, options.header, square)
    notes, header = _skipped("a title", filled[:start]), filled[start] if headed else None
    below = filled[start + headed :]
    if headed and below[1:] and _names_the_index(below[0], below[1:], margin, square):
        notes += _skipped("the name of the row labels", [below.pop(0)])
    if header and options.header is None and any(map(is_number, header.cells)):
        notes.append(f"Line {header.line} was read as the header.")
    top = max((row.line for row in filled[: len(filled) - len(below)]), default=0)
    rows = [row for row in rows if row.line > top]
    # A first pass, with no regard to widths, finds the rows that set them.
    loose = Layout(options, None, range(margin, max(row.reach for row in filled)), None)
    body, _ = loose.body(rows, ends)
    if not body:
        raise InputError("there are no rows below the header; add some, or give --no-header")
    layout = _settled(header, body, options, square)
    table = layout.table(rows, ends)
    if header and header.at(0) and layout.names and not (layout.names[0] or square):
        notes.append(
            "The header is one cell short, so the first column was taken to name the rows."
        )
    _refuse_strays(table, layout.numeric)
    aside = [j for j in range(square, len(layout.used)) if j not in layout.numeric]
    return layout, replace(table, notes=(*notes, *table.notes, *aside_notes(table, aside)))


def _names_the_index(row: Row, below: list[Row], margin: int, square: bool) -> bool:
    """pandas writes the name of its index alone, on a second line of the header."""
    dated = labels.pattern_of(x.at(margin) for x in below[:50]) and "9" not in labels.skeleton(
        row.at(margin)
    )
    alone = row.reach == margin + 1 and is_text(row.at(margin)) and not row.comment
    return alone and bool(square or dated or len(row.cells) == 1)


def _settled(header: Row | None, body: list[Row], options: ReadOptions, square: bool) -> Layout:
    names, model = _names(header, body, square) if header else ([], body[0])
    names += [""] * (max(row.reach for row in body) - len(names))
    used = [j for j, name in enumerate(names) if name or any(row.at(j) for row in body)]
    columns = [[row.at(j) for row in body] for j in used]
    titles = tuple(" ".join(names[j].split()) for j in used)
    labelled = header and used[1:] and _labels_the_rows(titles, columns[0], square)
    numeric = [k for k, cells in enumerate(columns) if holds_numbers(cells) and (k or not labelled)]
    leading = {0, min(set(range(len(used))).difference(numeric), default=0)}
    found = ((k, labels.pattern_of(columns[k][:200])) for k in sorted(leading))
    patterns = tuple((k, pattern) for k, pattern in found if pattern)
    return Layout(
        options, None if square else model, used, titles if header else None, numeric, patterns
    )


def _names(header: Row, body: list[Row], square: bool) -> tuple[list[str], Row]:
    """The name of each column, and the row whose width all must have."""
    names, firsts = header.cells[: header.reach], [row.at(0) for row in body]
    reach, width = max(row.reach for row in body), len(body[0].cells)
    if not square and any(len(row.cells) != width for row in body):
        return names, header
    numbered = all(map(str.isdecimal, firsts)) and len(set(firsts)) == len(firsts)
    labelled = reach == len(body) + 1 if square else numbered or not holds_numbers(firsts)
    short = square or reach > len(header.cells) or all(row.reach == reach for row in body)
    if labelled and short and reach == len(names) + 1 and not labels.named_as_index(names[0]):
        return ["", *names], body[0]  # R and pandas write no corner above the names of the rows
    # One of the two may end in separators that the other lacks.
    return names, body[0] if max(reach, len(names)) <= min(width, len(header.cells)) else header


def _refuse_strays(table: Table, numeric: Sequence[int]) -> None:
    """Refuse numbers that have no name above them, and a row of a sheet that has slipped aside."""
    filled, width = table.cells != "", table.cells.shape[1]
    for k in (k for k in range(1, width) if not (table.columns and table.columns[k])):
        for i in np.flatnonzero(filled[:, k])[:50].tolist():
            rare = (
                k not in numeric and k - 1 not in numeric and 2 * filled[:, k].sum() < len(filled)
            )
            if (table.columns and k in numeric) or (rare and is_number(table.cells[i, k - 1])):
                raise InputError(
                    f"{table.place(i, k)} is filled, but the header has no name for that column; "
                    "add the name or remove the extra cell, or give --no-header"
                )


def _labels_the_rows(names: Labels, firsts: list[str], square: bool) -> bool:
    """Whether a first column is no member, even if it holds numbers."""
    repeats_header = sorted(firsts) == sorted(names[1:])
    one_too_many = len(names) == len(firsts) + 1 and labels.named_as_index(names[0])
    return bool(labels.UNNAMED.fullmatch(names[0])) or (square and (repeats_header or one_too_many))


def _skipped(kind: str, rows: list[Row]) -> list[str]:
    return [
        f"Line {row.line} was skipped as {kind}: {quote(' '.join(row.filled))}."
        for row in rows
        if row.filled
    ]
