from fractions import Fraction as F
from math import comb

import numpy as np
import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import exactweights as ew
from exactweights.exact import linear
from exactweights.exact.matrix import Matrix
from exactweights.qp import active_set, guess
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import settled
from exactweights.verify import verify
from tests import oracle
from tests.cases import bounded, fractions, hilbert, semidefinite


def outcome(solution):
    verify(solution.certificate)
    return fractions(solution.weights), solution.risk, solution.unique


@given(bounded(), st.sampled_from([1, 100]))
def test_agrees_with_the_oracle(case, guess_from):
    M, lower, upper = case
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(active_set, "GUESS_FROM", guess_from)
        solution = ew.Problem(M).solve(lower=lower, upper=upper)
    assert outcome(solution) == oracle.optimum(M, lower, upper)


@given(bounded(), st.randoms(use_true_random=False))
def test_any_guess_leads_to_the_same_answer(case, draw):
    def wild(program, start):
        bounds = program.bounds
        point = [bounds.clip(i, fmpq(draw.randint(-4, 4), 3)) for i in range(len(start))]
        free = [i for i in range(len(start)) if not bounds.is_fixed(i) and draw.random() < 0.5]
        return guess.Guess(point, free, [fmpq(0)] * len(program.targets))

    M, lower, upper = case
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(active_set, "GUESS_FROM", 1)
        patch.setattr(guess, "guess", wild)
        solution = ew.Problem(M).solve(lower=lower, upper=upper)
    assert outcome(solution) == oracle.optimum(M, lower, upper)


@given(bounded(smallest=6, largest=12), st.data())
def test_reordering_members_only_reorders_the_answer(case, data):
    M, lower, upper = case
    order = data.draw(st.permutations(range(len(M))))
    weights, risk, unique = outcome(ew.Problem(M).solve(lower=lower, upper=upper))
    shuffled = ew.Problem([[M[i][j] for j in order] for i in order]).solve(
        lower=[lower[i] for i in order], upper=[upper[i] for i in order]
    )
    assert outcome(shuffled) == ([weights[i] for i in order], risk, unique)


@given(semidefinite())
def test_flat_directions_are_a_basis(M):
    expected = sympy.Matrix([*M, [1] * len(M)]).nullspace()
    flats = ew.Problem(M).solve().flat_directions
    assert len(flats) == len(expected) == sympy.Matrix.hstack(*flats, *expected).rank()
    assert sympy.Matrix.hstack(*flats).rank() == len(flats)


@given(bounded(), st.sampled_from([-400, 400]))
def test_units_do_not_matter(case, power):
    M, lower, upper = case
    weights, risk, unique = outcome(ew.Problem(M).solve(lower=lower, upper=upper))
    scaled = ew.Problem([[f"{x}e{power}" for x in row] for row in M]).solve(
        lower=lower, upper=upper
    )
    assert outcome(scaled) == (weights, risk * F(10) ** power, unique)


@pytest.mark.parametrize("nonnegative", [False, True])
def test_units_from_tiny_to_huge_in_one_matrix(nonnegative):
    variances = [F(10) ** k for k in range(-400, 401, 80)]
    total = sum(1 / v for v in variances)
    solution = ew.Problem(np.diag(variances)).solve(nonnegative=nonnegative)
    assert outcome(solution) == ([1 / v / total for v in variances], 1 / total, True)


@pytest.mark.parametrize("n", [2, 8, 12, 13, 20, 30, 40])
def test_hilbert_matrices(n):
    problem = ew.Problem(hilbert(n))
    # The row sums of the inverse are known in closed form, and add up to n**2.
    sums = [(-1) ** (n + i) * i * comb(n + i - 1, i - 1) * comb(n, i) for i in range(1, n + 1)]
    assert outcome(problem.solve()) == ([F(x, n * n) for x in sums], F(1, n * n), True)
    assert outcome(problem.solve(nonnegative=True)) == ([0] * (n - 1) + [1], F(1, 2 * n - 1), True)
    verify(problem.solve(lower=-(10**6), upper=10**6).certificate)


@pytest.mark.parametrize("gap", [F(1, 10**k) for k in (8, 16, 40, 300)])
@pytest.mark.parametrize("sign", [1, 0, -1])
def test_near_duplicates_and_exact_ties(gap, sign):
    """Member 1 is member 0 times (1 + gap * sign). Floats cannot tell which is the better."""
    scale = 1 + gap * sign
    M = np.identity(12, dtype=object)
    M[0, 1], M[1, 0], M[1, 1] = scale, scale, scale**2
    best = F(min(scale, 1)) ** -2
    share = F(best) / (best + 10)
    pair = {1: [share, 0], 0: [share / 2] * 2, -1: [0, share]}[sign]
    weights, _, unique = outcome(ew.Problem(M).solve(nonnegative=True))
    assert (weights, unique) == (pair + [(1 - share) / 10] * 10, sign != 0)


@pytest.mark.parametrize("bounds", [{}, {"nonnegative": True}, {"lower": 0, "upper": "1/100"}])
def test_the_tuned_path_needs_one_exact_solve(monkeypatch, bounds):
    calls, solve = [], linear.factors
    monkeypatch.setattr(linear, "factors", lambda *system: calls.append(1) or solve(*system))
    C = np.cov(np.random.default_rng(5).normal(size=(360, 120)).T)
    solution = ew.Problem(C).solve(**bounds)
    assert len(calls) == 1
    verify(solution.certificate)


@pytest.mark.parametrize("value", [0, 1])
def test_a_large_total_tie(value):
    solution = ew.Problem(np.full((40, 40), value)).solve(lower=0, upper="1/10")
    assert outcome(solution) == ([F(1, 40)] * 40, value, False)


def test_multipliers_of_bounds():
    solution = ew.Problem(np.diag([1, 2, 4])).solve(lower=[0, 0, "1/4"], upper=["2/5", 1, 1])
    assert fractions(solution.weights) == fractions("2/5 7/20 1/4")
    assert solution.multiplier == F(7, 5)
    assert fractions(solution.bound_multipliers) == fractions("-3/5 0 3/5")
    assert solution.flat_directions is None
    assert solution.second_optimum is None


@pytest.mark.parametrize(
    ("mean", "weights"), [("2", "1/3 1/3 1/3"), ("11/4", "0 1/4 3/4"), ("3", "0 0 1")]
)
def test_a_second_equality(mean, weights):
    mean = fmpq(mean)
    rows, simplex = (
        np.array([[1, 1, 1], [1, 2, 3]], dtype=object),
        Bounds((fmpq(0),) * 3, (None,) * 3),
    )
    for matrix in (np.identity(3, dtype=object), np.zeros((3, 3), dtype=object)):
        program = active_set.Program(Matrix(matrix), rows, [fmpq(1), mean], simplex)
        start = [(3 - mean) / 2, fmpq(0), (mean - 1) / 2]
        assert fractions(settled(program, active_set.minimise(program, start)).point) == fractions(
            weights
        )


def test_false_floating_point_flags_cost_nothing(monkeypatch, caplog):
    """Some builds of BLAS raise them. The guess has to survive, or exact steps take far longer."""
    solve = np.linalg.solve

    def flagging(*arguments):
        np.divide(1.0, np.zeros(1))
        return solve(*arguments)

    monkeypatch.setattr(np.linalg, "solve", flagging)
    problem = ew.Problem(np.cov(np.random.default_rng(0).normal(size=(40, 120))))
    with caplog.at_level("INFO", "exactweights"):
        problem.solve(nonnegative=True)
    assert caplog.text.count("solving exactly") == 1
