"""Each rule of the table reader, on the kinds of file that break it."""

import json
import zipfile
from fractions import Fraction as F

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import PatternFill

import exactweights as ew
from tests import oracle

ROWS = [["1.2", "0.4"], ["-0.3", "0.9"], ["0.7", "-1.1"], ["-1.4", "0.2"], ["0.5", "0.8"]]
DATED = "day,a,b\n" + "".join(f"2026-03-0{i + 1},{a},{b}\n" for i, (a, b) in enumerate(ROWS))
NAMED = "city,a,b\n" + "".join(
    f"{city},{a},{b}\n" for city, (a, b) in zip(["Oslo", "Lima", "Accra", "Rome", "Perth"], ROWS)
)
BARE = "a,b\n" + "".join(f"{a},{b}\n" for a, b in ROWS)
M = [[F(4), F(1), F(1, 2)], [F(1), F(2), F(-1, 4)], [F(1, 2), F(-1, 4), F(3)]]


def optimum(rows=ROWS):
    E = np.array([list(map(F, row)) for row in rows])
    return oracle.optimum((E.T @ E).tolist())[0]


def answer(run, text, options="--as residuals", name="t.txt"):
    result = run(f"solve {name} --format json {options}", text and {name: text})
    assert result.exit_code == 0, result.stderr
    found = json.loads(result.stdout)
    return found | {"weights": list(map(F, found["weights"]))}


def refusal(run, text, options="--as residuals", name="t.txt"):
    result = run(f"solve {name} {options}", text and {name: text})
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


# Every row has the header's width.


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
@pytest.mark.parametrize("label", ['"{}"', "r{}", "19{}0"])
@pytest.mark.parametrize("last", [[], ["site"]])
def test_a_header_one_short_means_row_names(run, separator, label, last):
    rows = [[label.format(i + 1), *row, *last] for i, row in enumerate(ROWS)]
    found = answer(run, "\n".join(map(separator.join, [["a", "b", *last], *rows])))
    assert (found["names"], found["weights"]) == (["a", "b"], optimum())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a,b,at\n980,990,x\n1,020,1005,y\n950,920,x", "line 3 has 4 cells"),
        ("a,b,at\n980,990,x\n1,020,1005,\n950,920,", "line 3 has 4 cells"),
        ("a,b,at\n1,020,1005,y\n980,990,x\n950,920,x", "line 2 has 4 cells"),
        ("a    b    c\n1.5  2.5  3.5\n     2.1  3.1\n1.1  2.9  3.7", "line 3 has 2 cells"),
        ("a,b,at\n1,2,x\n3,5\n4,1,y", "line 3 has 2 cells"),
        ("5,2,3\n4,5\n7,8,8", "line 2 has 2 cells"),
        ("a,b\n1,2,3,4\n5,6,7,9", "line 2 has 4 cells"),
        ("Daily errors\n1.5 2 3\n4.5 5 7", "line 2 has 3 cells"),
    ],
)
def test_any_other_width_is_refused(run, text, said):
    assert said in refusal(run, text, "--as residuals --drop-missing")


@pytest.mark.parametrize(
    "text",
    [
        DATED.replace("day,a,b\n", "Ticker,a,b\nDate,,\n"),
        DATED.replace("day,a,b\n", "a b\nday\n").replace(",", " "),
        DATED.replace("day,a,b\n", "day,a,b\n2026-02-28,NA,NA\n"),
        DATED + "2026-03-06,,\n",
        DATED + "Source: ours, and theirs\n",
        DATED.replace("day,a,b\n", "Price,Close,Close\nTicker,a,b\nDate,,\n"),
        BARE.replace("a,b\n", "a,b\n0.1,NA\n--,--\n"),
        DATED.replace("\n", ",\n").replace("b,\n", "b\n"),
        "a;b\n" + "".join(f"{a} €;{b} €\n".replace(".", ",") for a, b in ROWS),
        "a,b\n" + "".join(f"${a},${b}\n".replace("$-", "-$") for a, b in ROWS),
    ],
)
def test_observations_as_programs_write_them(run, text):
    assert answer(run, text, "--as residuals --drop-missing")["weights"] == optimum()


