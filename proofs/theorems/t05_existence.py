"""Every semidefinite M has an optimum, and exactly one optimum of least norm.

Write M = A'A, so that the risk is the squared length of Aw. Weights that sum to one are the equal
weights c plus a vector that P = I - 11'/m leaves alone. So Aw ranges over the affine set
Ac + range(B), where B = AP, and the least risk belongs to its closest point to the origin.
That point is Ac less its projection on range(B). The pseudo-inverse names the projection, and
below it is proved, not assumed, to be the closest.
"""

from collections.abc import Sequence

import exactweights as ew
from exactweights.kernel.rules import (
    Exists,
    Fact,
    assume,
    exists,
    factor,
    generalise,
    obtain,
    penrose,
    show,
    some_members,
    square,
    vanishes,
    witness,
)
from exactweights.kernel.terms import Term, pinv, variable
from proofs.support import decide
from proofs.support.check import Instance
from proofs.support.closest_point import closest_point
from proofs.support.lemmas import reciprocal
from proofs.support.model import DEFINITIONS, Model
from proofs.support.notation import (
    I,
    M,
    at_least,
    equal,
    feasible,
    m,
    nonzero,
    one,
    risk,
    semidefinite,
    shortest,
    unbeaten,
    w,
    x,
    z,
)
from proofs.support.theorem import theorem

A = variable("A", "m", "m")
c, P = pinv(m) * one, I - pinv(m) * one * one.T
B = A * P
X = pinv(B)
best = c - X * A * c


def length(v: Term) -> Term:
    """Squared."""
    return v.T * v


@theorem(
    shows=[feasible(best), equal(B.T * A * best, 0), equal(X, B.T * X.T * X)],
    but_not=equal(A * best, 0),
)
def foot_of_the_perpendicular() -> Sequence[Fact]:
    """The weights c - pinv(B)Ac sum to one, and their image is perpendicular to the affine set."""
    first, second, third, fourth = penrose(B)
    unit, _ = reciprocal(m, some_members("m"))
    # The columns of X lie in the range of B' = PA', so each sums to zero.
    in_range = show(equal(X, B.T * X.T * X), -second - fourth * X)
    level = show(equal(one.T * X, 0), one.T * in_range - unit * one.T * A.T * X.T * X)
    # So AX = BX, and B' annihilates I - BX.
    annihilates = show(equal(B.T * B * X, B.T), first.T - B.T * third)
    perpendicular = -((annihilates + B.T * A * c * level) * A * c)
    return unit - level * A * c, perpendicular, in_range


@theorem(
    given=[feasible(x)],
    shows=[equal(length(A * x), length(A * best) + length(A * (x - best)))],
    but_not=equal(length(A * x), length(A * c) + length(A * (x - c))),
)
def closest(x_sums_to_one: Fact) -> Fact:
    """By Pythagoras, that image is the point of the affine set closest to the origin."""
    sums_to_one, perpendicular, _ = foot_of_the_perpendicular()
    keeps_the_sum = x_sums_to_one - sums_to_one  # so A(x - best) = B(x - best)
    no_cross_term = (x - best).T * perpendicular + keeps_the_sum * (A * c).T * A * best
    return 2 * show(equal((A * (x - best)).T * A * best, 0), no_cross_term)


@theorem(
    given=[feasible(x), at_least(length(A * best), length(A * x))],
    shows=[equal(length(x), length(best) + length(x - best))],
    but_not=equal(x, best),
)
def least_norm(x_sums_to_one: Fact, x_does_as_well: Fact) -> Fact:
    """Any other optimum differs from those weights at a right angle, and so is longer."""
    sums_to_one, _, in_range = foot_of_the_perpendicular()
    (pythagoras,) = closest(x_sums_to_one)
    step, keeps_the_sum = x - best, x_sums_to_one - sums_to_one
    same_image = vanishes(A * step, x_does_as_well + pythagoras)
    flat = show(equal(B * step, 0), same_image - A * c * keeps_the_sum)
    unseen = show(equal(X.T * step, 0), in_range.T * step + X.T * X * flat)
    return 2 * show(equal(best.T * step, 0), pinv(m) * keeps_the_sum - (A * c).T * unseen)


def has_optimum(M: Term) -> Exists:
    """Some weights sum to one, are unbeaten, and are shorter than any others that are."""
    claim = exists(w, feasible(w), unbeaten(w, M), shortest(w, M))
    DEFINITIONS[claim] = lambda matrix: decide.optimum(matrix) is not None, [M]
    return claim


@theorem(given=[semidefinite(M)], shows=[has_optimum(M)], but_not=has_optimum(-M))
def existence(M_is_semidefinite: Fact) -> Fact:
    """For semidefinite M, singular or not, there is an optimum that is shorter than all others."""
    factored, z_sums_to_one = assume(equal(M, A.T * A)), assume(feasible(z))
    as_lengths = z.T * factored * z - best.T * factored * best  # turns risks into squared lengths

    sums_to_one, *_ = foot_of_the_perpendicular()
    (pythagoras,) = closest(z_sums_to_one, where={x: z})
    is_optimal = generalise(unbeaten(best), pythagoras + square(A * (z - best)) + as_lengths)

    as_good = assume(at_least(risk(best), risk(z))) + as_lengths
    (right_angle,) = least_norm(z_sums_to_one, as_good, where={x: z})
    is_shortest = generalise(shortest(best), right_angle + assume(nonzero(z - best)))

    found = witness(has_optimum(M), best, [sums_to_one, is_optimal, is_shortest])
    return obtain(factor(M, z, A, M_is_semidefinite), found)


# The formula on a factor of rank two, and the same argument computed for a matrix with no
# rational factor A.
value = Model.of({A: [[1, 1, 0, 2], [0, 0, 1, -1], [1, 1, 1, 1], [0, 0, 0, 0]]})
twins = ew.Problem([[2, 2, 1], [2, 2, 1], [1, 1, 3]])
computed = closest_point(twins.matrix)
INSTANCES = [
    Instance(ew.Problem(value(A.T * A)), value(best), value(length(A * best))),
    Instance(twins, computed.weights, computed.risk),
]
