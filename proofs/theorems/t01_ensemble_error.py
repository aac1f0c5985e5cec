"""The ensemble's error is w'e if the weights sum to one; if not, add (1'w - 1)Y.

The members predict f, the outcome is Y, and so their errors are e = f - Y1.
"""

from typing import Any

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, show
from exactweights.kernel.terms import variable
from exactweights.reasoning.search import follows
from proofs.support.check import Formula
from proofs.support.notation import equal, feasible, one, w
from proofs.support.theorem import theorem

f, Y = variable("f", "m"), variable("Y")
ensemble_error = w.T * f - Y


def mixed_errors(w: Any, f: Any, Y: Any, one: Any) -> Any:
    return w.T * (f - one * Y)


def in_general(w: Any, f: Any, Y: Any, one: Any) -> Any:
    return mixed_errors(w, f, Y, one) + (one.T * w - 1) * Y


@theorem(
    shows=[equal(ensemble_error, in_general(w, f, Y, one))],
    but_not=equal(ensemble_error, mixed_errors(w, f, Y, one)),
)
def any_weights() -> Fact:
    """For any weights, the ensemble's error is w'e + (1'w - 1)Y."""
    return show(equal(ensemble_error, in_general(w, f, Y, one)))


@theorem(
    given=[feasible(w)],
    shows=[equal(ensemble_error, mixed_errors(w, f, Y, one))],
    but_not=equal(ensemble_error, w.T * f),
)
def weights_that_sum_to_one(sums_to_one: Fact) -> Fact:
    """If the weights sum to one, the outcome drops out and the error is w'e."""
    return follows(equal(ensemble_error, mixed_errors(w, f, Y, one)), sums_to_one)


predictions = sympy.Matrix([[3, 5, 1], [4, 1, 7], [9, 8, 6], [2, 6, 3]])
outcomes = sympy.Matrix([4, 3, 7, 5])
summing, loose = sympy.Matrix([3, 5, -1]) / 7, sympy.Matrix([3, 5, 1]) / 7

# So the mean of (w'f - Y)**2 over some rows is the risk, which knows only their errors.
problem = ew.Problem.from_predictions(predictions, list(outcomes))
assert problem.risk(summing) == (predictions * summing - outcomes).norm() ** 2 / 4

INSTANCES = [
    Formula(formula, [weights, row, outcome, [1, 1, 1]], weights.dot(row) - outcome)
    for formula, weights in [(mixed_errors, summing), (in_general, loose)]
    for row, outcome in zip(predictions.tolist(), outcomes)
]
