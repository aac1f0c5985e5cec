"""The exact sums that rows of data come down to. They add, in any order, to the same result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from exactweights.ensemble import partitions
from exactweights.ensemble.members import Members
from exactweights.ensemble.observations import Kind, Observations, observations_in
from exactweights.errors import InputError, listing, quote
from exactweights.exact.columns import Column, side_by_side
from exactweights.exact.gram import gram
from exactweights.exact.matrix import Matrix
from exactweights.exact.numbers import Floats
from exactweights.tables import precision
from exactweights.tables.arrays import is_dask

MOST_FOLDS = 1000
FEW_ROWS = 8  # so few are kept, for a worked solution to show


@dataclass(frozen=True, eq=False, repr=False)
class Sums:
    """The sum over the rows of weight * zz', where z is 1, the members, and any actual value.

    Make one from each part of the data, add them with + or `sum`, and give the total to
    `Problem.from_sums`. The options are those of the same constructors of `Problem`.

    >>> parts = Sums.from_residuals([[1, 0]]), Sums.from_residuals([[0, 2]])
    >>> sum(parts) == Sums.from_residuals([[0, 2], [1, 0]])
    True
    """

    # `rows`, `dropped` and `names` are public. The rest is not a stable interface.
    kind: Kind
    members: Members
    products: Matrix  # in lowest terms
    rows: int  # of a weight above zero
    dropped: int = 0
    level: float = 0.0  # of rounding noise
    half_units: tuple[float, ...] = ()  # of each member, half a unit of its last digit
    notes: tuple[str, ...] = ()
    few: Matrix | None = None

    @staticmethod
    def from_residuals(
        E: Any, names: Any = None, *, floats: Floats = "decimal", **options: Any
    ) -> "Sums":
        return _of("residuals", E, None, names, floats, options)

    @staticmethod
    def from_predictions(
        P: Any, actual: Any, names: Any = None, *, floats: Floats = "decimal", **options: Any
    ) -> "Sums":
        return _of("predictions", P, actual, names, floats, options)

    @staticmethod
    def from_samples(
        X: Any, names: Any = None, *, floats: Floats = "decimal", **options: Any
    ) -> "Sums":
        return _of("samples", X, None, names, floats, options)

    @staticmethod
    def empty(kind: Kind, members: Members) -> "Sums":
        size = len(members) + 1 + (kind == "predictions")
        zeros = Matrix(np.zeros((size, size), dtype=object))
        return Sums(kind, members, zeros, 0, half_units=(0.0,) * len(members))

    @staticmethod
    def of(
        kind: Kind, members: Members, columns: Sequence[Column], weights: Column | None
    ) -> "Sums":
        count = len(columns[0])
        return Sums(
            kind,
            members,
            gram([Column.ones(count), *columns], weights).reduced(),
            count if weights is None else int(np.count_nonzero(weights.signs())),
            level=max(column.level for column in columns),
            half_units=(0.0,) * len(members),
            few=side_by_side(columns) if count <= FEW_ROWS and weights is None else None,
        )

    @property
    def names(self) -> tuple[str, ...]:
        return self.members.names

    def __add__(self, other: "Sums") -> "Sums":
        if not isinstance(other, Sums):
            return NotImplemented
        if (self.kind, self.names) != (other.kind, other.names):
            raise InputError(
                f"{self.kind} of {listing(self.names)} cannot be added to {other.kind} of "
                f"{listing(other.names)}; give each part the same columns, in the same order"
            )
        return Sums(
            self.kind,
            self.members,
            (self.products + other.products).reduced(),
            self.rows + other.rows,
            self.dropped + other.dropped,
            max(self.level, other.level),
            tuple(map(max, self.half_units, other.half_units)),
            tuple(dict.fromkeys(self.notes + other.notes)),
            None if self.rows and other.rows else self.few if self.rows else other.few,
        )

    def without(self, part: "Sums") -> "Sums":
        """These sums less those of some of their rows."""
        products = (self.products - part.products).reduced()
        return replace(self, products=products, rows=self.rows - part.rows, few=None)

    def __radd__(self, start: int) -> "Sums":
        return self if start == 0 else NotImplemented

    def _identity(self) -> tuple[object, ...]:
        whole = self.products.denominator, *self.products.ints.flat
        return self.kind, self.names, self.rows, self.dropped, self.level, whole

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sums) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"<Sums of {self.rows:,} rows of {self.kind}: {listing(self.names)}>"


def _of(kind: Kind, data: Any, actual: Any, names: Any, floats: Floats, options: Any) -> Sums:
    row_weights = options.pop("row_weights", None)
    summed: Callable[..., Sums] = partial(_of_whole, kind, names=names, floats=floats, **options)
    if is_dask(data):
        return partitions.total(summed, data, actual, row_weights)
    return summed(data, actual=actual, row_weights=row_weights)


def _of_whole(kind: Kind, data: Any, **options: Any) -> Sums:
    return in_parts(observations_in(kind, data, **options), [])[0]


def in_parts(observed: Observations, cuts: Sequence[int]) -> list[Sums]:
    """The sums of consecutive parts. Each cut is the count of the rows before it."""
    sample = (
        observed.dataset.head.cells[:, j] for j in observed.request.numbers[: len(observed.members)]
    )
    empty = replace(
        Sums.empty(observed.roles.kind, observed.members),
        notes=observed.notes,
        half_units=tuple(map(precision.of_column, sample)),
    )
    totals, edges, before = [empty] * (len(cuts) + 1), [0, *cuts, 2**62], 0
    for batch in observed.batches("summed"):
        totals[0] += replace(
            empty, dropped=len(batch.complete) - len(batch), notes=tuple(batch.notes)
        )
        for k in range(len(totals)):
            start, stop = max(edges[k] - before, 0), min(edges[k + 1] - before, len(batch))
            if start < stop:
                columns = [column[start:stop] for column in batch.columns]
                totals[k] += _of_rows(observed, columns, before + start)
        before += len(batch)
    return totals


def _of_rows(observed: Observations, columns: list[Column], before: int) -> Sums:
    weights = columns.pop() if observed.roles.row_weights is not None else None
    if weights is not None and (signs := weights.signs()).min() < 0:
        row = before + int(signs.argmin()) + 1
        raise InputError(f"the weight of observation {row:,} is negative; weights are 0 or more")
    return Sums.of(observed.roles.kind, observed.members, columns, weights)


def in_folds(observed: Observations, count: int) -> list[Sums]:
    """Runs of rows whose lengths differ by at most one, the longer ones first."""
    if not isinstance(count, int | np.integer) or not 2 <= count <= MOST_FOLDS:
        raise InputError(f"folds is {quote(count)}; give a whole number from 2 to {MOST_FOLDS}")
    rows = sum(map(len, observed.batches("counted")))
    if rows < count:
        raise InputError(f"{count} folds need as many rows, and there are {rows}; ask for fewer")
    size, longer = divmod(rows, int(count))
    return in_parts(observed, [k * size + min(k, longer) for k in range(1, count)])
