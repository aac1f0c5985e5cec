"""The examples in the manual print what the manual shows."""

import doctest
import re
import shutil
from pathlib import Path

import pytest

import exactweights as ew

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
        r"^\| `(exact|rounded|drift|wrong|unchecked)` \|.*\| `(.*)` \|$", page, re.MULTILINE
    )
    assert len(rows) == 5
    for verdict, example in rows:
        assert [f.verdict for f in ew.check_text(f"${example}$").findings] == [verdict]
