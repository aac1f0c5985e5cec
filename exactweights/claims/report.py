"""The findings of a run, for a terminal, a program, a pull request or a browser."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from exactweights.claims.book import copies
from exactweights.claims.book.baseline import Baseline
from exactweights.claims.documents.manuscript import Document
from exactweights.claims.finding import Finding, Skipped, Verdict, counted, share
from exactweights.exact.display import printable
from exactweights.storage import files

WIDTH = 100


@dataclass(frozen=True, repr=False)
class CheckReport:
    with_copies: tuple[Finding, ...]
    paths: tuple[str, ...]  # of the files that were checked
    documents: tuple[Document, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    min_coverage: Fraction = Fraction(0)  # in percent
    baseline: Path | None = None
    mended: int = 0  # the baseline's alarms that are gone
    inputs: tuple[Path, ...] = ()  # every file that was opened

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(copies.merged(self.with_copies))

    @property
    def files(self) -> int:
        return len(self.paths)

    def __getitem__(self, verdict: Verdict) -> tuple[Finding, ...]:
        if verdict not in get_args(Verdict):
            raise KeyError(verdict)
        return tuple(finding for finding in self.findings if finding.verdict == verdict)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def against(self, baseline: Baseline) -> "CheckReport":
        unmarked = [replace(x, known=False) if x.known else x for x in self.with_copies]
        marked, mended = baseline.applied(unmarked, self.paths)
        return replace(self, with_copies=tuple(marked), baseline=baseline.file, mended=mended)

    def save_baseline(self, path: str | PathLike[str]) -> "CheckReport":
        """Accept the alarms that there are now. Returns the report against the new baseline."""
        files.check_outputs([Path(path)], self.inputs)
        return self.against(Baseline.to_replace(Path(path)).save(self.with_copies, self.paths))

    def passes(self, strict: bool = False) -> bool:
        alarms = self["wrong"] + self["drift"] * strict
        return all(x.known for x in alarms) and not self._shortfall

    @property
    def counts(self) -> dict[str, int]:
        return counted(self.findings)

    @property
    def coverage(self) -> str:
        counts = self.counts
        judged, claims = share(counts)
        givens, left = counts.pop("given"), counts.pop("unchecked")
        verdicts = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        apart = f" Also {_several(givens, 'given')}." * bool(givens)
        checked = f"Checked {judged} of {claims} claims in {_several(self.files, 'file')}"
        return f"{checked}: {verdicts}; {left} unchecked.{apart}"

    @property
    def _shortfall(self) -> str:
        judged, claims = share(self.counts)
        if 100 * judged >= self.min_coverage * max(claims, 1):
            return ""
        found, floor = 1000 * judged // max(claims, 1) / 10, float(self.min_coverage)
        return f"The coverage is {found:g}%, which is under the floor of {floor:g}%."

    @property
    def remarks(self) -> list[str]:
        """What the baseline and the floor make of the findings."""
        known = Counter(x.known for x in self.findings if x.is_alarm)
        tally = f"Alarms: {known[False]} new, {known[True]} known to {self.baseline}."
        gone = f" Save that again to drop {self.mended} more, now mended." * bool(self.mended)
        return [tally + gone] * bool(self.baseline) + [self._shortfall] * bool(self._shortfall)

    def text(self, everything: bool = False) -> str:
        # An author who marked a claim has to learn that it was not checked.
        shown = (
            x
            for x in self.findings
            if everything or (x.is_alarm and not x.known) or (x.claim and x.verdict == "unchecked")
        )
        return "\n".join([*map(str, shown), *naming(self.skipped), *self.remarks, self.coverage])

    def github(self, strict: bool = False) -> str:
        """Workflow commands, which annotate the lines of a pull request."""
        lines = []
        for x in (x for x in self.findings if x.is_alarm and not x.known):
            level = "error" if strict or x.verdict == "wrong" else "warning"
            # GitHub knows a notebook only as JSON, so the place goes in the message.
            where = f",line={x.line},col={x.column}" if x.cell is None else ""
            cell = "" if x.cell is None else f"cell {x.cell}, line {x.line}: "
            message = _escaped(f"{cell}{x.source}\n{x.message}")
            lines.append(
                f"::{level} file={_escaped(x.path, ':,')}{where},title={x.verdict}::{message}"
            )
        lines += (f"::warning title=skipped::{_escaped(x)}" for x in naming(self.skipped))
        lines += (
            f"::{'error' if x == self._shortfall else 'notice'}::{_escaped(x)}"
            for x in self.remarks
        )
        return "\n".join([*lines, self.coverage])

    def html(self) -> str:
        """One page that needs no network: the texts, with each formula coloured by its verdict."""
        from exactweights.claims.page import page

        return page(
            self.with_copies,
            self.paths,
            self.documents,
            self.skipped,
            [self.coverage, *self.remarks],
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "findings": [x.as_json() for x in self.findings],
            "files": self.files,
            "counts": self.counts,
            "skipped": [x._asdict() for x in self.skipped],
        }

    def __repr__(self) -> str:
        return self.text()


def naming(skipped: Iterable[Skipped]) -> list[str]:
    """The documents that were skipped, with those for one reason together."""
    paths = defaultdict(list)
    for path, reason in skipped:
        paths[reason].append(path)
    return [
        textwrap.fill(
            printable(f"Skipped {', '.join(names)}: {reason}."),
            WIDTH,
            subsequent_indent="    ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        for reason, names in paths.items()
    ]


def _several(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _escaped(text: str, extra: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in f"%\r\n{extra}" else c for c in text)
