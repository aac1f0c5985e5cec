"""Sums over an index, and expectations. Both are linear, so each monomial is taken on its own.

An entry x_i is e_i'x, for the unit column e_i. The sum of e_i is 1, and that of e_i e_i' is I. In
the same way a random column x has the mean m, and xy' has the mean Cov(x, y) + m m_y'. An exact
verdict trusts these rules.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import mul

from exactweights.kernel import terms
from exactweights.kernel.terms import SCALAR, Monomial, Shape, Symbol, Term, Word, shape_of
from exactweights.reasoning import words
from exactweights.reasoning.functions import Functions
from exactweights.reasoning.knowledge import ONE, Knowledge, need


@dataclass
class Parts:
    """A monomial as `left` * (the arms Lx, and the loops x'Ay) * `right`, for special x and y.

    Arms of one row are scalars. Only the first and the last can be longer, and the last is turned.
    """

    left: Term
    right: Term
    arms: list[tuple[Term, Symbol]] = field(default_factory=list)
    loops: list[tuple[Symbol, Term, Symbol]] = field(default_factory=list)


def _parts(monomial: Monomial, shape: Shape, special: Callable[[Symbol], bool]) -> Parts:
    def places(word: Word) -> list[int]:
        inside = (s.argument and any(map(special, s.argument.symbols())) for s, _ in word)
        need(not any(inside), "a diagonal matrix that varies")
        found = [k for k, (symbol, _) in enumerate(word) if special(symbol)]
        need(all(word[k][0].shape[1] == 1 for k in found), "a product of random matrices")
        return found

    def arm(word: Word) -> tuple[Term, Symbol]:
        """Of a word that ends in a special column, or that begins with its transpose."""
        if special(word[-1][0]) and shape_of(word[-1])[1] == 1:
            return words.of_word(word[:-1], shape_of(word[-1])[0]), word[-1][0]
        return words.of_word(word[1:], shape_of(word[0])[1]).T, word[0][0]

    parts = Parts(ONE, ONE)
    for factor, power in words.factors(monomial):
        word = words.spellings(factor)[0]
        if not (found := places(word)):
            parts.left *= words.of_factor(factor) ** power
        elif found[1:]:
            inner = words.of_word(word[1:-1], shape_of(word[0])[1])
            parts.loops += [(word[0][0], inner, word[-1][0])] * power
        else:
            parts.arms += [arm(word)] * power
    word = monomial[1]
    if not places(word):
        parts.right = words.of_word(word, shape[0]) if shape != SCALAR else ONE
        return parts
    cut = next((k + 1 for k, letter in enumerate(word) if shape_of(letter)[1] == 1), 0)
    column, row = word[:cut], word[cut:]
    if places(column):
        parts.arms.insert(0, arm(column))
    elif column:
        parts.left *= words.of_word(column)
    if places(row):
        parts.arms.append((arm(row)[0], row[0][0]))
        parts.right = ONE
    elif row:
        parts.right = words.of_word(row)
    return parts


@dataclass
class Averages:
    knowledge: Knowledge
    functions: Functions
    random: set[Symbol] = field(default_factory=set)
    independent: Sequence[Collection[Symbol]] = ()  # groups whose members are
    entrywise: Collection[Symbol] = ()  # columns whose entries are independent
    identical: Collection[Symbol] = ()  # and have one distribution

    def _simplified(self, value: Term) -> Term:
        """With each coefficient in lowest terms, since atoms no longer cancel after averaging."""
        by_word: dict[Word, list[Term]] = {}
        for (factors, word), c in words.monomials(value):
            by_word.setdefault(word, []).append(c * words.of_factors(factors))
        whole = (
            self.functions.canonical(words.total(x)) * words.of_word(word, value.shape[0])
            if value.shape != SCALAR
            else self.functions.canonical(words.total(x))
            for word, x in by_word.items()
        )
        return words.total(whole, value.shape)

    def _each(
        self, value: Term, special: Callable[[Symbol], bool], core: Callable[[Parts, bool], Term]
    ) -> Term:
        found = []
        for monomial, c in words.monomials(self._simplified(value)):
            self.knowledge.budget.spend(20)
            parts = _parts(monomial, value.shape, special)
            ends_in_row = (
                bool(monomial[1])
                and special(
                    next(
                        (s for s, flip in monomial[1] if shape_of((s, flip))[0] == 1),
                        monomial[1][0][0],
                    )
                )
                and value.shape[1] != 1
                and parts.right == ONE
            )
            found.append(c * parts.left * core(parts, ends_in_row) * parts.right)
        return words.total(found, value.shape)

    def summed(self, value: Term, unit: Term) -> Term:
        index, ones = terms.name_of(unit), terms.ones(unit.shape[0])

        def core(parts: Parts, ends_in_row: bool) -> Term:
            arms = [left for left, _ in parts.arms if left != ones.T or left.shape[0] != 1]
            loops = [inner for _, inner, _ in parts.loops if inner != terms.identity(unit.shape[0])]
            if len(loops) == 1 and not arms:
                return terms.trace(loops[0])
            arms = [
                *arms[: len(arms) - ends_in_row],
                *(self._diagonal_of(x).T for x in loops),
                *arms[len(arms) - ends_in_row :],
            ]
            last = [arms.pop()] if ends_in_row else []
            first = [arms.pop(0)] if arms and arms[0].shape[0] != 1 else []
            # What holds another index cannot go on a diagonal, so it goes to an end.
            arms.sort(key=lambda x: (self.knowledge.indices.isdisjoint(x.symbols()), str(x)))
            first, last = (end or [arms.pop(0) if arms else ones.T] for end in (first, last))
            need(
                all(self.knowledge.indices.isdisjoint(x.symbols()) for x in arms), "this double sum"
            )
            middle = sorted((terms.diag(x.T) for x in arms), key=str)
            return reduce(mul, [*first, *middle, last[0].T])

        return self._each(value, index.__eq__, core)

    def _diagonal_of(self, matrix: Term) -> Term:
        """The column of its diagonal entries."""
        ones = terms.ones(matrix.shape[0])
        if all(symbol.kind == "diag" for (_, word), _ in matrix.monomials for symbol, _ in word):
            return matrix * ones
        column = self.knowledge.atom("diagonal", min(matrix, matrix.T, key=str), shape=ones.shape)
        self.knowledge.assume(ones.T * column - terms.trace(matrix), "=", "a trace")
        return column

    def sources(self, *values: Term) -> frozenset[Symbol]:
        return self.knowledge.rests_on(*values) & self.random

    def expected(self, value: Term) -> Term:
        def is_random(symbol: Symbol) -> bool:
            return symbol.argument is None and bool(self.sources(words.of_letter((symbol, False))))

        matrices = {s for s in value.symbols() if is_random(s) and s.shape[1] != 1}
        if matrices:

            def count(monomial: Monomial) -> int:
                inner = sum(k * sum(is_random(s) for s, _ in next(iter(f))) for f, k in monomial[0])
                return inner + sum(is_random(s) for s, _ in monomial[1])

            need(all(count(m) < 2 for m, _ in value.monomials), "a product of random matrices")
            need(
                not any(s.argument and self.sources(s.argument) for s in value.symbols()),
                "a diagonal matrix that varies",
            )
            return value.substitute({s: self._mean(s) for s in value.symbols() if is_random(s)})

        def core(parts: Parts, ends_in_row: bool) -> Term:
            match parts.arms, parts.loops:
                case [], []:
                    return ONE
                case [(left, x)], []:
                    return (left * self._mean(x)).T if ends_in_row else left * self._mean(x)
                case [(left, x), (right, y)], []:
                    return left * self._second_moment(x, y) * right.T
                case [], [(x, inner, y)]:
                    return terms.trace(inner * self._second_moment(y, x))
            need(all(left.shape[0] == 1 for left, _ in parts.arms), "a higher moment of a vector")
            factors = [left * words.of_letter((x, False)) for left, x in parts.arms]
            factors += [
                words.of_letter((x, True)) * A * words.of_letter((y, False))
                for x, A, y in parts.loops
            ]
            return self._higher_moment(factors)

        return self._each(value, is_random, core)

    def _constant(
        self, function: str, *arguments: Term, shape: Shape = SCALAR, symmetric: bool = False
    ) -> Term:
        """An atom that is not random, though its arguments are."""
        found = self.knowledge.atom(function, *arguments, shape=shape, symmetric=symmetric)
        for symbol in {*found.symbols()} - self.knowledge.indices:
            self.knowledge.contents[symbol] = frozenset(
                s
                for s in self.knowledge.rests_on(*arguments) - self.knowledge.indices
                if not self.sources(words.of_letter((s, False)))
            )
        return found

    def _mean(self, x: Symbol) -> Term:
        value = words.of_letter((x, False))
        if x in self.identical:
            return self._constant("common E", value) * terms.ones(x.shape[0])
        return self._constant("E", value, shape=x.shape, symmetric=value == value.T)

    def _are_independent(self, a: Term, b: Term) -> bool:
        ours, theirs = self.sources(a), self.sources(b)
        return ours.isdisjoint(theirs) and any(
            ours | theirs <= {*group} for group in self.independent
        )

    def _second_moment(self, x: Symbol, y: Symbol) -> Term:
        if str(y) < str(x):
            return self._second_moment(y, x).T
        a, b = (words.of_letter((s, False)) for s in (x, y))
        means, shape = self._mean(x) * self._mean(y).T, (x.shape[0], y.shape[0])
        if self._are_independent(a, b):
            return means
        if x != y:
            return self._constant("Cov", a, b, shape=shape) + means
        if x in self.identical:
            variance = self._constant("common Var", a)
            self.knowledge.assume(variance, ">=", "a variance")
            return variance * terms.identity(x.shape[0]) + means
        if x in self.entrywise:
            covariance = terms.diag(self._constant("Var", a, shape=x.shape))
        else:
            covariance = self._constant("Var", a, shape=shape, symmetric=True)
        if shape == SCALAR:
            self.knowledge.assume(covariance, ">=", "a variance")
        elif covariance not in self.knowledge.forms:
            self.knowledge.forms.append(covariance)
        return covariance + means

    def _higher_moment(self, factors: list[Term]) -> Term:
        """It splits where some factors are independent of all the others."""
        for factor in factors:
            ours = [x for x in factors if not self.sources(x).isdisjoint(self.sources(factor))]
            rest = [x for x in factors if x not in ours]
            if rest and self._are_independent(reduce(mul, ours), reduce(mul, rest)):
                return self.expected(reduce(mul, ours)) * self.expected(reduce(mul, rest))
        return self._constant("E", reduce(mul, factors))
