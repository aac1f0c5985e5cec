"""The weights of least risk, as a quadratic program."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactweights.ensemble.moments import Moments, split
from exactweights.ensemble.region import Region
from exactweights.ensemble.summing import starting_weights
from exactweights.errors import InputError, listing, quote
from exactweights.exact.display import brief
from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector, dot
from exactweights.qp import active_set
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum, settled
from exactweights.qp.program import Infeasible, Minimum, Program
from exactweights.qp.statement import Row, Statement

FEW_ROWS = 8
MOST_NAMED = 20  # of the constraints that contradict each other
INTERCEPT = "(intercept)"  # the name of the variable after the weights


class Objective(NamedTuple):
    """The risk of x, the weights and then any intercept: x'Hx + 2c'x + constant."""

    hessian: Matrix
    linear: Vector
    constant: fmpq
    bias: Vector | None  # of each variable; and last, that of the ensemble when x is zero

    def risk(self, x: Vector) -> fmpq:
        return (
            self.hessian.quadratic(x)
            + (2 * dot(self.linear, x) if self.linear else 0)
            + self.constant
        )

    def parts_of(self, risk: fmpq, x: Vector) -> dict[str, fmpq]:
        """The variance, with any ridge, and the squared bias. Neither if only M is known."""
        return {} if self.bias is None else split(risk, dot(self.bias, [*x, ONE]))


def objective(moments: Moments, region: Region, ridge: bool = True) -> Objective:
    """Where the weights sum to one, the ensemble's error is a mix of the members' errors.

    With a free sum it is not, so the predictions and the outcome are needed apart.
    """
    size, raw = len(moments.members), moments.predictions if region.free_sum else None
    if raw is None:
        hessian = moments.matrix if ridge else moments.without_ridge(moments.matrix)
        bias = None if moments.bias is None else [*moments.bias.entries(), ZERO]
        found = Objective(hessian, (), ZERO, bias)
    else:
        members = range(1, size + 1)
        hessian = raw.principal(members).shifted(moments.ridge if ridge else ZERO)
        bias = [*(raw[0, j] for j in members), -raw[0, -1]]
        found = Objective(hessian, [-raw[j, -1] for j in members], raw[-1, -1], bias)
    if not region.intercept:
        return found
    if bias is None:
        raise InputError(
            "an intercept needs the members' biases; give rows of data, or C and a bias"
        )
    edge = Matrix.column([*bias[:size], ONE])
    border = np.zeros((size + 1,) * 2, dtype=object)
    border[size, :] = border[:, size] = edge.ints[:, 0]
    return Objective(
        hessian.padded(1) + Matrix(border, edge.denominator),
        [*found.linear, bias[size]] if found.linear else (),
        found.constant,
        [*bias[:size], ONE, bias[size]],
    )


def statement(moments: Moments, region: Region) -> Statement:
    hessian, linear, constant, _ = objective(moments, region)
    names, bounds, extra = moments.members.names, region.bounds, int(region.intercept)
    if (
        region.free_sum
        and moments.predictions is None
        and not (region.constraints or region.target)
    ):
        raise InputError(
            "without the sum, nothing here keeps the weights from zero; give predictions "
            "with their "
            "outcome (--actual), or a constraint that sets the scale"
        )
    bounds = Bounds(bounds.lower + (None,) * extra, bounds.upper + (None,) * extra)
    names += (INTERCEPT,) * extra
    return Statement(
        names, hessian, region.rows, bounds, linear, constant, 2, moments.definite, extra
    )


def solved(stated: Statement) -> Optimum | Infeasible:
    size, bounds, start = stated.counted, stated.program.bounds, None
    if len(stated.rows) <= FEW_ROWS and not stated.linear and bounds.lower != bounds.upper:
        start = stated.with_slacks(starting_weights(stated.hessian, stated.bounds))
    found = active_set.solve(stated.program, start)
    assert isinstance(found, Minimum | Infeasible), "a risk is never below zero"
    return found if isinstance(found, Infeasible) else settled(stated.program, found, size)


def optimum(stated: Statement, region: Region) -> Optimum:
    """Raises `InputError` if no weights are in the region, and says what is at odds."""
    found = solved(stated)
    if isinstance(found, Infeasible):
        raise InputError(_out_of_reach(stated, region) or _contradiction(stated, found))
    return found


def _out_of_reach(stated: Statement, region: Region) -> str:
    """Of a target mean, if the rest can be met."""
    if not (target := region.target):
        return ""
    rest = _linear(stated, replace(region, target=None).rows)
    for end, sign in (("highest", -1), ("lowest", 1)):
        means = [*target.means, *[ZERO] * stated.uncounted]
        found = active_set.solve(replace(rest, linear=[sign * x for x in means]).program)
        if (
            isinstance(found, Minimum)
            and sign * ((reach := dot(means, found.point[: len(rest)])) - target.mean) > 0
        ):
            return (
                f"no weights have a mean of {brief(target.mean)}; the {end} that they can "
                f"reach is {brief(reach)}"
            )
    return ""


def _linear(stated: Statement, rows: Sequence[Row]) -> Statement:
    return Statement(stated.names, Matrix(stated.hessian.ints * 0), rows, stated.bounds)


def _contradiction(stated: Statement, farkas: Infeasible) -> str:
    """Name rows of which none can be left out, and the bounds that they come up against."""
    rows = [row for row, y in zip(stated.rows, farkas.multipliers, strict=True) if y]
    for row in list(rows) if len(rows) <= MOST_NAMED else ():
        others = [x for x in rows if x is not row]
        if isinstance(found := active_set.solve(_linear(stated, others).program), Infeasible):
            rows, farkas = others, found
    parts = [x.name if x.name.startswith("the ") else quote(x.name) for x in rows]
    parts[MOST_NAMED:] = [f"{len(parts) - MOST_NAMED} more"] * bool(parts[MOST_NAMED:])
    for side, sign in (("lower", 1), ("upper", -1)):
        pressed = [
            x for x, z in zip(stated.names, farkas.bound_multipliers, strict=False) if sign * z > 0
        ]
        parts += [f"the {side} bound of {listing(pressed)}"] * bool(pressed)
    return f"no weights meet all of these: {'; '.join(parts)}. Loosen one of them"


def on_members(stated: Statement, best: Optimum) -> Optimum:
    """The optimum as one of the weights alone, under the rows that hold it there."""
    size, program = stated.counted, best.program
    if len(program) == size:
        return best
    hessian = stated.hessian.principal(range(size))
    if stated.uncounted:  # the intercept takes up the mean of the errors
        mean = Matrix(stated.hessian.ints[:size, size:], stated.hessian.denominator)
        hessian -= mean * mean.T
    held = [k for k, y in enumerate(best.multipliers) if y or k not in stated.slacks]
    point, rows = best.point[:size], program.equalities[held, :size]
    face = Program(hessian, rows, Matrix(rows) @ point, stated.bounds.take(range(size)))
    z = best.first.bound_numerators[:size]
    first = Minimum(point, [best.multipliers[k] for k in held], z, best.first.bound_denominator)
    return Optimum(face, point, first, [i for i in best.loose if i < size], (), best.other)
