"""Time the summing of rows beside its peers: python benchmarks/rows.py [SEED] [--ten-times]

The CSV jobs are whole processes, start-up included, and run on Linux or macOS.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars
from flint import fmpz_mat

import exactweights as ew

ROUNDED = """
import sys, time, numpy as np, pandas as pd
start = time.perf_counter()
E = pd.read_csv(sys.argv[1]).to_numpy()
x = np.linalg.solve(E.T @ E, np.ones(E.shape[1]))
print(time.perf_counter() - start, *(x / x.sum()))
"""


def errors(source: np.random.Generator, rows: int) -> np.ndarray:
    return source.normal(size=(rows, 20)) + source.normal(size=(rows, 1))


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


def flint_product(E: np.ndarray) -> tuple[fmpz_mat, int]:
    shift = 53 - int(np.frexp(E)[1].min())
    A = fmpz_mat(*E.shape, list(map(int, np.ldexp(E, shift).ravel().tolist())))
    return A.transpose() * A, 4**shift * len(E)


def arrays(source: np.random.Generator) -> None:
    E = errors(source, 200_000)
    jobs = {
        "FLINT, with conversion": lambda: flint_product(E),
        "binary": lambda: ew.Problem.from_residuals(E, floats="binary"),
        "decimal": lambda: ew.Problem.from_residuals(E),
        "decimal, of six-place numbers": lambda short=E.round(6): ew.Problem.from_residuals(short),  # noqa: B008
    }
    runs = [{name: timed(job) for name, job in jobs.items()} for _ in range(3)]
    (product, divisor), problem = (runs[0][name][1] for name in list(jobs)[:2])
    assert list(problem.matrix * divisor) == list(map(int, product.entries()))
    times = {name: statistics.median(run[name][0] for run in runs) for name in jobs}
    for name, seconds in times.items():
        ratio = times["FLINT, with conversion"] / seconds
        print(f"200,000 x 20 doubles, {name}: {seconds:.3f} s, {ratio:.1f}x FLINT", flush=True)


def process(*arguments: Any) -> tuple[float, float, str]:
    """Seconds, peak megabytes, and the output. A process in between keeps out our memory."""
    meter = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", meter, sys.executable, *map(str, arguments)]
    seconds, done = timed(
        lambda: subprocess.run(command, capture_output=True, check=True, text=True)
    )
    output, _, peak = done.stdout.strip().rpartition("\n")
    return seconds, int(peak) / (1e6 if sys.platform == "darwin" else 1e3), output


def tables(source: np.random.Generator, path: Path, millions: int) -> None:
    with path.open("wb") as file:
        for k in range(4 * millions):
            frame = polars.DataFrame(errors(source, 250_000))
            frame.write_csv(file, include_header=k == 0, float_precision=6)
    ours = "-m", "exactweights", "solve", path, "--as", "residuals"
    if millions > 1:
        seconds, peak, _ = process(*ours)
        print(f"CSV of {millions} million rows: {seconds:.1f} s, {peak:.0f} MB")
        return
    runs = [(process(*ours), process("-c", ROUNDED, path)) for _ in range(5)]
    first = float(runs[0][0][2].splitlines()[1].split()[1].lstrip("~"))
    assert abs(first - float(runs[0][1][2].split()[1])) < 1e-9
    exact, whole = (statistics.median(run[k][0] for run in runs) for k in (0, 1))
    bare = statistics.median(float(peer[2].split()[0]) for _, peer in runs)
    print(f"CSV of a million rows: {exact:.2f} s, {max(run[0][1] for run in runs):.0f} MB")
    print(
        f"  pandas and NumPy: {whole:.2f} s, {runs[0][1][1]:.0f} MB; ours is {exact / whole:.1f}x"
    )
    print(
        f"  the same without their imports: {bare:.2f} s; ours is {exact / bare:.1f}x", flush=True
    )


if __name__ == "__main__":
    source = np.random.default_rng(int(next((a for a in sys.argv[1:] if a.isdigit()), os.getpid())))
    arrays(source)
    with TemporaryDirectory() as folder:
        for millions in (1, 10) if "--ten-times" in sys.argv else (1,):
            tables(source, Path(folder, "errors.csv"), millions)
