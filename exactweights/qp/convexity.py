"""Decide whether a Hessian is positive semidefinite, one connected block at a time."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactweights.errors import NotPositiveSemidefiniteError, listing
from exactweights.exact.definite import Proof, Witness, decide
from exactweights.exact.display import brief
from exactweights.exact.matrix import Matrix
from exactweights.progress import announce
from exactweights.qp.statement import Statement


class Block(NamedTuple):
    variables: list[int]
    proof: Proof


def blocks(stated: Statement) -> list[Block]:
    """Raises `NotPositiveSemidefiniteError`. A variable with no curvature is in no block."""
    announce("proving the program convex")
    found = []
    for variables in connected(stated.hessian):
        outcome = decide(stated.hessian.principal(variables))
        if isinstance(outcome, Witness):
            raise _refusal(stated, dict(zip(variables, outcome.vector, strict=True)))
        found.append(Block(variables, outcome))
    return found


def is_definite(found: list[Block], size: int) -> bool:
    return sum(len(x.variables) for x in found if x.proof.definite) == size


def connected(matrix: Matrix) -> Iterator[list[int]]:
    linked = matrix.ints.astype(bool)
    left = np.array(linked.any(axis=1))
    for first in (i for i in range(len(left)) if left[i]):
        reached, edge = [], np.array([first])
        while edge.size:
            reached += edge.tolist()
            left[edge] = False
            edge = np.flatnonzero(linked[edge].any(axis=0) & left)
        yield sorted(reached)


def _refusal(stated: Statement, witness: dict[int, int]) -> NotPositiveSemidefiniteError:
    vector = [witness.get(j, 0) for j in range(len(stated))]
    value = stated.scale * stated.hessian.quadratic(list(map(fmpq, vector)))
    entries = listing([f"{stated.names[j]} = {brief(fmpq(x))}" for j, x in witness.items() if x], 8)
    matrix, sign = ("-P", "-") if stated.is_negated else ("P", "")
    return NotPositiveSemidefiniteError(
        f"{matrix} is not positive semidefinite, so the program is not convex: the vector v with "
        f"{entries}, and otherwise 0, gives {sign}v'Pv = {brief(value)}. Correct P; or if it is a "
        "rounded X'X, give X and y. --format json prints v; in Python it is the error's `witness`",
        tuple(vector),
        Fraction(int(value.p), int(value.q)),
    )
