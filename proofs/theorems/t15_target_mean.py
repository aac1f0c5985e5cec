"""The least risk at a mean t is (At^2 - 2Bt + C) / (AC - B^2); two funds suffice.

For the members' means a: A = 1'M^-1 1, B = 1'M^-1 a and C = a'M^-1 a.
"""

from collections.abc import Sequence
from typing import Any

import exactweights as ew
from exactweights.kernel.rules import Fact, show
from exactweights.kernel.terms import pinv, variable
from exactweights.reasoning.search import follows
from proofs.support.check import Formula, inverse
from proofs.support.lemmas import at, reciprocal
from proofs.support.model import Model
from proofs.support.notation import (
    M,
    above,
    at_least,
    equal,
    feasible,
    one,
    risk,
    semidefinite,
    v,
    w,
    x,
)
from proofs.support.theorem import theorem

a, p, r = (variable(name, "m") for name in "apr")
t, s, L, K, L2, K2 = map(variable, ("t", "s", "L", "K", "L2", "K2"))
stationary = equal(M * w, L * one + K * a)


@theorem(
    given=[semidefinite(M), stationary, equal(one.T * x, one.T * w), equal(a.T * x, a.T * w)],
    shows=[at_least(risk(x), risk(w))],
    but_not=at_least(risk(w), risk(x)),
)
def at_its_mean(
    M_is_semidefinite: Fact, w_is_stationary: Fact, same_sum: Fact, same_mean: Fact
) -> Fact:
    """If Mw is a combination of 1 and a, then no weights of the same sum and mean beat w."""
    no_slope = follows(equal((x - w).T * M * w, 0), w_is_stationary, same_sum, same_mean)
    return follows(at_least(risk(x), risk(w)), no_slope, at(M_is_semidefinite, x - w))


A, B, C = one.T * p, one.T * r, a.T * r
D = A * C - B * B
of_p, of_r = (C - B * t) * pinv(D), (A * t - B) * pinv(D)
best = of_p * p + of_r * r


@theorem(
    given=[equal(M * p, one), equal(M * r, a), above(D, 0)],
    shows=[
        equal(M * best, of_p * one + of_r * a),
        feasible(best),
        equal(a.T * best, t),
        equal(risk(best), (A * t * t - 2 * B * t + C) * pinv(D)),
    ],
    but_not=equal(risk(best), (A * t * t + 2 * B * t + C) * pinv(D)),
    hint=Model.of({M: [[1, 0], [0, 1]], p: [1, 1], r: [1, 2], a: [1, 2], t: 1}),
)
def closed_form(
    p_solves_for_one: Fact, r_solves_for_the_means: Fact, the_means_differ: Fact
) -> Sequence[Fact]:
    """With Mp = 1, Mr = a and AC > B^2, the weights ((C - Bt) p + (At - B) r) / (AC - B^2) are
    stationary, sum to one, have the mean t, and have the risk (At^2 - 2Bt + C) / (AC - B^2)."""
    unit, _ = reciprocal(D, the_means_differ)
    gradient = show(
        equal(M * best, of_p * one + of_r * a),
        of_p * p_solves_for_one + of_r * r_solves_for_the_means,
    )
    crossed = follows(equal(a.T * p, B), p_solves_for_one, r_solves_for_the_means)
    sums_to_one = show(feasible(best), unit)
    has_the_mean = show(equal(a.T * best, t), t * unit + of_p * crossed)
    its_risk = best.T * gradient + of_p * sums_to_one + of_r * has_the_mean
    return gradient, sums_to_one, has_the_mean, show(equal(risk(best), of_p + of_r * t), its_risk)


mix = s * w + (1 - s) * v


@theorem(
    given=[
        semidefinite(M),
        stationary,
        equal(M * v, L2 * one + K2 * a),
        equal(one.T * x, one.T * mix),
        equal(a.T * x, a.T * mix),
    ],
    shows=[at_least(risk(x), risk(mix))],
    but_not=at_least(risk(x), risk(w)),
)
def two_funds(
    M_is_semidefinite: Fact,
    w_is_stationary: Fact,
    v_is_stationary: Fact,
    same_sum: Fact,
    same_mean: Fact,
) -> Fact:
    """Any mix of two weights on the frontier is on the frontier, at the mean that it has."""
    total, slope = s * L + (1 - s) * L2, s * K + (1 - s) * K2
    mixed = show(
        equal(M * mix, total * one + slope * a), s * w_is_stationary + (1 - s) * v_is_stationary
    )
    (unbeaten,) = at_its_mean(
        M_is_semidefinite, mixed, same_sum, same_mean, where={w: mix, L: total, K: slope}
    )
    return unbeaten


def least_risk(M: Any, one: Any, a: Any, t: Any) -> Any:
    A, B, C = (left.T * inverse(M) * right for left, right in ((one, one), (one, a), (a, a)))
    return (A * t * t - 2 * B * t + C) * inverse(A * C - B * B)


problem, means = ew.Problem([[4, 1, 1], [1, 9, 2], [1, 2, 3]]), [1, 5, 2]
INSTANCES = [
    Formula(least_risk, [problem.matrix, [1] * 3, means, 4], problem.frontier(means).at(4).risk)
]
