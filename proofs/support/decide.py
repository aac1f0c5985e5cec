"""Decide the quantified definitions exactly for given small matrices, without the package."""

from collections.abc import Sequence
from itertools import combinations

from flint import fmpq
from flint import fmpq_mat as Matrix

from proofs.support.model import pseudo_inverse


def semidefinite(M: Matrix) -> bool:
    return all(c >= 0 for c in (-M).charpoly().coeffs())


def definite(M: Matrix) -> bool:
    return semidefinite(M) and M.det() != 0


def _differences(size: int) -> Matrix:
    """Rows e[i] - e[0]: a basis of the directions that keep the sum."""
    entries = [(j == i) - (j == 0) for i in range(1, size) for j in range(size)]
    return Matrix(size - 1, size, entries)


def _on_level_directions(M: Matrix) -> Matrix:
    return _differences(M.nrows()) * M * _differences(M.nrows()).transpose()


def curved(M: Matrix) -> bool:
    return definite(_on_level_directions(M))


def no_flat_direction(M: Matrix) -> bool:
    return Matrix([*M.tolist(), [1] * M.nrows()]).rank() == M.nrows()


def _stationary(M: Matrix) -> Matrix | None:
    """The shortest weights that sum to one and give all members the same gradient, if any do."""
    A = Matrix([[1] * M.nrows(), *(_differences(M.nrows()) * M).tolist()])
    b = Matrix([[int(i == 0)] for i in range(M.nrows())])
    w = pseudo_inverse(A) * b
    return w if A * w == b else None


def optimum(M: Matrix) -> Matrix | None:
    """The minimiser of least norm, or None if the risk has no lower bound."""
    return _stationary(M) if semidefinite(_on_level_directions(M)) else None


def _risk(w: Matrix, M: Matrix) -> fmpq:
    return (w.transpose() * M * w)[0, 0]


def unbeaten(w: Matrix, M: Matrix) -> bool:
    best = optimum(M)
    return best is not None and _risk(best, M) >= _risk(w, M)


def unbeaten_on_simplex(w: Matrix, M: Matrix) -> bool:
    """The least risk is met on some face at its only stationary point."""

    def beats(face: Sequence[int]) -> bool:
        part = Matrix([[M[i, j] for j in face] for i in face])
        p = _stationary(part)
        return p is not None and min(p.entries()) >= 0 and _risk(p, part) < _risk(w, M)

    size = M.nrows()
    return not any(beats(face) for k in range(size) for face in combinations(range(size), k + 1))


def unrivalled(w: Matrix, M: Matrix) -> bool:
    best = optimum(M)
    return best is not None and (_risk(best, M) > _risk(w, M) or (best == w and curved(M)))
