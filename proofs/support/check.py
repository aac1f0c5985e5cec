"""Check printed numbers against the package, and exact answers against the mpmath path."""

from dataclasses import dataclass, field
from typing import Any

import sympy

import exactweights as ew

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
        found = []
        for precision in PRECISIONS:
            floats = self.problem.approximate(precision, **self.bounds)
            values = (
                sympy.Rational(sympy.Float(x, precision + 10))
                for x in (*floats.weights, floats.risk)
            )
            error = max(abs(a - b) / s for a, b, s in zip(values, expected, scales, strict=True))
            digits = min(len(str(int(1 / error))) - 1, precision) if error else precision
            if digits < precision - self.digits_at_stake() - ALLOWANCE:
                raise AssertionError(f"only {digits} of {precision} digits agree with mpmath")
            found.append(digits)
        return found

    def digits_at_stake(self) -> float:
        """log10 of the condition number of M + c11' on its range, with c the least variance."""
        M = self.problem.matrix
        S = M + min(filter(None, M.diagonal()), default=1) * sympy.ones(M.rows)
        inverse = S.inv() if S.det() else S.pinv()
        return float(sympy.log(S.norm(1) * inverse.norm(1), 10))
