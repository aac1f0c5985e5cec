"""Each rule gives exactly its conclusion, and loses none of the hypotheses behind it.

The random derivations cannot see a lost hypothesis: they build only on facts whose hypotheses hold.
"""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from exactweights.kernel.rules import (
    ForAll,
    Relation,
    assume,
    contradiction,
    diagonal,
    exists,
    factor,
    for_all,
    free,
    generalise,
    nonnegative_ones,
    obtain,
    on_diagonal,
    positive,
    resize,
    show,
    specialise,
    square,
    substitute,
    traced,
    vanishes,
    witness,
)
from exactweights.kernel.terms import (
    ProofError,
    Symbol,
    Term,
    diag,
    identity,
    name_of,
    ones,
    pinv,
    term,
    trace,
    variable,
    zero,
)
from proofs.support.notation import M, above, at_least, equal, one, semidefinite, v, w, z

A, s, t, u = variable("A", "m", "m"), variable("s"), variable("t"), variable("u")
S, T, NEVER = above(s, 0), above(t, 0), above(0, 0)
SOME, ALL = exists(s, S), for_all([s], [S], above(s * u, 0))
G, v_k = variable("G", "k", "m"), variable("v", "k")
NULL, TWO = equal(v, 0), equal(one.T * one, 2)


@pytest.mark.parametrize(
    ("derive", "claim", "hypotheses"),
    [
        (lambda: assume(S) + assume(T), above(s + t, 0), {S, T}),
        (lambda: assume(S) * assume(T), above(s * t, 0), {S, T}),
        (lambda: assume(S).T, S, {S}),
        (lambda: assume(S) / 2, above(s / 2, 0), {S}),
        (lambda: A @ assume(NULL) @ w.T, equal(A * v * w.T, 0), {NULL}),
        (lambda: traced(assume(equal(A, M))), equal(trace(A), trace(M)), {equal(A, M)}),
        (lambda: on_diagonal(assume(NULL)), equal(diag(v), 0), {NULL}),
        (lambda: on_diagonal(assume(at_least(v, 0))), at_least(diag(v), 0), {at_least(v, 0)}),
        (lambda: nonnegative_ones("m"), at_least(one, 0), set()),
        (lambda: diagonal(v, w)[0], equal(diag(v) * w, diag(w) * v), set()),
        (lambda: diagonal(v, w)[1], equal(diag(v) * diag(w), diag(diag(v) * w)), set()),
        (lambda: diagonal(v, w)[2], equal(trace(diag(v)), one.T * v), set()),
        # What was assumed of one size must be assumed of the other.
        (
            lambda: resize(assume(TWO) * v, {"m": "k"}),
            equal((ones("k").T * ones("k") - 2) * v_k, 0),
            {equal(ones("k").T * ones("k"), 2)},
        ),
        (
            lambda: resize(generalise(for_all([v], [NULL], NULL), assume(NULL)), {"m": "k"}),
            for_all([v_k], [equal(v_k, 0)], equal(v_k, 0)),
            set(),
        ),
        (
            lambda: resize(witness(exists(v, NULL), 0 * v, [show(equal(0 * v, 0))]), {"m": "k"}),
            exists(v_k, equal(v_k, 0)),
            set(),
        ),
        (lambda: Fraction(1, 2) * assume(S), above(s * Fraction(1, 2), 0), {S}),
        (lambda: square(s) + square(t), at_least(s * s + t * t, 0), set()),
        (lambda: square(s) * assume(T), at_least(s * s * t, 0), {T}),
        (lambda: show(at_least(s, 0), assume(S)), at_least(s, 0), {S}),
        (lambda: vanishes(s, assume(at_least(0, s * s))), equal(s, 0), {at_least(0, s * s)}),
        (
            lambda: contradiction(assume(S), assume(S) + assume(at_least(0, s))),
            at_least(0, s),
            {at_least(0, s)},
        ),
        (
            lambda: contradiction(assume(at_least(0, s)), assume(S) + assume(at_least(0, s))),
            S,
            {S},
        ),
        (lambda: generalise(ALL, assume(S) * assume(above(u, 0))), ALL, {above(u, 0)}),
        (lambda: specialise(assume(ALL), {s: t}, [assume(T)]), above(t * u, 0), {ALL, T}),
        (lambda: specialise(assume(ALL), {s: 2}, [positive(2)]), above(2 * u, 0), {ALL}),
        (lambda: witness(SOME, t, [assume(T)]), SOME, {T}),
        (
            lambda: obtain(assume(SOME), contradiction(assume(T), assume(NEVER))),
            at_least(0, t),
            {SOME, NEVER},
        ),
        (
            lambda: factor(M, z, A, assume(semidefinite(M))),
            exists(A, equal(M, A.T * A)),
            {semidefinite(M)},
        ),
    ],
)
def test_conclusion_and_hypotheses(derive, claim, hypotheses):
    fact = derive()
    assert (fact.claim, fact.hypotheses) == (claim, hypotheses)


