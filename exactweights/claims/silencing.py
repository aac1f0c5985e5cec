"""The comments by which an author sets an alarm aside: `false`, and the neutral `ignore`."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace

from exactweights.claims.documents.manuscript import Manuscript
from exactweights.claims.documents.surface import Directive
from exactweights.claims.finding import Finding
from exactweights.errors import InputError

_SILENCER = re.compile(
    r"(?P<word>false|ignore)\b(?:[ -](?P<edge>begin|start|end)\b)?[\s:,(-]*+(?P<why>.*)",
    re.IGNORECASE | re.DOTALL,
)
_REASONS = {"false": "it is marked as false on purpose", "ignore": "it is marked to be ignored"}


def is_silencer(directive: Directive) -> bool:
    return bool(_SILENCER.fullmatch(directive.text))


def silenced(findings: Iterable[Finding], document: Manuscript) -> list[Finding]:
    reasons = {line: reason for lines, reason in _stretches(document) for line in lines}
    return [
        replace(x, verdict="unchecked", message=reasons[x.line])
        if x.is_alarm and x.line in reasons
        else x
        for x in findings
    ]


def _stretches(document: Manuscript) -> Iterator[tuple[range, str]]:
    """The lines that each comment covers, and what is said of an alarm there."""
    marks = {document.position(x.start)[0]: x for x in document.directives if is_silencer(x)}
    begun: list[tuple[int, str]] = []
    for line, mark in marks.items():
        found = _SILENCER.fullmatch(mark.text)
        assert found is not None
        why = " ".join((found["why"] or "").rstrip(")").split())
        reason = _REASONS[found["word"].lower()] + f": {why}" * bool(why)
        if not found["edge"]:
            yield _covered(document, mark), reason
        elif found["edge"].lower() != "end":
            begun.append((line, reason))
        elif begun:
            first, reason = begun.pop()
            yield from [(range(first, line + 1), reason)] * (not begun)
    if begun:
        raise InputError(
            f"{document.place(marks[begun[0][0]].start)}: what is ignored from here has no end; "
            "add a comment 'exactweights: ignore end'"
        )


def _covered(document: Manuscript, mark: Directive) -> range:
    """Its own line, or else the next line or displayed formula."""
    text = document.visible
    line_end = text.find("\n", mark.end)
    own = text[text.rfind("\n", 0, mark.start) + 1 : line_end if line_end >= 0 else None]
    start = end = mark.start
    if not own.strip() and (following := re.compile(r"\S").search(text, mark.end)):
        start = end = following.start()
        line_end = text.find("\n", start) % (len(text) + 1)
        k = bisect_left(document.formulas, line_end, key=lambda formula: formula.outer[0])
        end = max(end, document.formulas[k - 1].outer[1]) if k else end
    return range(document.position(start)[0], document.position(end)[0] + 1)
