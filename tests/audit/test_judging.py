"""The cases, the measures and the verdicts, without a worker process."""

import hashlib
import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactweights import InputError, audit, testing
from exactweights.audit.answer import Answer
from exactweights.audit.judge import judge
from exactweights.audit.terms import Terms
from exactweights.audit.truth import Truth
from tests import oracle
from tests.audit import careful

TWINS = [[1, 1, 0], [1, 1, 0], [0, 0, 2]]


@cache
def truths(**bounds):
    return [Truth.of(case, Terms.of(**bounds)) for case in audit.cases(**bounds)]


def verdicts(solver, **bounds):
    for truth in truths(**bounds):
        yield judge(truth, Answer.of(solver(truth.case.matrix), truth.case.size)).verdict


def judged(M, w, **terms):
    return judge(Truth.of(audit.Case.of("M", M), Terms.of(**terms)), Answer.of(w, len(M)))


def family(name, **bounds):
    return [truth for truth in truths(**bounds) if truth.case.family == name]


def test_a_name_always_means_the_same_matrix():
    digest = hashlib.sha256()
    for case in audit.cases():
        digest.update(case.name.encode() + case.matrix.astype("<f8").tobytes())
    assert len({case.name for case in audit.cases()}) == len(audit.cases()) >= 300
    assert digest.hexdigest()[:16] == "3749aca251b840fc"


def test_families_have_their_traits():
    assert {1, 100} <= {truth.case.size for truth in family("size")}
    for truth in family("singular"):
        assert not truth.moments.definite
        assert truth.optimum.other is None
    assert all(truth.optimum.other for truth in family("duplicates"))
    for name in ("near-duplicates", "negative-weights", "conditioning", "mixed-units"):
        assert all(truth.moments.definite for truth in family(name))
        assert max(truth.condition for truth in family(name)) > 1e9
    assert min(min(truth.optimum.point) for truth in family("negative-weights")) < -10_000
    assert 0 < min(abs(truth.optimum.point[0]) for truth in family("tiny-weights")) * 10**11 < 1
    for truth in family("boundary", nonnegative=True):
        at_zero = [
            p for w, p in zip(truth.optimum.point, truth.optimum.bound_multipliers) if w == 0
        ]
        assert at_zero
        assert "touching" not in truth.case.name or not any(at_zero)
        assert "pressed" not in truth.case.name or all(at_zero)


@pytest.mark.parametrize("bounds", [{}, {"nonnegative": True}, {"lower": -0.1, "upper": 0.7}])
def test_exact_and_stable_answers_pass_and_every_case_can_fail(bounds):
    low = 0 if "nonnegative" in bounds else bounds.get("lower", -np.inf)
    high = bounds.get("upper", np.inf)
    assert set(verdicts(lambda M: careful.solve(M, low, high), **bounds)) == {"correct"}
    for truth in truths(**bounds):
        rounded = [int(x.p) / int(x.q) for x in truth.optimum.point]
        assert judge(truth, Answer(tuple(rounded))).verdict == "correct"
        assert truth.tolerances(truth.length).distance < truth.length / 500


def test_another_stable_method_passes():
    assert set(verdicts(careful.by_least_squares)) == {"correct"}


@pytest.mark.parametrize("fault", careful.FAULTS)
def test_planted_faults_are_caught(fault):
    assert any(verdict in ("inaccurate", "wrong") for verdict in verdicts(careful.FAULTS[fault]))


@given(st.data(), testing.problems(max_size=4, max_exponent=3))
def test_a_backward_error_of_a_few_roundings_is_excused(data, problem):
    """The oracle solves a definite problem nearby. Its answer is what a stable solver may give."""
    M, lower, upper = problem
    M = M + np.diag(2.0 ** -data.draw(st.integers(0, 30)) * np.ones(len(M)))
    noise = np.array(data.draw(st.permutations(range(M.size)))).reshape(M.shape) / M.size - 0.5
    error = (noise + noise.T) * M.max() * 4 * careful.EPS
    nearby = [[Fraction(a) + Fraction(b) for a, b in zip(*rows)] for rows in zip(M, error)]
    sides = ([Fraction(x) if math.isfinite(x) else None for x in side] for side in (lower, upper))
    testing.assert_optimal(M, oracle.optimum(nearby, *sides)[0], lower=lower, upper=upper)


@pytest.mark.parametrize(
    ("w", "verdict", "said"),
    [
        ([0.8, 0.2], "correct", ""),
        ([[0.8], [0.2]], "correct", ""),
        ([Fraction(4, 5), Fraction(1, 5)], "correct", ""),
        ([0.8 + 1e-9, 0.2 - 1e-9], "inaccurate", "1.4e-09 from the optimum"),
        ([0.5, 0.5], "wrong", "~1.56 times the least"),
        ([0.81, 0.19], "wrong", "0.063% above"),
        ([0.25, 0.25], "wrong", "sum to 0.5"),
        ([1.7e308, 1.7e308], "wrong", "sum to"),
        ([0.8, math.nan], "failed", "returned nan"),
        ([math.inf, 0], "failed", "returned inf"),
        ([1, 0, 0], "failed", "shape (3,)"),
        ([0.8 + 0j, 0.2], "failed", "not an array of real numbers"),
        (["0.8", "0.2"], "failed", "not an array of real numbers"),
        ([[1], [0, 1]], "failed", "not an array of real numbers"),
        (None, "failed", "returned None"),
    ],
)
def test_verdicts(w, verdict, said):
    result = judged([[1, 0], [0, 4]], w)
    assert result.verdict == verdict
    assert said in result.message
    assert result.message in result.explain().replace("\n", " ")


