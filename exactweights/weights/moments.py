"""Each way of stating a problem, brought to one checked form: the moments of the errors."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from flint import fmpq

from exactweights.exact.definite import Proof
from exactweights.exact.display import brief
from exactweights.exact.matrix import ZERO, Matrix
from exactweights.exact.numbers import Floats
from exactweights.exact.tables import Table, as_square, as_table
from exactweights.progress import announce
from exactweights.weights import checks
from exactweights.weights.members import Members
from exactweights.weights.noise import Noise

FEW_ROWS = 8  # so few are kept, for a worked solution to show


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


def from_second_moment(data: Any, names: Any, floats: Floats, ridge: Any) -> Moments:
    return _from_matrix(as_square(data, "M"), names, floats, ridge)


def from_covariance(data: Any, bias: Any, names: Any, floats: Floats, ridge: Any) -> Moments:
    return _with_bias(_from_matrix(as_square(data, "C"), names, floats, ridge), bias)


def from_correlation(
    data: Any, sd: Any, bias: Any, names: Any, floats: Floats, ridge: Any
) -> Moments:
    table = as_square(data, "R")
    members = Members.of(table, names, floats)
    correlation, level, notes = checks.symmetric(table, floats)
    notes += checks.unit_diagonal(table, correlation, level)
    deviations = members.column(sd, "sd")
    column, sd_level = deviations.read(floats)
    for i, value in enumerate(column.entries()):
        if value < 0:
            raise checks.negative_sd(deviations, i, brief(value))
    covariance, amount = correlation * column * column.T, checks.read_ridge(ridge, floats)
    if amount != 0:
        amount, proof = checks.semidefinite(covariance, "the covariance", level, amount)
    if not amount:  # a zero standard deviation would hide a fault of R from a test of C
        amount, proof = checks.semidefinite(correlation, table.name, level, ZERO)
    noise = Noise(max(level, sd_level), _diagonal(covariance))
    definite = proof.definite and (amount > 0 or column.ints.all())
    moments = _unbiased(members, covariance, amount, noise, notes + ridge_notes(ridge, amount))
    return _with_bias(
        replace(moments, definite=bool(definite), given={"R": correlation, "sd": column}), bias
    )


def from_residuals(data: Any, names: Any, floats: Floats, ridge: Any) -> Moments:
    members, errors, level = _observations(as_table(data, "E"), names, floats)
    noise = Noise(level, _mean_squares(errors), True)
    return _keeping(_from_errors(members, errors, noise, ridge), E=errors)


def from_predictions(data: Any, actual: Any, names: Any, floats: Floats, ridge: Any) -> Moments:
    table, outcomes = checks.paired(data, actual)
    members, predictions, level = _observations(table, names, floats)
    truth, truth_level = outcomes.read(floats)
    noise = Noise(max(level, truth_level), _mean_squares(predictions) + _mean_squares(truth), True)
    errors = predictions - truth
    return _keeping(_from_errors(members, errors, noise, ridge), P=predictions, E=errors)


def from_samples(data: Any, names: Any, floats: Floats, ridge: Any) -> Moments:
    members, samples, level = _observations(checks.samples(data), names, floats)
    count = len(samples)
    mean = _mean(samples)
    covariance = samples.gram(count - 1) - mean * Matrix(
        mean.ints.T * count, mean.denominator * (count - 1)
    )
    moments = _from_data(members, covariance, Noise(level, _mean_squares(samples), True), ridge)
    return _keeping(_with_bias(moments, None), X=samples)


def _keeping(moments: Moments, **data: Matrix) -> Moments:
    rows = max(map(len, data.values()))
    return replace(moments, rows=rows, given=data if rows <= FEW_ROWS else {})


def _from_matrix(table: Table, names: Any, floats: Floats, ridge: Any) -> Moments:
    members = Members.of(table, names, floats)
    matrix, level, notes = checks.symmetric(table, floats)
    amount, proof = checks.semidefinite(matrix, table.name, level, checks.read_ridge(ridge, floats))
    notes += ridge_notes(ridge, amount)
    moments = _unbiased(members, matrix, amount, Noise(level, _diagonal(matrix)), notes)
    return replace(moments, definite=proof.definite, proof=proof)


def _observations(table: Table, names: Any, floats: Floats) -> tuple[Members, Matrix, float]:
    members = Members.of(table, names, floats)
    announce("reading %d rows of %d members", *table.cells.shape)
    return members, *table.read(floats)


def _from_errors(members: Members, errors: Matrix, noise: Noise, ridge: Any) -> Moments:
    moments, bias = _from_data(members, errors.gram(len(errors)), noise, ridge), _mean(errors)
    return replace(moments, covariance=moments.matrix - bias * bias.T, bias=bias)


def _from_data(members: Members, matrix: Matrix, noise: Noise, ridge: Any) -> Moments:
    """A matrix computed exactly from data is positive semidefinite by construction."""
    amount = checks.read_ridge(ridge, members.floats) or ZERO
    return _unbiased(members, matrix, amount, noise, ridge_notes(ridge, amount))


def _unbiased(
    members: Members, matrix: Matrix, ridge: fmpq, noise: Noise, notes: list[str]
) -> Moments:
    matrix = matrix.shifted(ridge)
    return Moments(members, matrix, matrix, None, ridge, noise, tuple(notes), False, None)


def _with_bias(moments: Moments, data: Any) -> Moments:
    if data is None:
        return replace(moments, bias=Matrix(np.zeros((len(moments.members), 1), dtype=object)))
    bias, level = moments.members.vector(data, "bias")
    noise = Noise(max(moments.noise.level, level), moments.noise.sizes + bias * bias)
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


def _mean(rows: Matrix) -> Matrix:
    return Matrix(rows.ints.sum(axis=0)[:, None], rows.denominator * len(rows))


def _mean_squares(rows: Matrix) -> Matrix:
    return _mean(rows * rows)
