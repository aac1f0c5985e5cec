"""Certificates made without the solver. Each false one passes every check but the one named."""

import json
from fractions import Fraction as F

import numpy as np
import pytest

from exactweights.verify import InvalidCertificateError, main, verify

IDENTITY, FLAT = [[1, 0], [0, 1]], [[0, 0], [0, 0]]
HALVES = ["1/2", "1/2"]


def texts(value):
    if isinstance(value, list):
        return list(map(texts, value))
    return None if value is None else str(value)


def evidence(n, **changes):
    """Enough for a matrix that is diagonally dominant as it stands."""
    return {"basis": [["1"]] * n, "scale": "1", "factor": [[]] * n} | changes


def certificate(M, weights, lower=None, upper=None, target=None, **changes):
    """State that the weights are the only optimum, with the risk and multipliers that fit them.

    The first member's bound multiplier is zero.
    """
    n, w = len(M), np.array([F(x) for x in weights])
    gradient = 2 * np.array(M) @ w
    if target:
        gradient -= [F(target["multiplier"]) * F(a) for a in target["means"]]
        changes |= {"version": 2, "target": target}
    return {
        "version": 1,
        "names": None,
        "matrix": texts(M),
        "ridge": "0",
        "lower": texts(lower or [None] * n),
        "upper": texts(upper or [None] * n),
        "weights": texts(weights),
        "risk": str(w @ M @ w),
        "unique": True,
        "multiplier": str(gradient[0]),
        "bound_multipliers": texts(list(gradient - gradient[0])),
        "semidefinite": evidence(n),
        "ties": None,
    } | changes


def aim(means, mean, multiplier=0, penalty=0):
    numbers = {"means": means, "mean": mean, "multiplier": multiplier, "penalty": penalty}
    return {key: texts(value) for key, value in numbers.items()}


def no_ties(definite, separator=(0, 0), penalty=1):
    return {"penalty": str(penalty), "separator": texts(list(separator)), "definite": definite}


def tied_with(second):
    ties = {"penalty": "1", "separator": ["1/2", "0"], "second_optimum": texts(second)}
    return {"unique": False, "ties": ties}


def refused(forged, message):
    with pytest.raises(InvalidCertificateError, match=message):
        verify(forged)


ONLY = certificate(IDENTITY, HALVES)
SEVERAL = certificate(FLAT, HALVES, **tied_with([1, 0]))
AT_A_MEAN = certificate(IDENTITY, [1, 0], target=aim([1, 0], 1, multiplier=2))


@pytest.mark.parametrize(
    ("true", "sentence"),
    [
        (ONLY, "the only optimum, with no bounds"),
        (SEVERAL, "the optimum of least norm, among several, with no bounds"),
        (ONLY | {"lower": ["0", None]}, "the only optimum, with the stated bounds"),
        (ONLY | {"upper": [None, "1"]}, "the only optimum, with the stated bounds"),
        (
            ONLY | {"matrix": texts(FLAT), "ridge": "1"},
            "the only optimum, with no bounds and the stated ridge",
        ),
        (AT_A_MEAN, "the only optimum, with no bounds, at the stated mean"),
    ],
)
def test_the_sentence_says_just_what_is_proved(true, sentence):
    assert verify(true) == f"The weights are {sentence}."


@pytest.mark.parametrize(
    "true",
    [
        # Held at an upper bound.
        certificate(IDENTITY, [1, 0], upper=[None, 0]),
        # A basis may have a negative diagonal.
        ONLY | {"semidefinite": evidence(2, basis=[["-1"], ["1"]])},
        # One margin of zero is enough to call for `ties`, wherever it is.
        certificate(
            [[0, 0], [0, 1]], [1, 0], ties=no_ties(evidence(2, basis=[["1"], ["-1", "1"]]))
        ),
        certificate(
            [[1, 0], [0, 0]], [0, 1], ties=no_ties(evidence(2, basis=[["1"], ["-1", "2"]]))
        ),
        # No risk at all, but only one feasible point: by equal bounds, upper bounds, or the mean.
        certificate(FLAT, [1, 0], [None, 0], [None, 0], ties=no_ties(evidence(1))),
        certificate(FLAT, [1, 0], upper=[1, 0], ties=no_ties(evidence(0), separator=[-1, 0])),
        certificate(
            FLAT,
            HALVES,
            target=aim([1, -1], 0, penalty=4),
            ties=no_ties(evidence(2, factor=[["2"], ["0", "2"]]), penalty=4),
        ),
        # More digits than `int` reads by default.
        ONLY | {"upper": ["1" * 5000, None]},
    ],
)
def test_true_certificates_are_accepted(true):
    assert "the only optimum" in verify(true)


@pytest.mark.parametrize(("i", "j"), [(1, 0), (2, 0), (2, 1)])
@pytest.mark.parametrize("entry", [F(1, 2), F(-1, 2)])
def test_an_entry_below_the_diagonal_must_match_its_mirror(i, j, entry):
    """The evidence reads only the upper triangle, and 2Mw is the gradient only if M = M'."""
    M, w = [[1, 0, 0], [0, 1, 0], [0, 0, 1]], [1, 1, 1]
    M[i][j], w[i] = entry, 1 - entry
    refused(certificate(M, [x / sum(w) for x in w]), "not symmetric")


