"""A table of observations with a part for each column, and the pass that sums it up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from exactweights.errors import InputError, listing, quote
from exactweights.exact.numbers import Floats
from exactweights.exact.rows import indexes
from exactweights.exact.rows.batches import Batch, Data, Request
from exactweights.exact.rows.grain import grain
from exactweights.exact.tables import Table, locate
from exactweights.progress import bar
from exactweights.weights.members import Members, default_names
from exactweights.weights.sums import Kind, Sums

NUMERIC = "the columns of numbers"
MOST_FOLDS = 1000


@dataclass(frozen=True)
class Roles:
    """Which columns play which part. An integer is a place among the columns of numbers."""

    kind: Kind
    actual: str | int | None = None
    row_weights: str | int | None = None
    columns: Sequence[str] | None = None
    drop_missing: bool = False
    floats: Floats = "decimal"
    names: Any = None
    in_file: bool = False


@dataclass(frozen=True, eq=False)
class Stream:
    kind: Kind
    members: Members
    data: Data
    request: Request  # the members, then any actual value, then any weight
    weighted: bool
    notes: tuple[str, ...]

    @staticmethod
    def of(data: Data, roles: Roles) -> "Stream":
        head = data.head
        labels = head.columns or default_names(head.cells.shape[1])
        others = [
            j if isinstance(j, int) else locate([j], labels, NUMERIC)[0]
            for j in (roles.actual, roles.row_weights)
            if j is not None
        ]
        chosen, notes = [j for j in range(len(labels)) if j not in others], list(data.notes)
        if roles.columns is None:
            notes += _index_notes(head, chosen if roles.names is None else [], roles.in_file)
        else:
            chosen = locate(roles.columns, labels, NUMERIC)
        for k, j in enumerate(others):
            if j in chosen + others[:k]:
                raise InputError(
                    f"{quote(labels[j])} is the actual value or the row weight, and cannot be "
                    "anything else; leave it out of --columns"
                )
        if not chosen:
            raise InputError(f"{head.name} is empty of members; give at least one more column")
        named = bool(head.columns or roles.columns)
        picked = replace(
            head.take(columns=chosen), columns=tuple(labels[j] for j in chosen) if named else None
        )
        members = Members.of(picked, roles.names, roles.floats)
        if roles.in_file:
            parts = [f"members {listing([quote(labels[j]) for j in chosen])}"]
            titles = ["row weights"] if roles.actual is None else ["actual", "row weights"]
            parts += [f"{role} {quote(labels[j])}" for role, j in zip(titles, others, strict=False)]
            notes.append(f"Columns used: {'; '.join(parts)}.")
        request = Request([*chosen, *others], roles.floats, roles.drop_missing)
        return Stream(
            roles.kind, members, data, request, roles.row_weights is not None, tuple(notes)
        )

    def _batches(self, doing: str) -> Iterator[Batch]:
        rows = 0
        with bar() as show:
            for batch in self.data.read(self.request):
                rows += len(batch)
                show(batch.done, f"{doing} {rows:,} rows")
                yield batch

    def sums(self) -> Sums:
        return self.parts([])[0]

    def parts(self, cuts: Sequence[int]) -> list[Sums]:
        """The sums of consecutive parts. Each cut is the count of the rows before it."""
        sample = (self.data.head.cells[:, j] for j in self.request.columns[: len(self.members)])
        empty = replace(
            Sums.empty(self.kind, self.members), notes=self.notes, grain=tuple(map(grain, sample))
        )
        totals, edges, before = [empty] * (len(cuts) + 1), [0, *cuts, 2**62], 0
        for batch in self._batches("summed"):
            totals[0] += replace(empty, dropped=batch.dropped, notes=tuple(batch.notes))
            for k in range(len(totals)):
                start, stop = max(edges[k] - before, 0), min(edges[k + 1] - before, len(batch))
                if start < stop:
                    totals[k] += self._sum(batch, slice(start, stop), before + start)
            before += len(batch)
        return totals

    def _sum(self, batch: Batch, rows: slice, before: int) -> Sums:
        columns = [column[rows] for column in batch.columns]
        weights = columns.pop() if self.weighted else None
        if weights is not None and (signs := weights.signs()).min() < 0:
            row = before + int(signs.argmin()) + 1
            raise InputError(
                f"the weight of observation {row:,} is negative; weights are 0 or more"
            )
        return Sums.of(self.kind, self.members, columns, weights)

    def folds(self, count: int) -> list[Sums]:
        """Runs of rows whose lengths differ by at most one, the longer ones first."""
        if not isinstance(count, int | np.integer) or not 2 <= count <= MOST_FOLDS:
            raise InputError(f"folds is {quote(count)}; give a whole number from 2 to {MOST_FOLDS}")
        rows = sum(map(len, self._batches("counted")))
        if rows < count:
            raise InputError(
                f"{count} folds need as many rows, and there are {rows}; ask for fewer"
            )
        size, longer = divmod(rows, int(count))
        return self.parts([k * size + min(k, longer) for k in range(1, count)])


def _index_notes(head: Table, chosen: list[int], in_file: bool) -> Iterator[str]:
    """A column of years or row numbers must not become a member unless it is asked for."""
    for j in chosen if in_file or head.columns else ():
        named = head.columns and indexes.named_as_index(head.columns[j])
        if named or indexes.runs_like_an_index(list(map(_spelled, head.cells[:, j]))):
            found = f"{head.title(j)} looks like an index"
            if named or in_file:
                raise InputError(
                    f"{found} and not a member; name the members with --columns a,b,c (in Python: "
                    "columns=[...]), with that one if it is a member"
                )
            yield f"{found}, but was used as a member. Choose the members with columns=[...]."


def _spelled(cell: Any) -> str:
    return quote(cell) if isinstance(cell, int) else str(cell).removesuffix(".0")
