import json
import sys
from pathlib import Path

import click

from exactweights.cli.options import PATH
from exactweights.cli.output import show, working

EPILOG = """\
\b
Verdicts:
  exact      proved
  tested     true in every model that was tried
  rounded    correct to the printed digits
  drift      explained only by rounded inputs or truncation
  wrong      false; this alone fails, unless --strict
  unchecked  not judged; --all gives the reason
  given      a definition, an assumption or an equation to solve

\b
Comments can say more (in LaTeX, start them with %):
  <!-- exactweights: false -->     this line is false on purpose
  <!-- exactweights problem: covariance = [[1, 0], [0, 4]] -->
  <!-- exactweights: weights -->   the next value is the optimal weights
"""


@click.command(epilog=EPILOG)
@click.argument("paths", nargs=-1, required=True, type=PATH)
@click.option("--strict", is_flag=True, help="Fail on drift too.")
@click.option(
    "--all", "everything", is_flag=True, help="List every link, not just wrong and drift."
)
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github"], case_sensitive=False),
    default="text",
    show_default=True,
    help="github annotates a pull request.",
)
def check(paths: tuple[Path, ...], strict: bool, everything: bool, style: str) -> None:
    """Find the results and the steps that are wrong.

    PATHS are Markdown, LaTeX, notebook or text files, TOML lists of claims, or folders of them.
    Definitions and values are carried from line to line, with no markup needed.
    """
    from exactweights import claims

    with working(style):
        report = claims.check(*paths)
    if style == "json":
        show(json.dumps(report.as_json(), indent=2))
    else:
        show(report.github(strict) if style == "github" else report.text(everything))
    sys.exit(0 if report.passes(strict) else 1)
