"""Reciprocals, roots, exp, log and the like, each brought to a normal form in atoms.

An argument is factored first, so that 1/(xy) and sqrt(4x) need no atoms beyond those of x and y.
An exact verdict trusts these rules.
"""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce

from flint import arb, ctx, fmpq, fmpq_mpoly_ctx, fmpz

from exactweights.kernel import terms
from exactweights.kernel.rules import Sign
from exactweights.kernel.terms import SCALAR, Term
from exactweights.notation.scalars import PRECISION
from exactweights.reasoning import words
from exactweights.reasoning.knowledge import ONE, Knowledge, need

MAX_POWER = 60
MAX_FACTORED = 10**24
HALF = Fraction(1, 2)
RECIPROCAL = "{}^-1"

Factors = dict[Term, int]


@dataclass
class Functions:
    knowledge: Knowledge
    has_binomials: bool = False
    heeds_points: bool = False  # whether the claim could fail at a single point alone
    _factored: dict[Term, tuple[Fraction, Factors]] = field(default_factory=dict)

    def product(self, values: list[Term]) -> Term:
        return reduce(self.knowledge.times, values, ONE)

    def constant(self, name: str) -> Term:
        value = self.knowledge.variable(("constant", name), name)
        self.knowledge.assume(value, ">", "a positive constant")
        return value

    def meaning(self, value: Term) -> tuple[str, tuple[Term, ...]]:
        return self.knowledge.meanings.get(value, ("", ()))

    # Rational functions

    def factored(self, value: Term) -> tuple[Fraction, Factors]:
        """A number, and powers of irreducible polynomials that hold no reciprocal."""
        if value not in self._factored:
            self._factored[value] = self._factors(value)
        number, factors = self._factored[value]
        return number, dict(factors)

    def _factors(self, value: Term) -> tuple[Fraction, Factors]:
        top, below = self._over_one_denominator(self.without_whole_roots(value))
        atoms = sorted({f for m, _ in top.monomials for f, _ in m[0]}, key=words.name)
        if not atoms:
            number = words.constant(top) or Fraction(0)
            return number, {d: -k for d, k in below.items() if number}
        self.knowledge.budget.spend(10 * len(top.monomials))
        need(len(top.monomials) < 500 and len(atoms) < 40, "so long a claim")
        ring = fmpq_mpoly_ctx.get(("x", len(atoms)))
        powers = {
            tuple(dict(m[0]).get(f, 0) for f in atoms): fmpq(*c.as_integer_ratio())
            for m, c in top.monomials
        }
        content, irreducibles = ring.from_dict(powers).factor()
        found = {d: -k for d, k in below.items()}
        for polynomial, k in irreducibles:
            parts = polynomial.to_dict().items()
            factor = words.total(
                words.coefficient(c) * words.of_factors(zip(atoms, map(int, n), strict=True))
                for n, c in parts
            )
            found[factor] = found.get(factor, 0) + int(k)
        return words.coefficient(content), {f: found[f] for f in sorted(found, key=str) if found[f]}

    def _over_one_denominator(self, value: Term) -> tuple[Term, Factors]:
        most: Factors = {}
        rows = []
        for monomial, c in value.monomials:
            meanings = {f: self.meaning(words.of_factor(f)) for f, _ in monomial[0]}
            below = {meanings[f][1][0]: k for f, k in monomial[0] if meanings[f][0] == RECIPROCAL}
            rest = [(f, k) for f, k in monomial[0] if meanings[f][0] != RECIPROCAL]
            rows.append((c * words.of_factors(rest), below))
            most |= {d: max(k, most.get(d, 0)) for d, k in below.items()}
        scaled = (
            self.product([top, *(d for d, k in most.items() for _ in range(k - own.get(d, 0)))])
            for top, own in rows
        )
        return words.total(scaled), most

    def without_whole_roots(self, value: Term) -> Term:
        def reduced(factor: Term, power: int) -> Term:
            function, arguments = self.meaning(factor)
            if function == "abs":
                return factor ** (power % 2) * self.whole_power(arguments[0], power - power % 2)
            if not (index := _root_index(function)):
                return factor**power
            return factor ** (power % index) * self.whole_power(arguments[0], power // index)

        parts = (
            self.product([c * ONE, *(reduced(words.of_factor(f), k) for f, k in m[0])])
            for m, c in value.monomials
        )
        return words.total(parts)

    def canonical(self, value: Term) -> Term:
        """In lowest terms, if it holds an atom that could cancel."""
        if not any(
            self.meaning(words.of_factor(f))[0] for m, _ in value.monomials for f, _ in m[0]
        ):
            return value
        number, factors = self.factored(value)
        return self._rebuilt(number, factors)

    def _rebuilt(self, number: Fraction, factors: Factors) -> Term:
        return self.product(
            [number * ONE, *(self._irreducible_power(f, k) for f, k in factors.items())]
        )

    def _irreducible_power(self, factor: Term, power: int) -> Term:
        if power >= 0:
            return self.whole_power(factor, power)
        inverse = self.knowledge.atom(RECIPROCAL, factor)
        self.knowledge.invert(factor, inverse)
        return self.whole_power(inverse, -power)

    def whole_power(self, base: Term, power: int) -> Term:
        need(abs(power) <= MAX_POWER, "so high a power")
        if power >= 0:
            return self.product([base] * power)
        number, factors = self.factored(base)
        need(number, "a division by zero")
        return self._rebuilt(number**power, {f: k * power for f, k in factors.items()})

    # Signs and roots

    def _sign(self, factor: Term) -> int:
        """0 if it is not known."""
        value = self._value(factor)
        for sign in (1, -1):
            if value is not None and value * sign > 0:
                self.knowledge.assume(sign * factor, ">", "a constant, enclosed in an interval")
            if self.knowledge.evident(sign * factor):
                return sign
        return 0

    def _value(self, value: Term) -> arb | None:
        """A ball around a sum of products of pi, e and roots of numbers."""
        total = arb(0)
        with ctx.workprec(PRECISION):
            for monomial, c in value.monomials:
                part = arb(fmpq(*c.as_integer_ratio()))
                for factor, power in monomial[0]:
                    atom = words.of_factor(factor)
                    function, arguments = self.meaning(atom)
                    inner = self._value(arguments[0]) if function == "sqrt" else None
                    named = {
                        self.constant(name): x
                        for name, x in (("pi", arb.pi()), ("e", arb.const_e()))
                        if name == str(atom)
                    }
                    if (found := named.get(atom) if inner is None else inner.sqrt()) is None:
                        return None
                    part *= found**power
                total += part
        return total

    def _magnitude(self, factor: Term) -> Term:
        if sign := self._sign(factor):
            return sign * factor
        size = self.knowledge.atom("abs", factor)
        self.knowledge.assume(size * size - factor * factor, "=", "an absolute value")
        for value in (size, size - factor, size + factor):
            self.knowledge.assume(value, ">=", "an absolute value")
        return size

    def _magnitude_power(self, factor: Term, power: Fraction) -> Term:
        if power.denominator == 1 and power.numerator % 2 == 0:
            return self.whole_power(factor, power.numerator)
        return self._root_power(self._magnitude(factor), power)

    def _root_power(self, base: Term, power: Fraction) -> Term:
        """Of a base that is not negative, unless the root is odd."""
        sign, size = 1 if power > 0 else -1, abs(power)
        whole, rest = divmod(size.numerator, size.denominator)
        root = self.whole_power(self._root(base, size.denominator), sign * rest) if rest else ONE
        return self.whole_power(base, sign * whole) * root

    def _root(self, base: Term, index: int) -> Term:
        if index == 1:
            return base
        need(index <= 12, "so high a root")
        root = self.knowledge.atom("sqrt" if index == 2 else f"root {index}", base)
        for prime, _ in fmpz(index).factor():
            self.knowledge.assume(
                root ** int(prime) - self._root(base, index // int(prime)), "=", "a root"
            )
        if index % 2 == 0 or self.knowledge.evident(base):
            self.knowledge.assume(root, ">" if self.knowledge.is_positive(base) else ">=", "a root")
        return root

    def _note_sign(self, value: Term, sign: Sign, reason: str) -> None:
        """With the sign of the one factor that could be of either, if there is just one."""
        number, factors = self.factored(value)
        signs = {f: self._sign(f) for f, k in factors.items() if k % 2}
        unknown = [f for f in signs if not signs[f]]
        strict = sign == ">" or all(
            self.knowledge.is_positive(signs.get(f, 1) * f ** (1 if k % 2 else 2)) or k < 0
            for f, k in factors.items()
            if [f] != unknown
        )
        if len(unknown) == 1 and strict:
            direction = math.prod(filter(None, signs.values())) * (1 if number > 0 else -1)
            self.knowledge.assume(direction * unknown[0], sign, reason)
        elif unknown:
            self.knowledge.assume(value, sign, reason)
            sizes = [
                abs(number) * ONE,
                *(self._magnitude_power(f, Fraction(k)) for f, k in factors.items()),
            ]
            self.knowledge.assume(self.product(sizes) - value, "=", reason)

    def power(self, base: Term, power: Fraction) -> Term:
        if power.denominator == 1:
            return self.whole_power(base, power.numerator)
        even = power.denominator % 2 == 0
        if even:
            self._note_sign(base, ">=", "its root is real")
        number, factors = self.factored(base)
        if not number:
            return 0 * ONE
        need(number > 0 or factors or not even, "the root of a negative number")
        sign = -1 if number < 0 and not even and power.numerator % 2 else 1
        roots = [self._root_power(p * ONE, k * power) for p, k in _primes(abs(number)).items()]
        of_factor = self._magnitude_power if even else self._root_power
        return self.product(
            [sign * ONE, *roots, *(of_factor(f, k * power) for f, k in factors.items())]
        )

    def abs(self, value: Term) -> Term:
        number, factors = self.factored(value)
        return self.product(
            [
                abs(number) * ONE,
                *(self._magnitude_power(f, Fraction(k)) for f, k in factors.items()),
            ]
        )

    # Exponentials

    def _pieces(self, value: Term) -> list[tuple[Fraction, Term]]:
        """The terms of a sum, each in lowest terms and with its coefficient apart."""
        found = [(c, self.canonical(part)) for c, part in words.parts(self.canonical(value))]
        return [(c * inner, piece) for c, part in found for inner, piece in words.parts(part)]

    def exp(self, value: Term) -> Term:
        found = []
        for c, piece in self._pieces(value):
            function, arguments = self.meaning(piece)
            if function == "log|{}|":
                found.append(self._magnitude_power(arguments[0], c))
            else:
                base = self.constant("e") if piece == ONE else self.knowledge.atom("exp", piece)
                self.knowledge.assume(base, ">", "an exponential")
                found.append(self._root_power(base, c))
        return self.product(found)

    def ln(self, value: Term) -> Term:
        self._note_sign(value, ">", "its logarithm exists")
        return self.log_of_size(value)

    def log_of_size(self, value: Term) -> Term:
        number, factors = self.factored(value)
        need(number, "the logarithm of zero")
        parts = [
            k * self.knowledge.atom("log|{}|", p * ONE) for p, k in _primes(abs(number)).items()
        ]
        for factor, k in factors.items():
            function, arguments = self.meaning(factor)
            if share := _root_index(function) or int(function == "abs"):
                parts.append(self.log_of_size(arguments[0]) * Fraction(k, share))
            elif function == "power":
                parts.append(k * arguments[1] * self.log_of_size(arguments[0]))
            elif function in ("exp", "product"):  # the last argument of each is its logarithm
                parts.append(k * arguments[-1])
            else:
                parts.append(
                    k
                    * (
                        ONE
                        if str(factor) == "e" and factor == self.constant("e")
                        else self.knowledge.atom("log|{}|", factor)
                    )
                )
        return words.total(parts)

    def real_power(self, base: Term, exponent: Term) -> Term:
        """The laws of exponents need a positive base: 0^p has a value, but no logarithm."""
        if self.knowledge.is_positive(self.canonical(base)):
            return self.exp(exponent * self.log_of_size(base))
        return self.knowledge.atom("pow", self.canonical(base), self.canonical(exponent))

    def counted_power(self, base: Term, exponent: Term) -> Term:
        """For an exponent that is a polynomial in whole numbers, with whole coefficients."""
        number, factors = self.factored(base)
        need(number, "a power of zero")
        primes = {p * ONE: k for p, k in _primes(abs(number)).items()}
        bases = primes | ({-ONE: 1} if number < 0 else {}) | factors
        return self.product([self._counted(factor, k * exponent) for factor, k in bases.items()])

    def _counted(self, base: Term, exponent: Term) -> Term:
        if self.knowledge.is_positive(base):
            return self.exp(exponent * self.log_of_size(base))
        parts = list(words.parts(exponent))
        nonzero = base in self.knowledge.inverses or self.knowledge.is_positive(-base)
        if not nonzero and any(c < 0 for c, _ in parts):
            # x^(n - 1) is no quotient where x = 0.
            whole = self.knowledge.atom("pow", base, exponent)
            if not any(c < 0 for c, piece in parts if piece != ONE):
                short = -next(c for c, piece in parts if piece == ONE)
                raised = whole * self.whole_power(base, int(short))
                self.knowledge.assume(
                    raised - self._counted(base, exponent + short), "=", "a power"
                )
            return whole
        found = []
        for c, piece in parts:
            atom = base if piece == ONE else self.knowledge.atom("power", base, piece)
            if base == -ONE:
                self.knowledge.assume(atom * atom - 1, "=", "a power of -1")
            found.append(self.whole_power(atom, int(c)))
        return self.product(found)

    def _over_gamma(self, value: Term) -> Term:
        """1/Gamma, which has a value everywhere, and is zero at 0, -1, ..."""
        if (number := words.constant(value)) is not None:
            is_pole = number <= 0 and number.denominator == 1
            return 0 * ONE if is_pole else self.inverse(self.gamma(value))
        steps = _steps(value)
        chain = [value - steps + k for k in range(min(steps, 0), max(steps, 0) + 1)]
        atoms = {x: self.knowledge.atom("1/Gamma", x) for x in chain}
        for x in chain[:-1]:
            self.knowledge.assume(atoms[x] - x * atoms[x + 1], "=", "Gamma's recurrence")
        return atoms[value]

    def gamma(self, value: Term) -> Term:
        """By its recurrence, from the argument whose constant term is in (0, 1]."""
        steps = _steps(value)
        start = self.canonical(value - steps)
        # An identity holds across a pole by continuity, but anything else may fail just there.
        may_be_pole = steps > 0 and not self.knowledge.is_positive(start)
        need(not (may_be_pole and self.heeds_points), "a recurrence that may pass a pole")
        known = (
            {ONE: ONE, HALF * ONE: self._root(self.constant("pi"), 2)}
            if words.constant(start)
            else {}
        )
        base = known.get(start) or self.knowledge.atom("Gamma", start)
        rising = self.product([start + k for k in range(min(steps, 0), max(steps, 0))])
        return base * self.whole_power(rising, 1 if steps > 0 else -1)

    # Angles

    def sine_and_cosine(self, value: Term) -> tuple[Term, Term]:
        sine, cosine = 0 * ONE, ONE
        for c, piece in self._pieces(value):
            times = c.numerator
            if str(piece) == "pi" and piece == self.constant("pi") and (12 * c).denominator == 1:
                six, two = self._root(2 * ONE, 2) * self._root(3 * ONE, 2), self._root(2 * ONE, 2)
                s, t, times = (six - two) / 4, (six + two) / 4, int(12 * c) % 24
            else:
                s, t = (self.knowledge.atom(name, piece / c.denominator) for name in ("sin", "cos"))
                self.knowledge.assume(s * s + t * t - 1, "=", "a sine and its cosine")
            need(abs(times) <= 24, "so large a multiple of an angle")
            for _ in range(abs(times)):
                turn = s if times > 0 else -s
                pair = sine * t + cosine * turn, cosine * t - sine * turn
                sine, cosine = map(self.without_whole_roots, pair)
                self.knowledge.budget.spend(20 * len(sine.monomials))
        return sine, cosine

    def angle(self, function: str, value: Term) -> Term:
        """An inverse of sin, cos or tan. The usual angles are known by their values."""
        first = 0 if function == "arccos" else -6
        closed = self._value(self._over_one_denominator(value)[0]) is not None
        for k in range(first, first + 13) if closed else ():
            angle = self.constant("pi") * Fraction(k, 12)
            s, c = self.sine_and_cosine(angle)
            gap = {"arcsin": s - value, "arccos": c - value, "arctan": s - c * value}[function]
            if not self.without_whole_roots(self._over_one_denominator(gap)[0]).monomials:
                return angle
        return self.knowledge.atom(function, self.canonical(value))

    def call(self, function: str, values: list[Term]) -> Term:
        x = values[0]
        need(all(value.shape == SCALAR for value in values), f"{function} of a matrix")
        match function:
            case "exp" | "ln" | "abs":
                found: Term = getattr(self, function)(x)
                return found
            case "gamma" | "factorial":
                found = self.gamma(x := x + int(function == "factorial"))
                if self.has_binomials and words.constant(x) is None:
                    self.knowledge.assume(found * self._over_gamma(x) - 1, "=", "a reciprocal")
                return found
            case "binomial":
                falling = self.gamma(x + 1) * self._over_gamma(x - values[1] + 1)
                return falling * self.inverse(self.gamma(values[1] + 1))
            case "sin" | "cos" | "tan" | "sinh" | "cosh" | "tanh":
                if function.endswith("h"):
                    odd, even = ((self.exp(x) + sign * self.exp(-x)) / 2 for sign in (-1, 1))
                else:
                    odd, even = self.sine_and_cosine(x)
                if function.startswith("tan"):
                    return odd * self.whole_power(even, -1)
                return odd if function.startswith("sin") else even
            case "arcsin" | "arccos" | "arctan":
                return self.angle(function, x)
            case "min" | "max":
                side = 1 if function == "max" else -1
                return reduce(lambda a, b: (a + b + side * self.abs(a - b)) / 2, values)
        return self.knowledge.atom(function, *map(self.canonical, values))

    # Matrices

    def inverse(self, matrix: Term) -> Term:
        if matrix.shape == SCALAR:
            return self.whole_power(matrix, -1)
        need(matrix.monomials, "a division by zero")
        if len(matrix.monomials) == 1:
            [((factors, word), c)] = matrix.monomials
            scale, bare = c * words.of_factors(factors), words.of_word(word, matrix.shape[0])
            if scale != ONE or not word:
                return self.whole_power(scale, -1) * (self.inverse(bare) if word else bare)
        if str(matrix.T) < str(matrix):
            return self.inverse(matrix.T).T
        inverse = self.knowledge.atom(
            RECIPROCAL, matrix, shape=matrix.shape, symmetric=matrix == matrix.T
        )
        self.knowledge.invert(matrix, inverse)
        if self.is_semidefinite(matrix) and inverse not in self.knowledge.forms:
            self.knowledge.forms.append(inverse)
        return inverse

    def is_semidefinite(self, matrix: Term) -> bool:
        """Plainly so: a sum of nonnegative multiples of I, Z'Z and Z'MZ."""
        return matrix in self.knowledge.forms or all(
            self.knowledge.evident(c * words.of_factors(factors))
            and (not word or any(self.knowledge.halves(word)))
            for (factors, word), c in words.monomials(matrix)
        )

    def determinant(self, matrix: Term) -> Term:
        size = matrix.shape[0]
        if size == 1 or not matrix.monomials:
            return matrix if size == 1 else 0 * ONE
        if len(matrix.monomials) == 1:
            [((factors, word), c)] = matrix.monomials
            scale, letters = c * words.of_factors(factors), list(map(words.of_letter, word))
            if (scale != ONE or len(word) != 1) and all(x.shape == matrix.shape for x in letters):
                count = terms.ones(size).T * terms.ones(size)
                return self.product(
                    [self.counted_power(scale, count), *map(self.determinant, letters)]
                )
        for side in (matrix, matrix.T):
            if self.meaning(side)[0] == RECIPROCAL:
                return self.whole_power(self.determinant(self.meaning(side)[1][0]), -1)
        return self.knowledge.atom("det", min(matrix, matrix.T, key=str))


def _steps(value: Term) -> int:
    """How far its constant term is above (0, 1]."""
    shift = sum((c for c, piece in words.parts(value) if piece == ONE), Fraction(0))
    need(abs(shift) <= MAX_POWER, "so large a factorial")
    return math.ceil(shift) - 1


def _root_index(function: str) -> int:
    """0 if it is no root."""
    return 2 if function == "sqrt" else int(function[5:]) if function.startswith("root ") else 0


def _primes(number: Fraction) -> dict[int, int]:
    need(number.numerator * number.denominator < MAX_FACTORED, "so large a number")
    above, below = (fmpz(part).factor() for part in number.as_integer_ratio())
    return {int(p): sign * k for found, sign in ((above, 1), (below, -1)) for p, k in found}
