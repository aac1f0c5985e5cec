"""From a file, and the options that say how to read it, to a problem and what is asked of it."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from flint import fmpq

from exactweights.ensemble import means, problem_file
from exactweights.ensemble.members import Members
from exactweights.ensemble.observations import Observations, Roles
from exactweights.ensemble.problem import Problem
from exactweights.ensemble.region import Region, Target
from exactweights.ensemble.sums import in_parts
from exactweights.errors import InputError
from exactweights.exact.matrix import Vector
from exactweights.exact.numbers import to_rational
from exactweights.qp import mps
from exactweights.qp.bounds import Bounds
from exactweights.qp.quadratic import QuadraticProgram
from exactweights.storage import files, structured
from exactweights.tables import printed, readers
from exactweights.tables.arrays import as_square, as_table, is_collection
from exactweights.tables.cells import DecimalMark
from exactweights.tables.layout import ReadOptions
from exactweights.tables.table import default_names, locate

SUFFIXES = (".csv", ".json", ".npy", ".parquet", ".toml", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Options:
    """The command line's options for reading a problem; None where one is not given."""

    kind: str | None = None
    actual: str | None = None
    columns: tuple[str, ...] | None = None
    header: bool | None = None
    decimal: DecimalMark | None = None
    nonnegative: bool = False
    lower: tuple[str, ...] | None = None
    upper: tuple[str, ...] | None = None
    ridge: str | None = None
    sheet: str | None = None
    row_weights: str | None = None
    drop_missing: bool = False
    missing: tuple[str, ...] | None = None
    all_rows: bool = False
    skip_footer: int = 0
    constraints: tuple[str, ...] = ()
    free_sum: bool = False
    intercept: bool = False
    means: str | None = None  # a file, or a list

    @property
    def of_table(self) -> ReadOptions:
        return ReadOptions(self.header, self.decimal, self.sheet, self.skip_footer)

    @property
    def has_rows(self) -> bool:
        """Whether a table holds observations, and not a matrix."""
        if self.actual is not None and self.kind is not None:
            raise InputError("--actual says that the table holds predictions; leave out --as")
        return self.actual is not None or self.kind not in (None, "matrix")


@dataclass(frozen=True)
class Loaded:
    problem: Problem
    region: Region
    means: Vector | None = None
    riskless: fmpq | None = None

    def boxed(self, job: str) -> tuple[Problem, Bounds]:
        """For a job that takes only bounds."""
        return self.problem, self.region.box(job)


def load(path: Path, options: Options) -> Loaded:
    found = load_any(path, options)
    if isinstance(found, QuadraticProgram):
        raise InputError(f"{path}: this is a general program, which only solve and verify take")
    return found


def load_any(path: Path, options: Options) -> Loaded | QuadraticProgram:
    with files.on_disk(path) as file:
        if not files.read_bytes(file, files.SAMPLE).strip(files.NOTHING):
            raise InputError("the file is empty; put a table or a problem in it")
        if language := _language(file):
            return _stated_in(files.read_text(file), language, options)
        if options.has_rows:
            problem = Problem.from_sums(
                in_parts(observations(file, options), [])[0], ridge=options.ridge
            )
        else:
            problem = _from_matrix(file, options)
    return _asked(problem, options, {})


def _stated_in(text: str, language: str, options: Options) -> Loaded | QuadraticProgram:
    data = {} if language == "MPS" else structured.load(text, language)
    keys = {key.strip().lower() for key in data}
    if language != "MPS" and (keys & {*problem_file.FORMS} or not keys & {*"pqxy"}):
        return from_keys(problem_file.checked(data), options)
    if options != Options():
        raise InputError(
            "this is a general program, and the options are for weights; leave them out"
        )
    return QuadraticProgram.from_keys(data) if data else QuadraticProgram.of(mps.read(text))


def from_keys(keys: dict[str, Any], options: Options) -> Loaded:
    keys = _pick(keys, options)
    return _asked(_from_keys(keys, options), options, keys)


def _asked(problem: Problem, options: Options, keys: dict[str, Any]) -> Loaded:
    members = problem.members
    own = members.vector(keys["means"], "means")[0].entries() if "means" in keys else None
    found = own if options.means is None else means.read(options.means, members, options.decimal)
    limits = region(members, options, keys, found)
    if found and "target" in keys:
        limits = replace(limits, target=Target(found, to_rational(keys["target"], "target")))
    riskless = to_rational(keys["riskless"], "riskless") if "riskless" in keys else None
    return Loaded(problem, limits, found, riskless)


