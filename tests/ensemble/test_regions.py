"""Constraints, the tangency portfolio, a free sum and an intercept."""

import json
from fractions import Fraction as F
from itertools import pairwise

import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import exactweights as ew
from exactweights.ensemble import constraints
from exactweights.verify import verify
from tests import oracle

NAMES = ["tree", "linear", "k-nn 5"]
THREE = ew.Problem(np.diag([1, 1, 2]), NAMES)
small = st.integers(-2, 2)


def fractions(values):
    return [F(str(x)) for x in (values.split() if isinstance(values, str) else values)]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("tree + linear <= 0.6", [("1 1 0", None, "3/5")]),
        ("2*Tree - linear/4 ≥ 5 %", [("2 -1/4 0", "1/20", None)]),
        ("k-nn 5 = 2tree + 1e-1", [("-2 0 1", "1/10", "1/10")]),
        ("0.1 <= -(tree - `k-nn 5`) <= 1/3", [("-1 0 1", "1/10", None), ("-1 0 1", None, "1/3")]),
        ("mean >= 2", [("1 2 3", "2", None)]),
    ],
)
def test_a_constraint_as_it_is_typed(text, rows):
    found = constraints.read(text, NAMES, [constraints.ONE * k for k in (1, 2, 3)])
    spelled = [(" ".join(str(x.terms.get(j, 0)) for j in range(3)), *x[2:]) for x in found]
    assert [(a, *(None if x is None else str(x) for x in b)) for a, *b in spelled] == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tre <= 1", "did you mean tree?"),
        ("tree * linear <= 1", "not linear"),
        ("1/tree <= 1", "not linear"),
        ("tree < 1", "write <="),
        ("tree <= 0,6", "decimal point"),
        ("tree <= 1 000", "a sign is missing"),
        ("tree + <= 1", "is missing"),
        ("tree", "two sums"),
        ("1 <= 2", "names no member"),
        ("tree <= 1\n-linear >= -1", "several lines"),
        ("(" * 999, "is missing"),
        ("mean >= 1", "means are not known"),
    ],
)
def test_a_bad_constraint(text, message):
    with pytest.raises(ew.InputError, match=message):
        THREE.solve(constraints=[text])


def test_a_member_whose_name_is_a_number():
    problem = ew.Problem(np.identity(2), ["7203", "1"])
    assert problem.solve(constraints="`7203` >= 1").weights[0] == 1
    with pytest.raises(ew.InputError, match="write `7203` for the member"):
        problem.solve(constraints="7203 >= 0.6")


def test_each_constraint_has_its_multiplier():
    """With t for the limit, the risk is t^2/2 + 2(1 - t)^2, whose slope at 0.6 is -1."""
    found = THREE.solve(constraints=["tree + linear <= 0.6", "tree >= 0"])
    assert fractions(found.weights) == fractions("3/10 3/10 2/5")
    assert found.constraint_multipliers == {"tree + linear <= 0.6": -1, "tree >= 0": 0}


def test_a_contradiction_is_named_without_what_has_no_part_in_it():
    texts = ["tree >= 0.7", "tree - linear <= 5", "linear >= 0.5"]
    with pytest.raises(ew.InputError) as error:
        THREE.solve(constraints=texts, nonnegative=True)
    assert str(error.value).startswith(
        "no weights meet all of these: the sum of one; 'tree >= 0.7'; 'linear >= 0.5'; the lower "
        "bound of k-nn 5."
    )


@st.composite
def constrained(draw):
    row = st.lists(small, min_size=3, max_size=3)
    X = np.array(draw(st.lists(row, min_size=1, max_size=4)))
    rows = draw(st.lists(st.tuples(row, st.sampled_from(["<=", ">=", "="]), small), max_size=2))
    texts = [f"{a} m1 + {b} m2 + {c} m3 {sign} {x}" for (a, b, c), sign, x in rows]
    limits = [(r, None if sign == "<=" else x, None if sign == ">=" else x) for r, sign, x in rows]
    lower = draw(st.sampled_from([None, 0, -1]))
    limits += [([1, 1, 1], 1, 1), *((r, lower, None) for r in np.identity(3, int).tolist())]
    return X.T @ X, {"constraints": texts, "lower": lower}, limits, draw(row)


