import pickle
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Matrix, sqrt

import exactweights as ew
from exactweights.exact.formulas import Ring

rho, x, y = sympy.symbols("rho x y")
s1, s2 = sympy.symbols("sigma_1 sigma_2", positive=True)
P = ew.Problem


def test_two_members():
    solution = P.from_correlation([[1, rho], [rho, 1]], [s1, s2]).solve()
    curvature = s1**2 + s2**2 - 2 * rho * s1 * s2
    assert solution.weights[0] == s2 * (s2 - rho * s1) / curvature
    assert solution.risk == s1**2 * s2**2 * (1 - rho) * (1 + rho) / curvature
    assert solution.conditions == ((1 - rho) * (1 + rho) >= 0, sympy.Ne(curvature, 0))
    assert r"\rho" in solution._repr_latex_()


def test_nonnegative_weights_are_piecewise():
    solution = P.from_correlation([[1, rho], [rho, 1]], [1, 2]).solve(nonnegative=True)
    assert isinstance(solution.weights[0], sympy.Piecewise)
    for value, first in ((F(1, 4), F(7, 8)), (F(1, 2), 1), (F(99, 100), 1), (-1, F(2, 3))):
        assert (
            solution.weights.subs(rho, value)[0] == solution.subs({rho: value}).weights[0] == first
        )


def test_surds():
    solution = P.from_correlation([[1, 0.5], [0.5, 1]], [sqrt(2), sqrt(3)]).solve(nonnegative=True)
    assert solution.weights[0] == (24 + sqrt(6)) / 38
    assert solution.conditions == ()
    assert P([[2, sqrt(6)], [sqrt(6), 3]]).solve().risk == 0
    assert list(P([[2, sqrt(6)], [sqrt(6), 3]]).solve(nonnegative=True).weights) == [1, 0]


def test_a_zero_that_sympy_does_not_simplify():
    p, q = sympy.nextprime(10**6), sympy.nextprime(10**7)
    hidden = sympy.Pow(p * p * q, sympy.S.Half, evaluate=False)
    with pytest.raises(ew.InputError, match="several optima"):
        P([[hidden, p * sqrt(q)], [p * sqrt(q), hidden]]).solve()


@given(st.lists(st.integers(-30, 30), min_size=4, max_size=4))
def test_signs_of_surds(coefficients):
    number = Matrix(coefficients).dot([1, sqrt(2), sqrt(F(1, 3)), sqrt(6)])
    ring = Ring([number])
    assert ring.sign(ring.times(*ring.read(number))) == sympy.sign(number.evalf(50))


def test_a_tiny_surd_is_known_to_be_positive():
    tiny = sympy.expand((sqrt(2) - 1) ** 150)
    assert sympy.expand(P([[s1]]).solve().subs([(s1, tiny)]).risk) == tiny


def test_floats_in_formulas_follow_the_float_rule():
    assert P([[0.1 * x]]).solve().risk == x / 10
    assert P([[0.1 * x]], floats="binary").solve().risk == x * F(0.1)


ENTRIES = st.sampled_from(
    [0, 1, 2, 3, x, y, x + 1, x * y, x**2, 1 - y, 1 / (2 + x), sqrt(y), x / 2]
)
VALUES = st.sampled_from([0, 1, -1, F(1, 4), -2, 4])


@given(st.integers(1, 3), st.data(), VALUES, VALUES)
def test_substitution_agrees_with_the_rational_solver(n, data, a, b):
    """The conditions hold exactly when the problem in numbers is sound and has one free optimum."""
    lower = [[data.draw(ENTRIES) + int(i == j) for j in range(i + 1)] for i in range(n)]
    lower[0][0] = 2 + x
    C, bias = Matrix(n, n, lambda i, j: lower[max(i, j)][min(i, j)]), Matrix([y, 1, 0][:n])
    options = [{}, {"nonnegative": True}, {"lower": [F(1, 3), None], "upper": [None, F(1, 2)]}]
    bounds = data.draw(st.sampled_from(options)) if n == 2 else {}
    values = {x: a, y: b}
    try:
        numeric = P.from_covariance(C.subs(values), bias.subs(values))
        expected = numeric.solve(**bounds) if numeric.solve().unique else None
    except ew.InputError:
        expected = None
    try:
        general = P.from_covariance(C, bias).solve(**bounds)
        found = general.subs({x: a}).subs({y: b})
    except ew.InputError:
        assert expected is None
        return
    assert all(condition.subs(values) for condition in general.conditions)
    for name in ("weights", "risk", "variance", "squared_bias"):
        assert (
            getattr(found, name) == getattr(general, name).subs(values) == getattr(expected, name)
        )


