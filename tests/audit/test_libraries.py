"""The adapters, on the real libraries."""

from functools import partial

import numpy as np
import pytest

from exactweights import audit
from exactweights.audit.adapters import ADAPTERS

pytestmark = pytest.mark.libraries

M = np.array([[4.0, 6, 0], [6, 10, 0], [0, 0, 100]])
OPEN = np.full(3, np.inf)


@pytest.mark.parametrize("name", ADAPTERS)
def test_an_adapter_solves_the_problem_that_it_is_given(name):
    adapter = ADAPTERS[name]
    solve = partial(lambda *data: adapter.function(*data, *adapter.options), M)
    close = partial(pytest.approx, abs=0.02)
    if adapter.bounds != "lower":  # a weight above 1 shows any default bound
        assert solve(-OPEN, OPEN) == close(np.array([100, -50, 1]) / 51)
    if adapter.bounds != "none":
        assert solve(np.zeros(3), OPEN) == close(np.array([25, 0, 1]) / 26)
        # With w[0] = 1/2, the risk is 1 + 6b + 10b^2 + 100(1/2 - b)^2, least at b = 47/110.
        mixed = solve(np.full(3, -1.0), np.array([0.5, np.inf, 2]))
        assert mixed == close(np.array([55, 47, 8]) / 110)


@pytest.mark.parametrize(
    ("name", "nonnegative", "case", "verdict", "returned"),
    [
        ("numpy-pinv", False, "singular/riskless-member", "wrong", [1, 0]),
        ("numpy-pinv", False, "singular/hedge", "wrong", [-1, 2]),
        ("scipy-slsqp", False, "small-units/2^-14-pair", "wrong", [0.5, 0.5]),
        ("cvxpy", True, "small-units/2^-20-correlated", "wrong", [1 / 3] * 3),
        ("pypfopt", True, "small-units/2^-20-correlated", "wrong", [1 / 3] * 3),
        ("qpsolvers-osqp", True, "mixed-units/2^22-independent", "wrong", [0, 0.5, 0.5]),
        ("qpsolvers-quadprog", False, "large-units/2^27-independent", "failed", []),
        ("qpsolvers-quadprog", False, "duplicates/twins", "failed", []),
    ],
)
def test_known_failures_are_found_by_the_built_in_cases(name, nonnegative, case, verdict, returned):
    result = audit.run(name, nonnegative=nonnegative, only=case)[case]
    assert result.verdict == verdict
    assert list(result.answer.weights) == pytest.approx(returned, abs=0.05)
