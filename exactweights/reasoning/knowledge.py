"""What a proof may use: a variable for each thing that the kernel has no word for, and hypotheses.

Every hypothesis is true wherever the claim is defined and the givens hold. The kernel does not
check that, so an exact verdict trusts whatever calls `assume` here.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import mul

from exactweights.kernel import rules, terms
from exactweights.kernel.rules import Fact, Relation, Sign
from exactweights.kernel.terms import SCALAR, Factor, Symbol, Term, Word, shape_of
from exactweights.notation.evaluate import Budget
from exactweights.notation.macros import UnreadableError
from exactweights.reasoning import words
from exactweights.reasoning.search import Inverse, term_of

MAX_MONOMIALS = 2_000
ONE = terms.term(1)


class UntranslatableError(UnreadableError):
    """The claim may be true, but it cannot be put to the kernel."""


def need(condition: object, what: str) -> None:
    if not condition:
        raise UntranslatableError(f"no proof is tried of {what}")


@dataclass
class Knowledge:
    budget: Budget
    equations: dict[Term, Fact] = field(default_factory=dict)
    inequalities: dict[Term, Fact] = field(default_factory=dict)
    inverses: dict[Term, Inverse] = field(default_factory=dict)
    forms: list[Term] = field(default_factory=list)  # positive semidefinite matrices
    reasons: dict[rules.Claim, str] = field(default_factory=dict)
    meanings: dict[Term, tuple[str, tuple[Term, ...]]] = field(default_factory=dict)  # of the atoms
    contents: dict[Symbol, frozenset[Symbol]] = field(
        default_factory=dict
    )  # all that each rests on
    indices: set[Symbol] = field(default_factory=set)  # unit columns e_i, for an index that varies
    _atoms: dict[Hashable, Term] = field(default_factory=dict)
    _names: set[str] = field(default_factory=set)

    def variable(
        self, key: Hashable, label: str, shape: terms.Shape = SCALAR, symmetric: bool = False
    ) -> Term:
        """The same for the same key, and otherwise new, whatever the label."""
        if key not in self._atoms:
            label = label if len(label) < 120 else f"{label[:100]}...)"
            while label in self._names:
                label += "'"
            self._names.add(label)
            wide = symmetric and shape != SCALAR
            self._atoms[key] = (
                terms.symmetric(label, shape[0]) if wide else terms.variable(label, *shape)
            )
        return self._atoms[key]

    def unit(self, index: str, size: terms.Dimension) -> Term:
        found = self.variable(("unit", index, size), f"e_{index}", (size, 1))
        if not index.isdigit():
            self.indices.add(terms.name_of(found))
        return found

    def rests_on(self, *values: Term) -> frozenset[Symbol]:
        symbols = {symbol for value in values for symbol in value.symbols()}
        return frozenset(symbols).union(*(self.contents.get(symbol, ()) for symbol in symbols))

    def atom(
        self, function: str, *arguments: Term, shape: terms.Shape = SCALAR, symmetric: bool = False
    ) -> Term:
        """A function's value. If that varies with an index i, it is entry i of a new column."""
        indices, given = sorted(self.rests_on(*arguments) & self.indices, key=str), arguments
        need(not indices[1:] and not (indices and shape != SCALAR), "a function of several indices")
        for index in indices:
            shape = index.shape
            arguments = tuple(
                x.substitute({index: self.unit("\N{BULLET}", shape[0])}) for x in arguments
            )
        shown = ", ".join(map(str, arguments))
        label = (
            function.format(shown if shown.isalnum() else f"({shown})")
            if "{}" in function
            else f"{function}({shown})"
        )
        found = self.variable(
            (function, arguments, shape), f"[{label}]" if indices else label, shape, symmetric
        )
        self.contents[terms.name_of(found)] = self.rests_on(*arguments) - self.indices
        found = words.of_letter((indices[0], True)) * found if indices else found
        self.meanings[found] = function, given
        return found

    def times(self, a: Term, b: Term) -> Term:
        self.budget.spend(len(a.monomials) * len(b.monomials))
        need(len(a.monomials) * len(b.monomials) <= 10 * MAX_MONOMIALS, "so long a claim")
        return a * b

    def assume(self, value: Term, sign: Sign, reason: str) -> Fact:
        fact = rules.assume(claim := Relation(sign, value))
        self.reasons.setdefault(claim, reason)
        return self.learn(fact)

    def learn(self, fact: Fact) -> Fact:
        assert isinstance(fact.claim, Relation)
        value, table = (
            fact.claim.term,
            self.equations if fact.claim.sign == "=" else self.inequalities,
        )
        if value.monomials and (value not in table or fact.claim.sign == ">"):
            table[value] = fact
        return fact

    def invert(self, value: Term, inverse: Term) -> None:
        identity = terms.identity(value.shape[0])
        left, right = (Relation("=", x - identity) for x in (inverse * value, value * inverse))
        self.reasons |= dict.fromkeys((left, right), "the inverse exists")
        self.inverses.setdefault(
            value, Inverse(value, inverse, rules.assume(left), rules.assume(right))
        )

    def evident(self, value: Term) -> Fact | None:
        """value >= 0, or > 0, if it is a multiple of what is known to be so, or each term is."""
        parts = words.monomials(value)
        if not parts or value.shape != SCALAR:
            return None
        for known, fact in self.inequalities.items():
            ratio = parts[0][1] / dict(known.monomials).get(parts[0][0], -parts[0][1])
            if ratio > 0 and known.shape == SCALAR and known * ratio == value:
                return ratio * fact
        found = []
        for monomial, c in parts:
            signs = [self._of_power(factor, power) for factor, power in words.factors(monomial)]
            if c < 0 or None in signs:
                return None
            found.append(reduce(mul, filter(None, signs), rules.positive(c)))
        return reduce(Fact.__add__, found)

    def is_positive(self, value: Term) -> bool:
        return getattr(getattr(self.evident(value), "claim", None), "sign", "") == ">"

    def _of_power(self, factor: Factor, power: int) -> Fact | None:
        value = words.of_factor(factor)
        function, arguments = self.meanings.get(value, ("", ()))
        nonzero = value in self.inverses or function == "{}^-1"
        base = self.inequalities.get(value) or next(self._of_form(factor), None)
        if base is None and function == "{}^-1" and self.evident(arguments[0]):
            base = self.assume(value, ">", "the reciprocal of a positive number")
        if base and nonzero and not self._is_strict(base):
            base = self.assume(value, ">", "it is not negative, and not zero")
        if base:
            return reduce(mul, [base] * power)
        if power % 2:
            return None
        if nonzero:
            return rules.assume(Relation(">", value**power))
        return rules.square(value ** (power // 2))

    @staticmethod
    def _is_strict(fact: Fact) -> bool:
        return getattr(fact.claim, "sign", "") == ">"

    def _of_form(self, factor: Factor) -> Iterator[Fact]:
        """z'z and z'Mz are not negative, and neither are their traces."""
        for word in words.spellings(factor):
            for half, form in self.halves(word):
                z = words.of_word(half, shape_of(word[0])[0])
                if form is None and z.shape[1] == 1:
                    yield rules.some_members(z.shape[0]) if half == _ones(z) else rules.square(z)
                else:
                    yield self.assume(words.of_factor(factor), ">=", "a semidefinite form")

    def halves(self, word: Word) -> Iterator[tuple[Word, Term | None]]:
        """z and M, if the word is z'Mz for a semidefinite M, or z'z."""
        middle, half = len(word) // 2, word[(len(word) + 1) // 2 :]
        size = shape_of(word[middle])[len(word) % 2]
        if len(word) % 2 == 0 and words.of_word(half) == words.of_word(word[:middle]).T:
            yield half, None
        elif len(word) % 2 and words.of_word(half, size) == words.of_word(word[:middle], size).T:
            form = words.of_word(word[middle : middle + 1])
            yield from [(half, form)] * (form in self.forms)

    def with_diagonals(self, goal: Term) -> list[Fact]:
        """The equations, with the axioms for each diagonal matrix in them or in the goal."""
        terms_ = [goal, *self.equations, *self.inverses]
        symbols = sorted({s for value in terms_ for s in value.symbols()}, key=str)
        columns = [s.argument for s in symbols if s.kind == "diag" and s.argument][:6]
        others = [
            words.of_letter((s, False)) for s in symbols if s.shape[1] == 1 and s.shape[0] != 1
        ]
        found = list(self.equations.values())
        for a in columns:
            ones = terms.ones(a.shape[0])
            found += rules.diagonal(a, ones)[::2]
            for b in (b for b in columns if b.shape == a.shape and b != a):
                swap, product, _ = rules.diagonal(a, b)
                found.append(product - rules.diagonal(b, a)[1] + rules.on_diagonal(swap))
            found += [
                rules.diagonal(a, b)[0]
                for b in dict.fromkeys(columns + others)
                if b.shape == a.shape and b not in (a, ones)
            ]
        return [fact for fact in found if term_of(fact).monomials]


def _ones(z: Term) -> Word:
    return next(iter(terms.ones(z.shape[0]).monomials))[0][1]
