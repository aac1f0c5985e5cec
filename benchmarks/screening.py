"""Count right and needless refusals of tables: python benchmarks/screening.py [SEED]"""

import sys
from collections import Counter

import numpy as np
import pandas as pd

import exactweights as ew

TABLES = 2000
FAULTS = {
    "last row: total": lambda t, _: pd.concat([t, t.agg(["sum"])]),
    "last row: mean": lambda t, _: pd.concat([t, t.agg(["mean"])]),
    "last row: standard deviation": lambda t, _: pd.concat([t, t.agg(["std"])]),
    "a fold": lambda t, source: t.assign(k=source.permutation(len(t)) % 5),
    "a time index": lambda t, _: t.assign(k=1.7e9 + 60 * np.arange(len(t))),
    "a code, -999": lambda t, _: t.assign(a=[-999, *t["a"][1:]]),
}


def forecasts(source: np.random.Generator) -> pd.DataFrame:
    """An outcome with any level, trend and tails, and members of any skill. No row has a label."""
    rows, size = source.choice([6, 12, 40, 300]), source.integers(2, 6)
    y = source.standard_t(source.choice([3, 30]), rows)
    y = (y.cumsum() if source.random() < 0.3 else y) + source.choice([0, 10])
    errors = source.normal(size=(rows, size)) * source.uniform(0.2, 1.5, size)
    members = y[:, None] + errors + source.normal(0, 0.3, size)
    return pd.DataFrame(np.column_stack([y, members]), columns=list("yabcde")[: size + 1])


def refused(table: pd.DataFrame) -> bool:
    try:
        ew.Problem.from_predictions(table.reset_index(drop=True), "y")
    except ew.InputError:
        return True
    return False


if __name__ == "__main__":
    source, found = np.random.default_rng(int(sys.argv[1]) if sys.argv[1:] else None), Counter()
    for _ in range(TABLES):
        table, places = forecasts(source), source.integers(1, 5)
        found["nothing"] += refused(table.round(places))
        for name, fault in FAULTS.items():
            found[name] += refused(fault(table, source).round(places))
    for name, count in found.items():
        print(f"{name:30} {count:5} of {TABLES} refused")
