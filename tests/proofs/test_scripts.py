import random
from importlib import import_module

import pytest
import sympy
from click.testing import CliRunner
from hypothesis import given, settings

import exactweights as ew
from exactweights.kernel.rules import assume, for_all, free, show
from exactweights.kernel.terms import ProofError, diag, ones, pinv, symmetric, trace, variable
from proofs import __main__ as runner
from proofs.support import check, decide, notation
from proofs.support.closest_point import closest_point
from proofs.support.model import DEFINITIONS, Model, dimensions, random_value, search
from proofs.support.notation import M, at_least, equal, feasible, risk, w, z
from proofs.support.theorem import theorem
from proofs.theorems import t01_ensemble_error, t03_lagrangian
from tests import oracle
from tests.cases import fractions, semidefinite

THEOREMS = [t for name in runner.SCRIPTS for t in runner.theorems_of(import_module(name))]


def test_every_script_passes_with_its_controls():
    result = CliRunner().invoke(runner.main, [], catch_exceptions=False)
    lines = {line[:3]: line for line in result.stdout.splitlines()}
    assert result.exit_code == 0, result.stdout
    assert all(lines[f"t0{k}"].endswith("proved for every m") for k in (1, 2, 3, 4, 7))
    assert "assuming that every matrix has a pseudo-inverse" in lines["t05"]
    assert lines["t08"].endswith("assuming that a simplex optimum exists")
    assert all(lines[f"e0{k}"].endswith("exact on this case") for k in range(1, 10))


@pytest.mark.parametrize("proved", THEOREMS, ids=lambda t: t.name)
def test_what_the_kernel_accepts_is_true_of_random_matrices(proved):
    hypotheses = list(proved.given.values())
    for seed in range(8):
        found = search(hypotheses, [], seed)
        draw = random.Random(seed)
        others = sorted(free(*proved.shows) - set(found.values), key=lambda s: s.name)
        sizes = {name: draw.randint(1, 4) for name in sorted(dimensions(*proved.shows))}
        sizes |= found.sizes
        model = Model(sizes, found.values | {s: random_value(s, sizes, draw) for s in others})
        assert all(map(model.holds, proved.shows)), str(model)


@pytest.mark.parametrize("proved", THEOREMS, ids=lambda t: t.name)
def test_the_label_matches_the_statement(proved):
    assert (proved.scope == "every m") == (
        "m" in dimensions(*proved.given.values(), *proved.shows, proved.but_not)
    )


def test_what_is_called_optimal_is_feasible():
    checked = 0
    for proved in THEOREMS:
        claims = [*proved.given.values(), *proved.shows]
        if "optim" in " ".join([proved.name, proved.statement, *proved.given]):
            for test, terms in (DEFINITIONS[claim] for claim in claims if claim in DEFINITIONS):
                if test in (decide.unbeaten, decide.unbeaten_on_simplex, decide.unrivalled):
                    assert feasible(terms[0]) in claims, proved.name
                    checked += 1
                if test is decide.unbeaten_on_simplex:
                    assert at_least(terms[0], 0) in claims, proved.name
    assert checked >= 10


def test_what_is_called_diagonal_is_diagonal():
    about = [proved for proved in THEOREMS if "diagonal" in proved.statement]
    assert len(about) == 3
    for proved in about:
        assert all(symbol.shape != ("m", "m") for symbol in free(*proved.shows)), proved.name


def test_verbose_prints_the_formal_statement_beside_the_words():
    lines = CliRunner().invoke(runner.main, ["-v", "t04"]).stdout.splitlines()
    assert [line.strip() for line in lines[2:6]] == [
        "- For semidefinite M, v'Mv = 0 forces Mv = 0. [proved for every m]",
        "given M is semidefinite: (for all z: z^T M z >= 0)",
        "given v has no risk: 0 >= v^T M v",
        "shows M v = 0",
    ]
    assert "0 = 0, as both sides" in CliRunner().invoke(runner.main, ["-v", "t01"]).stdout


def test_a_theorem_applies_at_any_dimension_name():
    K, y = symmetric("K", "n"), variable("y", "n")
    z = variable("z", "n")
    is_definite = assume(for_all([z], [notation.nonzero(z)], notation.above(risk(z, K), 0)))
    (fact,) = t03_lagrangian.inverse(is_definite, where={M: K, notation.x: y})
    assert (fact.claim, fact.hypotheses) == (equal(K * pinv(K) * y, y), {is_definite.claim})
    with pytest.raises(ProofError):
        t03_lagrangian.inverse(is_definite, where={M: K, notation.x: w})

    # No value here says what the size is.
    sums_to_one = assume(equal(ones("n").T * variable("w", "n"), 1))
    (fact,) = t01_ensemble_error.weights_that_sum_to_one(sums_to_one, sizes={"m": "n"})
    assert dimensions(fact.claim) == {"n"}


