"""The record of an exam: all that marking needs, whatever a later release would draw."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from exactweights.errors import InputError
from exactweights.storage import files, versioned
from exactweights.teaching import marking, sheets
from exactweights.teaching.marking import Scheme
from exactweights.teaching.plan import Plan
from exactweights.teaching.variants import Exercise

VERSION = 1


@dataclass(frozen=True)
class Record:
    decimals: int
    variants: Sequence[Mapping[str, Scheme]]  # each by the part's name, such as 1a


def schemes(exercises: Sequence[Exercise]) -> dict[str, Scheme]:
    return {
        f"{k}{letter}": part.scheme
        for k, exercise in enumerate(exercises, 1)
        for letter, part in sheets.lettered(exercise)
    }


def text(plan: Plan, variants: Sequence[Sequence[Exercise]]) -> str:
    entries = [
        {
            "variant": number,
            "problems": [exercise.problem for exercise in exercises],
            "parts": {name: scheme.as_json() for name, scheme in schemes(exercises).items()},
        }
        for number, exercises in enumerate(variants, 1)
    ]
    return versioned.dumps("exam record", VERSION, {"settings": asdict(plan), "variants": entries})


def read(path: Path) -> Record:
    with files.about(path):
        data = versioned.load(path, "exam record", VERSION, "exam")
        try:
            decimals = int(versioned.part(versioned.part(data, "settings", dict), "decimals", str))
            variants = [
                {
                    name: marking.from_json(x)
                    for name, x in versioned.part(entry, "parts", dict).items()
                }
                for entry in versioned.part(data, "variants", list)
            ]
            if len({tuple(parts) for parts in variants}) != 1 or not 1 <= decimals <= 9:
                raise ValueError("its variants or its settings do not agree")
        except ValueError as error:
            raise InputError(f"the record is damaged ({error}); restore it from a copy") from None
    return Record(decimals, variants)