def test_five_members_and_three_symbols():
    C = Matrix(5, 5, lambda i, j: s1**2 * rho ** abs(i - j) + (x * i if i == j else 0))
    values = {s1: 2, rho: F(1, 3), x: F(1, 7)}
    assert P(C).solve().subs(values).weights == P(C.subs(values)).solve().weights


@pytest.mark.parametrize(
    "build",
    [
        lambda v: P([[v, 1], [1, 3]], ridge="1/2"),
        lambda v: P.from_covariance((row for row in [[2, 1], [1, 3]]), iter([v, 0])),
        lambda v: P.from_correlation(
            [[1], [0.5, 1]], {"b": v, "a": 1}, [1, v], ["a", "b"], ridge=1
        ),
        lambda v: P.from_correlation([[1], [1.1, 1]], [1, v], ridge=1),
        lambda v: P.from_residuals([[v, 1], [0, 2], [1, -1]]),
        lambda v: P.from_predictions([[3, 1], [0, 2], [1, -1]], [v, 0, 1]),
        lambda v: P.from_samples([[v, 1], [0, 2], [1, -1]]),
    ],
)
def test_every_constructor(build):
    general, numeric = build(x), build(2)
    assert general.matrix.subs(x, 2) == numeric.matrix
    assert general.risk([y, 1 - y]).subs({x: 2, y: 3}) == numeric.risk([3, -2])
    found, expected = general.solve().subs({x: 2}), numeric.solve()
    assert (found.weights, found.variance, found.notes) == (
        expected.weights,
        expected.variance,
        expected.notes,
    )


def generic(n):
    return Matrix(n, n, lambda i, j: sympy.Symbol(f"m{min(i, j)}{max(i, j)}"))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: P([[sympy.exp(x)]]), r"M\[0, 0\] holds exp\(x\); a formula may hold"),
        (lambda: P([[sqrt(1 + x)]]), "a formula may hold"),
        (lambda: P([[sympy.cbrt(2)]]), "a formula may hold"),
        (lambda: P([[sympy.I]]), "a formula may hold"),
        (lambda: P([[sympy.nan]]), "a formula may hold"),
        (lambda: P([[x**10**9]]), "a formula may hold"),
        (lambda: P([[x, "y"], ["y", 1]]), "not a number"),
        (lambda: P([[1 / ((x + 1) ** 2 - x**2 - 2 * x - 1)]]), "divides by"),
        (lambda: P([[1, x], [y, 1]]), "must be symmetric"),
        (lambda: P([[1, sqrt(2)], [sqrt(2), 1]]), "determinant for m1, m2 is -1"),
        (lambda: P([[s1, 0], [0, sympy.Symbol("sigma_1")]]), "one name"),
        (lambda: P([[-s1]]), "not positive semidefinite"),
        (lambda: P.from_correlation([[x]], [1]), "ones on its diagonal"),
        (lambda: P.from_correlation([[1]], [1 - sqrt(2)]), "cannot be negative"),
        (lambda: P([[x]], ridge="auto"), "needs rational entries"),
        (lambda: P(x * sympy.eye(11)), "limited to 10 members"),
        (lambda: P(generic(10)), "put numbers for some"),
        (lambda: P(x * sympy.eye(3)).solve(nonnegative=True), "two members, not 3"),
        (lambda: P(x * sympy.ones(2)).solve(), "several optima"),
        (lambda: P([[x]]).solve(lower=y), "not a rational"),
        (lambda: P([[x]]).compare(), "needs rational entries"),
        (lambda: P([[x]]).solve().subs({x: -1}), "only where x >= 0"),
        (lambda: P([[x]]).solve().subs({"x": 1}), "not a symbol"),
        (lambda: P([[s1**2]]).solve().subs({s1: -1}), "was declared with"),
        (lambda: P([[sqrt(x)]]).solve().subs({x: sqrt(2)}), "makes the root"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(ew.InputError, match=message):
        attempt()


def test_a_symbols_name_stays_text():
    odd = sympy.Symbol(r"\input{x}$")
    for shown in (P([[odd]]), P([[odd]]).solve()):
        assert r"\input" not in shown._repr_latex_()


def test_the_entries_choose_the_type():
    x = sympy.Symbol("x")
    for problem in (
        ew.Problem(iter([iter([x, 0]), iter([0, 1])])),
        ew.Problem.from_covariance([[1, 0], [0, 1]], bias={"m1": x, "m2": 0}),
        ew.Problem.from_predictions([[1, 0], [0, 1]], [x, 2]),
    ):
        assert type(pickle.loads(pickle.dumps(problem))) is ew.SymbolicProblem
        assert isinstance(problem, ew.Problem)
    assert type(ew.Problem(sympy.Matrix([[sympy.Rational(1, 3), 0], [0, 0.5]]))) is ew.Problem
