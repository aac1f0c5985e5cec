"""Check printed numbers against the package, and exact answers against mpmath."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import mpmath
import sympy

import exactweights as ew
from exactweights.kernel.terms import Term, pinv

PRECISIONS = (15, 50, 200)
ALLOWANCE = 2  # digits that may be lost beyond those that the condition number explains


def same(computed: Any, printed: str) -> None:
    """Require a number or matrix to be exactly what is printed, row by row: "1/2 0.25"."""
    values = list(computed) if hasattr(computed, "__len__") else [computed]
    if values != [sympy.Rational(text) for text in printed.split()]:
        raise AssertionError(f"computed {values}, but the text has {printed}")


def about(computed: Any, printed: str) -> None:
    """Require a number to round to the printed decimal."""
    half = sympy.Rational(1, 2 * 10 ** len(printed.partition(".")[2]))
    if abs(computed - sympy.Rational(printed)) > half:
        raise AssertionError(f"computed {computed}, which does not round to {printed}")


def identical(left: Any, right: Any) -> None:
    """Require two expressions to multiply out alike."""
    if sympy.expand(left - right) != 0:
        raise AssertionError(f"{left} is not {right}")


def inverse(x: Any) -> Any:
    """For a formula that is both stated to the kernel and evaluated in mpmath."""
    return pinv(x) if isinstance(x, Term) else x**-1


def _agreement(
    floats: Iterable[Any], exact: Iterable[Any], scales: Iterable[Any], precision: int, lost: float
) -> int:
    """The digits that agree. It fails if more are missing than are expected to be `lost`."""
    values = (sympy.Rational(sympy.Float(x, precision + 10)) for x in floats)
    error = max(abs(a - b) / s for a, b, s in zip(values, exact, scales, strict=True))
    digits = min(len(str(int(1 / error))) - 1, precision) if error else precision
    if digits < precision - lost - ALLOWANCE:
        raise AssertionError(f"only {digits} of {precision} digits agree with mpmath")
    return digits


def _matrix(value: Any) -> Any:
    return sympy.Matrix(value if hasattr(value, "__len__") else [value])


@dataclass(frozen=True)
class Formula:
    """The function that a theorem is stated with, some arguments, and the value it must take.

    mpmath runs the function as it is written. The kernel's term would not do: multiplied out, the
    two sides of an identity are the same.
    """

    function: Callable[..., Any]
    arguments: Sequence[Any]
    expected: Any  # exact, and found in another way

    def digits(self) -> list[int]:
        """The digits of agreement at each precision."""
        expected, found = _matrix(self.expected), []
        scales = [max(abs(expected))] * len(expected)
        for precision in PRECISIONS:
            with mpmath.workdps(precision):
                arguments = [
                    mpmath.matrix([[mpmath.mpf(x.p) / x.q for x in row] for row in rows.tolist()])
                    for rows in map(_matrix, self.arguments)
                ]
                found.append(_agreement(self.function(*arguments), expected, scales, precision, 0))
        return found


@dataclass(frozen=True)
class Instance:
    """A problem, with the optimum and the risk that a theorem's formula or an example gives it."""

    problem: ew.Problem
    weights: Any
    risk: Any
    bounds: dict[str, Any] = field(default_factory=dict)

    def digits(self) -> list[int]:
        """The digits of agreement with mpmath at each precision, held to what is predicted."""
        solution, expected = (
            self.problem.solve(**self.bounds),
            [*self.weights, *sympy.Matrix([self.risk])],
        )
        if [*solution.weights, solution.risk] != expected:
            raise AssertionError(f"the solver gives {solution.weights.T}, not {self.weights}")
        size = abs(solution.weights)
        scales = [max(size)] * len(size) + [(size.T * abs(self.problem.matrix) * size)[0] or 1]
        found, lost = [], self.digits_at_stake()
        for precision in PRECISIONS:
            floats = self.problem.approximate(precision, **self.bounds)
            values = (*floats.weights, floats.risk)
            found.append(_agreement(values, expected, scales, precision, lost))
        return found

    def digits_at_stake(self) -> float:
        """log10 of the condition number of M + c11' on its range, with c the least variance."""
        M = self.problem.matrix
        S = M + min(filter(None, M.diagonal()), default=1) * sympy.ones(M.rows)
        inverse = S.inv() if S.det() else S.pinv()
        return float(sympy.log(S.norm(1) * inverse.norm(1), 10))
