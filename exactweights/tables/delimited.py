"""Split delimited text into rows of cells, and join cells into CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from exactweights.errors import InputError
from exactweights.tables.cells import DecimalMark, is_number

# In order of preference: the first three are seldom anything but separators.
SEPARATORS = ("\t", ";", "|", ",", " ")


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]  # stripped; an empty line, or a drawn one, has none
    comment: str = ""  # the "# " that it began with, as a header from numpy.savetxt does

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    @property
    def reach(self) -> int:
        """Its width without trailing blanks."""
        return next((j for j in range(len(self.cells), 0, -1) if self.cells[j - 1]), 0)

    def uncommented(self) -> "Row":
        return Row(self.line, [self.comment + self.at(0), *self.cells[1:]])

    def at(self, j: int) -> str:
        return self.cells[j] if j < len(self.cells) else ""


def separator_of(text: str, mark: DecimalMark | None) -> str:
    # A comma can be both decimal mark and separator only if the numbers are quoted.
    candidates = [
        s for s in SEPARATORS if s != "," or mark != "comma" or re.search(r'"[^\s"]*\d,\d', text)
    ]
    sample = "\n".join(map(_start, text[: 2**22].split("\n", 500)[:500]))
    return max(candidates, key=lambda candidate: _score(sample, candidate))


def _start(line: str) -> str:
    """Enough of a line to show its separator, with no quote left open by the cut."""
    cut = line[:1_000]
    return cut + '"' if line[1_000:] and cut.count('"') % 2 else cut


def _score(sample: str, separator: str) -> tuple[int, int]:
    """How many numbers the separator yields in rows that it splits cleanly, and in all."""
    clean = total = 0
    for row in islice((row for row in rows(sample, separator) if row.filled), 50):
        numbers = sum(map(is_number, row.filled))
        # A wrong separator leaves the right one inside some cell, between digits.
        spaced = r"|\d +-?\d+$" if separator == "," else ""
        torn = any(re.search(rf"\d\s*[\t;|]\s*\S|\S[\t;|]\s*-?\d{spaced}", c) for c in row.cells)
        clean, total = clean + (0 if torn else numbers), total + numbers
    return clean, total


def rows(text: str, separator: str, before: int = 0) -> Iterator[Row]:
    """Every row of text that has so many lines `before` it."""
    lines = (f"{x.strip()}\n" for x in io.StringIO(text)) if separator == " " else io.StringIO(text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    # A line drawn across the table. Outside Markdown, two dashes mark a missing value.
    rule = re.compile(r":?--[-+]*:?|:-:?|-:" if separator == "|" else r"---[-+]*|==+")
    last = 0
    try:
        for record in reader:
            if reader.line_num > last + 1 and separator != " " and _swallows(record, separator):
                raise InputError(
                    f"line {before + last + 1} has a quote that is not closed; remove it"
                )
            last, cells, comment = reader.line_num, [cell.strip() for cell in record], ""
            if separator == " " and cells[:1] in (["#"], ["%"]):
                comment = f"{cells.pop(0)} "
            elif cells and cells[0].startswith(("# ", "% ")):
                comment, cells[0] = cells[0][:2], cells[0][2:].strip()
            drawn = any(cells) and all(rule.fullmatch(x) for x in cells if x)
            yield Row(before + last, [] if drawn else cells, comment)
    except csv.Error as error:
        raise InputError(
            f"line {before + reader.line_num}: {error}; look for an unclosed quote, or "
            "give so long a number in a problem file"
        ) from None


def _swallows(record: list[str], separator: str) -> bool:
    """Whether a cell that runs over several lines has a line that looks like a row."""
    lines = (line.split(separator) for cell in record for line in cell.split("\n")[1:])
    return any(len(line) >= max(len(record), 2) and any(map(is_number, line)) for line in lines)


def csv_text(table: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe."""

    def inert(cell: object) -> object:
        if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
            return cell if re.fullmatch(r"-[\d.,/]*([eE][-+]?\d+|%)?", cell) else f"'{cell}"
        return cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in table)
    return text.getvalue()
