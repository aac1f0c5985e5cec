"""The plainest program for weights: they sum to one, within bounds that allow it."""

import numpy as np

from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector
from exactweights.qp.active_set import minimise
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum, settled
from exactweights.qp.program import Program


def sum_to_one(matrix: Matrix, bounds: Bounds, definite: bool) -> Optimum:
    program = Program(matrix, np.ones((1, len(matrix)), dtype=object), [ONE], bounds, definite)
    return settled(program, minimise(program, starting_weights(matrix, bounds)))


def starting_weights(matrix: Matrix, bounds: Bounds) -> Vector:
    """Within the bounds, and as near to a sum of one as they allow."""
    sides, diagonal = zip(bounds.lower, bounds.upper, strict=True), matrix.ints.diagonal().tolist()
    start = [bounds.clip(i, ZERO) if low or high else ZERO for i, (low, high) in enumerate(sides)]
    missing = ONE - sum(filter(None, start), ZERO)
    for i in sorted(range(len(start)), key=diagonal.__getitem__):  # the best members first
        if not missing:
            break
        filled = bounds.clip(i, start[i] + missing)
        start[i], missing = filled, missing - (filled - start[i])
    return start
