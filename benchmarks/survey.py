"""Time each step on many kinds of problem, to find the worst: python benchmarks/survey.py [N ...]

FLINT's bare solve of ready integers stands beside them, where the matrix is regular. It proves
nothing about M, and knows no bounds.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
import sympy  # noqa: F401  so that no step pays for its import
from flint import fmpz_mat

import exactweights as ew
from exactweights import verify


def problems(n: int, source: np.random.Generator) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    X = source.normal(size=(3 * n, n))
    doubles, market = np.cov(X.T), np.cov((X + 3 * source.normal(size=(3 * n, 1)) * X[0]).T)
    wholes = source.integers(-9, 10, (3 * n, n))
    yield "doubles", doubles, {}
    yield "four decimals", doubles.round(4), {}
    yield "doubles, dense support", doubles, {"nonnegative": True}
    yield "doubles, sparse support", market + np.outer(*[3 + abs(X[1])] * 2), {"nonnegative": True}
    basis = np.linalg.qr(X[:n])[0]
    graded = basis * np.logspace(0, -13, n) @ basis.T
    yield "condition 1e13", (graded + graded.T) / 2, {}
    wholes[:, -1] = wholes[:, 0]
    yield "one duplicate", wholes.T @ wholes, {}
    yield "half rank", wholes[: n // 2].T @ wholes[: n // 2], {}
    yield "half rank, nonnegative", wholes[: n // 2].T @ wholes[: n // 2], {"nonnegative": True}
    if n <= 100:
        below = source.integers(2, 1000, (n, n))
        entry = np.frompyfunc(lambda k: Fraction(1, int(k)), 1, 1)(
            np.tril(below) + np.tril(below, -1).T
        )
        yield "unrelated denominators", entry + np.eye(n, dtype=int) * n, {}


def timed(job: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, str]:
    start = time.perf_counter()
    result = job(*arguments, **options)
    return result, f"{1000 * (time.perf_counter() - start):10.1f}"


def bare(problem: ew.Problem) -> str:
    A = fmpz_mat(problem.moments.matrix.ints.tolist())
    return timed(A.solve, fmpz_mat([[1]] * A.nrows()))[1] if problem.moments.definite else ""


def main(sizes: list[int]) -> None:
    source = np.random.default_rng()
    steps = ("problem", "solve", "weights", "print", "certify", "verify", "FLINT")
    print(f"{'milliseconds':34}" + "".join(f"{step:>10}" for step in steps))
    for n in sizes:
        for name, M, bounds in problems(n, source):
            problem, built = timed(ew.Problem, M)
            solution, solved = timed(problem.solve, **bounds)
            times = [built, solved, timed(getattr, solution, "weights")[1], timed(str, solution)[1]]
            text, written = timed(lambda s: json.dumps(s.certificate), solution)
            times += [written, timed(verify.verify, verify.load(text))[1], bare(problem)]
            print(f"{n:5} {name:28}" + "".join(times), flush=True)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [2, 10, 50, 200])
