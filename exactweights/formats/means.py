"""The members' means, from a small table or from a list typed as an option."""

import os
from dataclasses import replace
from pathlib import Path

from exactweights.errors import InputError
from exactweights.exact.matrix import Vector
from exactweights.exact.numbers import looks_numeric
from exactweights.exact.tables import Table, locate
from exactweights.formats import files, tables
from exactweights.formats.source import Options
from exactweights.weights.members import Members


def read(given: str, members: Members, options: Options) -> Vector:
    """One column or one row. If it has names, they are matched with the members'."""
    typed = given.split(",")
    if all(map(looks_numeric, typed)) and not os.path.exists(given):
        return members.vector(typed, "--means")[0].entries()
    with files.on_disk(Path(given)) as path:
        table = _as_column(tables.small(path, options.decimal), len(members))
        if table.rows and options.columns and len(table.rows) > len(members):
            table = table.take(rows=locate(members.names, table.rows, "the names of the means"))
        return members.vector(table, "the list of means")[0].entries()


def _as_column(table: Table, count: int) -> Table:
    height, width = table.cells.shape
    if width == 1:
        return table
    if height == 1:
        return Table("means", table.cells.T, rows=table.columns, is_vector=True)
    named = [
        j for j, name in enumerate(table.columns or ()) if name.casefold() in ("mean", "means")
    ]
    if len(named) != 1:
        raise InputError(
            f"it has {height} rows and {width} columns of numbers; give the {count} means in one "
            "row or column, or name their column mean"
        )
    # Any other first column of numbers names the members, as in 7203,0.05.
    keys = table.rows or (tuple(map(str, table.cells[:, 0])) if named != [0] else None)
    return replace(table.take(columns=named), rows=keys)
