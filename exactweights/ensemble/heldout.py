"""Fit each rule on some rows and judge it on others, so that overfitting shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exactweights.ensemble.moments import Moments, from_sums
from exactweights.ensemble.reduction import Objective, objective
from exactweights.ensemble.region import Region
from exactweights.ensemble.rules import Comparison, Rule, compare, own_rule
from exactweights.ensemble.sums import Sums
from exactweights.errors import InputError, listing
from exactweights.exact.display import brief, sympy_number
from exactweights.exact.matrix import ONE, ZERO
from exactweights.progress import bar
from exactweights.summary import Summary
from exactweights.tables.table import locate

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TestedRule(Rule):
    """A rule with its risk on the fitted rows and on fresh ones. Neither includes a ridge."""

    __test__ = False  # for pytest, which goes by the name
    exact_risks: tuple[fmpq, fmpq]

    @property
    def train_risk(self) -> "sympy.Rational":
        return sympy_number(self.exact_risks[0])

    @property
    def test_risk(self) -> "sympy.Rational":
        return sympy_number(self.exact_risks[1])

    def as_json(self) -> dict[str, Any]:
        train, test = self.exact_risks
        return super().as_json() | {"train_risk": str(train), "test_risk": str(test)}

    def __repr__(self) -> str:
        return "<Rule: train risk {}; test risk {}>".format(*map(brief, self.exact_risks))


@dataclass(frozen=True, eq=False, repr=False)
class HeldOut(Comparison):
    """Rules with two risks each. With folds, the weights are those of a fit to all the rows."""

    _rules: Mapping[str, TestedRule]
    folds: tuple["HeldOut", ...] = ()

    def __getitem__(self, name: str) -> TestedRule:
        return self._rules[name]

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"folds": [fold.as_json()["rules"] for fold in self.folds]}

    def summary(self) -> Summary:
        usual = super().summary()
        train, test = zip(*(rule.exact_risks for rule in self._rules.values()), strict=True)
        titles = [name.replace("_", " ") for name in self]
        fitted, fresh = (
            listing([t for t, risk in zip(titles, risks, strict=True) if risk == min(risks)])
            for risks in (train, test)
        )
        verdict = f"Best on the fitted rows: {fitted}. Best on the fresh rows: {fresh}."
        risks = {"rule": titles, "risk on fitted rows": train, "risk on fresh rows": test}
        return Summary([risks, usual.tables[1]], [verdict, *self.notes], usual.narrow)


def held_out(train: Moments, test: Moments, region: Region) -> HeldOut:
    names, theirs = train.members.names, test.members.names
    if len(names) != len(theirs):
        raise InputError(
            f"the test has {len(theirs)} members and the fit has {len(names)}; give the same ones"
        )
    if region.free_sum and (train.predictions is None) != (test.predictions is None):
        raise InputError("with a free sum, the fit and the test both need predictions and outcomes")
    order = locate(theirs, names, "the members of the fit")
    fitted, rules = compare(train, region), {}

    def objectives(own: Region) -> list[Objective]:
        return [objective(moments, own, ridge=False) for moments in (train, test)]

    usual = objectives(Region(region.bounds))
    for name, rule in fitted.items():
        on_train, on_test = objectives(region) if name == own_rule(region) else usual
        weights = rule.exact_weights
        rest = [] if rule.exact_intercept is None else [rule.exact_intercept]
        risks = (
            on_train.risk([*weights, *rest]),
            on_test.risk([*(weights[i] for i in order), *rest]),
        )
        rules[name] = TestedRule(**vars(rule), exact_risks=risks)
    notes = [*fitted.notes, *(f"Test: {note}" for note in test.notes if note not in train.notes)]
    if train.rows and test.rows:
        notes.insert(0, f"Fitted on {train.rows:,} rows, and tested on {test.rows:,}.")
    return HeldOut(names, rules, tuple(notes), fitted.matrix, region)


def cross_validated(parts: Sequence[Sums], ridge: Any, region: Region) -> HeldOut:
    """Each part is the test once. The risks are the folds' means, weighted by their rows."""
    whole, folds = sum(parts[1:], parts[0]), []
    with bar() as show:
        for k, part in enumerate(parts):
            show(k / len(parts), f"fold {k + 1} of {len(parts)}")
            rest = from_sums(whole.without(part), ridge)
            folds.append(held_out(rest, from_sums(part, None), region))
    shares = [part.products[0, 0] / whole.products[0, 0] for part in parts]
    others = [(ONE - share) / (len(parts) - 1) for share in shares]

    def mean(name: str, side: int, weights: Sequence[fmpq]) -> fmpq:
        pairs = zip(folds, weights, strict=True)
        return sum((fold[name].exact_risks[side] * weight for fold, weight in pairs), ZERO)

    fitted = compare(from_sums(whole, ridge), region)
    rules = {
        name: TestedRule(**vars(rule), exact_risks=(mean(name, 0, others), mean(name, 1, shares)))
        for name, rule in fitted.items()
    }
    said = (
        f"The risks are means over {len(parts)} folds of consecutive rows. The weights are fitted "
        f"on all {whole.rows:,}."
    )
    return HeldOut(fitted.names, rules, (said, *fitted.notes), fitted.matrix, region, tuple(folds))
