"""What an exam is to be: the settings of a TOML file, of the command line, or of a call."""

import secrets
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from exactweights.errors import InputError, listing, quote, suggestion
from exactweights.render.pages import PAPERS
from exactweights.storage import files, structured
from exactweights.teaching.topics import TOPICS

_RANGES = {
    "variants": (1, 2000),
    "seed": (0, 10**30),
    "decimals": (2, 4),  # Canvas rounds every entry to four
    "max_denominator": (10, 1000),
}
_CHOICES = {"style": ("open", "choice"), "paper": PAPERS}


@dataclass(frozen=True)
class Plan:
    variants: int = 1
    # Whoever knows the seed can make the keys, so the default is no fixed one.
    seed: int = field(default_factory=lambda: secrets.randbelow(10**12))
    topics: tuple[str, ...] = ("correlated", "bias", "boundary")
    style: str = "open"
    decimals: int = 3
    max_denominator: int = 100
    title: str = "Ensemble weights"
    instructions: str = ""
    paper: str = "a4"

    @staticmethod
    def of(settings: dict[str, Any]) -> "Plan":
        given = {key: value for key, value in settings.items() if value is not None}
        return Plan(**{key: _checked(key, value) for key, value in given.items()})


def read(path: Path) -> dict[str, Any]:
    with files.about(path):
        data = structured.read(path, "TOML")
        settings = {key.strip().lower().replace("-", "_"): value for key, value in data.items()}
        Plan.of(settings)
    return settings


def _checked(key: str, value: Any) -> Any:
    _known(key, [entry.name for entry in fields(Plan)], "setting")
    if key in _RANGES:
        low, high = _RANGES[key]
        if type(value) is not int or not low <= value <= high:
            raise InputError(f"{key} is {quote(value)}; give a whole number from {low} to {high:g}")
        return value
    if key == "topics":
        value = list(TOPICS) if value in ("all", ["all"]) else value
        names = value.split(",") if isinstance(value, str) else value
        if not isinstance(names, list | tuple) or not 1 <= len(names) <= 26:
            raise InputError(f"topics is {quote(value)}; list from 1 to 26 of {listing([*TOPICS])}")
        return tuple(
            _known("-".join(str(x).lower().replace("_", " ").split()), [*TOPICS], "topic")
            for x in names
        )
    if not isinstance(value, str) or len(value) > (2000 if key == "instructions" else 200):
        raise InputError(f"{key} is {quote(value)}; give it as a short text, in quotes")
    return _known(value.lower(), [*_CHOICES[key]], key) if key in _CHOICES else value


def _known(name: str, names: list[str], kind: str) -> str:
    if name not in names:
        raise InputError(f"there is no {kind} {quote(name)}; {suggestion(name, names)}")
    return name
