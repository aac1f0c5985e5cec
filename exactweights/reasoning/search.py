"""Search for a proof that a term is zero, as a combination of multiples of known equations.

Each monomial of the goal suggests multiples: those in which it occurs. Their monomials suggest
more. Elimination then tells whether the goal is a combination of them. Nothing here is trusted,
since the kernel builds the fact. The work is counted in steps, and never timed.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import count, product
from typing import Any, NamedTuple

from flint import fmpq

from exactweights.kernel.rules import Fact, Relation, show, traced
from exactweights.kernel.terms import (
    SCALAR,
    Factor,
    Monomial,
    ProofError,
    Shape,
    Symbol,
    Term,
    Word,
    shape_of,
    term,
    trace,
)
from exactweights.reasoning import words

EFFORT = 24_000  # monomials written or eliminated, in one search
ONE = term(1)

Row = dict[int, fmpq]  # by the rank of each monomial


def term_of(fact: Fact) -> Term:
    assert isinstance(fact.claim, Relation)
    return fact.claim.term


class Step(NamedTuple):
    """What is done to the term that has to vanish, and what that leaves."""

    action: str | Fact  # in words, or the equation that is used
    leaves: Term


class Inverse(NamedTuple):
    of: Term
    value: Term
    left: Fact  # value * of = I
    right: Fact  # of * value = I


@dataclass(frozen=True)
class Multiple:
    """left * equation * right; or, `beside` something, the trace of that times it."""

    equation: int
    transposed: bool
    left: Term
    right: Term
    beside: Term | None = None

    def of(self, equation: Any, closed: Callable[[Any], Any]) -> Any:
        """Of the equation's term, or of the fact itself."""
        inner = self.left * (equation.T if self.transposed else equation) * self.right
        return inner if self.beside is None else closed(inner) * self.beside


@dataclass
class Span:
    """Multiples of the equations, of one shape, in echelon form."""

    equations: Sequence[Fact]
    shape: Shape
    most_rise: int  # in degree, above the monomial that suggests a multiple
    effort: int = EFFORT
    _ranks: dict[Monomial, int] = field(default_factory=dict)
    _pivots: dict[int, tuple[Row, Multiple, list[tuple[int, fmpq]]]] = field(default_factory=dict)
    _waiting: list[tuple[int, int, int, Multiple]] = field(default_factory=list)
    _rises: dict[Multiple, int] = field(default_factory=dict)  # the least that each was given
    _tickets: Iterator[int] = field(default_factory=count)

    def row(self, value: Term, depth: int = 0, rise: int = 0) -> Row:
        """The term's coordinates. Its new monomials suggest multiples, for `grow` to add."""
        found = {}
        for monomial, c in words.monomials(value):
            if monomial not in self._ranks:
                self._ranks[monomial] = (words.degree(monomial) << 32) - len(self._ranks)
                for growth, multiple in self._suggested(monomial, self.most_rise - rise):
                    if rise + growth < self._rises.get(multiple, self.most_rise + 1):
                        self._rises[multiple] = rise + growth
                        entry = rise + growth, depth, next(self._tickets), multiple
                        heapq.heappush(self._waiting, entry)
            found[self._ranks[monomial]] = fmpq(c.numerator, c.denominator)
        self.effort -= 3 * len(found)
        return found

    def grow(self) -> bool:
        """Add the next multiple: first those that lead least far above the goal's degree."""
        if self.effort < 0 or not self._waiting:
            return False
        rise, depth, _, multiple = heapq.heappop(self._waiting)
        if rise > self._rises[multiple]:
            return True  # it was added already
        value = multiple.of(term_of(self.equations[multiple.equation]), trace)
        row = self.row(value, depth + 1, rise)
        used = self.reduce(row)
        if row:
            self._pivots[max(row)] = row, multiple, used
        return True

    def reduce(self, row: Row, fully: bool = False) -> list[tuple[int, fmpq]]:
        """Subtract pivot rows in place, while one leads it. Return which, and how many times."""
        used = []
        while (
            lead := max(row.keys() & self._pivots if fully else row, default=None)
        ) in self._pivots:
            pivot = self._pivots[lead][0]
            times = row[lead] / pivot[lead]
            for rank, c in pivot.items():
                if rest := row.pop(rank, 0) - times * c:
                    row[rank] = rest
            used.append((lead, times))
            self.effort -= 1 + len(pivot) // 4
        return used

    def facts(self, used: list[tuple[int, fmpq]]) -> dict[int, Fact]:
        """For each equation, the sum of its multiples in that combination of pivot rows."""
        amounts: dict[int, fmpq] = {}
        for lead, times in used:
            amounts[lead] = amounts.get(lead, 0) + times
        found: dict[int, Fact] = {}
        for lead, (_, multiple, earlier) in reversed(self._pivots.items()):
            if amount := amounts.get(lead):
                for other, times in earlier:
                    amounts[other] = amounts.get(other, 0) - amount * times
                k, share = multiple.equation, words.coefficient(amount)
                fact = share * multiple.of(self.equations[k], traced)
                found[k] = found[k] + fact if k in found else fact
        return dict(sorted(found.items()))

    def _suggested(self, monomial: Monomial, room: int) -> Iterator[tuple[int, Multiple]]:
        """Each multiple that holds the monomial, with how far it rises above it in degree."""
        powers, word = dict(monomial[0]), monomial[1]
        letters = {symbol for f in powers for symbol, _ in next(iter(f))} | {s for s, _ in word}
        for growth, needed, k, flip, pattern, shape in self._patterns:
            if growth > room or not needed <= letters:
                continue
            if all(powers.get(factor, 0) >= power for factor, power in pattern[0]):
                rest = powers | {f: powers[f] - power for f, power in pattern[0]}
                for left, right, beside in self._places(rest, word, pattern[1], shape):
                    self.effort -= 1
                    yield growth, Multiple(k, flip, left, right, beside)

    @cached_property
    def _patterns(self) -> list[tuple[int, set[Symbol], int, bool, Monomial, Shape]]:
        found = []
        for k, equation in enumerate(map(term_of, self.equations)):
            top = max((words.degree(m) for m, _ in equation.monomials), default=0)
            for flip, side in enumerate(dict.fromkeys([equation, equation.T])):
                for pattern, _ in words.monomials(side):
                    # Putting in an identity is always possible, and so seldom useful.
                    growth = top - words.degree(pattern) + (not words.degree(pattern))
                    found.append(
                        (growth, {s for s, _ in pattern[1]}, k, bool(flip), pattern, side.shape)
                    )
        return found

    def _places(
        self, powers: dict[Factor, int], word: Word, pattern: Word, shape: Shape
    ) -> Iterator[tuple[Term, Term, Term | None]]:
        """Where the pattern stands in the word, or in one of the factors."""
        if shape == SCALAR:
            yield words.of_factors(powers), words.of_word(word, self.shape[0]), None
            return
        present = sorted((f for f in powers if powers[f]), key=words.name)
        hosts: list[tuple[tuple[Factor, ...], Word, bool]] = [((), word, True)]
        hosts += [((f,), x, False) for f in present for x in words.spellings(f)]
        if any(shape_of(letter)[1] == 1 for letter in pattern[:-1]):
            # A pattern such as uv' may reach from the end of one piece into another.
            closed = [(f, x) for f in present for x in words.spellings(f) if shape_of(x[0])[0] == 1]
            hosts += [
                ((*taken, f), host[:k] + x + host[k:], outer)
                for (taken, host, outer), (f, x) in product(list(hosts), closed)
                for k in range(len(host) + 1)
                if host and _size_at(host, k) == 1 and powers[f] > taken.count(f)
            ]
        for taken, host, outer in hosts:
            for k in range(len(host) - len(pattern) + 1):
                size = _size_at(host, k) if host else self.shape[0]
                if host[k : k + len(pattern)] == pattern and size == shape[0]:
                    rest = words.of_factors({f: n - taken.count(f) for f, n in powers.items()})
                    left = words.of_word(host[:k], size)
                    right = words.of_word(host[k + len(pattern) :], shape[1])
                    if outer:
                        yield rest * left, right, None
                    else:
                        yield left, right, rest * words.of_word(word, self.shape[0])


