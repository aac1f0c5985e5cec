"""The kernel's soundness: all that it accepts is true of rational matrices."""

import random
from collections import Counter, UserString
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from operator import mul
from types import SimpleNamespace

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactweights.kernel import rules
from exactweights.kernel.rules import (
    Fact,
    Relation,
    assume,
    exists,
    for_all,
    generalise,
    show,
    specialise,
)
from exactweights.kernel.terms import (
    ProofError,
    diag,
    identity,
    name_of,
    ones,
    pinv,
    symmetric,
    term,
    trace,
    variable,
)
from proofs.support.model import Model, random_value
from proofs.support.notation import M, above, at_least, equal, one, risk, semidefinite, v, w, z

A, B, G, s, t = (
    variable("A", "m", "m"),
    variable("B", "m", "m"),
    variable("G", "k", "m"),
    variable("s"),
    variable("t"),
)
VARIABLES = [A, G, M, v, w, variable("y", "k"), variable("r", 1, "m"), s, t]


def random_model(draw):
    sizes = {"m": draw.randint(1, 3), "k": draw.randint(1, 3)}
    return Model(sizes, {name_of(x): random_value(name_of(x), sizes, draw) for x in VARIABLES})


def random_terms(draw, model, count):
    """Terms, each with its value as SymPy computes it step by step, never multiplied out."""
    m = model.sizes["m"]
    pool = [(x, model(x)) for x in VARIABLES]
    pool += [(one, sympy.ones(m, 1)), (identity("m"), sympy.eye(m)), (term(-2), sympy.Matrix([-2]))]
    while len(pool) < count:
        (a, x), (b, y), step = draw.choice(pool), draw.choice(pool), draw.choice("******+-Tpdt")
        with suppress(ProofError):
            if step == "*" and len(a.monomials) * len(b.monomials) < 30:
                pool.append(
                    (
                        a * b,
                        x[0] * y if a.shape == (1, 1) else x * y[0] if b.shape == (1, 1) else x * y,
                    )
                )
            elif step in "+-":
                pool.append((a + b, x + y) if step == "+" else (a - b, x - y))
            elif step in "Tp":
                pool.append((a.T, x.T) if step == "T" else (pinv(a), x.pinv()))
            elif step == "d":
                pool.append((diag(a), sympy.diag(*x)))
            elif step == "t":
                pool.append((trace(a), sympy.Matrix([x.trace()])))
    return pool


@given(st.integers(0, 10**9))
def test_multiplying_out_and_substitution_keep_the_value(seed):
    draw = random.Random(seed)
    model = random_model(draw)
    pool = random_terms(draw, model, 35)
    for expression, value in pool:
        assert model(expression) == value
    swap = {
        name_of(x): draw.choice([e for e, _ in pool[:25] if e.shape == x.shape])
        for x in (A, v, w, s)
    }
    moved = Model(model.sizes, model.values | {x: model.value(e) for x, e in swap.items()})
    for expression, _ in pool[:28]:
        assert model(expression.substitute(swap)) == moved(expression)


@given(st.integers(0, 10**9))
def test_the_trace_of_any_word_keeps_its_value_under_substitution(seed):
    """The random terms above seldom hold a long word, and only those can be rotated wrongly."""
    draw = random.Random(seed)
    model = random_model(draw)
    letters = [A, A.T, M, G.T * G, v * w.T, diag(v), pinv(A), identity("m")]
    word = draw.choices(letters, k=draw.randint(1, 6))
    whole = trace(reduce(mul, word))
    assert model(whole)[0] == reduce(mul, map(model, word)).trace()
    swap = {name_of(A): draw.choice(letters) + draw.choice(letters), name_of(v): s * one + A * w}
    moved = Model(model.sizes, model.values | {x: model.value(e) for x, e in swap.items()})
    assert model(whole.substitute(swap)) == moved(whole)


@given(st.integers(0, 10**9), st.sampled_from([{"m": "k", "k": "m"}, {"m": "n"}, {"k": "m"}]))
def test_resizing_keeps_the_value(seed, names):
    draw = random.Random(seed)
    model = random_model(draw)
    while names == {"k": "m"} and model.sizes["k"] != model.sizes["m"]:
        model = random_model(draw)
    renamed = Model(
        {names.get(name, name): size for name, size in model.sizes.items()},
        {name_of(x.substitute({}, names)): model.value(x) for x in VARIABLES},
    )
    for expression, value in random_terms(draw, model, 30):
        fact = rules.resize(assume(Relation("=", expression)), names)
        assert renamed(fact.claim.term) == value
        assert fact.hypotheses == {fact.claim}


