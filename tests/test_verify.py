"""Whatever is done to a certificate, the verifier accepts only true statements."""

import json
import shutil
import subprocess
import sys
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactweights as ew
from exactweights import verify as verifier
from exactweights.verify import InvalidCertificateError, verify
from tests import oracle
from tests.cases import bounded


def is_true(certificate):
    """Judge the statement by brute force, without looking at the evidence."""
    M = sympy.Matrix([[F(x) for x in row] for row in certificate["matrix"]])
    M += F(certificate["ridge"]) * sympy.eye(M.rows)
    if not M.is_symmetric() or min((-M).charpoly().all_coeffs()) < 0:
        return False
    lower, upper = ([x and F(x) for x in certificate[side]] for side in ("lower", "upper"))
    stated = [F(x) for x in certificate["weights"]], F(certificate["risk"]), certificate["unique"]
    return stated == oracle.optimum([[F(x.p, x.q) for x in r] for r in M.tolist()], lower, upper)


def accepts(certificate):
    try:
        return bool(verify(certificate))
    except InvalidCertificateError:
        return False


def places(node):
    """Every (container, key) in a JSON value."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def certificate_of(case):
    M, lower, upper = case
    return ew.Problem(M).solve(lower=lower, upper=upper).certificate


@given(bounded(largest=3), st.sampled_from(["0", "1", "-1", "1/2", "1/4", None, True, False]))
def test_altering_each_field_in_turn(case, new):
    certificate = certificate_of(case)
    for node, key in list(places(certificate)):
        old, node[key] = node[key], new
        assert node[key] == old or not accepts(certificate) or is_true(certificate)
        node[key] = old


@given(
    bounded(largest=3), st.sampled_from([0, 1.0, "", "1.5", "1/0", "1/-1", "1 ", "\u0661", [], {}])
)
def test_malformed_fields_are_refused_cleanly(case, junk):
    certificate = certificate_of(case)
    for node, key in list(places(certificate)):
        old, node[key] = node[key], junk
        assert old == junk == [] or not accepts(certificate)
        node[key] = old


@given(bounded(smallest=2, largest=4), st.data())
def test_forgeries_that_keep_the_books_balanced(case, data):
    """Move the weights or a bound, then recompute all that a forger easily could."""
    forged, n = certificate_of(case), len(case[0])
    M, w = np.array(case[0], dtype=object), [F(x) for x in forged["weights"]]
    i, j = data.draw(st.permutations(range(n)))[:2]
    step = data.draw(st.sampled_from([0, F(1, 4), F(1, 12), F(1, 10**30)]))
    w[i], w[j] = w[i] + step, w[j] - step
    if data.draw(st.booleans()):
        forged[data.draw(st.sampled_from(["lower", "upper"]))][i] = None
    gradient = 2 * M @ w
    multiplier = gradient[data.draw(st.integers(0, n - 1))]
    forged |= {"weights": list(map(str, w)), "risk": str(w @ M @ w), "multiplier": str(multiplier)}
    forged["bound_multipliers"] = [str(g - multiplier) for g in gradient]
    assert not accepts(forged) or is_true(forged)


def diagonal_evidence(n):
    return {"basis": [["1"]] * n, "scale": "1", "factor": [[]] * n}


TWINS = [[1, 1, 0], [1, 1, 0], [0, 0, 2]]


@given(
    st.lists(st.integers(-3, 3).map(str), min_size=3, max_size=3),
    st.integers(-2, 2),
    st.integers(0, 3),
)
def test_no_separator_makes_twins_unique(separator, penalty, size):
    forged = ew.Problem(TWINS).solve(nonnegative=True).certificate
    ties = {"penalty": str(penalty), "separator": separator, "definite": diagonal_evidence(size)}
    for weights in (["1/3"] * 3, ["2/3", "0", "1/3"]):
        assert not accepts(forged | {"weights": weights, "unique": True, "ties": ties})


def test_another_optimum_is_not_the_one_of_least_norm():
    forged = ew.Problem(TWINS).solve().certificate | {"weights": ["2/3", "0", "1/3"]}
    with pytest.raises(InvalidCertificateError, match="least norm"):
        verify(forged)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (["1/3"] * 3, "the first again"),
        (["1", "0", "0"], "not optimal"),
        (["1", "-1/3", "1/3"], "bounds of member 2"),
        (["1", "1", "1"], "sum of one"),
    ],
)
def test_the_second_optimum_is_checked(second, message):
    forged = ew.Problem(TWINS).solve(nonnegative=True).certificate
    forged["ties"]["second_optimum"] = second
    with pytest.raises(InvalidCertificateError, match=message):
        verify(forged)


@pytest.mark.parametrize(
    "evidence",
    [
        diagonal_evidence(2),
        diagonal_evidence(2) | {"basis": [["1"], ["1", "0"]]},
        diagonal_evidence(2) | {"basis": [["1", "1"], ["1", "1"]]},
        diagonal_evidence(2) | {"basis": [["1"], ["-2", "1"]]},
        diagonal_evidence(2) | {"scale": "0"},
        diagonal_evidence(2) | {"factor": [["1"], ["2"]]},
    ],
)
def test_a_saddle_point_is_not_an_optimum(evidence):
    """For [[1, 2], [2, 1]], equal weights meet every condition but convexity."""
    forged = ew.Problem([[2, 1], [1, 2]]).solve().certificate
    forged |= {"matrix": [["1", "2"], ["2", "1"]], "semidefinite": evidence}
    with pytest.raises(InvalidCertificateError, match=r"dominant|triangular|scale"):
        verify(forged)


def test_keys_must_be_exactly_those_of_the_version():
    certificate = ew.Problem(TWINS).solve().certificate
    assert not accepts(certificate | {"target": "1"})
    assert not accepts(certificate | {"version": 2})
    for key in certificate:
        assert not accepts({k: v for k, v in certificate.items() if k != key})


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("stored/certificates/*.json")), ids=lambda p: p.stem
)
def test_stored_certificates_stay_valid(path):
    assert accepts(json.loads(path.read_text()))


def test_runs_as_a_lone_file_without_site_packages(tmp_path):
    shutil.copy(verifier.__file__, tmp_path)
    certificate = ew.Problem(TWINS).solve().certificate
    good = json.dumps(certificate)
    for text, status in (
        (good, 0),
        (json.dumps(certificate | {"risk": "1"}), 1),
        (good[:-1], 2),
        (good[:-1] + ', "risk": "2/3"}', 2),
        ("[" * 100_000, 2),
    ):
        (tmp_path / "c.json").write_text(text)
        command = [sys.executable, "-I", "-S", "verify.py", "c.json"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == status
        assert "Traceback" not in result.stderr
