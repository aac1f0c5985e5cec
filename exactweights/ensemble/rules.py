"""The usual rules for choosing weights, each measured against the optimum."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exactweights.ensemble.moments import Moments
from exactweights.ensemble.noise import fragility_notes, undetermined
from exactweights.errors import listing
from exactweights.exact.display import brief, sympy_column, sympy_number
from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector, normalised
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum, sum_to_one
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

    @property
    def weights(self) -> "sympy.ImmutableMatrix":
        return sympy_column(self.exact_weights)

    @property
    def risk(self) -> "sympy.Rational":
        return sympy_number(self.exact_risk)

    @property
    def excess(self) -> "sympy.Rational":
        return sympy_number(self.exact_excess)

    def as_json(self) -> dict[str, Any]:
        return {
            "weights": list(map(str, self.exact_weights)),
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
    bounds: Bounds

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
        return Summary([risks, weights], self.notes, narrow=titles)


def compare(moments: Moments, bounds: Bounds) -> Comparison:
    names, matrix, size = moments.members.names, moments.matrix, len(moments.members)
    free, simplex = Bounds.none(size), Bounds.nonnegative(size)
    best = moments.optimum(free)

    def rule(weights: Vector, notes: list[str]) -> Rule:
        risk = matrix.quadratic(weights)
        return Rule(weights, risk, risk - best.value, tuple(notes))

    def solved(optimum: Optimum, notes: list[str]) -> Rule:
        if optimum.other is not None:
            notes = [*notes, "Several weights do equally well; these have the least norm."]
        fragile = tuple(names[i] for i in undetermined(optimum, moments.noise))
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
    if bounds and bounds != simplex:
        rules["bounded"] = solved(moments.optimum(bounds), [])

    subjects: dict[str, list[str]] = {}
    for name, outcome in rules.items():
        for note in outcome.notes:
            subjects.setdefault(note, []).append(name.replace("_", " "))
    notes = [f"{', '.join(titles).capitalize()}: {note}" for note, titles in subjects.items()]
    return Comparison(names, rules, (*moments.notes, *notes), matrix, bounds)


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
