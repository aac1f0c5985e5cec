"""Apply fitted weights to new rows of predictions."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from exactweights.ensemble.members import default_names
from exactweights.ensemble.observations import NUMERIC
from exactweights.errors import InputError
from exactweights.exact.columns import side_by_side
from exactweights.exact.matrix import Vector
from exactweights.exact.numbers import Floats
from exactweights.progress import bar
from exactweights.tables.arrays import locate
from exactweights.tables.batches import Data, Request

Rows = Iterator[tuple[Sequence[str] | None, list[fmpq]]]
STEP = 1024  # rows at a time, since each result is as long as the weights


def combined(
    data: Data, names: Sequence[str], weights: Vector, floats: Floats, by_position: bool
) -> Rows:
    """The labels of some rows, and their weighted sums. Only members with a weight are read.

    Columns are matched by name, or by position if neither they nor the members have any.
    `by_position` allows that also where only one side has names.
    """
    labels, count = data.head.columns, data.head.cells.shape[1]
    used = [i for i, weight in enumerate(weights) if weight]
    unnamed = tuple(names) == default_names(len(names))
    if labels and not (unnamed and set(names).isdisjoint(labels) and by_position):
        places = locate([names[i] for i in used], labels, NUMERIC)
    elif count == len(names) and (unnamed or by_position):
        places = used
    else:
        raise InputError(
            f"the table has no header, and its {count} columns cannot be matched with the "
            f"{len(names)} members; name them"
        )
    return _rows(data, Request(places, floats, labels=True), [weights[i] for i in used])


def _rows(data: Data, request: Request, weights: Vector) -> Rows:
    with bar() as show:
        for batch in data.read(request):
            show(batch.done, "combining the rows")
            for rows in (slice(start, start + STEP) for start in range(0, len(batch), STEP)):
                block = side_by_side([column[rows] for column in batch.columns])
                yield batch.labels and batch.labels[rows], block @ weights
