"""Time general programs beside CGAL's exact solver: python benchmarks/programs.py FILE.qps[.gz]...

It needs g++ and CGAL (Debian's libcgal-dev). Start-up and reading are left out on both sides. Our
time includes the proof of convexity, which CGAL does not make. The two values must be equal.
"""

import gzip
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import scipy.sparse  # noqa: F401  (imported here, so that the first program does not pay for it)
from flint import fmpq

import exactweights as ew
from exactweights.qp import mps
from exactweights.qp.statement import Statement

PATIENCE = 20  # seconds


def for_cgal(stated: Statement) -> Iterator[str]:
    H = stated.hessian
    yield from (f"P {i} {j} {H[i, j]}" for i, j in np.argwhere(H.ints).tolist() if j <= i)
    yield from (f"q {j} {x}" for j, x in enumerate(stated.linear))
    sides = [
        (row, sign, limit)
        for row in stated.rows
        for sign, limit in (
            [(0, row.lower)] if row.is_equality else [(1, row.lower), (-1, row.upper)]
        )
        if limit is not None
    ]
    for k, (row, sign, limit) in enumerate(sides):
        yield from (f"a {k} {j} {x}" for j, x in row.terms.items())
        yield f"b {k} {sign} {limit}"
    for kind, side in (("l", stated.bounds.lower), ("u", stated.bounds.upper)):
        yield from (f"{kind} {j} {x}" for j, x in enumerate(side) if x is not None)


def race(path: Path, peer: Path) -> tuple[float, float | None]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        stated = mps.read(file.read())
    start = time.perf_counter()
    value = ew.QuadraticProgram.of(stated).solve().value
    ours, text = time.perf_counter() - start, "\n".join(for_cgal(stated))
    try:
        run = subprocess.run(
            [peer], input=text, text=True, capture_output=True, timeout=PATIENCE, check=True
        )
    except subprocess.TimeoutExpired:
        return ours, None
    theirs, found = run.stdout.split()
    assert fmpq(found) + stated.constant == fmpq(value.p, value.q)
    return ours, float(theirs)


if __name__ == "__main__":
    ew.QuadraticProgram(np.identity(20), lb=0).solve().value  # noqa: B018  (it imports the rest)
    ratios = []
    with TemporaryDirectory() as folder:
        peer, source = Path(folder, "peer"), Path(__file__).with_suffix(".cpp")
        subprocess.run(
            ["g++", "-O2", "-DNDEBUG", source, "-o", peer, "-lgmp", "-lmpfr"], check=True
        )
        for path in map(Path, sys.argv[1:]):
            try:
                ours, theirs = race(path, peer)
            except ew.NotPositiveSemidefiniteError:
                continue
            ratios += [theirs / ours] if theirs and theirs > 0.1 else []
            print(
                f"{path.name:18} ours {ours:6.3f} s, CGAL "
                f"{f'{theirs:.3f}' if theirs else 'over 20'} s",
                flush=True,
            )
    mean = statistics.geometric_mean(ratios)
    print(
        f"Where CGAL takes from 0.1 to {PATIENCE} s ({len(ratios)} programs): {mean:.1f}x, "
        f"and at least {min(ratios):.1f}x"
    )
