"""Rows of data from Python: frames, weights, parts, folds and Dask."""

import datetime
import pickle
from fractions import Fraction as F

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactweights as ew
from exactweights.tables import frames
from tests import oracle
from tests.cases import fractions

SOURCE = np.random.default_rng(3)
Y = SOURCE.normal(size=300).round(3)
P = (Y[:, None] + SOURCE.normal(size=(300, 3)) * [1, 2, 3]).round(3)
COUNTS = SOURCE.integers(0, 4, 300)
TABLE = {"a": P[:, 0], "b": P[:, 1], "c": P[:, 2], "y": Y}


def exact(array):
    return np.vectorize(lambda x: F(str(x)), otypes=[object])(array)


def second_moments(rows=slice(None)):
    E = exact(P[rows]) - exact(Y[rows])[:, None]
    return E.T @ E / len(E)


def entries(problem):
    return fractions(problem.matrix)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_in_batches(frame, monkeypatch):
    monkeypatch.setattr(frames, "BATCH_CELLS", 1)
    days = [datetime.date(2026, 1, 1) + datetime.timedelta(k) for k in range(300)]
    table = frame({"Unnamed: 0": range(300), "day": days, **TABLE, "site": ["x", "y"] * 150})
    problem = ew.Problem.from_predictions(table, "Y")
    assert problem.names == ("a", "b", "c")
    assert entries(problem) == list(second_moments().flat)
    assert problem.notes == ("Columns set aside as labels or text: 'Unnamed: 0', 'day', 'site'.",)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_an_index_never_silently_becomes_a_member(frame):
    table = frame({"Year": range(1990, 2290), **TABLE})
    with pytest.raises(ew.InputError, match="'Year' looks like an index"):
        ew.Problem.from_samples(table)
    assert ew.Problem.from_samples(table, columns=["b", "a"]).names == ("b", "a")
    with pytest.raises(ew.InputError, match="'t' looks like an index"):
        ew.Problem.from_samples(frame({"t": range(300), **TABLE}))


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"a": pd.array([2**60 + 1, None, 0], "Int64"), "b": [0, 5, 2]}),
        pl.DataFrame({"a": [2**60 + 1, None, 0], "b": [0, 5, 2]}),
        pd.DataFrame({"a": pd.Categorical([2**60 + 1, None, 0]), "b": [0, 5, 2]}),
        pl.DataFrame({"a": pl.Series([2**60 + 1, None, 0], dtype=pl.Int128), "b": [0, 5, 2]}),
        np.ma.masked_equal([[2**60 + 1, 0], [7, 5], [0, 2]], 7),
        [[2**60 + 1, 0], [float("nan"), 5], [0, 2]],
        [[2**60 + 1, 0], ["N/A", 5], [0, 2]],
    ],
)
def test_missing_cells(table):
    with pytest.raises(ew.InputError, match=r"E\['?1'?, ('a'|0)\] is .*drop_missing"):
        ew.Problem.from_residuals(table)
    problem = ew.Problem.from_residuals(table, drop_missing=True)
    assert entries(problem) == [F((2**60 + 1) ** 2, 2), 0, 0, 2]
    assert problem.notes == ("Dropped 1 row with a missing value.",)


@pytest.mark.parametrize("kind", ["Float32", "float32[pyarrow]", "Sparse[float32]", "masked"])
def test_a_gap_does_not_widen_float32(kind):
    values = np.array([[0.1], [np.nan], [0.3]], np.float32)
    table = np.ma.masked_invalid(values) if kind == "masked" else pd.DataFrame(values).astype(kind)
    assert entries(ew.Problem.from_residuals(table, drop_missing=True)) == [F(1, 20)]


def test_what_is_no_data_in_a_frame():
    months = pd.period_range("2020-01", periods=300, freq="M")
    table = pd.DataFrame(TABLE | {"ds": months, "parts": [{"x": 1}] * 300})
    assert ew.Problem.from_predictions(table, "y").names == ("a", "b", "c")
    with pytest.raises(ew.InputError, match="looks like a summary"):
        ew.Problem.from_residuals(table.rename(index={299: "Total"}))


