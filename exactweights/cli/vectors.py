from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import PATH, bound_options, case_options, one_or_each
from exactweights.cli.output import show, working

EPILOG = """\
\b
To have the answers judged, write this and give it to `audit --results`:
  {"lower": ..., "upper": ..., "answers": {"textbook/pair": [0.8, 0.2], ...}}
Copy lower and upper from the vectors. Write weights with 17 digits, or as hexadecimal text.
"""


@click.command(epilog=EPILOG)
@bound_options
@case_options
@click.option("-o", "--output", type=PATH, help="Write here, and not to stdout.")
@click.option("--format", type=click.Choice(["json"]), expose_value=False, hidden=True)
def vectors(
    nonnegative: bool,
    lower: Any,
    upper: Any,
    only: tuple[str, ...],
    own: tuple[Path, ...],
    output: Path | None,
) -> None:
    """Export the audit's cases as JSON, with exact optima and tolerances, for other languages."""
    from exactweights.audit import suite
    from exactweights.audit.terms import Terms
    from exactweights.audit.vectors import text
    from exactweights.storage import files

    with working("text"):
        files.check_outputs([output], list(suite.case_files(own)))
        files.check_ours(output, '"format": "exactweights vectors"')
        terms = Terms.of(nonnegative, one_or_each(lower), one_or_each(upper))
        content = text(suite.choose(terms, only, own).cases, terms)
        if output:
            files.write(output, content)
    if not output:
        show(content.rstrip())
