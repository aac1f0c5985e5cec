import csv
import datetime
import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exactweights.teaching.grading import mark
from exactweights.teaching.marking import Choice, Numbers, Option, Wrong

RECORD = Path(__file__).parent.parent / "stored/v1-exam-record.json"
ONE = Numbers([fmpq(14, 67)], None, [Wrong("used C for M", "Add the bias.", [fmpq(1, 5)])])
TWO = Numbers([fmpq(4, 3), fmpq(-1, 3)], None, [])
TWINS = Numbers([fmpq(2, 3), fmpq(0), fmpq(1, 3)], [fmpq(-1), fmpq(1), fmpq(0)], [])
LETTER = Choice([Option(text, "") for text in "pqrs"], 1)


@pytest.mark.parametrize(
    ("scheme", "outcome", "responses"),
    [
        (
            ONE,
            "right",
            ["14/67", " 28 / 134", "0.209", ".209", "0,209", "20.9%", "20,9 %", "2.09e-1"],
        ),
        (
            ONE,
            "right",
            ["R = 14/67 ≈ 0.209", "~0.20896", "'14/67", "0.28/1.34", "=14/67", "0.2085"],
        ),
        (ONE, "wrong", ["0.208", "0.21", "14", "-14/67", "0.2", "0"]),
        (ONE, "review", ["=1+1", "a_1 & b", "<c>", "14-Mar", "1/2/2027", "1/0", "1 1/2", "-", "?"]),
        (
            ONE,
            "review",
            ["14/67 = 0.3", "0.2; 0.3", "9" * 400, "2²", "1½", "45774", "1,2,3", "1e99999"],
        ),
        (ONE, "blank", ["", "  "]),
        (
            TWO,
            "right",
            ["4/3; -1/3", "(4/3, \u22121/3)", "1,333; -0,333", "1,333 -0,333", "[4/3,-1/3]"],
        ),
        (TWO, "right", ["w1 = 4/3, w2 = -1/3", "w = (1.333, -0.333)", "133.3 %; -33.3 %"]),
        (TWO, "wrong", ["-1/3; 4/3", "1.33, -0.33"]),
        (
            TWO,
            "review",
            ["4/3", "1,333", "1,333,-0,333", "w2 = -1/3; w1 = 4/3", "1; 2; 3", "w2=4/3; -1/3"],
        ),
        (
            TWINS,
            "right",
            ["1/3; 1/3; 1/3", "5; -13/3; 1/3", "0.333 0.333 0.333", "0, 0.667, 0.333"],
        ),
        (TWINS, "wrong", ["0.332; 0.333; 0.333", "1/2; 1/2; 0"]),
        (LETTER, "right", ["B", "b", "(b)", "b)", "B."]),
        (LETTER, "wrong", ["A", "d"]),
        (LETTER, "review", ["E", "AB", "2", "A or B"]),
    ],
)
def test_responses(scheme, outcome, responses):
    assert {r: mark(scheme, r, 3).outcome for r in responses} == dict.fromkeys(responses, outcome)


def test_mistakes_are_named():
    assert mark(ONE, "20%", 3).mistake == "used C for M"
    assert "rounded wrongly" in mark(ONE, "0.21", 3).mistake
    assert mark(ONE, "7", 3).mistake == ""


@given(st.text(max_size=30) | st.text("0123456789/.,;%-=() we", max_size=20))
def test_any_text_gets_a_mark(text):
    for scheme in (ONE, TWO, LETTER):
        found = mark(scheme, text, 3)
        assert found.outcome in ("review", "blank") or any(map(str.isalnum, text))


# The stored exam asks for the average's risk, the weights and the least risk, of the covariances
# [[17, 1], [1, 8]] and [[6, 1], [1, 20]].
CLEAN = """name,variant,1a,1b,1c
Ada,1,27/4,7/23; 16/23,5.870
Ben,2,7,1/2; 1/2,
"""


def graded(run, text):
    shutil.copy(RECORD, "record.json")
    result = run("grade record.json r.csv -o book.csv", {"r.csv": text})
    rows = Path("book.csv").read_text("utf-8-sig").splitlines() if result.exit_code < 2 else []
    return result, list(csv.DictReader(rows))


