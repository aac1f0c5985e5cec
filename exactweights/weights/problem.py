"""The public face of a problem."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from exactweights.errors import InputError, listing, quote
from exactweights.exact.display import latex_formula, latex_matrix, sympy_matrix, sympy_number
from exactweights.exact.matrix import Matrix
from exactweights.exact.numbers import Floats, SymbolicEntryError
from exactweights.weights import moments, observations
from exactweights.weights.floating import Approximation, approximate
from exactweights.weights.frontier import Frontier
from exactweights.weights.heldout import HeldOut, cross_validated, held_out
from exactweights.weights.moments import Moments
from exactweights.weights.rules import Comparison, compare
from exactweights.weights.solution import Solution, solve
from exactweights.weights.sums import Sums

if TYPE_CHECKING:
    import sympy

    from exactweights.weights.symbolic import SymbolicMoments
    from exactweights.weights.symbolic_solution import SymbolicSolution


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

    Bad input raises `InputError` at once. A singular matrix is not bad input:

    >>> solution = Problem([[1, -2], [-2, 4]]).solve()
    >>> list(solution.weights), solution.risk, solution.unique
    ([2/3, 1/3], 0, True)
    """

    moments: "Moments | SymbolicMoments"  # for the layers above; not a stable interface

    def __init__(
        self, M: Any, names: Any = None, *, floats: Floats = "decimal", ridge: Any = None
    ) -> None:
        stated = _stated(moments.from_second_moment, M, names, floats, ridge)
        object.__setattr__(self, "moments", stated)

    @classmethod
    def _of(cls, stated: "Moments | SymbolicMoments") -> "Problem":
        problem = object.__new__(cls)
        object.__setattr__(problem, "moments", stated)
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
        return cls._of(_stated(moments.from_covariance, C, bias, names, floats, ridge))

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
        return cls._of(_stated(moments.from_correlation, R, sd, bias, names, floats, ridge))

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
        return cls._of(_summed(Sums.from_residuals, [E, names], floats, ridge, rows))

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
        return cls._of(_summed(Sums.from_predictions, [P, actual, names], floats, ridge, rows))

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
        return cls._of(_summed(Sums.from_samples, [X, names], floats, ridge, rows))

    @classmethod
    def from_sums(cls, sums: Sums, *, ridge: Any = None) -> "Problem":
        """From rows that were summed in parts."""
        if not isinstance(sums, Sums):
            raise InputError(f"sums is {quote(sums)}; add the parts up first, as in sum(parts)")
        return cls._of(moments.from_sums(sums, ridge))

    @property
    def names(self) -> tuple[str, ...]:
        return self.moments.members.names

    @cached_property
    def matrix(self) -> "sympy.ImmutableMatrix":
        """M, with any ridge added."""
        return _public(self.moments.matrix)

    @cached_property
    def covariance(self) -> "sympy.ImmutableMatrix | None":
        """C, with any ridge added. None if only M was given."""
        return None if self.moments.bias is None else _public(self.moments.covariance)

    @property
    def bias(self) -> "sympy.ImmutableMatrix | None":
        """The column b. None if only M was given."""
        return None if self.moments.bias is None else _public(self.moments.bias)

    @property
    def ridge(self) -> "sympy.Rational":
        return sympy_number(self.moments.ridge)

    @property
    def notes(self) -> tuple[str, ...]:
        """Whatever was done to the input, in sentences."""
        return self.moments.notes

    def solve(
        self, *, nonnegative: bool = False, lower: Any = None, upper: Any = None
    ) -> "Solution | SymbolicSolution":
        """The optimal weights; of several optima, the one of least Euclidean norm.

        A bound is one number, one for each member, or a mapping from names. None is no bound.
        A problem with symbols or surds gives a `SymbolicSolution`.

        >>> list(Problem([[4, 6], [6, 10]]).solve(nonnegative=True, upper="3/4").weights)
        [3/4, 1/4]
        """
        bounds = self.moments.members.bounds(nonnegative, lower, upper)
        if isinstance(self.moments, Moments):
            return solve(self.moments, bounds)
        from exactweights.weights.symbolic_solution import solve_symbolically

        return solve_symbolically(self.moments, bounds)

    def approximate(
        self, digits: int, *, nonnegative: bool = False, lower: Any = None, upper: Any = None
    ) -> Approximation:
        """The same optimum in mpmath floats of `digits` digits, found without the exact solver."""
        rational = self.rational("approximate")
        return approximate(
            rational.matrix, rational.members.bounds(nonnegative, lower, upper), digits
        )

    def risk(self, weights: Any) -> "sympy.Expr":
        """w'Mw. This is the ensemble's mean squared error when the weights sum to one."""
        members = self.moments.members
        table = members.column(weights, "weights")
        with suppress(SymbolicEntryError):
            if isinstance(self.moments, Moments):
                column, _ = table.read(members.floats)
                return sympy_number(self.moments.matrix.quadratic(column.entries()))
        from exactweights.weights.symbolic import risk

        return risk(self.matrix, table, members.floats)

    def compare(
        self, *, nonnegative: bool = False, lower: Any = None, upper: Any = None
    ) -> Comparison:
        """The usual rules beside the optimum. Bounds add the rule "bounded", and change no other.

        >>> Problem([[1, 0], [0, 4]]).compare()["equal"].excess
        9/20
        """
        rational = self.rational("compare")
        return compare(rational, rational.members.bounds(nonnegative, lower, upper))

    def frontier(
        self, means: Any, *, nonnegative: bool = False, lower: Any = None, upper: Any = None
    ) -> Frontier:
        """The least risk at each mean, from that of the optimum upward.

        >>> Problem([[1, 0], [0, 4]]).frontier([1, 2], nonnegative=True).corners
        (<Corner: mean 2; risk 4>, <Corner: mean 6/5; risk 4/5>)
        """
        rational = self.rational("frontier")
        column, _ = rational.members.vector(means, "means")
        return Frontier(
            rational, column.entries(), rational.members.bounds(nonnegative, lower, upper)
        )

    def hold_out(
        self, test: "Problem", *, nonnegative: bool = False, lower: Any = None, upper: Any = None
    ) -> HeldOut:
        """The rules of `compare`, fitted on this problem, with their risks on it and on `test`."""
        if not isinstance(test, Problem):
            raise InputError(f"test is {quote(test)}; give a Problem made from the fresh rows")
        train = self.rational("hold_out")
        return held_out(
            train, test.rational("hold_out"), train.members.bounds(nonnegative, lower, upper)
        )

    def rational(self, job: str) -> Moments:
        """The moments, for a job that needs them rational. Not a stable interface."""
        if not isinstance(self.moments, Moments):
            raise InputError(
                f"{job}() needs rational entries, and this problem has symbols or surds; put "
                "numbers in their place, or use solve() and risk()"
            )
        return self.moments

    def __repr__(self) -> str:
        return f"<Problem with {len(self.names)} members: {listing(self.names)}>"

    def _repr_latex_(self) -> str | None:
        if not isinstance(self.moments, Moments):
            return f"$M = {latex_formula(self.matrix)}$"
        return f"$M = {latex_matrix(self.moments.matrix)}$" if len(self.names) <= 12 else None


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
    **rows: Any,
) -> HeldOut:
    """Cut the rows into consecutive folds, and test on each the rules fitted to the others."""
    stream = observations.stream("predictions", P, actual, names, floats, **rows)
    bounds = stream.members.bounds(nonnegative, lower, upper)
    return cross_validated(stream.folds(folds), ridge, bounds)


