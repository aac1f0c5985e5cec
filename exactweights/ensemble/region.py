"""What the weights have to satisfy, and what else may be fitted with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from flint import fmpq

from exactweights.ensemble import constraints
from exactweights.ensemble.members import Members, read_flag
from exactweights.errors import InputError, quote
from exactweights.exact.display import brief
from exactweights.exact.matrix import ONE, Vector
from exactweights.qp.bounds import Bounds
from exactweights.qp.statement import Row
from exactweights.tables.arrays import is_collection

MAX_CONSTRAINTS = 2_000


class Target(NamedTuple):
    means: Vector
    mean: fmpq


@dataclass(frozen=True)
class Region:
    bounds: Bounds
    constraints: tuple[Row, ...] = ()
    free_sum: bool = False
    intercept: bool = False
    target: Target | None = None

    @staticmethod
    def of(
        members: Members,
        nonnegative: Any = False,
        lower: Any = None,
        upper: Any = None,
        constraints: Any = None,
        free_sum: Any = False,
        intercept: Any = False,
        means: Vector | None = None,
    ) -> "Region":
        is_free = read_flag(free_sum, "free_sum")
        bounds = members.bounds(nonnegative, lower, upper, sum_to_one=not is_free)
        rows = _rows(constraints, members, means)
        return Region(bounds, rows, is_free, read_flag(intercept, "intercept"))

    @property
    def is_box(self) -> bool:
        """Whether the weights only have to sum to one, within any bounds."""
        return self == Region(self.bounds)

    def box(self, job: str) -> Bounds:
        """The bounds, for a job that takes nothing else."""
        if not self.is_box:
            raise InputError(
                f"{job} takes bounds, but no constraints, target, free sum or intercept; "
                "leave those out"
            )
        return self.bounds

    @property
    def rows(self) -> list[Row]:
        """The sum, then the target, then the constraints."""
        size, rows = len(self.bounds.lower), []
        if not self.free_sum:
            rows.append(Row("the sum of one", dict.fromkeys(range(size), ONE), ONE, ONE))
        if self.target:
            rows.append(Row.of("the target mean", self.target.means, *[self.target.mean] * 2))
        return [*rows, *self.constraints]

    def at_least(self, means: Vector, mean: fmpq) -> "Region":
        floor = Row.of(f"{constraints.MEAN} >= {brief(mean)}", means, mean, None)
        return replace(self, constraints=(*self.constraints, floor))


def _rows(given: Any, members: Members, means: Vector | None) -> tuple[Row, ...]:
    texts: Sequence[Any] = [] if given is None else list(given) if is_collection(given) else [given]
    if len(texts) > MAX_CONSTRAINTS:
        raise InputError(
            f"there are {len(texts):,} constraints, past the limit of {MAX_CONSTRAINTS:,}"
        )
    for text in (x for x in texts if not isinstance(x, str)):
        raise InputError(f'the constraint {quote(text)} is not text; write it as "a + b <= 0.6"')
    return tuple(row for text in texts for row in constraints.read(text, members.names, means))