@pytest.mark.parametrize(
    "text",
    [
        str(np.array(M, float)),
        repr(np.array(M, np.float32)),
        "C = np.array([[4, 1, 0.5], [1, 2, -0.25], [0.5, -0.25, 3]])",
        "Matrix([\n[  4,    1,  1/2],\n[  1,    2, -1/4],\n[1/2, -1/4,    3]])",
        str(pd.DataFrame(np.array(M, float), list("abc"), list("abc"))),
        "     [,1]  [,2]  [,3]\n[1,] 4.0  1.00  0.50\n[2,] 1.0  2.00 -0.25\n[3,] 0.5 -0.25  3.00",
        "       a     b     c\n[1,] 4.0  1.00  0.50\n[2,] 1.0  2.00 -0.25\n[3,] 0.5 -0.25  3.00",
        "C =\n\n    4.0000    1.0000    0.5000\n    1.0000    2.0000   -0.2500\n  0.5 -0.25 3\n",
        "C =\n\n   1.0e+03 *\n\n 0.004 0.001 0.0005\n 0.001 0.002 -0.00025\n 0.0005 -0.00025 0.003",
        "C = [4 1 0.5; 1 2 -0.25; 0.5 -0.25 3];",
        "3\N{MULTIPLICATION SIGN}3 Matrix{Float64}:\n 4.0 1.0 0.5\n 1.0 2.0 -0.25\n 0.5 -0.25 3.0",
        "4 & 1 & 0.5\\\\\n1 & 2 & -0.25\\\\\n0.5 & -0.25 & 3\\\\\n",
        r"\begin{pmatrix} 4 & 1 & \frac{1}{2} \\ 1 & 2 & -.25 \\ .5 & -.25 & 3 \end{pmatrix}",
        "\\begin{tabular}{l|rrr}\n& a & b & c \\\\ \\hline\na & 4 \\\\\nb & 1 & 2 \\\\\n"
        "c & $0.5$ & $-0.25$ & 3 \\\\\n\\end{tabular}",
    ],
)
def test_printed_matrices(run, text):
    found = answer(run, text, "")
    assert (found["weights"], F(found["risk"])) == oracle.optimum(M)[:2]


@pytest.mark.parametrize(
    "text",
    [
        "[[4, 1], [1, 2]] * 1e-4",
        "[[4. ... 1.]\n ...\n [1. ... 2.]]",
        "  Columns 1 through 2\n\n 4 1\n 1 2\n\n  Columns 3 through 4\n\n 5 1\n 1 7",
        "     [,1]\n[1,]    4\n[2,]    1\n     [,2]\n[1,]    1\n[2,]    2",
        r"\frac{1}{9} \begin{pmatrix} 4 & 1 \\ 1 & 2 \end{pmatrix}",
    ],
)
@pytest.mark.parametrize("options", ["", "--as residuals"])
def test_part_of_a_printed_matrix_is_never_dropped(run, text, options):
    assert refusal(run, text, options)


# Nothing disappears unreported.


