"""The cases for a solver in another language, and the answers that come back."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from exactweights.audit.answer import Answer
from exactweights.audit.case import Case
from exactweights.audit.terms import Terms
from exactweights.audit.truth import Truth
from exactweights.errors import InputError, quote
from exactweights.exact.matrix import to_double
from exactweights.storage import structured, versioned

VERSION = 1


def text(cases: Sequence[Case], terms: Terms) -> str:
    bounds = {side: terms.as_json()[side] for side in ("lower", "upper")}
    entries = [_entry(Truth.of(case, terms)) for case in cases]
    return versioned.dumps("vectors", VERSION, {**bounds, "cases": entries})


def _entry(truth: Truth) -> dict[str, Any]:
    optimum, size, allowed = truth.optimum, truth.case.size, truth.tolerances(truth.length)
    return {
        "name": truth.case.name,
        "size": size,
        "matrix": [list(map(str, row)) for row in truth.moments.matrix.rows()],
        "matrix_hex": list(map(_hex, truth.case.matrix.tolist())),
        "optimum": list(map(str, optimum.point)),
        "optimum_hex": _hex(map(to_double, optimum.point)),
        "risk": str(optimum.value),
        "risk_hex": _hex([to_double(optimum.value)])[0],
        "unique": optimum.other is None,
        "flat_directions_hex": list(map(_hex, truth.flat)),
        "condition": truth.condition,
        "tolerances": {
            "distance": allowed.distance,
            "infeasibility": allowed.infeasibility,
            "excess_risk": to_double(allowed.excess),
        },
    }


def _hex(values: Iterable[float]) -> list[str]:
    """C's %a."""
    parts = (value.hex().partition("p") for value in values)
    return [f"{digits.rstrip('0').rstrip('.')}p{exponent}" for digits, _, exponent in parts]


def read_answers(path: Path, terms: Terms) -> tuple[Terms, dict[str, Any]]:
    """The terms, with any bounds that the file states, and its answers by name."""
    data = structured.read(path, "JSON")
    if not isinstance(data.get("answers"), dict):
        raise InputError(
            'there are no answers in it; write {"answers": {"textbook/pair": [0.8, 0.2], ...}}'
        )
    if "lower" in data or "upper" in data:
        theirs = replace(Terms.from_json(data), rtol=terms.rtol)
        if terms.bounded and theirs != terms:
            raise InputError(f"its answers are for {theirs}, not {terms}; leave out the bounds")
        terms = theirs
    return terms, data["answers"]


def answer(answers: dict[str, Any], case: Case) -> Answer:
    given = answers.get(case.name)
    if isinstance(given, dict) and "error" in given:
        return Answer(failure=f"reported {quote(given['error'])}")
    if given in (None, {}, []):
        return Answer(failure="gave no answer", cause="unanswered")
    items = given if isinstance(given, list) else [given]  # R writes one number bare
    weights = [_double(x[0] if isinstance(x, list) and len(x) == 1 else x, case) for x in items]
    return Answer.of(weights, case.size)


def _double(item: Any, case: Case) -> float:
    """Decimal text stands for the double that it rounds to."""
    if item in (None, "NA"):
        return math.nan
    try:
        return float.fromhex(item) if "0x" in item.lower() else float(item)
    except (AttributeError, ValueError, OverflowError):
        raise InputError(
            f"the answer to {case.name} holds {quote(item)}; give decimal or hexadecimal doubles, "
            'or {"error": "why"} in place of the list'
        ) from None
