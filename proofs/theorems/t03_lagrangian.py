"""For definite M the only optimum is M^-1 1 / 1'M^-1 1, with risk 1 / 1'M^-1 1.

The Lagrangian w'Mw - L(1'w - 1) is stationary where 2Mw = L1. That suggests the answer: w is a
multiple of the p with Mp = 1. What follows proves it, with no calculus.
"""

from collections.abc import Sequence

import exactweights as ew
from exactweights.kernel.rules import (
    Claim,
    Fact,
    assume,
    contradiction,
    generalise,
    penrose,
    show,
    some_members,
    vanishes,
)
from exactweights.kernel.terms import Term, pinv, variable
from proofs.support.check import Instance
from proofs.support.lemmas import at, only_zero, reciprocal
from proofs.support.model import Model
from proofs.support.notation import (
    M,
    above,
    at_least,
    definite,
    equal,
    feasible,
    nonzero,
    one,
    risk,
    semidefinite,
    unbeaten,
    unrivalled,
    w,
    x,
    z,
)
from proofs.support.theorem import theorem

p, half_L = variable("p", "m"), variable("L/2")


@theorem(given=[definite(M)], shows=[semidefinite(M)], but_not=definite(M - M * M))
def definite_is_semidefinite(M_is_definite: Fact) -> Fact:
    """A definite matrix is semidefinite."""
    negative = assume(above(-risk(z), 0))
    is_zero = only_zero(M_is_definite, z, negative)
    return generalise(semidefinite(M), contradiction(negative, negative + z.T * M * is_zero))


@theorem(given=[definite(M)], shows=[equal(M * pinv(M) * x, x)], but_not=equal(pinv(M) * x, x))
def inverse(M_is_definite: Fact) -> Fact:
    """The pseudo-inverse of a definite matrix is its inverse."""
    first, _, third, _ = penrose(M)
    miss = M * pinv(M) * x - x
    in_null_space = show(equal(M * miss, 0), (first.T - M * third) * x)
    return only_zero(M_is_definite, miss, -(miss.T * in_null_space))


@theorem(
    given=[equal(M * w, half_L * one), feasible(w), feasible(x)],
    shows=[equal(risk(x), risk(w) + risk(x - w))],
    but_not=equal(risk(x), risk(w) - risk(x - w)),
)
def excess(w_is_stationary: Fact, w_sums_to_one: Fact, x_sums_to_one: Fact) -> Fact:
    """Moving from a stationary w to x adds exactly (x - w)'M(x - w) to the risk."""
    return 2 * ((x - w).T * w_is_stationary + half_L * (x_sums_to_one - w_sums_to_one))


def optimum(p: Term) -> Term:
    """p, scaled to sum to one."""
    return p * pinv(one.T * p)


def claims(p: Term) -> list[Claim]:
    best, total = optimum(p), one.T * p
    return [
        above(total, 0),
        feasible(best),
        equal(risk(best) * total, 1),
        unbeaten(best),
        unrivalled(best),
    ]


@theorem(
    given=[definite(M), equal(M * p, one)],
    shows=claims(p),
    but_not=equal(risk(optimum(p)), one.T * p),
)
def from_a_solution(M_is_definite: Fact, p_solves_the_system: Fact) -> Sequence[Fact]:
    """If Mp = 1 then 1'p > 0, and p / 1'p is the only optimum, with risk 1 / 1'p."""
    best, total, share = optimum(p), one.T * p, pinv(one.T * p)

    # p is not zero, for then 1 = Mp would be. So 1'p = p'Mp is positive.
    supposed = assume(at_least(-p.T * p, 0))
    absurd = some_members("m") + one.T * (p_solves_the_system - M * vanishes(p, supposed))
    p_is_nonzero = show(nonzero(p), contradiction(supposed, absurd))
    is_positive = show(
        above(total, 0), at(M_is_definite, p, p_is_nonzero) - p.T * p_solves_the_system
    )

    sums_to_one, _ = reciprocal(total, is_positive)
    stationary = show(equal(M * best, share * one), share * p_solves_the_system)
    its_risk = show(equal(risk(best), share), best.T * stationary + share * sums_to_one)

    # Any other z that sums to one pays a term that is positive unless z is the optimum.
    (gap,) = excess(
        stationary, sums_to_one, assume(feasible(z)), where={w: best, x: z, half_L: share}
    )
    (convex,) = definite_is_semidefinite(M_is_definite)
    as_good = assume(at_least(risk(best), risk(z)))
    return (
        is_positive,
        sums_to_one,
        its_risk * total + sums_to_one,
        generalise(unbeaten(best), gap + at(convex, z - best)),
        generalise(unrivalled(best), only_zero(M_is_definite, z - best, as_good + gap)),
    )


@theorem(given=[definite(M)], shows=claims(pinv(M) * one), but_not=unbeaten(optimum(M * one)))
def lagrangian(M_is_definite: Fact) -> Sequence[Fact]:
    """For definite M, 1'M^-1 1 > 0, and M^-1 1 / 1'M^-1 1 sums to one, has risk 1 / 1'M^-1 1,
    and is the only optimum."""
    (solves,) = inverse(M_is_definite, where={x: one})
    return from_a_solution(M_is_definite, solves, where={p: pinv(M) * one})


# The columns of R are the assets' returns less their means, written as in theorem 2.
R = variable("R", "k", "m")
portfolio = optimum(pinv(R.T * R) * one)


@theorem(
    given=[definite(R.T * R), feasible(x)],
    shows=[at_least((R * x).T * (R * x), (R * portfolio).T * (R * portfolio))],
    but_not=at_least((R * portfolio).T * (R * portfolio), (R * x).T * (R * x)),
)
def minimum_variance_portfolio(covariance_is_definite: Fact, fully_invested: Fact) -> Fact:
    """With the covariance of returns for M, those weights are the portfolio of least variance."""
    *_, least, _ = lagrangian(covariance_is_definite, where={M: R.T * R})
    return at(least, x, fully_invested)


problem = ew.Problem([[4, 6, 0], [6, 10, 1], [0, 1, 7]])
value = Model.of({M: problem.matrix})
INSTANCES = [Instance(problem, value(optimum(pinv(M) * one)), value(pinv(one.T * pinv(M) * one)))]
