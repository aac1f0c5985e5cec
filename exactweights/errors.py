"""The errors that users see. Each message names the offending value and the remedy."""

from difflib import get_close_matches
from fractions import Fraction
from importlib.util import find_spec


class InputError(ValueError):
    """Input that cannot be used as it stands. The command line exits with status 2."""


class NotPositiveSemidefiniteError(InputError):
    """A matrix M that is no covariance: the integer vector `witness` has v'Mv = `value` < 0."""

    def __init__(self, message: str, witness: tuple[int, ...], value: Fraction) -> None:
        super().__init__(message, witness, value)
        self.witness = witness
        self.value = value

    def __str__(self) -> str:
        return str(self.args[0])


def require(module: str, extra: str) -> None:
    """Refuse a job that needs an optional library, unless that is installed."""
    if find_spec(module) is None:
        raise InputError(
            f"this needs {module}, which is not installed; in the clone of exactweights, run: "
            f'pip install ".[{extra}]"'
        )


def quote(value: object) -> str:
    """Show a user's value inside a message, cut short if it is long."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):  # a huge integer, or deep nesting
        return f"a very large {type(value).__name__}"
    return text if len(text) <= 60 else f"{text[:40]}...{text[-12:]}"


def suggestion(name: str, known: "list[str] | tuple[str, ...]") -> str:
    """The remedy for a name that is not known."""
    close = get_close_matches(name[:100], known, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {listing(known, 20)}"


def listing(items: "list[str] | tuple[str, ...]", most: int = 12) -> str:
    """Join names for a message.

    >>> listing(["a", "b", "c"], most=2)
    'a, b and 1 more'
    """
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"