def test_random_derivations_are_true_wherever_their_hypotheses_are():
    used = Counter()
    for seed in range(60):
        draw = random.Random(seed)
        model = random_model(draw)
        terms = [e for e, _ in random_terms(draw, model, 25)]
        facts = [rules.some_members("m"), rules.positive(1)]

        def some(terms=terms, draw=draw):
            return draw.choice(terms)

        def column(terms=terms, draw=draw):
            return draw.choice([e for e in terms if e.shape == v.shape])

        def fact(facts=facts, draw=draw):
            return draw.choice(facts)

        def refuted(supposed):
            return rules.contradiction(supposed, supposed + fact())

        def instance(known, x):
            claim = for_all([x], [h for h in known.hypotheses if h != fact().claim], known.claim)
            general, value = generalise(claim, known), some()
            premises = [assume(rules.substitute(c, {name_of(x): value})) for c in claim.premises]
            return specialise(general, {x: value}, premises)

        steps = {
            "assume": lambda draw=draw: assume(Relation(draw.choice(["=", ">=", ">"]), some())),
            "add": lambda: fact() + fact(),
            "subtract": lambda: fact() - fact(),
            "multiply": lambda: fact() * fact(),
            "scale": lambda: some() * fact() * some(),
            "transpose": lambda: fact().T,
            "square": lambda: rules.square(some()),
            "vanishes": lambda: rules.vanishes(x := some(), assume(at_least(0, x.T * x))),
            "penrose": lambda draw=draw: draw.choice(rules.penrose(some())),
            "traced": lambda: rules.traced(fact()),
            "diagonal": lambda draw=draw: draw.choice(rules.diagonal(column(), column())),
            "on_diagonal": lambda: rules.on_diagonal(fact() * column()),
            "on_diagonal, >=": lambda: rules.on_diagonal(fact() * rules.nonnegative_ones("m")),
            "divide": lambda draw=draw: fact() / draw.choice([-2, 3]),
            "contradiction": lambda: refuted(assume(at_least(-fact().claim.term, 0))),
            "specialise": lambda draw=draw: instance(fact(), draw.choice(VARIABLES)),
        }
        for name in draw.choices(sorted(steps), k=600):
            with suppress(ProofError):
                new = steps[name]()
                if len(new.claim.term.monomials) < 6 and all(map(model.holds, new.hypotheses)):
                    assert model.holds(new.claim), (name, seed)
                    facts += [new] * (len(repr(new.claim)) < 1500)
                    used[name] += 1
    assert all(used[name] >= 20 for name in steps), used


