"""The report as one web page: the text, with each formula typeset and coloured by its verdicts.

It has no script. The filter is a style sheet, and the reasons are popovers.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import count

from jinja2 import Environment
from markupsafe import Markup

from exactweights.claims.book.project import REPORT_MARK
from exactweights.claims.documents.manuscript import Document, Manuscript
from exactweights.claims.documents.surface import HIDDEN
from exactweights.claims.finding import Finding, Skipped, counted, share
from exactweights.claims.page import mathml
from exactweights.claims.page.paragraphs import SLOT, paragraphs
from exactweights.exact.display import printable
from exactweights.notation.macros import Macro

_GRAVEST_FIRST = ("wrong", "drift", "unchecked", "tested", "rounded", "exact", "given")
_MARK = Markup('<button class="mark {}" id="at-{n}" popovertarget="why-{n}" title="{}">{}</button>')


@dataclass
class Mark:
    """A formula, or a stretch of prose, with what was found in it."""

    start: int
    end: int
    shown: Markup
    is_display: bool = False
    findings: list[Finding] = field(default_factory=list)
    number: int = 0

    def html(self) -> Markup:
        if not self.findings:
            return Markup('<span class="{}">{}</span>').format(self._shape, self.shown)
        verdicts = _verdicts(self.findings)
        return _MARK.format(f"{self._shape} {verdicts}", verdicts, self.shown, n=self.number)

    @property
    def _shape(self) -> str:
        return "display" if self.is_display else "inline"


@dataclass(frozen=True)
class Block:
    html: Markup
    marks: Sequence[Mark]  # those that have findings

    @property
    def findings(self) -> list[Finding]:
        return [x for mark in self.marks for x in mark.findings]


@dataclass(frozen=True)
class Chapter:
    path: str
    findings: Sequence[Finding]
    blocks: Sequence[Block]


def page(
    findings: Sequence[Finding],
    paths: Sequence[str],
    documents: Sequence[Document],
    skipped: Sequence[Skipped],
    summary: Sequence[str],
) -> str:
    by_path: dict[str, list[Finding]] = {path: [] for path in paths}
    for finding in findings:
        by_path[finding.path].append(finding)
    texts = {x.path: x for x in documents}
    numbers, chapters = count(1), []
    for path, own in by_path.items():
        blocks = _blocks(texts[path], own, numbers) if path in texts else _listed(own, numbers)
        chapters.append(Chapter(path, own, list(blocks)))
    marks = [x for chapter in chapters for block in chapter.blocks for x in block.marks]
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.globals.update(
        counted=counted, share=share, verdicts=_verdicts, printable=printable
    )
    folder = files(__name__)
    return environment.from_string((folder / "page.html").read_text("utf-8")).render(
        generator=Markup(REPORT_MARK),
        style=Markup((folder / "page.css").read_text("utf-8")),
        order=_GRAVEST_FIRST,
        counts=counted(findings),
        alarms=[(mark, x) for mark in marks for x in mark.findings if x.is_alarm],
        chapters=chapters,
        skipped=skipped,
        summary=summary,
    )


def _verdicts(findings: Sequence[Finding]) -> str:
    found = {x.verdict for x in findings}
    return " ".join(x for x in _GRAVEST_FIRST if x in found) or "plain"


def _listed(findings: Sequence[Finding], numbers: Iterator[int]) -> Iterator[Block]:
    """A list of claims has no text but the claims."""
    for finding in findings:
        mark = Mark(0, 0, Markup.escape(finding.subject), False, [finding], next(numbers))
        yield Block(Markup("<p>{}</p>").format(mark.html()), [mark])


def _blocks(
    document: Document, findings: Sequence[Finding], numbers: Iterator[int]
) -> Iterator[Block]:
    by_cell = defaultdict(list)
    for finding in findings:
        by_cell[finding.cell].append(finding)
    macros = dict(document.macros)
    for text in document.manuscripts():
        marks = _with_findings(list(_formulas(text, macros)), text, by_cell[text.cell])
        for mark in (x for x in marks if x.findings):
            mark.number = next(numbers)
        for shown in paragraphs(text, document.language, [(x.start, x.end) for x in marks]):
            parts = SLOT.split(shown)
            own = [marks[int(k)] for k in parts[1::2]]
            parts[1::2] = (x.html() for x in own)
            yield Block(Markup("".join(parts)), [x for x in own if x.findings])


def _formulas(text: Manuscript, macros: dict[str, Macro]) -> Iterator[Mark]:
    for x in text.formulas_under(macros):
        shown = mathml.typeset(text.visible[x.start : x.end], x.display, macros)
        yield Mark(*x.outer, Markup(shown), x.display)


def _with_findings(formulas: list[Mark], text: Manuscript, findings: list[Finding]) -> list[Mark]:
    """Each goes to the formula that holds its sign, or else its end. One in prose gets a mark."""
    in_prose: list[Mark] = []
    for finding in findings:
        at = text.line_starts[finding.line - 1] + finding.column - 1
        if holder := _holding(formulas, at) or _holding(formulas, finding.span[1] - 1):
            holder.findings.append(finding)
            continue
        k = bisect_right(formulas, at, key=lambda x: x.start)
        start = max(min(finding.span[0], at), formulas[k - 1].end if k else 0)
        end = min(
            max(finding.span[1], at), formulas[k].start if k < len(formulas) else len(text.source)
        )
        mark = Mark(start, end, Markup(), False, [finding])
        while in_prose and start < in_prose[-1].end:
            last = in_prose.pop()
            mark.start, mark.end = min(last.start, mark.start), max(last.end, mark.end)
            mark.findings[:0] = last.findings
        in_prose.append(mark)
    for mark in in_prose:
        words = text.visible[mark.start : mark.end].replace(HIDDEN, " ").split()
        mark.shown = Markup.escape(" ".join(words) or "\N{REFERENCE MARK}")
    return sorted(formulas + in_prose, key=lambda x: (x.start, x.end))


def _holding(formulas: list[Mark], offset: int) -> Mark | None:
    k = bisect_right(formulas, offset, key=lambda x: x.start)
    return formulas[k - 1] if k and offset < formulas[k - 1].end else None
