"""The parts of a formula that have a value only for some values of their names."""

from collections.abc import Iterator, Sequence, Set

from exactweights.notation.tree import (
    Call,
    Extent,
    Fraction,
    Name,
    Number,
    Power,
    Transpose,
    Tree,
    names,
    unsigned,
    walk,
)
from exactweights.reasoning.statement import Relation

_TOTAL = ("tr", "det", "diag", "abs", "exp", "sin", "cos")
_PIECEWISE = ("abs", "max", "min", "floor", "ceil", "gcd", "arcsin", "arccos", "arctan")


def restrictions(tree: Tree) -> Iterator[tuple[Tree, Tree]]:
    """Each division, root or the like, with the operand that it restricts if that can vary."""
    for part in walk(tree):
        match part:
            case Power(_, Number(exponent)) if exponent >= 0 and exponent.q == 1:
                pass
            case Call(function) if function in _TOTAL:
                pass
            case Fraction(_, inner) | Power(inner) | Call(_, (inner, *_)):
                if any(isinstance(x, Name | Extent) for x in walk(inner)):
                    yield part, inner


def is_piecewise(tree: Tree, whole: Set[Name] = frozenset()) -> bool:
    """Whether it may vanish on a whole region and not elsewhere, as x + |x| does.

    For the `whole` numbers, sin(pi n / 2) and a binomial do so too.
    """
    for part in walk(tree):
        match part:
            case Call(function) if function in _PIECEWISE:
                return True
            case Call(function) if function not in ("tr", "det", "diag") and names(part) & whole:
                return True
            case Power(base, exponent) if names(exponent) and unsigned(base) != base:
                return True
    return False


def has_roots(tree: Tree) -> bool:
    closed = ("arcsin", "arccos")
    return any(
        getattr(x, "function", "") in closed or _may_be_a_root(x) for x, _ in restrictions(tree)
    )


def is_division(part: Tree) -> bool:
    whole = isinstance(part, Power) and getattr(getattr(part.exponent, "value", 0), "q", 0) == 1
    return whole or isinstance(part, Fraction)


def may_have_thin_parts(claims: Sequence[Relation], givens: Sequence[Relation]) -> bool:
    """Whether some values that count may have no others near them, as x = 0 in sqrt(-x^2).

    If not, what holds off a pole holds on it too, by continuity.
    """
    is_rooted = any(has_roots(x.difference) for x in (*claims, *givens))
    return is_rooted or any(map(_is_closed, givens))


def pinning(givens: Sequence[Relation]) -> list[Relation]:
    """Those that may hold a name at a point. One bound on a name does not, if it stands alone."""
    found = list(filter(_is_closed, givens))
    bounded = {x.left for x in found if x.sign != "=" and not names(x.right)}
    are_bounds = len(bounded) == len(found) and all(isinstance(x, Name) for x in bounded)
    return [] if are_bounds else found


def _may_be_a_root(part: Tree) -> bool:
    return isinstance(part, Power) and not is_division(Power(part.base, unsigned(part.exponent)))


def _is_closed(given: Relation) -> bool:
    """Symmetric or diagonal matrices form a space. With cA for A, the case c = 0 lies beside it."""
    if given.sign in ("diagonal", "semidefinite") or given.right == Transpose(given.left):
        return not isinstance(given.left, Name)
    return given.sign in ("=", "<=", ">=")
