"""Free optimum <= simplex optimum <= best member; the KKT conditions suffice.

That the simplex has an optimum is not shown in general. That takes compactness, or induction on the
faces, and the kernel has neither. It is shown when M is definite and the free optimum is
nonnegative. Nor is it shown that every optimum has multipliers: only that multipliers suffice.
"""

from collections.abc import Sequence
from typing import Any

import sympy

import exactweights as ew
from exactweights.kernel.rules import Claim, Fact, assume, generalise
from exactweights.kernel.terms import pinv, variable
from exactweights.reasoning.search import follows
from proofs.support.check import Formula, inverse, same
from proofs.support.lemmas import at
from proofs.support.model import Model
from proofs.support.notation import (
    M,
    at_least,
    definite,
    equal,
    feasible,
    one,
    optimal_on_simplex,
    risk,
    semidefinite,
    unbeaten,
    unbeaten_on_simplex,
    w,
    x,
    z,
)
from proofs.support.theorem import theorem
from proofs.theorems.t03_lagrangian import lagrangian

ASSUMES = "that a simplex optimum exists"

# s is the optimum on the simplex. e is any other point of it, such as all the weight on one member.
s, e = variable("s", "m"), variable("e", "m")


@theorem(
    given=[unbeaten(w), feasible(s), unbeaten_on_simplex(s), feasible(e), at_least(e, 0)],
    shows=[at_least(risk(s), risk(w)), at_least(risk(e), risk(s))],
    but_not=at_least(risk(w), risk(s)),
)
def ranking(
    w_is_unbeaten: Fact,
    s_sums_to_one: Fact,
    s_is_unbeaten_on_the_simplex: Fact,
    e_sums_to_one: Fact,
    e_is_nonnegative: Fact,
) -> Sequence[Fact]:
    """If no weights beat w, and none on the simplex beat s, which sums to one, then the risks of
    w, s and any point e of the simplex rise in that order."""
    return at(w_is_unbeaten, s, s_sums_to_one), at(
        s_is_unbeaten_on_the_simplex, e, e_sums_to_one, e_is_nonnegative
    )


def lagrangian_weights(M: Any, one: Any) -> Any:
    return inverse(M) * one * inverse(one.T * inverse(M) * one)


free_optimum = lagrangian_weights(M, one)


@theorem(
    given=[definite(M), at_least(free_optimum, 0)],
    shows=optimal_on_simplex(free_optimum),
    but_not=equal(free_optimum, pinv(one.T * one) * one),
)
def if_nonnegative(M_is_definite: Fact, free_optimum_is_nonnegative: Fact) -> Sequence[Fact]:
    """For definite M, a free optimum that is nonnegative is an optimum on the simplex too."""
    *_, sums_to_one, is_unbeaten, _ = lagrangian(M_is_definite)
    no_better = at(is_unbeaten, z, assume(feasible(z)))
    return (
        sums_to_one,
        free_optimum_is_nonnegative,
        generalise(unbeaten_on_simplex(free_optimum), no_better),
    )


@theorem(
    given=[definite(M), feasible(s), at_least(s, 0), at_least(risk(free_optimum), risk(s))],
    shows=[at_least(free_optimum, 0)],
    but_not=equal(s, pinv(one.T * one) * one),
    hint=Model.of({M: [[4, 6], [6, 10]], s: [2, -1]}),
)
def only_if_nonnegative(
    M_is_definite: Fact, s_sums_to_one: Fact, s_is_nonnegative: Fact, s_does_as_well: Fact
) -> Fact:
    """Conversely, for definite M, if the simplex reaches the free optimum's risk, then that
    optimum is nonnegative."""
    *_, is_alone = lagrangian(M_is_definite)
    same_weights = at(is_alone, s, s_sums_to_one, s_does_as_well)
    return follows(at_least(free_optimum, 0), s_is_nonnegative, same_weights)


# For singular M the converse can fail: the free optimum of least norm is only one of many.
singular = ew.Problem.from_residuals([[0, 1, 3]])
same(singular.solve().weights, "5/7 3/7 -1/7")
same([singular.solve().risk, singular.solve(nonnegative=True).risk], "0 0")

# Write the bounds as Gx >= h: a row e[i]' for each lower bound, and -e[i]' for each upper one.
# A certificate's multiplier is L and its bound multipliers are G'y. That they push inward, and
# only at bounds, says that y >= 0 and y'(Gw - h) = 0.
G, h, y, L = variable("G", "k", "m"), variable("h", "k"), variable("y", "k"), variable("L")
stationary, complementary = equal(2 * M * w, L * one + G.T * y), equal(y.T * (G * w - h), 0)
certificate: list[Claim] = [semidefinite(M), feasible(w), stationary, at_least(y, 0), complementary]


def risk_by_multipliers(M: Any, w: Any, x: Any, G: Any, h: Any, y: Any) -> Any:
    return risk(w, M) + y.T * (G * x - h) + risk(x - w, M)


@theorem(
    given=[feasible(w), stationary, complementary, feasible(x)],
    shows=[equal(risk(x), risk_by_multipliers(M, w, x, G, h, y))],
    but_not=equal(risk(x), risk(w) + risk(x - w)),
)
def price_of_slack(
    w_sums_to_one: Fact, w_is_stationary: Fact, no_slack: Fact, x_sums_to_one: Fact
) -> Fact:
    """Moving from w to x adds y'(Gx - h) + (x - w)'M(x - w) to the risk."""
    slope = follows(
        equal(2 * (x - w).T * M * w, y.T * G * (x - w)),
        w_is_stationary,
        w_sums_to_one,
        x_sums_to_one,
    )
    return follows(equal(risk(x), risk_by_multipliers(M, w, x, G, h, y)), slope, no_slack)


@theorem(
    given=[*certificate, feasible(x), at_least(G * x, h)],
    shows=[at_least(risk(x), risk(w))],
    but_not=unbeaten(w),
)
def kkt(
    M_is_semidefinite: Fact,
    w_sums_to_one: Fact,
    w_is_stationary: Fact,
    y_is_nonnegative: Fact,
    no_slack: Fact,
    x_sums_to_one: Fact,
    x_is_within_bounds: Fact,
) -> Fact:
    """Weights that meet a certificate's conditions are beaten by none within the bounds."""
    (gap,) = price_of_slack(w_sums_to_one, w_is_stationary, no_slack, x_sums_to_one)
    slack_costs = y_is_nonnegative.T * x_is_within_bounds
    return follows(at_least(risk(x), risk(w)), gap, slack_costs, at(M_is_semidefinite, x - w))


# The package's own multipliers meet those hypotheses.
problem = ew.Problem([[4, 5, 1], [5, 9, 2], [1, 2, 3]])
found = problem.solve(nonnegative=True)
value = Model.of(
    {
        M: problem.matrix,
        w: found.weights,
        L: found.multiplier,
        y: found.bound_multipliers,
        G: sympy.eye(3),
        h: [0] * 3,
    }
)
assert all(map(value.holds, certificate))
assert problem.solve().risk < found.risk < min(problem.matrix.diagonal())

other = sympy.Matrix([1, 2, 4]) / 7
inside = ew.Problem([[4, 1, 1], [1, 9, 2], [1, 2, 3]])  # its free optimum is nonnegative
INSTANCES = [
    Formula(lagrangian_weights, [inside.matrix, [1] * 3], inside.solve(nonnegative=True).weights),
    Formula(
        risk_by_multipliers,
        [value(M), value(w), other, value(G), value(h), value(y)],
        problem.risk(other),
    ),
]
