import json
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import oracle
from tests.cases import semidefinite

CLEAN = "a,b,c\n1.5,0.25,-0.5\n0.25,2,0\n-0.5,0,1234.5\n"
M = [[F(x) for x in line.split(",")] for line in CLEAN.splitlines()[1:]]
BARE = CLEAN.removeprefix("a,b,c\n")
LABELLED = ",a,b,c\na,1.5,0.25,-0.5\nb,0.25,2,0\nc,-0.5,0,1234.5\n"


def solved(run, text, options=""):
    result = run(f"solve t.csv --format json {options}", {"t.csv": text})
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (CLEAN, "a b c"),
        (BARE, "m1 m2 m3"),
        (LABELLED, "a b c"),
        ("asset" + LABELLED, "a b c"),
        (LABELLED[1:], "a b c"),
        (LABELLED.partition("\n")[2], "a b c"),
        (",a,b,c\nC,-0.5,0,1234.5\nA,1.5,0.25,-0.5\nB,0.25,2,0\n", "a b c"),
        ("0,1,2\n" + BARE, "0 1 2"),
        (LABELLED.translate(str.maketrans("abc", "012")), "0 1 2"),
        (",a,b,c\n0,1.5,0.25,-0.5\n1,0.25,2,0\n2,-0.5,0,1234.5\n", "a b c"),
        ("1.5\n0.25,2\n-0.5,0,1234.5", "m1 m2 m3"),
        ("a,1.5\nb,0.25,2\nc,-0.5,0,1234.5", "a b c"),
        ("Title\na,1.5\nb,0.25,2\nc,-0.5,0,1234.5", "a b c"),
        ("a,b,c\n1.5,,\n0.25,2,\n-0.5,0,1234.5", "a b c"),
        ("a,b,c\n1.5,0.25,-0.5\n,2,0\n,,1234.5", "a b c"),
        ("1.5,0.25,-0.5\n2,0\n1234.5", "m1 m2 m3"),
        ("1,5\n0,25;2\n-0,5;0;1234,5", "m1 m2 m3"),
        (CLEAN.replace(",", ";").replace(".", ","), "a b c"),
        (CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"), "a b c"),
        (CLEAN.replace("1234.5", '"1,234.5"'), "a b c"),
        (CLEAN.replace(",", "\t"), "a b c"),
        (CLEAN.replace(",", "   "), "a b c"),
        (CLEAN.replace(",", " , ").replace("\n", "\r\n\r\n"), "a b c"),
        (CLEAN.replace("\n", ",,\r"), "a b c"),
        (
            CLEAN.replace("-", "\N{MINUS SIGN}").replace("0.25", "25%").replace("1.5", "3/2"),
            "a b c",
        ),
        ("Errors; by model, 2026\n\n" + CLEAN + "\nSource: a study\n", "a b c"),
        (CLEAN.encode("utf-8-sig"), "a b c"),
        ("# " + CLEAN.replace(",", " "), "a b c"),
        ("# made in 2026\n# " + CLEAN, "a b c"),
        (CLEAN.replace(",", " ").replace(".", ","), "a b c"),
        (CLEAN.replace("-", "\N{EN DASH}"), "a b c"),
        (
            "|a|b|c|\n|:--|---|--:|\n"
            + "".join(f"|{r.replace(',', '|')}|\n" for r in BARE.split()),
            "a b c",
        ),
        (",1,2,3\n3,-0.5,0,1234.5\n1,1.5,0.25,-0.5\n2,0.25,2,0\n", "1 2 3"),
        (CLEAN.encode("utf-16"), "a b c"),
        (CLEAN.replace("a", "é").encode("cp1252"), "é b c"),
    ],
)
def test_a_matrix_as_people_save_it(run, text, names):
    answer = solved(run, text)
    assert [F(x) for x in answer["weights"]] == oracle.optimum(M)[0]
    assert answer["names"] == names.split()


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1,0\n0,2", "--as residuals"),
        ("a,b\n1,0\n0,2", "--as residuals"),
        ("a,b\nx,1,0\ny,0,2", "--as residuals --columns a,b"),
        ("a,b\n1,0\n# 100,-3\n0,2", "--as residuals"),
        (",a,b\n0,1,0\n1,0,2", "--as residuals"),
        (",0,1\n0,1,0\n1,0,2", "--as residuals"),
        ("0,1\n1,0\n0,2", "--as residuals --header"),
        ("when,a,note,b\n2026-01-01,1,ok,0\n2026-01-02,0,late,2", "--as residuals"),
        ("Year,1,2\n1990,1,0\n1991,0,2", "--as residuals --columns 1,2"),
        ("Date,7203,0.5\n2020-01-01,1,0\n2020-01-02,0,2", "--as residuals"),
        ("# y a b\n5 6 5\n7 7 9", "--actual y"),
        ("1,0 0\n0 2,0", "--as residuals --decimal comma"),
        ("a,Truth,b\n6,5,5\n7,7,9", "--actual truth"),
        ("b,x,a\n0,9,1\n2,9,0", "--as residuals --columns A,B"),
        ("a,b,c\n4,0,0\n0,9,0\n0,0,1", "--columns c,a"),
        ("1;0\n0;4,000", "--decimal comma"),
        ("1000;0\n0;4,000", "--decimal point"),
    ],
)
def test_data_and_options(run, text, options):
    assert solved(run, text, options)["weights"] == ["4/5", "1/5"]


