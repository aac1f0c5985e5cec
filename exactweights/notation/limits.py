"""Integrals and infinite series, worked out numerically unless they are of a polynomial.

Unlike any other ball here, these are estimates. Two methods have to agree, and the radius is far
above their difference. So they may test a claim, but never prove one.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from flint import arb, fmpq, fmpq_mat

from exactweights.notation.arrays import Array
from exactweights.notation.scalars import (
    Real,
    UndefinedError,
    UnderflowError,
    bounds,
    require,
    require_defined,
)
from exactweights.notation.tree import (
    Constant,
    Fraction,
    Iterated,
    Name,
    Negate,
    Number,
    Power,
    Product,
    Sum,
    Times,
    Tree,
    children,
    names,
    walk,
)

INFINITY = float("inf")
ENDLESS: dict[Tree, float] = {
    Constant("infinity"): INFINITY,
    Negate(Constant("infinity")): -INFINITY,
}
MAX_DEGREE = 12
DIGITS = 15
AGREEMENT, RADIUS = 1e-9, 1e-7  # relative to the value, or to 1 if that is larger
SHORT = 10  # in a longer range, a peak may pass between the nodes
FAR = 200  # beyond it, a value that is out of range is a tail that has died away


def is_estimated(tree: Tree) -> bool:
    runs = (x for x in walk(tree) if isinstance(x, Iterated))
    return any(x.kind == "integral" or x.high in ENDLESS for x in runs)


def degree(tree: Tree, x: Name) -> int | None:
    """At most what it is, if the tree is plainly a polynomial in x of a degree up to the limit."""
    if x not in names(tree):
        return 0
    match tree:
        case Name():
            return 1
        case Power(base, Number(power)) if power.q == 1 and 0 <= power <= MAX_DEGREE:
            parts = [base] * int(power)
        case Fraction(top, bottom) if x not in names(bottom):
            parts = [top]
        case Sum() | Negate() | Product() | Times():
            parts = children(tree)
        case _:
            return None
    found = [degree(part, x) for part in parts]
    total = (max if isinstance(tree, Sum) else sum)([0, *filter(None, found)])
    return None if None in found or total > MAX_DEGREE else total


def of_polynomial(body: Callable[[Real], Any], low: Real, high: Real, order: int) -> Real:
    """The integral, exactly, by the rule of Newton and Cotes."""
    values = [body(low + (high - low) * fmpq(k + 1, order + 2)) for k in range(order + 1)]
    require(Array not in map(type, values), "only numbers are integrated, or summed for ever")
    return (high - low) * sum(w * x for w, x in zip(_weights(order), values, strict=True))


@cache
def _weights(order: int) -> list[fmpq]:
    powers = range(order + 1)
    moments = fmpq_mat([[fmpq(k + 1, order + 2) ** n for k in powers] for n in powers])
    return list(moments.solve(fmpq_mat([[fmpq(1, n + 1)] for n in powers])).entries())


def integral(body: Callable[[Real], Any], low: Real, high: Real) -> arb:
    mp, f = _in_floats(body)
    a, b = (mp.mpf(end) if isinstance(end, float) else _float(mp, end) for end in (low, high))
    inner = [x for x in (mp.mpf(-3), mp.zero, mp.one / 3, mp.mpf(2)) if min(a, b) < x < max(a, b)]
    middle = a + 1 if b == mp.inf else b - 1 if a == -mp.inf else (a + 2 * b) / 3
    split = [a, *(sorted(inner, reverse=b < a) or [middle]), b]
    if mp.isinf(a) and mp.isinf(b):  # two tails that diverge may cancel
        _agreed(mp.quad(f, split[-3::2], maxdegree=6), mp.quad(f, split[-3:], maxdegree=5))
    if abs(b - a) > SHORT:
        seen = mp.quad(lambda x: abs(f(x)), split, maxdegree=3)
        require_defined(seen > RADIUS, "an integrand is tiny wherever it was looked at")
    else:
        with suppress(UndefinedError):  # a few nodes are enough for a polynomial
            ranges = [a, b], [a, middle, b]
            return _agreed(*(mp.quadgl(f, ends, maxdegree=2) for ends in ranges))
    return _agreed(mp.quad(f, [a, b], maxdegree=6), mp.quad(f, split, maxdegree=5))


def series(body: Callable[[Real], Any], start: int) -> arb:
    mp, f = _in_floats(body)
    # Extrapolation would also give a value to 1 + 2 + 4 + ...
    early, late = (max(abs(f(start + k + j)) for j in (0, 1)) for k in (60, 120))
    require_defined(late <= early * 0.45 and late < 1, "a series may not converge")
    require_defined(any(f(start + k) for k in range(120)), "a series is zero at first")
    first = mp.nsum(f, [start, mp.inf], maxterms=120)
    # It may also stop too soon, if the first terms are zero.
    gap = abs(first - mp.fsum(f(start + k) for k in range(120)))
    require_defined(gap <= 1000 * late + RADIUS * max(abs(first), 1), "a series may not converge")
    rest = mp.nsum(f, [start + 3, mp.inf], maxterms=120)
    return _agreed(first, rest + mp.fsum(f(start + k) for k in range(3)))


@cache
def _context() -> Any:
    """Our own, so that the precision of mpmath's is left alone. It keeps its nodes."""
    import mpmath

    mp = mpmath.MPContext()
    mp.dps = DIGITS
    return mp


def _in_floats(body: Callable[[Real], Any]) -> tuple[Any, Callable[[Any], Any]]:
    mp, known = _context(), dict[Any, Any]()

    def f(x: Any) -> Any:
        if x not in known:
            point = mp.mpf(x)
            try:
                known[x] = body(
                    fmpq(int(point.man)) * fmpq(2) ** int(point.exp) * (-1 if x < 0 else 1)
                )
            except UndefinedError as error:
                if abs(x) < FAR and not isinstance(error, UnderflowError):
                    raise
                known[x] = fmpq(0)
        require(not isinstance(known[x], Array), "only numbers are integrated, or summed for ever")
        return _float(mp, known[x])

    return mp, f


def _float(mp: Any, value: Real) -> Any:
    middle = value if isinstance(value, fmpq) else sum(bounds(value), fmpq(0)) / 2
    return mp.fdiv(int(middle.p), int(middle.q))


def _agreed(first: Any, second: Any) -> arb:
    scale = max(abs(first), 1)
    settled = abs(first - second) < AGREEMENT * scale and scale < 1e12
    require_defined(settled, "an integral or a series may not converge")
    return arb(float(first), float(scale) * RADIUS)
