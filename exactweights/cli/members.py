from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import FILE_HELP, PATH, problem_options
from exactweights.cli.output import format_option, render, show, working


@click.command(epilog=FILE_HELP)
@click.argument("file", type=PATH)
@problem_options
@format_option
def members(file: Path, style: str, **options: Any) -> None:
    """Show which members add nothing: their errors' correlations, and the risk without each."""
    from exactweights.ensemble import loading
    from exactweights.ensemble.solution import solve

    with working(style):
        found = loading.load(file, loading.Options(**options))
        text = render(solve(found.problem.moments, found.region).contributions(), style)
    show(text)
