"""Exact optimal ensemble weights: minimise w'Mw over weights that sum to one, with a proof."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exactweights.errors import InputError, NotPositiveSemidefiniteError

if TYPE_CHECKING:
    from exactweights.weights.floating import Approximation
    from exactweights.weights.problem import Problem
    from exactweights.weights.rules import Comparison, Rule
    from exactweights.weights.solution import Solution
    from exactweights.weights.symbolic_solution import SymbolicSolution

__all__ = [
    "Approximation",
    "Comparison",
    "InputError",
    "NotPositiveSemidefiniteError",
    "Problem",
    "Rule",
    "Solution",
    "SymbolicSolution",
]

# Imported on first use, so that `--help` and the verifier do not wait for NumPy and FLINT.
_HOMES = {
    "Approximation": "floating",
    "Comparison": "rules",
    "Problem": "problem",
    "Rule": "rules",
    "Solution": "solution",
    "SymbolicSolution": "symbolic_solution",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"exactweights.weights.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
