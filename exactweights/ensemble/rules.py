"""The usual rules for choosing weights, each measured against the optimum."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exactweights.ensemble import reduction
from exactweights.ensemble.moments import Moments
from exactweights.ensemble.noise import fragility_notes, undetermined
from exactweights.ensemble.region import Region
from exactweights.ensemble.summing import sum_to_one
from exactweights.errors import listing
from exactweights.exact.display import brief, sympy_column, sympy_number
from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector, normalised
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum
from exactweights.summary import Summarised, Summary

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True, eq=False, repr=False)
class Rule:
    """One rule's weights, their risk under M, and its excess over the sum-to-one optimum."""

    # These three hold FLINT's numbers, for the layers above. They are not a stable interface.
    exact_weights: Vector
    exact_risk: fmpq
    exact_excess: fmpq
    notes: tuple[str, ...] = ()
    undetermined: tuple[str, ...] = ()
    exact_intercept: fmpq | None = None

    @property
    def weights(self) -> "sympy.ImmutableMatrix":
        return sympy_column(self.exact_weights)

    @property
    def intercept(self) -> "sympy.Rational | None":
        return None if self.exact_intercept is None else sympy_number(self.exact_intercept)

    @property
    def risk(self) -> "sympy.Rational":
        return sympy_number(self.exact_risk)

    @property
    def excess(self) -> "sympy.Rational":
        return sympy_number(self.exact_excess)

    def as_json(self) -> dict[str, Any]:
        return {
            "weights": list(map(str, self.exact_weights)),
            "intercept": None if self.exact_intercept is None else str(self.exact_intercept),
            "risk": str(self.exact_risk),
            "excess": str(self.exact_excess),
            "undetermined": list(self.undetermined),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        weights = listing([brief(x) for x in self.exact_weights])
        return f"<Rule: weights {weights}; risk {brief(self.exact_risk)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Mapping[str, Rule], Summarised):
    """The rules, by name."""

    names: tuple[str, ...]
    _rules: Mapping[str, Rule]
    notes: tuple[str, ...]
    # These two are for the layers above. They are not a stable interface.
    matrix: Matrix
    region: Region

    @property
    def bounds(self) -> Bounds:
        return self.region.bounds

    def __getitem__(self, name: str) -> Rule:
        return self._rules[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rules)

    def __len__(self) -> int:
        return len(self._rules)

    def as_json(self) -> dict[str, Any]:
        rules = {name: rule.as_json() for name, rule in self.items()}
        return {"names": list(self.names), "rules": rules, "notes": list(self.notes)}

    def summary(self) -> Summary:
        titles = [name.replace("_", " ") for name in self]
        risks: dict[str, Any] = {"rule": titles}
        risks["risk"] = [rule.exact_risk for rule in self.values()]
        risks["excess"] = [rule.exact_excess for rule in self.values()]
        weights: dict[str, Any] = {"weights": self.names}
        weights |= {
            title: rule.exact_weights for title, rule in zip(titles, self.values(), strict=True)
        }
        if self.region.intercept:
            weights["weights"] = [*self.names, reduction.INTERCEPT]
            for title, rule in zip(titles, self.values(), strict=True):
                weights[title] = [
                    *rule.exact_weights,
                    "" if rule.exact_intercept is None else rule.exact_intercept,
                ]
        return Summary([risks, weights], self.notes, narrow=titles)


def own_rule(region: Region) -> str | None:
    """The name of the rule that a region adds to the usual ones, if it adds one."""
    if region.free_sum or region.intercept:
        return "_with_".join(["free_sum"] * region.free_sum + ["intercept"] * region.intercept)
    if not region.is_box:
        return "constrained"
    is_usual = not region.bounds or region.bounds == Bounds.nonnegative(len(region.bounds.lower))
    return None if is_usual else "bounded"


def compare(moments: Moments, region: Region) -> Comparison:
    names, matrix, size = moments.members.names, moments.matrix, len(moments.members)
    free, simplex = Bounds.none(size), Bounds.nonnegative(size)
    best = moments.optimum(free)

    def rule(weights: Vector, notes: list[str]) -> Rule:
        risk = matrix.quadratic(weights)
        return Rule(weights, risk, risk - best.value, tuple(notes))

    def solved(optimum: Optimum, notes: list[str], risk: fmpq | None = None) -> Rule:
        if optimum.other is not None:
            notes = [*notes, "Several weights do equally well; these have the least norm."]
        fragile = tuple(names[i] for i in undetermined(optimum, moments.noise))
        if risk is None:
            on_matrix = optimum.program.hessian is matrix
            risk = optimum.value if on_matrix else matrix.quadratic(optimum.point)
        notes = [*notes, *fragility_notes(fragile)]
        return Rule(optimum.point, risk, risk - best.value, tuple(notes), fragile)

    assumed = (
        ["Only M was given, so the bias is assumed to be zero."] if moments.bias is None else []
    )
    weights, riskless = _inverse_variance(moments)
    rules = {
        "equal": rule([fmpq(1, size)] * size, []),
        "best_single": rule(*_best_single(moments)),
        "inverse_variance": rule(weights, assumed + riskless),
        "variance_only": solved(
            sum_to_one(moments.covariance, free, moments.definite) if moments.biased else best,
            assumed,
        ),
        "nonnegative": solved(moments.optimum(simplex), []),
        "optimal": solved(best, []),
    }
    if own := own_rule(region):
        stated = reduction.statement(moments, region)
        found = reduction.optimum(stated, region)
        fitted = solved(reduction.on_members(stated, found), [], stated.value(found))
        rules[own] = replace(
            fitted, exact_intercept=found.point[size] if region.intercept else None
        )

    subjects: dict[str, list[str]] = {}
    for name, outcome in rules.items():
        for note in outcome.notes:
            subjects.setdefault(note, []).append(name.replace("_", " "))
    notes = [f"{', '.join(titles).capitalize()}: {note}" for note, titles in subjects.items()]
    return Comparison(names, rules, (*moments.notes, *notes), matrix, region)


def _best_single(moments: Moments) -> tuple[Vector, list[str]]:
    risks = moments.matrix.diagonal()
    least = min(risks)
    tied = [name for name, risk in zip(moments.members.names, risks, strict=True) if risk == least]
    weights = [ZERO] * len(risks)
    weights[risks.index(least)] = ONE
    return weights, [f"There is a tie of {listing(tied)}; the first is shown."] if tied[1:] else []


def _inverse_variance(moments: Moments) -> tuple[Vector, list[str]]:
    variances = moments.covariance.diagonal()
    riskless = [name for name, v in zip(moments.members.names, variances, strict=True) if not v]
    shares = [ZERO if v else ONE for v in variances] if riskless else [1 / v for v in variances]
    notes = (
        [f"Members of zero variance share all the weight: {listing(riskless)}."] if riskless else []
    )
    return normalised(shares), notes
