import random
from importlib import import_module

import pytest
import sympy
from click.testing import CliRunner
from hypothesis import given, settings

import exactweights as ew
from exactweights.kernel.rules import assume, free, show
from exactweights.kernel.terms import ProofError
from proofs import __main__ as runner
from proofs.support import check, notation
from proofs.support.closest_point import closest_point
from proofs.support.model import Model, random_value, search
from proofs.support.notation import M, at_least, equal, feasible, risk, w, z
from proofs.support.theorem import theorem
from tests import oracle
from tests.cases import fractions, semidefinite

THEOREMS = [t for name in runner.SCRIPTS for t in runner.theorems_of(import_module(name))]


def test_every_script_passes_with_its_controls():
    result = CliRunner().invoke(runner.main, [], catch_exceptions=False)
    lines = {line[:3]: line for line in result.stdout.splitlines()}
    assert result.exit_code == 0, result.stdout
    assert all(lines[f"t0{k}"].endswith("proved for every m") for k in (1, 2, 3, 4, 5, 7, 8))
    assert all(lines[f"e0{k}"].endswith("exact on this case") for k in range(1, 10))


@pytest.mark.parametrize("proved", THEOREMS, ids=lambda t: t.name)
def test_what_the_kernel_accepts_is_true_of_random_matrices(proved):
    hypotheses = list(proved.given.values())
    for seed in range(8):
        found = search(hypotheses, [], seed)
        draw = random.Random(seed)
        others = sorted(free(*proved.shows) - set(found.values), key=lambda s: s.name)
        sizes = found.sizes if hypotheses else {"m": 1 + seed % 4, "k": 1 + seed % 3}
        model = Model(sizes, found.values | {s: random_value(s, sizes, draw) for s in others})
        assert all(map(model.holds, proved.shows)), str(model)


@pytest.mark.parametrize("proved", THEOREMS, ids=lambda t: t.name)
def test_the_label_matches_the_statement(proved):
    shapes = {size for symbol in free(*proved.shows, proved.but_not) for size in symbol.shape}
    sized = "m" in shapes or "1^T" in repr(proved.shows)
    assert (proved.scope == "every m") == sized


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