def _size_at(word: Word, k: int) -> Any:
    return shape_of(word[k])[0] if k < len(word) else shape_of(word[-1])[1]


def combination(
    goal: Term, equations: Sequence[Fact], most_rise: int, effort: int = EFFORT
) -> tuple[Fact, list[Step]] | None:
    """goal = 0, with a step for each equation that is used."""
    span = Span(equations, goal.shape, most_rise, effort)
    row = span.row(goal)
    used = span.reduce(row)
    while row and span.grow():
        used += span.reduce(row)
    if row:
        return None
    facts, steps, rest = span.facts(used), [], goal
    whole = reduce(Fact.__add__, facts.values()) if facts else None
    while facts:  # the order is only for the reader: keep what is left short
        k = min(facts, key=lambda k: len(str(rest - term_of(facts[k]))))
        rest -= term_of(facts.pop(k))
        steps.append(Step(equations[k], rest))
    return show(Relation("=", goal), whole), steps


def cleared(goal: Term, inverse: Inverse, power: int | None = None) -> tuple[int, Term, Fact]:
    """For the reciprocal r of a scalar d: k, d^k goal written without r, and d^k goal - that = 0.

    k is the highest power of r, unless a higher one is asked for.
    """
    [(((factor, _),), _)] = [monomial for monomial, _ in inverse.value.monomials]
    by_power: dict[int, list[Term]] = {}
    for (powers, word), c in goal.monomials:
        rest = dict(powers)
        by_power.setdefault(rest.pop(factor, 0), []).append(
            c * words.of_factors(rest) * words.of_word(word, goal.shape[0])
        )
    top, d, unit = power or max(by_power, default=0), inverse.of, inverse.of * inverse.value
    parts = {k: words.total(found) * d ** (top - k) for k, found in by_power.items()}
    quotient = (part * unit**j for k, part in parts.items() for j in range(k))
    return (
        top,
        words.total(parts.values(), goal.shape),
        inverse.left * words.total(quotient, goal.shape),
    )


