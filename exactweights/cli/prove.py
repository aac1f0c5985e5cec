import sys

import click

from exactweights.cli.output import format_option, render, show, working

EPILOG = """\
\b
A given is a relation, such as '\\mathbf{1}^T w = 1' or 'H = X(X^TX)^{-1}X^T'; or NAMES: PROPERTY,
with scalar, vector, matrix, 'n \\times p', symmetric, invertible, diagonal, orthogonal, idempotent,
positive definite, positive semidefinite, positive, integer, random, independent or constant.

\b
Verdicts; all but the first exit with status 1:
  exact      proved, for every size
  wrong      false, with a smallest counterexample and any repair of one symbol
  tested     true in every exact model that was tried, but not proved
  unchecked  not understood, or true only under some readings
"""


@click.command(epilog=EPILOG, context_settings={"ignore_unknown_options": True})
@click.argument("claim")
@click.option("--given", metavar="TEXT", multiple=True, help="A hypothesis. May be repeated.")
@format_option
def prove(claim: str, given: tuple[str, ...], style: str) -> None:
    """Decide a claim in LaTeX about scalars, matrices, sums, expectations or derivatives."""
    from exactweights.reasoning.deciding import prove

    with working(style):
        decision = prove(claim, given)
    show(render(decision, style))
    sys.exit(0 if decision.verdict == "exact" else 1)
