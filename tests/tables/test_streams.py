"""Long tables, binary files and standard input."""

import datetime
import json
from decimal import Decimal
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from exactweights.cli import main
from exactweights.tables import arrow
from exactweights.tables import text as text_tables
from tests import oracle

CELLS = [[f"{x:.3f}" for x in row] for row in np.random.default_rng(1).normal(size=(200, 3))]
LINES = ["when,a,b,c", *(f"t{i}," + ",".join(row) for i, row in enumerate(CELLS))]
TEXT = "\n".join(LINES) + "\n"
OPTIONS = "--as residuals --format json"


def weights(cells=CELLS):
    E = np.array([list(map(F, row)) for row in cells])
    return list(map(str, oracle.optimum((E.T @ E).tolist())[0]))


@pytest.fixture
def quick(monkeypatch):
    """Make short tables long, and list whether Arrow could take each run of rows."""
    for name, value in {"HEAD": 100, "END_LINES": 6, "CHUNK": 500}.items():
        monkeypatch.setattr(text_tables, name, value)
    taken, read = [], arrow.read
    monkeypatch.setattr(arrow, "read", lambda *a: taken.append(bool(batch := read(*a))) or batch)
    return taken


def changed(line, old, new):
    return "\n".join(x.replace(old, new, 1) if k == line - 1 else x for k, x in enumerate(LINES))


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.replace(",", ";").replace(".", ",").encode("utf-16"),
        TEXT.replace(",", " , ").replace("\n", ",,\r\n\r\n").encode("utf-8-sig"),
        TEXT.replace(",", " "),
        changed(150, "t", "# t,9,9,9\nt"),
        TEXT.replace("\nt", "\né").encode("cp1252"),
        "".join(f",{line}\n" for line in ["A title", *LINES, "Source: a study"]),
        "\n".join([LINES[0], *(f'"t\n{i}",' + ",".join(row) for i, row in enumerate(CELLS))]),
        "\n".join(
            [LINES[0], *("t," + ",".join(f"{Decimal(x):.20e}" for x in row) for row in CELLS)]
        ),
        changed(150, CELLS[148][0], f"{F(CELLS[148][0])}"),
    ],
    ids=range(10),
)
def test_long_tables_as_people_save_them(run, quick, text):
    assert json.loads(run(f"solve t.csv {OPTIONS}", {"t.csv": text}).stdout)["weights"] == weights()
    assert sum(quick) >= len(quick) - 1 > 3 or '"t\n' in text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (changed(150, CELLS[148][1], ""), "line 150, column 'b' is empty"),
        (changed(150, CELLS[148][1], "NaN"), "line 150, column 'b' is 'NaN', a missing value"),
        (changed(150, CELLS[148][1], "inf"), "line 150, column 'b' is 'inf'"),
        (changed(150, CELLS[148][1], "1e+-2"), "line 150, column 'b' is '1e+-2'"),
        (changed(150, CELLS[148][1], "1e0x1"), "is '1e0x1'"),
        (changed(150, CELLS[148][1], '"1,5"'), "the decimal point of the rows above"),
        (changed(150, ",", ",1,"), "line 150 has 5 cells"),
        (changed(150, "t148", '"t148') + '\nt",1,2,3', "line 150 has a quote that is not closed"),
        (changed(201, "t199", "\N{NO-BREAK SPACE}Total"), "looks like a summary"),
        (TEXT + TEXT, "line 202, column 'when' is 'when'"),
    ],
    ids=range(10),
)
def test_a_late_fault_is_placed(run, quick, text, said):
    assert said in run(f"solve t.csv {OPTIONS}", {"t.csv": text}).stderr


NUMBERS = st.from_regex(r"-?[0-9]{1,25}(\.[0-9]{0,25})?([eE][-+]?[0-9]{1,2})?", fullmatch=True)


@settings(max_examples=40)
@given(
    st.lists(
        NUMBERS | st.sampled_from(["3.5e38", "1e-42", "0e99", "+.5", "1.10"]),
        min_size=1,
        max_size=3,
    )
)
def test_arrow_reads_what_python_reads(run, quick, odd):
    cells = [*CELLS[:40], *([x, "1", "0"] for x in odd), *CELLS[40:60]]
    text = "a,b,c\n" + "\n".join(map(",".join, cells))
    assert json.loads(run(f"solve t.csv {OPTIONS} --missing none", {"t.csv": text}).stdout)[
        "weights"
    ] == weights(cells)


SHORT = st.from_regex(r"[-+]?[0-9]{1,7}\.[0-9]{0,7}", fullmatch=True)


@given(st.lists(NUMBERS | SHORT, min_size=1, max_size=2), st.integers(0, 30))
def test_arrow_reads_a_number_exactly_or_not_at_all(cells, places):
    try:
        column = arrow._column(pa.array(cells), places)
    except pa.ArrowInvalid:
        return
    assert [F(x, column.denominator) for x in column.ints()] == list(map(F, cells))


def test_dropping_rows(run, quick):
    cells = [["NA", "", "1"] if i % 9 == 0 else row for i, row in enumerate(CELLS)]
    text = "a,b,c\n" + "\n,,\n".join(map(",".join, cells))
    found = json.loads(run(f"solve t.csv {OPTIONS} --drop-missing", {"t.csv": text}).stdout)
    assert found["weights"] == weights([row for row in cells if row[1]])
    assert "Dropped 23 rows with a missing value." in found["notes"]
    assert all(quick)


def frame():
    return pd.DataFrame(np.array(CELLS, dtype=float), columns=list("abc"))