def vanishing(
    goal: Term, equations: Sequence[Fact], inverses: Sequence[Inverse] = (), effort: int = EFFORT
) -> tuple[Fact, list[Step]] | None:
    """goal = 0. The goal may be multiplied by what has an inverse; later ones may hold earlier."""
    scalars = [x for x in reversed(inverses) if x.of.shape == SCALAR]
    known = [*equations]
    for equation in equations:
        if (bare := _without_denominators(equation, scalars)) is not equation:
            known.append(bare)
    known += [fact for x in inverses for fact in (x.left, x.right)]
    known = list({term_of(fact): fact for fact in known if term_of(fact).monomials}.values())
    matrices = [x for x in reversed(inverses) if x.of.shape != SCALAR]
    plans = list(_plans(goal, matrices))[:12]
    attempts = [(plan, 0, effort // 12) for plan in plans] + [
        (plan, 2, effort // 6) for plan in plans[:3]
    ]
    for plan, most_rise, share in [*attempts, ((), 6, effort // 2)]:
        if found := _after(goal, plan, scalars, known, most_rise, share):
            return found
    return None


def _without_denominators(equation: Fact, scalars: Sequence[Inverse]) -> Fact:
    for inverse in scalars:
        power, _, difference = cleared(term_of(equation), inverse)
        equation = inverse.of**power * equation - difference if power else equation
    return equation


Plan = tuple[tuple[Inverse, bool], ...]  # matrices to multiply by, and whether on the left


def _plans(goal: Term, inverses: Sequence[Inverse]) -> Iterator[Plan]:
    """First those that cancel an inverse at the end of one of the goal's words."""
    ends = [
        {words.of_word(m[1][side]) for m, _ in goal.monomials}
        for side in (slice(1), slice(-1, None))
    ]
    fitting = [
        (x.value not in ends[side] and x.value.T not in ends[side], (x, not side))
        for x in inverses
        for side in (0, 1)
        if x.of.shape[0] == goal.shape[side]
    ]
    likely = [move for unlikely, move in fitting if not unlikely]
    likely.sort(key=lambda move: -len(move[0].of.monomials))
    yield ()
    yield from ((move,) for move in likely)
    yield from ((a, b) for a, b in product(likely, likely) if a[1] and not b[1])
    yield from ((move,) for unlikely, move in fitting if unlikely)


def _after(
    goal: Term,
    plan: Plan,
    scalars: Sequence[Inverse],
    known: Sequence[Fact],
    rise: int,
    effort: int,
) -> tuple[Fact, list[Step]] | None:
    """Multiply the goal as planned, clear its denominators, search, and undo the multiplying."""
    claim = Relation("=", goal)
    if plan:
        (x, on_left), product_ = (
            plan[0],
            plan[0][0].of * goal if plan[0][1] else goal * plan[0][0].of,
        )
        found = _after(product_, plan[1:], scalars, known, rise, effort)
        if not found:
            return None
        fact = (
            x.value * found[0] - x.left * goal if on_left else found[0] * x.value - goal * x.right
        )
        action = f"Multiply on the {'left' if on_left else 'right'} by {x.of}, which has an inverse"
        return show(claim, fact), [Step(action, product_), *found[1]]
    for k, x in enumerate(scalars):
        power, bare, difference = cleared(goal, x)
        if power:
            if len(bare.monomials) > effort:
                return None
            found = _after(bare, (), scalars[k + 1 :], known, rise, effort)
            if not found:
                return None
            excess = words.total((x.of * x.value) ** j for j in range(power))
            fact = x.value**power * (found[0] + difference) - x.left * (excess * goal)
            by = x.of if power == 1 else f"({x.of})^{power}"
            return show(claim, fact), [
                Step(f"Multiply by {by}, which is not zero", bare),
                *found[1],
            ]
    return combination(goal, known, rise, effort)


def follows(claim: Relation, *facts: Fact) -> Fact:
    """The claim, from equations, and from any inequalities whose sum it is in view of them.

    >>> from exactweights.kernel.rules import assume, relation
    >>> from exactweights.kernel.terms import symmetric, variable
    >>> M, v, w = symmetric("M", "m"), variable("v", "m"), variable("w", "m")
    >>> null = assume(relation(M * v, "=", 0))
    >>> follows(relation((w + v).T * M * (w + v), "=", w.T * M * w), null)
    v^T M v + 2 v^T M w = 0, given M v = 0
    """
    if not all(isinstance(fact.claim, Relation) for fact in facts):
        raise ProofError("a fact is no plain relation; give it its values first")
    signs = [fact for fact in facts if isinstance(fact.claim, Relation) and fact.claim.sign != "="]
    start = reduce(Fact.__add__, signs) if signs else None
    gap = claim.term - term_of(start) if start else claim.term
    found = combination(gap, [fact for fact in facts if fact not in signs], most_rise=6)
    if found is None:
        raise ProofError(f"no combination of the equations was found for {gap}")
    return show(claim, start + found[0] if start else found[0])
