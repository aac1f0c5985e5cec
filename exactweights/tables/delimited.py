"""Split delimited text into cells, and settle how its numbers are spelled."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np

from exactweights.errors import InputError, quote
from exactweights.exact.numbers import looks_numeric
from exactweights.tables.arrays import Table
from exactweights.tables.batches import MISSING

DecimalMark = Literal["point", "comma"]

# In order of preference: the first three are seldom anything but separators.
SEPARATORS = ("\t", ";", "|", ",", " ")

_SPACES = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_SPELLINGS = {
    mark: re.compile(
        rf"([-+\u2212\u2013]?)([1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+|\d*)(?:{tail})?([eE]\S+|\s*%)?"
    )
    for mark, tail, group in (("point", r"\.(\d*)", ","), ("comma", r",(\d+)", "."))
}
_NO_NUMBER = re.compile(rf"{MISSING}|[-+]?inf(inity)?", re.IGNORECASE)
_DRESS = re.compile(r"[$€£¥()\[\]]|\b(usd|eur|gbp|chf)\b|(?<=\d)(-|d[-+]\d+)$|^'", re.IGNORECASE)
_RULE = re.compile(r":?--+:?|:-:?|-:")  # under the header of a Markdown table


class Double(str):
    """The shortest decimal of a spreadsheet's number. Its point is beyond doubt."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]  # stripped, and without trailing blanks
    comment: bool  # it began with "# ", as a header from numpy.savetxt does
    width: int  # with the trailing blanks

    @staticmethod
    def of(line: int, cells: list[str], comment: bool = False) -> "Row":
        end = next((j for j in range(len(cells), 0, -1) if cells[j - 1]), 0)
        return Row(line, cells[:end], comment, len(cells))

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    def at(self, j: int) -> str:
        return self.cells[j] if j < len(self.cells) else ""


def split(text: str, mark: DecimalMark | None) -> tuple[list[Row], str]:
    """The rows that are not blank, and the separator."""
    # A comma can be both decimal mark and separator only if the numbers are quoted.
    candidates = [
        s for s in SEPARATORS if s != "," or mark != "comma" or re.search(r'"[^\s"]*\d,\d', text)
    ]
    sample = "\n".join(map(_start, text[: 2**22].split("\n", 500)[:500]))
    separator = max(candidates, key=lambda candidate: _score(sample, candidate))
    return list(rows(text, separator)), separator


def _start(line: str) -> str:
    """Enough of a line to show its separator, with no quote left open by the cut."""
    cut = line[:1_000]
    return cut + '"' if line[1_000:] and cut.count('"') % 2 else cut


def rows(text: str, separator: str, before: int = 0) -> Iterator[Row]:
    """The rows that are not blank, of text that has so many lines `before` it."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    last = 0
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if (
                reader.line_num > last + 1
                and separator != " "
                and _swallows_rows(record, separator)
            ):
                raise InputError(
                    f"line {before + last + 1} has a quote that is not closed; remove it"
                )
            last = reader.line_num
            if separator == " " and cells and cells[0] in ("#", "%"):
                comment, cells = True, cells[1:]
            elif comment := bool(cells) and cells[0].startswith(("# ", "% ")):
                cells[0] = cells[0][2:].strip()
            if not all(map(_RULE.fullmatch, filter(None, cells))):
                yield Row.of(before + reader.line_num, cells, comment)
    except csv.Error as error:
        raise InputError(
            f"line {before + reader.line_num}: {error}; look for an unclosed quote, or "
            "give so long a number in a problem file"
        ) from None


def _swallows_rows(record: list[str], separator: str) -> bool:
    """Whether a cell that runs over several lines has a line that looks like a row."""
    lines = (line.split(separator) for cell in record for line in cell.split("\n")[1:])
    return any(len(line) >= max(len(record), 2) and any(map(is_number, line)) for line in lines)


def _score(sample: str, separator: str) -> tuple[int, int]:
    """How many numbers the separator yields in rows that it splits cleanly, and in all."""
    clean = total = 0
    for row in islice(rows(sample, separator), 50):
        numbers = list(map(is_number, row.filled))
        # A wrong separator leaves the right one inside some cell, between digits.
        spaced = r"|\d +-?\d+$" if separator == "," else ""
        torn = any(re.search(rf"\d\s*[\t;|]\s*\S|\S[\t;|]\s*-?\d{spaced}", c) for c in row.cells)
        clean, total = clean + (0 if torn else sum(numbers)), total + sum(numbers)
    return clean, total


def csv_text(table: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe."""

    def inert(cell: object) -> object:
        if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
            return cell if re.fullmatch(r"-[\d./]+(e[-+]\d+)?", cell) else f"'{cell}"
        return cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in table)
    return text.getvalue()


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return looks_numeric(cell) or any(_respell(cell, mark) for mark in _SPELLINGS)


def is_text(cell: str) -> bool:
    """Whether the cell is neither a number, however dressed, nor the mark of a missing one."""
    numeric = is_number(cell) or is_number(_DRESS.sub("", cell).strip())
    return bool(cell) and not numeric and not _NO_NUMBER.fullmatch(cell)


def _respell(cell: str, mark: str) -> str | None:
    """The cell with a decimal point and no grouping, if it is a number with that decimal mark."""
    match = _SPELLINGS[mark].fullmatch(cell)
    if match is None:
        return cell if "/" in cell and looks_numeric(cell) else None
    sign, whole, fraction, suffix = match.groups()
    plain = sign + re.sub(r"\D", "", whole) + ("" if fraction is None else f".{fraction}")
    return plain + (suffix or "") if looks_numeric(plain + (suffix or "")) else None


def with_decimal_points(
    table: Table, separator: str, given: DecimalMark | None, known: DecimalMark | None = None
) -> tuple[Table, DecimalMark | None]:
    """Respell the numbers by the one convention that fits them all, and say which if they show it.

    The mark may be `given` by the user, or `known` from earlier rows.
    """
    mark, everything = given or known, table.cells.ravel().tolist()
    cells = ["" if isinstance(cell, Double) else cell for cell in everything]
    written = "".join(filter(None, cells))
    if separator != ";" and mark != "comma" and not re.search(f"[,{_SPACES}]", written):
        return table, mark or ("point" if "." in written else None)
    readings = {m: [cell and _respell(cell, m) for cell in cells] for m in _SPELLINGS}
    point, comma = readings["point"], readings["comma"]

    def show(k: int) -> str:
        return f"{table.place(*divmod(k, table.cells.shape[1]))} is {quote(cells[k])}"

    differ = [k for k in range(len(cells)) if point[k] != comma[k]]
    only_point = next((k for k in differ if not comma[k]), None)
    only_comma = next((k for k in differ if not point[k]), None)
    if mark is not None:
        misfit = only_comma if mark == "point" else only_point
        if misfit is not None:
            reason = f"--decimal {mark}" if given else f"the decimal {mark} of the rows above"
            raise InputError(f"{show(misfit)}, which does not fit {reason}; correct it")
    elif only_point is not None and only_comma is not None:
        raise InputError(f"{show(only_point)}, but {show(only_comma)}; use one decimal mark")
    elif differ and only_point is None and only_comma is None:
        raise InputError(
            f"{show(differ[0])}, where the mark could be decimal or could group thousands; "
            "say which with --decimal point or --decimal comma"
        )
    mark = mark or ("comma" if only_comma is not None else "point" if differ else None)
    respelled = [new or old for new, old in zip(readings[mark or "point"], everything, strict=True)]
    return replace(table, cells=np.array(respelled, dtype=object).reshape(table.cells.shape)), mark
