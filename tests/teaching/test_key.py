import json
import re
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from markdown_it import MarkdownIt

import exactweights as ew
from exactweights import teaching, verify
from exactweights.render.pages.blocks import Equation
from tests import cases, oracle

NAMES = ["=1+1", "a_1 & b", "<c>", r"$x$ \input{y} #z", '`q` "r" | [s](t) @u *v* 50% ~^']
PROBLEMS = {
    "bias": (ew.Problem.from_covariance([[1, 0], [0, 0.25]], [0.2, -0.1]), {}),
    "correlation": (ew.Problem.from_correlation([[1, 0.5], [0.5, 1]], [1, 2], ridge=0.5), {}),
    "predictions": (ew.Problem.from_predictions([[3, 2], [1, 3], [2, 1]], [2, 1, 3]), {}),
    "samples": (ew.Problem.from_samples([[3, 2], [1, 3], [2, 7]]), {}),
    "many rows": (ew.Problem.from_residuals([[i % 3, 1 - i % 4] for i in range(20)]), {}),
    "twins": (ew.Problem([[1, 1, 0], [1, 1, 0], [0, 0, 2]]), {"upper": 0.5}),
    "riskless": (ew.Problem([[1, 0], [0, 0]]), {}),
    "one": (ew.Problem([[3]]), {}),
    "box": (ew.Problem(np.diag([1, 2, 3, 4, 5]) + 1, NAMES), {"lower": 0.1, "upper": 0.3}),
    "large": (ew.Problem(np.cov(np.random.default_rng(0).normal(size=(5, 20))), NAMES), {}),
}


def key_to(name):
    problem, bounds = PROBLEMS[name]
    return teaching.key(problem, title=NAMES[3], **bounds)


def numbers(latex):
    plain = re.sub(r"\\d?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", latex)
    return list(map(Fraction, re.findall(r"-?[\d./]*\d", plain)))


def stated_answer(text):
    kind, weights, risk = re.search(
        r"(The only|One) optimum has the weights \$(.*?)\$\. The least risk is \$(.*?)[$=a]",
        text.replace("frac", "frc"),
    ).groups()
    weights, risk = (x.replace("frc", "frac") for x in (weights, risk))
    return numbers(weights), numbers(risk)[0], kind == "The only"


@settings(max_examples=50)
@given(cases.bounded())
def test_every_step_is_true_and_the_answer_is_the_oracles(case):
    M, lower, upper = case
    text = teaching.key(ew.Problem(M), lower=lower, upper=upper).markdown()
    assert not ew.check_text(text)["wrong"] + ew.check_text(text)["drift"]
    if "too large" not in text:
        w, risk, unique = stated_answer(text)
        assert (risk, unique) == oracle.optimum(M, lower, upper)[1:]
        assert (sum(w), oracle.risk(M, w)) == (1, risk)
        assert all(a is None or a <= x for a, x in zip(lower, w))
        assert all(b is None or x <= b for b, x in zip(upper, w))


@pytest.mark.parametrize("name", PROBLEMS)
def test_each_kind_of_problem_checks_and_sets(name):
    key = key_to(name)
    report = ew.check_text(key.markdown())
    assert report.passes(strict=True)
    assert ("too large" in key.markdown()) == (name == "large")
    assert name == "large" or len(report["exact"]) > len(report["unchecked"]) / 2
    assert key.pdf().startswith(b"%PDF")
    assert key.pdf() == key_to(name).pdf()


def test_the_chapter_example_step_by_step():
    lines = [" ".join(b.sides) for b in key_to("bias").blocks if isinstance(b, Equation)]
    assert r"w_1 = \frac{0.56}{2.68} = \frac{14}{67}" in lines
    assert any(line.endswith(r"= \frac{27}{134} \approx 0.2015") for line in lines)
    assert any(r"1.04 \cdot 0.26 - (-0.02)^2 = 0.27 > 0" in line for line in lines)


def test_the_whole_optimal_set():
    # The optima are (2/3 - s, s, 1/3), and both twins are at most 1/2.
    text = key_to("twins").markdown()
    assert r"where $t$ is at least $-\frac{1}{6}$ and at most $\frac{1}{6}$" in text
    assert "held" not in text


def test_a_ridge_is_not_called_variance():
    # With the ridge, M is [[3, 1], [1, 3]]; the weights are halves, and so is their variance.
    problem = ew.Problem.from_covariance([[1, 0], [0, 1]], [1, 1], ridge=1)
    text = teaching.key(problem).markdown()
    assert r"The ridge adds $\frac{1}{2}$" in text
    assert r"\frac{1}{2} + 1^2 = \frac{3}{2}" in text


@pytest.mark.parametrize("name", ["box", "large"])
def test_names_stay_text_in_markdown(name):
    from bs4 import BeautifulSoup

    page = BeautifulSoup(
        MarkdownIt().enable("table").render(key_to(name).markdown()), "html.parser"
    )
    assert all(member in page.get_text() for member in NAMES)
    assert not page.find_all(["a", "c", "em"])


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
@pytest.mark.parametrize("name", ["box", "large"])
def test_names_stay_text_in_pdf(name):
    shown = subprocess.run(["pdftotext", "-", "-"], input=key_to(name).pdf(), capture_output=True)
    assert all("".join(n.split()) in "".join(shown.stdout.decode().split()) for n in NAMES)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_latex_compiles_and_fits_the_page(tmp_path):
    exam = teaching.exam(
        variants=2,
        seed=1,
        topics="all",
        style="choice",
        title=NAMES[4] + " « Część »",
        instructions=NAMES[3],
    )
    documents = [teaching.exam(seed=1).sheet(), exam.sheet(), exam.key(), *map(key_to, PROBLEMS)]
    teaching.Document([b for d in documents for b in d.blocks]).save(tmp_path / "all.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    outcome = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert outcome.returncode == 0
    assert b"Overfull" not in outcome.stdout


def test_a_large_problem_gets_its_certificate(run):
    rows = "\n".join(",".join(map(str, row)) for row in np.diag(range(1, 41)) + 1)
    assert run("key m.csv -o key.tex", {"m.csv": rows}).exit_code == 0
    assert "key.certificate.json" in Path("key.tex").read_text()
    assert len(Path("key.tex").read_text()) < 5000
    assert "only optimum" in verify.verify(json.loads(Path("key.certificate.json").read_text()))
    assert "--certificate PATH" in run("key m.csv").stdout


def test_formats_and_refusals(run):
    assert run("key m.csv", {"m.csv": "1,0\n0,4\n"}).stdout.startswith("# Worked solution")
    assert run("key m.csv --format latex").stdout.startswith(r"\documentclass")
    assert json.loads(run("key m.csv --format json").stdout)["blocks"][0]["kind"] == "heading"
    assert run("key m.csv -o k.pdf --paper letter").exit_code == 0
    assert Path("k.pdf").read_bytes().startswith(b"%PDF")
    assert "--output" in run("key m.csv --format pdf").stderr
    assert "is an input file" in run("key m.csv -o m.csv").stderr