PSD = assume(semidefinite(M))
FACTORED = assume(equal(M, A.T * A))
HAS_ROOT = assume(for_all([s], [], exists(t, above(t, s))))


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: show(equal(A * B, B * A)),
        lambda: show(equal((A * B).T, A.T * B.T)),
        lambda: show(equal(v * w.T, w * v.T)),
        lambda: show(equal(v.T * A * w, w.T * A * v)),
        lambda: show(equal((M * symmetric("N", "m")).T, M * symmetric("N", "m"))),
        lambda: show(equal(pinv(A) * A, identity("m"))),
        lambda: show(equal(pinv(s) * s, 1)),
        lambda: show(equal(one.T * one, ones("k").T * ones("k"))),
        lambda: show(equal(one, variable("1", "m"))),
        lambda: show(equal(trace(A * B * M), trace(B * A * M))),
        lambda: show(equal(trace(A * B), trace(A * B.T))),
        lambda: show(equal(trace(A * B), trace(A) * trace(B))),
        lambda: show(equal(trace(A * A), trace(A))),
        lambda: show(equal(trace(identity("m")), trace(identity("k")))),
        lambda: show(equal(diag(v), diag(w))),
        lambda: show(equal(pinv(A), pinv(B))),
        lambda: show(equal(diag(A * v), A * diag(v))),
        lambda: show(equal(diag(v) * A, A * diag(v))),
        lambda: show(equal(diag(variable("1", "m")), identity("m"))),
        lambda: generalise(for_all([v], [], equal(diag(v), 0)), assume(equal(diag(v), 0))),
        lambda: generalise(
            for_all([B], [], equal(trace(A * B), 0)), assume(equal(trace(A * B), 0))
        ),
        lambda: assume(at_least(s, 0)) / -2,
        lambda: show(above(0, 0)),
        lambda: show(above(v.T * v, 0), rules.square(v)),
        lambda: show(equal(s, 0), assume(at_least(s, 0))),
        lambda: show(above(0, 0), (big := rules.positive(Fraction(np.int64(2**32)))) * big),
        lambda: rules.Exists(s, (above(s, 0),)),
        lambda: rules.Exists(name_of(s), [above(s, 0)]),
        lambda: rules.ForAll(frozenset({s}), (), above(s, 0)),
        lambda: rules.ForAll(frozenset(one.symbols()), (), above(s, 0)),
        lambda: rules.ForAll(frozenset(), [above(0, 0)], above(0, 0)),
        lambda: rules.ForAll({name_of(s)}, (), above(0, 0)),
        lambda: show(above(0, 0), SimpleNamespace(claim=above(0, 0), hypotheses=frozenset())),
        lambda: (v.T * w).substitute({name_of(v): s, name_of(w): s}),
        lambda: rules.positive(Fraction(1, np.int64(3))),
        lambda: Fraction(1, np.int64(3)) * rules.positive(1),
        lambda: Relation(np.array(">="), s),
        lambda: variable(UserString("u")),
        lambda: A + G,
        lambda: A + 1,
        lambda: G * G,
        lambda: v * v,
        lambda: term(0.5),
        lambda: variable("u", 0),
        lambda: above(v, 0),
        lambda: -assume(at_least(s, 0)),
        lambda: t * assume(at_least(s, 0)),
        lambda: 0 * assume(above(s, 0)),
        lambda: rules.positive(0),
        lambda: rules.positive(Fraction(-1, 2)),
        lambda: rules.square(A),
        lambda: rules.vanishes(v, rules.square(v)),
        lambda: rules.contradiction(assume(at_least(v, 0)), assume(above(0, 0))),
        lambda: rules.contradiction(assume(equal(s, 0)), assume(above(0, 0))),
        lambda: rules.contradiction(assume(above(s, 0)), show(at_least(0, 0))),
        lambda: generalise(for_all([s], [], above(s, 0)), assume(above(s, 0))),
        lambda: generalise(for_all([s], [], above(pinv(s), 0)), assume(above(pinv(s), 0))),
        lambda: for_all([2 * s], [], above(s, 0)),
        lambda: for_all([one], [], equal(one, 0)),
        lambda: specialise(PSD, {M: -M}),
        lambda: specialise(PSD, {z: s}),
        lambda: specialise(HAS_ROOT, {s: t}),
        lambda: specialise(HAS_ROOT, {s: pinv(t)}),
        lambda: specialise(assume(for_all([M], [], at_least(M, 0))), {M: A}),
        lambda: specialise(assume(for_all([s], [above(s, 0)], above(s * s, 0))), {s: 0}),
        lambda: rules.witness(exists(s, above(s, 0)), term(0), [rules.positive(1)]),
        lambda: rules.obtain(rules.factor(M, z, A, PSD), FACTORED),
        lambda: rules.obtain(
            assume(exists(s, above(s, 0))), assume(above(s + t, 0)) - assume(equal(s, 0))
        ),
        lambda: rules.factor(A, z, B, assume(semidefinite(A))),
        lambda: rules.factor(M, z, symmetric("N", "m"), PSD),
        lambda: rules.factor(A.T * A + M, z, A, assume(semidefinite(A.T * A + M))),
        lambda: rules.factor(M, z, A, assume(at_least(risk(z), 0))),
    ],
)
def test_unsound_steps_are_refused(attempt):
    with pytest.raises(ProofError):
        attempt()


def test_facts_and_terms_cannot_be_built_or_edited():
    for attempt in (
        lambda: Fact(),
        lambda: replace(A, shape=(1, 1)),
        lambda: replace(PSD, hypotheses=frozenset()),
    ):
        with pytest.raises(TypeError):
            attempt()
    with pytest.raises(AttributeError):
        PSD.claim = above(0, 0)
