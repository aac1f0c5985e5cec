"""The optimum of a problem with symbols or surds: formulas, and the conditions for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import sympy
from flint import fmpq
from sympy import ImmutableMatrix

from exactweights.ensemble.symbolic import SymbolicMoments
from exactweights.errors import InputError, quote
from exactweights.exact.display import latex_formula, spelled, sympy_number
from exactweights.exact.formulas import Ring, read_formula
from exactweights.exact.numbers import Floats
from exactweights.qp.bounds import Bounds
from exactweights.summary import Summarised, Summary, Typeset


@dataclass(frozen=True, eq=False, repr=False)
class SymbolicSolution(Summarised):
    """Formulas for the optimum. For real values that meet all `conditions`, it is the only one.

    The conditions say that the matrix given is positive semidefinite, and that no denominator is
    zero. They leave out whatever the symbols' own assumptions, such as positive=True, ensure.
    """

    names: tuple[str, ...]
    weights: ImmutableMatrix
    risk: sympy.Expr
    variance: sympy.Expr | None  # these two are None if only M was given
    squared_bias: sympy.Expr | None
    conditions: tuple[sympy.Basic, ...]
    notes: tuple[str, ...]
    _symbols: frozenset[sympy.Symbol]
    _floats: Floats
    unique: bool = field(default=True, init=False)

    @property
    def certificate(self) -> NoReturn:
        raise AttributeError(
            "formulas are checked by substitution and have no certificate; put rational numbers "
            "in the problem to get one"
        )

    def subs(self, values: Mapping[sympy.Symbol, Any]) -> "SymbolicSolution":
        """The solution with rationals or surds for some symbols, unless they break a condition.

        >>> from exactweights import Problem
        >>> rho = sympy.Symbol("rho")
        >>> Problem([[1, 2 * rho], [2 * rho, 4]]).solve().subs({rho: 0.99}).weights.T
        Matrix([[101/52, -49/52]])
        """
        numbers = {symbol: self._number(symbol, value) for symbol, value in dict(values).items()}
        conditions = []
        for condition in self.conditions:  # in order: an early one may keep a later one defined
            conditions += _settle(condition.func, condition.lhs.xreplace(numbers))
            if sympy.false in conditions:
                raise InputError(
                    f"the formulas hold only where {_text(condition)}, which fails at "
                    f"{quote(numbers)}; there the matrix is no covariance, or the optimum is not "
                    "unique: solve the problem with those numbers in it"
                )

        def put(formula: Any) -> Any:
            if isinstance(formula, sympy.Piecewise):
                return _piecewise(
                    [(e, c is not sympy.true and c.lhs.xreplace(numbers)) for e, c in formula.args],
                    put,
                )
            return formula if formula is None else _tidy(formula.xreplace(numbers))

        return replace(
            self,
            weights=self.weights.applyfunc(put),
            risk=put(self.risk),
            variance=put(self.variance),
            squared_bias=put(self.squared_bias),
            conditions=_distinct(conditions),
            _symbols=self._symbols - set(numbers),
        )

    def _number(self, symbol: Any, value: Any) -> sympy.Expr:
        if symbol not in self._symbols:
            known = ", ".join(sorted(map(str, self._symbols))) or "none"
            raise InputError(
                f"{quote(symbol)} is not a symbol of the problem; pass the SymPy symbols "
                f"themselves: {known}"
            )
        number = read_formula(value, f"the value of {symbol}", self._floats)
        if number.free_symbols:
            raise InputError(f"the value of {symbol} is {quote(number)}; give a number")
        number = _tidy(number)
        # SymPy may not see a surd's sign. Any irrational of that sign has the same properties.
        ring = Ring([number])
        alike = number if number.is_Rational else ring.sign(ring.read(number)[0]) * sympy.sqrt(2)
        for fact, truth in symbol.assumptions0.items():
            if getattr(alike, f"is_{fact}") is not truth:
                raise InputError(
                    f"{symbol} was declared with {fact}={truth}, and {quote(number)} is not so"
                )
        return number

    def summary(self) -> Summary:
        parts = {"risk": self.risk}
        if self.squared_bias not in (None, 0):
            parts |= {"variance": self.variance, "squared bias": self.squared_bias}
        tables: list[dict[str, Any]] = [
            {"member": self.names, "weight": list(map(_cell, self.weights))},
            {"": list(parts), "value": list(map(_cell, parts.values()))},
        ]
        if self.conditions:
            tables.append({"provided that": list(map(_cell, self.conditions))})
        verdict = "There the optimum is unique." if self.conditions else "The optimum is unique."
        return Summary(tables, [verdict, *self.notes])


def _text(formula: sympy.Basic) -> str:
    return (
        f"{spelled(formula.lhs)} != 0" if isinstance(formula, sympy.Ne) else str(spelled(formula))
    )


def _cell(formula: sympy.Basic) -> Typeset:
    return Typeset(_text(formula), latex_formula(formula))


def solve_symbolically(moments: SymbolicMoments, bounds: Bounds) -> SymbolicSolution:
    """By Cramer's rule, w = adj(M)1 / 1'adj(M)1, which needs no inverse of M."""
    M, size = moments.matrix, len(moments.members)
    if bounds and size > 2:
        raise InputError(
            f"with symbols or surds, bounds are supported for two members, not {size}; leave out "
            "the bounds, or put rational numbers in the matrix"
        )
    ring = Ring([*M, *(moments.bias or ())])
    tops, bottom = ring.over_one_denominator(list(M))
    minor = ring.minors([[*tops[i * size : (i + 1) * size], ring.one] for i in range(size)])
    everyone = tuple(range(size))
    shares = [
        minor(everyone, (*everyone[:i], *everyone[i + 1 :], size)) * (-1) ** (size - 1 - i)
        for i in everyone
    ]
    total = sum(shares, ring.one * 0)
    if not total:
        raise InputError(
            "this problem has several optima whatever its symbols are, so no formula gives the "
            "optimum; drop a redundant member, or give rational entries for the one of least norm"
        )
    weights = ImmutableMatrix([ring.formula(share, total) for share in shares])
    risk = ring.formula(minor(everyone, everyone), ring.times(total, bottom))
    _check(ring, M, weights, risk)

    cases = [*_at_bounds(M, bounds, weights), (weights, risk, False)]
    columns = [(*w, r, *_variance_and_bias(w, r, moments.bias)) for w, r, _ in cases]
    tests = [test for _, _, test in cases]
    results = [
        None if pieces[0] is None else _piecewise(list(zip(pieces, tests, strict=True)))
        for pieces in zip(*columns, strict=True)
    ]
    conditions = _distinct([*moments.conditions, *ring.not_zero(total)])
    symbols = frozenset().union(*(x.free_symbols for x in (M, *conditions, *(moments.bias or ()))))
    return SymbolicSolution(
        moments.members.names,
        ImmutableMatrix(results[:size]),
        results[size],
        results[-2],
        results[-1],
        conditions,
        moments.notes,
        symbols,
        moments.members.floats,
    )


def _check(ring: Ring, M: ImmutableMatrix, weights: ImmutableMatrix, risk: sympy.Expr) -> None:
    """Substitute the finished formulas into 1'w = 1 and Mw = risk * 1, which make w optimal."""
    (*w, value), below = ring.over_one_denominator([*weights, risk])
    entries, bottom = ring.over_one_denominator(list(M))
    rows = (entries[i * M.rows : (i + 1) * M.rows] for i in range(M.rows))
    gradients = (sum(map(ring.times, row, w), -ring.times(value, bottom)) for row in rows)
    if sum(w, -below) or any(gradients):
        raise RuntimeError("the formulas fail their check by substitution; please report this bug")


