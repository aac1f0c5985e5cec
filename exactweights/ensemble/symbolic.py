"""Each way of stating a problem, for entries that hold symbols or surds."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import sympy
from flint import fmpq
from sympy import ImmutableMatrix

from exactweights.ensemble import checks
from exactweights.ensemble.members import Members
from exactweights.ensemble.moments import ridge_notes
from exactweights.errors import InputError, listing, quote
from exactweights.exact.display import sympy_number
from exactweights.exact.formulas import Ring, read_formula
from exactweights.exact.numbers import Floats
from exactweights.tables import symmetry
from exactweights.tables.arrays import as_column, as_square, as_table
from exactweights.tables.table import Table

MAX_MEMBERS = 10  # semidefiniteness takes a condition for each subset of the members


@dataclass(frozen=True, eq=False)
class SymbolicMoments:
    """M = C + bb', which is defined and positive semidefinite where the conditions hold."""

    members: Members
    matrix: ImmutableMatrix
    covariance: ImmutableMatrix  # M itself when the bias is not known
    bias: ImmutableMatrix | None
    ridge: fmpq
    notes: tuple[str, ...]
    conditions: tuple[sympy.Basic, ...]


def from_second_moment(data: Any, names: Any, floats: Floats, ridge: Any) -> SymbolicMoments:
    return _from_matrix(as_square(data, "M"), names, floats, ridge)


def from_covariance(
    data: Any, bias: Any, names: Any, floats: Floats, ridge: Any
) -> SymbolicMoments:
    return _with_bias(_from_matrix(as_square(data, "C"), names, floats, ridge), bias)


def from_correlation(
    data: Any, sd: Any, bias: Any, names: Any, floats: Floats, ridge: Any
) -> SymbolicMoments:
    table = as_square(data, "R")
    given = _symmetric(table, names, floats, None)
    deviations = given.members.column(sd, "sd")
    column = _read(deviations, floats)
    conditions = [*given.conditions, *_defined(column)]
    ring = Ring([*given.matrix, *column])
    for i, value in enumerate(column):
        if ring.read(given.matrix[i, i] - 1)[0]:
            raise checks.not_unit(table, i, quote(given.matrix[i, i]))
        conditions.append(ring.at_least_zero(ring.times(*ring.read(value))))
        if conditions[-1] is sympy.false:
            raise checks.negative_sd(deviations, i, quote(value))
    covariance = given.matrix.multiply_elementwise(column * column.T)
    moments = _moments(given.members, covariance, ridge, conditions)
    # A ridge is added to the covariance, so then it is that sum which has to be semidefinite.
    tested = (moments.matrix, "the covariance") if moments.ridge else (given.matrix, table.name)
    return _with_bias(_semidefinite(moments, *tested), bias)


def from_residuals(
    data: Any, names: Any, floats: Floats, ridge: Any, **rows: Any
) -> SymbolicMoments:
    table = _observations(data, "E", rows)
    return _from_errors(_members(table, names, floats), _read(table, floats), ridge)


def from_predictions(
    data: Any, actual: Any, names: Any, floats: Floats, ridge: Any, **rows: Any
) -> SymbolicMoments:
    table, outcomes = _observations(data, "P", rows), as_column(actual, "actual")
    members = _members(table, names, floats)
    if len(outcomes.cells) != len(table.cells):
        raise InputError(
            f"actual has {len(outcomes.cells)} entries, but P has {len(table.cells)} rows; give "
            "one for each row, with the members in columns"
        )
    errors = _read(table, floats) - _read(outcomes, floats) * ImmutableMatrix.ones(1, len(members))
    return _from_errors(members, errors, ridge)


def from_samples(data: Any, names: Any, floats: Floats, ridge: Any, **rows: Any) -> SymbolicMoments:
    table = _observations(data, "X", rows)
    if len(table.cells) < 2:
        raise InputError("there is one row, but a sample covariance needs two or more")
    plain, count = from_residuals(table, names, floats, None), len(table.cells)
    covariance = plain.covariance * count / (count - 1)
    return _with_bias(_moments(plain.members, covariance, ridge, list(plain.conditions)), None)


def risk(matrix: ImmutableMatrix, weights: Table, floats: Floats) -> sympy.Expr:
    w = _read(weights, floats)
    ring = Ring([*matrix, *w])
    return ring.formula(*ring.read((w.T * matrix * w)[0]))


