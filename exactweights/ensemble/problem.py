"""The public face of a problem."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Any

from exactweights.ensemble import moments
from exactweights.ensemble.floating import Approximation, approximate
from exactweights.ensemble.frontier import Frontier
from exactweights.ensemble.heldout import HeldOut, cross_validated, held_out
from exactweights.ensemble.members import Members
from exactweights.ensemble.moments import Moments
from exactweights.ensemble.observations import observations_in
from exactweights.ensemble.region import Region
from exactweights.ensemble.rules import Comparison, compare
from exactweights.ensemble.solution import Solution, solve
from exactweights.ensemble.sums import Sums, in_folds
from exactweights.errors import InputError, listing, quote
from exactweights.exact.display import latex_formula, latex_matrix, sympy_matrix, sympy_number
from exactweights.exact.matrix import Matrix
from exactweights.exact.numbers import Floats
from exactweights.tables.arrays import holds_formulas

if TYPE_CHECKING:
    import sympy

    from exactweights.ensemble.symbolic import SymbolicMoments
    from exactweights.ensemble.symbolic_solution import SymbolicSolution


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Problem:
    """Minimise the risk w'Mw over weights w that sum to one, where M = E[ee'] for errors e.

    The constructors take:

    - `names`: one for each member. By default, the labels of a data frame, or m1, m2, ...
    - `floats`: "decimal" reads 0.2 as 1/5; "binary" takes the double's own value.
    - `ridge`: solve M + ridge * I instead. "auto" is the least power of ten that makes the
      matrix positive semidefinite.

    Those from rows of data also take:

    - `columns`: the members, where not every column of numbers is one.
    - `row_weights`: one for each row, or the name of a column.
    - `drop_missing`: leave out each row that lacks a value.
    - `missing`: codes for a missing value, such as [-99.99].
    - `all_rows`: keep a row of a frame that looks like a summary of the others.

    Bad input raises `InputError` at once. A singular matrix is not bad input:

    >>> solution = Problem([[1, -2], [-2, 4]]).solve()
    >>> list(solution.weights), solution.risk, solution.unique
    ([2/3, 1/3], 0, True)

    If any entry is a SymPy formula, what you get is a `SymbolicProblem`.
    """

    _stated: "Moments | SymbolicMoments"

    def __new__(
        cls, M: Any, names: Any = None, *, floats: Floats = "decimal", ridge: Any = None
    ) -> "Problem":
        reader, [M] = _reader(M)
        return Problem.of(reader.from_second_moment(M, names, floats, ridge))

    @staticmethod
    def of(stated: "Moments | SymbolicMoments") -> "Problem":
        """From moments that are checked already. Not a stable interface."""
        problem = object.__new__(Problem if isinstance(stated, Moments) else SymbolicProblem)
        object.__setattr__(problem, "_stated", stated)
        return problem

    def __reduce__(self) -> tuple[Any, ...]:
        return Problem.of, (self._stated,)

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
        reader, given = _reader(C, bias)
        return cls.of(reader.from_covariance(*given, names, floats, ridge))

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
        reader, given = _reader(R, sd, bias)
        return cls.of(reader.from_correlation(*given, names, floats, ridge))

    @classmethod
    def from_residuals(
        cls,
        E: Any,
        names: Any = None,
        *,
        floats: Floats = "decimal",
        ridge: Any = None,
        **rows: Any,
    ) -> "Problem":
        """From n rows of errors: M = E'E / n. The bias is the mean of the rows."""
        reader, [E] = _reader(E)
        return cls.of(reader.from_residuals(E, names, floats, ridge, **rows))

    @classmethod
    def from_predictions(
        cls,
        P: Any,
        actual: Any,
        names: Any = None,
        *,
        floats: Floats = "decimal",
        ridge: Any = None,
        **rows: Any,
    ) -> "Problem":
        """From rows of predictions and the actual value of each; an error is their difference."""
        reader, given = _reader(P, actual)
        return cls.of(reader.from_predictions(*given, names, floats, ridge, **rows))

    @classmethod
    def from_samples(
        cls,
        X: Any,
        names: Any = None,
        *,
        floats: Floats = "decimal",
        ridge: Any = None,
        **rows: Any,
    ) -> "Problem":
        """From n rows of returns or measurements: M is their covariance, with divisor n - 1."""
        reader, [X] = _reader(X)
        return cls.of(reader.from_samples(X, names, floats, ridge, **rows))

    @classmethod
    def from_sums(cls, sums: Sums, *, ridge: Any = None) -> "Problem":
        """From rows that were summed in parts."""
        if not isinstance(sums, Sums):
            raise InputError(f"sums is {quote(sums)}; add the parts up first, as in sum(parts)")
        return cls.of(moments.from_sums(sums, ridge))

    @property
    def moments(self) -> Moments:
        """The rational moments, for the layers above. Not a stable interface."""
        if not isinstance(self._stated, Moments):
            raise InputError(
                "this needs rational entries, and the problem has symbols or surds; put numbers "
                "in their place, or use solve() and risk()"
            )
        return self._stated

    @property
    def members(self) -> Members:
        """Not a stable interface."""
        return self._stated.members

    @property
    def names(self) -> tuple[str, ...]:
        return self.members.names

    @cached_property
    def matrix(self) -> "sympy.ImmutableMatrix":
        """M, with any ridge added."""
        return _public(self._stated.matrix)

    @cached_property
    def covariance(self) -> "sympy.ImmutableMatrix | None":
        """C, with any ridge added. None if only M was given."""
        return None if self._stated.bias is None else _public(self._stated.covariance)

    @property
    def bias(self) -> "sympy.ImmutableMatrix | None":
        """The column b. None if only M was given."""
        return None if self._stated.bias is None else _public(self._stated.bias)

    @property
    def ridge(self) -> "sympy.Rational":
        return sympy_number(self._stated.ridge)

    @property
    def notes(self) -> tuple[str, ...]:
        """Whatever was done to the input, in sentences."""
        return self._stated.notes

    def solve(
        self,
        *,
        nonnegative: bool = False,
        lower: Any = None,
        upper: Any = None,
        constraints: Any = None,
        free_sum: bool = False,
        intercept: bool = False,
    ) -> Solution:
        """The optimal weights; of several optima, the one of least Euclidean norm.

        A bound is one number, one for each member, or a mapping from names. None is no bound.
        `constraints` are texts such as "tree + linear <= 0.6". With `free_sum` the weights need
        not sum to one, and with `intercept` a constant is fitted too.

        >>> list(Problem([[4, 6], [6, 10]]).solve(nonnegative=True, upper="3/4").weights)
        [3/4, 1/4]
        """
        region = Region.of(
            self.members, nonnegative, lower, upper, constraints, free_sum, intercept
        )
        return solve(self.moments, region)

    def approximate(
        self, digits: int, *, nonnegative: bool = False, lower: Any = None, upper: Any = None
    ) -> Approximation:
        """The same optimum in mpmath floats of `digits` digits, found without the exact solver."""
        return approximate(
            self.moments.matrix, self.members.bounds(nonnegative, lower, upper), digits
        )

    def risk(self, weights: Any) -> "sympy.Expr":
        """w'Mw. This is the ensemble's mean squared error when the weights sum to one."""
        table = self.members.column(weights, "weights")
        if isinstance(self._stated, Moments) and not holds_formulas(table):
            column, _ = table.read(self.members.floats)
            return sympy_number(self._stated.matrix.quadratic(column.entries()))
        from exactweights.ensemble.symbolic import risk

        return risk(self.matrix, table, self.members.floats)

    def compare(self, **region: Any) -> Comparison:
        """The usual rules beside the optimum. The options of `solve` add one, and change no other.

        >>> Problem([[1, 0], [0, 4]]).compare()["equal"].excess
        9/20
        """
        return compare(self.moments, Region.of(self.members, **region))

    def frontier(
        self,
        means: Any,
        *,
        nonnegative: bool = False,
        lower: Any = None,
        upper: Any = None,
        constraints: Any = None,
    ) -> Frontier:
        """The least risk at each mean, from that of the optimum upward.

        >>> Problem([[1, 0], [0, 4]]).frontier([1, 2], nonnegative=True).corners
        (<Corner: mean 2; risk 4>, <Corner: mean 6/5; risk 4/5>)
        """
        column = self.members.vector(means, "means")[0].entries()
        region = Region.of(self.members, nonnegative, lower, upper, constraints, means=column)
        return Frontier(self.moments, column, region)

    def hold_out(self, test: "Problem", **region: Any) -> HeldOut:
        """The rules of `compare`, fitted on this problem, with their risks on it and on `test`."""
        if not isinstance(test, Problem):
            raise InputError(f"test is {quote(test)}; give a Problem made from the fresh rows")
        return held_out(self.moments, test.moments, Region.of(self.members, **region))

    def __repr__(self) -> str:
        return f"<Problem with {len(self.names)} members: {listing(self.names)}>"

    def _repr_latex_(self) -> str | None:
        return f"$M = {latex_matrix(self.moments.matrix)}$" if len(self.names) <= 12 else None


