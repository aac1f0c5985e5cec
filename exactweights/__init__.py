"""Exact optimal ensemble weights: minimise w'Mw over weights that sum to one, with a proof."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exactweights.errors import InputError, NotPositiveSemidefiniteError

if TYPE_CHECKING:
    from exactweights.claims import check, check_always, check_claims, check_text
    from exactweights.formats.explorer import explore
    from exactweights.plots import plot
    from exactweights.weights.contributions import Contributions
    from exactweights.weights.floating import Approximation
    from exactweights.weights.frontier import Frontier
    from exactweights.weights.heldout import HeldOut
    from exactweights.weights.problem import Problem, cross_validate
    from exactweights.weights.rules import Comparison, Rule
    from exactweights.weights.solution import Solution
    from exactweights.weights.sums import Sums
    from exactweights.weights.symbolic_solution import SymbolicSolution

__all__ = [
    "Approximation",
    "Comparison",
    "Contributions",
    "Frontier",
    "HeldOut",
    "InputError",
    "NotPositiveSemidefiniteError",
    "Problem",
    "Rule",
    "Solution",
    "Sums",
    "SymbolicSolution",
    "check",
    "check_always",
    "check_claims",
    "check_text",
    "cross_validate",
    "explore",
    "plot",
]

# Imported on first use, so that `--help` and the verifier do not wait for NumPy and FLINT.
_HOMES = {
    "Approximation": "weights.floating",
    "Comparison": "weights.rules",
    "Contributions": "weights.contributions",
    "Frontier": "weights.frontier",
    "explore": "formats.explorer",
    "plot": "plots",
    "HeldOut": "weights.heldout",
    "Sums": "weights.sums",
    "cross_validate": "weights.problem",
    "Problem": "weights.problem",
    "Rule": "weights.rules",
    "Solution": "weights.solution",
    "SymbolicSolution": "weights.symbolic_solution",
}
_HOMES |= dict.fromkeys(("check", "check_always", "check_claims", "check_text"), "claims")


def __getattr__(name: str) -> Any:
    if name in ("audit", "teaching", "testing"):
        return import_module(f"exactweights.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"exactweights.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
