import dataclasses
import json
import pickle
import subprocess
import sys
from fractions import Fraction as F

import mpmath
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactweights as ew
from exactweights.verify import verify
from tests.cases import fractions

ROWS = [[0.1, 0.02], [0.02, 0.3]]


@pytest.mark.parametrize(
    "M",
    [
        ROWS,
        np.array(ROWS),
        np.array(ROWS, dtype=np.float32),
        np.array(ROWS).astype(str),
        sympy.Matrix(ROWS),
        mpmath.matrix(ROWS),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).astype({0: "float32"}),
        pd.DataFrame(ROWS).astype("Float32"),
        pl.DataFrame(ROWS).cast(pl.Float32),
        [np.array(row, dtype=np.float32) for row in ROWS],
        (tuple(row) for row in ROWS),
        [[0.1], [0.02, 0.3]],
        pd.DataFrame([[0.1, None], [0.02, 0.3]]),
        pl.DataFrame([[0.1, 0.02], [None, 0.3]]),
        pd.DataFrame(ROWS).iloc[::-1],
        [[0.1, 0.02], [None, 0.3]],
        [[0.1, ""], [0.02, 0.3]],
    ],
    ids=lambda M: type(M).__name__,
)
def test_containers(M):
    matrix = ew.Problem(M).matrix
    assert isinstance(matrix, sympy.ImmutableMatrix)
    assert all(isinstance(x, sympy.Rational) for x in matrix)
    assert fractions(matrix) == fractions("1/10 1/50 1/50 3/10")


def test_a_frame_keeps_large_integers_beside_floats():
    frame = pd.DataFrame({"a": [2**60 + 1, 0], "b": [0.0, 0.5]})
    assert ew.Problem(frame).matrix[0, 0] == 2**60 + 1


def test_binary_floats():
    assert fractions(ew.Problem(ROWS, floats="binary").matrix) == [F(x) for r in ROWS for x in r]


def test_labels_name_members_and_align_values():
    C = pd.DataFrame([[0, 4], [1, 0]], index=["b", "a"], columns=["a", "b"])
    problem = ew.Problem.from_covariance(C, bias=pd.Series({"b": 1, "a": 0}))
    assert problem.names == ("a", "b")
    assert fractions(problem.matrix) == [1, 0, 0, 5]
    assert problem.risk({"b": 1, "a": 0}) == 5
    assert fractions(problem.solve(upper={"a": 0.5}).weights) == fractions("1/2 1/2")
    renamed = ew.Problem.from_covariance(C, pd.Series({"b": 1, "a": 0}), names=["x", "y"])
    assert renamed.matrix == problem.matrix


def test_integer_labels_are_labels_too():
    backwards = pd.Series([10, 20, 30]).iloc[::-1]
    for C in (np.identity(3), pd.DataFrame(np.identity(3))):
        assert list(ew.Problem.from_covariance(C, backwards).bias) == [10, 20, 30]
    shuffled = pd.DataFrame(np.identity(3), [2, 0, 1], [2, 0, 1])
    assert list(ew.Problem.from_covariance(shuffled, pd.Series([10, 20, 30])).bias) == [30, 10, 20]
    named = pd.DataFrame(np.identity(3), columns=list("abc"))
    assert list(ew.Problem.from_covariance(named, pd.Series([10, 20, 30])).bias) == [10, 20, 30]


tables = st.integers(1, 4).flatmap(
    lambda n: st.lists(
        st.lists(st.fractions(-9, 9, max_denominator=6), min_size=n, max_size=n),
        min_size=2,
        max_size=6,
    )
)


@given(tables)
def test_moments_of_data(rows):
    X, count = sympy.Matrix(rows), len(rows)
    mean = X.T * sympy.ones(count, 1) / count
    centred = X - sympy.ones(count, 1) * mean.T
    residuals = ew.Problem.from_residuals(rows)
    assert (residuals.matrix, residuals.bias) == (X.T * X / count, mean)
    assert residuals.covariance == centred.T * centred / count
    assert ew.Problem.from_samples(rows).matrix == centred.T * centred / (count - 1)
    predictions = [[x + i for x in row] for i, row in enumerate(rows)]
    assert ew.Problem.from_predictions(predictions, range(count)).bias == mean
    verify(residuals.solve(nonnegative=True).certificate)


def test_the_split_is_unknown_for_second_moments():
    problem = ew.Problem(ROWS)
    assert (problem.bias, problem.covariance, problem.solve().variance) == (None, None, None)