def workbook(rows, **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for name, fill in cells.items():
        book.active[name].fill = fill
    book.save("t.xlsx")


NUMBERS = [list(map(float, row)) for row in ROWS]


@pytest.mark.parametrize("cell", ["#REF!", "#DIV/0!", "#N/A", "=A2*2"])
@pytest.mark.parametrize("at", [2, 5])
def test_errors_and_unsaved_formulas_are_missing(run, cell, at):
    workbook([["a", "b"], *NUMBERS[:at], [cell, cell], *NUMBERS[at:]])
    assert f"line {at + 2}, column 'a' is '#" in refusal(run, None, name="t.xlsx")
    found = answer(run, None, "--as residuals --drop-missing", "t.xlsx")
    assert found["weights"] == optimum()
    assert "Dropped 1 row with a missing value." in found["notes"]


def test_a_member_that_is_all_errors(run):
    workbook([[4, 1, "#REF!"], [1, 2, "#REF!"], ["#REF!"] * 3])
    assert "is '#REF!'" in refusal(run, None, "", "t.xlsx")


@pytest.mark.parametrize(("saved", "read"), [("0.4", True), ("0", False)])
def test_a_saved_value_counts_unless_it_is_a_placeholder(run, saved, read):
    workbook([["a", "b"], [1.2, "=A2/3"], *NUMBERS[1:]])
    with zipfile.ZipFile("t.xlsx") as source, zipfile.ZipFile("u.xlsx", "w") as target:
        for name in source.namelist():
            text = source.read(name).decode().replace("<v />", "<v></v>").replace("<v/>", "<v></v>")
            target.writestr(name, text.replace("<v></v>", f"<v>{saved}</v>"))
    if read:
        assert answer(run, None, name="u.xlsx")["weights"] == optimum()
    else:
        assert "NO_SAVED_VALUE" in refusal(run, None, name="u.xlsx")


def test_an_empty_shaded_cell_far_out(run):
    workbook([[1, 0], [0, 4]], BZ1048576=PatternFill("solid", fgColor="FFFF00"))
    assert answer(run, None, "", "t.xlsx")["weights"] == [F(4, 5), F(1, 5)]


@pytest.mark.parametrize("order", "<>")
def test_large_unsigned_integers_in_either_byte_order(run, order):
    rows = [[2**63 + 7 * k**2, 2**64 - 1 - 3 * k**3] for k in range(120)]
    np.save("t.npy", np.array(rows, dtype=f"{order}u8"))
    found = answer(run, None, "--as residuals --columns m1,m2", "t.npy")
    assert found["weights"] == optimum(rows)


WEIGHTS = {"w.json": '{"names": ["a", "b"], "weights": ["1/4", "3/4"]}'}


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("item,a,b\nMilk,1,2\n# 2 pens,3,4", "item,prediction\nMilk,1.75\n# 2 pens,3.75\n"),
        ("item,a,b\nMilk,1,2\nRice,,", "item,prediction\nMilk,1.75\nRice,\n"),
        ("a,b\n1,2\n,\n3,4", 'prediction\n1.75\n""\n3.75\n'),
        ("a,b\n,\n1,2\n--,--\n,\n", 'prediction\n""\n1.75\n""\n""\n'),
        ("A,a,b\nx0,,\n1,1,2\n2,1,2", "A,prediction\nx0,\n1,1.75\n2,1.75\n"),
        ("id,a,b\n007,1,2\n205,3,4", "id,prediction\n007,1.75\n205,3.75\n"),
        ("d,a,b,shop,y\nx,1,2,7,.5\nx,3,4,9,.2", "d,shop,prediction\nx,7,1.75\nx,9,3.75\n"),
        ("t,a,b\nt1,1,2\nt2,1,2\nTotal,2,4", "t,prediction\nt1,1.75\nt2,1.75\nTotal,3.5\n"),
    ],
)
def test_predict_writes_each_row_with_what_identifies_it(run, text, written):
    assert run("predict w.json t.csv --allow-missing", WEIGHTS | {"t.csv": text}).stdout == written


def test_predict_refuses_or_reports_the_rest(run):
    def said(text):
        return run("predict w.json t.csv", WEIGHTS | {"t.csv": text}).stderr

    assert "line 3, column 'a' is empty" in said("item,a,b\nMilk,1,2\nRice,,")
    assert "Line 4 was skipped as a footnote" in said("item,a,b\nMilk,1,2\n\nSource: us,,")
    assert "neither members nor labels: 'y'" in said("d,a,b,y\nx,1,2,.5\nz,3,4,.2")
    assert "--missing -999" in said("d,a,b\nx,1,2\ny,-999,4\nz,2,3")


def test_a_late_accent(run):
    text = "item,a,b\n" + "some item,1.0,2.0\n" * 20_000 + "café,1,2\n" + "tea,1,2\n" * 100
    result = run("predict w.json t.csv", WEIGHTS | {"t.csv": text.encode("cp1252")})
    assert "\ncafé,1.75\n" in result.stdout
    mixed = "item,a,b\ncafé,1,2\n".encode() + text.encode("cp1252")[9:]
    assert "save all of it as UTF-8" in run("predict w.json t.csv", {"t.csv": mixed}).stderr


# What was asked for is never replaced, and names are matched or refused.


def test_a_column_of_text_is_not_replaced_by_its_namesake(run):
    text = "A,a,b\nx,1,0\ny,0,2"
    assert "line 2, column 'A' is 'x'" in refusal(run, text, "--as residuals --columns A,b")


def test_the_labels_of_a_matrix_must_match(run):
    assert "'a' is not among the rows" in refusal(run, ",a,b\nx,1,0\ny,0,4", "")
    as_r_writes = ",S.P.500,X10y\n10y,0,4\nS&P 500,1,0"
    assert answer(run, as_r_writes, "")["weights"] == [F(4, 5), F(1, 5)]
    with pytest.raises(ew.InputError, match="not among the rows"):
        ew.Problem(pd.DataFrame([[1, 0], [0, 4]], ["x", "y"], ["a", "b"]))


# What is no observation and no member is recognised from the data.

E = np.array(NUMBERS)
STATISTICS = ["total", "mean", "standard deviation", "variance", "root mean square"]


