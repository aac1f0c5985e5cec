"""The examples in the manual print what the manual shows."""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import exactweights as ew
from tests.oracle import optimum

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def pages_with(text):
    found = [page for page in PAGES if text in page.read_text(encoding="utf-8")]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pages_with("```pycon")
def test_python_examples(page):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pages_with("```console")
def test_command_examples(page, run):
    shutil.copytree(ROOT / "examples", "examples")
    for block in re.findall(r"```console\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        for example in block.split("$ exactweights ")[1:]:
            line, _, shown = example.partition("\n")
            assert run(line).output == shown


@pages_with("](")
def test_links(page):
    for target in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()


def test_the_table_of_verdicts():
    page = (ROOT / "docs/checking.md").read_text(encoding="utf-8")
    rows = re.findall(
        r"^\| `(exact|tested|rounded|drift|wrong|unchecked|given)` \|.*\| `(.*)` \|$",
        page,
        re.MULTILINE,
    )
    assert len(rows) == 7
    for verdict, example in rows:
        assert [f.verdict for f in ew.check_text(f"${example}$").findings] == [verdict]


def test_the_table_of_what_prove_reads():
    page = (ROOT / "docs/prove.md").read_text(encoding="utf-8")
    table = page.partition("all `exact` |")[2].partition("\n\n")[0]
    verdicts = {claim: ew.prove(claim).verdict for claim in re.findall("`(.*?)`", table)}
    assert len(verdicts) == 17
    assert verdicts == dict.fromkeys(verdicts, "exact")


def block(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_the_pytest_example(tmp_path):
    library = "from tests.oracle import optimum\n" + inspect.getsource(solve)
    (tmp_path / "mylibrary.py").write_text(f"from fractions import Fraction\n{library}")
    text = block("audit.md", "python").replace("each_case(", 'each_case(only="*-n3", ')
    (tmp_path / "test_it.py").write_text(text.replace("problems()", "problems(max_size=3)"))
    command = [sys.executable, "-m", "pytest", "-q", "--hypothesis-seed=0", str(tmp_path)]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    assert subprocess.run(command, cwd=tmp_path, env=env).returncode == 0


def solve(M, lower, upper=float("inf")):
    sides = (side if hasattr(side, "shape") else [side] * len(M) for side in (lower, upper))
    exact = ([Fraction(x) if abs(x) < 1e9 else None for x in side] for side in sides)
    return optimum(M.tolist(), *exact)[0]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with jsonlite")
def test_the_r_example(run):
    run("vectors --only textbook --only size -o vectors.json", {"s.R": block("audit.md", "r")})
    subprocess.run(["Rscript", "s.R"], check=True)
    assert run("audit --results answers.json --only textbook --only size").exit_code == 0


def test_the_settings_example(run):
    files = {"exactweights.toml": block("books.md", "toml"), "book/main.tex": "So $w^TMw \\ge 0$."}
    assert "1 of 1 claims in 1 file: 1 exact" in run("check", files).stdout
