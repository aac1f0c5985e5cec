"""What the labels of rows show: a pattern, such as that of dates, and a row that breaks it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from typing import Any

from exactweights.errors import InputError, quote
from exactweights.tables.cells import is_blank, is_missing

UNNAMED = re.compile(r"|unnamed: 0|\.\.\.1|__index_level_\d+__", re.IGNORECASE)  # heads an index
# These only break a tie, where the cells could be an index but are too few to show it.
INDEX_NAMES = {"#", "id", "idx", "index", "no", "obs", "row", "fold", "period", "date", "time"}
INDEX_NAMES |= {"timestamp", "year", "quarter", "month", "week", "day", "hour"}


def named_as_index(name: str) -> bool:
    return name.casefold().rstrip(".") in INDEX_NAMES


def counts(cells: Sequence[str]) -> bool:
    """Whether the cells are whole numbers that go up by one."""
    wholes = all(cell.isdecimal() and len(cell) < 20 for cell in cells)
    return wholes and all(int(b) - int(a) == 1 for a, b in pairwise(cells))


def skeleton(label: Any) -> str:
    """
    >>> skeleton("3 May 2024"), skeleton("2024-05-03"), skeleton("Std Dev")
    ('9 a 9', '9-9-9', 'a a')
    """
    return re.sub(
        r"[^\W\d]+", "a", re.sub(r"\d+", "9", " ".join(str("" if label is None else label).split()))
    )


def pattern_of(labels: Iterable[Any]) -> str | None:
    """The skeleton that most of the labels have, if that has digits. Words follow no pattern."""
    found = Counter(map(skeleton, labels))
    usual, count = max(found.items(), key=lambda item: item[1], default=("", 0))
    return usual if "9" in usual and count > max(found.total() / 2, 1) else None


def like(pattern: str) -> str:
    """A regular expression for labels that could be of the pattern: they have a digit, and neither
    a word nor a leading # unless it has."""
    barred = "" if "a" in pattern else "a-z"
    first, other = f"[^{barred}{'#' * (pattern[0] != '#')}\\n]", f"[^{barred}\\n]"
    return f"(?:{first}{other}*)?[0-9]{other}*"


def refuse_unlike(
    pattern: str, labels: Collection[Any], place: Callable[[int], str], ends: bool
) -> None:
    """Refuse a label that is not like the pattern. The last may not be blank, or a part of it."""
    shapes, usual = list(map(skeleton, labels)), re.compile(like(pattern))
    for i, (label, shape) in enumerate(zip(labels, shapes, strict=True)):
        partial = ends and i + 1 == len(labels) and shape.count("9") < pattern.count("9")
        lone = partial and shape not in shapes[:-1] and (is_blank(label) or not is_missing(label))
        if lone or not (usual.fullmatch(shape) or is_missing(label)):
            below = len(labels) - i if ends and pattern not in shapes[i:] else 0
            shown = "empty" if is_blank(label) else quote(str(label))
            raise summary_row(f"{place(i)} is {shown}, unlike the other labels", below)


def summary_row(evidence: str, footer: int) -> InputError:
    """`footer` counts the rows from that one to the end, if they could all be left out."""
    remedy = f"leave it out with --skip-footer {footer}" if footer else "delete it"
    return InputError(
        f"{evidence}, so that row looks like a summary and not an observation; {remedy}, or keep "
        "it with --all-rows (in Python: drop the row, or give all_rows=True)"
    )
