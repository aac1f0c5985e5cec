"""Fitted weights in from JSON, and the ensemble's predictions out as CSV."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from exactweights.ensemble.members import default_names
from exactweights.ensemble.prediction import Rows
from exactweights.errors import InputError
from exactweights.exact.display import decimal, rounded
from exactweights.exact.matrix import ZERO, Vector
from exactweights.exact.numbers import to_rational
from exactweights.storage import files, structured
from exactweights.tables import delimited


def read_weights(path: Path) -> tuple[Sequence[str], Vector]:
    """The names and weights in what `solve --format json` or `--certificate` wrote."""
    with files.about(path):
        data = structured.read(path, "JSON")
        listed = data.get("weights")
        if not isinstance(listed, list):
            raise InputError("there are no weights in it; save them with solve --format json")
        weights = [to_rational(x, f"weights[{i}]") for i, x in enumerate(listed)]
        names = data.get("names") or default_names(len(weights))
        if not isinstance(names, list | tuple) or len(names) != len(weights):
            raise InputError("its names do not match its weights; save it again")
        if sum(weights, ZERO) != 1:
            raise InputError(
                f"its weights sum to {decimal(sum(weights, ZERO))}; they must sum to 1"
            )
    return list(map(str, names)), weights


def lines(label: str | None, rows: Rows, digits: int | None) -> Iterator[str]:
    """Pieces of the CSV, with each value rounded to `digits` digits, or else as a fraction."""
    yield delimited.csv_text([[*[label] * (label is not None), "prediction"]])
    for labels, values in rows:
        texts = [rounded(x, digits)[0] if digits else str(x) for x in values]
        yield delimited.csv_text(zip(labels, texts, strict=True) if labels else zip(texts))