class SymbolicProblem(Problem):
    """A problem with symbols or surds. It can be solved, and give the risk of any weights."""

    _stated: "SymbolicMoments"

    def solve(self, **region: Any) -> "SymbolicSolution":  # type: ignore[override]
        """Formulas for the optimum, and the conditions under which they hold."""
        from exactweights.ensemble.symbolic_solution import solve_symbolically

        return solve_symbolically(
            self._stated, Region.of(self.members, **region).box("a symbolic problem")
        )

    def _repr_latex_(self) -> str:
        return f"$M = {latex_formula(self.matrix)}$"


def cross_validate(
    P: Any,
    actual: Any,
    folds: int = 5,
    *,
    names: Any = None,
    floats: Floats = "decimal",
    ridge: Any = None,
    nonnegative: bool = False,
    lower: Any = None,
    upper: Any = None,
    constraints: Any = None,
    free_sum: bool = False,
    intercept: bool = False,
    **rows: Any,
) -> HeldOut:
    """Cut the rows into consecutive folds, and test on each the rules fitted to the others."""
    observed = observations_in("predictions", P, actual, names, floats, **rows)
    region = Region.of(
        observed.members, nonnegative, lower, upper, constraints, free_sum, intercept
    )
    return cross_validated(in_folds(observed, folds), ridge, region)


def _reader(*data: Any) -> tuple[ModuleType, list[Any]]:
    """The module whose constructors suit the type of the entries, and the data, to read again."""
    given = [[_kept(row) for row in x] if isinstance(x, list | Iterator) else x for x in data]
    if not any(map(holds_formulas, given)):
        return moments, given
    from exactweights.ensemble import symbolic  # it needs SymPy, which is slow to import

    return symbolic, given


def _kept(row: Any) -> Any:
    return list(row) if isinstance(row, Iterator) else row


def _public(matrix: "Matrix | sympy.ImmutableMatrix") -> "sympy.ImmutableMatrix":
    return sympy_matrix(matrix) if isinstance(matrix, Matrix) else matrix
