"""Claims from textbooks, each with its givens parted by semicolons."""

CLASSICS = {
    "Sherman-Morrison": (
        r"(A + uv^T)^{-1} = A^{-1} - \frac{A^{-1}uv^TA^{-1}}{1 + v^TA^{-1}u}",
        "A: invertible; u, v: vector",
    ),
    "Woodbury": (
        r"(A + UCV)^{-1} = A^{-1} - A^{-1}U(C^{-1} + VA^{-1}U)^{-1}VA^{-1}",
        "A, C: invertible; U, V: matrix",
    ),
    "the hat matrix is symmetric": (r"H^T = H", r"X: matrix; H = X(X^TX)^{-1}X^T"),
    "the hat matrix is idempotent": (r"H^2 = H", r"X: matrix; H = X(X^TX)^{-1}X^T"),
    "the covariance of GLS": (
        r"\operatorname{Cov}((X^T\Sigma^{-1}X)^{-1}X^T\Sigma^{-1}y) = (X^T\Sigma^{-1}X)^{-1}",
        r"X: matrix; y: random vector; \Sigma: positive definite; \operatorname{Cov}(y) = \Sigma",
    ),
    "the risk of the Lagrangian weights": (
        r"w^{*\top} M w^* = \frac{1}{\mathbf{1}^\top M^{-1}\mathbf{1}}",
        r"M: positive definite; w^* = \frac{M^{-1}\mathbf{1}}{\mathbf{1}^\top M^{-1}\mathbf{1}}",
    ),
    "the excess risk": (
        r"w'Mw - {w^*}'Mw^* = (w - w^*)'M(w - w^*)",
        r"M: positive definite; w: vector; \mathbf{1}'w = 1;"
        r"w^* = \frac{M^{-1}\mathbf{1}}{\mathbf{1}'M^{-1}\mathbf{1}}",
    ),
    "the variance along the frontier": (
        r"w^T\Sigma w = \frac{at^2 - 2bt + c}{ac - b^2}",
        r"\Sigma: positive definite; \mu: vector; t: scalar; a = \mathbf{1}^T\Sigma^{-1}\mathbf{1};"
        r"b = \mathbf{1}^T\Sigma^{-1}\mu; c = \mu^T\Sigma^{-1}\mu;"
        r"w = \Sigma^{-1}\left(\frac{c - bt}{ac - b^2}\mathbf{1}"
        r" + \frac{at - b}{ac - b^2}\mu\right)",
    ),
    "the variance of a sum": (
        r"\text{Var}(aX + bY) = a^2\text{Var}(X) + b^2\text{Var}(Y) + 2ab\,\text{Cov}(X, Y)",
        "X, Y: random; a, b: scalar",
    ),
    "the second moment": (
        r"\mathbb{E}[ee^T] = C + bb^T",
        r"e: random vector; b = \mathbb{E}[e]; C = \operatorname{Cov}(e)",
    ),
}

# Written down before any was tried.
TEXTBOOK = {
    "push-through": (r"(I + AB)^{-1}A = A(I + BA)^{-1}", "A, B: matrix"),
    "the resolvent": (r"A^{-1} - B^{-1} = A^{-1}(B - A)B^{-1}", "A, B: invertible"),
    "ridge, two ways": (
        r"(X^TX + \lambda I)^{-1}X^T = X^T(XX^T + \lambda I)^{-1}",
        r"X: matrix; \lambda > 0",
    ),
    "the trace of the hat matrix": (r"\operatorname{tr}(X(X^TX)^{-1}X^T) = p", r"X: n \times p"),
    "the determinant lemma": (
        r"\det(A + uv^T) = (1 + v^TA^{-1}u)\det A",
        "A: invertible; u, v: vector",
    ),
    "a block inverse": (
        r"\begin{pmatrix} A & B \\ 0 & D \end{pmatrix}^{-1} = "
        r"\begin{pmatrix} A^{-1} & -A^{-1}BD^{-1} \\ 0 & D^{-1} \end{pmatrix}",
        "A, D: invertible; B: matrix",
    ),
    "the parallelogram law": (r"\|x + y\|^2 + \|x - y\|^2 = 2\|x\|^2 + 2\|y\|^2", "x, y: vector"),
    "Cauchy-Schwarz": (r"|x^Ty| \le \|x\|\,\|y\|", "x, y: vector"),
    "the gradient of least squares": (
        r"\nabla_\beta (y - X\beta)^T(y - X\beta) = -2X^T(y - X\beta)",
        r"X: matrix; y, \beta: vector",
    ),
    "the derivative of log det": (
        r"\frac{\partial}{\partial X}\log\det X = (X^{-1})^T",
        "X: invertible",
    ),
    "the sum of squares about the mean": (
        r"\sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 - n\bar{x}^2",
        r"\bar{x} = \frac{1}{n}\sum_{i=1}^n x_i",
    ),
    "a quadratic form by entries": (
        r"w^TMw = \sum_i w_i^2 M_{ii} + 2\sum_{i<j} w_i w_j M_{ij}",
        "M: symmetric; w: vector",
    ),
    "the sum of squares": (r"1^2 + 2^2 + \cdots + n^2 = \frac{n(n+1)(2n+1)}{6}", ""),
    "the variance of a mean": (
        r"\operatorname{Var}\left(\frac{1}{n}\sum_{i=1}^n X_i\right) = \frac{\sigma^2}{n}",
        r"X_i: independent; \operatorname{Var}(X_i) = \sigma^2",
    ),
    "the mean of a quadratic form": (
        r"E[x^TAx] = \operatorname{tr}(A\Sigma) + \mu^TA\mu",
        r"x: random vector; A: matrix; \mu = E[x]; \Sigma = \operatorname{Cov}(x)",
    ),
    "bias and variance": (
        r"E[(\hat\theta - \theta)^2] = \mathrm{Var}(\hat\theta) + (E[\hat\theta] - \theta)^2",
        r"\hat\theta: random",
    ),
    "Pascal's rule": (r"\binom{n}{k} + \binom{n}{k+1} = \binom{n+1}{k+1}", ""),
    "the two means": (r"\sqrt{ab} \le \frac{a + b}{2}", "a, b: positive"),
    "the Gaussian integral": (
        r"\int_{-\infty}^{\infty} e^{-\frac{x^2}{2\sigma^2}}\,dx = \sigma\sqrt{2\pi}",
        r"\sigma > 0",
    ),
    "the geometric series": (r"\sum_{k=0}^{\infty} r^k = \frac{1}{1 - r}", "|r| < 1"),
}


def split(givens):
    return [text.strip() for text in givens.split(";") if text.strip()]
