"""The pictures' marks and labels, and the explorer in a real browser."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import sympy
from bs4 import BeautifulSoup

import exactweights as ew
from tests.browser import needs_browser, reported_by

NAMES = ["$a_1^$ & b", "</script><c>"]


def marks(result):
    axes = ew.plot(result).figure.axes[0]
    labels = [text.get_text() for text in axes.get_legend().get_texts()]
    return axes, {c.get_label(): c.get_offsets().tolist() for c in axes.collections}, labels


def test_the_risk_curve():
    axes, points, _ = marks(ew.Problem([[1, 0], [0, 4]]).solve())
    assert points["equal\nw = (1/2, 1/2), risk 5/4"] == [[0.5, 1.25]]
    assert any(label.endswith("optimal\nw = (4/5, 1/5), risk 4/5") for label in points)
    t, risks = axes.lines[0].get_data()
    assert risks == pytest.approx(t**2 + 4 * (1 - t) ** 2)


def test_the_star_is_within_the_bounds():
    axes, _, _ = marks(ew.Problem([[1, 0], [0, 4]]).solve(lower=[0.3, 0.5]))
    assert max(axes.collections, key=lambda c: c.get_sizes()[0]).get_offsets().tolist() == [
        [0.5, 1.25]
    ]
    assert (axes.patches[0].get_x(), axes.patches[0].get_width()) == pytest.approx((0.3, 0.2))


def test_long_and_huge_numbers(run):
    problem = ew.Problem.from_residuals(np.random.default_rng(0).normal(size=(30, 2)))
    assert "rounded to 6 digits" in ew.explore(problem, step=1).html
    for line in (
        "explore m.csv --means 1,1e400 --step 1",
        "frontier m.csv --means 1,2 --target 1e400 --plot p.png",
    ):
        assert "too large or too small to draw" in run(line, {"m.csv": "1,0\n0,4"}).stderr


def test_the_simplex():
    _, points, _ = marks(ew.Problem(np.diag([1, 4, 9])))
    assert points["equal\nw = (1/3, 1/3, 1/3), risk 14/9"][0] == pytest.approx([0.5, 3**0.5 / 6])


def test_the_frontier():
    frontier = ew.Problem([[1, 0], [0, 4]]).frontier([1, 2], nonnegative=True)
    axes, points, labels = marks(frontier.at(1.5))
    assert {"1: mean 2, risk 4", "2: mean 6/5, risk 4/5"} < set(labels)
    assert points["target: mean 3/2, risk 5/4"][0] == pytest.approx([1.25**0.5, 1.5])
    deviations, means = map(np.array, axes.lines[0].get_data())
    assert deviations**2 == pytest.approx((2 - means) ** 2 + 4 * (means - 1) ** 2)


@pytest.mark.parametrize(
    "M", [[[0, 0], [0, 0]], [[1, 1], [1, 1]], np.ones((3, 3)), np.diag([0, 1, 1])]
)
def test_odd_problems_and_names_still_draw(M, tmp_path):
    problem = ew.Problem(M, [*NAMES, "c"][: len(M)])
    for result in (problem, problem.frontier(range(len(M))), problem.frontier([1] * len(M))):
        ew.plot(result).save(tmp_path / "p.svg")
    assert ew.explore(ew.Problem(np.array(M)[:2, :2]), [1, 1], step=1).html


def test_plot_on_the_commands(run):
    lines = [
        "solve m.csv",
        "compare m.csv",
        "frontier m.csv --means 1,2",
        "audit numpy-solve --only size",
    ]
    for k, line in enumerate(lines):
        assert run(f"{line} --plot {k}.png", {"m.csv": "1,0\n0,4"}).exit_code == 0
        assert Path(f"{k}.png").read_bytes().startswith(b"\x89PNG")
    assert "must end in" in run("solve m.csv --plot p.gif").stderr
    assert "2 or 3 members" in run("solve m.csv --plot p.png", {"m.csv": "1"}).stderr


def slide(page, values, folder):
    """What the page shows after its slider is moved to each value."""
    mover = f"""<script>
      const seen = {json.dumps(values)}.map(value => {{
        const input = document.querySelector("input[type=range]");
        input.value = value;
        input.dispatchEvent(new Event("input"));
        const at = id => document.getElementById(id);
        const dot = at("curve-optimum").getBoundingClientRect();
        const curve = at("curve").getBoundingClientRect();
        return {{text: document.body.innerText, risk: at("risk").innerText,
          first: at("first").innerText, frontier: at("efficient").getAttribute("d"),
          gap: dot.y + dot.height / 2 - curve.bottom}};
      }});
      document.body.textContent = JSON.stringify(seen);
    </script></body>"""
    return reported_by(page.replace("</body>", mover), folder)


@needs_browser
def test_the_slider_moves_the_risk(run, tmp_path):
    assert run("explore m.csv --means 1,2", {"m.csv": "4,0\n0,4"}).exit_code == 0
    page = Path("explorer.html").read_text(encoding="utf-8")
    assert not re.search("http|src=|href=|url", page)
    close, apart, opposed, same = slide(page, [0.9, 0.1, -1, 1], tmp_path)
    assert [frame["risk"] for frame in (close, apart, opposed, same)] == ["19/5", "11/5", "0", "4"]
    assert close["frontier"] != apart["frontier"]
    assert all(abs(frame["gap"]) < 3 for frame in (close, apart))  # the mark is at the lowest point
    assert "just as well" in same["text"]


@needs_browser
def test_surds_biases_bounds_and_names(tmp_path):
    problem = ew.Problem.from_covariance([[1, 0], [0, 2]], [0, 1], NAMES)
    half, whole = slide(ew.explore(problem, nonnegative=True, step="1/2").html, [0.5, 1], tmp_path)
    cross = sympy.sqrt(2) / 2
    assert sympy.expand((3 - cross) / (4 - 2 * cross) - (11 + sympy.sqrt(2)) / 14).equals(0)
    assert (half["first"], whole["first"]) == ("(11 + √2)/14", "1")
    assert all(name in half["text"] for name in NAMES)


def test_the_explorer_in_a_notebook():
    explorer = ew.explore(ew.Problem([[4, 0], [0, 4]], NAMES), step=1)
    assert BeautifulSoup(explorer._repr_html_(), "html.parser").iframe["srcdoc"] == explorer.html
    with pytest.raises(ew.InputError, match="two members, not 3"):
        ew.explore(ew.Problem(np.eye(3)))
