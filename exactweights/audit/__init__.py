"""Test a numeric solver against exact truth."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from exactweights.audit import baseline as baselines
from exactweights.audit import suite, vectors
from exactweights.audit.answer import Answer
from exactweights.audit.case import Case
from exactweights.audit.judge import Result, judge
from exactweights.audit.report import Report
from exactweights.audit.shrink import shrink, worst
from exactweights.audit.solver import Function, Solver
from exactweights.audit.suite import Own, Patterns, Suite
from exactweights.audit.terms import Terms
from exactweights.audit.truth import Truth
from exactweights.errors import InputError, quote
from exactweights.progress import bar
from exactweights.storage import files

__all__ = ["Case", "Report", "Result", "cases", "judge_results", "run"]


def cases(
    *,
    nonnegative: bool = False,
    lower: Any = None,
    upper: Any = None,
    only: Patterns = None,
    own: Own = None,
) -> tuple[Case, ...]:
    """The cases whose size fits the bounds. Each has a `name`, a `family` and a `matrix`."""
    return suite.choose(Terms.of(nonnegative, lower, upper), only, own).cases


def run(
    solver: str | Function,
    *,
    nonnegative: bool = False,
    lower: Any = None,
    upper: Any = None,
    rtol: Any = None,
    only: Patterns = None,
    own: Own = None,
    baseline: str | Path | None = None,
    timeout: float | None = None,
) -> Report:
    """Audit a function f(M) -> weights, or the solver that a text names as on the command line.

    The bounds are those that the function is meant to keep; it is not told of them.
    """
    from exactweights.audit.sandbox import Sandbox

    terms = Terms.of(nonnegative, lower, upper, rtol)
    target, chosen = Solver.of(solver, terms), suite.choose(terms, only, own)
    with Sandbox(target, timeout) as sandbox:
        return _report(target.name, chosen, terms, sandbox.ask, baseline, target)


def judge_results(
    path: str | Path,
    *,
    nonnegative: bool = False,
    lower: Any = None,
    upper: Any = None,
    rtol: Any = None,
    only: Patterns = None,
    own: Own = None,
    baseline: str | Path | None = None,
) -> Report:
    """Audit the answers that a program in another language gave to the vectors."""
    path, terms = Path(path), Terms.of(nonnegative, lower, upper, rtol)
    with files.about(path):
        terms, given = vectors.read_answers(path, terms)
    chosen = suite.choose(terms, only, own)
    with files.about(path):
        for name in given:
            if name not in chosen.known:
                raise InputError(f"no case is named {quote(name)}; give your own again with --case")
        answers = {case.name: vectors.answer(given, case) for case in chosen.cases}
    return _report(str(path), chosen, terms, lambda case: answers[case.name], baseline, None)


def _report(
    name: str,
    chosen: Suite,
    terms: Terms,
    ask: Callable[[Case], Answer],
    baseline: str | Path | None,
    solver: Solver | None,
) -> Report:
    def attempt(case: Case) -> Result:
        return judge(Truth.of(case, terms), ask(case))

    known = None if baseline is None else baselines.read(Path(baseline), terms)
    results = []
    with bar() as show:
        for k, case in enumerate(chosen.cases):
            show(k / len(chosen.cases), f"{k + 1}/{len(chosen.cases)} {case.name}")
            results.append(attempt(case))
        changes = None if known is None else baselines.changes(known, results)
        failures = [
            r for r in results if (r.name in changes.worse if changes else r.verdict != "correct")
        ]
        smallest = worst(failures) if failures else None
        if smallest and solver:
            show(1, f"shrinking {smallest.name}")
            smallest = shrink(smallest, attempt)
    return Report(name, tuple(results), smallest, changes, terms, chosen.skipped, solver)
