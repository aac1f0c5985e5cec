"""What a cell holds: a number, the mark of a missing one, or text. And how numbers are spelled."""

import re
from collections.abc import Sequence
from dataclasses import replace
from numbers import Number
from typing import Any, Literal

import numpy as np
from flint import fmpq, fmpz

from exactweights.errors import InputError, quote
from exactweights.exact.numbers import looks_numeric
from exactweights.tables.table import Table

DecimalMark = Literal["point", "comma"]

MISSING = r"[-.?]?|--|#?n/?a|n\.a\.|<na>|[-+]?nan|nat|null|none|#\S+[!?]"  # in any letter case

_MISSING = re.compile(MISSING, re.IGNORECASE)
_GROUPING = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_CURRENCY = "$€£¥₹"
_SPELLINGS = {
    mark: re.compile(
        rf"""([-+\u2212\u2013]?)
        ([1-9]\d{{0,2}} (?:[{group}{_GROUPING}]\d{{3}})+ | \d*)
        (?:{fraction})?
        ([eE]\S+|\s*%)?""",
        re.VERBOSE,
    )
    for mark, fraction, group in (("point", r"\.(\d*)", ","), ("comma", r"(?<=\d),(\d+)", "."))
}
_MONEY = re.compile(rf"([-+\u2212]?)[{_CURRENCY}]\s?(.+)|(.+?)\s?[{_CURRENCY}]")
# What stands around a number that we do not read. Such a cell is refused, and not taken for text.
_DRESS = re.compile(
    rf"""^[a-z][\w.]*\((?=-?\d*\.\d)  # tensor(0.5)
    | [{_CURRENCY}()\[\]*] | \b(usd|eur|gbp|chf)\b | ^['<>~≈]
    | (?<=\d)(-|d[-+]\d+)$  # a trailing minus, or Fortran's exponent""",
    re.IGNORECASE | re.VERBOSE,
)


class Double(str):
    """The shortest decimal of a spreadsheet's number. Its point is beyond doubt."""


def is_null(cell: Any) -> bool:
    """Whether it is how Python, NumPy or pandas leave a cell empty."""
    unequal = isinstance(cell, float | np.floating) and cell != cell
    return bool(cell is None or unequal or type(cell).__name__ == "NAType")


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell[-1:].isdigit() and _MISSING.fullmatch(cell.strip()) is not None
    return is_null(cell)


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    return looks_numeric(cell) or any(_respell(cell, mark) for mark in _SPELLINGS)


def is_text(cell: Any) -> bool:
    """Whether the cell is neither a number, however dressed, nor the mark of a missing one."""
    if is_missing(cell):
        return False
    if isinstance(cell, str):
        infinite = cell.lstrip("+-").lower() in ("inf", "infinity")
        return not (is_number(cell) or infinite or is_number(_DRESS.sub("", cell).strip()))
    ours = isinstance(cell, Number | fmpq | fmpz) or hasattr(cell, "free_symbols")
    return isinstance(cell, bool | np.timedelta64) or not ours


def holds_numbers(column: Sequence[Any]) -> bool:
    """Whether a quarter of its cells are numbers. A stray word among them is refused later."""
    sample = [*column[: -1 : len(column) // 50 + 1], *column[-1:]]
    texts = [is_text(cell) for cell in sample if not is_missing(cell)]
    return 4 * sum(texts) <= 3 * len(texts)


def _respell(cell: str, mark: str) -> str | None:
    """The bare number with a decimal point, if the cell is a number with that decimal mark."""
    if money := _MONEY.fullmatch(cell):
        cell = "".join(filter(None, money.groups()))
    match = _SPELLINGS[mark].fullmatch(cell)
    if match is None:
        return cell if "/" in cell and looks_numeric(cell) else None
    sign, whole, fraction, suffix = match.groups()
    bare = sign + re.sub(r"\D", "", whole) + ("" if fraction is None else f".{fraction}")
    return bare + (suffix or "") if looks_numeric(bare + (suffix or "")) else None


def with_decimal_points(
    table: Table, given: DecimalMark | None, known: DecimalMark | None, semicolons: bool
) -> tuple[Table, DecimalMark | None]:
    """Respell the numbers by the one convention that fits them all, and say which if they show it.

    The mark may be `given` by the user, or `known` from earlier rows. Between `semicolons`, even a
    lone point may group thousands.
    """
    mark, everything = given or known, table.cells.ravel().tolist()
    cells = ["" if isinstance(cell, Double) else cell for cell in everything]
    written = "".join(cells)

    def show(k: int) -> str:
        return f"{table.place(*divmod(k, table.cells.shape[1]))} is {quote(cells[k])}"

    if not (semicolons or mark == "comma" or re.search(f"[,{_GROUPING}{_CURRENCY}]", written)):
        return table, mark or ("point" if "." in written else None)
    if len(signs := [sign for sign in _CURRENCY if sign in written]) > 1:
        first, second = (next(k for k, c in enumerate(cells) if sign in c) for sign in signs[:2])
        raise InputError(f"{show(first)}, but {show(second)}; convert them to one currency")
    readings = {m: [cell and _respell(cell, m) for cell in cells] for m in _SPELLINGS}
    point, comma = readings["point"], readings["comma"]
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
