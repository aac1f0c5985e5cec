import json
from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import FILE_HELP, PATH, paper_option, problem_options
from exactweights.cli.output import show_file, working


@click.command(epilog=FILE_HELP)
@click.argument("file", type=PATH)
@problem_options
@click.option(
    "--format",
    "style",
    type=click.Choice(["markdown", "latex", "pdf", "json"], case_sensitive=False),
    help="By default markdown, or what the suffix of --output names. pdf needs --output.",
)
@click.option("-o", "--output", type=PATH, help="Write here, and not to stdout.")
@click.option("--title", default="Worked solution", show_default=True)
@paper_option
@click.option(
    "--certificate",
    type=PATH,
    help="Write the proof here. For a large problem it goes beside --output by default.",
)
def key(
    file: Path,
    style: str | None,
    output: Path | None,
    title: str,
    paper: str | None,
    certificate: Path | None,
    **options: Any,
) -> None:
    """Write the solution step by step, with every step an exact equation."""
    if style == "pdf" and output is None:
        raise click.UsageError("a PDF needs a file to go in; add --output key.pdf")
    from exactweights.ensemble import loading
    from exactweights.render import pages
    from exactweights.storage import files
    from exactweights.teaching import solution_key
    from exactweights.teaching.worked import Worked

    named = output and ("json" if output.suffix.lower() == ".json" else pages.style_of(output))
    style = style or named or "markdown"
    with working("text"):
        files.check_outputs([output, certificate], [file])
        problem, bounds = loading.load(file, loading.Options(**options)).boxed("a key")
        worked = Worked(problem, bounds)
        blocks = solution_key.in_full(worked)
        if blocks is None and output and not certificate:
            certificate = output.with_suffix(".certificate.json")
            files.check_outputs([output, certificate], [file])
            files.check_ours(certificate, '"version"')  # the user did not name this one
        proof = solution_key.certificate_text(worked) if certificate or blocks is None else ""
        steps = blocks or solution_key.summary(
            worked, proof, certificate.name if certificate else None
        )
        document = solution_key.titled(title, steps, paper or "a4")
        content = (
            json.dumps(document.as_json(), indent=2).encode()
            if style == "json"
            else document.content(style)
        )
        if certificate:
            files.write(certificate, proof)
        if output:
            files.write(output, content)
    if not output:
        show_file(content.rstrip() + b"\n")
