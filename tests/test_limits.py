"""Small inputs that once demanded huge work. Each has to end, with a verdict or a refusal."""

import json

import openpyxl
import pytest
import sympy

import exactweights as ew

LONG = 100_000


@pytest.mark.parametrize(
    ("text", "syntax"),
    [
        (r"\newcommand\a" + " " * LONG + "x", "latex"),
        (r"\def\a#1{" + "#1" * 20_000 + r"}$\a{" + "1+" * 10_000 + "}=1$", "latex"),
        ("$" + "|(" * 25 + "3,4" + ")|,0" * 24 + ")|=5$", "markdown"),
        ("<!-- exactweights: false" + " " * LONG + "-->", "markdown"),
        ("](a.b" + "a.b" * LONG, "markdown"),
        ("<!-- exactweights: false --> " * 20_000, "markdown"),
    ],
    ids=range(6),
)
def test_documents(text, syntax):
    assert [f.source for f in ew.check_text(f"$1+1=3$\n\n{text}", syntax)["wrong"]] == ["1+1=3"]


def test_a_wide_table_with_long_names(run):
    names = [f"model_number_{i:05}_of_the_run" for i in range(4500)]
    table = {"t.csv": "\n".join(map(",".join, [names, ["1"] * 4500, ["3"] * 4500]))}
    result = run(f"solve t.csv --as residuals --columns {names[1]} --format json", table)
    assert json.loads(result.stdout)["risk"] == "5"


@pytest.mark.parametrize(
    ("line", "text", "said"),
    [
        ("solve t --as residuals", (",".join(["1.5"] * 40_000) + "\n") * 2, "limit of 5,000"),
        ("solve t --as residuals", "a,b\n1,2\n" + "1," * 2**23, "a line is past the limit"),
        ("solve t --decimal comma", '"a",' * 10_000, "no numbers"),
        ("solve t", "x = []\na" + ".a" * 20_000 + "=1", "too many dots"),
        ("solve t", f"covariance = [[{'1' * 5000}]]", "put it in quotes"),
        ("frontier m.csv --means t", "1\n" * 20_000, "no list of means"),
    ],
    ids=range(6),
)
def test_files(run, line, text, said):
    assert said in run(line, {"t": text, "m.csv": "1,0\n0,4"}).stderr


def test_a_stray_cell_far_out(run):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ALL100000"] = 1, "x"
    book.save("t.xlsx")
    assert "reaches the cell ALL100000" in run("solve t.xlsx").stderr


def test_a_power_of_a_power():
    with pytest.raises(ew.InputError, match="degree above"):
        ew.Problem([[((sympy.Symbol("x") + 1) ** 100 + 1) ** 100, 0], [0, 1]]).solve()


def test_many_surds():
    mixed = sum((-1) ** p.bit_count() * sympy.sqrt(p) for p in sympy.primerange(200))
    with pytest.raises(ew.InputError, match="46 unrelated square roots"):
        ew.Problem([[mixed + 200, 0], [0, 1]]).solve()
    with pytest.raises(ew.InputError, match="not positive semidefinite"):
        ew.Problem([[mixed - 200, 0], [0, 1]])
    one_surd = sympy.sqrt(sympy.primorial(12))
    first = ew.Problem([[one_surd, 0], [0, 1]]).solve().weights[0]
    assert sympy.expand(first * (1 + one_surd)) == 1


def test_formulas_with_very_long_integers_print_whole():
    problem = ew.Problem([[10**4500 + 7, sympy.Symbol("x")], [sympy.Symbol("x"), 1]])
    solution, digits = problem.solve(), "1" + "0" * 4499 + "7"
    assert f"{digits} - x**2 >= 0" in str(solution)
    assert digits in solution._repr_latex_()
    assert digits in problem._repr_latex_()
