import json
from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import FILE_HELP, PATH, problem_options
from exactweights.cli.output import format_option, render, show, working


@click.command(epilog=FILE_HELP)
@click.argument("file", type=PATH)
@problem_options
@click.option("--certificate", type=PATH, help="Write the proof here, for `exactweights verify`.")
@format_option
def solve(file: Path, certificate: Path | None, style: str, **options: Any) -> None:
    """Find the optimal weights, and say whether they are unique."""
    from exactweights.formats import files, source
    from exactweights.weights import solution

    with working(style):
        if certificate:
            files.check_output(certificate, [file])
        result = solution.solve(*source.load(file, source.Options(**options)))
        if certificate:
            # One line for each key: readable at the top, and not swollen by indentation.
            lines = (f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in result.certificate.items())
            files.write_text(certificate, "{\n" + ",\n".join(lines) + "\n}\n")
        text = render(result, style)
    show(text)
