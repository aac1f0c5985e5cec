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
    from exactweights.render import explorer
    from exactweights.storage import files

    reading = loading.Options(**options, means=means)
    with working("text"):
        files.check_outputs([output], [Path(path) for path in (file, means) if path])
        twins = {"covariance": [[4, 0], [0, 4]]}
        found = loading.load(file, reading) if file else loading.from_keys(twins, reading)
        problem, bounds = found.boxed("the explorer")
        explorer.explore(problem, found.means, step=step, **bounds.keywords).save(output)
    click.echo(f"Wrote {output}.", err=True)