@pytest.mark.parametrize("quantified", [for_all([s], [], above(s, u)), exists(s, above(s, u))])
def test_a_quantifier_hides_only_its_own_variable(quantified):
    assert free(T, quantified) == {name_of(t), name_of(u)}


def test_substitution_reaches_every_property():
    claim = exists(s, above(s, t), above(1, t))
    assert substitute(claim, {name_of(t): u}) == exists(s, above(s, u), above(1, u))


def test_numbers_stand_for_terms():
    assert s * 2 - 1 == term(2) * s - term(1)
    assert pinv(2) == pinv(term(2))
    assert (s * s).substitute({name_of(s): 3}) == term(9)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: generalise(for_all([s], [], S), positive(1)), "does not multiply out"),
        (lambda: contradiction(assume(at_least(v, 0)), assume(NEVER)), "1x1 inequality"),
        (lambda: contradiction(assume(above(v.T * v, 0)), positive(1)), "does not multiply out"),
        # A pseudo-inverse, or the ones, cannot take any value that one likes.
        (lambda: for_all([pinv(s)], [], S), "a variable is needed"),
        (lambda: exists(one, equal(one, 0)), "a variable is needed"),
        (lambda: (s * t).substitute({name_of(s * t): u}), "a variable is needed"),
        # z'Mz >= 0 in every entry, for matrices z, is another hypothesis.
        (lambda: factor(M, variable("Z", "m", "k"), A, positive(1)), "a column"),
        # With one row, A'A has rank one.
        (lambda: factor(M, z, variable("r", 1, "m"), assume(semidefinite(M))), "square"),
        (lambda: factor(M, z, variable("G", "k", "m"), assume(semidefinite(M))), "square"),
        (lambda: obtain(assume(S), positive(1)), "an existence"),
        (lambda: specialise(assume(SOME), {}), "not general"),
        (lambda: show(SOME), "only a relation"),
        (lambda: assume(SOME) + assume(S), "a relation is needed"),
        (lambda: assume(S) + S, "a relation is needed"),
        (lambda: assume(s), "claims"),
        (lambda: exists(s, s), "claims"),
        (lambda: ForAll(frozenset(), (), s), "claims"),
        (lambda: Relation("<", s), "no sign"),
        (lambda: Relation("=", 0), "no relation"),
        (lambda: obtain(assume(SOME), SimpleNamespace(claim=NEVER, hypotheses=set())), "a fact"),
        (lambda: term(Fraction(np.int64(1), np.int64(3))), "Python's own integers"),
        (lambda: trace(G), "only a square"),
        (lambda: G**0, "only a square"),
        (lambda: A**-1, "no whole power"),
        (lambda: A / 0.5, "not an exact number"),
        (lambda: traced(assume(at_least(A, 0))), "only an equation"),
        (lambda: diag(A), "only a column"),
        (lambda: on_diagonal(assume(S)), "only a column"),
        (lambda: diagonal(v, v_k), "cannot multiply"),
        (lambda: one.substitute({}, {1: "m"}), "only a named dimension"),
        (lambda: v.substitute({name_of(v): w}, {"m": "k"}), "same shape"),
        (lambda: resize(positive(1), {"m": 1}), "a dimension's name"),
        (lambda: resize(positive(1), {1: "m"}), "a dimension's name"),
        (lambda: resize(SimpleNamespace(claim=NEVER, hypotheses=set()), {}), "a fact"),
        # Variables that differ only in size must stay apart: when free, bound, or in a hypothesis.
        (lambda: resize(assume(equal(G * v, v_k)), {"k": "m"}), "become one"),
        (lambda: resize(assume(exists(v_k, equal(G * v, v_k))), {"k": "m"}), "become one"),
        (lambda: resize(assume(for_all([v_k], [], NULL)), {"k": "m"}), "become one"),
        (lambda: resize(0 * v.T * assume(NULL) + square(v_k), {"k": "m"}), "become one"),
        # A size of 0 would make 1'1 > 0 false.
        (lambda: zero(("m", 0)), "no dimension"),
        (lambda: identity(0), "no dimension"),
        (lambda: variable("x", 1.0), "no dimension"),
        (lambda: Symbol("variable", "x", (0, 1)), "no dimension"),
        (lambda: Symbol(1, "x", (1, 1)), "strings"),
        (lambda: Symbol(1, 1, (1, 1)), "strings"),
        (lambda: Symbol("variable", "x", ["m", 1]), "two dimensions"),
        (lambda: Symbol("symmetric variable", "x", ("m", "k")), "not square"),
    ],
)
def test_each_guard_refuses_its_own_case(attempt, message):
    with pytest.raises(ProofError, match=message):
        attempt()


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (trace(G * A * G.T), trace(A * G.T * G)),
        (trace(A * M * G.T * G), trace(G.T * G * M * A.T)),
        (trace(A * v * w.T * M), w.T * M * A * v),
        (trace(s * identity("m") + A), s * one.T * one + trace(A)),
        (trace(2), term(2)),
        (trace(A * A).substitute({name_of(A): v * w.T}), (v.T * w) ** 2),
        (diag(s * v - 2 * one).T, s * diag(v) - 2 * identity("m")),
        (diag(v).substitute({name_of(v): one + w}), identity("m") + diag(w)),
        (A**0 + A**1 + A**3, identity("m") + A + A @ A @ A),
        (1 + s / 2, s * Fraction(1, 2) + 1),
    ],
)
def test_what_multiplies_out_alike(left, right):
    assert left == right


@pytest.mark.parametrize(
    ("thing", "text"),
    [
        (zero(("m", 1)), "0"),
        (-2 + s**2, "-2 + s^2"),
        (identity("m") - (v.T * w) ** 2 * A.T, "-(v^T w)^2 A^T + I"),
        (pinv(A - M).T * diag(v), "pinv(A - M)^T diag(v)"),
        (equal(M * v, one), "M v = 1"),
        (at_least(0, s), "0 >= s"),
        (ALL, "(for all s with s > 0: s u > 0)"),
        (SOME, "(for some s: s > 0)"),
        (assume(S) * assume(T), "s t > 0, given s > 0; t > 0"),
    ],
)
def test_the_printer(thing, text):
    assert repr(thing) == text


def test_a_refused_step_says_what_is_left():
    with pytest.raises(ProofError, match=r"this is left: -t$"):
        show(above(s, 0), assume(S) + assume(T))
    with pytest.raises(ProofError, match="the fact says s > 0, and the claim is s = 0"):
        show(equal(s, 0), assume(S))


def test_claims_of_every_kind_may_stand_together():
    assert free(exists(t, T, SOME, ALL)) == {name_of(u)}


def test_a_term_cannot_be_made_empty():
    with pytest.raises(TypeError):
        Term()