def region(
    members: Members,
    options: Options,
    keys: dict[str, Any] | None = None,
    means: Vector | None = None,
) -> Region:
    """A bound on the command line replaces the file's, and a constraint adds to them."""
    keys, sides = keys or {}, []
    for side, given in (("lower", options.lower), ("upper", options.upper)):
        if options.decimal == "comma" and re.fullmatch(r"-?\d+,\d+", ",".join(given or ())):
            raise InputError(
                f"the bound {','.join(given or ())} could be one number or two; options take a "
                "decimal point, as in 0.6 or 0.0,6.0"
            )
        sides.append(keys.get(side) if given is None else given if given[1:] else given[0])
    own = keys.get("constraints", [])
    constraints = [*(own if isinstance(own, list) else [own]), *options.constraints]
    nonnegative, (lower, upper) = options.nonnegative or keys.get("nonnegative", False), sides
    return Region.of(
        members, nonnegative, lower, upper, constraints, options.free_sum, options.intercept, means
    )


def _language(path: Path) -> str | None:
    """That of a problem file, or None for a table."""
    if readers.kind_of(path) != "text":
        return None
    suffix = path.suffix.lower()
    if suffix in mps.SUFFIXES:
        return "MPS"
    if suffix in (".json", ".toml"):
        return suffix[1:].upper()
    if suffix in (".csv", ".tsv"):
        return None
    with files.open_text(path, files.encoding_of(path)) as file:
        text = file.read(files.SAMPLE)
    if text.lstrip().startswith("{"):
        return "JSON"
    if re.match(r"(?:\*.*\n|\s)*(?:NAME\b.*\n|ROWS\s)", text) and "\nCOLUMNS" in text:
        return "MPS"
    key = re.search(r"^[ \t]*(\w+)[ \t]*=[ \t]*\[", text, re.MULTILINE)
    # MATLAB's C = [4 1; 1 2] starts like TOML.
    is_toml = key and (key[1].lower() in problem_file.KEYS or printed.undressed(text) == text)
    return "TOML" if is_toml else None


def _from_keys(keys: dict[str, Any], options: Options) -> Problem:
    general: tuple[str, ...] = ("columns", "decimal", "nonnegative", "lower", "upper", "ridge")
    general += ("constraints", "free_sum", "intercept", "means")
    if options != Options(**{key: getattr(options, key) for key in general}):
        raise InputError(
            "--as, --actual, --header and the like are for tables, and this file says what it "
            "holds; leave them out"
        )
    form = problem_file.form(keys)
    table, names, ridge = as_table(keys[form], form), keys.get("names"), options.ridge
    if form == "covariance":
        return Problem.from_covariance(table, keys.get("bias"), names, ridge=ridge)
    if form == "correlation":
        return Problem.from_correlation(table, keys["sd"], keys.get("bias"), names, ridge=ridge)
    if form == "residuals":
        return Problem.from_residuals(table, names, ridge=ridge)
    return Problem(table, names, ridge=ridge)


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
    for key in ("sd", "bias", "means", "lower", "upper"):
        if is_collection(keys.get(key)):
            picked[key] = members.column(keys[key], key, partial=key in ("lower", "upper")).take(
                chosen
            )
    return picked


def observations(file: Path, options: Options) -> Observations:
    """The observations in a table."""
    if not options.has_rows:
        raise InputError("this needs a table of observations, with --actual COLUMN or --as")
    kind: Any = options.kind or "predictions"
    roles = Roles(
        kind,
        options.actual,
        options.row_weights,
        options.columns,
        options.drop_missing,
        options.missing,
        options.all_rows,
        in_file=True,
    )
    return Observations.of(readers.observations(file, options.of_table), roles)


def _from_matrix(file: Path, options: Options) -> Problem:
    if options.row_weights is not None or options.drop_missing or options.missing:
        raise InputError(
            "--row-weights, --drop-missing and --missing are for rows of observations; add "
            "--actual COLUMN or --as"
        )
    table = readers.matrix(file, options.of_table)
    names = table.columns or default_names(len(table.cells))
    if options.columns is not None:
        chosen = locate(options.columns, names, "the columns")
        table, names = table.take(chosen, chosen), tuple(names[j] for j in chosen)
    return Problem(table, names, ridge=options.ridge)