def test_a_whole_weight_counts_a_row_so_many_times():
    repeated = np.repeat(np.arange(300), COUNTS)
    for weights in (COUNTS, COUNTS / 8, (COUNTS * F(1, 3)).tolist()):
        weighted = ew.Problem.from_predictions(P, Y, row_weights=weights)
        assert entries(weighted) == list(second_moments(repeated).flat)
    with pytest.raises(ew.InputError, match="observation 300 is negative"):
        ew.Problem.from_predictions(P, Y, row_weights=[1] * 299 + [-1])


def test_weighted_samples():
    # The mean is 3, the weighted mean square about it is 3, and two rows count.
    assert entries(ew.Problem.from_samples([[0], [4], [9]], row_weights=[1, 3, 0])) == [6]


@settings(max_examples=30)
@given(st.lists(st.integers(1, 299), unique=True, max_size=5), st.randoms())
def test_parts_merge_to_the_same_bits_in_any_order(cuts, source):
    parts = [ew.Sums.from_predictions(P[k], Y[k]) for k in np.split(np.arange(300), sorted(cuts))]
    source.shuffle(parts)
    total = pickle.loads(pickle.dumps(sum(parts)))
    assert total == ew.Sums.from_predictions(P, Y) != ew.Sums.from_predictions(P[1:], Y[1:])
    assert entries(ew.Problem.from_sums(total)) == list(second_moments().flat)


def test_options_for_rows_and_symbols():
    rows = [[sympy.Symbol("x"), 1], [2, 3]]
    assert ew.Problem.from_residuals(rows, drop_missing=False).matrix[1, 1] == 5
    with pytest.raises(ew.InputError, match="row_weights needs rational entries"):
        ew.Problem.from_residuals(rows, row_weights=[1, 2])


def test_unlike_parts_do_not_add():
    with pytest.raises(ew.InputError, match="the same columns"):
        ew.Sums.from_residuals(P, list("abc")) + ew.Sums.from_residuals(P, list("cba"))


def test_the_stack_wins_on_validation_and_loses_on_the_test_row():
    found = ew.Problem.from_residuals([[1, 0], [0, 2]]).hold_out(
        ew.Problem.from_residuals([[0, 1]])
    )
    risks = {name: fractions([rule.train_risk, rule.test_risk]) for name, rule in found.items()}
    assert risks["nonnegative"] == fractions("2/5 1/25")
    assert risks["equal"] == fractions("5/8 1/4")
    assert risks["best_single"] == fractions("1/2 0")
    assert "Best on the fresh rows: best single." in " ".join(str(found).split())


def test_folds():
    found, train, test = ew.cross_validate(P, Y, 7, ridge=1), 0, 0
    for rows in np.array_split(np.arange(300), 7):
        rest = np.setdiff1d(np.arange(300), rows)
        w = oracle.optimum((second_moments(rest) + np.eye(3, dtype=object)).tolist())[0]
        train += oracle.risk(second_moments(rest), w) * len(rest) / (6 * 300)
        test += oracle.risk(second_moments(rows), w) * len(rows) / 300
    assert fractions([found["optimal"].train_risk, found["optimal"].test_risk]) == [train, test]


@pytest.mark.parametrize("lower", [None, 0])
def test_contributions(lower):
    M = [[4, 6, 0, 4], [6, 10, 0, 6], [0, 0, 9, 0], [4, 6, 0, 4]]
    found = ew.Problem(M).solve(lower=lower).contributions()
    least = oracle.optimum(M, [lower] * 4)[1]
    without = (np.delete(np.delete(M, i, 0), i, 1).tolist() for i in range(4))
    assert fractions(found.rises) == [oracle.optimum(A, [lower] * 3)[1] - least for A in without]
    assert fractions(found.signed_squares[0, :]) == fractions("1 9/10 0 1")
    assert "~0.9487" in str(found)
    assert ew.Problem(M).solve(upper=0.3).contributions().rises == (None,) * 4


