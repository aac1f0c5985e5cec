"""Each way of stating a problem, brought to one checked form: the moments of the errors."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from flint import fmpq

from exactweights.ensemble import checks
from exactweights.ensemble.members import Members
from exactweights.ensemble.noise import Noise, rounding_of_matrix, rounding_of_rows
from exactweights.ensemble.summing import sum_to_one
from exactweights.ensemble.sums import Sums
from exactweights.errors import InputError
from exactweights.exact.definite import Proof
from exactweights.exact.display import brief
from exactweights.exact.matrix import ZERO, Matrix, Vector, dot
from exactweights.exact.numbers import Floats
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum
from exactweights.tables import symmetry
from exactweights.tables.arrays import as_square
from exactweights.tables.table import Table


@dataclass(frozen=True, eq=False)
class Moments:
    """M = C + bb', known to be positive semidefinite. Both matrices include the ridge."""

    members: Members
    matrix: Matrix
    covariance: Matrix  # M itself when the bias is not known
    bias: Matrix | None  # a column
    ridge: fmpq
    noise: Noise
    notes: tuple[str, ...]
    definite: bool  # True only if C, and so M, is known to be positive definite
    proof: Proof | None  # of M, if one was needed already
    rows: int = 0  # of data, if M was made from them
    given: Mapping[str, Matrix] = field(
        default_factory=dict
    )  # R and sd, or a few rows of E, P or X
    predictions: Matrix | None = None  # the second moments of 1, the predictions and the outcome

    @property
    def biased(self) -> bool:
        return self.bias is not None and bool(self.bias.ints.any())

    def without_ridge(self, matrix: Matrix) -> Matrix:
        return matrix.shifted(-self.ridge)

    def optimum(self, bounds: Bounds) -> Optimum:
        return sum_to_one(self.matrix, bounds, self.definite)

    def parts_of(self, risk: fmpq, weights: Vector) -> dict[str, fmpq]:
        """The variance, with any ridge, and the squared bias. Neither if only M is known."""
        return {} if self.bias is None else split(risk, dot(self.bias.entries(), weights))


def split(risk: fmpq, bias: fmpq) -> dict[str, fmpq]:
    return {"variance": risk - bias**2, "squared bias": bias**2}


def from_second_moment(data: Any, names: Any, floats: Floats, ridge: Any) -> Moments:
    return _from_matrix(as_square(data, "M"), names, floats, ridge)


def from_covariance(data: Any, bias: Any, names: Any, floats: Floats, ridge: Any) -> Moments:
    return _with_bias(_from_matrix(as_square(data, "C"), names, floats, ridge), bias)


def from_correlation(
    data: Any, sd: Any, bias: Any, names: Any, floats: Floats, ridge: Any
) -> Moments:
    table = as_square(data, "R")
    members = Members.of(table, names, floats)
    correlation, level, notes = symmetry.symmetric(table, floats)
    notes += checks.unit_diagonal(table, correlation, level)
    deviations = members.column(sd, "sd")
    column, sd_level = deviations.read(floats)
    for i, value in enumerate(column.entries()):
        if value < 0:
            raise checks.negative_sd(deviations, i, brief(value))
    covariance, amount = correlation * column * column.T, checks.read_ridge(ridge, floats)
    own = Noise(level, _diagonal(correlation), rounding=rounding_of_matrix(table, floats))
    scaled = [cut * x * x for cut, x in zip(own.rounding, column.entries(), strict=False)]
    noise = Noise(max(level, sd_level), _diagonal(covariance), rounding=scaled)
    if amount != 0:
        amount, proof = checks.semidefinite(covariance, "the covariance", noise, amount)
    if not amount:  # a zero standard deviation would hide a fault of R from a test of C
        amount, proof = checks.semidefinite(correlation, table.name, own, ZERO)
    definite = proof.definite and (amount > 0 or column.ints.all())
    moments = _unbiased(members, covariance, amount, noise, notes + ridge_notes(ridge, amount))
    return _with_bias(
        replace(moments, definite=bool(definite), given={"R": correlation, "sd": column}), bias
    )


def from_residuals(data: Any, names: Any, floats: Floats, ridge: Any, **rows: Any) -> Moments:
    return from_sums(Sums.from_residuals(data, names, floats=floats, **rows), ridge)


def from_predictions(
    data: Any, actual: Any, names: Any, floats: Floats, ridge: Any, **rows: Any
) -> Moments:
    return from_sums(Sums.from_predictions(data, actual, names, floats=floats, **rows), ridge)


