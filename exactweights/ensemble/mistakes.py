"""The catalogue of known mistakes: what each would give for a problem, and what to say of it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exactweights.ensemble.moments import Moments
from exactweights.ensemble.problem import Problem
from exactweights.ensemble.solution import Solution
from exactweights.ensemble.summing import sum_to_one
from exactweights.exact import linear
from exactweights.exact.matrix import (
    ZERO,
    Matrix,
    Vector,
    dot,
    from_flint,
    normalised,
    times,
    to_flint,
)
from exactweights.qp.bounds import Bounds


@dataclass(frozen=True, eq=False)
class Mistake:
    name: str
    feedback: str
    matrix: Matrix  # what is taken for M
    weights: Vector  # what is taken for the optimum


def misreadings(moments: Moments) -> Iterator[tuple[str, str, Matrix]]:
    """Each mistake that leads to another matrix than M: its name, its feedback, and the matrix."""
    M, C = moments.matrix, moments.covariance
    diagonal, independent = (Matrix.diagonal_of(A.diagonal()) for A in (M, C))
    halved = M + diagonal
    found = [
        ("used C for M", "The risk is variance plus squared bias, so use M = C + bb'.", C),
        (
            "forgot to double the cross term",
            "Each pair of members enters the risk twice, as 2 w[i] w[j] M[i, j].",
            Matrix(halved.ints, 2 * halved.denominator),
        ),
    ]
    ignoring = [diagonal]
    if (C - independent).ints.any() and (M - C).ints.any():
        ignoring += [independent + M - C, independent]
    feedback = "The entries off the diagonal count too, unless they are zero."
    found += [("ignored covariance", feedback, matrix) for matrix in ignoring]
    return (entry for entry in found if (entry[2] - M).ints.any())


def mistakes(problem: Problem, bounds: Bounds) -> Iterator[Mistake]:
    """Each mistake that this problem leaves room for. It may happen to give the right answer."""
    moments, M = problem.moments, problem.moments.matrix
    for name, feedback, matrix in misreadings(moments):
        yield Mistake(name, feedback, matrix, sum_to_one(matrix, bounds, moments.definite).point)

    free = moments.optimum(Bounds.none(len(M))).point
    if min(free) < 0:
        yield Mistake(
            "clipped negative weights",
            "Setting negative weights to zero and rescaling need not give the optimum: solve "
            "again without those members."
            if bounds
            else "Negative weights are allowed here.",
            M,
            normalised([max(x, ZERO) for x in free]),
        )
    singular = not moments.definite and linear.null_space(M.ints, most=1)
    if singular and sum(shares := _pseudo_inverse_of_ones(M), ZERO):
        yield Mistake(
            "used the pseudo-inverse",
            "For singular M, the pseudo-inverse ignores the null space, where the risk is zero.",
            M,
            normalised(shares),
        )


def shortcuts(solution: Solution) -> Iterator[Mistake]:
    """Simple weights that pass for the optimum. They are too common to diagnose a text by."""
    moments, optimum = solution.moments, solution.optimum
    M, size = moments.matrix, len(moments.matrix)
    risks = M.diagonal()
    if optimum.program.bounds:
        free = moments.optimum(Bounds.none(size)).point
        yield Mistake("ignored the bounds", "Every weight has to stay within its bounds.", M, free)
    if size == 2:
        feedback = "The member with the smaller risk gets the larger weight."
        yield Mistake("swapped the weights", feedback, M, optimum.point[::-1])
    if any(risks):
        feedback = "A larger error calls for a smaller weight, not a larger one."
        yield Mistake("weighted by the risks", feedback, M, normalised(risks))
    feedback = "Equal weights are optimal only if every row of M has the same sum."
    yield Mistake("took equal weights", feedback, M, [fmpq(1, size)] * size)
    best = [fmpq(int(i == risks.index(min(risks)))) for i in range(size)]
    feedback = (
        "A worse member can still lower the risk, where its errors differ from the best one's."
    )
    yield Mistake("took the best member alone", feedback, M, best)


def misjudged_risks(moments: Moments, w: Vector) -> Iterator[tuple[str, str, fmpq]]:
    """The name of each mistake in working out the risk of w, its feedback, and what it gives."""
    M = moments.matrix
    for name, feedback, matrix in misreadings(moments):
        yield name, feedback, matrix.quadratic(w)
    feedback = "The risk is not the weighted mean of the members' risks: each weight is squared."
    yield "did not square the weights", feedback, dot(w, M.diagonal())
    risk = M.quadratic(w)
    feedback = "The weights already sum to one, so there is nothing left to divide by."
    yield "divided by the number of members", feedback, risk / len(M)
    yield "doubled the risk", "Only the cross terms are doubled, and not the whole.", 2 * risk
    for weight, own in zip(w, M.diagonal(), strict=True):
        if 0 < weight**2 * own < risk:
            feedback = "Each member adds its own term, w[i]^2 M[i, i]."
            yield "left out a member's term", feedback, risk - weight**2 * own
    if moments.rows:
        feedback = "Divide the sum of the squares by the number of rows."
        yield "did not average over the rows", feedback, risk * moments.rows


def _pseudo_inverse_of_ones(M: Matrix) -> Vector:
    """A multiple of pinv(M) 1, which is My for any y with MMMy = M1."""
    cube = from_flint(to_flint(M.ints) ** 3)
    y = linear.solve(cube, list(map(fmpq, np.sum(M.ints, axis=1))))
    assert y is not None, "M1 lies in the range of M"
    return times(M.ints, y)
