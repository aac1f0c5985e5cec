"""Time the solver beside its exact peers, in one run: python benchmarks/solver.py [SEED]

Our time runs from a NumPy array to SymPy weights, and includes the proof that M is positive
semidefinite and the test for a fragile optimum. Each side's weights are compared.
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy
from flint import fmpq, fmpq_mat, fmpz_mat

import exactweights as ew

Job = Callable[[], Any]


def ours(M: np.ndarray, **bounds: Any) -> Job:
    def job() -> Any:
        solution = ew.Problem(M).solve(**bounds)
        assert not solution.fragile
        return solution.weights

    return job


def flint_with_charpoly(M: np.ndarray) -> Job:
    """FLINT is handed ready integers, and keeps its own numbers: no conversion is timed."""
    entries = [fmpq(str(sympy.Rational(repr(x)))) for x in M.ravel().tolist()]
    A, _ = fmpq_mat(len(M), len(M), entries).numer_denom()

    def job() -> Any:
        assert all(c > 0 for c in (-A).charpoly().coeffs())
        x, _ = A.solve(fmpz_mat([[1]] * len(M))).numer_denom()
        return (x * fmpq(1, sum(x.entries()))).entries()

    return job


def sympy_inverse(M: np.ndarray, prove: bool) -> Job:
    def job() -> Any:
        A = sympy.Matrix([[sympy.Rational(repr(x)) for x in row] for row in M.tolist()])
        assert not prove or A.is_positive_definite
        x = A.inv() * sympy.ones(len(M), 1)
        return x / sum(x)

    return job


def race(first: Job, second: Job, seconds: float = 6) -> tuple[float, float]:
    """Median times, from alternating runs."""
    times: tuple[list[float], list[float]] = [], []
    end = time.perf_counter() + seconds
    while len(times[0]) < 3 or time.perf_counter() < end:
        for job, log in zip((first, second), times, strict=True):
            sympy.core.cache.clear_cache()  # else a repeated job is only looked up
            start = time.perf_counter()
            job()
            log.append(time.perf_counter() - start)
    return statistics.median(times[0]), statistics.median(times[1])


def main(seed: int) -> None:
    draw = np.random.default_rng(seed)

    def covariance(n: int) -> np.ndarray:
        return np.cov(draw.normal(size=(3 * n, n)).T)

    doubles, short = covariance(200), {n: covariance(n).round(4) for n in (100, 10, 3)}
    print("| Job | Peer | Ours | Peer's | Ratio | Target |\n|---|---|---|---|---|---|")
    for name, M, peer, job, target in (
        ("n=200, doubles", doubles, "FLINT `solve` + `charpoly`", flint_with_charpoly(doubles), 10),
        ("n=100, four decimals", short[100], "SymPy `inv`", sympy_inverse(short[100], False), 50),
        *(
            (
                f"n={n}, four decimals",
                short[n],
                "SymPy `is_positive_definite` + `inv`",
                sympy_inverse(short[n], True),
                goal,
            )
            for n, goal in ((10, 10), (3, 3))
        ),
    ):
        assert [(w.p, w.q) for w in ours(M)()] == [(w.p, w.q) for w in job()]
        a, b = race(ours(M), job)
        print(
            f"| {name} | {peer} | {a * 1e3:.3g} ms | {b * 1e3:,.1f} ms | {b / a:.1f}x | {target}x |"
        )
    bounded = ours(doubles, nonnegative=True)
    a, b = race(bounded, ours(doubles))
    name = f"n=200, doubles, nonnegative, {sum(w != 0 for w in bounded())} active"
    times = f"{a * 1e3:.3g} ms | {b * 1e3:,.1f} ms | {a / b:.2f} of its time"
    print(f"| {name} | our sum-to-one | {times} | at most 3 |")

    rho, s, t = sympy.symbols("rho s t")
    C = sympy.Matrix(5, 5, lambda i, j: s**2 * rho ** abs(i - j) + (t * i if i == j else 0))

    def by_sympy() -> Any:
        x = C.inv() * sympy.ones(5, 1)
        return (x / sum(x)).applyfunc(sympy.factor)

    a, b = race(lambda: ew.Problem(C).solve(), by_sympy)
    times = f"{a * 1e3:.3g} ms | {b * 1e3:,.1f} ms | {b / a:.1f}x"
    print(f"| n=5, three symbols, with conditions | SymPy `inv` + `factor` | {times} | under 2 s |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 0)
