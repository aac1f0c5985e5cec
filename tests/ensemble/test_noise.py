"""Input that was computed in floats: asymmetry, slight indefiniteness, and fragile optima."""

from fractions import Fraction as F

import numpy as np
import pytest
import sympy

import exactweights as ew
from exactweights.verify import verify
from tests.cases import fractions, hilbert


def with_a_mean(seed, dtype=float):
    """Six members, of which the third is the mean of the first two."""
    X = np.random.default_rng(seed).normal(size=(60, 6)).astype(dtype)
    X[:, 2] = (X[:, 0] + X[:, 1]) / 2
    return X


def test_noisy_halves_are_averaged_with_a_note():
    problem = ew.Problem([[1, 0.1 + 0.2], [0.3, 1]])
    assert problem.matrix[0, 1] == problem.matrix[1, 0] == F("0.30000000000000002")
    assert "rounding noise" in problem.solve().notes[0]


@pytest.mark.parametrize("seed", range(10))
def test_corrcoef_is_accepted(seed):
    X = np.random.default_rng(seed).normal(size=(40, 7))
    solution = ew.Problem.from_correlation(np.corrcoef(X.T), X.std(axis=0, ddof=1)).solve()
    expected = np.linalg.solve(np.cov(X.T), np.ones(7))
    assert np.allclose(np.array(fractions(solution.weights), float), expected / expected.sum())
    assert not solution.fragile


@pytest.mark.parametrize("members", [6, 30])
def test_a_wide_float_covariance_is_refused_with_both_remedies(members):
    C = np.cov(np.random.default_rng(1).normal(size=(3, members)).T)
    with pytest.raises(ew.InputError, match=r"rounding size.*from_samples.*--ridge auto") as caught:
        ew.Problem(C)
    v = sympy.Matrix(caught.value.witness)
    M = sympy.Matrix([[F(repr(x)) for x in row] for row in C.tolist()])
    assert (v.T * M * v)[0] == caught.value.value < 0

    problem = ew.Problem(C, ridge="auto")
    assert problem.matrix == M + problem.ridge * sympy.eye(members)
    assert problem.ridge.p == 1
    assert set(str(problem.ridge.q)[1:]) == {"0"}
    assert "ridge was added" in problem.solve().notes[0]
    assert "ridge" in verify(problem.solve().certificate)
    with pytest.raises(ew.NotPositiveSemidefiniteError):
        ew.Problem(C, ridge=problem.ridge / 10)


def test_a_gross_violation_is_not_called_rounding():
    with pytest.raises(ew.InputError, match="Check the entries"):
        ew.Problem([[1 / 3, 1], [1, 1 / 3]])


@pytest.mark.parametrize(
    ("corner", "ridge"), [(0, 0), (1, 0), (2, 1), ("2.01", 10), ("1.001", "1/1000")]
)
def test_the_automatic_ridge(corner, ridge):
    assert ew.Problem([[1, corner], [corner, 1]], ridge="auto").ridge == F(ridge)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("nonnegative", [False, True])
def test_a_mean_of_two_members_is_fragile(seed, nonnegative):
    X = with_a_mean(seed)
    for problem in (
        ew.Problem(np.cov(X.T), ridge="auto"),
        ew.Problem(np.cov(X.T) * 1e-200, ridge="auto", floats="binary"),
        ew.Problem([[f"{x:.15g}" for x in row] for row in np.cov(X.T)], ridge="auto"),
        ew.Problem(np.cov(X.T).astype(np.float32), ridge="auto"),
        ew.Problem.from_samples(X),
        ew.Problem.from_residuals(with_a_mean(seed, np.float32)),
        ew.Problem.from_predictions(X + 1000, [1000] * 60),
    ):
        solution = problem.solve(nonnegative=nonnegative)
        assert solution.undetermined == ("m1", "m2", "m3")
        assert "not determined by the data: m1, m2, m3" in solution.notes[-1]
        assert solution.as_json()["fragile"] is True


def test_a_ridge_above_the_noise_determines_the_weights():
    assert not ew.Problem(np.cov(with_a_mean(0).T), ridge=1e-9).solve().fragile


def test_ill_conditioning_alone_is_not_fragile():
    assert not ew.Problem(hilbert(20)).solve().fragile
    assert not ew.Problem(np.array(hilbert(7), float)).solve().fragile
    assert not ew.Problem(np.diag([1 / 3, 1e-30 / 3, 1e30 / 3])).solve().fragile
    X = with_a_mean(0)
    X[:, 2] += 1e-9 * np.random.default_rng(1).normal(size=60)  # the data still resolve this
    assert not ew.Problem.from_samples(X).solve().fragile


def test_a_dependence_that_changes_the_sum_is_not_fragile():
    X = with_a_mean(0)
    X[:, 2] *= 2
    assert not ew.Problem.from_samples(X).solve().fragile


def test_a_direction_that_the_bounds_close_is_not_fragile():
    X = with_a_mean(0)
    assert (
        not ew.Problem.from_samples(X)
        .solve(lower=[None, None, 0] + [None] * 3, upper={"m3": 0})
        .fragile
    )
    X[:, 5] = 0  # a riskless member takes all the weight, and no multiplier holds the others
    assert not ew.Problem.from_samples(X).solve(nonnegative=True).fragile
