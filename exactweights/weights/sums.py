"""The exact sums that rows of data come down to. They add, in any order, to the same result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from exactweights.errors import InputError, listing
from exactweights.exact.matrix import Matrix
from exactweights.exact.numbers import Floats
from exactweights.exact.rows.columns import Column, side_by_side
from exactweights.exact.rows.gram import gram
from exactweights.weights.members import Members

Kind = Literal["residuals", "predictions", "samples"]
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
    grain: tuple[float, ...] = ()  # of each member, as `exact.rows.grain` estimates it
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
        return Sums(kind, members, zeros, 0, grain=(0.0,) * len(members))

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
            grain=(0.0,) * len(members),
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
            tuple(map(max, self.grain, other.grain)),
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
    from exactweights.weights.observations import total  # which is built on this module

    return total(kind, data, actual, names, floats, **options)