@settings(max_examples=60)
@given(constrained())
def test_the_optimum_and_its_frontier_agree_with_the_oracle(case):
    M, options, limits, means = case
    P, zero = (2 * M).tolist(), [0, 0, 0]
    status, *expected = oracle.general(P, zero, limits)
    if status == "infeasible":
        with pytest.raises(ew.InputError, match="no weights meet"):
            ew.Problem(M).solve(**options)
        return
    found = ew.Problem(M).solve(**options)
    assert [found.risk, fractions(found.weights), found.unique] == expected
    verify(found.certificate)
    frontier = ew.Problem(M).frontier(means, **options)
    ends = fractions(x.mean for x in frontier.corners)
    for mean in [ends[0] + 1, *((a + b) / 2 for a, b in pairwise(ends))]:
        at_mean = [*limits, (means, mean, mean)]
        values = [oracle.risk(M.tolist(), x) for x in oracle.face_points(P, zero, at_mean)]
        assert bool(values) == (mean < ends[0] or frontier.direction is not None)
        assert not values or frontier.risk_at(mean) == min(values)


@settings(max_examples=60)
@given(constrained(), small)
def test_the_tangency_portfolio_is_a_maximum(case, rate):
    """By Cauchy-Schwarz it is one if it minimises w'Mw/2 - k means'w, for k = risk / excess."""
    M, options, limits, means = case
    try:
        found = ew.Problem(M).frontier(means, **options).tangency(rate)
    except ew.InputError:
        assume(False)
    w, excess = fractions(found.weights), [x - rate for x in means]
    risk, gain = oracle.risk(M.tolist(), w), oracle.dot(excess, w)
    values = oracle.general(M.tolist(), [-risk / gain * x for x in excess], limits)
    assert (values[1], found.sharpe_squared) == (-risk / 2, gain**2 / risk)
    assert gain > 0
    verify(found.certificate)


@pytest.mark.parametrize(
    ("M", "means", "rate", "nonnegative", "weights"),
    [
        ([[10, -10, 1], [-10, 15, 4], [1, 4, 15]], [8, 1, 6], 0, True, "13/22 9/22 0"),
        ([[0.09, 0.0045], [0.0045, 0.0225]], [0.2, 0.12], 0.08, False, "14/31 17/31"),
        ([[2, 1, 0], [1, 2, 1], [0, 1, 2]], [0.4, 0.8, 0.8], 0.2, False, "0 1/2 1/2"),
    ],
)
def test_published_tangency_portfolios(M, means, rate, nonnegative, weights):
    found = ew.Problem(M).frontier(means, nonnegative=nonnegative).tangency(rate)
    assert (fractions(found.weights), found.unique) == (fractions(weights), True)


def test_two_members_enter_the_frontier_at_once():
    frontier = ew.Problem([[3, 1, 0], [1, 3, 0], [0, 0, 8]]).frontier([6, 4, 3], nonnegative=True)
    assert fractions(frontier.corners[-1].weights) == fractions("2/5 2/5 1/5")


@pytest.mark.parametrize(
    ("M", "rate", "nonnegative", "message"),
    [
        ([[1, 0], [0, 1]], 1.5, False, "keeps rising"),
        ([[1, 0], [0, 1]], 2, True, "no weights have a mean above"),
        ([[1, -1], [-1, 1]], 0, False, "no risk earns more"),
    ],
)
def test_where_there_is_no_tangency(M, rate, nonnegative, message):
    with pytest.raises(ew.InputError, match=message):
        ew.Problem(M).frontier([1, 2], nonnegative=nonnegative).tangency(rate)


def test_a_tangency_whose_scaled_optimum_of_least_norm_has_no_sum():
    """Any share of the first member has the ratio 1. So has the spread (1, -1), which is none."""
    found = ew.Problem([[1, 0], [0, 0]]).frontier([2, 1], upper=[None, 0]).tangency(1)
    assert (found.sharpe_squared, found.unique, sum(found.weights)) == (1, False, 1)
    verify(found.certificate)


def test_a_mean_of_at_least_a_target():
    frontier = ew.Problem([[1, 0], [0, 4]]).frontier([1, 2])
    assert [frontier.at_least(x).risk for x in (0, 2)] == [F(4, 5), 4]


ROWS = np.random.default_rng(3).integers(-9, 10, (12, 4))
TABLE = "a,b,c,y\n" + "\n".join(",".join(map(str, row)) for row in ROWS)


