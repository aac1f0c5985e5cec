import json
import sys
from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import PATH, bound_options, case_options, one_or_each, plot_option
from exactweights.cli.output import check_plot, format_option, save_plot, show, working

EPILOG = """\
\b
SOLVER is file.py:function or module:function, for f(M: ndarray) -> weights; or one of
  numpy-solve, numpy-pinv, scipy-slsqp, cvxpy, cvxpy-clarabel, pypfopt, pypfopt-cla, skfolio,
  qpsolvers-NAME for clarabel, cvxopt, daqp, highs, osqp, piqp, proxqp, quadprog or scs.

\b
Verdicts; all but the first exit with status 1:
  correct     as close to an optimum as double precision can promise, or as --rtol asks
  inaccurate  the risk is right, but the weights are further off than that
  failed      raised, hung, crashed, changed M, or returned NaN or the wrong shape
  wrong       the risk or a constraint is off by more than a millionth, and nothing was raised
"""


@click.command(epilog=EPILOG)
@click.argument("solver", required=False)
@click.option("--results", type=PATH, help="Judge these answers to `vectors`, not a SOLVER.")
@bound_options
@click.option("--rtol", metavar="X", help="Accept weights within this relative distance.")
@case_options
@click.option("--baseline", type=PATH, help="Fail only where a case is worse than in this file.")
@click.option("--save-baseline", type=PATH, help="Record the results here, for --baseline.")
@click.option("--pytest", "test", type=PATH, help="Write the smallest failure here, as a test.")
@click.option("--timeout", type=float, metavar="SECONDS", help="For each case.  [default: 10]")
@click.option("--all", "everything", is_flag=True, help="List every case that is not correct.")
@plot_option
@format_option
def audit(
    solver: str | None,
    results: Path | None,
    save_baseline: Path | None,
    test: Path | None,
    timeout: float | None,
    everything: bool,
    plot: Path | None,
    style: str,
    **options: Any,
) -> None:
    """Test a numeric solver against exact optima, and find its smallest failure.

    The bounds are those that your function is meant to keep; it is not told of them.
    """
    if (solver is None) == (results is None):
        raise click.UsageError("give either a SOLVER or --results FILE")
    if results and (test or timeout):
        raise click.UsageError("--pytest and --timeout need a SOLVER to call")
    from exactweights import audit as auditor
    from exactweights.audit.suite import case_files
    from exactweights.storage import files

    options |= {side: one_or_each(options[side]) for side in ("lower", "upper")}
    with working(style):
        inputs = [results or Path(str(solver).rpartition(":")[0]), *case_files(options["own"])]
        inputs += filter(None, [options["baseline"]])
        files.check_outputs([save_baseline, test, plot], inputs)
        check_plot(plot)
        files.check_new(test)
        if results:
            report = auditor.judge_results(results, **options)
        else:
            report = auditor.run(str(solver), timeout=timeout, **options)
        if save_baseline:
            report.save_baseline(save_baseline)
        save_plot(report, plot)
        if test and report.smallest:
            report.save_pytest(test)
    show(json.dumps(report.as_json(), indent=2) if style == "json" else report.text(everything))
    if test:
        said = (
            f"Wrote {test}." if report.smallest else f"Nothing failed, so {test} was not written."
        )
        click.echo(said, err=True)
    sys.exit(0 if report.passed else 1)
