"""Claims that are listed in a TOML file or in Python, for a book whose source one lacks."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from exactweights.claims import general, wording
from exactweights.claims.declared import SENTENCES, Claim, Declared
from exactweights.claims.directives import declare
from exactweights.claims.finding import Finding, Outcome
from exactweights.ensemble import problem_file
from exactweights.errors import InputError, quote
from exactweights.exact.numbers import to_rational
from exactweights.notation.grammar import parse_text
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import Layout, Tree, literal
from exactweights.storage import structured
from exactweights.tables.arrays import is_collection

_AFFIRMATIONS = {"unique": "unique", "psd": "positive semidefinite"}


def judge(problem: Declared, words: str, value: Any) -> Outcome:
    claim = Claim.read(str(words))
    try:
        if claim.kind not in SENTENCES:
            about = isinstance(value, str) and re.match(r"\s*(~|≈|about\b)", value)
            return problem.number(
                claim, _tree(value[about.end() :] if about else value, words), bool(about)
            )
        if isinstance(value, bool) and claim.kind in _AFFIRMATIONS:
            value = ("" if value else "not ") + _AFFIRMATIONS[claim.kind]
        if not isinstance(value, str):
            raise InputError(f"{words} is {quote(value)}; give true, false or a sentence")
        return problem.sentence(claim, value)
    except UnreadableError as error:
        raise InputError(f"{words} = {quote(value)} cannot be checked: {error}") from None


def judge_general(claim: Any, given: Any) -> Outcome:
    if not (isinstance(claim, str) and isinstance(given, str)):
        raise InputError('a general claim is text: claim = "optimal <= equal", given = "unbiased"')
    try:
        return general.search(tuple(wording.ranking(claim)), general.Family.read(given))
    except UnreadableError as error:
        raise InputError(f"{quote(claim)} cannot be checked: {error}") from None


def _tree(value: Any, name: str, depth: int = 0) -> Tree:
    """Text and floats keep their printed digits. Lists are tuples, or the rows of a matrix."""
    if is_collection(value) and depth < 2:
        items = [_tree(item, name, depth + 1) for item in value]
        rows = [item.rows[0] for item in items if isinstance(item, Layout) and item.is_tuple]
        if not items or (rows and (len(rows) < len(items) or len(set(map(len, rows))) > 1)):
            raise UnreadableError("it is neither a list of numbers nor a matrix")
        return Layout(tuple(rows)) if rows else Layout((tuple(items),), is_tuple=True)
    if not isinstance(value, str | float):
        return literal(to_rational(value, name))
    text = re.sub(r"(?<=\d)e(?=[-+]?\d)", "E", str(value))
    return parse_text(text)


def check_file(text: str, path: str) -> Iterator[Finding]:
    """A problem with a [claims] table, any number of [[problem]]s with theirs, and [[always]]."""
    data = structured.load(text, "TOML")
    places = {
        kind: [m.start() for m in re.finditer(rf"^[ \t]*\[\[\s*{kind}\s*\]\]", text, re.MULTILINE)]
        for kind in ("problem", "always")
    }

    def finding(kind: str, k: int, key: str, source: str, outcome: Outcome) -> Finding:
        start = (places.get(kind, [])[k : k + 1] or [0])[0]
        match = re.compile(rf"""(?<![\w ])[ \t]*(["']?{re.escape(key)}["']?)\s*=""").search(
            text, start
        )
        at = match.start(1) if match else start
        return Finding(
            path,
            None,
            text.count("\n", 0, at) + 1,
            at - text.rfind("\n", 0, at),
            source,
            outcome.verdict,
            outcome.message,
        )

    listed = {kind: _tables(data.pop(kind, []), kind) for kind in places}
    for kind, k, table in ([("", 0, data)] if data else []) + [
        ("problem", k, t) for k, t in enumerate(listed["problem"])
    ]:
        claims = table.pop("claims", None)
        if not isinstance(claims, dict):
            raise InputError(
                'a problem has no claims; add a table such as [claims] with risk = "1/2"'
            )
        problem = declare(problem_file.checked(table))
        for words, value in claims.items():
            yield finding(kind, k, words, describe(words, value), judge(problem, words, value))
    for k, table in enumerate(listed["always"]):
        if unknown := set(table) - {"claim", "given"}:
            raise InputError(
                f"unknown key {quote(min(unknown))} under [[always]]; the keys are claim and given"
            )
        outcome = judge_general(table.get("claim"), table.get("given", ""))
        yield finding("always", k, "claim", table["claim"], outcome)


def describe(words: str, value: Any) -> str:
    return f"{words} = {value if isinstance(value, str) else quote(value).replace(chr(39), '')}"


def _tables(value: Any, kind: str) -> list[dict[str, Any]]:
    if not (isinstance(value, list) and all(isinstance(item, Mapping) for item in value)):
        raise InputError(f"{kind} is a list of tables; start each with [[{kind}]]")
    return value
