"""Claims about a declared problem: its weights, risks, uniqueness, definiteness and ranking."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import fmpq

from exactweights.claims import numeric, wording
from exactweights.claims.finding import Outcome
from exactweights.ensemble.mistakes import mistakes
from exactweights.ensemble.problem import Problem
from exactweights.ensemble.rules import Comparison
from exactweights.errors import InputError, NotPositiveSemidefiniteError, quote
from exactweights.exact.definite import prove
from exactweights.exact.display import brief
from exactweights.exact.matrix import Matrix, Vector
from exactweights.exact.numbers import looks_numeric, to_rational
from exactweights.notation.arrays import Array
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import ranges
from exactweights.notation.scalars import require
from exactweights.notation.tree import Layout, Power, Tree, literal, names
from exactweights.qp.bounds import Bounds
from exactweights.tables.table import locate

HALF = literal(fmpq(1, 2))
SENTENCES = ("unique", "psd", "ranking")
_CLAIM = re.compile(
    r"(?P<kind>weights|risk|variance|squared[ _]bias)(?: of (?P<rule>.+))?"
    r"|(?P<one>weight) (?:of )?(?P<member>.+?)(?: under (?P<under>.+))?"
    r"|(?P<plain>matrix|unique|psd|ranking)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Claim:
    """What a printed value is said to be. With no rule, it is about the problem's own optimum."""

    kind: str
    rule: str | None = None
    member: str | None = None
    weights: tuple[fmpq, ...] = ()  # that the text has chosen, in place of a rule

    @staticmethod
    def read(words: str) -> "Claim":
        match = _CLAIM.fullmatch(" ".join(words.split()))
        if match is None:
            raise InputError(
                f"{quote(words)} is not a claim; use weights, risk, variance or squared bias (each "
                "with 'of RULE' if wanted), weight of MEMBER, matrix, unique, psd or ranking"
            )
        kind = (match["kind"] or match["one"] or match["plain"]).lower().replace("_", " ")
        rule = match["rule"] or match["under"]
        return Claim(kind, rule and wording.rule(rule), match["member"])


