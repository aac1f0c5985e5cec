"""The members' means, from a small table or from a list typed as an option."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from exactweights.ensemble.members import Members, default_names
from exactweights.errors import InputError, listing
from exactweights.exact.matrix import Vector
from exactweights.exact.numbers import looks_numeric
from exactweights.storage import files
from exactweights.tables import delimited, readers
from exactweights.tables.arrays import Table, locate
from exactweights.tables.delimited import DecimalMark, is_number, is_text
from exactweights.tables.frames import UNNAMED
from exactweights.tables.indexes import named_as_index

_MEAN = re.compile(r"means?", re.IGNORECASE)


def read(given: str, members: Members, decimal: DecimalMark | None) -> Vector:
    """One column or one row, or the one named mean. Names in the table are the members'."""
    if not given or (looks_numeric(given.split(",")[0]) and not os.path.exists(given)):
        return members.vector(given.split(","), "--means")[0].entries()
    with files.on_disk(Path(given)) as path:
        cells, separator = readers.texts(path, decimal)
        found = [*_lists(cells, members.names), *_lists(cells.T, members.names)]
        # A list beside the names is meant rather than one without, and one named mean above all.
        best = [values for rank, values in found if rank == max(rank for rank, _ in found)]
        if not best or any(values != best[0] for values in best):
            raise InputError(
                f"{'several lists' if best else 'no list'} of means for {listing(members.names)} "
                "can be made out; give one row or column, beside those names or in their order, "
                "and name it mean"
            )
        table = Table(
            "means", np.array([best[0]], dtype=object).T, rows=members.names, is_vector=True
        )
        return (
            delimited.with_decimal_points(table, separator, decimal)[0].read("decimal")[0].entries()
        )


def _lists(
    cells: np.ndarray, names: tuple[str, ...]
) -> Iterator[tuple[tuple[bool, bool], list[str]]]:
    """Each column that could hold the means, and whether it has the names and the heading mean."""
    columns: list[list[str]] = cells.T.tolist()
    folded = {name.casefold() for name in names}
    keys = [column for column in columns if folded <= {cell.casefold() for cell in column}]
    for column in columns:
        key = next((key for key in keys if key is not column), None)
        if key:
            places = locate(names, key, "the names of the means")
        else:
            places = [i for i, cell in enumerate(column) if is_number(cell)]
            if len(places) != len(names):
                continue
            labelled = any(all(is_text(other[i]) for i in places) for other in columns)
            if labelled and names != default_names(len(names)):
                continue
        heading = column[min(places) - 1] if min(places) else None
        index = heading is not None and (UNNAMED.fullmatch(heading) or named_as_index(heading))
        values = [column[i] for i in places]
        if any(map(is_number, values)) and not (index and column is columns[0] and columns[1:]):
            yield (bool(key), any(map(_MEAN.fullmatch, column[: min(places)]))), values
