from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import FILE_HELP, MEANS_HELP, PATH, plot_option, problem_options
from exactweights.cli.output import check_plot, format_option, render, save_plot, show, working


@click.command(epilog=FILE_HELP)
@click.argument("file", type=PATH)
@click.option("--means", required=True, metavar="CSV", help=MEANS_HELP)
@problem_options
@click.option("--target", metavar="MEAN", help="Give the optimum that has this mean instead.")
@click.option("--certificate", type=PATH, help="Write the proof for --target here.")
@plot_option
@format_option
def frontier(
    file: Path,
    means: str,
    target: str | None,
    certificate: Path | None,
    plot: Path | None,
    style: str,
    **options: Any,
) -> None:
    """Find the mean-variance frontier: its corners, or its closed form if there are no bounds."""
    if certificate and target is None:
        raise click.UsageError("a certificate is for one point of the frontier; add --target MEAN")
    from exactweights.ensemble import loading
    from exactweights.ensemble.certificate import as_text
    from exactweights.ensemble.means import read
    from exactweights.storage import files

    with working(style):
        files.check_outputs([certificate, plot], [file, Path(means)])
        check_plot(plot)
        problem, bounds = loading.load(file, reading := loading.Options(**options))
        whole = problem.frontier(read(means, problem.members, reading.decimal), **bounds.keywords)
        point = None if target is None else whole.at(target)
        text = render(point or whole, style)
        save_plot(point or whole, plot)
        if point and certificate:
            files.write(certificate, as_text(point.certificate))
    show(text)
