"""Recognise a column of numbers that only labels the rows."""

import re
from collections.abc import Sequence
from itertools import pairwise

INDEX_NAMES = {"#", "id", "idx", "index", "no", "obs", "row", "fold", "period", "date", "time"}
INDEX_NAMES |= {"timestamp", "year", "quarter", "month", "week", "day", "hour"}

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
