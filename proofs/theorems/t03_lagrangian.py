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
    generalise,
    penrose,
    show,
    some_members,
    vanishes,
)
from exactweights.kernel.terms import Term, pinv, variable
from exactweights.reasoning.search import follows
from proofs.support.check import Instance
from proofs.support.lemmas import at, only_zero, reciprocal, refute
from proofs.support.model import Model
from proofs.support.notation import (
    M,
    above,
    at_least,
    definite,
    equal,
    feasible,
    length,
    nonzero,
    one,
    optimal,
    risk,
    semidefinite,
    unbeaten,
    unrivalled,
    w,
    x,
    z,
)
from proofs.support.theorem import theorem

p, L = variable("p", "m"), variable("L")


@theorem(given=[definite(M)], shows=[semidefinite(M)], but_not=definite(M - M * M))
def definite_is_semidefinite(M_is_definite: Fact) -> Fact:
    """A definite matrix is semidefinite."""
    negative = assume(above(-risk(z), 0))
    is_zero = only_zero(M_is_definite, z, negative)
    return generalise(semidefinite(M), refute(negative, negative, is_zero))


@theorem(given=[definite(M)], shows=[equal(M * pinv(M) * x, x)], but_not=equal(pinv(M) * x, x))
def inverse(M_is_definite: Fact) -> Fact:
    """The pseudo-inverse of a definite matrix is its inverse."""
    miss = M * pinv(M) * x - x
    in_null_space = follows(equal(M * miss, 0), *penrose(M))
    return only_zero(M_is_definite, miss, follows(at_least(0, risk(miss)), in_null_space))


@theorem(
    given=[equal(2 * M * w, L * one), feasible(w), feasible(x)],
    shows=[equal(risk(x), risk(w) + risk(x - w))],
    but_not=equal(risk(x), risk(w) - risk(x - w)),
)
def excess(w_is_stationary: Fact, w_sums_to_one: Fact, x_sums_to_one: Fact) -> Fact:
    """Moving from a stationary w to x adds exactly (x - w)'M(x - w) to the risk."""
    no_slope = follows(equal((x - w).T * M * w, 0), w_is_stationary, w_sums_to_one, x_sums_to_one)
    return follows(equal(risk(x), risk(w) + risk(x - w)), no_slope)


def optimum(p: Term) -> Term:
    """p, scaled to sum to one."""
    return p * pinv(one.T * p)


def claims(p: Term) -> list[Claim]:
    best, total = optimum(p), one.T * p
    return [above(total, 0), equal(risk(best) * total, 1), *optimal(best), unrivalled(best)]


@theorem(
    given=[definite(M), equal(M * p, one)],
    shows=claims(p),
    but_not=equal(risk(optimum(p)), one.T * p),
)
def from_a_solution(M_is_definite: Fact, p_solves_the_system: Fact) -> Sequence[Fact]:
    """If Mp = 1 then 1'p > 0, and p / 1'p is the only optimum, with risk 1 / 1'p."""
    best, total, share = optimum(p), one.T * p, pinv(one.T * p)

    # p is not zero, for then 1 = Mp would be. So 1'p = p'Mp is positive.
    supposed = assume(at_least(0, length(p)))
    p_is_nonzero = refute(supposed, some_members("m"), p_solves_the_system, vanishes(p, supposed))
    has_risk = at(M_is_definite, p, show(nonzero(p), p_is_nonzero))
    is_positive = follows(above(total, 0), has_risk, p_solves_the_system)

    sums_to_one, _ = reciprocal(total, is_positive)
    stationary = follows(equal(2 * M * best, 2 * share * one), p_solves_the_system)
    its_risk = follows(equal(risk(best) * total, 1), p_solves_the_system, sums_to_one)

    # Any other z that sums to one pays a term that is positive unless z is the optimum.
    (gap,) = excess(
        stationary, sums_to_one, assume(feasible(z)), where={w: best, x: z, L: 2 * share}
    )
    (convex,) = definite_is_semidefinite(M_is_definite)
    no_better = follows(at_least(risk(z), risk(best)), gap, at(convex, z - best))
    as_good = assume(at_least(risk(best), risk(z)))
    no_excess = follows(at_least(0, risk(z - best)), gap, as_good)
    return (
        is_positive,
        its_risk,
        sums_to_one,
        generalise(unbeaten(best), no_better),
        generalise(unrivalled(best), only_zero(M_is_definite, z - best, no_excess)),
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
    shows=[feasible(portfolio), at_least(length(R * x), length(R * portfolio))],
    but_not=at_least(length(R * portfolio), length(R * x)),
)
def minimum_variance_portfolio(
    covariance_is_definite: Fact, fully_invested: Fact
) -> Sequence[Fact]:
    """With the covariance of returns for M, those weights are the portfolio of least variance."""
    *_, sums_to_one, is_unbeaten, _ = lagrangian(covariance_is_definite, where={M: R.T * R})
    return sums_to_one, at(is_unbeaten, x, fully_invested)


problem = ew.Problem([[4, 6, 0], [6, 10, 1], [0, 1, 7]])
value = Model.of({M: problem.matrix})
INSTANCES = [Instance(problem, value(optimum(pinv(M) * one)), value(pinv(one.T * pinv(M) * one)))]
