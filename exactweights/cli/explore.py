from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import FILE_HELP, MEANS_HELP, PATH, problem_options
from exactweights.cli.output import working


@click.command(epilog=FILE_HELP)
@click.argument("file", type=PATH, required=False)
@click.option("--means", metavar="CSV", help=MEANS_HELP)
@problem_options
@click.option("--step", default="1/100", show_default=True, help="Between two correlations.")
@click.option("-o", "--output", type=PATH, default="explorer.html", show_default=True)
def explore(file: Path | None, means: str | None, step: str, output: Path, **options: Any) -> None:
    """Write a page that works offline, with a slider for the correlation of two members.

    FILE gives their variances and biases. Without it, both variances are 4.
    """
    from exactweights.ensemble import loading
    from exactweights.ensemble.means import read
    from exactweights.render import explorer
    from exactweights.storage import files

    reading = loading.Options(**options)
    with working("text"):
        files.check_outputs([output], [Path(path) for path in (file, means) if path])
        if file:
            problem, bounds = loading.load(file, reading)
        else:
            problem, bounds = loading.from_keys({"covariance": [[4, 0], [0, 4]]}, reading)
        column = None if means is None else read(means, problem.members, reading.decimal)
        explorer.explore(problem, column, step=step, **bounds.keywords).save(output)
    click.echo(f"Wrote {output}.", err=True)
