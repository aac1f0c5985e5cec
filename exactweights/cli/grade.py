import sys
from pathlib import Path

import click

from exactweights.cli.options import PATH
from exactweights.cli.output import format_option, render, show, working
from exactweights.errors import InputError

EPILOG = """\
\b
RESPONSES has a row for each student, as in the responses.csv that `exam` writes:
  name,variant,1a,1b,1c
  Ada,3,2/3; 1/3,0.667,B
Exit status 1 means that some response could not be read, and is left for you to review.
"""


@click.command(epilog=EPILOG)
@click.argument("record", type=PATH)
@click.argument("responses", type=PATH)
@click.option(
    "-o", "--output", type=PATH, help="The gradebook.  [default: gradebook.csv beside RESPONSES]"
)
@format_option
def grade(record: Path, responses: Path, output: Path | None, style: str) -> None:
    """Mark responses against an exam's record.json, and write a gradebook."""
    from exactweights import teaching
    from exactweights.storage import files

    with working(style):
        book, path = teaching.grade(record, responses), output or responses.parent / "gradebook.csv"
        files.check_outputs([path], [record, responses])
        if output is None and path.exists() and files.read_text(path) != book.csv():
            # It may hold marks given by hand.
            raise InputError(f"{path} exists, with other marks; to replace it, give -o {path}")
        book.save(path)
    show(render(book, style))
    click.echo(f"Wrote {path}.", err=True)
    sys.exit(0 if book.complete else 1)
