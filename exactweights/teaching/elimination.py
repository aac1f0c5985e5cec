"""Gaussian elimination as it is done by hand, with every row operation written out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flint import fmpq

from exactweights.exact.matrix import ZERO, Vector, dot
from exactweights.render.pages.blocks import Block, Equation, chain, say
from exactweights.teaching.notation import Notation


@dataclass(frozen=True)
class Operation:
    row: int
    pivot: int
    multiple: fmpq
    before: Vector
    after: Vector


@dataclass(frozen=True)
class Elimination:
    """No rows are swapped: in a semidefinite matrix, only zeros stand below a pivot of zero."""

    rows: Sequence[Vector]  # triangular, with any right-hand side as the last column
    operations: Sequence[Operation]

    @staticmethod
    def of(system: Sequence[Vector]) -> "Elimination":
        rows, operations = list(system), []
        for k in range(len(rows)):
            for i in range(k + 1, len(rows)):
                if rows[i][k]:
                    multiple = rows[i][k] / rows[k][k]
                    after = [a - multiple * b for a, b in zip(rows[i], rows[k], strict=True)]
                    operations.append(Operation(i, k, multiple, rows[i], after))
                    rows[i] = after
        return Elimination(rows, operations)

    @property
    def pivots(self) -> list[fmpq]:
        return [row[k] for k, row in enumerate(self.rows)]

    @property
    def lower(self) -> list[list[fmpq]]:
        """L, such that the matrix is L diag(pivots) L'."""
        size = len(self.rows)
        multiples = {(step.row, step.pivot): step.multiple for step in self.operations}
        return [
            [multiples.get((i, j), fmpq(int(i == j))) for j in range(size)] for i in range(size)
        ]

    @property
    def solution(self) -> list[fmpq]:
        """With zero for each unknown that has no pivot."""
        values = [ZERO] * len(self.rows)
        for k, row in reversed(list(enumerate(self.rows))):
            if row[k]:
                values[k] = (row[-1] - dot(row[:-1], values)) / row[k]
        return values

    def steps(self, unknowns: Sequence[str], write: Notation) -> Iterator[Block]:
        if self.operations:
            yield say("Clear the entries below the diagonal. Each row ends in its right-hand side.")
        for step in self.operations:
            pivot_row = write.row(self.rows[step.pivot])
            taken = write.sum([(fmpq(1), write.row(step.before)), (-step.multiple, pivot_row)])
            yield chain(taken, write.row(step.after))
        if self.operations:
            yield say("Substitute back, from the last row to the first.")
        values = self.solution
        for k, row in reversed(list(enumerate(self.rows))):
            if row[k]:
                yield _substitution(unknowns[k], row[k:], values[k:], write)
            else:
                yield say(f"Row {k + 1} is all zeros, so ${unknowns[k]}$ is free; take it to be 0.")


def _substitution(unknown: str, row: Vector, values: Vector, write: Notation) -> Equation:
    pivot, *others, right = row
    known = zip(others, values[1:], strict=True)
    terms = [(-a, rf" \cdot {write.factor(x)}") for a, x in known if a and x]
    if not terms:
        return chain(unknown, write.quotient(right, pivot), write.number(values[0]))
    rest = write.sum([(right, ""), *terms])
    return chain(
        unknown, rf"\left({rest}\right) \div {write.factor(pivot)}", write.number(values[0])
    )
