"""From a file, and the options that say how to read it, to a problem and its bounds."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from exactweights.errors import InputError, quote
from exactweights.exact.tables import as_square, as_table, is_collection, locate
from exactweights.formats import delimited, layout, problem_file
from exactweights.formats.files import about, read_text
from exactweights.weights import moments
from exactweights.weights.bounds import Bounds
from exactweights.weights.members import Members, default_names
from exactweights.weights.moments import Moments

SUFFIXES = (".csv", ".json", ".toml", ".tsv")
_NUMERIC = "the columns of numbers"


@dataclass(frozen=True)
class Options:
    """The command line's options for reading a problem; None where one is not given."""

    kind: str | None = None
    actual: str | None = None
    columns: tuple[str, ...] | None = None
    header: bool | None = None
    decimal: delimited.Mark | None = None
    nonnegative: bool = False
    lower: tuple[str, ...] | None = None
    upper: tuple[str, ...] | None = None
    ridge: str | None = None


def load(path: Path, options: Options) -> tuple[Moments, Bounds]:
    for given in (options.lower, options.upper):
        if options.decimal == "comma" and re.fullmatch(r"-?\d+,\d+", ",".join(given or ())):
            raise InputError(
                f"the bound {','.join(given or ())} could be one number or two; options take a "
                "decimal point, as in 0.6 or 0.0,6.0"
            )
    with about(path):
        text = read_text(path)
        if not text.strip():
            raise InputError("the file is empty; put a table or a problem in it")
        if language := _language(path, text):
            return from_keys(problem_file.parse(text, language), options)
        return _bounded(_from_table(text, options), {}, options)


def from_keys(keys: dict[str, Any], options: Options) -> tuple[Moments, Bounds]:
    keys = _pick(keys, options)
    return _bounded(_from_keys(keys, options), keys, options)


def _bounded(problem: Moments, keys: dict[str, Any], options: Options) -> tuple[Moments, Bounds]:
    # A bound on the command line replaces the file's.
    lower, upper = (
        keys.get(side) if given is None else given if len(given) > 1 else given[0]
        for side, given in (("lower", options.lower), ("upper", options.upper))
    )
    nonnegative = options.nonnegative or keys.get("nonnegative", False)
    return problem, problem.members.bounds(nonnegative, lower, upper)


def _language(path: Path, text: str) -> str | None:
    suffix = path.suffix.lower()
    if suffix in (".json", ".toml"):
        return suffix[1:].upper()
    if suffix in (".csv", ".tsv"):
        return None
    if text.lstrip().startswith("{"):
        return "JSON"
    return "TOML" if re.search(r"^[ \t]*\w+[ \t]*=[ \t]*\[", text, re.MULTILINE) else None


def _from_keys(keys: dict[str, Any], options: Options) -> Moments:
    if (options.kind, options.actual, options.header, options.decimal) != (None,) * 4:
        raise InputError(
            "--as, --actual, --header and --decimal are for tables, and this file says what it "
            "holds; leave them out"
        )
    form = problem_file.form(keys)
    table, names, ridge = as_table(keys[form], form), keys.get("names"), options.ridge
    if form == "covariance":
        return moments.from_covariance(table, keys.get("bias"), names, "decimal", ridge)
    if form == "correlation":
        return moments.from_correlation(
            table, keys["sd"], keys.get("bias"), names, "decimal", ridge
        )
    read = moments.from_residuals if form == "residuals" else moments.from_second_moment
    return read(table, names, "decimal", ridge)


def _pick(keys: dict[str, Any], options: Options) -> dict[str, Any]:
    """A problem file's keys, cut down to the members that --columns names."""
    if options.columns is None:
        return keys
    form = problem_file.form(keys)
    table = as_table(keys[form], form) if form == "residuals" else as_square(keys[form], form)
    members = Members.of(table, keys.get("names"), "decimal")
    chosen = locate(options.columns, members.names, "the members")
    picked = keys | {"names": [members.names[j] for j in chosen]}
    picked[form] = table.take(None if form == "residuals" else chosen, chosen)
    for key in ("sd", "bias", "lower", "upper"):
        if is_collection(keys.get(key)):
            picked[key] = members.column(keys[key], key, partial=key in ("lower", "upper")).take(
                chosen
            )
    return picked


def _from_table(text: str, options: Options) -> Moments:
    if options.actual is not None and options.kind is not None:
        raise InputError("--actual says that the table holds predictions; leave out --as")
    square = options.actual is None and options.kind in (None, "matrix")
    rows, separator = delimited.split(text, options.decimal)
    found = layout.arrange(rows, options.header, square)
    table = delimited.with_decimal_points(found.table, separator, options.decimal)
    table = as_square(table, table.name) if square else table
    names = table.columns or default_names(table.cells.shape[1])

    outcome = [] if options.actual is None else locate([options.actual], names, _NUMERIC)
    chosen = [j for j in range(len(names)) if j not in outcome]
    if options.columns is not None:
        chosen = locate(options.columns, names, _NUMERIC)
        if set(chosen) & set(outcome):
            raise InputError(
                f"{quote(options.actual)} is the actual value; leave it out of --columns"
            )
    picked, names = table.take(chosen if square else None, chosen), tuple(names[j] for j in chosen)
    if not square and options.columns is None:
        layout.refuse_index_columns(picked)
    if square:
        problem = moments.from_second_moment(picked, names, "decimal", options.ridge)
    elif outcome:
        actual = table.take(columns=outcome)
        problem = moments.from_predictions(picked, actual, names, "decimal", options.ridge)
    else:
        read = moments.from_samples if options.kind == "samples" else moments.from_residuals
        problem = read(picked, names, "decimal", options.ridge)
    return replace(problem, notes=(*found.notes, *problem.notes))