@pytest.mark.parametrize("label", ["Std Dev", "Summe", "平均", "Mean 2020-26", "", "CAGR"])
def test_a_last_label_unlike_the_others(run, label):
    text = f"{DATED}{label},0.3,0.6\n"
    assert "line 7" in (said := refusal(run, text))
    assert "--skip-footer 1" in said
    assert answer(run, text, "--as residuals --skip-footer 1")["weights"] == optimum()
    kept = answer(run, text, "--as residuals --all-rows")
    assert kept["weights"] == optimum([*ROWS, ["0.3", "0.6"]])


@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize(("table", "label"), [(NAMED, "Gesamt,"), (BARE, "")])
def test_a_last_row_that_is_a_statistic(run, name, table, label):
    rows = np.random.default_rng(0).normal(size=(30, 2)).round(3)
    table += "".join(f"{label and 'Bern,'}{a},{b}\n" for a, b in rows)
    x = np.vstack([E, rows])
    values = {"total": x.sum(0), "mean": x.mean(0), "variance": x.var(0)}
    values |= {"standard deviation": x.std(0, ddof=1), "root mean square": (x**2).mean(0) ** 0.5}
    text = table + label + "{:.3f},{:.3f}\n".format(*values[name])
    assert f"line 37 holds the {name} of the rows above" in refusal(run, text)


@pytest.mark.parametrize("label", ["2026 Total", "#2026-03-03", "Subtotal"])
@pytest.mark.parametrize("line", [0, 1000, 4000])
def test_an_odd_label_anywhere_in_a_long_table(run, label, line):
    days = np.datetime64("2000-01-01") + np.arange(5000)
    rows = [f"{day},{ROWS[k % 5][0]},{ROWS[k % 4][1]}" for k, day in enumerate(days)]
    rows.insert(line, f"{label},0.3,0.6")
    assert f"line {line + 2}, column 'day'" in refusal(run, "\n".join(["day,a,b", *rows]))


@pytest.mark.parametrize("cell", ["failed", "tensor(0.5)"])
def test_a_spoilt_member_is_not_set_aside(run, cell):
    assert f"is '{cell}'" in refusal(run, "a,b\n1.5,2\n2.5,1\n" + f"3.5,{cell}\n" * 3)


def test_rows_that_are_set_apart(run):
    assert "--skip-footer 1" in refusal(run, NAMED + "\nAlpha,0.1,0.3\n")
    assert "--skip-footer 1" in refusal(run, BARE + "---,---\n0.1,0.3\n")
    assert answer(run, NAMED.replace("\n", "\n\n"))["weights"] == optimum()
    assert answer(run, DATED.replace("\n2026-03-05", "\n\n2026-03-05"))["weights"] == optimum()


@pytest.mark.parametrize("label", ["SD", "Sum", "Total"])
def test_a_word_alone_makes_no_summary(run, label):
    assert answer(run, NAMED.replace("Perth", label))["weights"] == optimum()


def test_a_summary_in_a_frame_or_in_parquet(run):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(40, 2)), columns=["a", "b"])
    summed = pd.concat([frame, frame.agg(["mean", "std"])], ignore_index=True)
    with pytest.raises(ew.InputError, match="row 41 holds the mean"):
        ew.Problem.from_residuals(summed)
    assert ew.Problem.from_residuals(summed, all_rows=True).names == ("a", "b")
    summed.to_parquet("t")
    assert "--skip-footer 2" in refusal(run, None, name="t")
    found = answer(run, None, "--as residuals --skip-footer 2", "t")
    assert found["weights"] == optimum(frame.to_numpy().astype(str))


SOURCE = np.random.default_rng(5)
Y = SOURCE.normal(2, 2, 60)
FORECASTS = {"y": Y, "a": Y + SOURCE.normal(size=60), "b": Y + SOURCE.normal(size=60)}


def with_column(values):
    return pd.DataFrame(FORECASTS | {"z": values}).round(3).to_csv(index=False)


@pytest.mark.parametrize(
    "values",
    [
        np.arange(60) % 5,
        np.arange(60) // 12,
        SOURCE.integers(0, 3, 60),
        np.arange(60) * 0.05,
        1_700_000_000 + 3600 * np.arange(60),
        SOURCE.permutation(60) + 1,
        1990 + np.arange(60) / 12,
    ],
    ids=["cycle", "blocks", "shuffled", "time", "epoch", "id", "years"],
)
@pytest.mark.parametrize("options", ["--actual y", "--as samples"])
def test_a_column_that_predicts_nothing(run, values, options):
    assert "'z'" in (said := refusal(run, with_column(values), options))
    assert "--columns" in said
    assert answer(run, with_column(values), f"{options} --columns a,z")["names"] == ["a", "z"]


