"""How much of a matrix may be rounding noise, and whether an optimum rests on that noise."""

import random
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exactweights.ensemble.sums import FEW_ROWS, Sums
from exactweights.errors import listing
from exactweights.exact.blas import quiet_blas
from exactweights.exact.linear import independent_columns
from exactweights.exact.matrix import (
    GRID,
    ONE,
    ZERO,
    Matrix,
    Vector,
    dot,
    from_double,
    to_flint,
)
from exactweights.exact.numbers import Floats
from exactweights.progress import announce
from exactweights.qp.active_set import minimise
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum
from exactweights.qp.program import Program
from exactweights.tables import precision
from exactweights.tables.table import Table

INVOLVED = fmpq(1, 10**5)  # of the largest part in a direction of noise


@dataclass(frozen=True, eq=False)
class Noise:
    """The input is good to a relative error of `level`, which is 0 if it looks exact.

    A matrix given outright is off by `level` times its entries. A matrix made from data is off by
    only the square of that along a direction in which the data cancel.
    """

    level: float
    sizes: Matrix  # a column: the mean square of what was rounded, for each member
    from_data: bool = False
    rounding: Vector = ()  # of input cut to a few digits: what that may add to each mean square


def rounding_of_rows(sums: Sums, matrix: Matrix) -> Vector:
    """The square of half a unit of each column's last digit, where that looks like a rounding.

    It does in data of some length, when it is small beside the errors. Otherwise it is taken as 0.
    """
    if sums.rows <= max(FEW_ROWS, len(matrix)):
        return ()
    squares = (from_double(half) ** 2 for half in sums.half_units)
    pairs = zip(squares, matrix.diagonal(), strict=True)
    return [square if 1000 * square < risk else ZERO for square, risk in pairs]


def rounding_of_matrix(table: Table, floats: Floats) -> Vector:
    """Errors of up to u in n x n entries change a curvature by nu, but seldom 2 sqrt(n) u.

    A double that is read in binary stands for itself.
    """
    size = len(table.cells)
    halves = precision.of_matrix(table.cells) if floats == "decimal" else []
    return [from_double(half * min(size, 2 * size**0.5)) for half in halves]


