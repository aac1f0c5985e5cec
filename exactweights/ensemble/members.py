"""The members' names, and the reading of anything that has one value for each member."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactweights.errors import InputError, quote
from exactweights.exact.display import brief
from exactweights.exact.matrix import ZERO, Matrix
from exactweights.exact.numbers import Floats
from exactweights.qp.bounds import Bounds, Limits
from exactweights.qp.reading import checked, to_limit
from exactweights.tables.arrays import as_column, is_collection
from exactweights.tables.table import Labels, Table, counting, default_names, locate

MAX_MEMBERS = 5_000


@dataclass(frozen=True)
class Members:
    names: Labels
    labels: Labels | None  # those of the table, which `names=` may have replaced
    floats: Floats

    @staticmethod
    def of(table: Table, names: Any, floats: Floats) -> "Members":
        """The members that the table's columns stand for."""
        count = table.cells.shape[1]
        if count > MAX_MEMBERS:
            raise InputError(
                f"{table.name} has {count:,} members, past the limit of {MAX_MEMBERS:,}; "
                "each column is a member, so the table may need transposing"
            )
        if names is None:
            chosen = table.columns or default_names(count)
        else:
            chosen = _read_names(names, count)
        for name, times in Counter(chosen).items():
            if times > 1 or not name.strip():
                found = (
                    f"{quote(name)} names {times} members" if name.strip() else "a name is empty"
                )
                raise InputError(f"{found}; give each member a name of its own")
        return Members(chosen, table.columns, checked(floats))

    def __len__(self) -> int:
        return len(self.names)

    def column(self, data: Any, name: str, partial: bool = False) -> Table:
        """One cell for each member, in the members' order. Labelled values are matched by name.

        If `partial`, a mapping may leave members out, and their cells are blank.
        """
        if partial and isinstance(data, Mapping):
            given = dict(zip(self._locate(tuple(map(str, data)), name), data.values(), strict=True))
            data = [given.get(i) for i in range(len(self))]
        table = as_column(data, name)
        if len(table.cells) != len(self):
            raise InputError(
                f"{name} has {len(table.cells)} entries, but there are {len(self)} members; "
                "give one for each"
            )
        if table.rows is None:
            return table
        keys, numbers, series = table.rows, counting(len(self)), not isinstance(data, Mapping)
        unnamed = self.labels in (None, numbers) and self.names in (
            default_names(len(self)),
            numbers,
        )
        if set(keys) == set(numbers) and set(numbers) not in (
            set(self.names),
            set(self.labels or ()),
        ):
            places = list(map(int, keys))  # labels that can only be positions
        elif series and unnamed and set(keys) != set(self.names):
            return table  # there is nothing to match the labels with
        else:
            places = self._locate(keys, name)
        return table.take(rows=sorted(range(len(self)), key=places.__getitem__))

    def vector(self, data: Any, name: str) -> tuple[Matrix, float]:
        return self.column(data, name).read(self.floats)

    def _locate(self, keys: Labels, name: str) -> list[int]:
        where = f"the members' names in {name}"
        if not (self.labels and set(keys) <= set(self.labels)):
            return locate(keys, self.names, where)
        places = locate(keys, self.labels, where)
        if set(keys) <= set(self.names) and places != locate(keys, self.names, where):
            raise InputError(
                f"the labels of {name} mean one member in the table and another in names=; "
                "give a plain list, or reorder the table instead of renaming it"
            )
        return places

    def bounds(self, nonnegative: Any, lower: Any, upper: Any, sum_to_one: bool = True) -> Bounds:
        """Bounds that leave room for some weights."""
        low, high = self.limits(lower, "lower", "-"), self.limits(upper, "upper", "+")
        if read_flag(nonnegative):
            low = tuple(x if x and x > 0 else ZERO for x in low)
        for name, a, b in zip(self.names, low, high, strict=True):
            if b is not None and a is not None and a > b:
                raise InputError(
                    f"the lower bound of {quote(name)} is {brief(a)}, above its upper bound "
                    f"{brief(b)}; correct one of them"
                )
        if broken := sum_to_one and Bounds(low, high).too_tight():
            side, total = broken
            raise InputError(
                f"the {side} bounds of the {len(self)} members add up to {brief(total)}, so the "
                f"weights cannot sum to one; {'lower' if side == 'lower' else 'raise'} them"
            )
        return Bounds(low, high)

    def limits(self, data: Any, name: str, sign: str) -> Limits:
        """One side of the bounds, which is open where it has the infinity of that sign."""
        if not is_collection(data):
            return (to_limit(data, name, sign, self.floats),) * len(self)
        table = self.column(data, name, partial=True)
        return tuple(
            to_limit(x, table.place(i, 0), sign, self.floats)
            for i, x in enumerate(table.cells.flat)
        )


def read_flag(value: Any, name: str = "nonnegative") -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} is {quote(value)}; use true or false")
    return bool(value)


def _read_names(names: Any, count: int) -> Labels:
    if not is_collection(names) or isinstance(names, Mapping | set | frozenset):
        raise InputError(f'names is {quote(names)}; give a list, such as ["tree", "linear"]')
    items = list(names)
    if len(items) != count:
        raise InputError(
            f"names has {len(items)} entries, but there are {count} members; give one for each"
        )
    for item in items:
        if item is None or (is_collection(item) and not isinstance(item, tuple)):
            raise InputError(f"names holds {quote(item)}; give each name as text")
    return tuple(map(str, items))
