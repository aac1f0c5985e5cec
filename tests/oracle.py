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


# A general program. A limit is (a, low, high), for low <= a'x <= high.


def dot(a, b):
    return sum(Fraction(x) * y for x, y in zip(a, b))


def face_points(P, q, limits):
    """The stationary point of least norm on each face, if it is feasible."""
    n = len(q)
    sides = [[a] if a == b is not None else {None, a, b} for _, a, b in limits]
    for choice in product(*sides):
        held = [(row, x) for (row, _, _), x in zip(limits, choice) if x is not None]
        A, b = [[0] * n, *(row for row, _ in held)], [0, *(x for _, x in held)]
        for d in matrix(A).nullspace().to_list():
            d = [Fraction(int(x.numerator), int(x.denominator)) for x in d]
            A, b = [*A, [dot(d, row) for row in P]], [*b, -dot(d, q)]
        x = least_norm_solution(A, b)
        if x and all(
            (a is None or a <= dot(r, x)) and (b is None or dot(r, x) <= b) for r, a, b in limits
        ):
            yield x


def is_feasible(n, limits):
    return any(True for _ in face_points([[0] * n] * n, [0] * n, limits))


def general(P, q, limits):
    """The status; and at an optimum the value, the point of least norm, and its uniqueness."""
    n = len(q)
    if not is_feasible(n, limits):
        return "infeasible", None, None, None
    flat = [(row, 0, 0) for row in P]
    open_ = [(r, None if a is None else 0, None if b is None else 0) for r, a, b in limits]
    if is_feasible(n, [*flat, *open_, (q, -1, -1)]):
        return "unbounded", None, None, None
    value, _, x = min((risk(P, x) / 2 + dot(q, x), dot(x, x), x) for x in face_points(P, q, limits))
    cone = [(r, 0 if dot(r, x) == a else None, 0 if dot(r, x) == b else None) for r, a, b in limits]
    steps = (([int(i == j) for i in range(n)], s, s) for j in range(n) for s in (1, -1))
    return "optimal", value, x, not any(is_feasible(n, [*flat, *cone, (q, 0, 0), s]) for s in steps)
