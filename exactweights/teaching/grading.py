"""Mark a table of responses against the record of an exam."""

import re
from decimal import Decimal
from pathlib import Path

from exactweights.errors import InputError, listing, quote
from exactweights.storage import files
from exactweights.tables import delimited, readers
from exactweights.tables.layout import ReadOptions
from exactweights.teaching import marking, responses
from exactweights.teaching.gradebook import Gradebook, Mark, Script
from exactweights.teaching.marking import Choice, Scheme
from exactweights.teaching.record import Record

_JUDGED = re.compile(r"points: ?(1|0(?:[.,]\d{1,3})?)$", re.IGNORECASE)
_VARIANT = ("variant", "version")


def mark(scheme: Scheme, response: str, places: int) -> Mark:
    if not response.strip():
        return Mark("blank", response)
    if judged := _JUDGED.search(response[-40:].strip()):
        return Mark("judged", response, given=Decimal(judged[1].replace(",", ".")))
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
        wanted = "a number" if count == 1 else f"all {count} numbers in their order"
        return Mark("review", response, f"cannot be read as {wanted}")
    verdicts = {scheme.accepts(values, slack) for values in found}
    if len(verdicts) > 1:
        return Mark("review", response, "gives two values, of which only one is correct")
    if verdicts == {True}:
        return Mark("right", response)
    for wrong in scheme.wrong:
        if marking.near(found[0], wrong.values, slack):
            return Mark("wrong", response, wrong.name, wrong.feedback)
    if scheme.accepts(found[0], 10 * slack):
        return Mark("wrong", response, "rounded wrongly or too early", marking.rule(places))
    return Mark("wrong", response)


def grade(record: Record, path: Path) -> Gradebook:
    with files.on_disk(path) as file:
        parts = list(record.variants[0])
        header, rows = _table(file, parts)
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


def _table(path: Path, parts: list[str]) -> tuple[delimited.Row, list[delimited.Row]]:
    """The header, which is the first row that names a part, and the rows below it."""
    if readers.kind_of(path) == "spreadsheet":
        readings = [iter(readers.rows_of(path, ReadOptions())[0])]
    else:
        text = files.read_text(path)
        readings = [delimited.rows(text, separator) for separator in delimited.SEPARATORS[:-1]]
    for rows in readings:
        for row in rows:
            if not set(parts).isdisjoint(map(_key, row.cells)):
                return row, [x.uncommented() for x in rows if x.filled]
    raise InputError(
        f"no row names the parts; begin with the header name,variant,{','.join(parts)}"
    )


def _script(record: Record, header: delimited.Row, keys: list[str], row: delimited.Row) -> Script:
    cells = {key: row.at(j) for j, key in enumerate(keys)}
    details: dict[str, str] = {}
    for j, heading in enumerate(header.cells[: header.reach]):
        if keys[j] not in record.variants[0]:
            details[f"{heading} ({j + 1})" if heading in details else heading] = row.at(j)
    written = {name: cells[name] for name in record.variants[0]}
    variant = next((cells[key] for key in _VARIANT if key in cells), "1")
    found = re.fullmatch(r"(?:v|variant)? ?0*([1-9]\d{0,5})(?:[.,]0+)?(!?)", variant.lower())
    if not any(written.values()):
        return Script(row.line, details, dict.fromkeys(written, Mark("blank", "")))
    if len(row.cells) > len(header.cells) or row.reach > header.reach:
        trouble = "the row has more cells than the header; quote any that hold a separator"
    elif not found or int(found[1]) > len(record.variants):
        trouble = f"the variant {quote(variant)} is not one of 1 to {len(record.variants)}"
    else:
        marks = _marks(record, int(found[1]), written)
        other = None if found[2] else _better_fit(record, marks, written)
        if other is None:
            return Script(row.line, details, marks)
        trouble = (
            f"the answers fit variant {other}; correct the variant, or confirm it as {found[1]}!"
        )
    return Script(row.line, details, {k: Mark("review", x) for k, x in written.items()}, trouble)


def _marks(record: Record, variant: int, written: dict[str, str]) -> dict[str, Mark]:
    schemes = record.variants[variant - 1]
    return {name: mark(scheme, written[name], record.decimals) for name, scheme in schemes.items()}


def _better_fit(record: Record, marks: dict[str, Mark], written: dict[str, str]) -> int | None:
    """Another variant on which a poor script does too well for chance: a slip, or a copy."""
    schemes = record.variants[0]

    def merit(found: dict[str, Mark]) -> int:  # a letter is right by luck far more often
        right = (name for name, m in found.items() if m.outcome == "right")
        return sum(1 if isinstance(schemes[name], Choice) else 4 for name in right)

    if 2 * sum(m.outcome == "right" for m in marks.values()) >= len(marks):
        return None
    best, variant = max(
        (merit(_marks(record, k + 1, written)), k + 1) for k in range(len(record.variants))
    )
    most = merit(dict.fromkeys(marks, Mark("right", "")))
    return variant if best - merit(marks) >= max(8, most // 2) else None