I2, BAD = [[1, 0], [0, 1]], [[1, 2], [2, 1]]
P = ew.Problem


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: P([[1, 2, 3], [4, 5, 6]]), "square, but it has 2 rows and 3 columns"),
        (lambda: P([[1, "1/2"], ["1/3", 1]]), r"M\[0, 1\] is 1/2 and M\[1, 0\] is 1/3"),
        (lambda: P([[1, 0.5], [0.5000001, 1]]), "must be symmetric"),
        (lambda: P([[1, F(1, 3)], [F(1, 3) + F(1, 10**30), 1]]), "must be symmetric"),
        (lambda: P(BAD), r"v = \(1, -1\) gives v'Mv = -2"),
        (lambda: P([[1, np.nan], [0, 1]]), r"M\[0, 1\] is nan"),
        (lambda: P([[1], ["x", 1]]), r"M\[1, 0\] is 'x'"),
        (lambda: P([[1, 0, 0], [0, 1], [0, 0, 1]]), r"M\[1, 2\] is empty"),
        (lambda: P(np.ma.masked_equal(I2, 0)), r"M\[0, 1\] is masked"),
        (lambda: P([[4, 1], [1]]), r"M\[1, 1\] is empty"),
        (lambda: P(pl.LazyFrame(I2)), "not a matrix"),
        (lambda: P([pd.Series({"a": 1, "b": 0}), pd.Series({"b": 1, "a": 0})]), "different labels"),
        (
            lambda: P(pd.DataFrame(I2, columns=["a", "b"]), ["b", "a"]).solve(upper={"a": 0}),
            "another in names",
        ),
        (lambda: P.from_predictions(pd.DataFrame(I2, ["a", "b"]), {"b": 1, "a": 0}), "row labels"),
        (lambda: P(I2).solve(nonnegative=pd.NA), "true or false"),
        (lambda: P([]), "empty"),
        (lambda: P([1, 2]), "not a row"),
        (lambda: P("1 0; 0 1"), "not a matrix"),
        (lambda: P(np.ones((2, 2, 2))), "not a rational"),
        (lambda: P(I2, names=["a"]), "1 entries, but there are 2"),
        (lambda: P(I2, names="ab"), "give a list"),
        (lambda: P(I2, names=["a", "a"]), "'a' names 2 members"),
        (lambda: P(I2, floats="exact"), "decimal"),
        (lambda: P(I2, ridge=-1), "the ridge is -1"),
        (lambda: P(BAD, ridge=0.5), r"M \+ 1/2 I is not positive"),
        (lambda: P(pd.DataFrame(I2, ["a", "c"], ["a", "b"])), "'b' is not among the rows"),
        (lambda: P.from_covariance(I2, [1]), "bias has 1 entries"),
        (lambda: P.from_covariance([[-1, 0], [0, 1]], [2, 0]), "C is not positive"),
        (lambda: P.from_correlation([[2, 0], [0, 1]], [1, 1]), r"R\[0, 0\] is 2"),
        (lambda: P.from_correlation(I2, [1, -1]), r"sd\[1\] is -1"),
        (lambda: P.from_correlation(BAD, [0, 1]), "R is not positive"),
        (lambda: P.from_correlation(BAD, [0, 1], ridge="auto"), "R is not positive"),
        (lambda: P.from_samples([[1, 2]]), "needs two or more"),
        (lambda: P.from_predictions(I2, [1]), "actual has 1 entries"),
        (lambda: P.from_predictions(pd.DataFrame(I2), pd.Series([1, 2], [1, 0])), "row labels"),
        (lambda: P.from_residuals(np.zeros((1, 6000))), "past the limit"),
        (lambda: P(I2).solve(lower=0.6), "add up to 6/5"),
        (lambda: P(I2).solve(upper=[0.5, 0.25]), "add up to 3/4"),
        (lambda: P(I2).solve(nonnegative=True, upper=[-1, 5]), "'m1' is 0, above"),
        (lambda: P(I2).solve(lower=np.inf), "lower is inf"),
        (lambda: P(I2).solve(upper=[1, np.nan]), r"upper\[1\] is nan"),
        (lambda: P(I2).solve(upper={"m3": 1}), "'m3' is not among"),
        (lambda: P(I2).solve(nonnegative="no"), "true or false"),
        (lambda: P(I2).risk([1, 0, 0]), "3 entries"),
    ],
)
def test_bad_input(attempt, message):
    with pytest.raises(ew.InputError, match=message):
        attempt()


def test_infinite_bounds_are_no_bounds():
    solution = P([[4, 6], [6, 10]]).solve(lower=[-np.inf, -sympy.oo], upper=["inf", mpmath.inf])
    assert fractions(solution.weights) == [2, -1]


def test_results_are_immutable_and_can_be_pickled():
    problem = P(I2)
    solution = problem.solve()
    with pytest.raises(dataclasses.FrozenInstanceError):
        solution.weights = None
    with pytest.raises(AttributeError):
        problem.matrix = None
    solution.certificate["weights"][0] = "7"
    assert solution.certificate["weights"][0] == "1/2"
    assert pickle.loads(pickle.dumps(solution)).certificate == solution.certificate
    assert pickle.loads(pickle.dumps(problem.compare())).as_json() == problem.compare().as_json()


def test_answers_longer_than_python_prints():
    big = 10**5000 + 7
    problem = P([[big, 0], [0, 1]])
    solution = problem.solve()
    assert "~1.00000000000e-5000" in repr(solution)
    assert problem.risk(json.loads(json.dumps(solution.as_json()))["weights"]) == F(big, big + 1)
    verify(json.loads(json.dumps(solution.certificate)))


def test_mathematics_in_notebooks():
    problem = P([[1, 0], [0, 2]], names=["a_1", "$b"])
    assert r"\begin{pmatrix}1 & 0 \\[0.5em] 0 & 2\end{pmatrix}" in problem._repr_latex_()
    assert r"\text{a}\_\text{1} & \frac{2}{3} \approx 0.666667" in problem.solve()._repr_latex_()
    assert r"\$\text{b} & \frac{1}{2}" in problem.compare()._repr_latex_()


def test_global_settings_are_left_alone():
    script = (
        "import sys, mpmath; before = sys.get_int_max_str_digits(), mpmath.mp.prec;"
        "import exactweights as ew; ew.Problem([[mpmath.mpf(2)]]).solve().certificate;"
        "assert before == (sys.get_int_max_str_digits(), mpmath.mp.prec)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