def _stated(read: Callable[..., Moments], *data: Any) -> "Moments | SymbolicMoments":
    """Read rationals; or, once a formula turns up, use the reader of the same name for formulas."""
    given = _kept(*data)
    try:
        return read(*given)
    except SymbolicEntryError:
        return _symbolic(read.__name__)(*given)


def _summed(
    read: Callable[..., Sums], data: list[Any], floats: Floats, ridge: Any, rows: dict[str, Any]
) -> "Moments | SymbolicMoments":
    """The same for rows of data, whose options formulas do not take."""
    given = _kept(*data)
    try:
        return moments.from_sums(read(*given, floats=floats, **rows), ridge)
    except SymbolicEntryError:
        for option, value in rows.items():
            if value is not None and value is not False:
                raise InputError(
                    f"{option} needs rational entries, and the data hold symbols or surds"
                ) from None
        return _symbolic(read.__name__)(*given, floats, ridge)


def _kept(*given: Any) -> list[Any]:
    """Input is read as rationals, and again if a formula turns up, so no iterator may run out."""
    return [list(x) if isinstance(x, Iterator) else x for x in given]


def _symbolic(name: str) -> "Callable[..., SymbolicMoments]":
    from exactweights.weights import symbolic  # it needs SymPy, which is slow to import

    read: Callable[..., SymbolicMoments] = getattr(symbolic, name)
    return read


def _public(matrix: "Matrix | sympy.ImmutableMatrix") -> "sympy.ImmutableMatrix":
    return sympy_matrix(matrix) if isinstance(matrix, Matrix) else matrix
