from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from exactweights.cli.options import FILE_HELP, PATH, plot_option, problem_options
from exactweights.cli.output import (
    Printable,
    check_plot,
    format_option,
    render,
    save_plot,
    show,
    working,
)
from exactweights.errors import InputError

if TYPE_CHECKING:
    from exactweights.ensemble.loading import Options


@click.command(epilog=FILE_HELP)
@click.argument("file", type=PATH)
@problem_options
@click.option("--test", type=PATH, help="Fit on FILE, and report the risks on this table too.")
@click.option(
    "--train-rows",
    type=click.IntRange(1),
    metavar="N",
    help="Fit on the first N rows, and test on the rest.",
)
@click.option(
    "--folds", type=int, metavar="K", help="Test on each of K runs of rows, fitting on the others."
)
@plot_option
@format_option
def compare(
    file: Path,
    test: Path | None,
    train_rows: int | None,
    folds: int | None,
    plot: Path | None,
    style: str,
    **options: Any,
) -> None:
    """Set the usual weighting rules beside the optimum, on the fitted rows and on fresh ones.

    The rules are equal, best single, inverse variance, variance only, nonnegative and optimal.
    Bounds, constraints, --free-sum and --intercept add one more, and change no other.
    """
    if sum(given is not None for given in (test, train_rows, folds)) > 1:
        raise click.UsageError("give only one of --test, --train-rows and --folds")
    from exactweights.ensemble import loading, rules
    from exactweights.storage import files

    reading = loading.Options(**options)
    with working(style):
        files.check_outputs([plot], [file, test or file])
        check_plot(plot)
        if test:
            report: Printable = _tested(file, test, reading)
        elif train_rows or folds is not None:
            report = _tested_within(file, train_rows, folds or 0, reading)
        else:
            found = loading.load(file, reading)
            report = rules.compare(found.problem.moments, found.region)
        save_plot(report, plot)
        text = render(report, style)
    show(text)


def _tested(file: Path, test: Path, reading: "Options") -> Printable:
    from exactweights.ensemble import loading
    from exactweights.ensemble.heldout import held_out

    train = loading.load(file, reading)
    columns = train.problem.members.labels or reading.columns
    same = replace(reading, columns=columns, ridge=None, lower=None, upper=None, constraints=())
    return held_out(train.problem.moments, loading.load(test, same).problem.moments, train.region)


def _tested_within(file: Path, train_rows: int | None, folds: int, reading: "Options") -> Printable:
    from exactweights.ensemble import loading
    from exactweights.ensemble.heldout import cross_validated, held_out
    from exactweights.ensemble.problem import Problem
    from exactweights.ensemble.sums import in_folds, in_parts
    from exactweights.storage import files

    with files.on_disk(file) as path:
        rows = loading.observations(path, reading)
        region = loading.region(rows.members, reading)
        if train_rows is None:
            return cross_validated(in_folds(rows, folds), reading.ridge, region)
        train, test = in_parts(rows, [train_rows])
        if not test.rows:
            raise InputError(f"--train-rows {train_rows} leaves no row to test on; give fewer")
        fitted = Problem.from_sums(train, ridge=reading.ridge)
        return held_out(fitted.moments, Problem.from_sums(test).moments, region)