def undetermined(optimum: Optimum, noise: Noise) -> list[int]:
    """The members in an open direction v whose risk v'Mv is below the noise, v'Nv."""
    level, sizes = from_double(noise.level) ** (1 + noise.from_data), noise.sizes.entries()
    cuts = noise.rounding or [ZERO] * len(sizes)
    floors = [level * size + cut for size, cut in zip(sizes, cuts, strict=True)]
    if not any(floors):
        return []
    matrix, bounds = optimum.program.hessian, optimum.program.bounds
    movable = _movable(optimum, noise, cuts)
    if any(cuts) and optimum.other is not None:
        # An exact tie is no rounding, and is reported as such. The rest may still hold one.
        apart = independent_columns(to_flint(optimum.program.augmented_hessian(movable)))
        movable = [movable[k] for k in apart]
    # The search needs a floor above zero, even for a member that is exact.
    least = min(filter(None, floors)) / (1 if noise.level else 2**40)
    floor = [floors[i] or least for i in movable]
    part = matrix if len(movable) == len(matrix) else matrix.principal(movable)
    if len(movable) < 2 or _clearly_curved(part, floor):
        return []
    announce("testing whether %d weights rest on rounding noise", len(movable))
    point, bounds = [optimum.point[i] for i in movable], bounds.take(movable)
    inward = [bounds.inward(i, x) for i, x in enumerate(point)]
    draw, found = random.Random(0), set()
    # Sizes that are powers of two near 1/sqrt(floor) give every member an equal say.
    reach = [fmpq(2) ** ((f.q.bit_length() - f.p.bit_length()) // 2) for f in floor]
    aim = [r * draw.choice((-1, 1)) * draw.randrange(2**20, 2**21) for r in reach]
    excess = part - Matrix.diagonal_of(floor)
    for sign in (1, -1) if any(inward) else (1,):
        target = [abs(p) * way if way else p * sign for p, way in zip(aim, inward, strict=True)]
        step = _yield_to(target, part, floor, optimum, movable)
        if any(cuts) and excess.quadratic(step) >= 0:  # coarse noise is near the other curvatures
            step = _yield_to(list(map(_coarse, step)), part, floor, optimum, movable)
        if excess.quadratic(step) < 0:
            moves = list(zip(movable, (_coarse(v) ** 2 for v in step), strict=True))
            shares = {
                i: move * (sizes[i] or min(filter(None, sizes), default=ONE)) for i, move in moves
            }
            # Coarse rounding also leaks into members that have no part in it, but only so far.
            leak = 4 * sum((move * cuts[i] for i, move in moves), ZERO)
            leak = min(leak, max(move * matrix[i, i] for i, move in moves) / 16)
            cut = max(shares.values()) * INVOLVED**2
            found |= {i for i, move in moves if shares[i] > cut and move * matrix[i, i] >= leak}
    return sorted(found)


def _movable(optimum: Optimum, noise: Noise, cuts: Vector) -> list[int]:
    """The members whose bound multipliers are no larger than noise."""
    if not any(optimum.first.bound_numerators):
        return list(optimum.loose)
    sizes = noise.sizes.entries()
    spread = sum((_coarse(x) ** 2 * s for x, s in zip(optimum.point, sizes, strict=True)), ZERO)
    limit = spread * from_double(noise.level) ** 2 * len(sizes)
    length = sum((abs(_coarse(x)) for x in optimum.point), ZERO)
    leak = _coarse(optimum.value) * max(cuts) if noise.from_data else (length * max(cuts)) ** 2
    return [
        i
        for i, multiplier in enumerate(optimum.bound_multipliers)
        if _coarse(multiplier) ** 2 <= limit * sizes[i] + leak
        and not optimum.program.bounds.is_fixed(i)
    ]


def _coarse(value: fmpq) -> fmpq:
    """The value to about 60 bits, which is cheap to compute with."""
    unit = fmpq(2) ** (value.p.bit_length() - value.q.bit_length() - 60)
    return (value / unit).floor() * unit


def _clearly_curved(matrix: Matrix, floor: list[fmpq]) -> bool:
    """Whether floats show, with room to spare, that M - N is positive definite."""
    diagonal = matrix.diagonal()
    if any(f >= d for f, d in zip(floor, diagonal, strict=True)):
        return False
    share = max(float(f / d) for f, d in zip(floor, diagonal, strict=True))
    _, grid = matrix.in_floats
    try:
        with quiet_blas():
            np.linalg.cholesky(
                grid - np.identity(len(grid)) * (share * 2.0 ** (GRID + 1) + 4 * len(grid))
            )
    except np.linalg.LinAlgError:
        return False
    return True


def _yield_to(
    target: list[fmpq], matrix: Matrix, floor: list[fmpq], optimum: Optimum, movable: list[int]
) -> list[fmpq]:
    """The open direction v that minimises v'Mv + (v - target)'N(v - target).

    It follows the target where the curvature is below the noise, and barely moves elsewhere.
    An extra variable, held at one, turns the shifted square into a quadratic form.
    """
    size = len(target)
    edge = [-f * t for f, t in zip(floor, target, strict=True)]
    inner, border = matrix + Matrix.diagonal_of(floor), Matrix.column([*edge, -dot(edge, target)])
    core, rim = np.zeros((2, size + 1, size + 1), dtype=object)
    core[:size, :size] = inner.ints
    rim[size, :] = rim[:, size] = border.ints[:, 0]
    hessian = Matrix(core, inner.denominator) + Matrix(rim, border.denominator)
    rows = optimum.program.equalities.take(movable, axis=1)
    point = [optimum.point[i] for i in movable]
    cone = optimum.program.bounds.take(movable).cone(point, [ZERO] * size)
    program = Program(
        hessian,
        np.hstack([rows, rows[:, :1] * 0]),
        [ZERO] * len(rows),
        Bounds((*cone.lower, ONE), (*cone.upper, ONE)),
        definite=True,
    )
    return list(minimise(program, [ZERO] * size + [ONE]).point[:size])


def fragility_notes(names: tuple[str, ...]) -> list[str]:
    if not names:
        return []
    return [
        f"The weights are not determined by the data: {listing(names, 30)} are linearly dependent "
        "to within the input's rounding, so their exact weights rest on its last digits. "
        "Drop a redundant member, or add a ridge."
    ]
