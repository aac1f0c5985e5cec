"""The ensemble's error is w'e if the weights sum to one; if not, add (1'w - 1)Y.

The members predict f, the outcome is Y, and so their errors are e = f - Y1.
"""

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, show
from exactweights.kernel.terms import variable
from proofs.support.check import Instance
from proofs.support.model import Model
from proofs.support.notation import equal, feasible, one, w
from proofs.support.theorem import theorem

f, Y = variable("f", "m"), variable("Y")
e = f - Y * one
ensemble_error = w.T * f - Y


@theorem(
    shows=[equal(ensemble_error, w.T * e + (one.T * w - 1) * Y)],
    but_not=equal(ensemble_error, w.T * e),
)
def any_weights() -> Fact:
    """For any weights, the ensemble's error is w'e + (1'w - 1)Y."""
    return show(equal(ensemble_error, w.T * e + (one.T * w - 1) * Y))


@theorem(
    given=[feasible(w)],
    shows=[equal(ensemble_error, w.T * e)],
    but_not=equal(ensemble_error, w.T * f),
)
def weights_that_sum_to_one(sums_to_one: Fact) -> Fact:
    """If the weights sum to one, the outcome drops out and the error is w'e."""
    (in_general,) = any_weights()
    return in_general + sums_to_one * Y


# So the mean of (w'f - Y)**2 over some rows is the risk, which knows only their errors.
predictions, outcomes = [[3, 5, 1], [4, 1, 7], [9, 8, 6], [2, 6, 3]], [4, 3, 7, 5]
problem = ew.Problem.from_predictions(predictions, outcomes)
best = problem.solve().weights
errors = [
    Model.of({w: best, f: row, Y: y})(ensemble_error) for row, y in zip(predictions, outcomes)
]
INSTANCES = [Instance(problem, best, sympy.Matrix(errors).norm() ** 2 / len(errors))]
