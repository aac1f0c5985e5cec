import json
from fractions import Fraction as F
from itertools import pairwise

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactweights as ew
from exactweights.verify import InvalidCertificateError, verify
from tests import oracle
from tests.cases import bounded, fractions

MEANS = st.lists(st.sampled_from([0, 1, 2, F(1, 2), -1]), min_size=5, max_size=5)


def numbers(corner):
    return *fractions([corner.mean, corner.risk]), fractions(corner.weights)


@given(bounded(largest=4), MEANS)
def test_against_brute_force(case, means):
    M, lower, upper = case
    means = means[: len(M)]
    frontier = ew.Problem(M).frontier(means, lower=lower, upper=upper)
    corners = list(map(numbers, frontier.corners))

    def truth(mean):
        return oracle.at_mean(M, means, mean, lower, upper)

    assert corners[-1][1] == oracle.optimum(M, lower, upper)[1]
    for mean, risk, weights in corners:
        assert truth(mean) == (risk, weights)
    for (high, more, a), (low, less, b) in pairwise(corners):
        assert high > low
        assert more > less
        mean, between = (high + 2 * low) / 3, [(x + 2 * y) / 3 for x, y in zip(a, b)]
        assert truth(mean)[0] == oracle.risk(M, between) == frontier.risk_at(mean)
    pieces = [(c.slope - 2 * c.curvature * c.mean, c.curvature) for c in frontier.corners[1:]]
    assert all(a != b for a, b in pairwise(pieces))  # each corner is one
    top, _, weights = corners[0]
    if frontier.direction is None:
        assert truth(top + F(1, 10**6)) is None
    else:
        far = [x + 100 * d for x, d in zip(weights, fractions(frontier.direction))]
        assert truth(top + 100)[0] == oracle.risk(M, far) == frontier.risk_at(top + 100)
        assert all(a is None or a <= x for a, x in zip(lower, far))
        assert all(b is None or x <= b for b, x in zip(upper, far))


@given(bounded(largest=4), MEANS, st.sampled_from([0, F(1, 2), 1, F(5, 4)]))
def test_a_target_mean_and_its_certificate(case, means, target):
    M, lower, upper = case
    means = means[: len(M)]
    frontier = ew.Problem(M).frontier(means, lower=lower, upper=upper)
    if (truth := oracle.at_mean(M, means, target, lower, upper)) is None:
        with pytest.raises(ew.InputError, match="that they can reach is"):
            frontier.at(target)
        return
    found = frontier.at(target)
    assert (found.risk, fractions(found.weights)) == truth
    assert verify(found.certificate).endswith("at the stated mean.")
    for key in ("mean", "multiplier"):
        forged = found.certificate
        forged["target"][key] = str(F(forged["target"][key]) + 1)
        if key == "mean" or any(means):
            with pytest.raises(InvalidCertificateError):
                verify(forged)


@pytest.mark.parametrize(
    ("M", "means", "expected"),
    [
        ([[1, 2], [2, 4]], [0.05, 0.1], ["1/10 4 0 1", "1/20 1 1 0"]),
        ([[1, 1], [1, 2]], [0.05, 0.05], ["1/20 1 1 0"]),
        ([[0, 0], [0, 0.04]], [0.01, 0.08], ["2/25 1/25 0 1", "1/100 0 1 0"]),
        (np.eye(4), [3, 1, 1, 1], ["3 1 1 0 0 0", "3/2 1/4 1/4 1/4 1/4 1/4"]),
        (np.eye(3), [3, 3, 0], ["3 1/2 1/2 1/2 0", "2 1/3 1/3 1/3 1/3"]),
    ],
)
def test_where_the_critical_line_method_fails(M, means, expected):
    corners = ew.Problem(M).frontier(means, nonnegative=True).corners
    assert [fractions([c.mean, c.risk, *c.weights]) for c in corners] == list(
        map(fractions, expected)
    )