@given(
    semidefinite(smallest=2, largest=4),
    st.sampled_from([",", ";", "\t", ", "]),
    st.sampled_from([None, "abcd", "0123", "1234"]),
    st.sampled_from([None, "", "name"]),
    st.sampled_from(["full", "lower", "upper"]),
    st.sampled_from([1, 4]),
)
def test_no_layout_is_misread(run, M, separator, names, corner, shape, divisor):
    """Layouts with no letters may be refused as ambiguous, but must never give another answer."""
    n, mark = len(M), "," if separator == ";" else "."
    keep = {"full": lambda i, j: True, "lower": int.__ge__, "upper": int.__le__}[shape]
    rows = [
        [f"{M[i][j] / divisor:g}".replace(".", mark) * keep(i, j) for j in range(n)]
        for i in range(n)
    ]
    if names:
        rows = [list(names[:n]), *rows]
        if corner is not None:
            rows = [[label, *row] for label, row in zip([corner, *names], rows)]
    result = run("solve t.csv --format json", {"t.csv": "\n".join(map(separator.join, rows))})
    if result.exit_code == 0 or not (names or "a").isdigit():
        assert [F(x) for x in json.loads(result.stdout)["weights"]] == oracle.optimum(M)[0]


def test_decimal_text_never_passes_through_a_float(run):
    digits = "0.1000000000000000000000000000001"
    assert F(solved(run, digits)["risk"]) == F(digits)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", "", "the file is empty"),
        ("a,b", "", "no numbers"),
        ("at,a,b\nx,1,2\ny,3,4,7\nz,5,1", "--as residuals --columns a,b", "line 3 has 4 cells"),
        ('a,b,note\n1,2,"late\n3,4,\n5,7,', "--as residuals", "line 2 has a quote that is not"),
        (BARE.removeprefix("1.5"), "", "line 1, column 1 is empty"),
        ("about " + BARE, "", "line 1, column 1 is 'about 1.5'"),
        (",3,5\n3,9,0\n5,0,9", "", "line 1, column 1 is empty"),
        (",a,b\na,4,1\nb,1,", "", "line 3, column 'b' is empty"),
        ("Tag,7203,6758\n2020-01-01,0.01,0\n2020-01-02,0.02,1", "--as samples", "--header or"),
        ("2019,2020\n1,0\n0,2", "--as samples", "--header or"),
        ("d,a,b\n01/2020,1,2\n02/2020,0,3", "--as samples", "'d' looks like an index"),
        ("t,a,b\n20200101,1,2\n20200105,0,3", "--as samples", "'t' looks like an index"),
        ("d,a,b\nt1,1,0\nAvg,0,2\nt2,1,2", "--as samples", "looks like a summary"),
        ("a,b\neuro,tonne\n2,1\n3,-1", "--as samples", "lines 1 and 2 could each be"),
        ("a,b,c\n1,,2\n3,,5", "--as samples", "line 2, column 'b' is empty"),
        ("a,b,c\n1,1.0D-01,2\n3,2.0D-01,5", "--as samples", "is '1.0D-01'"),
        ("[1,2,3]\n[4,5,7]", "--as samples", "is '[1'"),
        ("1;0\n0;4", "--decimal comma --upper 0,6", "one number or two"),
        (b"PK\x03\x04\x00\x00", "", "not a spreadsheet file"),
        (b"\x89PNG\x00\x00\x00\x01\xff", "", "not a text file"),
        ("a,b\n1,0\n0,x", "", "line 3, column 'b' is 'x'"),
        ("a,b\n1,2x\n3,4\n5,6", "--as residuals", "line 2, column 'b' is '2x'"),
        ("a,b\nNA,NA\n3,4\n5,6", "--as residuals", "line 2, column 'a' is 'NA'"),
        ("a,b\n1,\n3,4", "--as residuals", "line 2, column 'b' is empty"),
        ("a,b\n€1,$2\n€3,$4", "--as residuals", "convert them to one currency"),
        ("a,b\n1,2\n3,4,5", "--as residuals", "line 3 has 3 cells, but line 1 has 2"),
        ("1\nnan,1", "", "line 2, column 1 is 'nan'"),
        ("1e999999999", "", "past the limit"),
        ("1,2\n3,4\n5,6\n7,8", "", "4 rows (lines 1 to 4) and 2 columns"),
        ("1,2\n3,4", "", "line 1, column 2 is 2 and the cell at line 2, column 1 is 3"),
        ("1;0\n0;4,000", "", "--decimal point or --decimal comma"),
        ("1.5;0\n0;4,5", "", "use one decimal mark"),
        ("0,1,2\n.5,.1,.2\n.3,.4,.6", "--as samples", "--header or --no-header"),
        ("Year,1,2\n1990,1,0\n1991,0,2", "--as samples", "'Year' looks like an index"),
        ("d,a,b\nx,1,0\ny,0,2\nTotal,1,2", "--as samples", "looks like a summary"),
        ("a,b\n1,0\n0,1", "--columns a,z", "'z' is not among"),
        ("a,b\n1,0\n0,1", "--columns a,A", "twice"),
        ("a,a\n1,0\n0,1", "", "'a' names 2 members"),
        ("a,b\n1,0\n0,1", "--actual a --columns a,b", "leave it out"),
        ("a\n1\n0", "--actual a", "empty"),
    ],
)
def test_refusals_name_the_cause(run, text, options, message):
    result = run(f"solve t.csv {options}", {"t.csv": text})
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
