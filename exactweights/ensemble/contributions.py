"""What each member adds: how its errors go with the others', and what leaving it out would cost."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exactweights.ensemble import reduction
from exactweights.ensemble.moments import Moments
from exactweights.errors import listing
from exactweights.exact.display import decimal, sympy_matrix, sympy_number
from exactweights.exact.matrix import ZERO, Matrix, Vector
from exactweights.progress import bar
from exactweights.qp.program import Infeasible
from exactweights.qp.statement import Statement
from exactweights.summary import Summarised, Summary

if TYPE_CHECKING:
    import sympy

MOST_SHOWN = 12  # members whose correlations are all printed


@dataclass(frozen=True, eq=False, repr=False)
class Contributions(Summarised):
    _moments: Moments
    _stated: Statement
    _weights: Vector
    _risk: fmpq
    _solution_notes: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self._moments.members.names

    @property
    def rises(self) -> "tuple[sympy.Rational | None, ...]":
        """The rise in the least risk without each member. None if the limits need it."""
        return tuple(None if x is None else sympy_number(x) for x in self._rises)

    @property
    def signed_squares(self) -> "sympy.ImmutableMatrix":
        """r|r| for each correlation r, which is seldom rational. It is 0 for a variance of 0."""
        return sympy_matrix(Matrix.of(self._squares))

    @cached_property
    def _rises(self) -> list[fmpq | None]:
        rises: list[fmpq | None] = []
        with bar() as show:
            for i, name in enumerate(self.names):
                show(i / len(self.names), f"solving without {name}")
                rises.append(self._rise(i) if self._weights[i] else ZERO)
        return rises

    def _rise(self, member: int) -> fmpq | None:
        stated = self._stated.without(member)
        if not len(stated):  # only a free sum can do without its one member
            return (
                stated.constant - self._risk if all(x.admits(ZERO) for x in stated.rows) else None
            )
        found = reduction.solved(stated)
        return None if isinstance(found, Infeasible) else stated.value(found) - self._risk

    @cached_property
    def _squares(self) -> list[list[fmpq]]:
        moments = self._moments
        rows = moments.without_ridge(moments.covariance).rows()
        return [
            [
                x * abs(x) / (row[i] * rows[j][j]) if row[i] * rows[j][j] > 0 else ZERO
                for j, x in enumerate(row)
            ]
            for i, row in enumerate(rows)
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "names": list(self.names),
            "weights": list(map(str, self._weights)),
            "risk": str(self._risk),
            "rises": [None if x is None else str(x) for x in self._rises],
            "signed_squares": [list(map(str, row)) for row in self._squares],
            "correlations": [[_root(x, 12).lstrip("~") for x in row] for row in self._squares],
            "notes": self._notes(),
        }

    def summary(self) -> Summary:
        size = len(self.names)
        nearest = [
            max((j for j in range(size) if j != i), key=lambda j: abs(row[j]), default=i)
            for i, row in enumerate(self._squares)
        ]
        members: dict[str, Any] = {"member": self.names, "weight": self._weights}
        members["rise without it"] = ["needed" if x is None else x for x in self._rises]
        members["of the risk"] = [
            "" if x is None or not self._risk else f"{decimal(100 * x / self._risk, 3)}%"
            for x in self._rises
        ]
        if size > MOST_SHOWN:
            members["most like"] = [self.names[j] for j in nearest]
            members["correlation"] = [_root(self._squares[i][j], 4) for i, j in enumerate(nearest)]
            return Summary([members], self._notes())
        # Numbers head the columns, as names are long and one might be the first heading.
        grid = {"correlations": [f"{i + 1} {name}" for i, name in enumerate(self.names)]}
        grid |= {
            str(j + 1): [_root(row[j], 4) if j <= i else "" for i, row in enumerate(self._squares)]
            for j in range(size)
        }
        return Summary([members, grid], self._notes())

    def _notes(self) -> list[str]:
        idle = [name for name, rise in zip(self.names, self._rises, strict=True) if rise == 0]
        said = [f"Any one of these can go at no cost: {listing(idle, 30)}."] if idle else []
        if self._moments.bias is None:
            said.append("Only M was given, so the correlations assume no bias.")
        return [*said, *self._solution_notes]


def _root(signed_square: fmpq, places: int) -> str:
    """The correlation, correctly rounded.

    >>> _root(fmpq(-1, 4), 4), _root(fmpq(1, 2), 4)
    ('-0.5000', '~0.7071')
    """
    scaled = abs(signed_square) * 10 ** (2 * places)
    units = ((4 * scaled).floor().isqrt() + 1) // 2
    digits = str(units).zfill(places + 1)
    mark = ("" if units**2 == scaled else "~") + ("-" if signed_square < 0 else "")
    return f"{mark}{digits[:-places]}.{digits[-places:]}"