@pytest.mark.parametrize(
    "values",
    [np.full(60, 2), np.zeros(60), Y.round().clip(0), Y + 50, SOURCE.normal(2, 3, 60), -Y],
    ids=["climate", "zero", "whole", "biased", "noise", "contrary"],
)
def test_a_poor_forecast_is_still_a_member(run, values):
    assert answer(run, with_column(values), "--actual y")["names"] == ["a", "b", "z"]


@pytest.mark.parametrize("header", ["2020,2021", "7203,6758", "1000.5,2000.5"])
def test_a_header_of_numbers_is_not_an_observation(run, header):
    assert "--header" in refusal(run, f"{header}\n110,250\n140,210\n120,260\n160,230")


@pytest.mark.parametrize("code", ["-99.99", "-999", "9999", "-9.99e8", "999.9"])
def test_a_code_for_missing_values(run, code):
    text = BARE.replace("a,b\n", f"a,b\n0.5,{code}\n")
    assert "declare it with --missing" in refusal(run, text, "--as residuals --drop-missing")
    assert "line 2, column 'b'" in refusal(run, text, f"--as residuals --missing {code}")
    declared = f"--as residuals --drop-missing --missing {float(code)}"
    assert answer(run, text, declared)["weights"] == optimum()
    kept = answer(run, text, "--as residuals --missing none")
    assert kept["weights"] == optimum([*ROWS, ["0.5", code]])


def test_a_repeated_code_in_a_frame():
    prices = pd.DataFrame(100 + np.random.default_rng(2).normal(size=(30, 2)), columns=["a", "b"])
    coded = prices.copy()
    coded.loc[[3, 9], "b"] = -1
    with pytest.raises(ew.InputError, match=r"'b' holds -1, .* missing=\[-1\]"):
        ew.Problem.from_samples(coded)
    found = ew.Problem.from_samples(coded, missing=[-1], drop_missing=True)
    assert found.matrix == ew.Problem.from_samples(prices.drop([3, 9])).matrix


# A printed matrix is known only to its digits.


@pytest.mark.parametrize("form", ["%.5f", "%.6f", "%.9f", "%.12f", "%.4g", "%.7e"])
@pytest.mark.parametrize("seed", range(4))
def test_a_dependence_within_the_printed_digits(run, form, seed):
    X = np.random.default_rng(seed).normal(0, 0.1, (60, 4))
    X[:, 2] = 0.6 * X[:, 0] + 0.4 * X[:, 1]
    np.savetxt("t.txt", np.cov(X.T), form)
    found = answer(run, None, "--ridge auto")
    assert found["undetermined"] == ["m1", "m2", "m3"]
    assert found["ridge"] == "0" or "of rounding size" in refusal(run, None, "")
    np.savetxt("t.txt", np.cov(X[:, 1:].T), form)
    assert not answer(run, None, "")["fragile"]


@pytest.mark.parametrize(
    "text",
    [
        "0.1405%\n-0.0468%,0.1151%\n0.0656%,0.0180%,0.0466%",
        "1.27E-03\n-8.17E-05,1.31E-03\n7.27E-04,4.74E-04,6.26E-04",
        "0.0015\n-0.0004,0.0017\n0.0007,0.0005,0.0007",
    ],
)
def test_other_ways_to_print_a_dependence(run, text):
    assert answer(run, text, "")["fragile"]


def test_a_printed_correlation_matrix():
    X = np.random.default_rng(0).normal(size=(60, 4))
    X[:, 2] = 0.6 * X[:, 0] + 0.4 * X[:, 1]
    problem = ew.Problem.from_correlation(np.corrcoef(X.T).round(4), X.std(0), ridge="auto")
    assert problem.solve().undetermined == ("m1", "m2", "m3")


@pytest.mark.parametrize(
    "text",
    [
        "1,0.99\n0.99,1",
        "1,0.9999\n0.9999,1",
        "1,1\n1,1.0000001",
        "0.04,0.0399\n0.0399,0.0401",
        "1.21,1.32,0.55\n1.32,1.44,0.6\n0.55,0.6,2.25",
    ],
)
def test_short_entries_stay_exact(run, text):
    assert not answer(run, text, "")["fragile"]
