"""Compare a frontier with published points: python benchmarks/frontier.py COV MEANS POINTS

POINTS is a CSV whose rows begin with a mean and a variance, or a standard deviation if that column
is named Risk. The peer is PyPortfolioOpt's critical line method, in floats.
"""

import csv
import sys
import time
from fractions import Fraction

import numpy as np
from pypfopt import CLA

import exactweights as ew


def rows(path: str) -> list[list[str]]:
    with open(path, newline="") as file:
        return list(csv.reader(file))


def main(covariance: str, means: str, published: str) -> None:
    M, m, (header, *points) = rows(covariance)[1:], [x for _, x in rows(means)[1:]], rows(published)
    start = time.perf_counter()
    frontier = ew.Problem(M).frontier(m, nonnegative=True)
    corners = frontier.corners
    traced = time.perf_counter() - start
    if header[1] == "Risk":
        ours = [[float(c.mean), float(c.risk) ** 0.5, *map(float, c.weights)] for c in corners]
        miss = np.abs(np.array(ours) - np.delete(np.array(points, dtype=float), 2, axis=1)).max()
    else:
        miss = max(abs(float(frontier.risk_at(mean) - Fraction(risk))) for mean, risk in points)
    whole = time.perf_counter() - start
    print(f"{len(corners)} corners in {traced:.2f} s; {len(points)} points in {whole:.2f} s in all")
    print(f"the largest difference from a published figure is {miss:.1e}")
    start = time.perf_counter()
    CLA(np.array(m, dtype=float), np.array(M, dtype=float)).min_volatility()
    print(f"PyPortfolioOpt's corners take {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
