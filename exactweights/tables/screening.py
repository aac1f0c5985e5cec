"""Recognise from the numbers what is no observation or no member, and refuse it.

That is a row that is a statistic of those above, a code for missing values, and a column that does
not predict the outcome. Floats decide, since this can only refuse: it never changes an answer.
"""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from exactweights.errors import InputError
from exactweights.exact.doubles import Reals
from exactweights.tables import labels
from exactweights.tables.dataset import Batch, Dataset

ENOUGH = 8  # rows, to show a pattern
UNLIKELY = 5e-4  # the chance that a last row matches a statistic by accident
_GOLDEN = (5**0.5 - 1) / 2  # its multiples pick rows evenly, in step with no cycle
_DATE = re.compile(
    r"(19|20)\d\d(/\d\d?|[01]\d([0-3]\d)?)|(\d\d?/|[01]\d\.)(19|20)\d\d"
)  # also numbers


class Profile:
    """Some columns in floats: their totals and extremes, their last rows, and an even sample."""

    def __init__(self, dataset: Dataset, columns: Sequence[int]) -> None:
        self.dataset, self.head = dataset, dataset.head.take(columns=columns)
        size = len(columns)
        self.room = int(np.clip(2**15 // size, 20, 1000))
        self.read = self.count = 0  # all the rows, and the complete ones
        self.totals, self.squares = np.zeros((2, size))
        self.least, self.most = np.full(size, np.inf), np.full(size, -np.inf)
        self.last = self.sample = np.zeros((0, size + 1))  # each row begins with its number

    @np.errstate(all="ignore")
    def add(self, batch: Batch) -> None:
        numbers = self.read + np.flatnonzero(batch.complete)
        self.read, self.count = self.read + len(batch.complete), self.count + len(batch)
        if not len(batch):
            return
        rows = np.array([numbers, *(x.rough() for x in batch.columns[: len(self.totals)])]).T
        values, share = rows[:, 1:], self.room / self.count
        self.totals += values.sum(axis=0)
        self.squares += np.einsum("ij,ij->j", values, values)
        self.least = np.fmin(self.least, values.min(axis=0))
        self.most = np.fmax(self.most, values.max(axis=0))
        self.sample = np.vstack(
            [x[np.modf(x[:, 0] * _GOLDEN)[0] < share] for x in (self.sample, rows)]
        )
        self.last = np.vstack([self.last, rows[-self.room :]])[-self.room :]


@np.errstate(all="ignore")
def refuse_statistics(profile: Profile) -> None:
    """Refuse a row that matches a statistic of the rows above in every column, beyond chance."""
    numbers, rows = profile.last[:, 0].astype(int), profile.last[:, 1:]
    if profile.count < 3:
        return
    count = profile.count - np.arange(len(rows), 0, -1)[:, None]  # of the rows above each
    totals = profile.totals - np.cumsum(rows[::-1], axis=0)[::-1]
    squares = profile.squares - np.cumsum(rows[::-1] ** 2, axis=0)[::-1]
    mean = totals / count
    variance = np.maximum(squares / count - mean**2, 0)
    unbiased = variance * count / (count - 1)
    statistics = [("total", totals), ("mean", mean), ("variance", variance), ("variance", unbiased)]
    statistics += [("standard deviation", np.sqrt(x)) for x in (variance, unbiased)]
    statistics += [("root mean square", np.sqrt(squares / count))]
    if len(rows) == profile.count and not (rows[:-1] == rows[-1]).all(axis=1).any():
        above = rows[:-1]
        orders = {"minimum": above.min(0), "maximum": above.max(0), "median": np.median(above, 0)}
        orders["mean absolute value"] = np.abs(above).mean(axis=0)
        statistics += [(k, np.where(count == len(above), x, np.nan)) for k, x in orders.items()]
    units = _units(rows)
    finest = units.min(axis=0) * (units.min(axis=0) < 1)  # the rows above may be rounded too
    # Far out, values lie thinner; but a few rows cannot show how much.
    spread = np.sqrt(unbiased) * np.fmin(1 + (rows - mean) ** 2 / unbiased, count)
    for (name, values), rounded in product(statistics, (False, True)):
        slack = units / 2 + 1e-6 * np.abs(values)
        slack += rounded * finest * count ** (0.5 if name == "total" else -0.5)
        matches = (np.abs(rows - values) <= slack).all(axis=1) & (count[:, 0] > 1)
        for i in np.flatnonzero(matches).tolist():
            chance, footer = np.prod(np.fmin(slack[i] / spread[i], 1)), profile.read - numbers[i]
            place, label = _row(profile.dataset, numbers[i])
            odd = name in label.casefold() or (footer == 1 and _stands_out(profile.dataset, label))
            if odd or chance < UNLIKELY / (1 if footer == 1 else 10 * len(rows)):
                evidence = f"{place} holds the {name} of the rows above"
                raise labels.summary_row(evidence, footer if footer <= 10 else 0)


def _units(values: Reals) -> Reals:
    """That of each number's last decimal place."""
    units = np.abs(values) * 1e-12
    for places in range(12, -1, -1):
        units[np.abs(values.round(places) - values) <= np.abs(values) * 1e-14] = 10.0**-places
    return units


def _row(dataset: Dataset, number: int) -> tuple[str, str]:
    """Where the row is, and its label if that is at hand."""
    head, known = dataset.head, number < len(dataset.head.cells)
    label = str(head.cells[number, dataset.aside[0]]) if known and dataset.aside else ""
    place = f"line {head.lines[number]}" if known and head.lines else f"row {number + 1:,}"
    return place, label


def _stands_out(dataset: Dataset, label: str) -> bool:
    """Whether all the other labels agree in length and letter case, and this one does not."""
    others = [str(x) for j in dataset.aside[:1] for x in dataset.head.cells[:-1, j]]
    looks = [(len(x), x.islower(), x.isupper()) for x in (label, *others)]
    return len(set(looks[1:])) == 1 and looks[0] != looks[1]


@np.errstate(all="ignore")
def refuse_codes(profile: Profile) -> None:
    """Refuse an extreme far from the rest, if it is all nines, comes again, or is vast."""
    for j, values in enumerate(profile.sample[:, 1:].T):
        for extreme in {profile.least[j], profile.most[j]} - {np.inf, -np.inf}:
            shown, rest = f"{extreme:.12g}", values[values != extreme]
            digits = re.sub(r"e.*|[-.]", "", shown).rstrip("0")
            nines = abs(extreme) > 9 and set(digits) == {"9"} and len(digits) > 2 - (extreme < 0)
            if nines and not len(rest):  # the other columns have to show what is usual
                rest = np.delete(profile.sample[:, 1:], j, axis=1).ravel()
            times, varied = len(values) - len(rest), len(set(rest)) >= ENOUGH
            gap = np.abs(rest - extreme).min() / rest.std(ddof=1) if len(rest) > 1 else 0
            if (
                (nines and (gap > 3 or (extreme < 0 and times > 2)))
                or (varied and extreme <= 0 and times > 1 and gap > 10)
                or (varied and (extreme <= -999 or extreme >= 1e15) and gap > 100)
            ):
                raise InputError(
                    f"{profile.head.title(j)} holds {shown}, which looks like a code for a missing "
                    f"value; declare it with --missing {shown}, or keep it with --missing none (in "
                    f"Python: missing=[{shown}] or missing=[])"
                )


@np.errstate(all="ignore")
def refuse_indexes(profile: Profile, has_outcome: bool) -> None:
    """Refuse a column that numbers or groups the rows, or is nowhere near the outcome.

    If there is an outcome, it is the last column.
    """
    if not profile.count:
        return
    rows, columns = profile.sample[:, 0], profile.sample[:, 1:].T
    rising, falling = ((sign * np.diff(columns) > 0).any(axis=1) for sign in (1, -1))
    ordered, whole = np.asarray(rising != falling), np.asarray((columns % 1 == 0).all(axis=1))
    y, many = columns[-1], len(rows) >= ENOUGH
    scale = max(y.std(), min(np.median(np.abs(columns[:-1] - y), axis=1), default=0))
    for j, x in enumerate(columns[: len(columns) - has_outcome]):
        natural, varies = whole[j] and x.min() >= 0, np.ptp(x) > 0
        counts = natural and varies and np.ptp(x - rows) == 0
        name = profile.head.columns[j] if profile.head.columns else ""
        signs = (
            all(_DATE.fullmatch(str(c).removesuffix(".0")) for c in profile.head.cells[:50, j]),
            (natural or ordered[j]) and labels.named_as_index(name),
            # A few rows that count: years, or the only whole numbers.
            counts and len(x) > 2 and (1900 <= x[0] < 2100 or not whole.all()),
            # A cycle, as of folds or weekdays.
            many and natural and varies and np.ptp((x - rows) % (np.ptp(x) + 1)) == 0,
            # Time, or blocks, beside columns that go up and down.
            many
            and ordered[j]
            and not ordered.all()
            and (natural or _t(x, rows) > 100 * len(x) ** 0.5),
            # Any other identifier. Without an outcome to judge it by, that takes more rows.
            natural and varies and not whole.all() and len(x) >= (5 if has_outcome else ENOUGH),
            natural and varies and has_outcome and len(x) >= 30,
        )
        evidence = "looks like an index" if any(signs) else ""
        if has_outcome and y.std() and not (counts and many):
            if many and not whole[j] and (x == y).all():
                evidence = "is the outcome itself"
            elif (x - y).var() < y.var() / 2 or np.mean((x - y) ** 2) < y.var():
                evidence = ""  # it follows the outcome, if with a bias
            elif len(x) > 2 and abs(np.median(x - y)) > scale * (4 if many else 20):
                evidence = "is nowhere near the outcome, so it looks like a label"
            elif evidence and not ordered[j] and _t(x, y) > 3:
                evidence = ""
        if evidence:
            raise InputError(
                f"{profile.head.title(j)} {evidence} and not a member; name the members with "
                "--columns a,b,c (in Python: columns=[...]), with that one if it is a member"
            )


def _t(x: Reals, y: Reals) -> float:
    """Student's t for their correlation, without its sign."""
    r = np.mean((x - x.mean()) * (y - y.mean())) / (x.std() * y.std())
    return float(abs(r) * np.sqrt((len(x) - 2) / max(1 - r * r, 0)))
