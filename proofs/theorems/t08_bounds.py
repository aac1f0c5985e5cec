"""Free optimum <= simplex optimum <= best member; the KKT conditions suffice."""

from collections.abc import Sequence

import sympy

import exactweights as ew
from exactweights.kernel.rules import Claim, Fact, assume, generalise, show
from exactweights.kernel.terms import pinv, variable
from proofs.support.check import Instance, same
from proofs.support.lemmas import at
from proofs.support.model import Model
from proofs.support.notation import (
    M,
    at_least,
    definite,
    equal,
    feasible,
    one,
    risk,
    semidefinite,
    unbeaten,
    unbeaten_on_simplex,
    w,
    x,
    z,
)
from proofs.support.theorem import theorem
from proofs.theorems.t03_lagrangian import lagrangian, optimum

# s is the optimum on the simplex. e is any other point of it, such as all the weight on one member.
s, e = variable("s", "m"), variable("e", "m")


@theorem(
    given=[unbeaten(w), feasible(s), unbeaten_on_simplex(s), feasible(e), at_least(e, 0)],
    shows=[at_least(risk(s), risk(w)), at_least(risk(e), risk(s))],
    but_not=at_least(risk(w), risk(s)),
)
def ranking(
    w_is_optimal: Fact,
    s_sums_to_one: Fact,
    s_is_optimal: Fact,
    e_sums_to_one: Fact,
    e_is_nonnegative: Fact,
) -> Sequence[Fact]:
    """Each set of weights holds the next, so the least risks can only rise."""
    return at(w_is_optimal, s, s_sums_to_one), at(s_is_optimal, e, e_sums_to_one, e_is_nonnegative)


free_optimum = optimum(pinv(M) * one)


@theorem(
    given=[definite(M)],
    shows=[unbeaten_on_simplex(free_optimum)],
    but_not=at_least(free_optimum, 0),
)
def if_nonnegative(M_is_definite: Fact) -> Fact:
    """For definite M, nothing on the simplex beats the free optimum. So if that is nonnegative,
    it is the optimum there too."""
    *_, is_optimal, _ = lagrangian(M_is_definite)
    return generalise(unbeaten_on_simplex(free_optimum), at(is_optimal, z, assume(feasible(z))))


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
    return s_is_nonnegative - at(is_alone, s, s_sums_to_one, s_does_as_well)


# For singular M the converse can fail: the free optimum of least norm is only one of many.
singular = ew.Problem.from_residuals([[0, 1, 3]])
same(singular.solve().weights, "5/7 3/7 -1/7")
same([singular.solve().risk, singular.solve(nonnegative=True).risk], "0 0")

# Write the bounds as Gx >= h: a row e[i]' for each lower bound, and -e[i]' for each upper one.
# A certificate's multiplier is L and its bound multipliers are G'y. That they push inward, and
# only at bounds, says that y >= 0 and y'(Gw - h) = 0.
G, h, y, L = variable("G", "k", "m"), variable("h", "k"), variable("y", "k"), variable("L")
certificate: list[Claim] = [
    semidefinite(M),
    feasible(w),
    equal(2 * M * w, L * one + G.T * y),
    at_least(y, 0),
    equal(y.T * (G * w - h), 0),
]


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
    slope = (x - w).T * w_is_stationary + L * (x_sums_to_one - w_sums_to_one) - no_slack
    uphill = show(
        at_least(2 * (x - w).T * M * w, 0), slope + y_is_nonnegative.T * x_is_within_bounds
    )
    return uphill + at(M_is_semidefinite, x - w)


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
INSTANCES = [Instance(problem, value(w), value(risk(w)), {"nonnegative": True})]
