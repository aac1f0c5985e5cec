"""Sums of products by slices, against plain fractions."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactweights.exact import gram as grams
from exactweights.exact.columns import read_column
from exactweights.exact.numbers import read_number

ROWS = 120


def exactly(x, floats):
    if isinstance(x, np.floating):
        return Fraction(float(x)) if floats == "binary" else Fraction(Decimal(str(x)))
    return Fraction(int(x)) if isinstance(x, np.integer) else Fraction(x)


def column_from(values, dtype):
    return st.lists(values, min_size=1, max_size=6).map(
        lambda x: np.resize(np.array(x, dtype), ROWS)
    )


COLUMNS = st.one_of(
    column_from(st.floats(-1e3, 1e3), float),
    column_from(st.floats(allow_nan=False, allow_infinity=False), float),
    column_from(st.floats(width=32, allow_nan=False, allow_infinity=False), np.float32),
    column_from(st.integers(-(10**6), 10**6).map(lambda k: k / 1000), float),
    column_from(st.integers(-(2**63), 2**63 - 1), np.int64),
    column_from(st.integers(0, 2**64 - 1), np.uint64),
    column_from(st.fractions(max_denominator=50) | st.integers(-(10**40), 10**40), object),
)


@settings(max_examples=120)
@given(
    st.lists(COLUMNS, min_size=1, max_size=3),
    st.none() | COLUMNS,
    st.sampled_from(["binary", "decimal"]),
)
def test_any_columns(arrays, weights, floats):
    def values(array):
        return np.array([exactly(x, floats) for x in array])

    columns = [read_column(array, floats, str) for array in arrays]
    scale = None if weights is None else read_column(weights, floats, str)
    A = np.array(list(map(values, arrays)))
    found = grams.gram(columns, scale)
    assert (
        found.ints == (A * (1 if weights is None else values(weights))) @ A.T * found.denominator
    ).all()
    for array, column in zip(arrays, columns):
        assert column.signs().tolist() == [(x > 0) - (x < 0) for x in values(array)]
        assert (
            column.level == max(read_number(x, floats)[2] for x in array[:6])
            or (abs(array) < 1e-37).any()
        )


@pytest.mark.parametrize("value", [1 - 2.0**-53, -(2**60), 2**60 - 1])
def test_the_fullest_slices_do_not_round(value):
    rows = 3 * grams.ROWS + 1
    column = read_column(np.full(rows, value), "binary", str)
    for weights, power in ((None, 2), (column, 3)):
        found = grams.gram([column], weights)
        assert Fraction(found.ints[0, 0], found.denominator) == rows * Fraction(value) ** power


def test_many_columns_go_in_strips(monkeypatch):
    monkeypatch.setattr(grams, "STRIP", 4)
    A = np.random.default_rng(0).integers(-(2**50), 2**50, (7, ROWS))
    found = grams.gram([read_column(row, "binary", str) for row in A])
    assert (found.ints == A.astype(object) @ A.T.astype(object)).all()
