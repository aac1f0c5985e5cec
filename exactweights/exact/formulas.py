"""Exact arithmetic on SymPy formulas: ratios of polynomials in real symbols and square roots.

Each symbol, and the root of each prime or symbol, is a generator of a FLINT polynomial ring. The
only relations among them are root**2 = radicand, so a reduced polynomial that is zero looks it.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import compress
from math import prod
from typing import Any

import sympy
from flint import arb, ctx, fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz, nmod_mat

from exactweights.errors import InputError, quote
from exactweights.exact.display import sympy_number
from exactweights.exact.numbers import Floats, is_formula, to_rational

Polynomial = fmpq_mpoly
Indices = tuple[int, ...]
Ratio = tuple[Polynomial, Polynomial]

MAX_POWER = 100
MAX_RADICAND = 10**40  # of numerator times denominator, which has to be factored
MAX_DEGREE = 2_000
MAX_SURDS = 10  # in a denominator, none of them a product of the others
MAX_PRODUCT = 10**7  # pairs of terms in one multiplication
MAX_TERMS = 15_000  # in the formulas that one ring writes out

_SUPPORTED = (
    "a formula may hold real symbols, rationals, + - * /, whole powers, and square roots of "
    "positive rationals or of single symbols"
)


def read_formula(value: Any, place: str, floats: Floats) -> sympy.Expr:
    """A supported formula, with its floats read as rationals. Text is only ever a number."""
    if not is_formula(value):
        return sympy_number(to_rational(value, place, floats))
    exact = {x: sympy_number(to_rational(x, place, floats)) for x in value.atoms(sympy.Float)}
    formula = value.xreplace(exact)
    for part in sympy.preorder_traversal(formula):
        if not is_supported(part):
            raise InputError(f"{place} holds {quote(part)}; {_SUPPORTED}")
    return formula


def is_supported(part: sympy.Basic) -> bool:
    if isinstance(part, sympy.Symbol):
        return bool(part.is_commutative) and part.is_real is not False
    if not isinstance(part, sympy.Pow):
        return isinstance(part, sympy.Add | sympy.Mul | sympy.Rational)
    base, power = part.args
    if not (power.is_Rational and power.q <= 2 and abs(power) <= MAX_POWER):
        return False
    return bool(
        power.q == 1 or base.is_Symbol or (base.is_Rational and 0 < base.p * base.q < MAX_RADICAND)
    )


class Ring:
    """The polynomials in everything that some formulas mention."""

    def __init__(self, formulas: Iterable[sympy.Expr], max_product: int = MAX_PRODUCT) -> None:
        self.max_product = max_product
        symbols, radicands = set(), set()
        for formula in formulas:
            symbols |= formula.free_symbols
            for power in (p for p in formula.atoms(sympy.Pow) if not p.exp.is_Integer):
                base = power.base
                if power.exp.q != 2 or not (base.is_Symbol or (base.is_Rational and base > 0)):
                    raise InputError(f"that makes the root {quote(power)}; {_SUPPORTED}")
                radicands |= {base} if base.is_Symbol else {p for p, _ in _primes(base)}
        if len({symbol.name for symbol in symbols}) < len(symbols):
            raise InputError("two symbols have one name but different assumptions; use one of them")
        self.written = 0  # terms turned into SymPy's, which is the slow part
        self.radicands = sorted(radicands, key=sympy.default_sort_key)
        # Roots come first, so that division by a relation removes their squares.
        self.meanings = [*map(sympy.sqrt, self.radicands), *sympy.ordered(symbols)]
        self.context = fmpq_mpoly_ctx.get(("x", len(self.meanings) or 1), "lex")
        self.generators = dict(zip(self.meanings, self.context.gens(), strict=False))
        self.one = self.context.constant(1)
        self.relations = [self._root(r) ** 2 - self.read(r)[0] for r in self.radicands]

    def _root(self, radicand: sympy.Expr) -> Polynomial:
        return self.context.gen(self.radicands.index(radicand))

    def times(self, a: Polynomial, b: Polynomial) -> Polynomial:
        _limit(len(a) * len(b), self.max_product)
        product = a * b
        if product and product.total_degree() > MAX_DEGREE:
            raise InputError(f"a formula reaches a degree above {MAX_DEGREE}; simplify it")
        for relation in self.relations:
            product %= relation
        return product

    def read(self, formula: sympy.Expr) -> Ratio:
        """The numerator and denominator of a supported formula."""
        if formula.is_Rational:
            return self.one * fmpq(formula.p, formula.q), self.one
        if formula.is_Symbol:
            return self.generators[formula], self.one
        if formula.is_Pow:
            return self._power(*formula.args)
        top, bottom = self.read(formula.args[0])
        for a, b in map(self.read, formula.args[1:]):
            if formula.is_Mul:
                top, bottom = self.times(top, a), self.times(bottom, b)
            elif b == bottom:
                top += a
            else:
                top, bottom = self.times(top, b) + self.times(a, bottom), self.times(bottom, b)
        return top, bottom

    def _power(self, base: sympy.Expr, power: sympy.Rational) -> Ratio:
        if power.q == 1:
            a, b = self.read(base)
        elif base.is_Symbol:
            a, b = self._root(base), self.one
        else:  # sqrt(p/q) = sqrt(pq)/q
            roots = (self._root(p) ** (k % 2) * int(p) ** (k // 2) for p, k in _primes(base))
            a, b = prod(roots, start=self.one) / base.q, self.one
        if power < 0 and not a:
            raise InputError(f"a formula divides by {quote(base)}, which is zero; correct it")
        top = bottom = self.one
        for _ in range(abs(power.p)):
            top, bottom = self.times(top, a), self.times(bottom, b)
        return (top, bottom) if power > 0 else (bottom, top)

    def over_one_denominator(
        self, formulas: Sequence[sympy.Expr]
    ) -> tuple[list[Polynomial], Polynomial]:
        ratios, common = list(map(self.read, formulas)), self.one
        for _, bottom in ratios:
            common *= bottom / common.gcd(bottom)
        tops = [self.times(top, common / bottom) for top, bottom in ratios]
        return tops, self.times(common, self.one)

    def minors(
        self, rows: Sequence[Sequence[Polynomial]]
    ) -> Callable[[Indices, Indices], Polynomial]:
        """Determinants of submatrices, by expansions that share their work and never divide."""

        @cache
        def minor(down: Indices, across: Indices) -> Polynomial:
            total = self.one * (0 if down else 1)
            for k, j in enumerate(across):
                if entry := rows[down[0]][j]:
                    rest = minor(down[1:], across[:k] + across[k + 1 :])
                    total += (-1) ** k * self.times(entry, rest)
            _limit(len(total), MAX_TERMS)
            return total

        minor(*[tuple(range(len(rows)))] * 2)  # the longest first, so that a refusal is quick
        return minor

    def is_number(self, a: Polynomial) -> bool:
        return all(
            not m.free_symbols for m, k in zip(self.meanings, a.degrees(), strict=False) if k > 0
        )

    def sign(self, a: Polynomial) -> int:
        """The sign of a number, exactly. Unless it is zero, a tight enough interval shows it."""
        a, bits = self.times(a, self.one), 64
        while a:
            with ctx.workprec(bits):
                roots = [arb(int(r)).sqrt() if r.is_Integer else arb(1) for r in self.radicands]
                value = sum(prod(compress(roots, powers), start=arb(c)) for powers, c in a.terms())
            if value > 0 or value < 0:
                return 1 if value > 0 else -1
            bits *= 2
        return 0

    def formula(self, top: Polynomial, bottom: Polynomial) -> sympy.Expr:
        """The ratio in lowest terms and factored. A surd is cleared from a numeric denominator."""
        if self.is_number(bottom):
            top, bottom = self._rationalised(top, bottom)
        common = top.gcd(bottom)
        (above, ups), (below, downs) = _factors(top / common), _factors(bottom / common)
        parts = [self.expanded(f) ** k for f, k in ups] + [self.expanded(f) ** -k for f, k in downs]
        return sympy.Mul(sympy_number(above / below), *parts)

    def _rationalised(self, top: Polynomial, bottom: Polynomial) -> Ratio:
        unrelated = nmod_mat([list(powers) for powers in bottom.monoms()], 2).rank()
        if unrelated > MAX_SURDS:
            raise InputError(
                f"a denominator holds {unrelated} unrelated square roots, and the limit is "
                f"{MAX_SURDS}, since each doubles the answer's terms; put rationals for some"
            )
        while not bottom.is_constant():
            root = self.context.gen(next(i for i, k in enumerate(bottom.degrees()) if k > 0))
            v, u = divmod(bottom, root)
            top, bottom = self.times(top, u - v * root), self.times(bottom, u - v * root)
        return top, bottom

    def expanded(self, a: Polynomial) -> sympy.Expr:
        self.written += len(a)
        _limit(self.written, MAX_TERMS)
        return sympy.Add(
            *(
                sympy.Mul(
                    sympy_number(c),
                    *(m ** int(k) for m, k in zip(self.meanings, powers, strict=False) if k),
                )
                for powers, c in a.terms()
            )
        )

    def at_least_zero(self, a: Polynomial) -> sympy.Basic:
        """The condition a >= 0, without the factors that cannot affect it. Symbols are real."""
        if self.is_number(a):
            return sympy.true if self.sign(a) >= 0 else sympy.false
        content, factors = _factors(a)
        sign, kept, settled = (1 if content > 0 else -1), [], True
        for factor, power in factors:
            formula = self.expanded(factor)
            if known := self._known_sign(factor, formula):
                sign *= known**power
            else:
                kept.append(formula**power)
                settled &= power % 2 == 0 or bool(formula.is_nonnegative)
        if settled and sign > 0:
            return sympy.true
        return sympy.Ge(sign * sympy.Mul(*kept), 0, evaluate=not kept)

    def not_zero(self, a: Polynomial) -> list[sympy.Basic]:
        """The condition a != 0, as one for each factor that could vanish."""
        formulas = ((f, self.expanded(f)) for f, _ in _factors(a)[1])
        return [sympy.Ne(e, 0, evaluate=False) for f, e in formulas if not self._known_sign(f, e)]

    def _known_sign(self, factor: Polynomial, formula: sympy.Expr) -> int:
        """1 or -1 if a number, or the symbols' own assumptions, settle it; otherwise 0."""
        if self.is_number(factor):
            return self.sign(factor)
        return 1 if formula.is_positive else -1 if formula.is_negative else 0


def _limit(terms: int, most: int) -> None:
    if terms > most:
        raise InputError(
            f"the formulas grow past the limit of {most:,} terms; put numbers for some symbols"
        )


def _factors(a: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """A constant and the factors with their powers, each signed as people write it: 1 - rho."""
    content, factors = a.factor()
    signed = []
    for factor, power in factors:
        # The constant term is positive, or else most terms are, or else the one of least degree.
        terms = sorted((sum(powers), c) for powers, c in factor.terms())
        majority = len([c for _, c in terms if c > 0]) * 2 - len(terms)
        leaning = terms[0][1] if terms[0][0] == 0 or majority == 0 else fmpq(majority)
        content *= (-1) ** power if leaning < 0 else 1
        signed.append((-factor if leaning < 0 else factor, power))
    return content, signed


def _primes(number: sympy.Rational) -> list[tuple[sympy.Integer, int]]:
    return [(sympy.Integer(int(p)), k) for p, k in fmpz(number.p * number.q).factor()]