def test_a_stored_record_still_marks(run):
    result, (ada, ben) = graded(run, CLEAN)
    assert result.exit_code == 0
    assert (ada["total"], ada["out of"], ben["total"]) == ("3", "3", "1")
    assert "took equal weights" in ben["feedback"]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(";", "").replace(",", ";"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "Midterm, section 2\n\n" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("variant,1a,1b,1c", " Variant ,Q1A,1(b),1.c").replace(",1,", ",1.0,"),
    ],
)
def test_tables_as_people_save_them(run, text):
    assert [row["total"] for row in graded(run, text)[1]] == ["3", "1"]


def test_what_cannot_be_read_is_flagged_and_stays_text(run):
    rows = ["=1+1,1,=1+1,a_1 & b,<c>", "@x,7,1,1;0,1", "Zoë,1,6,75,,"]
    result, book = graded(run, CLEAN + "\n".join(rows))
    assert result.exit_code == 1
    assert [row["name"] for row in book[2:]] == ["'=1+1", "'@x", "Zoë"]
    assert all(row["total"] == row["1a"] == "" for row in book[2:])
    for row, why in zip(book[2:], ("'a_1 & b' cannot be read", "variant '7'", "more cells")):
        assert why in row["review"]
    assert not any(cell.startswith(tuple("=+-@")) for row in book for cell in row.values())
    students = json.loads(run("grade record.json r.csv --format json").stdout)["students"]
    assert students[2]["parts"]["1c"]["response"] == "<c>"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (CLEAN.replace(",1c", ""), "no column for part 1c"),
        (CLEAN.replace("name", "2a"), "no part 2a"),
        (CLEAN.replace("variant", "sheet"), "must be named variant"),
        ("name,variant,1a,1b,1c\n", "no responses"),
        (CLEAN.replace("5.870", '"5.870'), "line 2 has a quote that is not closed"),
        ("1,2\n", "no row names the parts"),
    ],
)
def test_bad_tables(run, text, said):
    assert said in graded(run, text)[0].stderr


def test_the_instructor_has_the_last_word(run):
    rows = [
        "Cy,2,27/4,7/23; 16/23,5.870",
        "Di,2!,27/4,7/23; 16/23,5.870",
        "Ed,,,,",
        'Flo,1,6.75...,"? Points: 0,5",0',
    ]
    _, (*_, cy, di, ed, flo) = graded(run, CLEAN + "\n".join(rows))
    assert "fit variant 1" in cy["review"]
    assert [row["total"] for row in (cy, di, ed, flo)] == ["", "0", "", "1.5"]
    assert ed["review"] == "no responses"


def test_a_workbook(run):
    book = openpyxl.Workbook()
    for row in (
        ["name", "variant", "1a", "1b", "1c"],
        ["Ada", 1, 6.75, "7/23; 16/23", datetime.date(2027, 5, 3)],
    ):
        book.active.append(row)
    book.save("r.xlsx")
    [ada] = json.loads(run(f"grade {RECORD} r.xlsx --format json").stdout)["students"]
    assert [part["outcome"] for part in ada["parts"].values()] == ["right", "right", "review"]
    book.active["C2"], book.active["D2"] = "#DIV/0!", "=1/3"
    book.save("e.xlsx")
    [ada] = json.loads(run(f"grade {RECORD} e.xlsx -o e.csv --format json").stdout)["students"]
    assert [part["outcome"] for part in ada["parts"].values()] == ["review"] * 3
    assert "is CSV" in run(f"grade {RECORD} r.xlsx -o final.xlsx").stderr


def test_no_marks_are_lost(run):
    graded(run, CLEAN)
    assert "is an input file" in run("grade record.json r.csv -o r.csv").stderr
    assert run("grade record.json r.csv").exit_code == run("grade record.json r.csv").exit_code == 0
    assert "other marks" in run("grade record.json r.csv", {"gradebook.csv": "edited"}).stderr
    damaged = {"record.json": RECORD.read_text().replace('"answer"', '"x"')}
    assert "damaged" in run("grade record.json r.csv", damaged).stderr