@pytest.mark.parametrize(("free_sum", "intercept"), [(True, True), (True, False), (False, True)])
def test_stacking_is_the_regression_that_sympy_finds(run, free_sum, intercept):
    def fitted(rows):
        P, y = sympy.Matrix(rows[:, :3]), sympy.Matrix(rows[:, 3])
        X = P if free_sum else P[:, :2] - P[:, 2] * sympy.ones(1, 2)
        X = X.row_join(sympy.ones(len(y), 1)) if intercept else X
        beta = list(X.solve_least_squares(y if free_sum else y - P[:, 2]))
        w = beta[:3] if free_sum else [*beta[:2], 1 - sum(beta[:2])]
        return sympy.Matrix(ROWS[:, :3]) * sympy.Matrix(w) + sympy.ones(12, 1) * beta[-1] * int(
            intercept
        )

    flags = "t.csv --actual y" + " --free-sum" * free_sum + " --intercept" * intercept
    solved = run(f"solve {flags} --format json --certificate c.json", {"t.csv": TABLE}).stdout
    assert run(f"verify c.json --problem {flags}").exit_code == 0
    assert run("verify c.json --problem t.csv --actual y").exit_code == 1
    for name in ("w.json", "c.json"):
        lines = run(f"predict {name} t.csv --exact", {"w.json": solved}).stdout.split()[1:]
        assert [x.split(",")[-1] for x in lines] == [*map(str, fitted(ROWS))]
    errors = fitted(ROWS) - sympy.Matrix(ROWS[:, 3])
    assert json.loads(solved)["risk"] == str(errors.dot(errors) / 12)
    assert json.loads(solved)["squared_bias"] == str((sum(errors) / 12) ** 2)
    *_, rule = json.loads(run(f"compare {flags} --train-rows 8 --format json").stdout)[
        "rules"
    ].values()
    fresh = (fitted(ROWS[:8]) - sympy.Matrix(ROWS[:, 3]))[8:, 0]
    assert rule["test_risk"] == str(fresh.dot(fresh) / 4)
    assert run(f"compare {flags} --folds 3").exit_code == run(f"members {flags}").exit_code == 0


def test_the_least_norm_leaves_the_intercept_out():
    found = ew.Problem.from_predictions([[5], [5]], [9, 11]).solve(free_sum=True, intercept=True)
    assert (list(found.weights), found.intercept, list(found.predict([[1]]))) == ([0], 10, [10])
    assert "in its first 1 variables" in verify(found.certificate)


def test_a_free_sum_needs_something_to_set_the_scale():
    problem = ew.Problem([[1, 0], [0, 2]], ["X", "Y"])
    assert (
        fractions(problem.solve(free_sum=True, constraints="X + 2Y = 1").weights) == [F(1, 3)] * 2
    )
    with pytest.raises(ew.InputError, match="sets the scale"):
        problem.solve(free_sum=True)


def test_fragile_members_are_still_named():
    a, b, y = np.random.default_rng(0).normal(size=(3, 30))
    problem = ew.Problem.from_predictions(np.array([a, b, 0.3 * a + 0.7 * b]).T, y)
    assert problem.solve(free_sum=True, intercept=True).undetermined == ("m1", "m2", "m3")
    assert (
        not ew.Problem.from_predictions(np.array([a, b]).T, y).solve(constraints="m1 <= 9").fragile
    )


FILE = "covariance = [[0.04, 0.01], [0.01, 0.0625]]\nmeans = ['10%', '15%']\n"


@pytest.mark.parametrize(
    ("keys", "command", "options", "weights"),
    [
        ("target = '12%'", "solve", "", "3/5 2/5"),
        ("target = '12%'", "frontier", "", "3/5 2/5"),
        ("constraints = ['mean >= 0.14']", "solve", "", "1/5 4/5"),
        ("", "frontier", "--at-least 0.14", "1/5 4/5"),
        ("riskless = 0", "frontier", "", "19/39 20/39"),
        ("target = 1", "frontier", "--tangency 0 --constraint 'm1 >= m2'", "1/2 1/2"),
    ],
)
def test_problem_files(run, keys, command, options, weights):
    line = f"{command} p.toml {options} --format json --certificate c.json"
    assert json.loads(run(line, {"p.toml": FILE + keys}).stdout)["weights"] == weights.split()
    assert run(f"verify c.json --problem p.toml {options}").exit_code == 0
    assert run("verify c.json --problem p.toml --constraint 'm1 <= 2'").exit_code == 1


@pytest.mark.parametrize("command", ["key", "explore", "solve --cross-check 20"])
def test_a_job_that_takes_only_bounds_does_not_drop_a_constraint(run, command):
    result = run(f"{command} p.toml", {"p.toml": FILE + "constraints = 'm1 <= m2'"})
    assert (result.exit_code, "no constraints" in result.stderr) == (2, True)


def test_the_picture_has_the_lower_branch_and_the_capital_market_line():
    frontier = ew.Problem([[1, 0], [0, 4]]).frontier([1, 2], constraints="m1 <= 1")
    lines = {
        x.get_label(): x.get_xydata() for x in ew.plot(frontier.tangency(0)).figure.axes[0].lines
    }
    assert lines["not efficient"][:, 1].min() == 1
    (x0, y0), (x1, y1) = lines["capital market line, from 0"]
    assert (x0, y0, y1 / x1) == pytest.approx((0, 0, 2**0.5))
