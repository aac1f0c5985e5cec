import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from exactweights.cli.options import PATH
from exactweights.cli.output import show, show_file, working
from exactweights.errors import InputError

if TYPE_CHECKING:
    from exactweights.claims import CheckReport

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
  <!-- exactweights: ignore -->    raise no alarm on this line
  <!-- exactweights: false -->     this line is false on purpose
  <!-- exactweights problem: covariance = [[1, 0], [0, 4]] -->
  <!-- exactweights: weights -->   the next value is the optimal weights

\b
Settings go in exactweights.toml, or under [tool.exactweights] in pyproject.toml:
  paths = ["main.tex"]        exclude = ["drafts/"]      min-coverage = 20
  notation = ['M: symmetric'] baseline = "exactweights-baseline.json"
"""


@click.command(epilog=EPILOG)
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--strict", is_flag=True, help="Fail on drift too.")
@click.option(
    "--all", "everything", is_flag=True, help="List every link, not just wrong and drift."
)
@click.option(
    "--baseline",
    type=PATH,
    help="Fail only on alarms that are not in this file.  [default: exactweights-baseline.json]",
)
@click.option("--save-baseline", type=PATH, help="Accept the alarms that there are now.")
@click.option(
    "--min-coverage", metavar="PERCENT", help="Fail if fewer of the claims than this are judged."
)
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github", "html"], case_sensitive=False),
    default="text",
    show_default=True,
    help="github annotates a pull request; html is a page with the whole text.",
)
@click.option("-o", "--output", type=PATH, help="Write the report here, and print its summary.")
def check(
    paths: tuple[Path, ...],
    strict: bool,
    everything: bool,
    baseline: Path | None,
    save_baseline: Path | None,
    min_coverage: str | None,
    style: str,
    output: Path | None,
) -> None:
    """Find the results and the steps that are wrong.

    PATHS are LaTeX, Markdown, reStructuredText, notebook or text files, TOML lists of claims, or
    folders of them; by default, this folder. What they include is checked too. Definitions and
    values are carried from line to line, with no markup needed.
    """
    from exactweights import claims
    from exactweights.storage import files

    with working(style):
        files.check_outputs([save_baseline, output], paths)
        if (
            output
            and os.path.isfile(output)
            and b'"exactweights check baseline"' in files.read_bytes(output, 99)
        ):
            raise InputError(f"{output} is a baseline; write the report to another path")
        known = not save_baseline if baseline is None else baseline
        report = claims.check(*paths, baseline=known, min_coverage=min_coverage)
        files.check_outputs([output], [*report.inputs, *filter(None, [report.baseline])])
        report = report.save_baseline(save_baseline) if save_baseline else report
        text = _written(report, style, strict, everything)
        if output:
            files.write(output, f"{text}\n")
    if output:
        show("\n".join([*report.remarks, report.coverage, f"The report is in {output}."]))
    elif style == "html":
        show_file(f"{text}\n")
    else:
        show(text)
    sys.exit(0 if report.passes(strict) else 1)


def _written(report: "CheckReport", style: str, strict: bool, everything: bool) -> str:
    if style == "json":
        return json.dumps(report.as_json(), indent=2)
    if style == "github":
        return report.github(strict)
    return report.html() if style == "html" else report.text(everything)
