"""Measure an answer against the truth, exactly, and give the verdict."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from flint import fmpq

from exactweights.audit.answer import Answer
from exactweights.audit.truth import Tolerances, Truth, norm
from exactweights.ensemble.mistakes import mistakes, shortcuts
from exactweights.exact.display import decimal
from exactweights.exact.matrix import ZERO, Vector, dot, from_double, to_double
from exactweights.summary import Summary

Rating = Literal["correct", "inaccurate", "failed", "wrong"]
# From best to worst: a solver that raises at least does not mislead.
VERDICTS: tuple[Rating, ...] = ("correct", "inaccurate", "failed", "wrong")
ALL_DIGITS = 16.0
MOST_SHOWN = 12  # members


@dataclass(frozen=True)
class Measures:
    nearest: Vector  # the optimum that is closest to the answer
    distance: float
    infeasibility: fmpq
    excess: fmpq
    tolerances: Tolerances


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The verdict on one case. Its measures are computed exactly, and rounded to be shown."""

    verdict: Rating
    message: str
    # These three are for the modules beside this one. They are not a stable interface.
    truth: Truth
    answer: Answer
    measures: Measures | None = None

    @property
    def name(self) -> str:
        return self.truth.case.name

    @property
    def digits(self) -> float | None:
        """The correct digits of the weights, relative to their norm. None if the solver failed."""
        if self.measures is None:
            return None
        error = max(self.measures.distance / norm(self.measures.nearest), 10**-ALL_DIGITS)
        return round(max(0.0, -math.log10(error)), 1)

    def as_json(self) -> dict[str, Any]:
        case, found = self.truth.case, self.measures
        return {
            "name": case.name,
            "family": case.family,
            "size": case.size,
            "verdict": self.verdict,
            "message": self.message,
            "warning": self.answer.warning or None,
            "condition": self.truth.condition,
            "digits": self.digits,
            "distance": found and found.distance,
            "tolerance": found and max(found.tolerances.distance, self.truth.promised),
            "infeasibility": found and to_double(found.infeasibility),
            "excess_risk": found and to_double(found.excess),
            "least_risk": to_double(self.truth.optimum.value),
        }

    def __repr__(self) -> str:
        return f"<{self.name}: {self.verdict}>"

    def explain(self) -> str:
        """The matrix, the weights beside the nearest optimum, and what is the matter."""
        case, weights = self.truth.case, self.answer.weights
        nearest = self.measures.nearest if self.measures else self.truth.optimum.point
        shown = list(range(case.size))
        if weights:
            shown.sort(key=lambda i: -abs(weights[i] - to_double(nearest[i])))
        shown = sorted(shown[:MOST_SHOWN])
        title = "optimum" if self.truth.optimum.other is None else "nearest optimum"
        table: dict[str, Any] = {
            "member": [self.truth.moments.members.names[i] for i in shown],
            "returned": [repr(weights[i]) if weights else "" for i in shown],
            title: [nearest[i] for i in shown],
        }
        sentences = [self.message, *self._likely_mistake()]
        if self.answer.warning:
            sentences.append(f"The solver warned: {self.answer.warning}")
        small = case.size <= MOST_SHOWN
        head = f"M = {case.literal()}" if small else f"{len(shown)} of the {case.size} members:"
        return f"{head}\n\n{Summary([table], sentences, whole_in_json=False).text()}"

    def _likely_mistake(self) -> list[str]:
        truth, size = self.truth, self.truth.case.size
        if self.verdict != "wrong" or self.measures is None or size > MOST_SHOWN:
            return []
        hidden = {"nonnegative": (0, None), "between -1 and 1": (-1, 1)}
        suspects = [
            (f"kept the weights {kept}", truth.problem.solve(lower=low, upper=high).optimum.point)
            for kept, (low, high) in hidden.items()
        ]
        known = (*mistakes(truth.problem, truth.solution.bounds), *shortcuts(truth.solution))
        suspects += [(found.name, found.weights) for found in known]
        names = dict.fromkeys(
            name
            for name, weights in suspects
            if math.dist(self.answer.weights, map(to_double, weights))
            < self.measures.distance / 1e4
        )
        return [f"It answers as if it {', or '.join(names)}."] if names else []


def judge(truth: Truth, answer: Answer) -> Result:
    if answer.failure:
        return Result("failed", f"The solver {answer.failure}.", truth, answer)
    weights = list(map(from_double, answer.weights))
    nearest = truth.optimum.nearest(weights)
    error = [a - b for a, b in zip(weights, nearest, strict=True)]
    squared, length = dot(error, error), norm(nearest)
    infeasibility, breach = _infeasibility(truth, weights)
    risk, least = truth.moments.matrix.quadratic(weights), truth.optimum.value
    allowed = truth.tolerances(length, truth.condition_along(error, infeasibility))
    found = Measures(nearest, norm(error), infeasibility, risk - least, allowed)

    def result(verdict: Rating, message: str = "") -> Result:
        return Result(verdict, message, truth, answer, found)

    promised = truth.promised
    if squared <= from_double(promised) ** 2:
        return result("correct")
    if infeasibility > from_double(allowed.infeasibility):
        return result("wrong", breach)
    if risk - least > allowed.excess:
        return result("wrong", _excess(risk, least))
    if squared <= from_double(allowed.distance) ** 2:
        return result("correct")
    if not truth.judgeable:
        return result(
            "inaccurate",
            f"No digit of the weights is right, though at a condition number of "
            f"{truth.condition:g} no method in doubles can promise one.",
        )
    excuse = f"a condition number of {truth.condition:g} excuses {allowed.distance:g}"
    return result(
        "inaccurate",
        f"The risk is right, but the weights are {found.distance:.2g} from the optimum, where "
        f"{f'rtol allows {promised:.2g}' if promised > allowed.distance else excuse}.",
    )


def _infeasibility(truth: Truth, weights: Vector) -> tuple[fmpq, str]:
    """The largest breach of a constraint, and a sentence on it."""
    total, bounds = sum(weights, ZERO), truth.solution.bounds
    gap, i = max((abs(x - bounds.clip(i, x)), i) for i, x in enumerate(weights))
    if gap <= abs(total - 1):
        return abs(total - 1), f"The weights sum to {decimal(total, 9)}, not to 1."
    name, bound = truth.moments.members.names[i], to_double(bounds.clip(i, weights[i]))
    return gap, f"The weight of {name} is {to_double(weights[i]):.9g}, past its bound of {bound:g}."


def _excess(risk: fmpq, least: fmpq) -> str:
    if not least:
        return f"The risk is {decimal(risk, 3)}, where 0 is possible."
    if risk < least * fmpq(11, 10):
        return f"The risk is {decimal(100 * (risk / least - 1), 2)}% above the least."
    return f"The risk is {decimal(risk / least, 3)} times the least."
