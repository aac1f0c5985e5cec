"""Time each command as a whole process, on small and large input: python benchmarks/commands.py"""

import resource
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

SMALL = [
    "--help",
    "solve examples/forecasters.toml --certificate small.json",
    "verify small.json",
    "compare examples/validation.csv --actual actual --folds 3",
    "members examples/validation.csv --actual actual",
    "predict examples/weights.json examples/new.csv",
    "frontier examples/forecasters.toml --means examples/means.csv --nonnegative",
    "check examples/chapter.md",
    "key examples/forecasters.toml",
    "explore",
    "vectors -o vectors.json",
    "audit numpy-solve",
]
LARGE = [
    "solve m200.csv --certificate large.json",
    "verify large.json",
    "compare m200.csv",
    "key m200.csv",
    "members m50.csv",
    "frontier m50.csv --means means.csv --nonnegative",
    "compare rows.csv --as residuals --folds 10",
    "predict weights.json rows.csv -o predictions.csv",
    "exam -n 200 --seed 1 -o a",
    "exam -n 200 --seed 1 -o b --format pdf",
    "exam -n 200 --seed 1 -o c --topics all",
    "solve m1000.npy --format json",
]


def prepare(folder: Path) -> None:
    shutil.copytree(Path(__file__).parent.parent / "examples", folder / "examples")
    source = np.random.default_rng()
    for n in (50, 200):
        np.savetxt(folder / f"m{n}.csv", np.cov(source.normal(size=(n, 3 * n))), "%.17g", ",")
    np.save(folder / "m1000.npy", np.cov(source.normal(size=(1000, 3000))))
    np.savetxt(folder / "means.csv", source.random(50), "%.4f")
    np.savetxt(folder / "rows.csv", source.normal(size=(200_000, 20)), "%.6f", ",")
    fitted = run("solve rows.csv --as residuals --format json", folder)[1]
    (folder / "weights.json").write_bytes(fitted)


def run(line: str, folder: Path) -> tuple[float, bytes]:
    start = time.perf_counter()
    command = [sys.executable, "-m", "exactweights", *line.split()]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    assert b"Traceback" not in done.stderr, done.stderr
    return time.perf_counter() - start, done.stdout


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        prepare(Path(name))
        for line in SMALL + LARGE:
            seconds = statistics.median(
                run(line, Path(name))[0] for _ in range(1 + 4 * (line in SMALL))
            )
            print(f"{seconds:6.2f} s  {line}", flush=True)
    print(f"The most memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1000} MB")
