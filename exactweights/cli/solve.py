from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import FILE_HELP, PATH, plot_option, problem_options
from exactweights.cli.output import check_plot, format_option, render, save_plot, show, working


@click.command(epilog=FILE_HELP)
@click.argument("file", type=PATH)
@problem_options
@click.option("--certificate", type=PATH, help="Write the proof here, for `exactweights verify`.")
@click.option(
    "--cross-check",
    "digits",
    type=click.IntRange(5, 4000),
    metavar="DIGITS",
    help="Solve again in mpmath floats of this precision, and count the digits that agree.",
)
@plot_option
@format_option
def solve(
    file: Path,
    certificate: Path | None,
    digits: int | None,
    plot: Path | None,
    style: str,
    **options: Any,
) -> None:
    """Find the optimal weights, and say whether they are unique."""
    from exactweights.ensemble import loading
    from exactweights.ensemble.certificate import as_text
    from exactweights.storage import files

    with working(style):
        files.check_outputs([certificate, plot], [file])
        check_plot(plot)
        problem, bounds = loading.load(file, loading.Options(**options))
        result = problem.solve(**bounds.keywords)
        save_plot(result, plot)
        if certificate:
            files.write(certificate, as_text(result.certificate))
        check = digits and {"digits": digits, "agreement": result.cross_check(digits)}
        text = render(result, style, cross_check=check)
        if check and style == "text":
            text += (
                f"\nCross-check: mpmath at {digits} digits agrees to {check['agreement']} digits."
            )
    show(text)
