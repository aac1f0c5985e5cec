"""A brute-force solver that shares nothing with the package: it visits every face of the box."""

from fractions import Fraction
from itertools import product

from sympy import QQ
from sympy.polys.matrices import DomainMatrix


def risk(M, w):
    return sum(w[i] * Fraction(M[i][j]) * w[j] for i in range(len(w)) for j in range(len(w)))


def matrix(rows):
    return DomainMatrix(
        [[QQ(x.numerator, x.denominator) for x in row] for row in rows],
        (len(rows), len(rows[0])),
        QQ,
    )


def least_norm_solution(A, b):
    """x = A'y with AA'y = b, or None if Ax = b has no solution."""
    A = matrix(A)
    echelon, pivots = (A * A.transpose()).hstack(matrix([[x] for x in b])).rref()
    if len(b) in pivots:
        return None
    y = [[QQ(0)] for _ in b]
    for row, column in zip(echelon.to_list(), pivots):
        y[column] = [row[-1]]
    x = (A.transpose() * matrix(y)).to_list()
    return [Fraction(int(v.numerator), int(v.denominator)) for (v,) in x]


def face_minimum(M, held):
    """The least-norm minimiser when the members in `held` are fixed."""
    n = len(M)
    free = [i for i in range(n) if i not in held]
    A = [[1] * n] + [[int(j == i) for j in range(n)] for i in held]
    # At a minimum, all free members have the same gradient.
    A += [[Fraction(M[i][j]) - Fraction(M[free[0]][j]) for j in range(n)] for i in free[1:]]
    return least_norm_solution(A, [1, *held.values(), *[0] * len(free[1:])])


def optimum(M, lower=None, upper=None):
    """The weights of least norm, the least risk, and whether the optimum is unique."""
    n = len(M)
    lower, upper = lower or [None] * n, upper or [None] * n

    def inside(w):
        return all(
            (a is None or a <= x) and (b is None or x <= b) for a, x, b in zip(lower, w, upper)
        )

    found = []
    for choice in product(*({None, a, b} for a, b in zip(lower, upper))):
        w = face_minimum(M, {i: x for i, x in enumerate(choice) if x is not None})
        if w and inside(w):
            found.append((risk(M, w), sum(x * x for x in w), w))
    least, _, weights = min(found)
    return weights, least, not has_flat_edge(M, weights, lower, upper)


def has_flat_edge(M, w, lower, upper):
    """Whether an edge of the cone of feasible directions at w is flat."""
    n = len(M)
    tight = [i for i in range(n) if w[i] in (lower[i], upper[i])]
    for choice in product((False, True), repeat=len(tight)):
        rows = [[Fraction(x) for x in row] for row in M] + [[1] * n]
        rows += [[int(j == i) for j in range(n)] for i, keep in zip(tight, choice) if keep]
        for d, sign in product(matrix(rows).nullspace().to_list(), (1, -1)):
            up = all(sign * d[i] >= 0 for i in tight if w[i] == lower[i])
            if up and all(sign * d[i] <= 0 for i in tight if w[i] == upper[i]):
                return True
    return False


def at_mean(M, means, target, lower, upper):
    """The least risk at a mean, and its weights of least norm. None if it is out of reach."""
    n, found = len(M), []
    for choice in product(*({None, a, b} for a, b in zip(lower, upper))):
        held = {i: x for i, x in enumerate(choice) if x is not None}
        A = [[1] * n, means, *([int(j == i) for j in range(n)] for i in held)]
        level = (matrix(A).nullspace() * matrix(M)).to_list()  # no slope along the face
        w = least_norm_solution(A + level, [1, target, *held.values(), *[0] * len(level)])
        if w and all(
            (a is None or a <= x) and (b is None or x <= b) for a, x, b in zip(lower, w, upper)
        ):
            found.append((risk(M, w), sum(x * x for x in w), w))
    return min(found)[::2] if found else None
