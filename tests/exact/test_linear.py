import random

import numpy as np
import pytest
import sympy
from flint import fmpq, fmpz_mat
from hypothesis import given

from exactweights.exact import linear
from exactweights.exact.refinement import candidates
from tests.cases import gram, semidefinite


def ints(rows):
    return np.array(rows, dtype=object)


@given(semidefinite())
def test_null_space_matches_sympy(M):
    ours = [sympy.Matrix(v) / v[j] for j, v in linear.null_space(ints(M)).items()]
    assert ours == sympy.Matrix(M).nullspace()


def test_an_unlucky_prime_changes_nothing():
    p = linear.PRIME
    assert linear.null_space(ints([[p, 0], [0, 1]])) == {}
    assert linear.null_space(ints([[p * p, p], [p, 1]])) == {1: [-1, p]}
    assert linear.solve(ints([[p, 0], [0, 1]]), [fmpq(1), fmpq(1)]) == [fmpq(1, p), 1]


def bordered(n, bits, spread, seed):
    """A Gram matrix in mixed units, with a border of ones as in a sum-to-one system."""
    draw = random.Random(seed)
    units = [1 << draw.randint(0, spread) for _ in range(n)]
    rows = [[draw.randint(-(2**bits), 2**bits) * u for u in units] for _ in range(n + 3)]
    return [[*row, 1] for row in gram(rows, n)] + [[1] * n + [0]]


@pytest.mark.parametrize(("bits", "spread"), [(2, 0), (30, 0), (60, 0), (20, 40)])
@pytest.mark.parametrize("right_bits", [0, 8, 900])
def test_refinement_reaches_the_solution(bits, spread, right_bits):
    A, draw = bordered(24, bits, spread, seed=bits), random.Random(1)
    b = [draw.getrandbits(right_bits) - draw.getrandbits(right_bits) for _ in range(24)] + [1]
    expected = fmpz_mat(A).solve(fmpz_mat(25, 1, b)).entries()
    proposals = ([fmpq(x, d) for x in tops] for tops, d in candidates(ints(A), ints(b)))
    assert expected in proposals


def test_a_wrong_proposal_is_never_returned(monkeypatch):
    monkeypatch.setattr(linear, "REFINE_FROM", 1)
    monkeypatch.setattr(linear, "candidates", lambda A, b: [([1, 1], 2)])
    assert linear.solve(ints([[2, 0], [0, 3]]), [fmpq(1), fmpq(1)]) == [fmpq(1, 2), fmpq(1, 3)]


@given(semidefinite(largest=8))
def test_refinement_is_safe_on_any_system(M):
    A, b = ints(M), [fmpq(sum(row), 3) for row in M]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linear, "REFINE_FROM", 1)
        assert list(A @ ints(linear.solve(A, b))) == b
