from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from exactweights.cli.options import FILE_HELP, PATH, plot_option, problem_options
from exactweights.cli.output import check_plot, format_option, render, save_plot, show, working
from exactweights.errors import InputError

if TYPE_CHECKING:
    from exactweights.ensemble.solution import Solution
    from exactweights.qp.result import Result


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
@click.option(
    "--least-norm",
    is_flag=True,
    help="For a general program: decide uniqueness, and give the optimum of least norm.",
)
@plot_option
@format_option
def solve(
    file: Path,
    certificate: Path | None,
    digits: int | None,
    least_norm: bool,
    plot: Path | None,
    style: str,
    **options: Any,
) -> None:
    """Find the optimal weights, and say whether they are unique.

    FILE may also be any convex quadratic program: QPS, MPS, or TOML or JSON with the keys P q G h
    A b lb ub (or X y for least squares). It is found optimal, infeasible or unbounded.
    """
    from exactweights.ensemble import loading, solution
    from exactweights.qp.certificate import as_text
    from exactweights.storage import files

    with working(style):
        files.check_outputs([certificate, plot], [file])
        check_plot(plot)
        found = loading.load_any(file, loading.Options(**options))
        if isinstance(found, loading.Loaded):
            weights = solution.solve(found.problem.moments, found.region)
            result: Solution | Result = weights
            text = _of_weights(weights, digits, style)
            if found.riskless is not None and style == "text":
                text += (
                    "\nThe riskless rate plays no part here. `frontier` gives the "
                    "tangency portfolio."
                )
        elif digits or plot:
            raise InputError("--cross-check and --plot are for weights; leave them out")
        else:
            result = found.solve().settled() if least_norm else found.solve()
            text = render(result, style)
        save_plot(result, plot)
        if certificate:
            files.write(certificate, as_text(result.certificate))
    show(text)


def _of_weights(result: "Solution", digits: int | None, style: str) -> str:
    check = digits and {"digits": digits, "agreement": result.cross_check(digits)}
    text = render(result, style, cross_check=check)
    if check and style == "text":
        text += f"\nCross-check: mpmath at {digits} digits agrees to {check['agreement']} digits."
    return text
