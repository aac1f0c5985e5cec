"""Multipliers prove an optimum, a Farkas vector no solution, and a ray no minimum.

The program minimises x'Mx/2 + q'x subject to Gx >= h. Each limit of a certificate is one row of
that, and an equality is two. It is not shown that one of the three kinds of evidence always exists:
that is the argument for the solver's ending.
"""

from collections.abc import Sequence
from typing import Any

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, show
from exactweights.kernel.terms import variable
from exactweights.reasoning.search import follows
from proofs.support.check import Formula
from proofs.support.lemmas import at
from proofs.support.notation import M, above, at_least, equal, semidefinite, w, x
from proofs.support.theorem import theorem

G, h, y = variable("G", "k", "m"), variable("h", "k"), variable("y", "k")
q, d, t = variable("q", "m"), variable("d", "m"), variable("t")


def doubled(x: Any, M: Any = M, q: Any = q) -> Any:
    """Twice the objective."""
    return x.T * M * x + 2 * q.T * x


@theorem(
    given=[
        semidefinite(M),
        equal(M * w + q, G.T * y),
        at_least(y, 0),
        equal(y.T * (G * w - h), 0),
        at_least(G * x, h),
    ],
    shows=[at_least(doubled(x), doubled(w))],
    but_not=at_least(doubled(w), doubled(x)),
)
def optimal(
    M_is_semidefinite: Fact,
    w_is_stationary: Fact,
    y_is_nonnegative: Fact,
    no_slack: Fact,
    x_is_feasible: Fact,
) -> Fact:
    """If the gradient at w is G'y, for y >= 0 that is zero off the active rows, then no feasible x
    has a lower value."""
    slope = (x - w).T * w_is_stationary
    slack_costs = y_is_nonnegative.T * x_is_feasible
    curves_up = at(M_is_semidefinite, x - w)
    return follows(at_least(doubled(x), doubled(w)), slope, no_slack, 2 * slack_costs, curves_up)


@theorem(
    given=[equal(G.T * y, 0), at_least(y, 0), at_least(G * x, h)],
    shows=[at_least(0, y.T * h)],
    but_not=equal(y.T * h, 0),
)
def infeasible(the_rows_cancel: Fact, y_is_nonnegative: Fact, x_is_feasible: Fact) -> Fact:
    """If G'y = 0 and y >= 0, any feasible x makes y'h <= 0. So with y'h > 0 there is none."""
    return follows(at_least(0, y.T * h), y_is_nonnegative.T * x_is_feasible, the_rows_cancel)


@theorem(
    given=[at_least(G * x, h), at_least(G * d, 0), equal(M * d, 0), at_least(t, 0)],
    shows=[at_least(G * (x + t * d), h), equal(doubled(x + t * d), doubled(x) + 2 * t * q.T * d)],
    but_not=above(doubled(x), doubled(x + t * d)),
)
def unbounded(
    x_is_feasible: Fact, d_meets_no_limit: Fact, d_is_flat: Fact, t_is_nonnegative: Fact
) -> Sequence[Fact]:
    """Along a ray with Gd >= 0 and Md = 0, a feasible point stays feasible, and the value changes
    by q'd for each unit. So with q'd < 0 it falls without end."""
    stays = show(at_least(G * (x + t * d), h), x_is_feasible + t_is_nonnegative * d_meets_no_limit)
    return stays, follows(equal(doubled(x + t * d), doubled(x) + 2 * t * q.T * d), d_is_flat)


P, slopes = sympy.Matrix([[4, 1], [1, 3]]), [-1, -9]
found = ew.QuadraticProgram(P, slopes, G=[[1, 2]], h=[2]).solve()
INSTANCES = [Formula(doubled, [found.x, P, slopes], 2 * sympy.Rational(found.value))]
