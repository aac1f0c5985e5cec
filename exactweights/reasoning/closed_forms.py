"""Integrals and infinite series with a closed form, each monomial on its own.

A form is used only where the signs that make it converge are proved. An exact verdict trusts it.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import comb, perm

from exactweights.kernel import terms
from exactweights.kernel.terms import Term
from exactweights.reasoning import inequalities, words
from exactweights.reasoning.functions import HALF, RECIPROCAL, Functions
from exactweights.reasoning.knowledge import ONE, need

ZERO = 0 * ONE
End = Term | float  # a float is infinite


@dataclass(frozen=True)
class ClosedForms:
    functions: Functions
    t: Term  # the variable of integration, or the index

    def _varies(self, value: Term) -> bool:
        return terms.name_of(self.t) in self.functions.knowledge.rests_on(value)

    def _is_positive(self, value: Term) -> bool:
        return bool(inequalities.nonnegative(value, ">", self.functions))

    def _split(self, value: Term) -> list[tuple[Term, int, dict[Term, int]]]:
        """Of each monomial: what is constant, the power of t, and the other factors that vary."""
        found = []
        for monomial, c in words.monomials(value):
            powers = {words.of_factor(f): k for f, k in words.factors(monomial)}
            fixed = [x**k for x, k in powers.items() if not self._varies(x)]
            others = {x: k for x, k in powers.items() if self._varies(x) and x != self.t}
            found.append((c * self.functions.product(fixed), powers.get(self.t, 0), others))
        return found

    def _exponent(self, factors: dict[Term, int]) -> tuple[Term, Term, Term]:
        """p, b and a, where the product is t^p exp(bt + at^2)."""
        value = self.functions.product([x**k for x, k in factors.items()])
        need(self.functions.knowledge.is_positive(value), "this integral or series")
        kinds = [(0, {self.functions.log_of_size(self.t): 1}), (1, {}), (2, {})]
        found = [ZERO] * 3
        for c, power, others in self._split(self.functions.log_of_size(value)):
            need((power, others) in kinds, "this integral or series")
            found[kinds.index((power, others))] += c
        return found[0], found[1], found[2]

    def integral(self, body: Term, low: End, high: End) -> Term:
        return words.total(
            c * self._integral(k, *self._exponent(others), low, high)
            for c, k, others in self._split(body)
        )

    def _integral(self, k: int, p: Term, b: Term, a: Term, low: End, high: End) -> Term:
        """Of t^(k + p) exp(bt + at^2)."""
        f, endless = self.functions, [x for x in (low, high) if isinstance(x, float)]
        if a != ZERO:
            whole_line = len(endless) == 2 and endless[0] < 0 < endless[1]
            need(whole_line and p == ZERO and self._is_positive(-a), "this integral")
            variance = f.inverse(-2 * a)
            moments = [ZERO, ONE]
            for j in range(k):
                moments.append(variance * (b * moments[-1] + j * moments[-2]))
            scale = f.power(2 * f.constant("pi") * variance, HALF) * f.exp(b * b * variance / 2)
            return scale * moments[-1]
        if p != ZERO and b != ZERO:
            shape, half_line = p + k + 1, low == ZERO and endless and endless[0] > 0
            need(half_line and self._is_positive(-b) and self._is_positive(shape), "this integral")
            return f.gamma(shape) * f.exp(-shape * f.ln(-b))
        if b != ZERO:
            return self._exponential_at(high, k, b) - self._exponential_at(low, k, b)
        power = words.constant(p + k + 1)
        need(power is not None, "this integral")
        assert power is not None
        return self._power_at(high, power, p == ZERO) - self._power_at(low, power, p == ZERO)

    def _exponential_at(self, end: End, k: int, b: Term) -> Term:
        """The antiderivative of t^k exp(bt), by parts."""
        f, rising, falling = self.functions, self._is_positive(b), self._is_positive(-b)
        need(rising or falling, "an integral whose rate has no known sign")
        if isinstance(end, float):
            need(falling if end > 0 else rising, "an integral that may not converge")
            return ZERO
        return f.exp(b * end) * words.total(
            (-1) ** j * perm(k, j) * f.whole_power(end, k - j) * f.whole_power(b, -j - 1)
            for j in range(k + 1)
        )

    def _power_at(self, end: End, power: Fraction, polynomial: bool) -> Term:
        """The antiderivative of t^(power - 1)."""
        if isinstance(end, float):
            need(end > 0 > power, "an integral that may not converge")
            return ZERO
        if end == ZERO and power > 0:
            return ZERO
        need(polynomial or self._is_positive(end), "an integral that may not converge")
        return self.functions.power(end, power) / power if power else self.functions.ln(end)

    def series(self, body: Term) -> Term:
        """From t = 0, of t^k r^t, with or without a division by t!."""
        f, parts = self.functions, []
        for c, k, others in self._split(body):
            exponential = others.pop(f.inverse(f.gamma(self.t + 1)), 0)
            need(exponential < 2, "this series")
            r = f.product([f.whole_power(self._ratio(x), n) for x, n in others.items()])
            converges = exponential or all(self._is_positive(1 + x) for x in (r, -r))
            need(converges, "a series that may not converge")
            # Shifting t by one gives each sum from those with lower powers of t.
            sums = [f.exp(r) if exponential else f.inverse(1 - r)]
            for m in range(1, k + 1):
                lower = words.total(comb(m - exponential, j) * x for j, x in enumerate(sums))
                sums.append(r * lower * (ONE if exponential else sums[0]))
            parts.append(c * sums[-1])
        return words.total(parts)

    def _ratio(self, factor: Term) -> Term:
        """r, if the factor is r^t."""
        function, arguments = self.functions.meaning(factor)
        if function == "power" and arguments[1] == self.t and not self._varies(arguments[0]):
            return arguments[0]
        if function == RECIPROCAL and self.functions.meaning(arguments[0])[0] == "power":
            return self.functions.inverse(self._ratio(arguments[0]))
        p, b, a = self._exponent({factor: 1})
        need(p == a == ZERO, "this series")
        return self.functions.exp(b)