def workbook(*sheets):
    book = openpyxl.Workbook()
    for k, rows in enumerate(sheets):
        sheet = book.create_sheet(f"s{k}")
        for row in rows:
            sheet.append(row)
    book.save("t")


DAY = datetime.date(2027, 1, 2)
WRITERS = {
    "parquet": lambda: frame().set_axis(np.arange(200)[::-1] * 1.5).to_parquet("t"),
    "parquet float32": lambda: frame().astype("float32").assign(day=DAY).to_parquet("t"),
    "parquet decimal": lambda: (
        pl.DataFrame(CELLS, list("abc"), orient="row").cast(pl.Decimal(9, 3)).write_parquet("t")
    ),
    "parquet periods": lambda: (
        frame().assign(ds=pd.period_range("2020-01", periods=200, freq="M")).to_parquet("t")
    ),
    "npy": lambda: np.save(Path("t").open("wb"), frame().to_numpy()),  # noqa: SIM115
    "xlsx": lambda: frame().to_excel("t", engine="openpyxl"),
    "xlsx with text": lambda: workbook(
        [
            ["A title"],
            [],
            [None, "day", *"abc"],
            *([None, DAY, float(a), b.replace(".", ",") + "0", c + "0/1"] for a, b, c in CELLS),
        ]
    ),
}


@pytest.mark.parametrize("kind", [*WRITERS, "csv"])
def test_other_files_and_standard_input(run, kind):
    WRITERS.get(kind, lambda: Path("t").write_text(TEXT))()
    assert json.loads(run(f"solve t {OPTIONS}").stdout)["weights"] == weights()
    piped = CliRunner().invoke(main, f"solve - {OPTIONS}", input=Path("t").read_bytes())
    assert json.loads(piped.stdout)["weights"] == weights()
    Path("t").write_bytes(Path("t").read_bytes()[:-40])
    assert kind == "csv" or "that can be read" in run(f"solve t {OPTIONS}").stderr


def test_matrices_in_other_files(run):
    M = pd.DataFrame([[0.4, 0], [0, 0.1]], index=["b", "a"], columns=["b", "a"]).iloc[::-1]
    M.to_parquet("m.parquet")
    M.to_excel("m.xlsx")
    np.save("m.npy", np.diag([0.4, 0.1]).astype(np.float32))
    for name in ("m.parquet", "m.xlsx", "m.npy"):
        assert json.loads(run(f"solve {name} --format json").stdout)["risk"] == "2/25"


def test_several_sheets(run):
    workbook([[1]], [[2]])
    assert "pick one with --sheet" in run("solve t").stderr
    assert json.loads(run("solve t --sheet S1 --format json").stdout)["risk"] == "2"


def test_an_array_of_objects_is_not_unpickled(run):
    np.save("t.npy", np.array([[F(1)]]))
    assert "not a NumPy file that can be read" in run("solve t.npy").stderr


FIT = {"fit.csv": "day,a,b,y\nmon,6,5,5\ntue,7,9,7\n", "new.csv": "Day;Y;x;B;A\n=1+1;1;9;2,0;1\n"}


def test_three_ways_to_hold_out(run, quick):
    def risks(line, files=None):
        rules = json.loads(run(f"compare {line} --format json", files).stdout)["rules"]
        return [rules["optimal"][key] for key in ("train_risk", "test_risk")]

    assert risks("fit.csv --actual y --test new.csv", FIT) == ["2/5", "1/25"]
    both = {"both.csv": FIT["fit.csv"] + "wed,1,2,1"}
    assert risks("both.csv --actual y --train-rows 2", both) == ["2/5", "1/25"]
    # Fitted on one row, the weights cancel its errors, and leave those of the other.
    assert risks("fit.csv --actual y --folds 2") == ["0", "5/2"]
    halves = {
        "x.csv": "\n".join(LINES[:78]),
        "z.csv": "\n".join([LINES[0], *LINES[78:]]),
        "t.csv": TEXT,
    }
    assert risks("x.csv --as residuals --test z.csv", halves) == risks(
        "t.csv --as residuals --train-rows 77"
    )
    assert "leaves no row" in run("compare fit.csv --actual y --train-rows 2").stderr
    assert "3 folds need as many rows" in run("compare fit.csv --actual y --folds 3").stderr
    assert "needs a table of observations" in run("compare fit.csv --folds 2").stderr


def test_row_weights(run):
    table = {"t.csv": "a,n,b\n1,4,0\n0,1,2\n5,0,5"}
    assert json.loads(run(f"solve t.csv {OPTIONS} --row-weights N", table).stdout)["risk"] == "2/5"


def test_predict(run, quick):
    run("solve fit.csv --actual y --certificate w.json", FIT)
    assert run("predict w.json new.csv").stdout == "Day,prediction\n'=1+1,1.2\n"
    assert run("predict w.json t.csv --exact -o p.csv", {"t.csv": TEXT}).exit_code == 0
    expected = [f"t{i},{(4 * F(a) + F(b)) / 5}" for i, (a, b, _) in enumerate(CELLS)]
    assert Path("p.csv").read_text().splitlines() == ["when,prediction", *expected]
    assert (
        "line 150"
        in run("predict w.json t.csv -o p.csv", {"t.csv": changed(150, ",", ",x")}).stderr
    )
    assert len(Path("p.csv").read_text().splitlines()) == 201
    assert "no header" in run("predict w.json t.csv", {"t.csv": "1.5,2\n3,4"}).stderr
