"""The command line. A command imports the solver only when it runs, to keep `--help` quick."""

import gc
import os
import sys
from typing import Any

import click

from exactweights.cli.audit import audit
from exactweights.cli.check import check
from exactweights.cli.compare import compare
from exactweights.cli.exam import exam
from exactweights.cli.explore import explore
from exactweights.cli.frontier import frontier
from exactweights.cli.grade import grade
from exactweights.cli.key import key
from exactweights.cli.members import members
from exactweights.cli.predict import predict
from exactweights.cli.prove import prove
from exactweights.cli.solve import solve
from exactweights.cli.vectors import vectors
from exactweights.cli.verify import verify


class _Commands(click.Group):
    """Click would end with status 1 when interrupted, and that means a finding here."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            sys.exit(130)
        except BrokenPipeError:
            # Python flushes once more as it exits, and must not complain then.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="exactweights", message="exactweights %(version)s")
def main() -> None:
    """Exact optimal ensemble weights: minimise w'Mw over weights that sum to one, with a proof.

    Exit status: 0 fine; 1 a finding (a wrong claim, a failed audit, an invalid certificate); 2 bad
    input or usage.
    """
    # Our work makes many small objects and few cycles, so frequent collection only costs time.
    gc.set_threshold(100_000)


for command in (
    solve,
    compare,
    members,
    predict,
    frontier,
    explore,
    verify,
    prove,
    check,
    key,
    exam,
    grade,
    audit,
    vectors,
):
    main.add_command(command)
