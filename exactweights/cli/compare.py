from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from exactweights.cli.options import FILE_HELP, PATH, plot_option, problem_options
from exactweights.cli.output import (
    Report,
    check_plot,
    format_option,
    render,
    save_plot,
    show,
    working,
)
from exactweights.errors import InputError

if TYPE_CHECKING:
    from exactweights.formats.source import Options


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
    Bounds add the rule "bounded", and change no other.
    """
    if sum(given is not None for given in (test, train_rows, folds)) > 1:
        raise click.UsageError("give only one of --test, --train-rows and --folds")
    from exactweights.formats import files, source
    from exactweights.weights import rules

    reading = source.Options(**options)
    with working(style):
        files.check_outputs([plot], [file, test or file])
        check_plot(plot)
        if test:
            report = _tested(file, test, reading)
        elif train_rows or folds is not None:
            report = _tested_within(file, train_rows, folds or 0, reading)
        else:
            report = rules.compare(*source.load(file, reading))
        save_plot(report, plot)
        text = render(report, style)
    show(text)


def _tested(file: Path, test: Path, reading: "Options") -> Report:
    from exactweights.formats import source
    from exactweights.weights.heldout import held_out

    train, bounds = source.load(file, reading)
    columns = train.members.labels or reading.columns
    same = replace(reading, columns=columns, ridge=None, lower=None, upper=None)
    return held_out(train, source.load(test, same)[0], bounds)


def _tested_within(file: Path, train_rows: int | None, folds: int, reading: "Options") -> Report:
    from exactweights.formats import files, source
    from exactweights.weights.heldout import cross_validated, held_out
    from exactweights.weights.moments import from_sums

    with files.on_disk(file) as path:
        stream = source.stream(path, reading)
        bounds = source.bounds(stream.members, reading)
        if train_rows is None:
            return cross_validated(stream.folds(folds), reading.ridge, bounds)
        train, test = stream.parts([train_rows])
        if not test.rows:
            raise InputError(f"--train-rows {train_rows} leaves no row to test on; give fewer")
        return held_out(from_sums(train, reading.ridge), from_sums(test, None), bounds)
