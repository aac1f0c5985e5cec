"""Recognise what is no data: a column that only labels the rows, or a row that sums them up."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from exactweights.errors import InputError, quote

INDEX_NAMES = {"#", "id", "idx", "index", "no", "obs", "row", "fold", "period", "date", "time"}
INDEX_NAMES |= {"timestamp", "year", "quarter", "month", "week", "day", "hour"}
SUMMARY = r"((grand |sub)?totals?|sum|mean|average|avg|sd|std|stdev)[.:]?"

_SUMMARY = re.compile(SUMMARY, re.IGNORECASE)
_DATE = re.compile(r"(19|20)\d\d(/\d\d?|[01]\d([0-3]\d)?)|\d\d?/(19|20)\d\d")  # also numbers


def counts(cells: Sequence[str]) -> bool:
    """Whether the cells are whole numbers that go up by one."""
    wholes = all(cell.isdecimal() and len(cell) < 20 for cell in cells)
    return wholes and all(int(b) - int(a) == 1 for a, b in pairwise(cells))


def named_as_index(name: str) -> bool:
    return name.casefold().rstrip(".") in INDEX_NAMES


def runs_like_an_index(cells: Sequence[str]) -> bool:
    """Whether the first cells of a column are dates, years or row numbers."""
    years = len(cells) >= 3 and re.fullmatch(r"(19|20)\d\d", cells[0])
    dates = bool(cells) and all(map(_DATE.fullmatch, cells))
    return dates or bool((years or len(cells) >= 8) and counts(cells))


def refuse_summary(label: object, place: Callable[[], str]) -> None:
    if isinstance(label, str) and _SUMMARY.fullmatch(label.strip()):
        raise InputError(
            f"{place()} is {quote(label)}, so that row looks like a summary and not an "
            "observation; delete the row, or relabel it"
        )
