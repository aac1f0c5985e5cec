"""Loose: "the risk tends to the common covariance"; a negative one caps m.

Two more conditions that are often left out are shown by example. The two-member and
inverse-variance formulas each divide by zero on a problem that has a perfectly good answer.
"""

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, some_members
from proofs.support.check import Instance, same
from proofs.support.lemmas import at, cancel
from proofs.support.notation import at_least, m, one, semidefinite
from proofs.support.theorem import theorem
from proofs.theorems.t07_equal_average import alike, c, s


@theorem(given=[semidefinite(alike)], shows=[at_least(s + (m - 1) * c, 0)], but_not=at_least(c, 0))
def room_for_negative_covariance(matrix_is_semidefinite: Fact) -> Fact:
    """A common covariance c has s + (m - 1)c >= 0. So a negative one caps the number of members,
    and the risk cannot tend to it."""
    return cancel(at_least(s + (m - 1) * c, 0), some_members("m"), at(matrix_is_semidefinite, one))


# At the cap, the average has no risk at all.
capped = ew.Problem(3 * sympy.eye(3) - sympy.ones(3))

# For identical members a + b - 2c is zero, and every choice of weights is optimal.
twins = ew.Problem([[3, 3], [3, 3]])
same([twins.risk([t, 1 - t]) for t in (0, 1, 5)], "3 3 3")

# A variance of zero has no inverse, and that member takes all the weight.
exact_member = ew.Problem([[2, 0], [0, 0]])

INSTANCES = [
    Instance(capped, sympy.ones(3, 1) / 3, 0),
    Instance(twins, sympy.ones(2, 1) / 2, 3),
    Instance(exact_member, [0, 1], 0),
]
