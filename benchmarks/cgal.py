"""Time nonnegative problems beside CGAL's exact solver: python benchmarks/cgal.py [MATRIX.csv ...]

It needs g++ and CGAL (Debian's libcgal-dev). Each matrix has a header, and both sides get its
doubles, scaled to unit size by a power of two. Without one, factor models are drawn.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import exactweights as ew


def median(job: Callable[[], Any]) -> float:
    times: list[float] = []
    while len(times) < 21 and sum(times) < 2:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def race(name: str, M: np.ndarray, peer: Path) -> None:
    M = np.ldexp(M, -np.frexp(M.max())[1])
    text = f"{len(M)} {' '.join(map(repr, M.ravel().tolist()))}"
    output = subprocess.run([peer], input=text, text=True, capture_output=True, check=True).stdout
    theirs, valid, *weights = map(float, output.split())
    problem = ew.Problem(M, floats="binary")
    ours = np.array(problem.solve(nonnegative=True).weights, dtype=float).ravel()
    assert valid
    assert np.abs(ours - weights).max() < 1e-14
    solve = median(lambda: problem.solve(nonnegative=True).weights)
    build = median(lambda: ew.Problem(M, floats="binary"))
    print(
        f"{name}: n={len(M)}, {np.count_nonzero(ours)} active. Ours {1000 * solve:.2f} ms, CGAL "
        f"{1000 * theirs:.2f} ms: {theirs / solve:.1f}x. Building: {1000 * build:.1f} ms"
    )


def factor_model(n: int, spread: float) -> np.ndarray:
    source = np.random.default_rng()
    returns = source.normal(size=(3 * n, 1)) * source.normal(1, spread, n).clip(0.3)
    covariance = np.cov((returns + source.normal(size=(3 * n, n))).T)
    return (covariance + covariance.T) / 2


if __name__ == "__main__":
    matrices = {
        Path(path).stem: np.loadtxt(path, delimiter=",", skiprows=1) for path in sys.argv[1:]
    }
    drawn = {f"drawn {n}": factor_model(n, 0.25) for n in (30, 100, 225, 500)}
    with TemporaryDirectory() as folder:
        peer, source = Path(folder, "peer"), Path(__file__).with_suffix(".cpp")
        subprocess.run(
            ["g++", "-O2", "-DNDEBUG", source, "-o", peer, "-lgmp", "-lmpfr"], check=True
        )
        for name, M in (matrices or drawn).items():
            race(name, M, peer)
