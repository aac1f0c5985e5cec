import json
from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import PATH, paper_option
from exactweights.cli.output import show, working

EPILOG = """\
Topics: independent, correlated, bias, negative-weight, boundary, singular, several-optima,
average-loses, stacking.

\b
PLAN is a TOML file with any of these settings; options override it:
  title = "Midterm"
  instructions = "No calculators."
  variants = 30
  seed = 2718
  topics = ["correlated", "bias", "stacking"]
"""


@click.command(epilog=EPILOG)
@click.argument("plan", type=PATH, required=False)
@click.option("-n", "--variants", type=int, help="How many different sheets.  [default: 1]")
@click.option("--seed", type=int, help="The same seed gives the same exam.  [default: a new one]")
@click.option(
    "--topics",
    metavar="A,B,C",
    help="An exercise on each, or all.  [default: correlated,bias,boundary]",
)
@click.option(
    "--style",
    type=click.Choice(["open", "choice"], case_sensitive=False),
    help="Ask for numbers, or give four options.  [default: open]",
)
@click.option("--decimals", type=int, help="Places that an answer needs, 2 to 4.  [default: 3]")
@click.option("--max-denominator", type=int, help="In answers and steps.  [default: 100]")
@click.option("--title")
@click.option("--instructions", help="A paragraph for the top of each sheet.")
@paper_option
@click.option(
    "--format",
    "formats",
    type=click.Choice(["markdown", "latex", "pdf", "json"], case_sensitive=False),
    multiple=True,
    help="Of the sheets and keys; may be repeated. json prints the list of files as JSON.  "
    "[default: markdown]",
)
@click.option("--split", is_flag=True, help="Give each variant files of its own.")
@click.option("-o", "--output", type=PATH, default="exam", show_default=True, help="The folder.")
def exam(
    plan: Path | None, formats: tuple[str, ...], split: bool, output: Path, **given: Any
) -> None:
    """Make exam variants: sheets, keys, Moodle and Canvas quizzes, and a record for marking."""
    from exactweights import teaching
    from exactweights.teaching.plan import read

    with working("text"):
        settings = read(plan) if plan else {}
        made = teaching.exam(**settings | {k: v for k, v in given.items() if v is not None})
        styles = [style for style in formats if style != "json"] or ["markdown"]
        paths = sorted(path.as_posix() for path in made.save(output, styles, split))
    if "json" in formats:
        show(json.dumps({"seed": made.plan.seed, "files": paths}, indent=2))
    else:
        shown = paths if len(paths) <= 12 else [f"{len(paths)} files in {output}"]
        show("\n".join(shown))
        show(f"The seed is {made.plan.seed}. Hand out only what is in students/.")
