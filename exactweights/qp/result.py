"""The outcome of a program, with its evidence."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from flint import fmpq

from exactweights.errors import InputError
from exactweights.exact.display import sympy_column, sympy_number
from exactweights.exact.matrix import Vector
from exactweights.qp import certificate
from exactweights.qp.certificate import Outcome, strings
from exactweights.qp.convexity import Block
from exactweights.qp.optimum import Optimum, settled
from exactweights.qp.program import Infeasible, Minimum, Unbounded
from exactweights.qp.statement import Statement
from exactweights.summary import Summarised, Summary

if TYPE_CHECKING:
    import sympy

ABOUT = "a program"


@dataclass(frozen=True, eq=False, repr=False)
class Result(Summarised):
    """At an optimum, Px + q is the sum of the rows times their `multipliers`, and the
    `bound_multipliers`. Each is the rise in the value for a unit rise of its limit.

    Of an infeasible program they are a Farkas vector: that sum is zero, though the limits would
    make its product with x positive.
    """

    _stated: Statement
    _outcome: Outcome
    _blocks: list[Block] | None
    notes: tuple[str, ...] = ()

    @property
    def status(self) -> Literal["optimal", "infeasible", "unbounded"]:
        if isinstance(self._outcome, Infeasible):
            return "infeasible"
        return "unbounded" if isinstance(self._outcome, Unbounded) else "optimal"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._stated.names)

    @property
    def x(self) -> "sympy.ImmutableMatrix | None":
        return self._column("x")

    @property
    def value(self) -> "sympy.Rational | None":
        return None if self._value is None else sympy_number(self._value)

    @property
    def multipliers(self) -> "sympy.ImmutableMatrix | None":
        """One for each row: those of G, and then those of A."""
        return self._column("multipliers")

    @property
    def bound_multipliers(self) -> "sympy.ImmutableMatrix | None":
        return self._column("bound_multipliers")

    @property
    def start(self) -> "sympy.ImmutableMatrix | None":
        """Of an unbounded program: the feasible point at which the `ray` begins."""
        return self._column("start")

    @property
    def ray(self) -> "sympy.ImmutableMatrix | None":
        return self._column("ray")

    @property
    def unique(self) -> bool | None:
        """None if there is no optimum."""
        return self._optimum.other is None if self.status == "optimal" else None

    def least_norm(self) -> "sympy.ImmutableMatrix":
        """The optimum that is nearest to the origin."""
        if self.status != "optimal":
            raise InputError(
                f"the program is {self.status}, so it has no optimum; test `status` first"
            )
        return sympy_column(self._optimum.point[: len(self._stated)])

    def settled(self) -> "Result":
        """At the optimum of least norm, with a certificate that proves that, or uniqueness, too."""
        return replace(self, _outcome=self._optimum) if self.status == "optimal" else self

    @property
    def certificate(self) -> dict[str, Any]:
        """The proof, as new plain data for `json.dump` or `exactweights.verify.verify`."""
        return certificate.certify(self._stated, self._outcome, ABOUT, self._blocks)

    @cached_property
    def _optimum(self) -> Optimum:
        if isinstance(self._outcome, Optimum):
            return self._outcome
        assert isinstance(self._outcome, Minimum)
        return settled(self._stated.program, self._outcome, self._stated.counted)

    @cached_property
    def _value(self) -> fmpq | None:
        if not isinstance(self._outcome, Minimum | Optimum):
            return None
        return self._stated.value(self._outcome) * (-1 if self._stated.is_negated else 1)

    @cached_property
    def _vectors(self) -> dict[str, Vector]:
        stated, outcome, size = self._stated, self._outcome, len(self._stated)
        if isinstance(outcome, Unbounded):
            return {"start": outcome.point[:size], "ray": outcome.ray[:size]}
        sign = -1 if stated.is_negated and self.status == "optimal" else 1
        found: dict[str, Vector] = {
            "multipliers": [sign * y for y in stated.row_multipliers(outcome.multipliers)],
            "bound_multipliers": [
                sign * stated.scale * z for z in outcome.bound_multipliers[:size]
            ],
        }
        return found if isinstance(outcome, Infeasible) else found | {"x": outcome.point[:size]}

    def _column(self, key: str) -> "sympy.ImmutableMatrix | None":
        if key == "x" and isinstance(self._outcome, Minimum | Optimum):  # the others take longer
            return sympy_column(self._outcome.point[: len(self._stated)])
        return sympy_column(self._vectors[key]) if key in self._vectors else None

    def as_json(self) -> dict[str, Any]:
        vectors = dict.fromkeys(("x", "multipliers", "bound_multipliers", "start", "ray"))
        return {
            "status": self.status,
            "value": None if self._value is None else str(self._value),
            "unique": self.unique if isinstance(self._outcome, Optimum) else None,
            "names": list(self.names),
            "rows": [row.name for row in self._stated.rows],
            **vectors,
            **{key: strings(x) for key, x in self._vectors.items()},
            "notes": list(self.notes),
        }

    def summary(self) -> Summary:
        vectors, stated = self._vectors, self._stated
        if self.status == "unbounded":
            table: dict[str, Any] = {"variable": self.names, **vectors}
            way = "rises" if stated.is_negated else "falls"
            said = (
                f"The program is unbounded: from the start, the objective {way} without "
                "end along the ray."
            )
            return Summary([table], [said, *self.notes])
        rows = [
            (row.name, y) for row, y in zip(stated.rows, vectors["multipliers"], strict=True) if y
        ]
        pressing = zip(self.names, vectors["bound_multipliers"], strict=True)
        rows += [(f"bound on {name}", z) for name, z in pressing if z]
        limits: dict[str, Any] = {"limit": [x for x, _ in rows], "multiplier": [x for _, x in rows]}
        if self._value is None:
            said = (
                "The program is infeasible: with these multipliers the terms cancel, and "
                "the limits do not."
            )
            return Summary([limits], [said, *self.notes])
        said = "This is optimal."
        if isinstance(self._outcome, Optimum):
            said = (
                "The optimum is unique."
                if self.unique
                else "The optimum is not unique: this one has the least norm."
            )
        tables: list[dict[str, Any]] = [
            {"variable": self.names, "x": vectors["x"]},
            *[limits] * bool(rows),
        ]
        return Summary([*tables, {"": ["objective"], "value": [self._value]}], [said, *self.notes])
