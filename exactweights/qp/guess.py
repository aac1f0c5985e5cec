"""Guess in floats which bounds are active at the minimum. A bad guess costs only time.

On a dense risk with few rows, this is several times as fast as an interior-point method.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactweights.exact.blas import quiet_blas
from exactweights.exact.doubles import Mask, Reals
from exactweights.exact.matrix import (
    GRID,
    ZERO,
    Integers,
    Vector,
    from_double,
)
from exactweights.qp.bounds import Limits
from exactweights.qp.program import Program

RIDGE = 1e-13  # makes every face regular; the Hessian is scaled to a diagonal near one
SLACK = 1e-12
MAX_ROUNDS = 200


class Guess(NamedTuple):
    point: Vector  # within the bounds
    free: Sequence[int]
    duals: Vector


def guess(program: Program, start: Vector) -> Guess | None:
    """From a feasible point, with no linear term. None if floats cannot hold the problem."""
    equalities, bounds = program.equalities, program.bounds
    exponents, grid = program.hessian.in_floats
    try:
        with quiet_blas():
            scale = np.ldexp(1.0, exponents - exponents.min())
            lower, upper = reals(bounds.lower, -np.inf), reals(bounds.upper, np.inf)
            x, rows = reals(start) * scale, _orthonormal(equalities, scale)
            x, free = _Model(grid, rows, rows @ x, lower * scale, upper * scale).minimise(x)
            values = x / scale
    except (ArithmeticError, np.linalg.LinAlgError):
        return None
    if not np.isfinite(values).all():
        return None
    point: list[Any] = np.where(
        values <= lower, _cells(bounds.lower), _cells(bounds.upper)
    ).tolist()
    for i in np.flatnonzero((lower < values) & (values < upper)).tolist():
        point[i] = bounds.clip(i, from_double(values[i]))
    return Guess(point, np.flatnonzero(free).tolist(), [ZERO] * len(equalities))


def _cells(values: Limits) -> NDArray[Any]:
    return np.fromiter(values, object, len(values))


def reals(values: Sequence[fmpq | None], missing: float = 0) -> Reals:
    return np.array([float(x) if x else missing if x is None else 0.0 for x in values])


def _orthonormal(equalities: Integers, scale: Reals) -> Reals:
    """An orthonormal basis for the rows, in the scaled variables."""
    peaks = np.maximum(np.abs(equalities).max(axis=1, keepdims=True), 1)
    _, sizes, rows = np.linalg.svd((equalities / peaks).astype(float) / scale, full_matrices=False)
    return np.asarray(rows[sizes > sizes.max(initial=0) * 1e-13])


@dataclass(frozen=True)
class _Model:
    grid: Reals  # the Hessian, in units of 2**-GRID
    equalities: Reals
    targets: Reals
    lower: Reals
    upper: Reals

    def minimise(self, x: Reals) -> tuple[Reals, Mask]:
        """Free ever larger batches of variables, so that few and many both take few solves."""
        x, free, z = self._descend(x, (self.lower < x) & (x < self.upper), bold=False)
        batch = 8
        for _ in range(MAX_ROUNDS):
            violation = np.where(z > 0, z * (x > self.lower), -z * (x < self.upper))
            order = np.argsort(-violation)[:batch]
            wider = free.copy()
            wider[order[violation[order] > SLACK * np.abs(x).max()]] = True
            if (wider == free).all():
                break
            for bold in (True, False):
                outcome = self._descend(x, wider, bold)
                if self._improves(outcome[0], x):
                    break
            x, free, z = outcome
            batch = min(2 * batch, len(x))
        return x, free

    def _improves(self, new: Reals, old: Reals) -> bool:
        feasible = (
            np.abs(self.equalities @ new - self.targets).max(initial=0) < 1e-9 * np.abs(old).max()
        )
        return bool(feasible and (new - old) @ self._gradient(new + old) < 0)

    def _descend(self, x: Reals, free: Mask, bold: bool) -> tuple[Reals, Mask, Reals]:
        """Hold variables until the minimum of the face is within bounds.

        A bold descent holds every stray at once. A careful one never goes uphill.
        """
        while True:
            target, z = self._face(x, free)
            clipped = target.clip(self.lower, self.upper)
            stray = np.abs(clipped - target) > SLACK * np.abs(x).max()
            if not stray.any():
                return clipped, free, z
            if not bold:
                lengths = np.ones(len(x))
                lengths[stray] = (clipped - x)[stray] / (target - x)[stray]
                stray = np.arange(len(x)) == np.where(stray, lengths, 2).argmin()
                moved = (x + lengths.min() * (target - x)).clip(self.lower, self.upper)
                clipped = np.where(stray, clipped, moved)
            x, free = clipped, free & ~stray

    def _face(self, x: Reals, free: Mask) -> tuple[Reals, Reals]:
        """The minimum over the free variables, and the bound multipliers there."""
        loose, x = free.nonzero()[0], np.where(free, 0.0, x)
        count, strip = len(loose), self.grid[loose] * 2.0**-GRID
        system = np.zeros((count + len(self.targets),) * 2)
        system[:count, :count] = strip[:, loose]
        system[count:, :count] = self.equalities[:, loose]
        system[:count, count:] = system[count:, :count].T
        system.flat[:: len(system) + 1] += [RIDGE] * count + [-1e-20] * len(self.targets)
        gradient = self._gradient(x)
        solution = np.linalg.solve(
            system, np.concatenate([-gradient[loose], self.targets - self.equalities @ x])
        )
        x[loose] = solution[:count]
        gradient += solution[:count] @ strip + solution[count:] @ self.equalities
        gradient[loose] = 0
        return x, gradient

    def _gradient(self, x: Reals) -> Reals:
        used = x.nonzero()[0]
        return np.asarray(x[used] @ self.grid[used] * 2.0**-GRID + RIDGE * x)
