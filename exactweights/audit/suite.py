"""Choose the cases of an audit."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from exactweights.audit.case import Case, semidefinite
from exactweights.audit.families import built_in
from exactweights.audit.terms import Terms
from exactweights.ensemble import loading
from exactweights.errors import InputError, listing, quote
from exactweights.storage import files
from exactweights.tables.arrays import is_collection

Patterns = str | Iterable[str] | None
Own = Mapping[str, Any] | Iterable[str | Path] | str | Path | None


@dataclass(frozen=True)
class Suite:
    cases: tuple[Case, ...]
    skipped: int  # because no weights of their size fit the bounds
    known: frozenset[str]  # the name of every case, chosen or not


def choose(terms: Terms, only: Patterns, own: Own) -> Suite:
    """`only` has families, names or patterns with *. `own` has matrices by name, or files."""
    everything = (*built_in(), *_own_cases(own))
    for name, count in Counter(case.name for case in everything).items():
        if count > 1:
            raise InputError(f"{count} cases are named {quote(name)}; rename one")
    wanted: set[str] = set()
    patterns: Any = "*" if only is None else only
    for pattern in map(str, (list(patterns) or ["*"]) if is_collection(patterns) else [patterns]):
        found = {case.name for case in everything if _matches(case, pattern)}
        if not found:
            families = listing(list(dict.fromkeys(case.family for case in everything)), 20)
            raise InputError(f"no case matches {quote(pattern)}; the families are {families}")
        wanted |= found
    chosen = [case for case in everything if case.name in wanted]
    fits = {size: terms.allow(size) for size in {case.size for case in chosen}}
    cases = tuple(case for case in chosen if fits[case.size])
    if not cases:
        raise InputError(f"with {terms}, the weights of no case can sum to one; widen the bounds")
    return Suite(cases, len(chosen) - len(cases), frozenset(case.name for case in everything))


def _matches(case: Case, pattern: str) -> bool:
    return pattern in (case.name, case.family) or fnmatchcase(case.name, pattern)


def case_files(paths: Iterable[str | Path]) -> Iterator[Path]:
    for path in map(Path, paths):
        if not os.path.isdir(path):
            yield path
        elif found := [p for p in path.iterdir() if p.suffix.lower() in loading.SUFFIXES]:
            yield from sorted(found)
        else:
            raise InputError(f"{path} has no file that ends in {listing(loading.SUFFIXES)}")


def _own_cases(own: Own) -> Iterator[Case]:
    if isinstance(own, Mapping):
        yield from (Case.of(str(name), M) for name, M in own.items())
        return
    paths = [own] if isinstance(own, str | Path) else [] if own is None else list(own)
    if not all(isinstance(path, str | Path) for path in paths):
        raise InputError('give your own matrices by name, as in own={"mine": M}, or as paths')
    for path in case_files(paths):
        with semidefinite(str(path)):
            problem, bounds = loading.load(path, loading.Options()).boxed("an audit")
        with files.about(path):
            if bounds:
                raise InputError("an audit has the same bounds for all cases; remove the file's")
            yield Case.rounded(path.stem, problem)
