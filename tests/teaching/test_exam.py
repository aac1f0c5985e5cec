import csv
import json
import re
from collections import Counter
from fractions import Fraction
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import sympy

import exactweights as ew
from exactweights import teaching
from tests import oracle
from tests.teaching import importers

VARIANTS = 60  # of nine exercises each


class Made:
    def __init__(self, folder, **settings):
        self.exam = teaching.exam(seed=5, topics="all", **settings)
        self.exam.save(folder)
        self.folder = folder / "instructor"
        self.variants = json.loads((self.folder / "record.json").read_text())["variants"]
        # The table at the top of each key, as a reader sees it.
        keys = (self.folder / "keys.md").read_text().split(": key to variant ")[1:]
        self.shown = [re.findall(r"^\| (\d[a-z]) \| (.*) \| (.*) \|$", k, re.M) for k in keys]

    def grade(self, rows):
        with (self.folder / "r.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["variant", *self.variants[0]["parts"]], *rows])
        return teaching.grade(self.folder / "record.json", self.folder / "r.csv").scripts


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return Made(tmp_path_factory.mktemp("open"), variants=VARIANTS)


@pytest.fixture(scope="module")
def multiple_choice(tmp_path_factory):
    return Made(tmp_path_factory.mktemp("choice"), variants=12, style="choice", decimals=2)


def second_moments(problem):
    if "residuals" in problem:
        E = np.array(problem["residuals"], dtype=object)
        return (E.T @ E * Fraction(1, len(E))).tolist()
    b = np.array(problem.get("bias", [0] * len(problem["covariance"])), dtype=object)
    return (np.array(problem["covariance"], dtype=object) + np.outer(b, b)).tolist()


def typed(latex):
    plain = re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"\1/\2", latex)
    return re.sub(r"\\left|\\right|\\,|\$", "", plain)


def decimals(values, places):
    return [f"{float(Fraction(x)):.{places}f}" for x in values]


def test_each_exercise_has_its_trait_and_the_oracles_answers(made):
    for variant in made.variants:
        for k, (topic, problem) in enumerate(zip(teaching.TOPICS, variant["problems"]), 1):
            M = second_moments(problem)
            n, bounds = len(M), [0] * len(M) if "nonnegative" in problem else None
            w, risk, unique = oracle.optimum(M, bounds)
            free, average = oracle.optimum(M)[0], oracle.risk(M, [Fraction(1, n)] * n)
            best, rank = min(M[i][i] for i in range(n)), sympy.Matrix(M).rank()
            C = problem.get("covariance", M)
            clipped = [max(x, 0) / sum(max(y, 0) for y in free) for x in free]
            trait, expected = {
                "independent": (
                    not M[0][1] and not M[0][2] and not M[1][2],
                    [w, [1 / (risk or 1)], [risk]],
                ),
                "correlated": (M[0][1] > 0 and min(w) > 0, [[average], w, [risk]]),
                "bias": (w != oracle.optimum(C)[0], [[M[0][0], M[0][1], M[1][1]], w, [risk]]),
                "negative-weight": (min(w) < 0, [w, [risk]]),
                "boundary": (min(free) < 0 == min(w) and clipped != w, [w, [risk]]),
                "singular": (rank < n and unique, [w, [average]]),
                "several-optima": (not unique, [None, [risk]]),
                "average-loses": (average > best, [[average], [average - best]]),
                "stacking": (risk < best, [w, [risk]]),
            }[topic]
            assert trait
            for letter, values in zip("abc", expected):
                answer = list(map(Fraction, variant["parts"][f"{k}{letter}"]["answer"]))
                assert answer == values or (
                    not values and (sum(answer), oracle.risk(M, answer)) == (1, risk)
                )
            assert max(abs(x) for row in M for x in row) <= 48


def test_no_two_are_equal_up_to_order_or_scale(made):
    shapes = set()
    for problem in (p for variant in made.variants for p in variant["problems"]):
        M = np.array(second_moments(problem), dtype=object)
        M = M * Fraction(1) / M.max()
        shapes.add(frozenset(tuple(M[np.ix_(p, p)].flat) for p in permutations(range(len(M)))))
    assert len(shapes) == 9 * VARIANTS