def test_measures_by_hand():
    found = judged([[1, 0], [0, 4]], [0.5, 0.25], lower=0.375).as_json()
    # The optimum is (5/8, 3/8), with risk 61/64. The curvature is 5/2 and the norm 4.
    assert found["infeasibility"] == 0.25
    assert found["excess_risk"] == 0.5 - 61 / 64
    assert found["distance"] == pytest.approx(math.sqrt(2) / 8)
    assert judged([[1, 0], [0, 4]], [0.8, 0.2]).as_json()["condition"] == 1.6
    assert judged([[1, 0], [0, 4]], [0.8 + 1e-5, 0.2 - 1e-5]).digits == 4.8


def test_two_members_can_be_ill_conditioned():
    assert judged([[1, 1], [1, 1 + 2**-30]], [1, 0]).as_json()["condition"] == 4.3e9


def test_a_bound_that_rounding_could_lift_does_not_hide_the_conditioning():
    M = [[1, 1 + 2**-50], [1 + 2**-50, 1 + 2**-40]]
    assert judged(M, [1 - 2**-12, 2**-12], nonnegative=True).verdict == "correct"


@pytest.mark.parametrize("t", [0, 1 / 3, 0.5, -7.3, 1000.1])
def test_any_optimum_passes(t):
    assert judged(TWINS, [t, 2 / 3 - t, 1 / 3]).verdict == "correct"


def test_the_distance_is_to_the_whole_set_within_the_bounds():
    assert judged(TWINS, [1, 0, 0]).as_json()["distance"] == pytest.approx(math.sqrt(1 / 6))
    outside = judged(TWINS, [1, -1 / 3, 1 / 3], nonnegative=True)
    assert outside.as_json()["distance"] == pytest.approx(math.sqrt(2) / 3)
    assert "m2 is -0.333333333, past its bound of 0" in outside.message


def test_huge_weights_on_twins_excuse_nothing():
    for terms in ({}, {"rtol": 1e-3}):
        assert judged(TWINS, [1e16, -1e16, 1], **terms).verdict == "wrong"
        assert judged(TWINS, [1e4, -1e4, 1], **terms).verdict == "wrong"


def test_a_flat_direction_that_a_bound_blocks_does_not_hide_the_conditioning():
    M, e = np.outer([0, 1, 4096], [0, 1, 4096]), 2.0**-28  # optimal for M + diag(e, 0, 0)
    assert judged(M, [1 / (1 + e), e / (1 + e), 0], nonnegative=True).verdict == "correct"
    assert judged(M, [1 - e, 0, e], nonnegative=True).verdict == "inaccurate"
    assert judged(M, [1 - 2**-16, 2**-16, 0], nonnegative=True).verdict == "inaccurate"


def test_no_conditioning_excuses_every_digit():
    assert judged(np.diag([1, 2, 1e16]), [5, -4, 0]).verdict == "inaccurate"
    assert judged(np.diag([1, 2, 1e16]), [2 / 3, 1 / 3, 0]).verdict == "correct"


def test_rtol_is_a_looser_promise():
    near = [0.8 + 1e-5, 0.2]
    assert judged([[1, 0], [0, 4]], near).verdict == "wrong"
    assert judged([[1, 0], [0, 4]], near, rtol=1e-4).verdict == "correct"
    assert judged([[1, 0], [0, 4]], [0.5, 0.5], rtol=1e-4).verdict == "wrong"


@pytest.mark.parametrize(
    ("M", "w", "terms", "named"),
    [
        ([[1, -2], [-2, 4]], [-1, 2], {}, "used the pseudo-inverse"),
        ([[4, 6], [6, 10]], [2, -1], {"nonnegative": True}, "ignored the bounds"),
        ([[1, 0], [0, 4]], [0.5, 0.5], {}, "took equal weights"),
    ],
)
def test_assert_optimal_explains(M, w, terms, named):
    with pytest.raises(
        AssertionError, match=f"(?s)^the verdict is wrong.*returned +optimum.*{named}"
    ):
        testing.assert_optimal(M, w, **terms)


def test_a_flag_is_true_or_false():
    with pytest.raises(InputError, match="use true or false"):
        audit.cases(nonnegative="false")


def test_a_matrix_that_rounding_spoils_is_refused():
    with pytest.raises(InputError, match="indefinite"):
        audit.Case.of("M", [["1/100", "7/100"], ["7/100", "49/100"]])


@testing.each_case(only="textbook")
def test_each_case(M):
    testing.assert_optimal(M, careful.solve(M))


@given(testing.matrices(2, 5, definite=True))
def test_definite_matrices(M):
    assert np.linalg.eigvalsh(M)[0] > 0
    testing.assert_optimal(M, careful.solve(M))
