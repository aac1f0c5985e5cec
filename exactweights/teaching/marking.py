"""What counts as a right answer. The record, the quizzes and `grade` all follow this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from exactweights.exact.matrix import ZERO, Vector
from exactweights.exact.numbers import to_rational
from exactweights.storage import versioned
from exactweights.teaching.notation import fixed


def tolerance(places: int) -> fmpq:
    """Half a unit of the last decimal place."""
    return fmpq(1, 2 * 10**places)


def separation(places: int) -> fmpq:
    """Values further apart than this stay distinct after any rounding that is accepted."""
    return 3 * tolerance(places)


def rule(places: int) -> str:
    return (
        f"Give each number as a fraction, or as a decimal correct to {places} places: it has to be "
        f"within {fixed(tolerance(places), places + 1)} of the exact value."
    )


@dataclass(frozen=True)
class Wrong:
    name: str
    feedback: str
    values: Vector


@dataclass(frozen=True)
class Option:
    text: str
    feedback: str
    mistake: str = ""


@dataclass(frozen=True)
class Choice:
    options: Sequence[Option]
    right: int

    def as_json(self) -> dict[str, Any]:
        return {"options": [vars(option) for option in self.options], "right": "ABCD"[self.right]}


@dataclass(frozen=True)
class Numbers:
    answer: Vector
    flat: Vector | None  # the answer plus any multiple of this is right too
    wrong: Sequence[Wrong]

    def accepts(self, values: Vector, slack: fmpq) -> bool:
        """Whether some right answer is within `slack` of the values in every place."""
        lows, highs = [], []
        for value, right, slope in zip(
            values, self.answer, self.flat or [ZERO] * len(values), strict=True
        ):
            if slope:  # the multiples of the flat direction that suit this place
                lows.append((value - right) / slope - slack / abs(slope))
                highs.append((value - right) / slope + slack / abs(slope))
            elif abs(value - right) > slack:
                return False
        return not lows or max(lows) <= min(highs)

    def as_json(self) -> dict[str, Any]:
        return {
            "answer": list(map(str, self.answer)),
            "flat": self.flat and list(map(str, self.flat)),
            "mistakes": [vars(w) | {"values": list(map(str, w.values))} for w in self.wrong],
        }


Scheme = Choice | Numbers


def near(values: Vector, others: Vector, slack: fmpq) -> bool:
    return all(abs(a - b) <= slack for a, b in zip(values, others, strict=True))


def distinct(answer: Vector, flat: Vector | None, found: Iterable[Wrong], places: int) -> Numbers:
    """With only the mistakes that no rounding can confuse with the answer or with each other."""
    right, apart, kept = Numbers(answer, flat, ()), separation(places), list[Wrong]()
    for wrong in found:
        k = next((k for k, old in enumerate(kept) if near(old.values, wrong.values, apart)), None)
        if k is None and not right.accepts(wrong.values, apart):
            kept.append(wrong)
        elif k is not None and wrong.name not in kept[k].name:
            old = kept[k]
            feedback = " ".join(dict.fromkeys([old.feedback, wrong.feedback]))
            kept[k] = Wrong(f"{old.name}, or {wrong.name}", feedback, old.values)
    return Numbers(answer, flat, kept)


def from_json(data: Any) -> Scheme:
    def vector(source: Any, key: str) -> Vector:
        return [to_rational(x, f'"{key}"') for x in versioned.part(source, key, list)]

    def texts(source: Any, *keys: str) -> list[str]:
        return [versioned.part(source, key, str) for key in keys]

    if isinstance(data, dict) and "options" in data:
        listed = versioned.part(data, "options", list)
        options = [Option(*texts(entry, "text", "feedback", "mistake")) for entry in listed]
        return Choice(
            options, list("ABCD"[: len(options)]).index(versioned.part(data, "right", str))
        )
    answer = vector(data, "answer")
    flat = None if data.get("flat") is None else vector(data, "flat")
    wrong = [
        Wrong(name, feedback, vector(entry, "values"))
        for entry in versioned.part(data, "mistakes", list)
        for name, feedback in [texts(entry, "name", "feedback")]
    ]
    if any(len(other) != len(answer) for other in (flat or answer, *(w.values for w in wrong))):
        raise ValueError("its lists differ in length")
    return Numbers(answer, flat, wrong)
