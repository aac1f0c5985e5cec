"""Report an alarm once, though it stands in a source and in a file that was made from it."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import PurePath

from exactweights.claims.finding import Finding

TELLING = 3  # words before a formula; with fewer, only a file of the same name holds a copy
_SOURCES_FIRST = (".rmd", ".qmd", ".rnw", ".rst", ".md", ".ipynb", ".tex")


def merged(findings: Sequence[Finding]) -> list[Finding]:
    """The same mathematics after the same words, in another file, is a copy."""
    groups: dict[Hashable, list[Finding]] = defaultdict(list)
    repeats: Counter[Hashable] = Counter()
    for x in (x for x in findings if x.is_alarm):
        name = (
            PurePath(os.path.realpath(x.path)).name.partition(".")[0]
            if len(x.context) < TELLING
            else ""
        )
        key = x.verdict, x.known, "".join(x.subject.split()), x.context, name
        repeats[x.path, key] += 1
        groups[key, repeats[x.path, key]].append(x)
    changed: dict[int, Finding | None] = {}
    for source, *copies in (sorted(group, key=_rank) for group in groups.values()):
        changed[id(source)] = replace(source, copies=tuple(x.place for x in copies))
        changed |= dict.fromkeys(map(id, copies))
    return [kept for x in findings if (kept := changed.get(id(x), x))]


def _rank(finding: Finding) -> tuple[int, int]:
    path = PurePath(finding.path)
    kinds = (*_SOURCES_FIRST, path.suffix.lower())
    return kinds.index(path.suffix.lower()), len(path.parts)
