"""The picture of any result that has one."""

from dataclasses import replace
from typing import Any

from exactweights.audit.picture import of_audit
from exactweights.audit.report import Report
from exactweights.ensemble.frontier import Frontier
from exactweights.ensemble.problem import Problem
from exactweights.ensemble.region import Region, Target
from exactweights.ensemble.rules import Comparison
from exactweights.ensemble.solution import Solution
from exactweights.ensemble.tangency import Tangency
from exactweights.errors import InputError, quote
from exactweights.render import pictures
from exactweights.render.pictures import Picture


def plot(result: Any) -> Picture:
    """Draw a problem, solution or comparison of two or three members; a frontier; or an audit."""
    match result:
        case Problem():
            return pictures.of_rules(result.compare())
        case Comparison():
            return pictures.of_rules(result)
        case Solution(moments, Region(target=Target(means, _)) as region):
            whole = Frontier(moments, means, replace(region, target=None))
            return pictures.of_frontier(whole, result)
        case Solution():
            return pictures.of_rules(result.compare())
        case Tangency(moments=moments, means=means, region=region):
            return pictures.of_frontier(Frontier(moments, means, region), result)
        case Frontier():
            return pictures.of_frontier(result)
        case Report():
            return of_audit(result)
    raise InputError(
        f"{quote(type(result).__name__)} has no picture; give a rational problem, its solution, "
        "comparison or frontier, or the report of an audit"
    )
