"""A named matrix of doubles, so that a solver and the truth see the very same problem."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from exactweights.ensemble.problem import Problem
from exactweights.errors import InputError, NotPositiveSemidefiniteError, quote
from exactweights.exact.doubles import Reals


@dataclass(frozen=True, eq=False, repr=False)
class Case:
    name: str  # "family/label"
    _doubles: Reals

    @staticmethod
    def of(name: str, M: Any) -> "Case":
        """The case nearest to a user's matrix, in the family "own"."""
        with semidefinite(name):
            return Case.rounded(name, Problem(M, floats="binary"))

    @staticmethod
    def rounded(name: str, problem: Problem) -> "Case":
        case = Case(f"own/{name}", problem.moments.matrix.doubles())
        with semidefinite(name):
            case.problem()
        return case

    @property
    def family(self) -> str:
        return self.name.partition("/")[0]

    @property
    def size(self) -> int:
        return len(self._doubles)

    @property
    def matrix(self) -> Reals:
        """A fresh copy, which a solver is free to spoil."""
        return self._doubles.copy()

    def problem(self) -> Problem:
        return Problem(self._doubles, floats="binary")

    def factored(self) -> tuple[list[list[int]], int]:
        """The smallest whole numbers A, and the exponent e, with M = A * 2**e."""
        ratios = [x.as_integer_ratio() for x in self._doubles.ravel().tolist()]
        twos = [(top & -top).bit_length() - bottom.bit_length() for top, bottom in ratios if top]
        e = min(twos, default=0)
        wholes = [(top << max(-e, 0)) // (bottom << max(e, 0)) for top, bottom in ratios]
        return [wholes[i : i + self.size] for i in range(0, len(wholes), self.size)], e

    def literal(self) -> str:
        """Python for exactly this matrix, in small numbers if it has them.

        >>> import numpy as np
        >>> Case("a", np.diag([1.0, 4.0]) / 2**14).literal()
        'np.array([[1, 0], [0, 4]]) * 2.0**-14'
        """
        wholes, e = self.factored()
        if 0 <= e < 4 or max(abs(x) for row in wholes for x in row) >= 2**32:
            return f"np.array({self._doubles.tolist()})"
        return f"np.array({wholes}) * 2.0**{e}"

    def __repr__(self) -> str:
        return f"<Case {self.name}>"


@contextmanager
def semidefinite(name: str) -> Iterator[None]:
    """The usual remedies for an indefinite matrix are not those of an audit."""
    try:
        yield
    except NotPositiveSemidefiniteError:
        raise InputError(
            f"in doubles, the matrix {quote(name)} is indefinite, so no solver can be judged on "
            "it. Rounding does that to most singular matrices: build one as X.T @ X from whole "
            "numbers X, or add a little to its diagonal"
        ) from None
