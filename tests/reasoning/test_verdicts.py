"""Claims whose truth is known from textbooks, or from a counterexample found by hand."""

import json
import os
import subprocess
import sys

import pytest

import exactweights as ew
from exactweights.errors import InputError
from tests.reasoning.claims import CLASSICS, TEXTBOOK, split

UNPROVED = {"the determinant lemma"}


def decided(claim, givens=""):
    return ew.prove(claim, split(givens))


@pytest.mark.parametrize("name", [*CLASSICS, *TEXTBOOK])
def test_claims_from_textbooks(name):
    found = decided(*(CLASSICS | TEXTBOOK)[name])
    assert found.verdict == ("tested" if name in UNPROVED else "exact")
    assert bool(found.proof) == (name not in UNPROVED)
    assert found.models


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        (r"\int_0^\infty x\lambda e^{-\lambda x}dx = \frac1\lambda", r"\lambda > 0"),
        (r"\int_0^\infty x^{a-1}e^{-bx}dx = \frac{\Gamma(a)}{b^a}", "a > 0; b > 0"),
        (r"\int_{-\infty}^\infty x^2 e^{-(x-m)^2/2}dx = \sqrt{2\pi}(m^2 + 1)", ""),
        (r"\int_1^x \frac1t dt = \ln x", "x > 0"),
        (r"\int_1^\infty x^{-2}dx = 1", ""),
        (r"\sum_{k=0}^\infty k^2\frac{c^k e^{-c}}{k!} = c + c^2", "c > 0"),
        (r"\sum_{k=1}^\infty k p(1-p)^{k-1} = \frac1p", "0 < p < 1"),
        (r"\sum_{k=1}^\infty \frac{k^2}{2^k} = 6", ""),
    ],
)
def test_closed_forms(claim, givens):
    assert decided(claim, givens).verdict == "exact"


@pytest.mark.parametrize(
    ("name", "right", "slip"),
    [
        ("Sherman-Morrison", "{1 + v", "{1 - v"),
        ("Sherman-Morrison", "{A^{-1}uv^T", "{A^{-1}vv^T"),
        ("Woodbury", "(C^{-1} +", "(C +"),
        ("the covariance of GLS", r"= (X^T\Sigma^{-1}X)^{-1}", r"= (X^T\Sigma^{-1}X)"),
        ("the risk of the Lagrangian weights", "M^{-1}", "M"),
        ("the excess risk", "w'Mw - ", "w'Mw + "),
        ("the variance along the frontier", "- 2bt", "+ 2bt"),
        ("the variance of a sum", "2ab", "ab"),
        ("the second moment", "+ bb", "- bb"),
        ("the second moment", "bb^T", "b^T"),
    ],
)
def test_a_slip_is_wrong_and_is_repaired(name, right, slip):
    claim, givens = CLASSICS[name]
    found = decided(claim.replace(right, slip), givens)
    assert found.verdict == "wrong"
    assert decided(found.repair, givens).verdict == "exact"


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        ("AB = BA", "A, B: symmetric"),
        (r"\sqrt{x^2} = x", ""),
        (r"\det(A + B) = \det A + \det B", "A, B: square"),
        (r"\operatorname{tr}(ABC) = \operatorname{tr}(ACB)", "A, B, C: square"),
        ("E[XY] = E[X]E[Y]", "X, Y: random"),
        ("E[X^2Y] = E[X^2]E[Y]", "X, Y: uncorrelated"),
        (r"\sum_i a_i b_i = \sum_i a_i \sum_j b_j", ""),
        (r"x^TAx \ge 0", "A: symmetric; x: vector"),
        (r"\nabla_x x^TAx = 2Ax", "A: matrix; x: vector"),
        (r"\int_0^\infty e^{-2x}dx = 2", ""),
    ],
)
def test_common_mistakes(claim, givens):
    found = decided(claim, givens)
    assert found.verdict == "wrong"
    assert found.counterexample["left side"] != found.counterexample["right side"]


@pytest.mark.parametrize(
    ("claim", "givens", "reason"),
    [
        ("Mw = wM", "", "say what is meant"),
        ("Mw = wM", "M: matrix; w: vector", "shapes"),
        ("H^{-1} = H", "X: matrix; H = X(X^TX)^{-1}X^T", "only where"),
        ("x = 2", "x > 1; x < 0", "no values"),
        (r"\sum_{k=0}^\infty 2^k = -1", "", "converge"),
        (r"\int_{-\infty}^\infty e^{-(x-1000)^2}dx = 0", "", "tiny"),
        (r"\pi \approx 3", "", "approximation"),
        ("A = A", "A: symetric", "symmetric"),
        ("x = " + "x + " * 2000 + "x", "", "limit"),
        ("(" * 900 + "x" + "+1)" * 900 + " = x", "", "nested"),
        ("A = A", r"A: 500 \times 500", "limit"),
        ("__import__('os') = 1", "", ""),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_judged(claim, givens, reason):
    found = decided(claim, givens)
    assert found.verdict == "unchecked"
    assert reason in found.reason


def test_a_claim_that_is_too_long_to_expand_is_tested():
    found = decided("(a+b+c+d+f+g)^{40} = (a+b+c+d+f+g)^{39}(a+b+c+d+f+g)")
    assert found.verdict == "tested"


def test_a_series_that_may_diverge_is_not_proved():
    found = decided(r"\sum_{k=0}^\infty r^k = \frac{1}{1 - r}")
    assert found.verdict == "tested"
    assert "without a value in" in found.reason


def test_only_text_is_taken():
    with pytest.raises(InputError, match="not text"):
        ew.prove(3)


def test_the_command(run):
    assert run("prove '(AB)^T = B^TA^T'").exit_code == 0
    result = run("prove '-(x + y) = -x + y' --format json")
    assert result.exit_code == 1
    assert json.loads(result.output)["repair"] == "-(x + y) = -x - y"


def test_nothing_depends_on_the_order_of_a_set():
    script = """
import exactweights as ew
from tests.reasoning.claims import CLASSICS, split
for claim, givens in CLASSICS.values():
    print(ew.prove(claim, split(givens)))
print(ew.prove("E[XYZ] = E[X]E[YZ]", "X, Y, Z: random"), ew.prove("(ABC)^T = C^TA^TB^T"))
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1
