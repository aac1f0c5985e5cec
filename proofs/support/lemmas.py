"""Steps that recur, each spelled out in the kernel's rules."""

from exactweights.kernel.rules import (
    Fact,
    Relation,
    assume,
    contradiction,
    penrose,
    positive,
    show,
    specialise,
    vanishes,
)
from exactweights.kernel.terms import Term, pinv, variable
from exactweights.reasoning.search import follows
from proofs.support.notation import above, at_least, equal, nonzero


def at(general: Fact, value: Term, *premises: Fact) -> Fact:
    """Apply "for all z" to a value."""
    return specialise(general, {variable("z", *value.shape): value}, premises)


def cancel(claim: Relation, factor: Fact, product: Fact) -> Fact:
    """The claim about t, from s > 0 and the same claim about st."""
    t = claim.term
    if claim.sign == "=":
        return vanishes(t, cancel(at_least(-t.T * t, 0), factor, -(t.T * product)))
    opposite = assume(at_least(-t, 0) if claim.sign == ">" else above(-t, 0))
    return show(claim, contradiction(opposite, factor * opposite + product))


def reciprocal(s: Term, is_positive: Fact) -> tuple[Fact, Fact]:
    """pinv(s) s = 1 and pinv(s) > 0, from s > 0."""
    unit = cancel(equal(pinv(s) * s, 1), is_positive, penrose(s)[0])
    return unit, cancel(above(pinv(s), 0), is_positive, unit + positive(1))


def only_zero(strict: Fact, v: Term, not_positive: Fact, *premises: Fact) -> Fact:
    """v = 0, from a form that is positive at every nonzero z but not at v."""
    supposed = assume(nonzero(v))
    return vanishes(v, refute(supposed, at(strict, v, *premises, supposed), not_positive))


def refute(supposed: Fact, *facts: Fact) -> Fact:
    """The opposite of what was supposed, from facts that cannot all hold."""
    return contradiction(supposed, follows(above(0, 0), *facts))
