"""Mark a table of responses against the record of an exam."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from exactweights.errors import InputError, listing, quote
from exactweights.exact.sheet import Sheet
from exactweights.formats import delimited, files
from exactweights.teaching import marking, responses
from exactweights.teaching.marking import Choice, Scheme
from exactweights.teaching.record import Record

Outcome = Literal["right", "wrong", "blank", "review"]
_VARIANT = ("variant", "version")


@dataclass(frozen=True)
class Mark:
    outcome: Outcome
    response: str
    mistake: str = ""  # or, for review, why
    feedback: str = ""

    @property
    def points(self) -> int | None:
        return None if self.outcome == "review" else int(self.outcome == "right")


def mark(scheme: Scheme, response: str, places: int) -> Mark:
    if not response.strip():
        return Mark("blank", response)
    if isinstance(scheme, Choice):
        k = responses.letter(response)
        if k is None or k >= len(scheme.options):
            return Mark("review", response, "is not one letter from A to D")
        option = scheme.options[k]
        if k == scheme.right:
            return Mark("right", response)
        return Mark("wrong", response, option.mistake, option.feedback)
    count, slack = len(scheme.answer), marking.tolerance(places)
    found = responses.readings(response, count)
    if found is None:
        wanted = "a number" if count == 1 else f"{count} numbers in order, parted by semicolons"
        return Mark("review", response, f"cannot be read as {wanted}")
    verdicts = {scheme.accepts(values, slack) for values in found}
    if len(verdicts) > 1:
        return Mark("review", response, "has a right side and a wrong one")
    if verdicts == {True}:
        return Mark("right", response)
    for wrong in scheme.wrong:
        if marking.near(found[0], wrong.values, slack):
            return Mark("wrong", response, wrong.name, wrong.feedback)
    if scheme.accepts(found[0], 10 * slack):
        return Mark("wrong", response, "rounded wrongly or too early", marking.rule(places))
    return Mark("wrong", response)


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
    def total(self) -> int | None:
        """None while anything is left to review, so that no part is silently scored zero."""
        return None if self.review else sum(m.points or 0 for m in self.marks.values())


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
            notes = ["; ".join(script.review), " ".join(told)]
            rows.append([*script.details.values(), *points, script.total, len(points), *notes])
        return delimited.csv_text(rows)

    def save(self, path: str | Path) -> None:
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
                    "total": script.total,
                    "review": script.review,
                    "parts": {k: vars(m) | {"points": m.points} for k, m in script.marks.items()},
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
                    *(str(counts[x] or "-") for x in ("right", "wrong", "blank", "review")),
                    commonest,
                ]
            )
        headings = ("part", "right", "wrong", "blank", "review", "commonest mistake")
        waiting = [script for script in self.scripts if script.review]
        said = [f"Review line {s.line}: {why}." for s in waiting for why in s.review]
        people = Counter(tuple(s.details.values()) for s in self.scripts if len(s.details) > 1)
        said += [f"{n} rows are for {quote(' '.join(who))}." for who, n in people.items() if n > 1]
        said.append(
            f"Marked {len(self.scripts) - len(waiting)} of {len(self.scripts)} students in full."
            + (" The others have no total until you correct those cells." if waiting else "")
        )
        return Sheet([dict(zip(headings, zip(*rows, strict=True), strict=True))], said).text()


def grade(record: Record, path: Path) -> Gradebook:
    with files.about(path):
        parts = list(record.variants[0])
        header, rows = _table(files.read_text(path), parts)
        keys = [_key(cell) for cell in header.cells]
        for name in parts:
            if keys.count(name) != 1:
                found = "two columns" if name in keys else "no column"
                raise InputError(
                    f"there is {found} for part {name}; the parts are {listing(parts, 40)}"
                )
        if stray := [k for k in keys if re.fullmatch(r"\d+[a-z]", k) and k not in parts]:
            raise InputError(f"the record has no part {stray[0]}; is it the record of this exam?")
        chosen = [j for j, key in enumerate(keys) if key in _VARIANT]
        if len(chosen) > 1 or (not chosen and len(record.variants) > 1):
            raise InputError(
                "one column must be named variant, to say which sheet each student had"
            )
        if not rows:
            raise InputError("there are no responses below the header; add a row for each student")
    return Gradebook([_script(record, header, keys, row) for row in rows])


def _key(heading: str) -> str:
    """1a for any of 1a, 1(a), 1.A and Q1 a."""
    plain = re.sub(r"[\W_]", "", heading.lower())
    return re.sub(r"^(q|question|exercise|ex|part)(?=\d)", "", plain)


def _table(text: str, parts: list[str]) -> tuple[delimited.Row, list[delimited.Row]]:
    """The header, which is the first row that names a part, and the rows below it."""
    for separator in delimited.SEPARATORS[:-1]:
        rows = delimited.rows(text, separator)
        for row in rows:
            if not set(parts).isdisjoint(map(_key, row.cells)):
                return row, list(rows)
    raise InputError(
        f"no row names the parts; begin with the header name,variant,{','.join(parts)}"
    )


def _script(record: Record, header: delimited.Row, keys: list[str], row: delimited.Row) -> Script:
    cells = {key: row.at(j) for j, key in enumerate(keys)}
    details: dict[str, str] = {}
    for j, heading in enumerate(header.cells):
        if keys[j] not in record.variants[0]:
            details[f"{heading} ({j + 1})" if heading in details else heading] = row.at(j)
    variant = next((cells[key] for key in _VARIANT if key in cells), "1")
    number = re.fullmatch(r"(?:v|variant)? ?0*([1-9]\d{0,5})(?:[.,]0+)?", variant.lower())
    trouble = ""
    if row.width > header.width or len(row.cells) > len(header.cells):
        trouble = (
            "the row has more cells than the header; put quotes around any that hold a separator"
        )
    elif not number or int(number[1]) > len(record.variants):
        trouble = f"the variant {quote(variant)} is not one of 1 to {len(record.variants)}"
    if trouble or not number:
        marks = {name: Mark("review", cells[name]) for name in record.variants[0]}
    else:
        schemes = record.variants[int(number[1]) - 1]
        marks = {name: mark(x, cells[name], record.decimals) for name, x in schemes.items()}
    return Script(row.line, details, marks, trouble)
