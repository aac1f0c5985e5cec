from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import (
    FILE_HELP,
    MEANS_HELP,
    PATH,
    aim_options,
    plot_option,
    problem_options,
)
from exactweights.cli.output import check_plot, format_option, render, save_plot, show, working
from exactweights.errors import InputError


@click.command(epilog=FILE_HELP)
@click.argument("file", type=PATH)
@click.option("--means", metavar="CSV", help=MEANS_HELP)
@problem_options
@aim_options
@click.option(
    "--corners", is_flag=True, help="The whole frontier, though the file asks for a point."
)
@click.option("--certificate", type=PATH, help="Write the proof for one point here.")
@plot_option
@format_option
def frontier(
    file: Path,
    target: str | None,
    at_least: str | None,
    tangency: str | None,
    corners: bool,
    certificate: Path | None,
    plot: Path | None,
    style: str,
    **options: Any,
) -> None:
    """Find the mean-variance frontier: its corners, or its closed form if there are no bounds.

    In a problem file, `target` stands for --target and `riskless` for --tangency.
    """
    from exactweights.ensemble import aims, loading
    from exactweights.exact.matrix import dot
    from exactweights.qp.certificate import as_text
    from exactweights.storage import files

    with working(style):
        files.check_outputs([certificate, plot], [file, Path(options["means"] or file)])
        check_plot(plot)
        found = loading.load(file, loading.Options(**options))
        aim = aims.chosen(found, target, at_least, tangency, corners)
        if certificate and aim is None:
            raise InputError("a certificate is for one point of the frontier; add --target MEAN")
        whole = aims.frontier(found)
        point = aim and aim.on(whole)
        text = render(point or whole, style)
        # A floor for the mean is drawn as the point of the frontier that it leads to.
        reached = point and plot and at_least and whole.at(dot(whole.means, point.exact_weights))
        save_plot(reached or point or whole, plot)
        if point and certificate:
            files.write(certificate, as_text(point.certificate))
    show(text)
