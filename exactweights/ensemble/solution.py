"""The optimal weights of a problem, with everything that is known of them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import fmpq

from exactweights.ensemble import reduction
from exactweights.ensemble.certificate import certify
from exactweights.ensemble.contributions import Contributions
from exactweights.ensemble.floating import approximate
from exactweights.ensemble.moments import Moments
from exactweights.ensemble.noise import fragility_notes, undetermined
from exactweights.ensemble.prediction import Fitted, columns_for, combined
from exactweights.ensemble.region import Region
from exactweights.ensemble.rules import Comparison, compare
from exactweights.exact.display import sympy_column, sympy_number
from exactweights.exact.matrix import ZERO, Vector
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum
from exactweights.qp.statement import Statement
from exactweights.summary import Summarised, Summary
from exactweights.tables import frames
from exactweights.tables.dataset import Request

if TYPE_CHECKING:
    import sympy


def solve(moments: Moments, region: Region) -> "Solution":
    stated = reduction.statement(moments, region)
    return Solution(moments, region, stated, reduction.optimum(stated, region))


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Summarised):
    """Optimal weights w. With the `multiplier` L and the `bound_multipliers` m, 2Mw = L1 + m.

    An entry of m is positive only at a lower bound, and negative only at an upper bound.
    Without bounds m is zero, and L is twice the risk. A target mean and each constraint add their
    own multiplier times their coefficients to the right side.
    """

    # These hold FLINT's numbers, for the layers above. They are not a stable interface.
    moments: Moments
    region: Region
    stated: Statement
    optimum: Optimum  # its variables are the weights, any intercept, and then any slacks

    @property
    def bounds(self) -> Bounds:
        return self.region.bounds

    @property
    def exact_weights(self) -> Vector:
        return self.optimum.point[: len(self.names)]

    @property
    def exact_intercept(self) -> fmpq | None:
        return self.optimum.point[len(self.names)] if self.region.intercept else None

    @cached_property
    def exact_risk(self) -> fmpq:
        return self.stated.value(self.optimum)

    @cached_property
    def _multipliers(self) -> "_Multipliers":
        rows = iter(self.stated.row_multipliers(self.optimum.multipliers))
        total = None if self.region.free_sum else next(rows)
        return _Multipliers(total, next(rows) if self.region.target else None, list(rows))

    @property
    def _of_bounds(self) -> Vector:
        return [2 * z for z in self.optimum.bound_multipliers[: len(self.names)]]

    @property
    def intercept(self) -> "sympy.Rational | None":
        """What is added to the weighted predictions. None unless it was asked for."""
        return _optional(self.exact_intercept)

    @property
    def mean_multiplier(self) -> "sympy.Rational | None":
        """The rise in risk for each unit of the target mean. None if there is no target."""
        return _optional(self._multipliers.mean)

    @property
    def constraint_multipliers(self) -> "dict[str, sympy.Rational]":
        """By the text of each constraint: the rise in risk for a unit rise of its limit."""
        found: dict[str, fmpq] = defaultdict(fmpq)
        for row, y in zip(self.region.constraints, self._multipliers.constraints, strict=True):
            found[row.name] += y
        return {text: sympy_number(y) for text, y in found.items()}

    @property
    def _aim(self) -> dict[str, fmpq]:
        target, multiplier = self.region.target, self._multipliers.mean
        return (
            {"mean": target.mean, "mean_multiplier": multiplier}
            if target and multiplier is not None
            else {}
        )

    @property
    def names(self) -> tuple[str, ...]:
        return self.moments.members.names

    @cached_property
    def weights(self) -> "sympy.ImmutableMatrix":
        """A column of rationals. Of several optima, the one of least Euclidean norm."""
        return sympy_column(self.exact_weights)

    @property
    def risk(self) -> "sympy.Rational":
        return sympy_number(self.exact_risk)

    @property
    def variance(self) -> "sympy.Rational | None":
        """w'Cw. None if only M was given."""
        return sympy_number(self._parts["variance"]) if self._parts else None

    @property
    def squared_bias(self) -> "sympy.Rational | None":
        """(w'b)**2. None if only M was given."""
        return sympy_number(self._parts["squared bias"]) if self._parts else None

    @property
    def multiplier(self) -> "sympy.Rational | None":
        """That of the sum. None if the sum is free."""
        return _optional(self._multipliers.total)

    @property
    def bound_multipliers(self) -> "sympy.ImmutableMatrix":
        return sympy_column(self._of_bounds)

    @property
    def ridge(self) -> "sympy.Rational":
        return sympy_number(self.moments.ridge)

    @property
    def unique(self) -> bool:
        return self.optimum.other is None

    @property
    def second_optimum(self) -> "sympy.ImmutableMatrix | None":
        """Other weights within the bounds that have the same risk. None if there are none."""
        return None if self._other is None else sympy_column(self._other)

    @property
    def _other(self) -> Vector | None:
        return self.optimum.other and self.optimum.other[: len(self.names)]

    @property
    def flat_directions(self) -> "tuple[sympy.ImmutableMatrix, ...] | None":
        """A basis of the v with Mv = 0 and 1'v = 0, which lead to all other optima.

        None with bounds or inequalities, where the optima are no longer an affine set.
        """
        return None if self._flats is None else tuple(map(sympy_column, self._flats))

    @cached_property
    def undetermined(self) -> tuple[str, ...]:
        """The members whose weights rest on rounding noise in the input; usually none."""
        on_members = reduction.on_members(self.stated, self.optimum)
        return tuple(self.names[i] for i in undetermined(on_members, self.moments.noise))

    @property
    def fragile(self) -> bool:
        """Whether the weights, though exact, are not determined by the data."""
        return bool(self.undetermined)

    @property
    def notes(self) -> tuple[str, ...]:
        """Whatever was done to the input, or limits the meaning of the answer, in sentences."""
        return (*self.moments.notes, *fragility_notes(self.undetermined))

    @property
    def certificate(self) -> dict[str, Any]:
        """The proof, as new plain data for `json.dump` or `exactweights.verify.verify`."""
        return certify(self.moments, self.region, self.stated, self.optimum)

    def cross_check(self, digits: int) -> int:
        """Solve again in mpmath with `digits` digits, and count those that agree."""
        bounds = self.region.box("the cross-check")
        return approximate(self.moments.matrix, bounds, digits).agreement(self.optimum.point)

    def contributions(self) -> Contributions:
        """The errors' correlations, and the rise in risk when each member is left out."""
        return Contributions(
            self.moments, self.stated, self.exact_weights, self.exact_risk, self.notes
        )

    def predict(self, P: Any) -> "sympy.ImmutableMatrix":
        """The ensemble's prediction for each row of P. A frame's columns are matched by name."""
        series, members, point = frames.columns_of(P, "P"), self.moments.members, self.exact_weights
        dataset = frames.dataset_of(
            lambda: iter([series]), len(series[0].values), frames.index_of(P)
        )
        known = members.labels or self.names
        names = known if set(known) <= set(dataset.head.columns or ()) else self.names
        numbers = columns_for(dataset, names, point, by_position=True)
        request = Request(numbers, members.floats, all_rows=True, remedy="drop that row")
        fitted = Fitted(names, point, self.exact_intercept or ZERO)
        return sympy_column([x for batch in dataset.read(request) for x in combined(batch, fitted)])

    def as_json(self) -> dict[str, Any]:
        """Everything but the certificate, with rationals as strings."""
        other, multipliers = self._other, self._multipliers
        constraints = zip(self.region.constraints, multipliers.constraints, strict=True)
        return {
            "names": list(self.names),
            "weights": list(map(str, self.exact_weights)),
            "intercept": None if self.exact_intercept is None else str(self.exact_intercept),
            "risk": str(self.exact_risk),
            "variance": str(self._parts["variance"]) if self._parts else None,
            "squared_bias": str(self._parts["squared bias"]) if self._parts else None,
            **{key: str(value) for key, value in self._aim.items()},
            "unique": self.unique,
            "flat_directions": self._flats and [list(map(str, v)) for v in self._flats],
            "second_optimum": other and list(map(str, other)),
            "multiplier": None if multipliers.total is None else str(multipliers.total),
            "bound_multipliers": list(map(str, self._of_bounds)),
            "constraints": [{"text": row.name, "multiplier": str(y)} for row, y in constraints],
            "free_sum": self.region.free_sum,
            **self.bounds.as_json(),
            "ridge": str(self.moments.ridge),
            "fragile": self.fragile,
            "undetermined": list(self.undetermined),
            "notes": list(self.notes),
        }

    @cached_property
    def _parts(self) -> dict[str, fmpq]:
        x = self.optimum.point[: len(self.stated)]
        return reduction.objective(self.moments, self.region).parts_of(self.exact_risk, x)

    def compare(self) -> Comparison:
        """The usual rules beside the optimum, as `Problem.compare` gives them for this region."""
        return compare(self.moments, self.region)

    @cached_property
    def _flats(self) -> list[Vector] | None:
        return self._first_flats(None)

    def _first_flats(self, most: int | None) -> list[Vector] | None:
        program = self.optimum.program
        if program.bounds or self.unique:
            return None if program.bounds else []
        return [v[: len(self.names)] for v in program.flat_directions(range(len(program)), most)]

    def summary(self) -> Summary:
        weights, multipliers = self.exact_weights, self._multipliers
        held = [self.bounds.side(i, x) or "" for i, x in enumerate(weights)]
        members: dict[str, Any] = {"member": self.names, "weight": weights, "at bound": held}
        members["multiplier"] = [z if h else "" for z, h in zip(self._of_bounds, held, strict=True)]
        verdict = "The optimum is unique."
        if not self.unique:
            verdict = "The optimum is not unique: these weights have the least norm."
            flats = self._first_flats(MOST_FLATS + 1)
            if flats and len(flats) <= MOST_FLATS:
                members |= {f"flat direction {k + 1}": v for k, v in enumerate(flats)}
                verdict += " Adding any multiple of a flat direction gives another"
                verdict += ", with its own intercept." if self.region.intercept else "."
            else:
                members["second optimum"] = self._other
                verdict += " The JSON output lists the flat directions." if flats else ""
        rows = self.region.constraints
        constraints: dict[str, Any] = {"constraint": [row.name for row in rows]}
        constraints["binds"] = [
            "yes" if row.at(weights) in (row.lower, row.upper) else "no" for row in rows
        ]
        constraints["multiplier"] = multipliers.constraints
        totals = {"intercept": self.exact_intercept, "risk": self.exact_risk}
        totals |= {key.replace("_", " "): value for key, value in (self._parts | self._aim).items()}
        totals["sum-to-one multiplier"] = multipliers.total
        totals["sum of the weights"] = sum(weights, ZERO) if self.region.free_sum else None
        shown = {key: value for key, value in totals.items() if value is not None}
        tables = [
            members,
            *[constraints] * bool(rows),
            {"": list(shown), "value": list(shown.values())},
        ]
        return Summary(tables, [verdict, *self.notes])


MOST_FLATS = 3  # that are printed


class _Multipliers(NamedTuple):
    total: fmpq | None
    mean: fmpq | None
    constraints: Vector


def _optional(value: fmpq | None) -> "sympy.Rational | None":
    return None if value is None else sympy_number(value)