def test_the_closed_form():
    M, m, one = (
        sympy.Matrix([[4, 1, 0], [1, 3, -1], [0, -1, 2]]),
        sympy.Matrix([1, 5, 2]),
        sympy.ones(3, 1),
    )
    a, b, c = (x.dot(M.inv() * y) for x, y in ((one, one), (one, m), (m, m)))
    [corner] = ew.Problem(M).frontier(m).corners
    assert (corner.mean, corner.risk, corner.slope) == (b / a, 1 / a, 0)
    assert corner.curvature == a / (a * c - b**2)


def test_many_members_agree_with_single_solves():
    source = np.random.default_rng(0)
    for rows in (60, 9):
        problem = ew.Problem.from_samples(source.integers(-9, 10, (rows, 20)))
        frontier = problem.frontier(source.integers(0, 8, 20), nonnegative=True, upper=0.25)
        for high, low in pairwise(frontier.corners):
            assert frontier.risk_at(mean := (high.mean + low.mean) / 2) == frontier.at(mean).risk


@pytest.mark.parametrize(
    "means",
    [
        "name,mean\nB,2\na,1",
        "a,b\n1,2",
        "1\n2",
        "1;2",
        "mean\n100%\n200%",
        "Title\n\nb;2,0\na;1,0",
        "n,sd,Mean\nb,7,2\na,9,1",
        "mean,name\n2,b\n1,a",
        ",name,x\n0,b,2\n1,a,1",
        "sd,mean\n1.5,1\n3,2",
        "stat,b,a\nmean,2,1\nsd,5,5",
        ",0\n0,1\n1,2",
        "mean\n1,0\n2,00",
        '"mean" "sd"\n"1" 1 3\n"2" 2 4',
        ",0\na,1\nb,2",
        "# b,a\n2,1",
        "0\n1\n2",
        "[1] 1 2",
        "id,name,x\n7,b,2\n8,a,1\n9,c,5",
    ],
)
def test_means_as_people_save_them(run, means):
    files = {"m.csv": "a,b\n1,0\n0,4", "means.csv": means}
    found = json.loads(
        run("frontier m.csv --means means.csv --nonnegative --format json", files).stdout
    )
    assert [(c["mean"], c["risk"]) for c in found["corners"]] == [("2", "4"), ("6/5", "4/5")]


@pytest.mark.parametrize(
    "means",
    [
        *("mean,name\n2,zz\n1,yy", "x,y\n1,2\n3,4", "a,1\nb,", "1\n2\n3", ""),
        *("mean,sd\n1,3\nNA,4", "mean,sd\n1,3\n,4", "mean,sd\n,3\n,4", "x,sd\n1,3\nNA,4"),
        *("n,mu,sd\na,NA,1\nb,NA,2", "n,mu,Mean abs dev\na,5,1\nb,6,2"),
        *("name,mean\nb,2\nNA,1", "b,7203\n2,1", "name,mean,sd\na,high,1\nb,low,2"),
    ],
)
def test_means_that_are_unclear(run, means):
    result = run("frontier m.csv --means x.csv", {"m.csv": "a,b\n1,0\n0,4", "x.csv": means})
    assert result.exit_code == 2


def test_the_certificate_is_tied_to_its_target(run):
    options = "--means 2/2,200% --target 1.5"
    assert (
        run(f"frontier m.csv {options} --certificate c.json", {"m.csv": "1,0\n0,4"}).exit_code == 0
    )
    assert run(f"verify c.json --problem m.csv {options}").exit_code == 0
    for other in ("", "--means 1,2 --target 1.4", "--means 2,1 --target 1.5"):
        assert "another problem" in run(f"verify c.json --problem m.csv {other}").stdout
    assert run("verify c.json --problem m.csv --means '' --target 5").exit_code == 2
    assert "add --target" in run("frontier m.csv --means 1,2 --certificate c.json").stderr
    assert "3 entries" in run("frontier m.csv --means 1,2,3").stderr
