"""Apply fitted weights to new rows of predictions: one result for each row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from flint import fmpq

from exactweights.ensemble.certificate import ABOUT
from exactweights.errors import InputError, listing
from exactweights.exact.columns import side_by_side
from exactweights.exact.display import decimal, rounded
from exactweights.exact.matrix import ZERO, Vector
from exactweights.exact.numbers import to_rational
from exactweights.progress import bar
from exactweights.storage import files, structured
from exactweights.tables import labels, screening
from exactweights.tables.dataset import Batch, Dataset, Request, rough
from exactweights.tables.delimited import csv_text
from exactweights.tables.table import default_names

STEP = 1024  # rows at a time, since each result is as long as the weights


class Fitted(NamedTuple):
    names: Sequence[str]
    weights: Vector
    intercept: fmpq


def read_weights(path: Path) -> Fitted:
    """From what `solve --format json` or `--certificate` wrote."""
    with files.about(path):
        data = structured.read(path, "JSON")
        is_general = data.get("about") in ABOUT.values()
        listed, names = data.get("x" if is_general else "weights"), data.get("names")
        if not isinstance(listed, list) or not listed:
            raise InputError("there are no weights in it; save them with solve --format json")
        weights = [to_rational(x, f"weights[{i}]") for i, x in enumerate(listed)]
        names = names or default_names(len(weights))
        if not isinstance(names, list | tuple) or len(names) != len(weights):
            raise InputError("its names do not match its weights; save it again")
        intercept = to_rational(data.get("intercept") or 0, "the intercept")
        if data.get("about") == ABOUT[True] and weights[1:]:
            names, intercept = names[:-1], weights.pop()
        if sum(weights, ZERO) != 1 and not (is_general or data.get("free_sum") is True):
            raise InputError(
                f"its weights sum to {decimal(sum(weights, ZERO))}; they must sum to 1"
            )
    return Fitted(list(map(str, names)), weights, intercept)


def _used(weights: Vector) -> list[int]:
    """The members that have a weight. One column is read in any case, to count the rows."""
    return [i for i, weight in enumerate(weights) if weight] or [0]


def columns_for(
    dataset: Dataset, names: Sequence[str], weights: Vector, by_position: bool
) -> list[int]:
    """Those of the members that have a weight.

    They are matched by name, or by position if neither they nor the members have any.
    `by_position` allows that also where only one side has names.
    """
    header, count = dataset.head.columns, len(dataset.numeric)
    used = _used(weights)
    unnamed = tuple(names) == default_names(len(names))
    if header and not (unnamed and set(names).isdisjoint(header) and by_position):
        return dataset.locate([names[i] for i in used])
    if count != len(names) or not (unnamed or by_position):
        raise InputError(
            f"the table has no header, and its {count} columns cannot be matched with the "
            f"{len(names)} members; name them"
        )
    return [dataset.numeric[i] for i in used]


def combined(batch: Batch, fitted: Fitted) -> Iterator[fmpq]:
    """The weighted sum of each complete row, whose columns are those of `columns_for`."""
    weights = [fitted.weights[i] for i in _used(fitted.weights)]
    for start in range(0, len(batch), STEP):
        block = side_by_side([column[start : start + STEP] for column in batch.columns])
        sums = block @ weights
        yield from (x + fitted.intercept for x in sums) if fitted.intercept else sums


def as_csv(
    dataset: Dataset,
    fitted: Fitted,
    digits: int | None,
    allow_missing: bool,
    missing: Sequence[str] | None,
    notes: list[str],
) -> Iterator[str]:
    """Pieces of a table with the columns that identify each row, and then the prediction.

    That is rounded to `digits` digits, or else a fraction. `notes` receives what was skipped.
    """
    names, weights, _ = fitted
    numbers, titles = columns_for(dataset, names, weights, False), dataset.head.columns
    idle = [name for name, weight in zip(names, weights, strict=True) if not weight]
    others = [j for j, name in enumerate(dataset.names) if j not in numbers and name not in idle]
    kept = [j for j in others if _may_identify(dataset, j)]
    request = Request(numbers, "decimal", allow_missing, missing or (), True, kept)
    request = replace(request, remedy="leave its prediction empty with --allow-missing")
    heading = [titles[j] if titles else "" for j in kept]
    lines: list[Sequence[str]] = [
        [*heading, "ensemble" * ("prediction" in heading) or "prediction"]
    ]
    notes += [note for note in dataset.head.notes if not note.startswith("Columns")]
    if left := [dataset.head.title(j) for j in others if j not in kept]:
        notes.append(f"Columns left out, as neither members nor labels: {listing(left)}.")
    profile, empty = screening.Profile(dataset, numbers), 0
    with bar() as show:
        for batch in dataset.read(request):
            show(batch.done, "combining the rows")
            profile.add(batch)
            if missing is None or missing:
                screening.refuse_codes(profile)
            notes += [note for note in batch.notes if note not in notes]
            empty += len(batch.complete) - len(batch)
            values = (rounded(x, digits)[0] if digits else str(x) for x in combined(batch, fitted))
            results = (next(values) if complete else "" for complete in batch.complete)
            rows = zip(*batch.texts, results, strict=True)
            while lines := lines + list(islice(rows, STEP)):
                yield csv_text(lines)
                lines = []
    notes += [f"Rows with a missing value, and so an empty prediction: {empty:,}."] * bool(empty)


def _may_identify(dataset: Dataset, j: int) -> bool:
    """Any column might, except measurements: decimals in no order, after the first column."""
    if not j or j not in dataset.numeric or labels.named_as_index(dataset.names[j]):
        return True
    values = [rough(cell) for cell in dataset.head.cells[:, j]]
    whole = not any(x % 1 > 0 for x in values)
    return len(values) > 1 and (
        whole or (len(values) >= screening.ENOUGH and values == sorted(values))
    )
