"""The textbook's worked examples, and inputs on which numeric libraries go wrong."""

from fractions import Fraction as F

import numpy as np
import pytest

import exactweights as ew
from tests.cases import fractions


def expect(result, weights, risk):
    assert fractions(result.weights) == fractions(weights)
    assert result.risk == F(risk)


def test_different_biases_and_variances():
    problem = ew.Problem.from_covariance([[1, 0], [0, 0.25]], bias=[0.2, -0.1])
    assert fractions(problem.matrix) == fractions("1.04 -0.02 -0.02 0.26")
    expect(problem.solve(), "14/67 53/67", "27/134")
    assert problem.solve().multiplier == F(27, 67)


def test_correlation_limits_the_gain():
    expect(ew.Problem.from_covariance([[1, 0.8], [0.8, 1]], [0.1, 0.1]).solve(), ".5 .5", "0.91")
    expect(ew.Problem.from_covariance(np.identity(2), [0.1, 0.1]).solve(), ".5 .5", "0.51")


def test_singular_but_unique():
    solution = ew.Problem([[1, 0], [0, 0]]).solve()
    expect(solution, "0 1", 0)
    assert solution.unique
    assert solution.flat_directions == ()


def test_independent_errors():
    rules = ew.Problem(np.diag([1, 4, 9])).compare()
    expect(rules["equal"], "1/3 1/3 1/3", "14/9")
    expect(rules["best_single"], "1 0 0", 1)
    for name in ("inverse_variance", "variance_only", "nonnegative", "optimal"):
        expect(rules[name], "36/49 9/49 4/49", "36/49")
    assert rules["equal"].excess == F(14, 9) - F(36, 49)


def test_correlated_errors():
    rules = ew.Problem([[1, 0.5], [0.5, 4]]).compare()
    expect(rules["equal"], "1/2 1/2", "1.5")
    expect(rules["best_single"], "1 0", 1)
    expect(rules["optimal"], "7/8 1/8", "15/16")


def test_bias_makes_variance_weights_suboptimal():
    problem = ew.Problem.from_covariance([[0.04, 0], [0, 0.25]], bias=[0.4, -0.2])
    expect(problem.compare()["variance_only"], "25/29 4/29", "2841/21025")
    solution = problem.solve(nonnegative=True)
    expect(solution, "37/65 28/65", "8385/105625")
    assert (solution.variance, solution.squared_bias) == (F(6269, 105625), F(2116, 105625))
    assert [problem.risk([1, 0]), problem.risk([0, 1])] == fractions("0.20 0.29")


def test_stacking_from_residuals():
    problem = ew.Problem.from_residuals([[1, 0], [0, 2]])
    stack = problem.solve(nonnegative=True)
    expect(stack, "4/5 1/5", "0.4")
    assert [problem.risk(w) for w in ([1, 0], [0, 1], [0.5, 0.5])] == fractions("0.5 2 0.625")
    fresh = ew.Problem.from_residuals([[0, 1]])
    assert [fresh.risk(w) for w in (stack.weights, [0.5, 0.5], [1, 0])] == fractions(".04 .25 0")


@pytest.mark.parametrize(("rho", "risk"), [(0.9, "3.8"), (0.1, "2.2")])
def test_two_correlation_regimes(rho, risk):
    expect(ew.Problem.from_correlation([[1, rho], [rho, 1]], [2, 2]).solve(), "1/2 1/2", risk)


SMALL = [[4e-6, 5e-6, 1e-6], [5e-6, 9e-6, 2e-6], [1e-6, 2e-6, 3e-6]]


@pytest.mark.parametrize(
    ("M", "nonnegative", "weights", "risk", "unique"),
    [
        (np.diag([1.0, 0]), False, "0 1", 0, True),
        ([[1, -2], [-2, 4]], False, "2/3 1/3", 0, True),
        (np.diag([1e-4, 4e-4]), False, "4/5 1/5", "8e-5", True),
        (SMALL, True, "2/5 0 3/5", "2.2e-6", True),
        (np.diag([1e8, 4e8, 9e8]), False, "36/49 9/49 4/49", "3600000000/49", True),
        (
            np.diag([0.04, 1e-8, 4e-8]),
            True,
            "1/5000001 4000000/5000001 1000000/5000001",
            "1/125000025",
            True,
        ),
        ([[1, 1], [1, 2]], True, "1 0", 1, True),
        ([[4, 6, 0], [6, 10, 0], [0, 0, 100]], False, "100/51 -50/51 1/51", "100/51", True),
        ([[1, 1, 0], [1, 1, 0], [0, 0, 2]], False, "1/3 1/3 1/3", "2/3", False),
        ([[2, 2], [2, 2]], False, "1/2 1/2", 2, False),
        ([[0.01, 0.07], [0.07, 0.49]], False, "7/6 -1/6", 0, True),
    ],
)
def test_where_numeric_libraries_fail(M, nonnegative, weights, risk, unique):
    solution = ew.Problem(M).solve(nonnegative=nonnegative)
    expect(solution, weights, risk)
    assert solution.unique is unique
    assert not solution.fragile


def test_rescaled_least_squares_is_not_the_stack():
    problem = ew.Problem.from_predictions([[1, 0], [0, 4]], [1, 1])
    expect(problem.solve(nonnegative=True), "13/17 4/17", F(1, 17) / 2)
    assert problem.risk(["4/5", "1/5"]) == F(2, 25) / 2


def test_correlations_that_no_errors_can_have():
    with pytest.raises(ew.NotPositiveSemidefiniteError, match="-12/5") as caught:
        ew.Problem.from_correlation([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], [1, 1, 1])
    assert (caught.value.witness, caught.value.value) == ((1, -1, -1), F(-12, 5))
