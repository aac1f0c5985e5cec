"""Search for a proof that a scalar is not negative: a sum of things that plainly are not.

The candidates are squares, semidefinite forms and given inequalities. The exact solver finds
nonnegative weights for them, modulo the equations, and the kernel builds the fact.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import combinations, islice

from exactweights.kernel import rules, terms
from exactweights.kernel.rules import Fact, Relation, Sign
from exactweights.kernel.terms import SCALAR, Term, shape_of
from exactweights.reasoning import search, words
from exactweights.reasoning.functions import Functions
from exactweights.reasoning.knowledge import ONE, Knowledge
from exactweights.reasoning.search import Span, Step, term_of

MAX_CANDIDATES = 90


def nonnegative(goal: Term, sign: Sign, functions: Functions) -> tuple[Fact, list[Step]] | None:
    knowledge, claim = functions.knowledge, Relation(sign, goal)
    if (fact := knowledge.evident(goal)) and sign in (">=", getattr(fact.claim, "sign", "")):
        return rules.show(claim, fact), [Step("Each of its terms has that sign", goal)]
    for x in (x for x in reversed(knowledge.inverses.values()) if x.of.shape == SCALAR):
        if power := search.cleared(goal, x)[0]:
            power += power % 2 and not knowledge.evident(x.of)
            _, bare, difference = search.cleared(goal, x, power)
            if not (found := nonnegative(bare, sign, functions)):
                return None
            scale = knowledge.assume(x.value**power, ">", "the reciprocal of a positive number")
            excess = words.total((x.of * x.value) ** j for j in range(power))
            fact = scale * (found[0] + difference) - x.left * (excess * goal)
            by = x.of if power == 1 else f"({x.of})^{power}"
            return rules.show(claim, fact), [
                Step(f"Multiply by {by}, which is positive", bare),
                *found[1],
            ]
    return _as_a_sum(claim, functions)


def _as_a_sum(claim: Relation, functions: Functions) -> tuple[Fact, list[Step]] | None:
    knowledge, goal = functions.knowledge, claim.term
    found = {term_of(fact): fact for fact in islice(_candidates(goal, functions), MAX_CANDIDATES)}
    equations = knowledge.with_diagonals(goal) + [
        f for x in knowledge.inverses.values() for f in (x.left, x.right)
    ]
    span = Span(equations, SCALAR, most_rise=1)
    rows = [span.row(value) for value in (goal, *found)]
    while span.grow():
        pass
    for row in rows:
        span.reduce(row, fully=True)
    facts = list(found.values())
    strict = [getattr(fact.claim, "sign", "") == ">" for fact in facts]
    weights = _weights(rows[0], rows[1:], strict if claim.sign == ">" else None)
    if weights is None:
        return None
    parts = [weight * fact for weight, fact in zip(weights, facts, strict=True) if weight]
    rest = goal - words.total(map(term_of, parts))
    if not (equal := search.combination(rest, equations, most_rise=2)):
        return None
    steps, left = [], goal
    for part in parts:
        left -= term_of(part)
        steps.append(Step(part, left))
    return rules.show(claim, reduce(Fact.__add__, parts, equal[0])), steps + equal[1]


def _weights(
    goal: search.Row, rows: list[search.Row], strict: list[bool] | None
) -> list[Fraction] | None:
    """Nonnegative weights that make the rows add up to the goal, by least squares."""
    import numpy as np  # only inequalities wait for these

    from exactweights.exact.matrix import ONE as UNIT
    from exactweights.exact.matrix import ZERO, Matrix
    from exactweights.qp.active_set import minimise
    from exactweights.qp.bounds import Bounds
    from exactweights.qp.program import Program

    ranks = sorted({rank for row in (goal, *rows) for rank in row}) or [0]
    A = Matrix.of([[*(row.get(k, ZERO) for row in rows), -goal.get(k, ZERO)] for k in ranks]).gram()
    fixes_the_goal = np.array([[0] * len(rows) + [1]], dtype=object)
    margin = UNIT / 1024  # a strict inequality needs some weight on a strict candidate
    for k in [k for k, x in enumerate(strict) if x][:12] if strict is not None else [None]:
        lower = [margin if j == k else ZERO for j in range(len(rows) + 1)]
        bounds = Bounds(tuple(lower), (None,) * len(lower))
        point = minimise(Program(A, fixes_the_goal, [UNIT], bounds), [*lower[:-1], UNIT]).point
        if not A.quadratic(point):
            return list(map(words.coefficient, point[:-1]))
    return None


def _candidates(goal: Term, functions: Functions) -> Iterator[Fact]:
    knowledge = functions.knowledge
    related = [x for x in knowledge.inequalities.values() if term_of(x).shape == SCALAR]
    yield rules.positive(1)
    yield from _for(goal, knowledge)
    yield from related[:25]
    _, factors = functions.factored(goal)
    if all(k > 0 for k in factors.values()) and (len(factors) > 1 or sum(factors.values()) > 1):
        # Squares and factors of known sign come out, and leave a smaller goal.
        signs = {
            f: knowledge.evident(f) or knowledge.evident(-f) for f, k in factors.items() if k % 2
        }
        outer = rules.square(functions.product([f ** (k // 2) for f, k in factors.items()]))
        outer = reduce(Fact.__mul__, filter(None, signs.values()), outer)
        inner = functions.product([f for f in signs if not signs[f]])
        yield outer
        yield from (outer * fact for side in (inner, -inner) for fact in _for(side, knowledge))
    yield from (a * b for a, b in combinations(related[:8], 2))
    for fact in (
        x
        for x in knowledge.inequalities.values()
        if term_of(x).shape[0] != 1 == term_of(x).shape[1]
    ):
        yield rules.nonnegative_ones(term_of(fact).shape[0]).T * fact


def _for(goal: Term, knowledge: Knowledge) -> Iterator[Fact]:
    """Squares and forms that hold the goal's monomials."""
    yield from _completed_squares(goal)
    columns: dict[Term | None, dict[Term, None]] = {}  # the z of z'Mz and y'Mz, by M
    for monomial, _ in words.monomials(goal):
        yield from filter(None, [knowledge.evident(words.of_monomial(monomial))])
        atoms = [f for f, k in words.factors(monomial) for _ in range(k)]
        for half in (
            dict.fromkeys(combinations(atoms, len(atoms) // 2)) if 1 < len(atoms) < 7 else ()
        ):
            rest = list(atoms)
            for atom in half:
                rest.remove(atom)
            a, b = (reduce(Term.__mul__, map(words.of_factor, x), ONE) for x in (half, rest))
            yield from (rules.square(a + sign * b) for sign in (-1, 1) if a != b)
        if len(atoms) == 1:
            yield from (rules.square(words.of_factor(atoms[0]) + sign) for sign in (-1, 1))
        for word in (
            words.spellings(f)[0] for f in atoms if shape_of(words.spellings(f)[0][0])[0] == 1
        ):
            for k in range(1, len(word)):
                for form, gap in ((None, 0), (words.of_word(word[k : k + 1]), 1)):
                    if (
                        abs(2 * k + gap - len(word)) <= 2
                        and word[k + gap :]
                        and (form is None or form in knowledge.forms)
                    ):
                        pair = words.of_word(word[:k]).T, words.of_word(word[k + gap :])
                        columns.setdefault(form, {}).update(dict.fromkeys(pair))
    for x in knowledge.inverses.values():  # z'M^-1 z is also (M^-1 z)'M(M^-1 z)
        if x.of in knowledge.forms and x.value in columns:
            columns.setdefault(x.of, {}).update(
                dict.fromkeys(x.value * z for z in columns[x.value])
            )
    for form, found in sorted(columns.items(), key=lambda item: item[0] is None):
        for y, z in islice(((y, z) for y, z in combinations(found, 2) if y.shape == z.shape), 8):
            M = form or terms.identity(z.shape[0])
            yield _assumed(
                (y.T * M * y) * (z.T * M * z) - (y.T * M * z) ** 2, "Cauchy-Schwarz", knowledge
            )
            for v in (y - z, y + z):
                yield (
                    _assumed(v.T * M * v, "a semidefinite form", knowledge)
                    if form
                    else rules.square(v)
                )
    for value, (function, arguments) in list(knowledge.meanings.items()):
        if function == "Cov" and value.shape == SCALAR:
            u, v = (knowledge.variable(("Var", (a,), SCALAR), f"Var({a})") for a in arguments)
            yield _assumed(u * v - value * value, "Cauchy-Schwarz", knowledge)


def _assumed(value: Term, reason: str, knowledge: Knowledge) -> Fact:
    knowledge.reasons.setdefault(claim := Relation(">=", value), reason)
    return rules.assume(claim)


def _completed_squares(goal: Term) -> Iterator[Fact]:
    """Complete the square in the highest monomial that is one, and go on with what is left."""
    for _ in range(8):
        parts = sorted(words.monomials(goal), key=lambda part: -words.degree(part[0]))
        lead = next(
            (x for x in parts if x[1] > 0 and x[0][0] and not any(k % 2 for _, k in x[0][0])), None
        )
        if lead is None:
            return
        root = {f: k // 2 for f, k in lead[0][0]}
        inner = [words.of_factors(root)]
        for (factors, _), c in parts:
            own = dict(factors)
            if factors != lead[0][0] and all(own.get(f, 0) >= k for f, k in root.items()):
                quotient = {f: k - root.get(f, 0) for f, k in own.items()}
                inner.append(words.of_factors(quotient) * (c / (2 * lead[1])))
        yield (square := rules.square(words.total(inner)))
        goal -= lead[1] * term_of(square)