def from_samples(data: Any, names: Any, floats: Floats, ridge: Any, **rows: Any) -> Moments:
    return from_sums(Sums.from_samples(data, names, floats=floats, **rows), ridge)


def from_sums(sums: Sums, ridge: Any) -> Moments:
    """A matrix computed exactly from data is positive semidefinite by construction."""
    size, rows, G = len(sums.members), sums.rows, sums.products.ints
    dropped = f"{sums.dropped:,} row{'s' * (sums.dropped != 1)} with a missing value"
    if rows < 1 + (sums.kind == "samples"):
        after = f" after dropping {dropped}" if sums.dropped else ""
        if rows:
            raise InputError(f"there is one row{after}, but a sample covariance needs two or more")
        raise InputError(f"the data are empty{after}; give at least one row that has a weight")
    total, members = G[0, 0], slice(1, size + 1)
    sizes, first, second = G.diagonal()[members, None], G[members, :1], G[members, members]
    if sums.kind == "predictions":
        cross = G[members, -1:]
        sizes = sizes + G[-1, -1]
        first = first - G[0, -1]
        second = second - cross - cross.T + G[-1, -1]
    bias, matrix = Matrix(first, total).reduced(), Matrix(second, total).reduced()
    if sums.kind == "samples":
        centred = matrix - bias * bias.T
        matrix = Matrix(centred.ints * rows, centred.denominator * (rows - 1)).reduced()
        bias = Matrix(first * 0)
    amount = checks.read_ridge(ridge, sums.members.floats) or ZERO
    noise = Noise(sums.level, Matrix(sizes, total), True, rounding_of_rows(sums, matrix))
    notes = [
        *sums.notes,
        *([f"Dropped {dropped}."] if sums.dropped else []),
        *ridge_notes(ridge, amount),
    ]
    moments = _unbiased(sums.members, matrix, amount, noise, notes)
    covariance = moments.matrix - bias * bias.T
    moments = replace(moments, predictions=Matrix(G, total) if sums.kind == "predictions" else None)
    return replace(moments, covariance=covariance, bias=bias, rows=rows, given=_few_rows(sums))


def _few_rows(sums: Sums) -> dict[str, Matrix]:
    if sums.few is None:
        return {}
    if sums.kind != "predictions":
        return {"E" if sums.kind == "residuals" else "X": sums.few}
    P, actual = (Matrix(part, sums.few.denominator) for part in np.hsplit(sums.few.ints, [-1]))
    return {"P": P, "E": P - actual}


def _from_matrix(table: Table, names: Any, floats: Floats, ridge: Any) -> Moments:
    members = Members.of(table, names, floats)
    matrix, level, notes = symmetry.symmetric(table, floats)
    noise = Noise(level, _diagonal(matrix), rounding=rounding_of_matrix(table, floats))
    amount, proof = checks.semidefinite(matrix, table.name, noise, checks.read_ridge(ridge, floats))
    notes = [*table.notes, *notes, *ridge_notes(ridge, amount)]
    moments = _unbiased(members, matrix, amount, noise, notes)
    return replace(moments, definite=proof.definite, proof=proof)


def _unbiased(
    members: Members, matrix: Matrix, ridge: fmpq, noise: Noise, notes: list[str]
) -> Moments:
    matrix = matrix.shifted(ridge)
    return Moments(members, matrix, matrix, None, ridge, noise, tuple(notes), False, None)


def _with_bias(moments: Moments, data: Any) -> Moments:
    if data is None:
        return replace(moments, bias=Matrix(np.zeros((len(moments.members), 1), dtype=object)))
    bias, level = moments.members.vector(data, "bias")
    sizes = moments.noise.sizes + bias * bias
    noise = replace(moments.noise, level=max(moments.noise.level, level), sizes=sizes)
    return replace(
        moments, matrix=moments.matrix + bias * bias.T, bias=bias, noise=noise, proof=None
    )


def ridge_notes(asked: Any, ridge: fmpq) -> list[str]:
    automatic = checks.read_ridge(asked, "decimal") is None
    if not ridge:
        return ["No ridge was needed, and none was added."] if automatic else []
    note = f"A ridge was added: these results are for M + {brief(ridge)} I, not for M."
    return [
        f"{note} No smaller power of ten makes the matrix positive semidefinite."
        if automatic
        else note
    ]


def _diagonal(matrix: Matrix) -> Matrix:
    return Matrix(np.abs(matrix.ints.diagonal()[:, None]), matrix.denominator)
