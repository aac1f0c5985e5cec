import json
import math
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import exactweights as ew
from exactweights.exact import linear
from exactweights.qp import active_set
from tests import oracle
from tests.cases import bounded, hilbert


def exact(x):
    return F(*map(int, mpmath.libmp.to_rational(x._mpf_)))


@given(bounded(), st.sampled_from([15, 50, 200]))
def test_agrees_with_the_oracle_and_never_calls_the_exact_solver(case, digits):
    M, lower, upper = case
    M = [[F(x, 7) for x in row] for row in M]
    problem = ew.Problem(M)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linear, "factors", None)
        patch.setattr(active_set, "solve", None)
        found = problem.approximate(digits, lower=lower, upper=upper)
    weights, risk, _ = oracle.optimum(M, lower, upper)
    errors = [abs(exact(a) - b) for a, b in zip((*found.weights, found.risk), (*weights, risk))]
    assert max(errors) < F(10) ** (4 - digits)


@pytest.mark.parametrize("n", [4, 8, 16, 30])
def test_the_digits_lost_follow_the_condition_number(n):
    with mpmath.workdps(100):
        lost = float(mpmath.log10(mpmath.cond(mpmath.hilbert(n))))
    solution = ew.Problem(hilbert(n)).solve()
    for digits in (15, 50, 200):
        assert math.isclose(solution.cross_check(digits), max(digits - lost, 0), abs_tol=3.5)


@pytest.mark.parametrize("bounds", [{}, {"nonnegative": True}, {"lower": 0, "upper": 0.05}])
@pytest.mark.parametrize("rows", [10, 90])
def test_thirty_members(rows, bounds):
    X = np.random.default_rng(rows).normal(size=(rows, 30)) * 1e-150
    assert ew.Problem.from_samples(X).solve(**bounds).cross_check(40) >= 34


def test_agreement_counts_digits():
    found = ew.Approximation(15, (mpmath.mpf(0.5), mpmath.mpf(0.5)), mpmath.mpf(1))
    for error, digits in ((0, 15), (fmpq(1, 10**7), 6), (fmpq(1, 10**20), 15), (9, 0)):
        assert found.agreement([fmpq(1, 2) + error, fmpq(1, 2)]) == digits


def test_the_global_precision_is_neither_used_nor_changed():
    with mpmath.workdps(3):
        found = ew.Problem([[1, 0], [0, 2]]).approximate(60)
        assert mpmath.mp.dps == 3
    assert abs(exact(found.weights[1]) - F(1, 3)) < F(1, 10**59)


@pytest.mark.parametrize("digits", [0, 10**9, 15.5, "many"])
def test_a_bad_precision(digits):
    with pytest.raises(ew.InputError, match="whole number of digits"):
        ew.Problem([[1]]).approximate(digits)


def test_the_command(run):
    files = {"h.csv": "\n".join(",".join(map(str, row)) for row in hilbert(14))}
    answer = json.loads(run("solve h.csv --cross-check 200 --format json", files).stdout)
    assert answer["cross_check"]["digits"] == 200
    assert 178 <= answer["cross_check"]["agreement"] <= 184
    assert "at 15 digits agrees to 0 digits" in run("solve h.csv --cross-check 15").stdout
