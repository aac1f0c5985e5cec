"""The symbols and definitions that the theorems are stated in.

A definition with a quantifier also records how to decide it for given matrices, which is how
counterexamples are checked. Proofs make no use of that.
"""

from collections.abc import Callable

from exactweights.kernel.rules import Claim, ForAll, Relation, for_all, relation
from exactweights.kernel.terms import Operand, Term, identity, ones, symmetric, variable
from proofs.support import decide
from proofs.support.model import DEFINITIONS

one, I = ones("m"), identity("m")
m = one.T * one  # the number of members
M = symmetric("M", "m")
w, x, v = (variable(name, "m") for name in "wxv")
z = variable("z", "m")  # kept for use under "for all"


def equal(left: Operand, right: Operand) -> Relation:
    return relation(left, "=", right)


def at_least(left: Operand, right: Operand) -> Relation:
    """In every entry."""
    return relation(left, ">=", right)


def above(left: Operand, right: Operand) -> Relation:
    return relation(left, ">", right)


def nonzero(v: Term) -> Relation:
    return above(v.T * v, 0)


def risk(w: Term, M: Term = M) -> Term:
    return w.T * M * w


def feasible(w: Term) -> Relation:
    """The weights sum to one."""
    return equal(one.T * w, 1)


def length(v: Term) -> Term:
    """Squared."""
    return v.T * v


def level(v: Term) -> Relation:
    """A move by v keeps the sum of the weights."""
    return equal(one.T * v, 0)


def _define(
    premises: list[Claim], conclusion: Claim, test: Callable[..., bool], *terms: Term
) -> ForAll:
    claim = for_all([z], premises, conclusion)
    DEFINITIONS[claim] = test, terms
    return claim


def semidefinite(M: Term) -> ForAll:
    return _define([], at_least(risk(z, M), 0), decide.semidefinite, M)


def definite(M: Term) -> ForAll:
    return _define([nonzero(z)], above(risk(z, M), 0), decide.definite, M)


def curved(M: Term) -> ForAll:
    """The risk is positive in every direction that keeps the sum."""
    return _define([level(z), nonzero(z)], above(risk(z, M), 0), decide.curved, M)


def no_flat_direction(M: Term) -> ForAll:
    """Zero is the only null vector of M that keeps the sum."""
    return _define([level(z), equal(M * z, 0)], equal(z, 0), decide.no_flat_direction, M)


def unbeaten(w: Term, M: Term = M) -> ForAll:
    """No weights that sum to one have a lower risk than w."""
    return _define([feasible(z)], at_least(risk(z, M), risk(w, M)), decide.unbeaten, w, M)


def unbeaten_on_simplex(w: Term, M: Term = M) -> ForAll:
    """No nonnegative weights that sum to one have a lower risk than w."""
    conclusion = at_least(risk(z, M), risk(w, M))
    return _define([feasible(z), at_least(z, 0)], conclusion, decide.unbeaten_on_simplex, w, M)


def optimal(w: Term, M: Term = M) -> list[Claim]:
    """Being unbeaten is not enough: the zero vector often is."""
    return [feasible(w), unbeaten(w, M)]


def optimal_on_simplex(w: Term, M: Term = M) -> list[Claim]:
    return [feasible(w), at_least(w, 0), unbeaten_on_simplex(w, M)]


def unrivalled(w: Term, M: Term = M) -> ForAll:
    """Any weights that sum to one and do as well as w are w."""
    premises: list[Claim] = [feasible(z), at_least(risk(w, M), risk(z, M))]
    return _define(premises, equal(z, w), decide.unrivalled, w, M)


def shortest(w: Term, M: Term = M) -> ForAll:
    """Any other weights that sum to one and do as well as w are longer."""
    premises: list[Claim] = [feasible(z), at_least(risk(w, M), risk(z, M)), nonzero(z - w)]
    return for_all([z], premises, above(length(z), length(w)))
