"""Helpers for the tests of a numeric solver. This is no pytest plugin: import it to use it."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from exactweights import audit
from exactweights.audit.answer import Answer
from exactweights.audit.case import Case
from exactweights.audit.judge import judge
from exactweights.audit.terms import Terms
from exactweights.audit.truth import Truth
from exactweights.errors import InputError, require
from exactweights.exact.doubles import Reals

if TYPE_CHECKING:
    import pytest
    from hypothesis.strategies import DrawFn, SearchStrategy

__all__ = ["BoundedProblem", "assert_optimal", "each_case", "matrices", "problems"]


def assert_optimal(
    M: Any,
    w: Any,
    *,
    nonnegative: bool = False,
    lower: Any = None,
    upper: Any = None,
    rtol: Any = None,
) -> None:
    """Fail, and say why, unless an audit would call these weights correct.

    >>> assert_optimal([[1, 0], [0, 4]], [0.8, 0.2])
    """
    __tracebackhide__ = True
    case = Case.of("M", M)
    truth = Truth.of(case, Terms.of(nonnegative, lower, upper, rtol))
    result = judge(truth, Answer.of(w, case.size))
    if result.verdict != "correct":
        raise AssertionError(f"the verdict is {result.verdict}.\n\n{result.explain()}")


def each_case(**choice: Any) -> "pytest.MarkDecorator":
    """Run a test once for each matrix `M` of `audit.cases(**choice)`."""
    require("pytest", "testing")
    import pytest

    cases = audit.cases(**choice)
    return pytest.mark.parametrize("M", [c.matrix for c in cases], ids=[c.name for c in cases])


def matrices(
    min_size: int = 1, max_size: int = 6, *, definite: bool = False, max_exponent: int = 30
) -> "SearchStrategy[Reals]":
    """Positive semidefinite matrices that doubles hold exactly; often singular, unless `definite`.

    Each is small whole numbers times a power of two within 2**±max_exponent.
    """
    require("hypothesis", "testing")
    from hypothesis import strategies as st
    from hypothesis.extra.numpy import arrays

    if not (1 <= min_size <= max_size and 0 <= max_exponent <= 900):
        raise InputError("give 1 <= min_size <= max_size, and a max_exponent from 0 to 900")

    def matrix(draw: "DrawFn") -> Reals:
        size = draw(st.integers(min_size, max_size))
        shape = draw(st.integers(1, size + 2)), size
        errors = draw(arrays(np.int64, shape, elements=st.integers(-5, 5)))
        own = draw(arrays(np.int64, size, elements=st.integers(int(definite), 4)))
        wholes = errors.T @ errors + np.diag(own * (definite or draw(st.booleans())))
        exponent = draw(st.integers(-max_exponent, max_exponent))
        return np.asarray(np.ldexp(wholes.astype(float), exponent))

    return st.composite(matrix)()


class BoundedProblem(NamedTuple):
    M: Reals
    lower: Reals  # infinite where there is no bound
    upper: Reals


def problems(min_size: int = 1, max_size: int = 6, **kind: Any) -> "SearchStrategy[BoundedProblem]":
    """`matrices`, each with bounds in eighths that leave room for weights that sum to one."""
    plain = matrices(min_size, max_size, **kind)
    from hypothesis import strategies as st

    def problem(draw: "DrawFn") -> BoundedProblem:
        M = draw(plain)
        inside = np.array([0, *(draw(st.integers(-4, 8)) for _ in M[1:])]) / 8
        inside[0] = 1 - inside.sum()
        room = st.sampled_from([np.inf, 0, 1 / 8, 1 / 4, 1 / 2, 1])
        below, above = (np.array([draw(room) for _ in M]) for _ in range(2))
        return BoundedProblem(M, inside - below, inside + above)

    return st.composite(problem)()