class Declared:
    """A problem that a text declares. Its matrix may be indefinite, if the text says so."""

    def __init__(self, build: Callable[[], tuple[Problem, Bounds]], inputs: Any = ()) -> None:
        self.refusal: NotPositiveSemidefiniteError | None = None
        self.place = ""  # where the text fixes it, if no comment does
        self.exact = set(_sizes(inputs))
        try:
            self.problem, self.bounds = build()
        except NotPositiveSemidefiniteError as error:
            self.refusal = error
        else:
            self.moments = self.problem.moments
            self.optimum = self.problem.solve(**self.bounds.keywords).optimum
            self.exact |= set(map(abs, [*self.moments.matrix.entries(), *self.optimum.point]))

    @cached_property
    def rules(self) -> Comparison:
        return self.problem.compare(**self.bounds.keywords)

    def weights(self, claim: Claim) -> Vector:
        if claim.weights or claim.rule in (None, "bounded"):
            return list(claim.weights) or self.optimum.point
        return self.rules[str(claim.rule)].exact_weights

    def sentence(self, claim: Claim, text: str) -> Outcome:
        if claim.kind == "psd":
            strict, said = wording.definiteness(text)
            if self.refusal:
                return _truth(not said, str(self.refusal).partition(". ")[0] + ".")
            proof = self.moments.proof or prove(self.moments.matrix)
            kind = "positive definite" if proof.definite else "positive semidefinite, and singular"
            return _truth(said == (proof.definite or not strict), f"M is {kind}.")
        if self.refusal:
            raise self.refusal
        if claim.kind == "unique":
            other = self.optimum.other
            fact = (
                "The optimum is unique."
                if other is None
                else f"Both {_show(self.optimum.point)} and {_show(other)} are optimal."
            )
            return _truth(wording.uniqueness(text) == (other is None), fact)
        for comparison in wording.ranking(text):
            pair = comparison.left, comparison.right
            risks = [
                self.moments.matrix.quadratic(self.weights(Claim("weights", rule))) for rule in pair
            ]
            if not numeric.ORDERS[comparison.order](*risks):
                found = " and ".join(
                    f"{r.replace('_', ' ')} has risk {brief(x)}"
                    for r, x in zip(pair, risks, strict=True)
                )
                return Outcome("wrong", f"The text says {comparison}, but {found}.")
        return Outcome("exact")

    def size(self, claim: Claim) -> int:
        """How many numbers the claim is about."""
        if self.refusal:
            raise self.refusal
        count = len(self.moments.members)
        return {"weights": count, "matrix": count * count}.get(claim.kind, 1)

    def number(self, claim: Claim, printed: Tree, about: bool) -> Outcome:
        """Judge a printed value. `about` is whether the text calls it approximate."""
        if names(printed):
            raise UnreadableError("the value is not written in numbers")
        count = len(ranges(printed).entries())
        if count != self.size(claim):
            raise UnreadableError(
                f"it shows {count} numbers, and the claim is about {self.size(claim)}"
            )

        def against(values: Vector) -> Outcome:
            tree = _like(printed, values)
            is_root = claim.kind == "standard deviation"
            return numeric.judge(
                Power(tree, HALF) if is_root else tree, "~" if about else "=", printed, self.exact
            )

        truth = self._values(claim, self.moments.matrix, self.weights(claim))
        outcome = against(truth)
        if outcome.verdict != "exact" and claim.kind in ("weights", "weight"):
            for rival in self._rivals(claim, printed):
                outcome = min(
                    outcome, against(self._values(claim, self.moments.matrix, rival)), key=rank
                )
        if outcome.verdict in ("exact", "unchecked"):
            return outcome
        shown = _show(truth)
        if claim.kind == "standard deviation":
            shown = numeric.show(ranges(Power(literal(truth[0]), HALF)))
        message = f"The exact value is {shown}."
        if outcome.verdict == "wrong":
            message += self._diagnosis(claim, against)
        return Outcome(outcome.verdict, message)

    def _values(self, claim: Claim, matrix: Matrix, weights: Vector) -> Vector:
        if claim.kind in ("weights", "matrix"):
            return list(weights) if claim.kind == "weights" else matrix.entries()
        if claim.kind == "weight":
            return [weights[self._member(claim)]]
        if claim.kind == "covariance":
            require(len(weights) == 2, "there are several pairs of members")
            return [self.moments.covariance.rows()[0][1]]
        risk = matrix.quadratic(weights)
        values = {"risk": risk} | self.moments.parts_of(risk, weights)
        if claim.kind == "standard deviation":
            return [values.get("variance", risk)]  # its root is taken when it is compared
        if claim.kind == "variance" and self.place:
            return [values.get("variance", risk)]
        if claim.kind not in values:
            raise InputError(
                f"the {claim.kind} is unknown for second_moment; declare the covariance"
            )
        return [values[claim.kind]]

    def _bounds(self, rule: str | None) -> Bounds:
        size = len(self.moments.members)
        if rule in (None, "bounded"):
            return self.bounds
        return Bounds.nonnegative(size) if rule == "nonnegative" else Bounds.none(size)

    def _member(self, claim: Claim) -> int:
        members, member = self.moments.members.names, str(claim.member)
        numbers = [str(k + 1) for k in range(len(members))]
        return locate(
            [member],
            numbers if member in numbers and member not in members else members,
            "the members",
        )[0]

    def _rivals(self, claim: Claim, printed: Tree) -> list[Vector]:
        """Other weights that the rule could equally give, and that match the printed ones."""
        size, moments = len(self.moments.members), self.moments
        if claim.rule == "best_single":
            risks = moments.matrix.diagonal()
            return [
                [fmpq(int(i == j)) for j in range(size)]
                for i in range(size)
                if risks[i] == min(risks)
            ]
        if claim.rule in ("equal", "inverse_variance") or claim.weights or moments.definite:
            return []
        matrix = moments.covariance if claim.rule == "variance_only" else moments.matrix
        bounds = self._bounds(claim.rule)
        least, found = matrix.quadratic(self.weights(claim)), []
        members = range(size) if claim.kind == "weights" else [self._member(claim)]
        exact, forms = ranges(printed).entries(), numeric.printed(printed)
        rounded = [
            f.rounding() if f and len(forms) == len(exact) and f.number.is_decimal else x
            for f, x in zip(forms * len(exact), exact, strict=False)
        ]
        for box in (exact, rounded):
            lower, upper = list(bounds.lower), list(bounds.upper)
            for i, (low, high) in zip(members, box, strict=True):
                lower[i], upper[i] = bounds.clip(i, low), bounds.clip(i, high)
            try:
                optimum = Problem(matrix.rows()).solve(lower=lower, upper=upper).optimum
            except InputError:  # the printed weights cannot sum to one
                continue
            found += [optimum.point] if optimum.value == least else []
        return found

    def _diagnosis(self, claim: Claim, against: Callable[[Vector], Outcome]) -> str:
        """The known mistake that gives the printed value, exactly if possible, or else rounded."""
        optima = (
            None,
            "bounded",
            "optimal",
            "nonnegative",
            *["variance_only"] * (not self.moments.biased),
        )
        solves = claim.rule in optima and not claim.weights
        fits = []
        for mistake in mistakes(self.problem, self._bounds(claim.rule)):
            weights = mistake.weights if solves else self.weights(claim)
            for matrix in (mistake.matrix, self.moments.matrix):
                outcome = against(self._values(claim, matrix, weights))
                fits += (
                    [(rank(outcome), mistake)] if outcome.verdict in ("exact", "rounded") else []
                )
        if not fits:
            return ""
        _, likeliest = min(fits, key=lambda fit: fit[0])
        return f"\nLikely mistake: {likeliest.name}. {likeliest.feedback}"


def rank(outcome: Outcome) -> int:
    return ("exact", "rounded", "drift", "wrong", "unchecked").index(outcome.verdict)


def _truth(holds: bool, fact: str) -> Outcome:
    return Outcome("exact") if holds else Outcome("wrong", fact)


def _show(values: Vector) -> str:
    return numeric.show(Array([[(x, x) for x in values]]))


def _like(printed: Tree, values: Sequence[fmpq]) -> Tree:
    """The values as an expression of the printed one's shape."""
    height, width = ranges(printed).shape
    return Layout(tuple(tuple(map(literal, values[i * width :][:width])) for i in range(height)))


def _sizes(value: Any) -> list[fmpq]:
    if isinstance(value, dict | list):
        return [
            x
            for item in (value.values() if isinstance(value, dict) else value)
            for x in _sizes(item)
        ]
    return (
        [abs(to_rational(value, "a number"))]
        if isinstance(value, str) and looks_numeric(value)
        else []
    )
