"""Small problems, rich in the ties and singularities that break solvers."""

from fractions import Fraction

from hypothesis import strategies as st


def fractions(values):
    """From "1/2 1/2", or from SymPy or FLINT rationals."""
    if isinstance(values, str):
        return [Fraction(x) for x in values.split()]
    return [Fraction(int(x.numerator), int(x.denominator)) for x in values]


def gram(rows, n):
    return [[sum(row[i] * row[j] for row in rows) for j in range(n)] for i in range(n)]


def hilbert(n):
    return [[Fraction(1, i + j + 1) for j in range(n)] for i in range(n)]


@st.composite
def semidefinite(draw, smallest=1, largest=5):
    n = draw(st.integers(smallest, largest))
    row = st.lists(st.sampled_from([0, 1, -1, 2]), min_size=n, max_size=n)
    return gram(draw(st.lists(row, max_size=n + 1)), n)


@st.composite
def bounded(draw, smallest=1, largest=5):
    """A matrix, and bounds drawn around a feasible point so that they often touch it."""
    M = draw(semidefinite(smallest, largest))
    n = len(M)
    kind = draw(st.sampled_from(["free", "simplex", "box", "box"]))
    if kind != "box":
        return M, [0 if kind == "simplex" else None] * n, [None] * n
    point = [Fraction(draw(st.integers(-1, 2)), 4) for _ in range(n - 1)]
    point.append(1 - sum(point))
    gaps = st.sampled_from([None, 0, Fraction(1, 4), 1])
    lower = [None if (gap := draw(gaps)) is None else x - gap for x in point]
    upper = [None if (gap := draw(gaps)) is None else x + gap for x in point]
    return M, lower, upper
