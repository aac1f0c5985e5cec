"""What was found of one link or claim, and the report of them all."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from exactweights.exact.display import printable

Verdict = Literal["exact", "tested", "rounded", "drift", "wrong", "unchecked", "given"]


class Outcome(NamedTuple):
    verdict: Verdict
    message: str = ""  # the exact value, or the reason why it is unchecked
    premises: tuple[Any, ...] = ()  # the facts of a derivation's memory that it relies on


@dataclass(frozen=True)
class Finding:
    path: str
    cell: int | None  # in a notebook, where `line` counts within the cell
    line: int
    column: int
    source: str
    verdict: Verdict
    message: str
    claim: str | None = None  # what the source is declared to be; None for a link of a chain

    @property
    def place(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.path}{cell}:{self.line}:{self.column}"

    def __str__(self) -> str:
        claim = f"{self.claim}: " if self.claim else ""
        lines = [f"{self.place}: {self.verdict}: {claim}{self.source}", *self.message.splitlines()]
        return "\n    ".join(map(printable, lines))


@dataclass(frozen=True, repr=False)
class CheckReport:
    findings: tuple[Finding, ...]
    files: int = 1

    def __getitem__(self, verdict: Verdict) -> tuple[Finding, ...]:
        if verdict not in get_args(Verdict):
            raise KeyError(verdict)
        return tuple(finding for finding in self.findings if finding.verdict == verdict)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def passes(self, strict: bool = False) -> bool:
        return not self["wrong"] and not (strict and self["drift"])

    @property
    def counts(self) -> dict[str, int]:
        counter = Counter(finding.verdict for finding in self.findings)
        return {verdict: counter[verdict] for verdict in get_args(Verdict)}

    @property
    def coverage(self) -> str:
        counts = self.counts
        givens = counts.pop("given")
        total, left = sum(counts.values()), counts.pop("unchecked")
        files = f"{self.files} file{'s' * (self.files != 1)}"
        verdicts = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        apart = f" Also {givens} given{'s' * (givens > 1)}." * bool(givens)
        checked = f"Checked {total - left} of {total} claims in {files}"
        return f"{checked}: {verdicts}; {left} unchecked.{apart}"

    def text(self, everything: bool = False) -> str:
        # An author who marked a claim has to learn that it was not checked.
        shown = (
            f
            for f in self.findings
            if everything
            or f.verdict in ("wrong", "drift")
            or (f.claim and f.verdict == "unchecked")
        )
        return "\n".join([*map(str, shown), self.coverage])

    def github(self, strict: bool = False) -> str:
        """Workflow commands, which annotate the lines of a pull request."""

        def escape(text: str, extra: str = "") -> str:
            return "".join(f"%{ord(c):02X}" if c in f"%\r\n{extra}" else c for c in text)

        lines = []
        for f in self.findings:
            if f.verdict in ("wrong", "drift"):
                level = "error" if strict or f.verdict == "wrong" else "warning"
                # GitHub knows a notebook only as JSON, so the place goes in the message.
                where = f",line={f.line},col={f.column}" if f.cell is None else ""
                cell = "" if f.cell is None else f"cell {f.cell}, line {f.line}: "
                message = escape(f"{cell}{f.source}\n{f.message}")
                lines.append(
                    f"::{level} file={escape(f.path, ':,')}{where},title={f.verdict}::{message}"
                )
        return "\n".join([*lines, self.coverage])

    def as_json(self) -> dict[str, Any]:
        findings = [{k: v for k, v in vars(f).items() if v is not None} for f in self.findings]
        return {"findings": findings, "files": self.files, "counts": self.counts}

    def __repr__(self) -> str:
        return self.text()
