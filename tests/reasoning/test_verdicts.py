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
        (r"\int_0^1 \int_0^1 xy \, dx \, dy = \frac14", ""),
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
        ("E[YX] = Y E[X]", "Y = 2X; X: random"),
        (r"\sqrt{x^2} = x", ""),
        (r"\det(A + B) = \det A + \det B", "A, B: square"),
        (r"\operatorname{tr}(ABC) = \operatorname{tr}(ACB)", "A, B, C: square"),
        ("E[XY] = E[X]E[Y]", "X, Y: random"),
        ("E[X^2Y] = E[X^2]E[Y]", "X, Y: uncorrelated"),
        (r"\sum_i a_i b_i = \sum_i a_i \sum_j b_j", ""),
        (r"x^TAx \ge 0", "A: symmetric; x: vector"),
        (r"\nabla_x x^TAx = 2Ax", "A: matrix; x: vector"),
        (r"\int_0^\infty e^{-2x}dx = 1", ""),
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
        (r"\sum_{j=1}^n^2 j = 3", "", "not understood"),
        ("E[XY] = E[X]E[Y]", "X, Z: independent; Y, Z: independent", "more independent"),
        (r"\sum_{n=1}^\infty \frac1n = 2", "", "converge"),
        (r"\int_{-\infty}^\infty \frac{x}{\pi(1+x^2)} dx = 0", "", "converge"),
        ("Y[X] = 1", "Y = 2X", "two ways"),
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


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        # A given holds only under its condition.
        (r"\sum_{i=1}^n \sum_{j=1}^n w_i w_j \sigma_{ij} = 0", r"\sigma_{ij} = 0; i \ne j"),
        ("x_1 = 0", "x_i = 0; i > 1"),
        *((r"\sum_{i=1}^n x_i = 0", f"x_i = 0; {x}") for x in ("i < n", "i = 1", r"i \ne j")),
        ("|x| = x", r"f(x) = x \text{ for } x > 0"),
        ("Var(X) = E[X^2]", r"E[X] = 0 \text{ for } n > 3"),
        (r"\prod_{k=0}^{n} k = 0", r"n \ge -1"),
        ("E[c_{12} X] = c_{12}E[X]", "c_{ij} = X_iX_j"),
        (r"\frac{\partial}{\partial x_1}(x_1 - \bar{x}) = 1", ""),
        ("x_j = 0", r"x_i = 0; i \ne j"),
        ("f(-1) = -1", "f(x) = x; x > 0"),
        (r"\sum_{i=1}^n x_i > 0", r"x_i > 0; i \le m"),
        (r"\sum_{i=1}^n w_i \ge 0", r"w_i \ge 0; i \ne m"),
        # Bound names are kept apart.
        (r"x_i \sum_{i=1}^n \sum_{j=1}^n (\max(x_i,10^{15}) - \max(x_j,10^{15}))^2 = 0", ""),
        (r"\int_0^1 \sqrt{t}^2 dt + \int_{-0.00001}^1 |t| dt = 1 - 0.00001^2/2", ""),
        # No rule assumes that something is not zero.
        ("|x - 1234|^p > 0", "p > 0"),
        ("(x - 1234)^{2n - 2} > 0", "n > 1"),
        (r"\binom{30}{k}^2 > 0", "k: natural"),
        (r"\frac{d}{dx}((x - 1234)|x - 1234|) > 0", ""),
        (r"\frac{d}{dx} (x^{1/3})^9 > 0", ""),
        # A given may make one variable depend on another.
        (r"\frac{d}{dx}(x^2 + y^2) = 2x", "x^2 + y^2 = 1"),
        (r"\int_0^1 y \, dx = y", "y = x^2"),
        (r"\sum_{i=1}^n y = ny", r"y = \beta x_i"),
        # A subscript that holds the index is no label.
        *(
            (rf"\sum_{{i=1}}^n {x} = n {x}", "")
            for x in ("x_{it}", "x_{i,t}", "x_{ijk}", r"\sigma_{x_i}", r"\hat{y_i}", r"\beta_{iM}")
        ),
        # What may be random is not taken for a constant.
        (r"E[\sum_{i=1}^N X_i] = N\mu", r"E[X_i] = \mu; N: random"),
        ("Var(X + Y) = Var(X)", "X: random"),
        ("Var(A + B) = Var(A)", ""),
        ("Var(X + Y) = Var(X)", "X: random vector"),
        ("E[Ye^X] = e^XE[Y]", "Y: random"),
        (r"Var(w_t + \theta w_{t-1}) = Var(w_t)", "w_t: random"),
        ("E[mR] = mE[R]", ""),
        ("Var(x + e) = Var(x)", r"x, e \in \mathbb{R}^n"),
        ("Var(X + Z) = Var(X)", "Z: random; Z = a + b"),
        ("E[w^TR] = w^TE[R]", "w_i = R_i; R: random vector"),
        ("E[X_1] = E[X_4]", r"X_1, \ldots, X_3: iid"),
        ("Cov(x_i, e_j) = 0", "x_i, e_i: independent"),
        # A value at one point defines no function.
        ("f'(a) = g'(a)", "f(a) = g(a)"),
        ("f'(x) = 0", "f(x) = 0"),
        ("f'(x^*) = 1", "f(x^*) = x^*"),
        # Notation with a meaning of its own.
        ("x_{(1)} = x_1", "x: vector"),
        ("E[I_A X] = E[X]", ""),
        (r"\frac{\Delta y}{\Delta x} = \frac{y}{x}", ""),
        ("d(xy) = x dy", ""),
        (r"\frac{d}{dt}(t x_t) = x_t", ""),
        (r"\frac{d}{dt}(x(t)y(t)) = 2xyt", ""),
        (r"x_{1,h} + \cdots + x_{n,h} = \sum_{i=1}^n x_{i,i}", ""),
        (r"Var(R) = \beta^2 Var(M)", r"R = \alpha + \beta M + \epsilon; R, M: random"),
        (r"\sum_{k=1}^n 1 = n + 0\sqrt{n + 999 - a} + |a - 1000| + a - 1000", ""),
        (r"\frac{d}{dx}(x|x|) = 2", "x^2 = x"),
        (r"\mathrm{tr}(A) = A_{11} + A_{22}", "A: matrix"),
        (r"\sum_{i=1}^n x_i = N\bar{x} + 1", ""),
        (r"\mathrm{tr}(H) = n", "H = X(X^TX)^{-1}X^T"),
        ("(-1)^{2E[N]} = 1", "N: random; N: integer"),
        (r"\Gamma(x+2)|y| = \Gamma(x+2)y", r"x \ge -1; \sqrt{(x+1)y} \ge 0"),
        (r"\frac{d^3}{dx^3} x^2 + \sqrt{x^2 y} + |y| = \sqrt{x^2 y} + y", ""),
        (r"\frac{d}{dx} \prod_{i=1}^2 (x+i) + y \ge 2x + 3", r"(x+1)^2 y \ge 0"),
        (r"\sum_{k=1}^N \max(c-1000,0) = E[N] \max(c-1000,0)", "N: random"),
        (r"\sum_{k=2}^n \ln x = (n-1)\ln|x| + |x| - x", ""),
        (r"\sum_{k=1}^n (\sqrt{x})^2 = (n+1)|x| - x", ""),
        (r"\sum_{k=1}^n 1 = n + 0 (x+1000)^{n/2} + |x+1000| - x - 1000", ""),
        (r"\sum_{k=1}^n 1 = n + x^{n-2} - x^{n-2} + \max(0,z-1000)", r"x\max(0,z-1000) = 0"),
        (r"\frac{|17x+1|}{|\Gamma(17x+2)|} > 0", ""),
        (r"\int_0^a \sqrt{t(x+1000)}^2 dt + x + 1000 \ge 0", r"a \ge 0"),
        ("(-1)^{2k} = 1", r"k \in \mathbb{R}"),
        ("f(x^2) = 2x", r"f(y) = \frac{d}{dx} y"),
        (r"\prod_{k=1}^{n} (k-1)(x-y) = 0", "x, y: scalar"),
        (r"\prod_{k=10}^{n} (k-10) = 0", ""),
        (r"\sum_{k=1}^n |k-x+999| = \frac{n(n+1)}{2} - nx + 999n + 0(n-x+999)^{1/4}", ""),
        (r"c \ge 0", r"c \ge (x_i - x_j)^2 \text{ for } i \ne j; x \in \mathbb{R}^n"),
        ("c x^Tx = 0", r"x_i - x_j = c \text{ for } i \ne j; x \in \mathbb{R}^n"),
        (r"x_i \ge 0", r"x_i \ge x_j^2 \text{ for } i \ne j"),
        (r"\sum_{k=1}^{n-1} \sqrt{x} + x \ge 0", r"n \ge 1"),
        (r"\sum_{i<j} \sqrt{c} x_i^2 x_j^2 + |c| = \sum_{i<j} \sqrt{|c|} x_i^2 x_j^2 + c", ""),
        ("y(n+1)! = 0", "(n+1)y = 0; n: integer"),
        (r"a + (\frac{d}{dx} a^x)^2 > 0", "x > 1"),
        ("e^{A+B} = e^A e^B", "A, B: square"),
        (r"\sum_{k=1}^n k = \frac{n(n+1) + (n-1)(n-3)(n-5)(n-7)}{1-(-1)^n}", ""),
        (r"\sum_{k=1}^n k = \frac{n(n+1)}{2} + \frac{\max(0,n-50)}{1-(-1)^n}", ""),
        (
            r"\frac{A}{\Gamma(2-2c^2)} = \frac{A^T}{\Gamma(2-2c^2)}",
            r"(1-2c^2)A: diagonal; A: n \times n; c: scalar",
        ),
        (
            r"A + I\frac{d}{dx}\det\begin{pmatrix} cx & 0\\0&1\end{pmatrix} = A^T + cI",
            r"cA: symmetric; A: n \times n; c: scalar",
        ),
        (r"\frac{d}{dx} \int_0^{ax} t^{-1/2} dt + b = \sqrt{a/x}", "x > 0; ab = 0"),
        (r"\frac{d}{dx} \int_0^{ax} \frac{1}{\sqrt{t}} dt = \frac{1}{\sqrt{x}}", "x > 0; a^2 = a"),
        (r"\nabla_x \|ax\|^2 = 2x", "a^2 = a; x: vector"),
        (r"\frac{d}{dx} |ax| = 1", "a^2 = a; x > 0"),
        (r"\frac{d}{dx} |x + |x|| = 2", ""),
        (r"\frac{d}{dx} (\sqrt{x + \sqrt{x^2}})^2 = 2", ""),
        (r"\frac{d}{dx} |(1 + (-1)^n)x| = 2", "x > 0"),
        (r"\frac{d}{dx} \prod_{k=1}^2 (x(a + |a|)) = 8a^2x", ""),
        (r"\frac{d}{dx} a^{y - x} = |a| - a", "y = x + 2"),
        (r"\frac{d}{da} E[\arctan(X - a) + \arctan(\frac{1}{X - a})] = 0", ""),
        (r"x_i = x_j", r"x_i = 0 \text{ for } i < j; x: vector"),
        (r"\frac{\max(x/1000 - 1, 0)}{\Gamma(\max(1 - x/1000, 0) + 1)} = 0", ""),
        (r"\frac{\partial}{\partial x_1} (x_1 + x^Tx) = 1", "x_1: positive; x: vector"),
        (r"E[w^Tx] = w^TE[x]", "w_1: random; w: vector; x: random vector"),
        (r"\sum_{k=1}^n \operatorname{tr}(I_k) = n \operatorname{tr}(I_k)", ""),
        (r"\int_0^0 (\sqrt{x - 1})^2 (\sqrt{1/2 - x})^2 dx + (b - 37)^2 > 0", ""),
        (r"Var(X + Y) = Var(X)", r"Y \in \mathbb{N}"),
        (r"Var(X + 2^N) = Var(X)", ""),
        (r"\sum_{k=1}^3 k \operatorname{tr}(A) = 3k \operatorname{tr}(A)", r"A: k \times k"),
        (r"\nabla f(a) = 2a", "f(x) = a^Tx"),
        (r"\langle A, A \rangle = 0", "A^2 = 0; A: square"),
        (r"x_i + \sum_{j \ne i} x_j = x_i + (n - 1)\sum_{j=1}^n x_j", ""),
        (r"\begin{pmatrix}0&|x|\\0&0\end{pmatrix} \le \begin{pmatrix}0&10^4\\0&0\end{pmatrix}", ""),
        (r"\sum_{k=1}^m k x^Tx = 0", r"x_i = 0 \text{ for } i \le m + 4; x: vector"),
        ("a = 0", r"a = 0 \text{ if } k > 1"),
        (r"|x| + \frac{d}{dx}\sqrt{cx} = x + \frac{\sqrt{c}}{2\sqrt{|x|}}", r"c \ge 0"),
        (r"0.999\ldots < 1", ""),
        (r"\frac{d}{dX} E[X] = 1", ""),
        ("r^2 = r", r"r = \mathbf{r} \cdot \mathbf{r}"),
        (r"\sin(\pi + 30^\circ) > 0", ""),
        (r"Var(X_i) = 0", "X_i, X_j: uncorrelated"),
        (r"E(X - \mu)^2 = 0", r"E[X] = \mu"),
        ("AB = BA", "A, B: matrices with nonzero diagonal"),
        (r"\binom{n}{2} x = n(n - 1) x", r"x \in \mathbb{R}^n"),
        (r"\sum_{j=1}^2 \sum_{i=1, i \ne j}^1 i = 2", ""),
    ],
)
def test_a_false_claim_is_never_exact(claim, givens):
    assert decided(claim, givens).verdict != "exact"


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        ("(fg)' = f'g + fg'", ""),
        ("(fg)' = f'g + fg'", "f, g: function"),
        (r"e^{i\pi} + 1 = 0", ""),
        ("f(0) = 0", "f(x + y) = f(x) + f(y)"),
        (r"x \ge 0", r"y = \sqrt{x}"),
        (r"\mathrm{Var}(X) = 0", "c = X; c: constant"),
        (r"\mathbf{1}^T x = x_n", "x_i = 0; i < n"),
        (r"\log 100 = 2", ""),
        (r"\sum_{k=0}^\infty \binom{k}{30} 2^{-k} = 2", ""),
        ("a_{12} = a_{21}", "a_{ij} = a_{ji}"),
        ("a_{2n} = 2n", "a_i = i"),
        (r"x_1 + \cdots + x_{2n} = \sum_{i=1}^{2n} x_i", ""),
        ("e_i^T A e_j = A_{ij}", ""),
        (r"\bar{x} = \frac{x_1 + x_2}{2}", "n = 2"),
        ("E[e_{t-1}] = 0", "E[e_t] = 0"),
        ("a_{n+2} = 4a_n", "a_{n+1} = 2a_n"),
        ("Var(X) = E[X^2] - E^2[X]", ""),
        ("Var(X) = EX^2 - (EX)^2", ""),
        (r"\Delta y_t = y_t - y_{t-1}", ""),
        ("u^Tv = 0", "u, v: orthogonal"),
        (r"1 + \cdots + (2n - 1) = n(2n - 1)", ""),
        (r"\sum_{i=1}^2 x_{it} = x_{1t} + x_{2t}", ""),
        (r"\sum_{i=1}^n x_i = N\bar{x}", "N = n"),
        (r"x^T A x \ge 0", r"A \ge 0"),
        (r"\int_0^1 y \, dx = 1/3", "y = x^2"),
        (r"\frac{d}{dx}(x^2 + y^2) = 0", "x^2 + y^2 = 1"),
        (r"x^Tx \ge x_1^2", "x_1: positive; x: vector"),
        (r"\sum_{k=1}^3 \operatorname{tr}(I_k) = 6", ""),
        (r"(AB)_{ij} = \sum_k A_{ik}B_{kj}", r"A: n \times k; B: k \times m"),
        (r"\langle A, B \rangle = \operatorname{tr}(B^TA)", r"A, B: n \times p"),
        (r"\sum_{j \ne i} w_j = 1 - w_i", r"\sum_j w_j = 1"),
        (r"\prod_i x_i \prod_j y_j = (\prod_i x_i)(\prod_j y_j)", ""),
        (r"\begin{bmatrix*}[r] 1 & 2 \end{bmatrix*} = \begin{bmatrix} 1 & 2 \end{bmatrix}", ""),
    ],
)
def test_what_is_true_as_authors_mean_it_is_never_wrong(claim, givens):
    assert decided(claim, givens).verdict != "wrong"


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        (r"\sqrt{ab} \le \frac{a+b}{2}", r"a, b \ge 0"),
        (r"1 + 2 + \cdots + n = \frac{n(n+1)}{2}", ""),
        (r"\sum_{k=0}^{n-1} r^k = \frac{1 - r^n}{1 - r}", ""),
        (r"\|Qx\| = \|x\|", "Q: orthogonal"),
        (r"\sigma_{12} = \sigma_{21}", r"\sigma_{ij} = Cov(R_i, R_j)"),
        (r"\sum_{t=1}^\infty \frac{C}{2^t} = C", ""),
        ("sy = x", r"y = \frac{x}{s} \text{ where } s > 0"),
        (r"\log\prod_{i=1}^n c e^{-c x_i} = n\log c - c\sum_{i=1}^n x_i", "c > 0"),
        (r"\nabla_w \sqrt{w^TSw} = \frac{Sw}{\sqrt{w^TSw}}", "S: positive definite"),
        (r"\bar{y} = a + b\bar{x}", "y_i = a + bx_i"),
        (r"E[\hat\beta] = \beta", r"\hat\beta = (X^TX)^{-1}X^Ty; y = X\beta + u; E[u] = 0"),
        ("Cov(Ax) = A Cov(x) A^T", "x: random vector"),
        ("Var(w^TR) = w^T Cov(R) w", ""),
        (r"\det(B) = B_{11}B_{22} - B_{12}B_{21}", r"B: 2 \times 2"),
        (r"\sum_{t=1}^T \frac{c}{(1+r)^t} = c\frac{1 - (1+r)^{-T}}{r}", "r > 0"),
        (r"\sum_{i=1}^n \frac1n = 1", ""),
        (
            r"Cov(\hat\beta) = s^2(X'X)^{-1}",
            r"\hat\beta = (X'X)^{-1}X'y; y: random vector; Cov(y) = s^2 I",
        ),
        (
            r"E[\frac{1}{n-1}\sum_{i=1}^n (X_i - \bar{X})^2] = \sigma^2",
            r"X_i: iid; Var(X_i) = \sigma^2",
        ),
        (r"x^TMx \ge 0", r"M \succeq 0; x \in \mathbb{R}^n"),
        (r"f'(x) = \frac1x", r"f(x) = \ln x; x > 0"),
        (r"\frac{d}{dx} x^n = n x^{n-1}", ""),
        (r"\frac{d}{dx} a^x = a^x \ln a", "a > 0"),
        (r"\binom{n}{k} = \frac{n!}{k!(n-k)!}", ""),
        (r"k\binom{n}{k} = n\binom{n-1}{k-1}", ""),
        (r"\sum_i \sum_j w_i w_j c_{ij} = \sum_i w_i^2 c_{ii}", r"c_{ij} = 0 \text{ for } i \ne j"),
    ],
)
def test_claims_as_a_newcomer_types_them(claim, givens):
    assert decided(claim, givens).verdict == "exact"
