"""Where a document's sections, examples, exercises and theorems begin. A value lasts for one."""

import re
from itertools import pairwise
from typing import NamedTuple

from exactweights.claims import prose
from exactweights.claims.documents.manuscript import Manuscript

_UNITS = r"example|exercise|problem|question|theorem|proposition|lemma|corollary|definition"
_SECTION = re.compile(
    rf"^ {{0,3}}#{{1,6}}[ \t]|\\(?:chapter|(?:sub)*section|paragraph|{_UNITS})\b"
    r"|(?<=\n\n)---+$"
    rf"|\\\w*(?:sol|exer)\w*\{{"
    rf"|\\begin\{{\w*(?:{_UNITS}|thm|ex)\w*\}}|\\end\{{\w*(?:example|solution|answer)\w*\}}"
    rf"|^[ \t]*(?:`{{3,}}|:{{3,}}) ?\{{[.#]?(?:prf:)?(?:{_UNITS}|ex[mr]-)"
    rf"|^[ \t]*\.\. (?:prf:)?(?:{_UNITS})::"
    rf"|^[*_> ]*(?:\\textbf\{{)?(?:worked )?(?:{_UNITS})(?: [\d.]+|[:.*}}])",
    re.MULTILINE | re.IGNORECASE,
)
_THEOREM = re.compile("theorem|proposition|lemma|corollary|thm", re.IGNORECASE)
_SUBJECT = [
    re.compile(r"varian|standard deviation|volatilit|second.moment|\\(?:sigma|sim)", re.IGNORECASE),
    re.compile(
        r"weight|forecast|portfolio|ensemble|combin(?:ed|ation)|averaging|assets|funds",
        re.IGNORECASE,
    ),
]
_TITLE = re.compile(r"(?:\A|(?<=\n\n))[A-Z][^\n$\\=]{3,90}[\w?](?=\n\n(?![\s$\\]))")


class Section(NamedTuple):
    start: int
    end: int
    is_theorem: bool = False
    goes_on: bool = False  # from the cell of the notebook before


def sections(document: Manuscript) -> list[Section]:
    """The examples, exercises, theorems and sections, in order and without gaps."""
    found = _SECTION.finditer(document.source)  # a fence such as {example} is no longer visible
    shown = (x for x in found if "#" not in x[0][:4] or "#" in document.visible[slice(*x.span())])
    starts = {x.start(): bool(_THEOREM.search(x[0])) for x in shown}
    titles = (x for x in _TITLE.finditer(document.visible) if not prose.role(x[0].split()[-1], ""))
    starts = {x.start(): False for x in titles} | dict.fromkeys(document.breaks, False) | starts
    edges = sorted({0, *starts, len(document.source)})
    return [Section(a, b, starts.get(a, False), a not in starts) for a, b in pairwise(edges)]


def may_fix_a_problem(document: Manuscript, section: Section) -> bool:
    """Whether it speaks of second moments, and of things that are combined."""
    return all(x.search(document.visible, section.start, section.end) for x in _SUBJECT)