def test_the_keys_check_and_keep_to_the_cap(made):
    text = (made.folder / "keys.md").read_text()
    report = ew.check_text(text[: text.index("\n#", len(text) // 5)])  # every topic, several times
    assert report.passes(strict=True)
    assert len(report["exact"]) + len(report["rounded"]) > 1.5 * len(report["unchecked"])
    assert max(map(int, re.findall(r"frac\{\d+\}\{(\d+)\}", text))) <= 100
    steps = {}
    for topic, body in re.findall(r"## Exercise \d \((.*?)\)(.*?)(?=\n#|\Z)", text, re.S):
        steps.setdefault(topic, []).append(body.count("$$") // 2)
    assert all(max(counts) - min(counts) <= 2 for counts in steps.values())


def test_the_displayed_answers_earn_full_marks(made, multiple_choice):
    exact = [[n, *(typed(a) for _, a, _ in rows)] for n, rows in enumerate(made.shown, 1)]
    rounded = [
        [n, *(r.removesuffix(", or any optimum") or a for _, a, r in rows)]
        for n, rows in enumerate(made.shown, 1)
    ]
    assert {script.total for script in made.grade(exact + rounded)} == {29}
    letters = [[n, *(a for _, a, _ in rows)] for n, rows in enumerate(multiple_choice.shown, 1)]
    assert {script.total for script in multiple_choice.grade(letters)} == {29}


def test_each_mistake_earns_nothing_and_is_named(made):
    for k in range(3):
        rows = [
            [
                n,
                *(
                    "; ".join(decimals(p["mistakes"][k]["values"], 3))
                    if p.get("mistakes", [])[k:]
                    else ""
                    for p in v["parts"].values()
                ),
            ]
            for n, v in enumerate(made.variants, 1)
        ]
        for script, variant in zip(made.grade(rows), made.variants):
            assert not script.total
            for name, mark in script.marks.items():
                if mark.response:
                    assert mark.mistake == variant["parts"][name]["mistakes"][k]["name"]


@pytest.mark.parametrize("style", ["made", "multiple_choice"])
def test_both_quizzes_mark_as_the_key_does(style, request):
    made = request.getfixturevalue(style)
    moodle = importers.moodle((made.folder / "moodle.xml").read_bytes())
    canvas = importers.canvas((made.folder / "canvas.zip").read_bytes())
    for n, (variant, shown) in enumerate(zip(made.variants, made.shown), 1):
        for name, answer, rounded in shown:
            part = variant["parts"][name]
            before, in_moodle = moodle[f"Exercise {name[0]}, variant {n}"]["abcd".index(name[1])]
            text, in_canvas = canvas[f"{name}, variant {n}"]
            if "options" in part:
                right, wrong = [answer], [letter for letter in "ABCD" if letter != answer]
            else:
                [label] = {re.search(r"Enter \\\((.*?)\\\)", t)[1] for t in (before, text)}
                k = {"w_2": 1, "w_3": 2, "M_{12}": 1, "M_{22}": 2}.get(label, 0)
                right = [re.findall(r"-?[\d.]+", rounded)[k], decimals(part["answer"], 7)[k]]
                wrong = [decimals(m["values"], d)[k] for m in part["mistakes"] for d in (3, 7)]
                off = float(Fraction(part["answer"][k])) + 0.0006
                assert (in_moodle(off)[0], in_canvas(off)) == (0, 0)
            assert {(in_moodle(x)[0], in_canvas(x)) for x in right} == {(100, 100)}
            assert {(in_moodle(x)[0], in_canvas(x)) for x in wrong} == {(0, 0)}
            assert all(in_moodle(x)[1] for x in wrong)


def test_options_are_distinct_and_balanced(multiple_choice):
    for name in multiple_choice.variants[0]["parts"]:
        parts = [variant["parts"][name] for variant in multiple_choice.variants]
        assert Counter(part["right"] for part in parts) == dict.fromkeys("ABCD", 3)
        assert all(len({option["text"] for option in part["options"]}) == 4 for part in parts)
        if re.fullmatch(r"[\d.]+", parts[0]["options"][0]["text"]):
            values = [[float(option["text"]) for option in part["options"]] for part in parts]
            ranks = [sorted(v).index(v["ABCD".index(p["right"])]) for v, p in zip(values, parts)]
            assert max(Counter(ranks).values()) <= 9


def test_sheets_give_nothing_away(made, multiple_choice):
    for exam in (made, multiple_choice):
        assert [p.name for p in (exam.folder.parent / "students").iterdir()] == ["sheets.md"]
        text = exam.exam.sheet().markdown().lower()
        assert not re.search(
            "frac|seed|answer|boundary|loses|likely|<!--", text.replace("fraction", "")
        )


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*.*")}


def test_the_same_seed_gives_the_same_bytes(run):
    plan = {"p.toml": 'Variants = 2\nseed = 3\ntopics = ["Negative weight", "stacking"]'}
    options = "--format pdf --format latex --split"
    assert run(f"exam p.toml {options} -o a", plan).exit_code == 0
    assert (
        run(f"exam -n 2 --seed 3 --topics negative-weight,stacking {options} -o b").exit_code == 0
    )
    assert contents("a") == contents("b")
    assert Path("students/sheet-2.pdf") in contents("a")
    assert run("exam -o c").stdout != run("exam -o d").stdout.replace("d/", "c/")


def test_nothing_is_replaced(run):
    run("exam --seed 1")
    Path("exam/instructor/responses.csv").write_text("hours of typing")
    before = contents("exam")
    assert run("exam --seed 1").exit_code == 0
    assert "choose another folder" in run("exam --seed 2").stderr
    assert contents("exam") == before


def test_titles_stay_text(tmp_path):
    teaching.exam(title="a/b <c> & \x01 ]]>", instructions="<script>").save(tmp_path)
    assert importers.moodle((tmp_path / "instructor/moodle.xml").read_bytes())
    assert importers.canvas((tmp_path / "instructor/canvas.zip").read_bytes())
    assert "<script>" not in (tmp_path / "students/sheets.md").read_text().replace(r"\<", "")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("exam -n 99 --topics correlated --max-denominator 10", r"yields only \d+ different"),
        ("exam --topics boundry", "did you mean boundary"),
        ("exam -n 0", "from 1 to 2000"),
        ("exam --decimals 5", "from 2 to 4"),
        ("exam p.toml", "p.toml: there is no setting 'varients'; did you mean variants"),
        ("exam -o p.toml", "cannot write"),
    ],
)
def test_bad_plans(run, line, said):
    result = run(line, {"p.toml": "varients = 3"})
    assert result.exit_code == 2
    assert re.search(said, result.stderr)
    assert not Path("exam").exists()
