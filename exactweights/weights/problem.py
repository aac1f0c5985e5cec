"""The public face of a problem."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from exactweights.errors import listing
from exactweights.exact.display import latex_matrix, sympy_matrix, sympy_number
from exactweights.exact.numbers import Floats
from exactweights.weights import moments
from exactweights.weights.moments import Moments
from exactweights.weights.rules import Comparison, compare
from exactweights.weights.solution import Solution, solve

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Problem:
    """Minimise the risk w'Mw over weights w that sum to one, where M = E[ee'] for errors e.

    Every constructor takes:

    - `names`: one for each member. By default, the labels of a data frame, or m1, m2, ...
    - `floats`: "decimal" reads 0.2 as 1/5; "binary" takes the double's own value.
    - `ridge`: solve M + ridge * I instead. "auto" is the least power of ten that makes the
      matrix positive semidefinite.

    Bad input raises `InputError` at once. A singular matrix is not bad input:

    >>> solution = Problem([[1, -2], [-2, 4]]).solve()
    >>> list(solution.weights), solution.risk, solution.unique
    ([2/3, 1/3], 0, True)
    """

    moments: Moments  # in FLINT's numbers, for the layers above; not a stable interface

    def __init__(
        self, M: Any, names: Any = None, *, floats: Floats = "decimal", ridge: Any = None
    ) -> None:
        object.__setattr__(self, "moments", moments.from_second_moment(M, names, floats, ridge))

    @classmethod
    def _of(cls, checked: Moments) -> "Problem":
        problem = object.__new__(cls)
        object.__setattr__(problem, "moments", checked)
        return problem

    @classmethod
    def from_covariance(
        cls,
        C: Any,
        bias: Any = None,
        names: Any = None,
        *,
        floats: Floats = "decimal",
        ridge: Any = None,
    ) -> "Problem":
        """From the errors' covariance and bias: M = C + bb'."""
        return cls._of(moments.from_covariance(C, bias, names, floats, ridge))

    @classmethod
    def from_correlation(
        cls,
        R: Any,
        sd: Any,
        bias: Any = None,
        names: Any = None,
        *,
        floats: Floats = "decimal",
        ridge: Any = None,
    ) -> "Problem":
        """From correlations and standard deviations: C[i, j] = R[i, j] * sd[i] * sd[j]."""
        return cls._of(moments.from_correlation(R, sd, bias, names, floats, ridge))

    @classmethod
    def from_residuals(
        cls, E: Any, names: Any = None, *, floats: Floats = "decimal", ridge: Any = None
    ) -> "Problem":
        """From n rows of errors: M = E'E / n. The bias is the mean of the rows."""
        return cls._of(moments.from_residuals(E, names, floats, ridge))

    @classmethod
    def from_predictions(
        cls,
        P: Any,
        actual: Any,
        names: Any = None,
        *,
        floats: Floats = "decimal",
        ridge: Any = None,
    ) -> "Problem":
        """From rows of predictions and the actual value of each; an error is their difference."""
        return cls._of(moments.from_predictions(P, actual, names, floats, ridge))

    @classmethod
    def from_samples(
        cls, X: Any, names: Any = None, *, floats: Floats = "decimal", ridge: Any = None
    ) -> "Problem":
        """From n rows of returns or measurements: M is their covariance, with divisor n - 1."""
        return cls._of(moments.from_samples(X, names, floats, ridge))

    @property
    def names(self) -> tuple[str, ...]:
        return self.moments.members.names

    @cached_property
    def matrix(self) -> "sympy.ImmutableMatrix":
        """M, with any ridge added."""
        return sympy_matrix(self.moments.matrix)

    @cached_property
    def covariance(self) -> "sympy.ImmutableMatrix | None":
        """C, with any ridge added. None if only M was given."""
        return None if self.moments.bias is None else sympy_matrix(self.moments.covariance)

    @property
    def bias(self) -> "sympy.ImmutableMatrix | None":
        """The column b. None if only M was given."""
        return None if self.moments.bias is None else sympy_matrix(self.moments.bias)

    @property
    def ridge(self) -> "sympy.Rational":
        return sympy_number(self.moments.ridge)

    @property
    def notes(self) -> tuple[str, ...]:
        """Whatever was done to the input, in sentences."""
        return self.moments.notes

    def solve(self, *, nonnegative: bool = False, lower: Any = None, upper: Any = None) -> Solution:
        """The optimal weights; of several optima, the one of least Euclidean norm.

        A bound is one number, one for each member, or a mapping from names. None is no bound.

        >>> list(Problem([[4, 6], [6, 10]]).solve(nonnegative=True, upper="3/4").weights)
        [3/4, 1/4]
        """
        return solve(self.moments, self.moments.members.bounds(nonnegative, lower, upper))

    def risk(self, weights: Any) -> "sympy.Rational":
        """w'Mw. This is the ensemble's mean squared error when the weights sum to one."""
        column, _ = self.moments.members.vector(weights, "weights")
        return sympy_number(self.moments.matrix.quadratic(column.entries()))

    def compare(
        self, *, nonnegative: bool = False, lower: Any = None, upper: Any = None
    ) -> Comparison:
        """The usual rules beside the optimum. Bounds add the rule "bounded", and change no other.

        >>> Problem([[1, 0], [0, 4]]).compare()["equal"].excess
        9/20
        """
        return compare(self.moments, self.moments.members.bounds(nonnegative, lower, upper))

    def __repr__(self) -> str:
        return f"<Problem with {len(self.names)} members: {listing(self.names)}>"

    def _repr_latex_(self) -> str | None:
        return f"$M = {latex_matrix(self.moments.matrix)}$" if len(self.names) <= 12 else None
