"""The greatest Sharpe ratio is sqrt(e'M^-1 e), at the weights M^-1 e / 1'M^-1 e.

e holds the members' means less the riskless rate. Weights that sum to one have the excess mean e'x.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import exactweights as ew
from exactweights.kernel.rules import Fact, assume, show, square
from exactweights.kernel.terms import Operand, pinv, variable
from exactweights.reasoning.search import follows
from proofs.support.check import Formula, inverse
from proofs.support.lemmas import at, cancel, reciprocal, refute
from proofs.support.notation import M, above, at_least, equal, feasible, one, risk, semidefinite, x
from proofs.support.theorem import theorem

e, y = variable("e", "m"), variable("y", "m")
greatest = e.T * y  # the square of the ratio


@theorem(
    given=[semidefinite(M), equal(M * y, e)],
    shows=[at_least(greatest * risk(x), e.T * x * e.T * x)],
    but_not=at_least(risk(x), e.T * x * e.T * x),
)
def ceiling(M_is_semidefinite: Fact, y_solves_the_system: Fact) -> Fact:
    """If My = e, then no squared excess mean is more than e'y times the risk."""
    gain = e.T * x
    own = follows(equal(risk(y), greatest), y_solves_the_system)
    crossed = follows(equal(x.T * M * y, gain), y_solves_the_system)

    def of_a_mix(a: Operand, b: Operand) -> Fact:
        """The risk of ax - by is not negative, written without y'My and x'My."""
        return at(M_is_semidefinite, a * x - b * y) + 2 * a * b * crossed + (-b * b) * own

    # This is the Cauchy-Schwarz inequality. If it failed, neither x nor y could have any risk.
    exceeds = assume(above(gain * gain, greatest * risk(x)))
    y_is_riskless = cancel(at_least(0, greatest), exceeds, of_a_mix(greatest, gain))
    x_is_riskless = cancel(at_least(0, risk(x)), exceeds, of_a_mix(gain, risk(x)))
    no_gain = of_a_mix(1, gain) + x_is_riskless + square(gain) * y_is_riskless
    return refute(exceeds, exceeds, no_gain * Fraction(1, 2), y_is_riskless * x_is_riskless)


best = y * pinv(one.T * y)


@theorem(
    given=[equal(M * y, e), above(one.T * y, 0), above(greatest, 0)],
    shows=[
        feasible(best),
        above(e.T * best, 0),
        equal(e.T * best * e.T * best, greatest * risk(best)),
    ],
    but_not=equal(e.T * best, greatest * risk(best)),
)
def tangency(
    y_solves_the_system: Fact, its_sum_is_positive: Fact, it_is_positive: Fact
) -> Sequence[Fact]:
    """If 1'y > 0 and e'y > 0, then y / 1'y sums to one, earns more than the riskless rate, and
    reaches that ceiling."""
    share = pinv(one.T * y)
    sums_to_one, is_positive = reciprocal(one.T * y, its_sum_is_positive)
    own = follows(equal(risk(y), greatest), y_solves_the_system)
    reaches = show(
        equal(e.T * best * e.T * best, greatest * risk(best)), -(greatest * share * share) * own
    )
    return sums_to_one, show(above(e.T * best, 0), is_positive * it_is_positive), reaches


def weights(M: Any, one: Any, e: Any) -> Any:
    return inverse(M) * e * inverse(one.T * inverse(M) * e)


problem = ew.Problem([[4, 1, 1], [1, 9, 2], [1, 2, 3]])
INSTANCES = [
    Formula(
        weights,
        [problem.matrix, [1] * 3, [1, 5, 2]],
        problem.frontier([2, 6, 3]).tangency(1).weights,
    )
]
