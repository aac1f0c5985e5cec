"""The marks of a class: as a table to keep, and as a summary to read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, get_args

from exactweights.errors import InputError, quote
from exactweights.storage import files
from exactweights.summary import Summary
from exactweights.tables import delimited

MarkOutcome = Literal["right", "wrong", "blank", "judged", "review"]


@dataclass(frozen=True)
class Mark:
    outcome: MarkOutcome
    response: str
    mistake: str = ""  # or, for review, why
    feedback: str = ""
    given: Decimal = Decimal(0)  # by the instructor, if it was judged

    @property
    def points(self) -> Decimal | None:
        return None if self.outcome == "review" else Decimal(self.outcome == "right") + self.given

    def as_json(self) -> dict[str, Any]:
        told = {"response": self.response, "mistake": self.mistake, "feedback": self.feedback}
        return {"outcome": self.outcome, "points": _number(self.points), **told}


@dataclass(frozen=True)
class Script:
    """One student's row."""

    line: int
    details: Mapping[str, str]  # the columns that are no responses, such as the name and variant
    marks: Mapping[str, Mark]
    trouble: str = ""  # with the whole row

    @property
    def review(self) -> list[str]:
        flagged = ((name, m) for name, m in self.marks.items() if m.outcome == "review")
        listed = [f"{name}: {quote(m.response)} {m.mistake}" for name, m in flagged]
        return [self.trouble] if self.trouble else listed

    @property
    def absent(self) -> bool:
        return all(m.outcome == "blank" for m in self.marks.values())

    @property
    def total(self) -> Decimal | None:
        """None while anything is left to review, so that no part is silently scored zero."""
        points = (m.points or Decimal(0) for m in self.marks.values())
        return None if self.review or self.absent else sum(points, Decimal(0))


@dataclass(frozen=True, eq=False, repr=False)
class Gradebook:
    scripts: Sequence[Script]

    @property
    def complete(self) -> bool:
        return not any(script.review for script in self.scripts)

    def csv(self) -> str:
        first = self.scripts[0]
        rows: list[list[Any]] = [
            [*first.details, *first.marks, "total", "out of", "review", "feedback"]
        ]
        for script in self.scripts:
            told = (
                " ".join(
                    filter(None, [f"{name}:", m.mistake and f"Likely {m.mistake}.", m.feedback])
                )
                for name, m in script.marks.items()
                if m.outcome == "wrong" and m.feedback
            )
            points = [m.points for m in script.marks.values()]
            notes = ["no responses" if script.absent else "; ".join(script.review), " ".join(told)]
            rows.append([*script.details.values(), *points, script.total, len(points), *notes])
        return delimited.csv_text(rows)

    def save(self, path: str | Path) -> None:
        if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise InputError(f"the gradebook is CSV, which spreadsheets open; end {path} in .csv")
        text = self.csv()
        # Without the mark, Excel takes the file for the local code page.
        files.write(Path(path), text if text.isascii() else f"\N{BYTE ORDER MARK}{text}")

    def as_json(self) -> dict[str, Any]:
        return {
            "complete": self.complete,
            "students": [
                {
                    "line": script.line,
                    "details": script.details,
                    "total": _number(script.total),
                    "review": script.review,
                    "parts": {k: m.as_json() for k, m in script.marks.items()},
                }
                for script in self.scripts
            ],
        }

    def __repr__(self) -> str:
        rows = []
        for name in self.scripts[0].marks:
            marks = [script.marks[name] for script in self.scripts]
            counts = Counter(m.outcome for m in marks)
            named = Counter(m.mistake for m in marks if m.outcome == "wrong" and m.mistake)
            commonest = "".join(f"{mistake} ({n})" for mistake, n in named.most_common(1))
            rows.append(
                [
                    name,
                    *(str(counts[x] or "-") for x in get_args(MarkOutcome)),
                    commonest,
                ]
            )
        headings = ("part", *get_args(MarkOutcome), "commonest mistake")
        waiting = [script for script in self.scripts if script.review]
        said = [
            f"Review line {s.line} ({next(iter(s.details.values()), '')}): {why}."
            for s in waiting
            for why in s.review
        ]
        people = Counter(tuple(s.details.values()) for s in self.scripts if len(s.details) > 1)
        said += [f"{n} rows are for {quote(' '.join(who))}." for who, n in people.items() if n > 1]
        if absent := sum(script.absent for script in self.scripts):
            said.append(f"Rows with no response, and so no total: {absent}.")
        done = len(self.scripts) - len(waiting) - absent
        said.append(f"Marked {done} of {len(self.scripts)} students in full.")
        if waiting:
            said.append(
                'To settle a cell, correct it, or end it with your mark, as in "points: 1".'
            )
        return Summary([dict(zip(headings, zip(*rows, strict=True), strict=True))], said).text()


def _number(points: Decimal | None) -> float | None:
    return None if points is None else float(points)