def _observations(data: Any, name: str, options: dict[str, Any]) -> Table:
    for option, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"{option} needs rational entries, and the data hold symbols or surds")
    return as_table(data, name)


def _members(table: Table, names: Any, floats: Floats) -> Members:
    members = Members.of(table, names, floats)
    if len(members) > MAX_MEMBERS:
        raise InputError(
            f"a problem with symbols or surds is limited to {MAX_MEMBERS} members, and this one "
            f"has {len(members)}; give rational entries, or fewer members"
        )
    return members


def _read(table: Table, floats: Floats) -> ImmutableMatrix:
    cells = table.cells
    return ImmutableMatrix(
        *cells.shape, lambda i, j: read_formula(cells[i, j], table.place(i, j), floats)
    )


def _from_matrix(table: Table, names: Any, floats: Floats, ridge: Any) -> SymbolicMoments:
    moments = _symmetric(table, names, floats, ridge)
    return _semidefinite(moments, moments.matrix, table.name)


def _symmetric(table: Table, names: Any, floats: Floats, ridge: Any) -> SymbolicMoments:
    members, given = _members(table, names, floats), _read(table, floats)
    moments, ring = _moments(members, given, ridge, _defined(given)), Ring(given)
    for i, j in combinations(range(len(members)), 2):
        if ring.read(given[i, j] - given[j, i])[0]:
            raise symmetry.asymmetric(table, i, j, quote(given[i, j]), quote(given[j, i]))
    return moments


def _semidefinite(moments: SymbolicMoments, matrix: ImmutableMatrix, name: str) -> SymbolicMoments:
    """Add the conditions that no principal minor is negative, which is to be semidefinite."""
    members, size, ring = moments.members, matrix.rows, Ring(matrix)
    tops, bottom = ring.over_one_denominator(list(matrix))
    minor = ring.minors([tops[i * size : (i + 1) * size] for i in range(size)])
    conditions = list(moments.conditions)
    for subset in (s for k in range(size) for s in combinations(range(size), k + 1)):
        value = minor(subset, subset)
        conditions.append(
            ring.at_least_zero(ring.times(value, bottom) if len(subset) % 2 else value)
        )
        if conditions[-1] is sympy.false:
            raise InputError(
                f"{name} is not positive semidefinite, so it is no covariance: its "
                f"determinant for {listing([members.names[i] for i in subset])} is "
                f"{quote(ring.formula(value, bottom ** len(subset)))}, which is negative; "
                "check those entries"
            )
    return replace(moments, conditions=tuple(conditions))


def _from_errors(members: Members, errors: ImmutableMatrix, ridge: Any) -> SymbolicMoments:
    """A matrix made from data is semidefinite wherever it is defined."""
    moments = _moments(members, errors.T * errors / errors.rows, ridge, _defined(errors))
    bias = errors.T * ImmutableMatrix.ones(errors.rows, 1) / errors.rows
    return replace(moments, covariance=moments.matrix - bias * bias.T, bias=bias)


def _moments(
    members: Members, matrix: ImmutableMatrix, ridge: Any, conditions: list[sympy.Basic]
) -> SymbolicMoments:
    amount = checks.read_ridge(ridge, members.floats)
    if amount is None:
        raise InputError('ridge="auto" needs rational entries; give the ridge as a number')
    matrix += sympy_number(amount) * ImmutableMatrix.eye(matrix.rows)
    notes = tuple(ridge_notes(ridge, amount))
    return SymbolicMoments(members, matrix, matrix, None, amount, notes, tuple(conditions))


def _with_bias(moments: SymbolicMoments, data: Any) -> SymbolicMoments:
    members = moments.members
    bias = _read(
        members.column([0] * len(members) if data is None else data, "bias"), members.floats
    )
    conditions = (*moments.conditions, *_defined(bias))
    return replace(moments, matrix=moments.matrix + bias * bias.T, bias=bias, conditions=conditions)


def _defined(matrix: ImmutableMatrix) -> list[sympy.Basic]:
    """The conditions under which every entry is a real number."""
    ring, conditions = Ring(matrix), []
    for power in sympy.ordered(matrix.atoms(sympy.Pow)):
        ring.read(power)  # refuses a division by zero
        base, _ = ring.read(power.base)
        conditions += [ring.at_least_zero(base)] if power.exp.q == 2 else []
        conditions += ring.not_zero(base) if power.exp < 0 else []
    return conditions
