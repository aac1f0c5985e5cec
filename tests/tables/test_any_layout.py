"""Random tables in every accepted layout. Damaged or not, they give the clean answer or none."""

import json
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import openpyxl
from hypothesis import event, given, settings
from hypothesis import strategies as st

from exactweights.tables import text as text_tables
from tests import oracle

LABELS = {
    "dates": lambda i: f"2025-{i // 28 + 1:02}-{i % 28 + 1:02}",
    "words": lambda i: ["Oslo", "Lima", "SD", "Accra", "Perth"][i % 5],
    "count": str,
}


@dataclass
class Drawn:
    cells: list  # the numbers, as text with a decimal point
    separator: str  # "xlsx" for a workbook, and "  " for aligned columns
    comma: bool
    header: bool
    labels: str | None
    corner: str | None
    remarks: bool
    title: bool
    footnote: bool
    margin: bool
    encoding: str
    newline: str

    def rows(self):
        width = len(self.cells[0])
        rows = [[x.replace(".", ",") if self.comma else x for x in row] for row in self.cells]
        names = ["tree", "linear", "naïve", "net"][:width]
        if self.remarks:
            rows, names = [[*row, "north"] for row in rows], [*names, "site"]
        if self.labels:
            rows = [[LABELS[self.labels](i), *row] for i, row in enumerate(rows)]
            names = names if self.corner is None else [self.corner, *names]
        return [names] * self.header + rows

    def save(self, rows, path):
        if self.margin:
            rows = [row and ["", *row] for row in rows]
        rows = [["Errors"], []] * self.title + rows + [[], ["Source:ours"]] * self.footnote
        if self.separator == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append([_stored(cell) for cell in row])
            return book.save(path)
        padded = ([x.rjust(11 * (self.separator == "  ")) for x in row] for row in rows)
        text = self.newline.join(map(self.separator.join, padded))
        return path.write_bytes(text.encode(self.encoding))


def _stored(cell):
    try:
        return float(cell)
    except ValueError:
        return cell or None


@st.composite
def tables(draw):
    source = np.random.default_rng(draw(st.integers(0, 10**6)))
    size = draw(st.sampled_from([5, 9, 40])), draw(st.integers(2, 4))
    cells = np.char.mod(f"%.{draw(st.sampled_from([3, 5]))}f", source.normal(size=size)).tolist()
    separator = draw(st.sampled_from([",", ", ", ";", "\t", "|", " ", "  ", "xlsx"]))
    header, spaces = draw(st.booleans()), separator in (" ", "  ")
    labels = draw(st.sampled_from([None, "dates", "words", *["count"] * header]))
    corners = ["key"] * (labels != "count") + [""] * (not spaces) + [None] * (separator != "xlsx")
    return Drawn(
        cells,
        separator,
        separator in (";", "\t") and draw(st.booleans()),
        header,
        labels,
        corner := draw(st.sampled_from(corners)),
        draw(st.booleans()),
        draw(st.booleans()),
        draw(st.booleans()),
        separator in ("|", "xlsx") and corner is not None and draw(st.booleans()),
        draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])),
        draw(st.sampled_from(["\n", "\r\n", "\n\n"])),
    )


def damaged(table, rows, kind, i, j):
    i = table.header + i % len(table.cells)
    j, row = bool(table.labels) + j % len(table.cells[0]), rows[i]
    columns = np.array(table.cells, dtype=object).T

    def summary(value):
        values = [f"{value([Decimal(x) for x in column]):.6f}" for column in columns]
        values = [x.replace(".", ",") if table.comma else x for x in values]
        return [*rows, ["Gesamt"] * bool(table.labels) + values + ["all"] * table.remarks]

    if kind in ("total", "mean"):
        return summary(lambda x: sum(x) / (1 if kind == "total" else len(x)))
    if kind == "repeated header":
        return [*rows[: i + 1], *rows[:1] * table.header, *rows[i + 1 :]]
    cell = {
        "lost cell": [],
        "blank cell": [""],
        "extra cell": ["1", row[j]],
        "typo": [row[j] + "x"],
        "error": ["#REF!"],
        "code": ["-999"],
    }[kind]
    return [*rows[:i], [*row[:j], *cell, *row[j + 1 :]], *rows[i + 1 :]]


def outcome(run, table, rows, long, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        for name, value in {"HEAD": 100, "END_LINES": 10, "CHUNK": 300}.items() if long else ():
            patch.setattr(text_tables, name, value)
        table.save(rows, tmp_path / "t")
        result = run("solve t --as residuals --format json")
    if result.exit_code:
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr
    E = np.array([list(map(F, row)) for row in table.cells])
    weights, risk, *_ = oracle.optimum((E.T @ E / len(E)).tolist())
    found = json.loads(result.stdout)
    assert (list(map(F, found["weights"])), F(found["risk"])) == (weights, risk)
    return None


@settings(max_examples=2 * settings().max_examples)
@given(tables(), st.booleans())
def test_a_sound_table_gives_the_clean_answer(run, tmp_path, monkeypatch, table, long):
    said = outcome(run, table, table.rows(), long, tmp_path, monkeypatch)
    assert said is None or (not table.header and "--no-header" in said)


DAMAGE = ["lost cell", "blank cell", "extra cell", "typo", "error", "code"]
DAMAGE += ["total", "mean", "repeated header"]


@settings(max_examples=3 * settings().max_examples)
@given(tables(), st.booleans(), st.sampled_from(DAMAGE), st.integers(0, 39), st.integers(0, 3))
def test_a_damaged_table_gives_no_other_answer(run, tmp_path, monkeypatch, table, long, kind, i, j):
    rows = damaged(table, table.rows(), kind, i, j)
    event("refused" if outcome(run, table, rows, long, tmp_path, monkeypatch) else "solved")
