"""Known results, so that a later audit fails only where a case has become worse."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exactweights.audit.judge import VERDICTS, Rating, Result
from exactweights.audit.terms import Terms
from exactweights.errors import InputError, quote
from exactweights.storage import files, versioned

VERSION = 1
WOBBLE = 2.0  # digits that a bad answer may lose, as it does from one machine to another


@dataclass(frozen=True)
class Known:
    verdict: Rating
    digits: float | None

    def __str__(self) -> str:
        return self.verdict if self.digits is None else f"{self.verdict} ({self.digits} digits)"

    def is_better_than(self, other: "Known") -> bool:
        if self.verdict != other.verdict:
            return VERDICTS.index(self.verdict) < VERDICTS.index(other.verdict)
        return self.verdict != "correct" and (self.digits or 0) - (other.digits or 0) > WOBBLE


@dataclass(frozen=True)
class Changes:
    """Names of cases, each with what it was and what it is."""

    worse: Mapping[str, str]
    better: Mapping[str, str]
    new: tuple[str, ...]  # built in, and not in the baseline
    absent: tuple[str, ...]  # in the baseline, but not run


def save(path: Path, results: Sequence[Result], terms: Terms) -> None:
    """A run of a few cases must not wipe out what is known of the others."""
    known = read(path, terms) if os.path.exists(path) else {}
    known |= {result.name: Known(result.verdict, result.digits) for result in results}
    cases = {name: vars(entry) for name, entry in known.items()}
    files.write(path, versioned.dumps("baseline", VERSION, {**terms.as_json(), "cases": cases}))


def read(path: Path, terms: Terms) -> dict[str, Known]:
    with files.about(path):
        data = versioned.load(path, "baseline", VERSION, "audit --save-baseline")
        theirs = Terms.from_json(data)
        if theirs != terms:
            raise InputError(
                f"the baseline was made with {theirs}, but this audit has {terms}; repeat its "
                "options, or use another file"
            )
        cases = versioned.part(data, "cases", dict)
        return {name: _known(name, entry) for name, entry in cases.items()}


def _known(name: str, entry: Any) -> Known:
    try:
        verdict, digits = VERDICTS[VERDICTS.index(entry["verdict"])], entry.get("digits")
        return Known(verdict, None if digits is None else float(digits))
    except (KeyError, TypeError, ValueError):
        example = json.dumps({"verdict": "wrong", "digits": 2.5})
        raise InputError(f"{quote(name)} is {quote(entry)}; an entry reads {example}") from None


def changes(known: Mapping[str, Known], results: Sequence[Result]) -> Changes:
    now = {r.name: Known(r.verdict, r.digits) for r in results}
    pairs = {name: (known[name], after) for name, after in now.items() if name in known}
    if not pairs:
        raise InputError("the baseline has none of these cases; save a new one")
    # A case that an upgrade brings must not break CI, but one that the user adds has to pass.
    added = (name for name in now if name not in known and name.startswith("own/"))
    pairs |= {name: (Known("correct", None), now[name]) for name in added}
    return Changes(
        {name: f"{a} is now {b}" for name, (a, b) in pairs.items() if a.is_better_than(b)},
        {name: f"{a} is now {b}" for name, (a, b) in pairs.items() if b.is_better_than(a)},
        tuple(name for name in now if name not in pairs),
        tuple(name for name in known if name not in now),
    )
