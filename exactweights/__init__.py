"""Exact optimal ensemble weights: minimise w'Mw over weights that sum to one, with a proof."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exactweights.errors import InputError, NotPositiveSemidefiniteError

if TYPE_CHECKING:
    from exactweights.claims import check, check_always, check_claims, check_text
    from exactweights.ensemble.contributions import Contributions
    from exactweights.ensemble.floating import Approximation
    from exactweights.ensemble.frontier import Frontier
    from exactweights.ensemble.heldout import HeldOut
    from exactweights.ensemble.problem import Problem, SymbolicProblem, cross_validate
    from exactweights.ensemble.rules import Comparison, Rule
    from exactweights.ensemble.solution import Solution
    from exactweights.ensemble.sums import Sums
    from exactweights.ensemble.symbolic_solution import SymbolicSolution
    from exactweights.ensemble.tangency import Tangency
    from exactweights.plots import plot
    from exactweights.qp.quadratic import QuadraticProgram
    from exactweights.qp.result import Result
    from exactweights.reasoning.deciding import prove
    from exactweights.reasoning.decision import Decision
    from exactweights.render.explorer import explore

__all__ = [
    "Approximation",
    "Comparison",
    "Contributions",
    "Decision",
    "Frontier",
    "HeldOut",
    "InputError",
    "NotPositiveSemidefiniteError",
    "Problem",
    "QuadraticProgram",
    "Result",
    "Rule",
    "Solution",
    "Sums",
    "SymbolicProblem",
    "SymbolicSolution",
    "Tangency",
    "check",
    "check_always",
    "check_claims",
    "check_text",
    "cross_validate",
    "explore",
    "plot",
    "prove",
]

# Imported on first use, so that `--help` and the verifier do not wait for NumPy and FLINT.
_HOMES = {
    "Approximation": "ensemble.floating",
    "Comparison": "ensemble.rules",
    "Contributions": "ensemble.contributions",
    "Frontier": "ensemble.frontier",
    "explore": "render.explorer",
    "plot": "plots",
    "prove": "reasoning.deciding",
    "Decision": "reasoning.decision",
    "HeldOut": "ensemble.heldout",
    "Sums": "ensemble.sums",
    "cross_validate": "ensemble.problem",
    "Problem": "ensemble.problem",
    "SymbolicProblem": "ensemble.problem",
    "QuadraticProgram": "qp.quadratic",
    "Result": "qp.result",
    "Tangency": "ensemble.tangency",
    "Rule": "ensemble.rules",
    "Solution": "ensemble.solution",
    "SymbolicSolution": "ensemble.symbolic_solution",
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
