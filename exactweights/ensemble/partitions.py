"""Add up what a function makes of each partition of a Dask collection."""

from collections.abc import Callable
from typing import Any, TypeVar

from exactweights.errors import InputError
from exactweights.tables.arrays import is_dask

T = TypeVar("T")
FAN_IN = 16


def total(summed: Callable[..., T], data: Any, actual: Any, row_weights: Any) -> T:
    """`summed` takes a partition of the data, with its `actual` and `row_weights`."""
    from dask.delayed import delayed

    if hasattr(data, "chunks"):
        if data.ndim != 2:
            raise InputError(f"the array has the shape {data.shape}; give rows and columns")
        data = data.rechunk({1: -1})
    blocks = _blocks(data, data, "the data")
    beside = zip(
        _blocks(actual, data, "actual"),
        _blocks(row_weights, data, "row_weights"),
        strict=True,
    )
    parts = [
        delayed(_part)(k, summed, block, actual=outcome, row_weights=weights)
        for k, (block, (outcome, weights)) in enumerate(zip(blocks, beside, strict=True))
    ]
    while len(parts) > 1:
        parts = [delayed(_merged)(*parts[k : k + FAN_IN]) for k in range(0, len(parts), FAN_IN)]
    found: T | None = parts[0].compute()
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
    if not is_dask(given) or given.npartitions != data.npartitions:
        raise InputError(
            f"{name} must have the same rows and partitions as the Dask collection; or give the "
            "name of one of its columns"
        )
    pieces = given.to_delayed()
    return list(getattr(pieces, "flat", pieces))


def _part(number: int, summed: Callable[..., T], block: Any, **beside: Any) -> T | None:
    try:
        return summed(block, **beside) if len(block) else None
    except InputError as error:
        raise InputError(f"in partition {number}, {error}") from None


def _merged(*parts: Any) -> Any:
    present = [part for part in parts if part is not None]
    return sum(present[1:], present[0]) if present else None
