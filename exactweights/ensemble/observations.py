"""A table of observations with a part for each column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from exactweights.ensemble.members import Members, default_names
from exactweights.errors import InputError, listing, quote
from exactweights.exact.numbers import Floats
from exactweights.progress import bar
from exactweights.tables import frames, indexes
from exactweights.tables.arrays import Table, is_collection, locate
from exactweights.tables.batches import Batch, Data, Request

NUMERIC = "the columns of numbers"
Kind = Literal["residuals", "predictions", "samples"]
_LETTERS = {"residuals": "E", "predictions": "P", "samples": "X"}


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

    def batches(self, doing: str) -> Iterator[Batch]:
        rows = 0
        with bar() as show:
            for batch in self.data.read(self.request):
                rows += len(batch)
                show(batch.done, f"{doing} {rows:,} rows")
                yield batch


def stream_of(
    kind: Kind,
    data: Any,
    actual: Any,
    names: Any,
    floats: Floats,
    row_weights: Any = None,
    columns: Any = None,
    drop_missing: bool = False,
) -> Stream:
    """`actual` and `row_weights` are each the name of a column, or a value for each row."""
    if columns is not None and not is_collection(columns):
        raise InputError(f'columns is {quote(columns)}; give a list, such as ["tree", "linear"]')
    name = _LETTERS[kind]
    series = frames.columns_of(data, name)
    rows, width = len(series[0].values), sum(map(frames.holds_numbers, series))
    roles: list[str | int | None] = []
    for role, given in (("actual", actual), ("row_weights", row_weights)):
        if isinstance(given, str) or (given is None and (role, kind) != ("actual", "predictions")):
            roles.append(given)
        else:
            series.append(frames.vector_of(given, role, data, rows, name))
            roles.append(width)
            width += 1
    table = frames.data_in(name, series, frames.index_of(data))
    chosen = None if columns is None else list(map(str, columns))
    return Stream.of(table, Roles(kind, roles[0], roles[1], chosen, drop_missing, floats, names))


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
