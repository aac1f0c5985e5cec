from fractions import Fraction as F

import numpy as np
from hypothesis import given

import exactweights as ew
from tests import oracle
from tests.cases import fractions, semidefinite


@given(semidefinite(largest=4))
def test_every_rule_against_the_oracle(C):
    n = len(C)
    bias = [i - 1 for i in range(n)]
    M = [[C[i][j] + bias[i] * bias[j] for j in range(n)] for i in range(n)]
    rules = ew.Problem.from_covariance(C, bias).compare()
    least = oracle.optimum(M)[1]
    for rule in rules.values():
        assert sum(rule.weights) == 1
        assert rule.risk == oracle.risk(M, fractions(rule.weights)) == least + rule.excess
    assert fractions(rules["variance_only"].weights) == oracle.optimum(C)[0]
    assert (
        fractions(rules["inverse_variance"].weights)
        == oracle.optimum(np.diag(np.diag(C)).tolist())[0]
    )
    assert fractions(rules["nonnegative"].weights) == oracle.optimum(M, [0] * n)[0]
    assert rules["best_single"].risk == min(np.diag(M))


def test_ties_zero_variances_and_assumptions_are_named():
    rules = ew.Problem(np.diag([1, 0, 0]), names=["a", "b", "c"]).compare()
    assert fractions(rules["best_single"].weights) == [0, 1, 0]
    assert "tie of b, c" in rules["best_single"].notes[0]
    assert "assumed to be zero" in rules["inverse_variance"].notes[0]
    assert "zero variance share all the weight: b, c" in rules["inverse_variance"].notes[1]
    assert "least norm" in rules["optimal"].notes[0]
    assert not ew.Problem.from_covariance(np.diag([1, 2])).compare().notes


def test_bounds_add_a_rule():
    problem = ew.Problem(np.diag([1, 4]))
    assert "bounded" not in problem.compare(nonnegative=True)
    rules = problem.compare(upper=0.6)
    assert (rules["bounded"].risk, rules["optimal"].risk) == (1, F(4, 5))