def _at_bounds(
    M: ImmutableMatrix, bounds: Bounds, free: ImmutableMatrix
) -> list[tuple[ImmutableMatrix, sympy.Expr, sympy.Expr]]:
    """For two members: weights at a bound, their risk, and what is >= 0 when they are optimal."""
    if M.rows < 2:
        return []
    cases = []
    for i, j in ((0, 1), (1, 0)):
        other = bounds.upper[j]
        limits = [
            x for x in (bounds.lower[i], None if other is None else 1 - other) if x is not None
        ]
        if limits:
            least: fmpq = max(limits)
            w = ImmutableMatrix([sympy_number(least if k == i else 1 - least) for k in (0, 1)])
            gradient = M * w  # member i stays at its least if more of it would not lower the risk
            test = w[i] - free[i] if free[i].is_number else gradient[i] - gradient[j]
            cases.append((w, _tidy(w.dot(gradient)), test))
    return cases


def _variance_and_bias(
    w: ImmutableMatrix, risk: sympy.Expr, bias: ImmutableMatrix | None
) -> tuple[Any, Any]:
    if bias is None:
        return None, None
    if not any(bias):
        return risk, sympy.S.Zero
    ring = Ring([*w, risk, *bias])
    (*tops, value), below = ring.over_one_denominator([*w, risk])
    biases, bottom = ring.over_one_denominator(list(bias))
    mean, scale = sum(map(ring.times, tops, biases), ring.one * 0), ring.times(below, bottom)
    square, denominator = ring.times(mean, mean), ring.times(scale, scale)
    variance = ring.times(ring.times(value, scale), bottom) - square
    return ring.formula(variance, denominator), ring.formula(square, denominator)


def _piecewise(pieces: list[tuple[Any, Any]], finish: Any = lambda x: x) -> sympy.Expr:
    """The first formula whose test is >= 0. The test False stands for "otherwise"."""
    kept = []
    for formula, test in pieces:
        (condition,) = [sympy.true] if test is False else _settle(sympy.Ge, test)
        if condition is not sympy.false:
            kept.append((finish(formula), condition))
        if condition is sympy.true:
            break
    return kept[0][0] if len(dict(kept)) == 1 else sympy.Piecewise(*kept, evaluate=False)


def _settle(relation: type, formula: sympy.Expr) -> list[sympy.Basic]:
    """The conditions that `formula != 0` or `formula >= 0` comes to, decided where they can be."""
    ring = Ring([formula])
    top, bottom = ring.read(formula)
    if relation is sympy.Ne:
        return ring.not_zero(top) if top else [sympy.false]
    return [ring.at_least_zero(ring.times(top, bottom))]


def _tidy(formula: sympy.Expr) -> sympy.Expr:
    ring = Ring([formula])
    return ring.formula(*ring.read(formula))


def _distinct(conditions: list[sympy.Basic]) -> tuple[sympy.Basic, ...]:
    return tuple(c for c in dict.fromkeys(conditions) if c is not sympy.true)
