"""What was found of one link or claim, or of a document that could not be read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from exactweights.exact.display import printable

Verdict = Literal["exact", "tested", "rounded", "drift", "wrong", "unchecked", "given"]


class Outcome(NamedTuple):
    verdict: Verdict
    message: str = ""  # the exact value, or the reason why it is unchecked
    premises: tuple[Any, ...] = ()  # the facts of a derivation's memory that it relies on
    proof: tuple[str, ...] = ()


class Skipped(NamedTuple):
    path: str
    reason: str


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
    proof: tuple[str, ...] = ()  # its steps, where it took more than arithmetic
    known: bool = False  # to the baseline
    copies: tuple[str, ...] = ()  # the places of the same alarm in other files
    span: tuple[int, int] = field(default=(0, 0), repr=False)  # the offsets of its source
    context: tuple[str, ...] = field(default=(), repr=False)  # the words before an alarm

    @property
    def is_alarm(self) -> bool:
        return self.verdict in ("wrong", "drift")

    @property
    def place(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.path}{cell}:{self.line}:{self.column}"

    @property
    def subject(self) -> str:
        return f"{self.claim}: {self.source}" if self.claim else self.source

    def as_json(self) -> dict[str, Any]:
        always = ("path", "line", "column", "source", "verdict", "message")
        found = {
            key: getattr(self, key)
            for key in (*always, "cell", "claim", "proof", "known", "copies")
        }
        return {
            key: list(x) if isinstance(x, tuple) else x
            for key, x in found.items()
            if x or key in always
        }

    def __str__(self) -> str:
        verdict = self.verdict + " (in the baseline)" * self.known
        lines = [f"{self.place}: {verdict}: {self.subject}", *self.message.splitlines()]
        lines += [f"The same is at {', '.join(self.copies)}."] * bool(self.copies)
        return "\n    ".join(map(printable, lines))


def counted(findings: Iterable[Finding]) -> dict[str, int]:
    counter = Counter(finding.verdict for finding in findings)
    return {verdict: counter[verdict] for verdict in get_args(Verdict)}


def share(counts: Mapping[str, int]) -> tuple[int, int]:
    """How many claims were judged, and of how many."""
    claims = sum(counts.values()) - counts["given"]
    return claims - counts["unchecked"], claims
