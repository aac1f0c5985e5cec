"""Each text is right as it stands, and has a slip once `old` is replaced by `new`."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactweights import check_text
from exactweights.claims import WORTH_SHARING, check

A = r"\begin{pmatrix}2&1\\1&3\end{pmatrix}"


def verdicts(text):
    return " ".join(finding.verdict for finding in check_text(text))


def steps(*sides):
    return "$$\\begin{aligned}\n" + " \\\\\n&= ".join(sides) + "\n\\end{aligned}$$"


SLIPS = {
    "values": (r"Let $a = 5$ and $b = 12$. Then $\sqrt{a^2 + b^2} = 13$.", "13", "17"),
    "a function": ("Let $f(x) = x^2 + 3x$. Then $f(4) = 28$.", "28", "19"),
    "its derivative": ("Let $f(x) = x^3 + 3x$. Then $f'(x) = 3x^2 + 3$.", "3x^2", "x^2"),
    "a composition": (
        "Let $f(x) = 3x$ and $g(x) = x^2 + 1$. So $f(g(x)) = 3x^2 + 3$.",
        "+ 3",
        "+ x",
    ),
    "a matrix": (rf"Let $A = {A}$. Then $\det A = 5$.", "= 5", "= 7"),
    "its entries": (rf"Let $A = {A}$. Then $A_{{11}}A_{{22}} = 6$.", "= 6", "= 5"),
    "its polynomial": (rf"Let $A = {A}$. Then $\det(A - tI) = t^2 - 5t + 5$.", "- 5t", "+ 5t"),
    "a determinant in words": (f"Let $A = {A}$. Its determinant is $6 - 1$.", "6 - 1", "6 + 1"),
    "a derivative in words": ("The loss is $3w^2 - 4w$. Its derivative is $6w - 4$.", "6w", "3w"),
    "its root": (
        "The loss is $3w^2 - 4w$. Its derivative is $6w - 4$, giving $w = 2/3$.",
        "2/3",
        "3/2",
    ),
    "a moment": ("$Var(aX + bY) = a^2 Var(X) + b^2 Var(Y) + 2ab Cov(X, Y)$", "2ab", "ab"),
    "independence": (
        "Let $X$ and $Y$ be independent. Then $Var(X - Y) = Var(X) + Var(Y)$.",
        "+",
        "-",
    ),
    "a transpose": ("For matrices $A$ and $B$, $(AB)^T = B^T A^T$.", "B^T A^T", "A^T B^T"),
    "a sum": (
        r"$\sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 - n\bar{x}^2$",
        r"n\bar",
        r"\bar",
    ),
    "a definition": (
        r"Let $b = E[e]$ and $C = Cov(e)$. Then $E[ee^T] + C = 2C + bb^T$.",
        "2C +",
        "2C -",
    ),
    "a rearrangement": ("We know that $y = a + bx$, so $x = (y - a)/b$.", "y - a", "y + a"),
    "a root": ("We know that $5x - 3 = 12$, so $x = 3$.", "x = 3", "x = 4"),
    "a first-order condition": (
        r"Let $L(x, y, \lambda) = xy - \lambda(x + 4y - 8)$. "
        r"One first-order condition is $x - 4\lambda = 0$.",
        r"x - 4\lambda",
        r"x + 4\lambda",
    ),
    "the optimal weights": (
        r"For a positive definite matrix $S$, the optimal weights are "
        r"$w = S^{-1}\mathbf{1}/(\mathbf{1}^T S^{-1} \mathbf{1})$.",
        r"S^{-1}\mathbf{1}/",
        r"S\mathbf{1}/",
    ),
    "an antiderivative": (r"$\int x\cos x\,dx = x\sin x + \cos x + C$", r"+ \cos", r"- \cos"),
    "an integral": (r"$\int_0^2 (3x^2 + 1)\,dx = 10$", "10", "8"),
    "a lost term": (
        steps("(u + v)^3", "u^3 + 3u^2v + 3uv^2 + v^3", "(u + v)(u^2 + 2uv + v^2)"),
        "+ 3uv^2 ",
        "",
    ),
}


@pytest.mark.parametrize(("text", "old", "new"), SLIPS.values(), ids=SLIPS)
def test_a_right_step_is_proved_and_a_slip_is_wrong(text, old, new):
    report = check_text(text)
    last = report.findings[-1]
    assert report.passes()
    assert last.verdict == "exact" or "follows from line 1, which is not checked" in last.message
    assert check_text(new.join(text.rsplit(old, 1)))["wrong"]


@pytest.mark.parametrize(
    "sides",
    [
        (r"\ln \frac{p(y|a)\,q(a)}{r(y)}", r"\ln p(y|a) + \ln q(a) SIGN \ln r(y)"),
        (
            r"\int_\Omega f(x) \left( g(x) - c \right) \mathrm{d}x",
            r"\int_\Omega f(x) g(x)\,\mathrm{d}x SIGN c \int_\Omega f(x)\,\mathrm{d}x",
        ),
        (
            r"\sum_{x \in S} (\mathrm{cost}(x) - a^{(1)}) \cdot 2",
            r"2 \sum_{x \in S} \mathrm{cost}(x) SIGN 2 \sum_{x \in S} a^{(1)}",
        ),
    ],
)
def test_a_slip_is_found_among_notation_that_is_not_understood(sides):
    text = steps("Q", *sides)
    assert check_text(text.replace("SIGN", "-")).passes()
    assert [f.line for f in check_text(text.replace("SIGN", "+"))["wrong"]] == [4]


def test_an_alarm_shows_the_repair_and_names_its_lines():
    text = "Let $m = a + b$.\n\nThen " + steps("S", "m^2 - a^2", "b^2 - 2ab")
    (finding,) = check_text(text)["wrong"]
    assert finding.message == (
        "It holds with `+ 2 a b` for `- 2 a b` on the right. This relies on line 1."
    )


def test_a_theorem_is_held_against_its_proof():
    text = "**Theorem.** The area is $$S = a^2 SIGN b^2.$$\n\n**Proof.** " + steps(
        "S", "(a - b)(a + b)", "a^2 - b^2"
    )
    assert check_text(text.replace("SIGN", "-")).passes()
    assert [f.line for f in check_text(text.replace("SIGN", "+"))["wrong"]] == [1]


def test_a_sum_over_the_wrong_index():
    assert verdicts(r"$T = \sum_{j=1}^m y_i$") == "wrong"
    assert verdicts(r"$T_i = \sum_{j=1}^m y_i$") == "given"


@pytest.mark.parametrize(
    "text",
    [
        "Let $n = 4$.\n\n## Another example\n\nThen $n^2 = 25$.",
        "If $n = 4$, stop. Otherwise $n^2 = 25$.",
        "Let $n = 4$, and later let $n = 6$. Then $n^2 = 25$.",
        "Let $n = 4$. Then $n^2 = 16$. Adding one gives $n^2 = 25$.",
        "The line meets the axis at $x = 0$. The circle is $x^2 + 4 = 9$.",
        "Let $f(x) = x^2 + 1$. Now let $f(x) = x^2 - 1$.",
        "Solve $x^2 = x$.",
        r"$$x + 2y = 3 \\ x - 2y = 3$$",
        "Since $H$ is a projection, $I - 2H + H^2 = I - 2H + H = I - H$.",
        "So $x^TQ^TQx + c = x^Tx + c = 1 + c$.",
        "By symmetry $p(m + x) = p(m - x) = 1/2$.",
        "So $E[X^2] - E[X]^2 = E[X^2] = 1$.",
        "The equation is $y'' - 3y' + 2y = 0$.",
        "So $(A(t)B(t))' = A'(t)B(t) + A(t)B'(t)$.",
        r"So $\lim_{n \to \infty} \frac{3n + 1}{5n - 2} = \frac{3}{5} = 0.6$.",
        r"So $\sum_{n=0}^\infty 2^{-n} = \frac{1}{1 - 1/2} = 2$.",
        r"So $\sqrt{2\pi\sigma^2} = \sqrt{2\pi}\sigma = \sigma\sqrt{2\pi}$.",
        r"So $E(Y) = 12E(I_1) = 12(11/12)^n$.",
        r"So $S = C_\mathbf{X}^{-1} C_\mathbf{X} C_\mathbf{X}^{-1} = C_\mathbf{X}^{-1}$.",
        r"So $T = a + b \underbrace{+ c - c}_{0} = b + a$.",
        f"Let $A = {A}$. Swap its two rows. The determinant is $-5$.",
        "One outcome gives $N = 6$, which gives $N = 5$.",
        r"The prior is $\pi(0.3) = 0.5$.",
        "$> 3$ $> 120$ decisive",
        r"Let $S(X) = \sqrt{\int_a^b (x - E[X])^2 f(x) dx}$. So $S(U) = S((X+Y)/n) = S(X+Y)/n$.",
        r"If $S=\mathrm{dg}(s_1,\ldots,s_n)$, then $S^{-1}=\mathrm{dg}(s_1^{-1},\ldots,s_n^{-1})$.",
        r"Computation shows $\frac{d}{dx} (E(x)) = E(x)$.",
        r"So $\Delta (u \cdot v) = u \cdot \Delta v + \Delta u \cdot v$.",
        r"Let $a_n = -1/n$, $b_n = 1/n$. So $\lim_{n\to\infty} a_n = \lim_{n\to\infty} b_n = 0$.",
        "Two of the classes coincide: $[4] = [7]$.",
        r"Since $|z| = 1,$ $z \bar{z} = |z|^2,$ so $\bar{z} = \frac{1}{z}.$",
        r"If $k=1$, then $3c=c-4$, and so $c=-2$. If $k=2$, then $3c=2(c-4) \Rightarrow 2c=-16$.",
        r"Let $Q = C^{-1}$. The optimum is $w = \frac{Q\mathbf 1}{\mathbf 1^TQ\mathbf 1}$.",
        r"So $Y_i = D_i Y_i^1 + (1 - D_i)Y_i^0$.",
        r"So $0 \le |z\bar{w} - \bar{z}w|^2 = (z\bar{w} - \bar{z}w)(\bar{z}w - z\bar{w})$.",
        r"So $\sigma_i f(z_i) \stackrel{d}{=} \sigma_i (-f(z_i))$.",
        r"Stability needs $1 - 2 \text{Fo} \geq 0$.",
        r"So $u = \frac{\exp(-\int 2 dx)}{(e^{-x})^2} = \frac{e^{-2x}}{e^{-2x}}$.",
        r"So $g = -(P + P^T)y - z = -2Py - z$, since $P$ is symmetric.",
        r"So $s = \langle v, K(M - xx^T)x \rangle = \langle vx^T, K(M - xx^T) \rangle$.",
        r"So $S = \frac1n \sum_i (x_i - m)(x_i - m)^T = \frac1n \sum_i x_ix_i^T - mm^T$.",
        r"For our $5 \times 5$ matrix, $\det(2A) = 2^5 \det A = 32 \det A$.",
        r"So $C = F \Lambda F^{-1} = F \frac{\Lambda}{n} \bar{F}$.",
        r"Let $\Sigma$ be a matrix. Since $\Sigma^T \Sigma = \Sigma^2$ is diagonal, we are done.",
        "Let $v = dx/dt$. We start from $v(0) = 1$.",
        "Let $y = x^2 + 1$ and $x = 1$. Then $y(3) = 10$.",
    ],
)
def test_what_may_be_right_raises_no_alarm(text):
    assert check_text(text).passes()


@pytest.mark.parametrize(
    "text",
    [
        "For a matrix $M$ and a vector $w$, $Mw = wM$.",
        "So $AB = BA$.",
        "So $E[XY] = E[X]E[Y]$.",
        "If $X$ and $Y$ are independent, all is well. So $E[XY] = E[X]E[Y]$.",
        "Let $X$ and $Y$ be independent.\n\n# Next\n\nSo $E[XY] = E[X]E[Y]$.",
        "Let $X$ and $Y$ be independent. We now drop that assumption. So $E[XY] = E[X]E[Y]$.",
        "Nothing guarantees that $X$ and $Y$ are independent. So $E[XY] = E[X]E[Y]$.",
        "It is not true that $A$ is symmetric. Hence $A^T = A$.",
        r"Let $A, B \in \mathbb{R}^{n\times n}$. Then $e^{A+B} = e^A e^B$.",
        r"Let $A$ and $B$ be square matrices. Then $\exp(A+B) = \exp(A)\exp(B)$.",
        r"Let $x$ and $y$ be negative. Then $\log(x^2) = 2\log x$.",
        r"Let $M = C + bb^T$. So the optimal $w = C^{-1}\mathbf 1/(\mathbf 1^TC^{-1}\mathbf 1)$.",
        "Let $z = x+y$. Then $2z = 2x+2y$. Let $z = x-y$. Then $2z = 2x+2y$.",
        "Let $a = 2$ and $y = ax$. Then $y^2 = 4x^2$. Let $a = 3$. Then $y^2 = 4x^2$.",
        "Let $f(x) = x^2$. Then $f'(x) = 2x$. Let $f(x) = x^3$. Then $f'(x) = 2x$.",
        "Let $a = 2$. Then $a^2 b = 4b$.\n\n# Next\n\nThen $a^2 b = 4b$.",
        "Let $x+y = 1$. Then $(x+y)z = z$.\n\n# Next\n\nThen $(x+y)z = z$.",
        "If $A$ is symmetric, then $A^T B = AB$. In general $A^T B + C = AB + C$.",
        "Let $n = 5$. Now let $n$ be any integer. Then $n^2 = 25$.",
        "Let $A$ be symmetric. Now let $A = XY$. Then $A^T = A$.",
        r"They are correlated. So the optimum is $w = \sigma_2^2/(\sigma_1^2 + \sigma_2^2)$.",
        r"So $\sqrt{x^2} = x$.",
        r"So $(a \otimes b)(c \otimes d) = (c \otimes d)(a \otimes b)$.",
        r"So $\sum_{i=1}^n x^{(i)} = n x^{(i)}$.",
        r"So $E[X | Y] = E[X]$.",
        r"So $\phi(a + b) = \phi(a - b) + \phi(2b)$.",
        r"Let $y = x^2$ and $z = xy$. Then $\frac{dz}{dx} = y$.",
        r"So $\sum_{k=1}^n k \le 10n$.",
        "So $x^2 + y^2 = 1$. Hence $y^2 = 1 - x^2$.",
        "So $u^2 + v^2 = 1$. Once more, then, $u^2 + v^2 = 1$.",
        r"So $X(X^TX)^{-1}X^T = I$.",
        r"Let $v = \frac{dx}{dt}$. Then $2v = 0$.",
        r"Let $x = t^2$ and $v = \frac{dx}{dt}$. At $t = 3$, we get $v + 1 = 1$.",
        r"Let $v = \frac{dx}{dt}$. At $t = 0$, let $x = 5$. Then $v + 1 = 1$.",
        "Let $y = x^2 + 1$. Then $y(0) = 0$.",
    ],
)
def test_what_is_false_or_unfounded_is_not_confirmed(text):
    assert check_text(text).findings[-1].verdict in ("unchecked", "wrong")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Let $w = 7/8$.", "given"),
        ("The score is $s = a + b$.", "given"),
        ("Hence $s = a + b$.", "unchecked"),
        ("**Theorem.** The score is $s = a + b$.", "unchecked"),
        (r"Let $a \otimes b = c$.", "unchecked"),
        ("Solve $8w - 7 = 0$.", "given"),
        ("Suppose $x + y = 1$. Then $y = 1 - x$.", "given exact"),
        ("Let $D = a - b$.\n\n# Later\n\nSo $D + b = a$.", "given exact"),
        ("Let $d = a - b$. Now let $d = a + b$. So $d - b = a$.", "given given exact"),
    ],
)
def test_givens_and_claims(text, expected):
    assert verdicts(text) == expected


@pytest.mark.parametrize(
    "turn",
    [
        "Otherwise,",
        "In general,",
        "For every real $c$,",
        "For negative $c$,",
        "That is absurd. Hence",
        "If $c > 3$, then",
        "Now double $c$. Then",
        "Let $c$ denote the cost. Then",
        "\n\n---\n\nThen",
    ],
)
def test_a_supposition_proves_nothing_once_the_text_has_left_its_case(turn):
    text = "Suppose $c = 2$. {} $c^2 = 2c$."
    assert check_text(text.format("Then")).findings[-1].verdict == "exact"
    assert check_text(text.format(turn)).findings[-1].verdict == "unchecked"


@pytest.mark.parametrize(
    "text",
    [
        r"So $\underline{p} \le p$.",
        "We want to show that $p = q$. We have $p - q = 0$.",
        "Either $p = 0$ or $q = 0$. Hence $p + q = 0$.",
        "We do not assume that $p = q$. Then $p - q = 0$.",
        "- Suppose $p = q$.\n- So $p^2 - q^2 = 0$.",
        "Suppose $n$ is even. Then $n = 2k$. Suppose $n$ is odd. Then $n^2 = 4k^2$.",
        "For a symmetric matrix $A$, $A^T = A$. For a triangular matrix $A$, $A + A^T = 2A$.",
        "A matrix $A$ is symmetric if $A^T = A$. Thus $A + A^T = 2A$.",
        "Let $p = 0.5$ at first. In the second experiment the die is loaded. So $1 - p = 0.5$.",
        "The line $y = 2x$ meets the origin. A point off it has $y - 2x = 0$.",
        "Let $c = 2$. " + "".join(f"Let $a_{{{k}}} = 1$. " for k in range(101)) + "Else $2c = 4$.",
        "Suppose $P = Q$.\n\n# Next\n\nSo $P - Q = 0$.",
        "Let $c = 2$. Then $c^2 = 2c$ for all real $c$.",
    ],
)
def test_what_is_not_in_force_proves_nothing(text):
    assert check_text(text).findings[-1].verdict == "unchecked"


def test_givens_are_counted_apart():
    assert check_text("Let $a = 2$. Then $a^3 = 8$, and $b^2 = c$.").coverage == (
        "Checked 1 of 2 claims in 1 file: 1 exact, 0 tested, 0 rounded, 0 drift, 0 wrong; "
        "1 unchecked. Also 1 given."
    )


def test_sharing_the_files_among_cores_changes_nothing(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.md").write_text("$x$ " * WORTH_SHARING + "Let $a = 2$. So $a^3 = 6$.")
    alone = [f for name in "abc" for f in check(tmp_path / f"{name}.md")]
    assert list(check(tmp_path)) == alone
    assert [f.verdict for f in alone] == ["given", "wrong"] * 3


x, y = sympy.symbols("x y")
coefficients = st.integers(-4, 4).filter(bool)
linear = st.builds(lambda a, b, c: a * x + b * y + c, coefficients, coefficients, coefficients)


@settings(max_examples=25)
@given(linear, linear, st.data())
def test_an_expansion_by_sympy_is_proved_and_one_flipped_sign_is_wrong(first, second, data):
    product = rf"\left({sympy.latex(first)}\right)\left({sympy.latex(second)}\right)"
    expanded = sympy.expand(first * second)
    term = data.draw(st.sampled_from(expanded.args))
    assert verdicts(f"${product} = {sympy.latex(expanded)}$") == "exact"
    assert verdicts(f"${product} = {sympy.latex(expanded - 2 * term)}$") == "wrong"


PIECES = r"""x y_i A w^T \bar{x} n 2 0.5 + - = = ( ) ( ) | ' ^2 ^{-1} \sum_{i=1}^n \int_0^1 dx E[ ]
\frac{d}{dx} f(x) \log \mathrm{RSS} , \mathbf{1} I Var( \lim_{x\to0} ]_0^1 \det \dots \ge"""
formulas = st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=7).map(" ".join)


@given(
    st.lists(
        st.tuples(st.sampled_from(["Let", "So", "Its derivative is"]), formulas, formulas),
        max_size=4,
    )
)
def test_no_text_causes_an_internal_fault(sentences):
    report = check_text(" ".join(f"{words} ${a} = {b}$." for words, a, b in sentences))
    assert not any("please report" in finding.message for finding in report)
