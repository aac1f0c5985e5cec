"""The optimum of two members at each of many correlations, exactly."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from flint import fmpq

from exactweights.ensemble.moments import Moments
from exactweights.ensemble.problem import Problem
from exactweights.errors import InputError
from exactweights.exact.display import brief, sympy_number
from exactweights.exact.matrix import ZERO
from exactweights.progress import bar
from exactweights.qp.bounds import Bounds

if TYPE_CHECKING:
    import sympy

MOST_STEPS = 1000


@dataclass(frozen=True)
class Setting:
    correlation: fmpq
    matrix: "sympy.ImmutableMatrix"
    weights: "sympy.ImmutableMatrix"
    risk: "sympy.Expr"
    unique: bool


def sweep(moments: Moments, bounds: Bounds, step: fmpq) -> Iterator[Setting]:
    """From -1 to 1, with the problem's variances and biases. Entries are fractions or surds."""
    import sympy

    if len(moments.members) != 2:
        raise InputError(
            f"the explorer is for two members, not {len(moments.members)}; pick them with --columns"
        )
    if step.p != 1 or MOST_STEPS % step.q:
        raise InputError(f"the step is {brief(step)}; give a decimal that divides 1, such as 0.05")
    first, second = map(sympy_number, moments.covariance.diagonal())
    bias = moments.bias.entries() if moments.bias is not None else [ZERO, ZERO]
    product, count = sympy.sqrt(first * second), int(step.q)
    with bar() as show:
        for k in range(-count, count + 1):
            show((k + count) / (2 * count), "solving at each correlation")
            cross = sympy_number(k * step) * product
            problem = Problem.from_covariance(
                [[first, cross], [cross, second]], list(map(sympy_number, bias))
            )
            found = problem.solve(lower=bounds.lower, upper=bounds.upper)
            yield Setting(k * step, problem.matrix, found.weights, found.risk, bool(found.unique))
