from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import FILE_HELP, PATH, problem_options
from exactweights.cli.output import format_option, render, show, working


@click.command(epilog=FILE_HELP)
@click.argument("file", type=PATH)
@problem_options
@format_option
def compare(file: Path, style: str, **options: Any) -> None:
    """Set the usual weighting rules beside the optimum.

    The rules are equal, best single, inverse variance, variance only, nonnegative and optimal.
    Bounds add the rule "bounded", and change no other.
    """
    from exactweights.formats import source
    from exactweights.weights import rules

    with working(style):
        text = render(rules.compare(*source.load(file, source.Options(**options))), style)
    show(text)
