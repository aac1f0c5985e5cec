"""A table of observations with a part for each column: member, actual value or row weight."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from exactweights.ensemble.members import Members
from exactweights.errors import InputError, listing, quote
from exactweights.exact.numbers import Floats
from exactweights.progress import bar
from exactweights.tables import frames, screening
from exactweights.tables.arrays import is_collection
from exactweights.tables.dataset import Batch, Dataset, Request
from exactweights.tables.table import counting

Kind = Literal["residuals", "predictions", "samples"]
_LETTERS = {"residuals": "E", "predictions": "P", "samples": "X"}


@dataclass(frozen=True)
class Roles:
    """Which columns play which part, by name or by position, and which rows count."""

    kind: Kind
    actual: str | int | None = None
    row_weights: str | int | None = None
    columns: Sequence[str] | None = None
    drop_missing: bool = False
    missing: Sequence[str] | None = None  # codes; empty if no value is to be suspected of being one
    all_rows: bool = False
    floats: Floats = "decimal"
    names: Any = None
    in_file: bool = False


@dataclass(frozen=True, eq=False)
class Observations:
    roles: Roles
    members: Members
    dataset: Dataset
    request: Request  # the members, then any actual value, then any weight
    notes: tuple[str, ...]

    @staticmethod
    def of(dataset: Dataset, roles: Roles) -> "Observations":
        head, labels = dataset.head, dataset.names
        given = {"actual": roles.actual, "row weights": roles.row_weights}
        others = {
            role: j if isinstance(j, int) else dataset.locate([j])[0]
            for role, j in given.items()
            if j is not None
        }
        chosen = [j for j in dataset.numeric if j not in others.values()]
        if roles.columns is not None:
            chosen = dataset.locate(roles.columns)
        used = [*chosen, *others.values()]
        for j in others.values():
            if used.count(j) > 1:
                raise InputError(
                    f"{quote(labels[j])} is the actual value or the row weight, and cannot be "
                    "anything else; leave it out of --columns"
                )
        if not chosen:
            raise InputError(f"{head.name} is empty of members; give at least one more column")
        names = tuple(labels[j] for j in chosen)
        picked = replace(
            head.take([0], chosen), columns=names if head.columns or roles.columns else None
        )
        parts = [f"members {listing(list(map(quote, names)))}"]
        parts += [f"{role} {quote(labels[j])}" for role, j in others.items()]
        notes = (*head.notes, *[f"Columns used: {'; '.join(parts)}."] * roles.in_file)
        request = Request(
            used, roles.floats, roles.drop_missing, roles.missing or (), roles.all_rows
        )
        members = Members.of(picked, roles.names, roles.floats)
        return Observations(roles, members, dataset, request, notes)

    def batches(self, doing: str) -> Iterator[Batch]:
        """Files and named columns are screened on the way. Bare numbers are taken at their word."""
        roles, labels, rows = self.roles, self.members.labels, 0
        screened = roles.in_file or labels not in (None, counting(len(self.members)))
        values = self.request.numbers[: len(self.members) + (roles.actual is not None)]
        profile = screening.Profile(self.dataset, values) if screened else None
        with bar() as show:
            for batch in self.dataset.read(self.request):
                rows += len(batch)
                show(batch.done, f"{doing} {rows:,} rows")
                if profile:
                    profile.add(batch)
                yield batch
        if profile and (roles.missing is None or roles.missing):
            screening.refuse_codes(profile)
        if profile and not roles.all_rows:
            screening.refuse_statistics(profile)
        if profile and roles.columns is None and roles.names is None:
            screening.refuse_indexes(profile, has_outcome=roles.actual is not None)


def observations_in(
    kind: Kind,
    data: Any,
    actual: Any,
    names: Any,
    floats: Floats,
    row_weights: Any = None,
    columns: Any = None,
    drop_missing: bool = False,
    missing: Any = None,
    all_rows: bool = False,
) -> Observations:
    """`actual` and `row_weights` are each the name of a column, or a value for each row."""
    series = frames.columns_of(data, _LETTERS[kind])
    places: list[str | int | None] = []
    for role, given in (("actual", actual), ("row_weights", row_weights)):
        if isinstance(given, str) or (given is None and (role, kind) != ("actual", "predictions")):
            places.append(given)
        else:
            places.append(len(series))
            series.append(frames.column_beside(given, role, data, series[0]))
    if not len(series[0].values):
        raise InputError(f"{series[0].owner} is empty; give at least one row and one column")
    dataset = frames.dataset_of(
        lambda: iter([series]), len(series[0].values), frames.index_of(data)
    )
    chosen, codes = (
        _texts(columns, "columns", '"tree", "linear"'),
        _texts(missing, "missing", "-99"),
    )
    roles = Roles(kind, places[0], places[1], chosen, drop_missing, codes, all_rows, floats, names)
    return Observations.of(dataset, roles)


def _texts(given: Any, name: str, example: str) -> list[str] | None:
    if given is not None and not is_collection(given):
        raise InputError(f"{name} is {quote(given)}; give a list, such as [{example}]")
    return None if given is None else list(map(str, given))
