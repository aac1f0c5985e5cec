"""The options that several commands share."""

import csv
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PATH = click.Path(path_type=Path, readable=False)

FILE_HELP = """\
FILE is a TOML or JSON problem, or a table: CSV, TSV, xlsx, Parquet or .npy. - is standard input. A
table is the matrix M, whole or one triangle, unless --as or --actual says otherwise. Numbers are
read exactly: 0.1, 1/3, 2e-5, 5%.

\b
A problem in TOML:
  names = ["tree", "linear"]
  covariance = [[1, 0], [0, "1/4"]]   # or second_moment, residuals, or correlation with sd
  bias = [0.2, -0.1]
  nonnegative = true                  # or lower, upper
  constraints = ["tree <= 3 linear"]  # also: means, with riskless or target
"""


def _items(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, ...] | None:
    if text is None:
        return None
    items = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    if not items:
        raise click.BadParameter("it is empty")
    return tuple(item.strip() for item in items)


def _codes(_: click.Context, __: click.Parameter, codes: tuple[str, ...]) -> tuple[str, ...] | None:
    return tuple(code for code in codes if code.lower() != "none") if codes else None


def one_or_each(bound: tuple[str, ...] | None) -> str | tuple[str, ...] | None:
    return bound[0] if bound and len(bound) == 1 else bound


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


bound_options = _together(
    click.option("--nonnegative", is_flag=True, help="Allow no negative weight."),
    click.option(
        "--lower",
        metavar="X",
        callback=_items,
        help="Least weight: one number, or one for each member (0,0.1,-inf).",
    ),
    click.option(
        "--upper",
        metavar="X",
        callback=_items,
        help="Greatest weight: one number, or one for each member (1/2,1,inf).",
    ),
)

table_options = _together(
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether a table has a header, where that is unclear.",
    ),
    click.option(
        "--decimal",
        type=click.Choice(["point", "comma"], case_sensitive=False),
        help="A table's decimal mark, where that is unclear.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several."),
    click.option(
        "--missing",
        metavar="CODE",
        multiple=True,
        callback=_codes,
        help="A code for a missing value, such as -99.99, or none. May be repeated.",
    ),
    click.option(
        "--skip-footer",
        type=click.IntRange(0, 50),
        default=0,
        metavar="N",
        help="Leave out the last N rows, such as totals.",
    ),
)

problem_options = _together(
    click.option(
        "--as",
        "kind",
        type=click.Choice(["matrix", "residuals", "samples"], case_sensitive=False),
        help="What a table holds: M itself (the default); rows of errors E, for M = E'E/n; "
        "or rows of returns, for their sample covariance.",
    ),
    click.option("--actual", metavar="COLUMN", help="The table holds predictions of this column."),
    click.option("--columns", metavar="A,B,C", callback=_items, help="Use only these members."),
    click.option("--row-weights", metavar="COLUMN", help="Weight each row by this column."),
    click.option("--drop-missing", is_flag=True, help="Leave out each row that lacks a value."),
    click.option("--all-rows", is_flag=True, help="Keep a row that looks like a summary."),
    table_options,
    bound_options,
    click.option(
        "--constraint",
        "constraints",
        metavar="TEXT",
        multiple=True,
        help="A linear limit in the members' names, such as 'tree + linear <= 0.6'. May be "
        "repeated.",
    ),
    click.option("--free-sum", is_flag=True, help="The weights need not sum to one."),
    click.option("--intercept", is_flag=True, help="Fit a constant too."),
    click.option(
        "--ridge",
        metavar="X|auto",
        help="Solve M + XI. auto is the least power of ten that makes it positive semidefinite.",
    ),
)

aim_options = _together(
    click.option("--target", metavar="MEAN", help="The optimum that has just this mean."),
    click.option("--at-least", metavar="MEAN", help="The optimum that has this mean or more."),
    click.option(
        "--tangency", metavar="RATE", help="The greatest Sharpe ratio at this riskless rate."
    ),
)

case_options = _together(
    click.option(
        "--only",
        metavar="PATTERN",
        multiple=True,
        help="Just this family, case, or pattern such as '*-n2'. May be repeated.",
    ),
    click.option(
        "--case",
        "own",
        type=PATH,
        multiple=True,
        help="Add a matrix or problem file, or a folder of them, as the family 'own'. May be "
        "repeated.",
    ),
)

paper_option: Decorator = click.option(
    "--paper", type=click.Choice(["a4", "letter"], case_sensitive=False), help="[default: a4]"
)

plot_option: Decorator = click.option(
    "--plot", type=PATH, help="Draw it in this .png, .svg or .pdf."
)

MEANS_HELP = "A table with a mean for each member, or a list such as 0.05,0.08."
