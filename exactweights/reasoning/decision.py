"""The verdict on a claim, with its evidence."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from flint import fmpq

from exactweights.exact.display import printable
from exactweights.notation.arrays import Array, Value
from exactweights.notation.scalars import bounds
from exactweights.notation.tree import Name, Size
from exactweights.reasoning.models import Failure, Polynomial
from exactweights.reasoning.statement import FAMILY
from exactweights.reasoning.typed import Typed

WIDTH = 100
Standing = Literal["exact", "wrong", "tested", "unchecked"]


@dataclass(frozen=True, repr=False)
class Decision:
    verdict: Standing
    reason: str
    reading: tuple[str, ...] = ()  # what each name was taken to be
    proof: tuple[str, ...] = ()
    counterexample: Mapping[str, str] = field(default_factory=dict)
    repair: str | None = None  # the claim with one symbol changed, which holds
    models: int = 0
    sizes: tuple[int, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {key: list(x) if isinstance(x, tuple) else x for key, x in vars(self).items()}

    def __repr__(self) -> str:
        def filled(text: str, lead: str = "") -> str:
            return textwrap.fill(
                printable(text),
                WIDTH,
                initial_indent=lead,
                subsequent_indent=" " * len(lead),
                break_on_hyphens=False,
                break_long_words=False,
            )

        lines = [filled(f"{self.verdict}: {self.reason}.")]
        lines += [filled(f"Read as: {'; '.join(self.reading)}.")] * bool(self.reading)
        lines += [filled(step, f"{k:3}. ") for k, step in enumerate(self.proof, 1)]
        lines += [filled(f"{name} = {value}", "  ") for name, value in self.counterexample.items()]
        if self.repair:
            lines += ["With one symbol changed, it holds:", f"  {' '.join(self.repair.split())}"]
        return "\n".join(lines)


def label(name: Name) -> str:
    return str(name).replace(FAMILY * 2, "ij").replace(FAMILY, "i")


def described(typed: Typed) -> list[str]:
    """The sort of each name, with like names together."""
    groups: dict[str, list[str]] = {}
    has_chance = any("random" in x.traits for x in typed.variables.values())
    for name, x in sorted(typed.variables.items(), key=lambda item: str(item[0])):
        rows, columns = _size(x.rows), _size(x.columns)
        kind = (
            "scalar"
            if x.rows == x.columns == 1
            else f"vector of length {rows}"
            if x.columns == 1
            else f"{rows} x {columns} matrix"
        )
        if FAMILY in name.subscript:
            member = x.columns != 1 and name.subscript == FAMILY
            kind = (
                f"vector of length {rows}, for i up to {columns}"
                if member
                else f"scalar, for i up to {rows}"
            )
        kind = (
            "sequence"
            if x.arguments and FAMILY in name.subscript
            else "function"
            if x.arguments
            else kind
        )
        kind = "whole number" if "whole" in x.traits and kind == "scalar" else kind
        chance = "random " if "random" in x.traits else "constant " * has_chance
        groups.setdefault(chance + kind, []).append(label(name))
    return [f"{', '.join(names)}: {kind}" for kind, names in groups.items()]


def _size(size: Size) -> str:
    if not isinstance(size, tuple):
        return str(size)
    return str(len(size)) if {*size} == {1} else f"({' + '.join(map(_size, size))})"


def listed(failure: Failure, typed: Typed) -> dict[str, str]:
    """The values at which the claim fails, and those of its sides."""
    model = failure.model
    random = [name for name, x in typed.variables.items() if "random" in x.traits]
    found = {name: str(size) for name, size in model.sizes.items()}
    found |= {label(name): _spelled(x) for name, x in model.values.items() if name not in random}
    if random:
        chances: dict[str, fmpq] = {}
        for p, values in model.outcomes(frozenset(random)):
            text = ", ".join(_spelled(values[name]) for name in random)
            chances[text] = chances.get(text, 0) + p
        outcomes = (f"{text} with probability {p}" for text, p in chances.items() if p)
        found[", ".join(map(label, random))] = "; ".join(outcomes)
    found |= {
        f"{label(x)}{', here,' * (x in random)}": _spelled(value)
        for x, value in failure.local.items()
    }
    return found | {"left side": _spelled(failure.left), "right side": _spelled(failure.right)}


def _spelled(value: Value) -> str:
    if isinstance(value, Array):
        rows = [", ".join(map(_spelled, row)) for row in value.rows]
        return f"({', '.join(rows)})" if value.shape[1] == 1 else f"[[{'], ['.join(rows)}]]"
    if isinstance(value, Polynomial):
        letters = "tuvwxyz"[: len(next(iter(value.coefficients)))]
        terms = (
            " ".join(
                [str(c)] * (c != 1 or not any(powers))
                + [x + f"^{n}" * (n > 1) for x, n in zip(letters, powers, strict=False) if n]
            )
            for powers, c in value.coefficients.items()
            if c
        )
        return f"({', '.join(letters)}) -> {' + '.join(terms).replace('+ -', '- ') or 0}"
    low, high = bounds(value)
    return str(value) if low == high else f"~{value.str(8, radius=False)}"
