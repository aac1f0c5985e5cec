"""Arrays, frames and Dask collections, and the options for them, brought to their sums."""

from typing import Any

from exactweights.errors import InputError, quote
from exactweights.exact.numbers import Floats
from exactweights.exact.rows import frames
from exactweights.exact.tables import is_collection
from exactweights.weights.stream import Roles, Stream
from exactweights.weights.sums import Kind, Sums

_LETTERS = {"residuals": "E", "predictions": "P", "samples": "X"}
FAN_IN = 16


def stream(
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


def total(kind: Kind, data: Any, actual: Any, names: Any, floats: Floats, **options: Any) -> Sums:
    if not frames.is_dask(data):
        return stream(kind, data, actual, names, floats, **options).sums()
    from dask.delayed import delayed

    if hasattr(data, "chunks"):
        if data.ndim != 2:
            raise InputError(f"the array has the shape {data.shape}; give rows and columns")
        data = data.rechunk({1: -1})
    blocks = _blocks(data, data, "the data")
    beside = zip(
        _blocks(actual, data, "actual"),
        _blocks(options.pop("row_weights", None), data, "row_weights"),
        strict=True,
    )
    parts = [
        delayed(_part)(k, kind, block, outcome, names, floats, row_weights=weights, **options)
        for k, (block, (outcome, weights)) in enumerate(zip(blocks, beside, strict=True))
    ]
    while len(parts) > 1:
        parts = [delayed(_merged)(*parts[k : k + FAN_IN]) for k in range(0, len(parts), FAN_IN)]
    found: Sums | None = parts[0].compute()
    if found is None:
        raise InputError("the data have no rows; give at least one")
    return found


def _blocks(given: Any, data: Any, name: str) -> list[Any]:
    """The pieces of `given` that go with each block of rows of `data`."""
    if given is None or isinstance(given, str):
        return [given] * int(data.npartitions)
    if hasattr(data, "chunks") and given is not data and hasattr(given, "shape"):
        import dask.array

        given = dask.array.asarray(given)
        if given.shape[0] == data.shape[0]:  # neither is NaN, which stands for unknown
            given = given.rechunk({0: data.chunks[0]})
    if not frames.is_dask(given) or given.npartitions != data.npartitions:
        raise InputError(
            f"{name} must have the same rows and partitions as the Dask collection; or give the "
            "name of one of its columns"
        )
    pieces = given.to_delayed()
    return list(getattr(pieces, "flat", pieces))


def _part(number: int, kind: Kind, block: Any, *rest: Any, **options: Any) -> Sums | None:
    try:
        return stream(kind, block, *rest, **options).sums() if len(block) else None
    except InputError as error:
        raise InputError(f"in partition {number}, {error}") from None


def _merged(*parts: Sums | None) -> Sums | None:
    present = [part for part in parts if part is not None]
    return sum(present[1:], present[0]) if present else None
