"""The picture of any result that has one."""

from typing import Any

from exactweights.audit.picture import of_audit
from exactweights.audit.report import Report
from exactweights.errors import InputError, quote
from exactweights.formats import pictures
from exactweights.formats.pictures import Picture
from exactweights.weights.frontier import Frontier
from exactweights.weights.problem import Problem
from exactweights.weights.rules import Comparison, compare
from exactweights.weights.solution import Solution


def plot(result: Any) -> Picture:
    """Draw a problem, solution or comparison of two or three members; a frontier; or an audit."""
    match result:
        case Problem():
            return pictures.of_rules(result.compare())
        case Comparison():
            return pictures.of_rules(result)
        case Solution(moments, optimum, None):
            return pictures.of_rules(compare(moments, optimum.program.bounds))
        case Solution(moments, optimum, means) if means is not None:
            return pictures.of_frontier(Frontier(moments, means, optimum.program.bounds), result)
        case Frontier():
            return pictures.of_frontier(result)
        case Report():
            return of_audit(result)
    raise InputError(
        f"{quote(type(result).__name__)} has no picture; give a rational problem, its solution, "
        "comparison or frontier, or the report of an audit"
    )
