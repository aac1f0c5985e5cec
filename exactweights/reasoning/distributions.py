"""Finite distributions with rational values, and with a covariance that is given."""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat

from exactweights.notation.scalars import require_defined

ZERO, ONE = fmpq(0), fmpq(1)


def squares(matrix: Sequence[Sequence[fmpq]]) -> list[tuple[fmpq, list[fmpq]]] | None:
    """A symmetric matrix as the sum of d ll'. None if a zero pivot shows it to be indefinite."""
    rest, found = [list(row) for row in matrix], []
    for k in range(len(rest)):
        if pivot := rest[k][k]:
            column = [x / pivot for x in rest[k]]
            rest = [
                [x - pivot * a * b for x, b in zip(row, column, strict=True)]
                for row, a in zip(rest, column, strict=True)
            ]
            found.append((pivot, column))
        elif any(rest[k]):
            return None
    return found


def _oblique(
    covariance: Sequence[Sequence[fmpq]],
) -> tuple[list[tuple[fmpq, list[fmpq]]], Sequence[Sequence[fmpq]]]:
    """A term that moves all entries at once, and the rest: uncorrelated is not independent."""
    C, size = fmpq_mat(covariance), len(covariance)
    line = fmpq_mat(size, 1, range(1, size + 1))
    if not 1 < size < 4 or not C.det() or (reach := (line.transpose() * C.solve(line))[0, 0]) <= 0:
        return [], covariance
    d = fmpq(1, reach.floor() + 1)
    return [(d, line.entries())], (C - d * line * line.transpose()).tolist()


def deviations(
    covariance: Sequence[Sequence[fmpq]], spreads: Sequence[fmpq]
) -> list[tuple[fmpq, list[fmpq]]]:
    """Probabilities, and vectors of mean zero that have this covariance.

    Each term d ll' gets, for each spread t, two points on its line: -t l, and another that makes
    the variance right. If the matrix is indefinite, some probability is negative.
    """
    oblique, covariance = _oblique(covariance)
    terms = squares(covariance)
    require_defined(terms is not None, "a covariance is indefinite")
    lines = [(d / len(spreads), line, t) for d, line in oblique + (terms or []) for t in spreads]
    atoms = []
    for d, line, t in lines:
        variance = d * len(lines)
        require_defined(variance + t * t, "a covariance is indefinite")
        share = variance / (variance + t * t)
        for probability, step in ((share, -t), (1 - share, variance / t)):
            atoms.append((probability / len(lines), [step * x for x in line]))
    return atoms or [(ONE, [ZERO] * len(covariance))]