@pytest.mark.parametrize(
    ("M", "weights"),
    [
        ([[2, 3], [3, 3]], [0, 1]),
        ([[3, 3], [3, 2]], [1, 0]),
        ([[1, 3], [3, 7]], [2, -1]),
        ([[7, 3], [3, 1]], [-1, 2]),
        ([[1, -2], [-2, 3]], ["5/8", "3/8"]),
        ([[3, -2], [-2, 1]], ["3/8", "5/8"]),
    ],
)
def test_every_row_must_be_dominant(M, weights):
    """Each matrix is indefinite, and one of its rows is dominant all the same."""
    refused(certificate(M, weights), "not diagonally dominant")


def test_a_negative_scale_does_not_turn_a_maximum_into_a_minimum():
    forged = certificate([[-1, 0], [0, -1]], HALVES, semidefinite=evidence(2, scale="-1"))
    refused(forged, "scale is not positive")


def test_the_scale_may_be_a_fraction():
    too_small = evidence(2, scale="3/4", factor=[["1"], []])
    refused(ONLY | {"semidefinite": too_small}, "not diagonally dominant")


@pytest.mark.parametrize("multiplier", ["0", "2"])
def test_the_multipliers_must_add_up_to_the_gradient(multiplier):
    forged = certificate(IDENTITY, [1, 0], multiplier=multiplier, bound_multipliers=["0", "0"])
    refused(forged, "not the sum of the multipliers")


@pytest.mark.parametrize(("side", "weights"), [("lower", "5/8 3/8"), ("upper", "3/8 5/8")])
def test_a_bound_may_not_pull_outward(side, weights):
    w = weights.split()
    refused(
        certificate(IDENTITY, w, **{side: [None, w[1]]}), "not optimal at the bounds of member 2"
    )


@pytest.mark.parametrize("mean", [0, 1])
def test_the_weights_must_have_the_target_mean(mean):
    refused(
        certificate(IDENTITY, HALVES, target=aim([1, 0], mean)), "^the optimum breaks the target"
    )


def test_the_second_optimum_must_have_the_target_mean():
    forged = certificate(FLAT, HALVES, target=aim([1, 0], "1/2"), **tied_with([1, 0]))
    refused(forged, "second optimum breaks the target")


@pytest.mark.parametrize("second", [[1, 0], [-1, 2]])
def test_the_second_optimum_may_not_be_worse_on_either_side(second):
    forged = certificate([[1, 0], [0, 0]], [0, 1], **tied_with(second))
    forged["ties"]["separator"] = ["-1", "2"]
    refused(forged, "second optimum is not optimal")


def test_a_definite_matrix_has_no_second_optimum():
    refused(ONLY | {"unique": False}, "only one optimum")


@pytest.mark.parametrize("side", ["lower", "upper"])
def test_one_bound_does_not_fix_a_member(side):
    """It can still move off the bound, so the evidence has to cover both members."""
    forged = certificate(FLAT, [1, 0], ties=no_ties(evidence(1)), **{side: [None, 0]})
    refused(forged, "basis has 1 entries, not 2")


def test_lists_of_the_wrong_length_are_refused():
    lists = "names matrix lower upper bound_multipliers means separator second_optimum"
    lists += " basis factor"
    true = certificate(FLAT, HALVES, target=aim([0, 0], 0), names=["a", "b"], **tied_with([1, 0]))
    assert verify(true)
    fields = true | true["target"] | true["ties"] | true["semidefinite"]
    for entries in [fields[key] for key in lists.split()] + true["matrix"]:
        entries.append(last := entries[-1])
        refused(true, "has 3 entries, not 2")
        del entries[1:]
        refused(true, "has 1 entries, not 2")
        entries.append(last)


@pytest.mark.parametrize(
    ("malformed", "message"),
    [
        ([ONLY], "JSON object"),
        (ONLY | {"names": ["a", "a"]}, "repeated"),
        (ONLY | {"matrix": [["3/2", "0"], ["0", "3/2"]], "ridge": "-1/2"}, "ridge is negative"),
        (ONLY | {"semidefinite": evidence(2, basis=[["1"], []])}, "not triangular"),
        (AT_A_MEAN | {"target": AT_A_MEAN["target"] | {"note": "1"}}, "unknown keys"),
        *((ONLY | {"risk": risk}, "bad number") for risk in ("", "-", "--1/2", "\u0661/2")),
        *((ONLY | {"risk": risk}, "denominator") for risk in ("1/0", "-1/-2")),
    ],
)
def test_what_is_malformed_is_refused_even_if_true(malformed, message):
    refused(malformed, message)


def test_exit_status_and_verdict(tmp_path, capsys):
    path = tmp_path / "c.json"
    for content, status, verdict in (
        ([ONLY], 2, "Cannot read"),
        (ONLY | {"risk": "1"}, 1, "Invalid"),
        (ONLY, 0, "Valid"),
    ):
        path.write_text(json.dumps(content))
        assert main([str(path)]) == status
        assert "".join(capsys.readouterr()).startswith(verdict)
    # Of two files, the second would go unchecked.
    for arguments in ([], [str(path)] * 2, [str(tmp_path / "missing.json")]):
        assert main(arguments) == 2
