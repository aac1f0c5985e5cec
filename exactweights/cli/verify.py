import json
import sys
from pathlib import Path
from typing import Any

import click

from exactweights import verify as verifier
from exactweights.cli.options import PATH, problem_options
from exactweights.cli.output import format_option, show, working
from exactweights.errors import InputError
from exactweights.progress import announce


@click.command()
@click.argument("certificate", type=PATH)
@click.option(
    "--problem",
    type=PATH,
    metavar="FILE",
    help="Also check that the certificate is about this problem, with these bounds and this "
    "ridge. Repeat the options that `solve` was given.",
)
@problem_options
@click.option("--means", metavar="CSV", help="With --target, as `frontier` was given them.")
@click.option("--target", metavar="MEAN")
@format_option
def verify(
    certificate: Path,
    problem: Path | None,
    means: str | None,
    target: str | None,
    style: str,
    **options: Any,
) -> None:
    """Recheck a certificate written by `solve --certificate`.

    The checker shares no code with the solver. Exit status: 0 valid, 1 invalid, 2 unreadable.
    """
    from exactweights.storage import files

    if (means is None) != (target is None):
        raise click.UsageError("--means and --target go together")
    if problem is None and (
        options["header"] is False or target is not None or any(options.values())
    ):
        raise click.UsageError("the options that describe a problem need --problem FILE")
    with working(style):
        with files.about(certificate):
            content = files.read_bytes(certificate)
            try:
                data = verifier.load(content)
            except ValueError as error:
                raise InputError(
                    f"not a certificate ({error}); write one with solve --certificate"
                ) from None
        try:
            announce("checking the certificate")
            valid, message = True, verifier.verify(data)
            if problem:
                _require_about(data, problem, means, target, options)
                message += f" That is the problem in {problem}."
        except verifier.InvalidCertificateError as error:
            valid, message = False, str(error)
    if style == "json":
        show(json.dumps({"valid": valid, "message": message}, indent=2))
    else:
        show(f"Valid. {message}" if valid else f"Invalid: {message}.")
    sys.exit(0 if valid else 1)


def _require_about(
    data: dict[str, Any], problem: Path, means: str | None, target: str | None, options: Any
) -> None:
    from exactweights.ensemble import loading
    from exactweights.ensemble.certificate import require_about
    from exactweights.ensemble.means import read
    from exactweights.exact.numbers import to_rational

    stated, bounds = loading.load(problem, reading := loading.Options(**options))
    aim = None
    if means is not None:
        aim = read(means, stated.members, reading.decimal), to_rational(target, "the target mean")
    require_about(data, stated.moments, bounds, aim)
