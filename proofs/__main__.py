"""Run every script, and print what it shows, how firmly, and how well mpmath agrees."""

import pkgutil
import sys
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

import click

from exactweights.kernel.rules import Relation
from exactweights.kernel.terms import ProofError
from proofs import examples, theorems
from proofs.support.check import PRECISIONS
from proofs.support.theorem import Theorem

SCRIPTS = [
    f"{package.__name__}.{script.name}"
    for package in (theorems, examples)
    for script in pkgutil.iter_modules(package.__path__)
]


def theorems_of(script: ModuleType) -> list[Theorem]:
    return [
        x for x in vars(script).values() if isinstance(x, Theorem) and x.home == script.__name__
    ]


def report(name: str) -> Iterator[str]:
    """The script's line, then the details. Importing it has checked its proofs and numbers."""
    script = import_module(name)
    proved = theorems_of(script)
    scopes = sorted({theorem.scope for theorem in proved}, key=lambda scope: scope != "every m")
    strength = f"proved for {', some parts for '.join(scopes)}" if proved else "exact on this case"
    if hasattr(script, "ASSUMES"):
        strength += f", assuming {script.ASSUMES}"
    digits = zip(*(instance.digits() for instance in script.INSTANCES), strict=True)
    agreement = "/".join(str(min(column)) for column in digits)
    controls = [theorem.controls() for theorem in proved]
    title = (script.__doc__ or "").splitlines()[0]
    yield f"{name.rpartition('.')[2][:3]}  {title:<80}  {agreement:<9}  {strength}"
    for theorem, models in zip(proved, controls, strict=True):
        yield f"     - {theorem.statement} [proved for {theorem.scope}]"
        for label, claim in theorem.given.items():
            yield f"         given {label.replace('_', ' ')}: {claim}"
        for claim in theorem.shows:
            identity = isinstance(claim, Relation) and not claim.term.monomials
            yield f"         shows {claim}{', as both sides multiply out alike' * identity}"
        for label, model in models.items():
            yield f"         {label}: {model}"


@click.command()
@click.argument("names", nargs=-1)
@click.option("-v", "--verbose", is_flag=True, help="Add formal statements and counterexamples.")
def main(names: tuple[str, ...], verbose: bool) -> None:
    """Run the proofs and worked examples, or those whose file names contain one of NAMES."""
    chosen = [s for s in SCRIPTS if not names or any(n in s.rpartition(".")[2] for n in names)]
    if not chosen:
        raise click.UsageError(f"no script's name contains {' or '.join(names)}; try t03 or e01")
    click.echo(f"     {'Statement':<80}  {'Digits':<9}  Strength")
    failures = 0
    for name in chosen:
        try:
            lines = list(report(name))
        except (AssertionError, ProofError) as error:
            lines, failures = [f"FAILED {name}: {error}"], failures + 1
        click.echo("\n".join(lines if verbose else lines[:1]))
    precisions = ", ".join(map(str, PRECISIONS))
    click.echo(f"\nDigits: agreement with mpmath at {precisions} digits. m: the number of members.")
    click.echo(f"{len(chosen) - failures} passed, {failures} failed")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main(prog_name="python -m proofs")
