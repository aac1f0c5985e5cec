"""Results to stdout; errors and progress to stderr."""

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, Protocol

import click

from exactweights.cli.options import Decorator
from exactweights.errors import InputError, NotPositiveSemidefiniteError
from exactweights.progress import logger

PATIENCE = 2.0  # seconds between progress lines where stderr is not a terminal

format_option: Decorator = click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    show_default=True,
    help="JSON has every fraction whole, as a string.",
)


class Printable(Protocol):
    def as_json(self) -> dict[str, Any]: ...


def render(report: Printable, style: str, **more_json: Any) -> str:
    return json.dumps(report.as_json() | more_json, indent=2) if style == "json" else str(report)


def show(text: str) -> None:
    # A name that the console cannot encode must not cost the whole result.
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding))


def show_file(content: str | bytes) -> None:
    """What other programs read is UTF-8, as from --output, whatever the console's encoding."""
    from exactweights.storage.files import encoded

    if sys.stdout.isatty():
        show(encoded(content).decode().removesuffix("\n"))
    else:
        click.echo(encoded(content), nl=False)


class _BadInput(click.ClickException):
    exit_code = 2


class _Progress(logging.Handler):
    """On a terminal, one line that is rewritten. Elsewhere, a new line now and then."""

    def __init__(self) -> None:
        super().__init__()
        self.start = self.last = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        now = time.monotonic()
        line = f"[{now - self.start:.0f} s] {record.getMessage()}..."
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{line[:79]}", err=True, nl=False)
        elif now - self.last >= PATIENCE:
            click.echo(line, err=True)
            self.last = now


@contextmanager
def working(style: str) -> Iterator[None]:
    """Show progress during the block, and turn bad input into a message and exit status 2."""
    progress, level = _Progress(), logger.level
    logger.addHandler(progress)
    logger.setLevel(logging.INFO)
    try:
        yield
    except InputError as error:
        if style == "json" and isinstance(error, NotPositiveSemidefiniteError):
            show(
                json.dumps(
                    {"error": str(error), "witness": [str(Decimal(x)) for x in error.witness]}
                )
            )
        raise _BadInput(str(error)) from None
    except MemoryError:
        raise _BadInput(
            "there is not enough memory for this; try fewer members or digits"
        ) from None
    finally:
        logger.removeHandler(progress)
        logger.setLevel(level)
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", err=True, nl=False)


def check_plot(path: Path | None) -> None:
    if path:
        from exactweights.render.pictures import kind_of

        kind_of(path)


def save_plot(result: object, path: Path | None) -> None:
    if path:
        from exactweights.plots import plot

        plot(result).save(path)
