"""Every semidefinite M has an optimum, and exactly one optimum of least norm.

Write M = A'A, so that the risk is the squared length of Aw. Weights that sum to one are the equal
weights c plus a vector that P = I - 11'/m leaves alone. So Aw ranges over the affine set
Ac + range(B), where B = AP, and the least risk belongs to its closest point to the origin.
That point is Ac less its projection on range(B).

That the projection exists is not derived. It comes from the kernel's axiom that B has a
pseudo-inverse, which is the closest-point theorem in another form. A derivation needs induction on
the dimension, or compactness, and the kernel has neither. All that follows from it is proved.
"""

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
    some_members,
    square,
    vanishes,
    witness,
)
from exactweights.kernel.terms import Term, pinv, variable
from exactweights.reasoning.search import follows
from proofs.support import decide
from proofs.support.check import Instance
from proofs.support.closest_point import closest_point
from proofs.support.lemmas import reciprocal
from proofs.support.model import DEFINITIONS, Model
from proofs.support.notation import (
    I,
    M,
    above,
    at_least,
    equal,
    feasible,
    length,
    level,
    m,
    nonzero,
    one,
    optimal,
    risk,
    semidefinite,
    shortest,
    unbeaten,
    w,
    x,
    z,
)
from proofs.support.theorem import theorem

ASSUMES = "that every matrix has a pseudo-inverse (the closest-point step)"

A, y, t = variable("A", "m", "m"), variable("y", "m"), variable("t")
c, P = pinv(m) * one, I - pinv(m) * one * one.T
B = A * P
X = pinv(B)
best = c - X * A * c


@theorem(
    given=[feasible(w), equal(B.T * A * w, 0), feasible(x)],
    shows=[equal(length(A * x), length(A * w) + length(A * (x - w)))],
    but_not=equal(length(A * x), length(A * c) + length(A * (x - c))),
)
def closest(w_sums_to_one: Fact, Aw_is_perpendicular: Fact, x_sums_to_one: Fact) -> Fact:
    """By Pythagoras, a point of the affine set that is perpendicular to it is the closest to the
    origin."""
    along = follows(equal(A * (x - w), B * (x - w)), w_sums_to_one, x_sums_to_one)
    right_angle = follows(equal((A * (x - w)).T * A * w, 0), along, Aw_is_perpendicular)
    return follows(equal(length(A * x), length(A * w) + length(A * (x - w))), right_angle)


@theorem(
    given=[equal(w, A.T * y + t * one), level(x - w), equal(A * (x - w), 0)],
    shows=[equal(length(x), length(w) + length(x - w))],
    but_not=equal(x, w),
)
def least_norm(w_is_in_the_span: Fact, same_sum: Fact, same_image: Fact) -> Fact:
    """If w is a combination of 1 and the rows of A, other weights with its sum and its image
    differ from it at a right angle, and so are longer."""
    right_angle = follows(equal(w.T * (x - w), 0), w_is_in_the_span, same_sum, same_image)
    return follows(equal(length(x), length(w) + length(x - w)), right_angle)


def foot_of_the_perpendicular() -> tuple[Fact, Fact, Fact]:
    """The weights `best` sum to one, and their image is perpendicular to the affine set.

    The third fact is that X = B'X'X. This is the one place where the axiom on B is used.
    """
    first, second, third, fourth = penrose(B)
    unit, _ = reciprocal(m, some_members("m"))
    # The columns of X lie in the range of B' = PA', so each sums to zero.
    in_range = follows(equal(X, B.T * X.T * X), second, fourth)
    columns_are_level = follows(equal(one.T * X, 0), in_range, unit)
    sums_to_one = follows(feasible(best), unit, columns_are_level)
    # So AX = BX, and B' annihilates I - BX.
    residual = follows(equal(A * best, (I - B * X) * A * c), columns_are_level)
    annihilates = follows(equal(B.T * (I - B * X), 0), first, third)
    return sums_to_one, follows(equal(B.T * A * best, 0), residual, annihilates), in_range


def has_optimum(M: Term) -> Exists:
    """Some weights sum to one, are unbeaten, and are shorter than any others that are."""
    claim = exists(w, *optimal(w, M), shortest(w, M))
    DEFINITIONS[claim] = lambda matrix: decide.optimum(matrix) is not None, [M]
    return claim


@theorem(given=[semidefinite(M)], shows=[has_optimum(M)], but_not=has_optimum(-M))
def existence(M_is_semidefinite: Fact) -> Fact:
    """For semidefinite M, singular or not, there is an optimum that is shorter than all others."""
    factored, z_sums_to_one = assume(equal(M, A.T * A)), assume(feasible(z))
    sums_to_one, perpendicular, in_range = foot_of_the_perpendicular()
    step, pair = z - best, {w: best, x: z}

    (pythagoras,) = closest(sums_to_one, perpendicular, z_sums_to_one, where=pair)
    as_lengths = follows(equal(risk(z) - risk(best), length(A * z) - length(A * best)), factored)
    gap = follows(equal(risk(z), risk(best) + length(A * step)), as_lengths, pythagoras)
    no_better = follows(at_least(risk(z), risk(best)), gap, square(A * step))

    as_good = assume(at_least(risk(best), risk(z)))
    same_image = vanishes(A * step, follows(at_least(0, length(A * step)), gap, as_good))
    same_sum = follows(level(step), z_sums_to_one, sums_to_one)
    of_rows = -X.T * X * A * c
    of_ones = pinv(m) - c.T * A.T * of_rows
    in_span = follows(equal(best, A.T * of_rows + of_ones * one), in_range)
    (right_angle,) = least_norm(
        in_span, same_sum, same_image, where=pair | {y: of_rows, t: of_ones}
    )
    longer = follows(above(length(z), length(best)), right_angle, assume(nonzero(step)))

    is_unbeaten, is_shortest = (
        generalise(unbeaten(best), no_better),
        generalise(shortest(best), longer),
    )
    found = witness(has_optimum(M), best, [sums_to_one, is_unbeaten, is_shortest])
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
