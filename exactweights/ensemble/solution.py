"""The optimal weights of a problem, with everything that is known of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exactweights.ensemble.certificate import certify
from exactweights.ensemble.contributions import Contributions
from exactweights.ensemble.floating import approximate
from exactweights.ensemble.moments import Moments
from exactweights.ensemble.noise import fragility_notes, undetermined
from exactweights.ensemble.prediction import columns_for, combined
from exactweights.ensemble.rules import Comparison, compare
from exactweights.ensemble.targets import mean_multiplier
from exactweights.errors import InputError
from exactweights.exact.display import sympy_column, sympy_number
from exactweights.exact.matrix import Vector, dot
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum
from exactweights.summary import Summarised, Summary
from exactweights.tables import frames
from exactweights.tables.dataset import Request

if TYPE_CHECKING:
    import sympy


def solve(moments: Moments, bounds: Bounds) -> "Solution":
    return Solution(moments, moments.optimum(bounds))


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Summarised):
    """Optimal weights w. With the `multiplier` L and the `bound_multipliers` m, 2Mw = L1 + m.

    An entry of m is positive only at a lower bound, and negative only at an upper bound.
    Without bounds m is zero, and L is twice the risk. At a target mean, the right side also has
    the `mean_multiplier` times the means.
    """

    # These hold FLINT's numbers, for the layers above. They are not a stable interface.
    moments: Moments
    optimum: Optimum
    means: Vector | None = None  # if the weights were held to a mean

    @property
    def bounds(self) -> Bounds:
        return self.optimum.program.bounds

    @property
    def exact_mean(self) -> fmpq:
        assert self.means is not None
        return dot(self.means, self.optimum.point)

    @property
    def mean_multiplier(self) -> "sympy.Rational | None":
        """The rise in risk for each unit of the target mean. None if there is no target."""
        return sympy_number(self._aim["mean_multiplier"]) if self._aim else None

    @cached_property
    def _aim(self) -> dict[str, fmpq]:
        if self.means is None:
            return {}
        return {
            "mean": self.exact_mean,
            "mean_multiplier": mean_multiplier(self.optimum, self.means),
        }

    @property
    def names(self) -> tuple[str, ...]:
        return self.moments.members.names

    @cached_property
    def weights(self) -> "sympy.ImmutableMatrix":
        """A column of rationals. Of several optima, the one of least Euclidean norm."""
        return sympy_column(self.optimum.point)

    @property
    def risk(self) -> "sympy.Rational":
        return sympy_number(self.optimum.value)

    @property
    def variance(self) -> "sympy.Rational | None":
        """w'Cw. None if only M was given."""
        return sympy_number(self._parts["variance"]) if self._parts else None

    @property
    def squared_bias(self) -> "sympy.Rational | None":
        """(w'b)**2. None if only M was given."""
        return sympy_number(self._parts["squared bias"]) if self._parts else None

    @property
    def multiplier(self) -> "sympy.Rational":
        return sympy_number(2 * self.optimum.multipliers[0])

    @property
    def bound_multipliers(self) -> "sympy.ImmutableMatrix":
        return sympy_column([2 * x for x in self.optimum.bound_multipliers])

    @property
    def ridge(self) -> "sympy.Rational":
        return sympy_number(self.moments.ridge)

    @property
    def unique(self) -> bool:
        return self.optimum.other is None

    @property
    def second_optimum(self) -> "sympy.ImmutableMatrix | None":
        """Other weights within the bounds that have the same risk. None if there are none."""
        return None if self.optimum.other is None else sympy_column(self.optimum.other)

    @property
    def flat_directions(self) -> "tuple[sympy.ImmutableMatrix, ...] | None":
        """A basis of the v with Mv = 0 and 1'v = 0, which lead to all other optima.

        None with bounds, where the optima are no longer an affine set.
        """
        return None if self._flats is None else tuple(map(sympy_column, self._flats))

    @cached_property
    def undetermined(self) -> tuple[str, ...]:
        """The members whose weights rest on rounding noise in the input; usually none."""
        return tuple(self.names[i] for i in undetermined(self.optimum, self.moments.noise))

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
        return certify(self.moments, self.optimum, self.means)

    def cross_check(self, digits: int) -> int:
        """Solve again in mpmath with `digits` digits, and count those that agree."""
        self._require_no_target("cross_check")
        return approximate(self.moments.matrix, self.bounds, digits).agreement(self.optimum.point)

    def contributions(self) -> Contributions:
        """The errors' correlations, and the rise in risk when each member is left out."""
        self._require_no_target("contributions")
        return Contributions(self.moments, self.optimum, self.notes)

    def _require_no_target(self, job: str) -> None:
        if self.means is not None:
            raise InputError(f"{job}() is for an optimum with no target mean; use solve() first")

    def predict(self, P: Any) -> "sympy.ImmutableMatrix":
        """The ensemble's prediction for each row of P. A frame's columns are matched by name."""
        series, members, point = frames.columns_of(P, "P"), self.moments.members, self.optimum.point
        dataset = frames.dataset_of(
            lambda: iter([series]), len(series[0].values), frames.index_of(P)
        )
        known = members.labels or self.names
        names = known if set(known) <= set(dataset.head.columns or ()) else self.names
        numbers = columns_for(dataset, names, point, by_position=True)
        request = Request(numbers, members.floats, all_rows=True, remedy="drop that row")
        return sympy_column([x for batch in dataset.read(request) for x in combined(batch, point)])

    def as_json(self) -> dict[str, Any]:
        """Everything but the certificate, with rationals as strings."""
        optimum, other = self.optimum, self.optimum.other
        return {
            "names": list(self.names),
            "weights": list(map(str, optimum.point)),
            "risk": str(optimum.value),
            "variance": str(self._parts["variance"]) if self._parts else None,
            "squared_bias": str(self._parts["squared bias"]) if self._parts else None,
            **{key: str(value) for key, value in self._aim.items()},
            "unique": self.unique,
            "flat_directions": self._flats and [list(map(str, v)) for v in self._flats],
            "second_optimum": other and list(map(str, other)),
            "multiplier": str(2 * optimum.multipliers[0]),
            "bound_multipliers": [str(2 * x) for x in optimum.bound_multipliers],
            **self.bounds.as_json(),
            "ridge": str(self.moments.ridge),
            "fragile": self.fragile,
            "undetermined": list(self.undetermined),
            "notes": list(self.notes),
        }

    @cached_property
    def _parts(self) -> dict[str, fmpq]:
        return self.moments.parts_of(self.optimum.value, self.optimum.point)

    def compare(self) -> Comparison:
        """The usual rules beside the optimum, as `Problem.compare` gives them for these bounds."""
        return compare(self.moments, self.bounds)

    @cached_property
    def _flats(self) -> list[Vector] | None:
        program = self.optimum.program
        if program.bounds or self.unique:
            return None if program.bounds else []
        return program.flat_directions(range(len(self.names)))

    def summary(self) -> Summary:
        optimum, bounds = self.optimum, self.bounds
        held = [bounds.side(i, x) or "" for i, x in enumerate(optimum.point)]
        members: dict[str, Any] = {"member": self.names, "weight": optimum.point, "at bound": held}
        members["multiplier"] = [
            2 * x if h else "" for x, h in zip(optimum.bound_multipliers, held, strict=True)
        ]
        verdict = "The optimum is unique."
        if optimum.other is not None:
            verdict = "The optimum is not unique: these weights have the least norm."
            flats = (
                None
                if bounds
                else optimum.program.flat_directions(range(len(held)), MOST_FLATS + 1)
            )
            if flats and len(flats) <= MOST_FLATS:
                members |= {f"flat direction {k + 1}": v for k, v in enumerate(flats)}
                verdict += " Adding any multiple of a flat direction gives another."
            else:
                members["second optimum"] = optimum.other
                verdict += " The JSON output lists the flat directions." if flats else ""
        totals = {"risk": optimum.value}
        totals |= {key.replace("_", " "): value for key, value in (self._parts | self._aim).items()}
        totals["sum-to-one multiplier"] = 2 * optimum.multipliers[0]
        return Summary(
            [members, {"": list(totals), "value": list(totals.values())}], [verdict, *self.notes]
        )


MOST_FLATS = 3  # that are printed