def test_the_model_search_takes_any_dimension_names():
    X, d = variable("X", "rows", "columns"), variable("d", "rows")
    found = search([equal(trace(X.T * diag(d) * X), 2)], [equal(d, ones("rows"))])
    assert (found(X).T * sympy.diag(*found(d)) * found(X)).trace() == 2
    assert set(found(d)) != {1}


def test_a_formula_is_evaluated_in_mpmath():
    third = sympy.Rational(1, 3)
    assert min(check.Formula(lambda x: 1 + x, [third], 4 * third).digits()) >= 15
    # The first is wrong. The second is right, but not in floating point.
    for function in (lambda x: 1 - x, lambda x: x + 10**9 + 1 - 10**9):
        with pytest.raises(AssertionError, match="digits agree"):
            check.Formula(function, [third], 4 * third).digits()


@pytest.mark.parametrize(
    "claim",
    [
        *(
            f(M)
            for f in (
                notation.semidefinite,
                notation.definite,
                notation.curved,
                notation.no_flat_direction,
            )
        ),
        *(f(w) for f in (notation.unbeaten, notation.unbeaten_on_simplex, notation.unrivalled)),
    ],
)
def test_the_exact_tests_agree_with_their_definitions(claim):
    """A for-all is judged true exactly when no point of a fine grid breaks it."""
    draw, sizes = random.Random(0), {"m": 2}
    steps = [sympy.Rational(k, 12) for k in range(-36, 37)] + [sympy.Integer(k) for k in (-99, 99)]
    points = [Model.of({z: [t, total - t]}).values for t in steps for total in (0, 1)]
    for _ in range(25):
        values = {
            s: random_value(s, sizes, draw) for s in sorted(free(claim), key=lambda s: s.name)
        }
        broken = any(
            Model(sizes, values | p).refutes(claim.premises, [claim.conclusion]) for p in points
        )
        assert Model(sizes, values).holds(claim) != broken, str(Model(sizes, values))


@settings(max_examples=60)
@given(semidefinite(largest=4))
def test_the_closest_point_for_any_matrix(rows):
    found, (weights, least, _) = closest_point(rows), oracle.optimum(rows)
    assert sympy.Matrix(rows) == found.B.T * found.D * found.B
    assert all(d > 0 for d in found.D.vec() if d)
    assert (found.directions.T * found.D * found.point).is_zero_matrix
    assert found.B * found.weights == found.point
    assert (fractions(found.weights), found.risk) == (weights, least)


def test_a_proof_may_not_assume_its_conclusion():
    claim = at_least(risk(w), 0)
    with pytest.raises(ProofError):
        theorem(shows=[claim], but_not=claim)(lambda: assume(claim))


def test_controls_object_to_an_idle_hypothesis_and_to_a_true_near_miss(monkeypatch):
    monkeypatch.setattr(search, "__defaults__", (0, 20))
    claim = equal(risk(w), risk(w).T)
    idle = theorem(given=[feasible(w)], shows=[claim], but_not=equal(w, 0))(
        lambda idle: show(claim)
    )
    with pytest.raises(AssertionError, match="without 'idle'"):
        idle.controls()
    with pytest.raises(AssertionError, match="near miss"):
        theorem(shows=[claim], but_not=at_least(1, 0))(lambda: show(claim)).controls()


def test_wrong_numbers_are_caught(monkeypatch):
    half, problem = sympy.Rational(1, 2), ew.Problem([[1, 0], [0, 1]])
    wrong = ew.Problem([[1, 0], [0, "1.000000001"]]).approximate(15)
    for attempt in (
        lambda: check.same(half, "0.51"),
        lambda: check.about(half, "0.499"),
        lambda: check.identical(sympy.Symbol("w"), half),
        lambda: check.Instance(problem, [1, 0], 1).digits(),
        lambda: check.Instance(problem, [half, half], half).digits(),
    ):
        monkeypatch.setattr(ew.Problem, "approximate", lambda *_: wrong)
        with pytest.raises(AssertionError):
            attempt()


def test_a_failure_is_reported(monkeypatch):
    monkeypatch.setattr(check, "ALLOWANCE", -5)
    result = CliRunner().invoke(runner.main, ["e01"])
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (1, "0 passed, 1 failed")
