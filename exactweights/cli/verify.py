import json
import sys
from pathlib import Path
from typing import Any

import click

from exactweights import verify as verifier
from exactweights.cli.options import PATH, aim_options, problem_options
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
@click.option("--means", metavar="CSV", help="As `frontier` was given them.")
@aim_options
@click.option("--no-limit", is_flag=True, help="Go on, however much work the file demands.")
@format_option
def verify(
    certificate: Path,
    problem: Path | None,
    no_limit: bool,
    style: str,
    **options: Any,
) -> None:
    """Recheck a certificate written by `solve --certificate`.

    The checker shares no code with the solver. Exit status: 0 valid, 1 invalid, 2 not checked.
    """
    from exactweights.storage import files

    if problem is None and (options["header"] is False or any(options.values())):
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
            valid, message = True, verifier.verify(data, limited=not no_limit)
            if problem:
                _require_about(data, problem, options)
                message += f" That is the problem in {problem}."
        except verifier.TooMuchWorkError as error:
            raise InputError(f"{certificate}: not checked: {error}") from None
        except verifier.InvalidCertificateError as error:
            valid, message = False, str(error)
    if style == "json":
        show(json.dumps({"valid": valid, "message": message}, indent=2))
    else:
        show(f"Valid. {message}" if valid else f"Invalid: {message}.")
    sys.exit(0 if valid else 1)


def _require_about(data: dict[str, Any], problem: Path, options: dict[str, Any]) -> None:
    from exactweights.ensemble import aims, certificate, loading, tangency
    from exactweights.qp import result
    from exactweights.qp.certificate import require_about

    target, at_least, rate = (options.pop(key) for key in ("target", "at_least", "tangency"))
    found = loading.load_any(problem, loading.Options(**options))
    if not isinstance(found, loading.Loaded):
        if target or at_least or rate:
            raise InputError(
                "this is a general program, and the options are for weights; leave them out"
            )
        require_about(data, found.stated, result.ABOUT)
    elif aim := aims.chosen(found, target, at_least, rate, whole=not (target or at_least or rate)):
        aim.require_about(data, aims.frontier(found))
    elif found.riskless is not None and data.get("about") == tangency.ABOUT:
        aims.Aim("tangency", found.riskless).require_about(data, aims.frontier(found))
    else:
        certificate.require_about(data, found.problem.moments, found.region)
