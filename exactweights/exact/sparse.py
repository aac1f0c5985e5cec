"""Symmetric elimination in rationals, for a matrix that is mostly zeros.

Pivots are taken where they fill in least. Once the rest is crowded, FLINT takes it over.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence

from flint import fmpq, fmpq_mat, fmpz_mat

from exactweights.exact.linear import column_bases
from exactweights.exact.matrix import ZERO

Row = dict[int, fmpq]  # its entries that are not zero, by column

MAX_FILL = 200  # updates for one pivot; a step of FLINT's on the rest costs about as much


class Elimination:
    """Of the principal submatrix on some indices."""

    def __init__(self, matrix: Sequence[Mapping[int, fmpq]], indices: Iterable[int]) -> None:
        kept = set(indices)
        self._rows = {i: {j: x for j, x in matrix[i].items() if j in kept} for i in sorted(kept)}
        self._steps: list[tuple[int, int, fmpq, Row, Row]] = []
        self._zero: list[int] = []
        self._eliminate()

    def _eliminate(self) -> None:
        rows = self._rows
        waiting = [(len(row), i) for i, row in rows.items()]
        heapq.heapify(waiting)
        while waiting:
            length, i = heapq.heappop(waiting)
            if i not in rows or len(row := rows[i]) != length:
                continue
            if not row:
                self._zero.append(i)
                del rows[i]
                continue
            # With a zero on the diagonal, two pivots that mirror each other keep the symmetry.
            j = i if i in row else min(row, key=lambda j: len(rows[j]))
            if (length - 1) * (len(rows[j]) - 1) > MAX_FILL:
                continue
            touched = {*row, *rows[j]} - {i, j}
            self._pivot(i, j, [*rows[j]])
            if j != i:
                self._pivot(j, i, [k for k in row if k != j])
            for k in touched:
                heapq.heappush(waiting, (len(rows[k]), k))

    def _pivot(self, i: int, j: int, others: list[int]) -> None:
        """Clear column j from the other rows, with row i."""
        row = dict(self._rows.pop(i))
        pivot, multiples = row.pop(j), {}
        for k in (k for k in others if k != i):
            target = self._rows[k]
            multiples[k] = multiple = target.pop(j) / pivot
            for column, x in row.items():
                if entry := target.get(column, ZERO) - multiple * x:
                    target[column] = entry
                else:
                    del target[column]
        self._steps.append((i, j, pivot, row, multiples))

    def factors(self) -> Iterator["Factor"]:
        """On a quick choice of the indices that are independent, and then on a certain one."""
        rest = list(self._rows)
        # Each row gets a denominator of its own, which leaves its numbers far shorter.
        cleared = [
            fmpq_mat([[row.get(j, 0) for j in rest]]).numer_denom() for row in self._rows.values()
        ]
        crowded = [top.entries() for top, _ in cleared]
        for basis in column_bases(fmpz_mat(crowded)) if rest else [[]]:
            part = fmpz_mat([[crowded[i][j] for j in basis] for i in basis])
            scales = {rest[k]: fmpq(cleared[k][1]) for k in basis}
            yield Factor(
                self._steps, fmpq_mat(part), scales, [*self._zero, *(set(rest) - set(scales))]
            )


class Factor:
    def __init__(
        self,
        steps: list[tuple[int, int, fmpq, Row, Row]],
        crowded: fmpq_mat,
        scales: Row,
        dependent: list[int],
    ) -> None:
        self._steps, self._crowded, self._scales = steps, crowded, scales
        self.dependent = sorted(dependent)

    def solve(self, right: Mapping[int, fmpq]) -> Row:
        """Without the dependent unknowns, and their equations."""
        sides = {i: x for i, x in right.items() if x}
        for i, _, _, _, multiples in self._steps:
            if side := sides.get(i):
                for k, multiple in multiples.items():
                    sides[k] = sides.get(k, ZERO) - multiple * side
        solution: Row = {}
        if any(rest := [sides.get(i, ZERO) * scale for i, scale in self._scales.items()]):
            values = self._crowded.solve(fmpq_mat(len(rest), 1, rest)).entries()
            solution = {i: x for i, x in zip(self._scales, values, strict=True) if x}
        for i, j, pivot, row, _ in reversed(self._steps):
            known = (x * solution[k] for k, x in row.items() if k in solution)
            if total := sides.get(i, ZERO) - sum(known, ZERO):
                solution[j] = total / pivot
        return solution