def test_predict():
    solution = ew.Problem.from_residuals(pd.DataFrame({"a": [1, 0], "b": [0, 2]})).solve()
    new = pl.DataFrame({"B": [5.0, 0.1], "note": ["x", "y"], "a": [10, 0]})
    assert fractions(solution.predict(new)) == fractions(solution.predict([[10, 5], [0, 0.1]]))
    assert fractions(solution.predict(new)) == [9, F(1, 50)]
    with pytest.raises(ew.InputError, match="'b' is not among"):
        solution.predict(new.drop("B"))


@pytest.mark.parametrize(("places", "others"), [(2, 2), (4, 4), (6, 6), (4, 16), (16, 16)])
@pytest.mark.parametrize("nonnegative", [False, True])
def test_a_rounded_mean_of_members_is_named(places, others, nonnegative):
    source = np.random.default_rng(places)
    E = source.normal(size=(400, 5)) + source.normal(size=(400, 1))
    E = np.column_stack([E.round(others), E[:, :3].mean(axis=1).round(places)])
    named = ew.Problem.from_residuals(E).solve(nonnegative=nonnegative).undetermined
    assert named == ("m1", "m2", "m3", "m6")
    assert not ew.Problem.from_residuals(E[:, 1:]).solve(nonnegative=nonnegative).fragile


@pytest.mark.parametrize("nonnegative", [False, True])
def test_an_exact_tie_neither_hides_nor_passes_for_rounding(nonnegative):
    E = np.random.default_rng(1).normal(size=(400, 6)).round(4)
    E[:, 5] = E[:, 3]
    tied = ew.Problem.from_residuals(E).solve(nonnegative=nonnegative)
    assert (tied.unique, tied.fragile) == (False, False)
    E[:, 4] = E[:, :3].mean(axis=1).round(4)
    both = ew.Problem.from_residuals(E).solve(nonnegative=nonnegative)
    assert (both.unique, both.undetermined) == (False, ("m1", "m2", "m3", "m5"))


@pytest.mark.parametrize(
    "saved",
    [
        lambda E: E.astype(np.float32).astype(float),
        lambda E: E.astype(np.float32).astype(str),
        lambda E: np.char.mod("%.6g", E),
        lambda E: np.char.mod("%.10g", E),
        lambda E: np.vstack([E[:1].round(5), E[1:].round(3)]),
    ],
)
def test_other_ways_of_rounding(saved):
    E = np.random.default_rng(0).normal(size=(400, 5))
    E[:, 4] = E[:, :3].mean(axis=1)
    assert ew.Problem.from_residuals(saved(E)).solve().undetermined == ("m1", "m2", "m3", "m5")
    assert not ew.Problem.from_residuals(saved(E[:, 1:])).solve().fragile


def test_dask_on_a_local_cluster():
    import dask.array as da
    import dask.dataframe as dd
    from distributed import Client, LocalCluster

    repeated = list(second_moments(np.repeat(np.arange(300), COUNTS)).flat)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster):
        array, actual = da.from_array(P, chunks=(7, 2)), da.from_array(Y, chunks=100)
        assert entries(ew.Problem.from_predictions(array, actual, row_weights=COUNTS)) == repeated
        frame = dd.from_pandas(pd.DataFrame(TABLE | {"n": COUNTS, "site": "x"}), npartitions=5)
        assert entries(ew.Problem.from_predictions(frame, "y", row_weights="n")) == repeated
        with pytest.raises(ew.InputError, match="compute it first"):
            ew.Problem(np.eye(3)).solve().predict(frame)
        late = frame.map_partitions(
            lambda part: part[part.index >= 200]
        )  # which leaves some partitions empty
        problem = ew.Problem.from_predictions(late[["a", "b", "c"]], late["y"])
        assert entries(problem) == list(second_moments(slice(200, None)).flat)
        with pytest.raises(ew.InputError, match=r"partition 1, E\[2, 0\] is 'nan'"):
            ew.Problem.from_residuals(da.from_array(np.r_[P[:7], P[:1] * np.nan], chunks=5))
