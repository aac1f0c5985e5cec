"""The least risk at a given mean: the same solver, with one more equality."""

from collections.abc import Sequence

import numpy as np
from flint import fmpq

from exactweights.errors import InputError
from exactweights.exact.display import brief
from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector, dot
from exactweights.qp.active_set import Program
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum, optimise, summing_to_one


def with_mean(
    matrix: Matrix, means: Vector, targets: tuple[fmpq, fmpq], bounds: Bounds, definite: bool
) -> Program:
    """The program whose weights have the sum and the mean in `targets`.

    Its second row is the means times `unit(means)`, which makes them whole.
    """
    whole = Matrix.column(means)
    rows = np.vstack([whole.ints.T * 0 + 1, whole.ints.T])
    return Program(matrix, rows, [targets[0], targets[1] * whole.denominator], bounds, definite)


def unit(means: Vector) -> int:
    return Matrix.column(means).denominator


def mean_multiplier(optimum: Optimum, means: Vector) -> fmpq:
    """The rise in risk for each unit of the target mean."""
    return 2 * optimum.multipliers[1] * unit(means)


def best_trade(point: Vector, means: Vector, bounds: Bounds) -> tuple[int | None, int | None]:
    """The member of the highest mean that can gain weight, and of the lowest that can lose some."""
    members = range(len(point))
    return (
        max(
            (i for i in members if point[i] != bounds.upper[i]), key=means.__getitem__, default=None
        ),
        min(
            (i for i in members if point[i] != bounds.lower[i]), key=means.__getitem__, default=None
        ),
    )


def rising(point: Vector, means: Vector, bounds: Bounds) -> Vector | None:
    """An open direction that keeps the sum and raises the mean by one, if there is any."""
    gains, loses = best_trade(point, means, bounds)
    if gains is None or loses is None or means[gains] <= means[loses]:
        return None
    step = 1 / (means[gains] - means[loses])
    return [step if i == gains else -step if i == loses else ZERO for i in range(len(point))]


def moved(point: Vector, direction: Vector, length: fmpq) -> Sequence[fmpq]:
    return [x + length * d for x, d in zip(point, direction, strict=True)]


def at_mean(matrix: Matrix, means: Vector, target: fmpq, bounds: Bounds, definite: bool) -> Optimum:
    point = summing_to_one(matrix, bounds)
    sign = 1 if dot(means, point) <= target else -1
    signed = [sign * x for x in means]
    while gap := sign * (target - dot(means, point)):
        direction = rising(point, signed, bounds)
        if direction is None:
            end = "highest" if sign > 0 else "lowest"
            raise InputError(
                f"no weights have a mean of {brief(target)}; the {end} that they can reach is "
                f"{brief(dot(means, point))}"
            )
        hit = bounds.first_hit(point, direction)
        point = moved(point, direction, min(gap, hit[0]) if hit else gap)
    return optimise(with_mean(matrix, means, (ONE, target), bounds, definite), point)
