"""The outcome of an audit, by family and by case."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from exactweights.audit import baseline, reproduction
from exactweights.audit.baseline import Changes
from exactweights.audit.judge import VERDICTS, Result
from exactweights.audit.solver import Solver
from exactweights.audit.terms import Terms
from exactweights.errors import InputError, listing
from exactweights.exact.display import printable
from exactweights.storage import files
from exactweights.summary import Summary


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    solver: str
    results: tuple[Result, ...]
    smallest: Result | None  # a failure, shrunk if that was possible
    changes: Changes | None  # since the baseline, if there is one
    _terms: Terms
    _skipped: int
    _solver: Solver | None

    def __getitem__(self, name: str) -> Result:
        return {result.name: result for result in self.results}[name]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(result.verdict for result in self.results)
        return {verdict: found[verdict] for verdict in VERDICTS}

    @property
    def passed(self) -> bool:
        """Whether every case is correct or, with a baseline, none has become worse."""
        return not self.changes.worse if self.changes else self.smallest is None

    def save_baseline(self, path: str | Path) -> None:
        """An earlier baseline of the same terms keeps its other cases."""
        baseline.save(Path(path), self.results, self._terms)

    def save_pytest(self, path: str | Path) -> None:
        """Write the smallest failure as a new test file that needs only NumPy and the solver."""
        if self.smallest is None or self._solver is None:
            raise InputError("a test needs a failure, and a solver that Python can call")
        files.check_new(Path(path))
        text = reproduction.pytest_file(self.smallest, self._solver, Path(path).parent)
        files.write(Path(path), text)

    def as_json(self) -> dict[str, Any]:
        smallest = self.smallest and self.smallest.as_json() | {
            "matrix": self.smallest.truth.case.matrix.tolist(),
            "returned": list(self.smallest.answer.weights) or None,
            "optimum": list(map(str, self.smallest.truth.optimum.point)),
        }
        return {
            "solver": self.solver,
            **self._terms.as_json(),
            "passed": self.passed,
            "counts": self.counts,
            "skipped": self._skipped,
            "changes": self.changes and vars(self.changes),
            "smallest": smallest,
            "cases": [result.as_json() for result in self.results],
        }

    def __repr__(self) -> str:
        return self.text()

    def text(self, everything: bool = False) -> str:
        """The summary; with `everything`, also a line for each case that is not correct."""
        blocks = [f"Audit of {printable(self.solver)}, with {self._terms}."]
        if everything:
            bad = (r for r in self.results if r.verdict != "correct")
            blocks.append("\n".join(printable(f"{r.name}: {r.verdict}. {r.message}") for r in bad))
        blocks.append(Summary([self._by_family()], []).text())
        if self.smallest:
            shrunk = self.smallest.truth is not self[self.smallest.name].truth
            origin = f"shrunk from {self.smallest.name}" if shrunk else self.smallest.name
            blocks.append(f"The smallest failure ({self.smallest.verdict}), {printable(origin)}:")
            blocks.append(self.smallest.explain())
        blocks.append(Summary([], self._conclusions()).text())
        return "\n\n".join(filter(None, blocks))

    def _by_family(self) -> dict[str, Any]:
        rows = []
        for family, group in groupby(self.results, lambda result: result.truth.case.family):
            results = list(group)
            found = Counter(result.verdict for result in results)
            digits = [r.digits for r in results if r.digits is not None]
            first = next((r.name.partition("/")[2] for r in results if r.verdict != "correct"), "")
            counts = [str(found[verdict] or "-") for verdict in VERDICTS]
            rows.append([family, *counts, str(min(digits, default="-")), first])
        headings = ("family", *VERDICTS, "least digits", "first breaks at")
        return dict(zip(headings, zip(*rows, strict=True), strict=True))

    def _conclusions(self) -> list[str]:
        said = []
        if self._skipped:
            said.append(f"Skipped {self._skipped} cases whose size does not fit the bounds.")
        if beyond := [r.name for r in self.results if not r.truth.judgeable]:
            said.append(
                f"Doubles cannot determine the weights of {listing(beyond, 3)}, so one correct "
                "digit is all that is asked there."
            )
        if warned := sum(r.verdict == "wrong" and bool(r.answer.warning) for r in self.results):
            said.append(f"The solver gave a warning with {warned} of its wrong answers.")
        if unanswered := sum(r.answer.cause == "unanswered" for r in self.results):
            said.append(
                f"{unanswered} cases have no answer. If `vectors` had --only, repeat it here."
            )
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items())
        said.append(f"{len(self.results)} case{'s' * (len(self.results) > 1)}: {counts}.")
        if changes := self.changes:
            said += [f"Worse: {name}: {change}." for name, change in changes.worse.items()][:20]
            if left_out := [name for name in changes.absent if name.startswith("own/")]:
                said.append(f"Not run: {listing(left_out)}. Give your own cases again with --case.")
            said.append(
                f"Against the baseline: {len(changes.worse)} worse, {len(changes.better)} better, "
                f"{len(changes.new)} new and so not compared, {len(changes.absent)} not run."
            )
        return said
