import math
import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactweights.exact import definite
from exactweights.exact.matrix import Matrix
from exactweights.verify import Arithmetic
from exactweights.verify import semidefinite as check
from tests.cases import gram, hilbert, semidefinite


def verdict(rows):
    """What `decide` says, once its evidence has passed an independent check."""
    A = np.array(rows, dtype=object)
    outcome = definite.decide(Matrix(A))
    if isinstance(outcome, definite.Witness):
        v = np.array(outcome.vector, dtype=object)
        assert v @ A @ v < 0
        return "indefinite"
    evidence = outcome.evidence()
    data = {key: [list(map(str, r)) for r in getattr(evidence, key)] for key in ("basis", "factor")}
    M = [list(map(Fraction, row)) for row in rows]
    assert (
        check(M, data | {"scale": str(evidence.scale)}, "test", Arithmetic(float("inf")))
        == outcome.definite
    )
    return "definite" if outcome.definite else "singular"


@given(semidefinite(largest=6), st.data(), st.sampled_from([1, 100]))
def test_agrees_with_the_characteristic_polynomial(M, data, floats_from):
    i, j = (data.draw(st.integers(0, len(M) - 1)) for _ in "ij")
    M[i][j] = M[j][i] = M[i][j] + data.draw(st.integers(-1, 1))
    signs = (-sympy.Matrix(M)).charpoly().all_coeffs()
    expected = "indefinite" if min(signs) < 0 else "definite" if signs[-1] else "singular"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(definite, "FLOATS_FROM", floats_from)
        assert verdict(M) == expected


@pytest.mark.parametrize("bits", [0, 20, 45, 60, 120, 300, 900])
def test_a_hair_either_side_of_singular(bits):
    draw = random.Random(bits)
    M = gram([[draw.randint(-9, 9) for _ in range(14)] for _ in range(11)], 14)
    for nudge, expected in ((1, "definite"), (0, "singular"), (-1, "indefinite")):
        rows = [[(x << bits) + nudge * (i == j) for j, x in enumerate(r)] for i, r in enumerate(M)]
        assert verdict(rows) == expected


@pytest.mark.parametrize("rounds", [0, 1, 12])
def test_elimination_takes_over_when_floats_give_up(monkeypatch, rounds):
    monkeypatch.setattr(definite, "MAX_ROUNDS", rounds)
    scale = math.lcm(*range(1, 60))
    assert verdict([[int(x * scale) for x in row] for row in hilbert(30)]) == "definite"


def test_a_wrong_float_factor_is_not_believed(monkeypatch):
    monkeypatch.setattr(np.linalg, "cholesky", lambda a: np.identity(len(a)) * 2.0**23)
    M = [[10 if i == j else -2 for j in range(12)] for i in range(12)]
    assert verdict(M) == "indefinite"


def test_entries_far_beyond_floats():
    M = np.identity(10, dtype=object)
    M[0, 0] = 10**800
    assert verdict(M.tolist()) == "definite"
    M[1, 2] = M[2, 1] = 10**800
    assert verdict(M.tolist()) == "indefinite"
