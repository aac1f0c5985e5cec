"""The correlation explorer: one page, whose script only shows frames that were computed here."""

import json
import math
from dataclasses import dataclass
from html import escape
from importlib.resources import files as resources
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
from flint import fmpq

from exactweights.ensemble.moments import Moments
from exactweights.ensemble.problem import Problem
from exactweights.ensemble.sweep import Setting, sweep
from exactweights.exact.display import brief, decimal, printable, rounded, surd, sympy_number
from exactweights.exact.doubles import Reals
from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector, to_double
from exactweights.exact.numbers import to_rational
from exactweights.qp.bounds import Bounds
from exactweights.render.chart import Chart
from exactweights.render.pictures import allowed, doubles, risks_of
from exactweights.storage import files

MOST_BITS = 40
POINTS = 32  # along the frontier


@dataclass(frozen=True, eq=False, repr=False)
class Explorer:
    html: str

    def save(self, path: str | Path) -> None:
        files.write(Path(path), self.html)

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts" style="width: 100%; height: 640px; border: 0"'
        return (
            f'<iframe title="Correlation explorer" {frame} srcdoc="{escape(self.html)}"></iframe>'
        )

    def __repr__(self) -> str:
        return "<Explorer: run this in Jupyter, or save it as a page>"


def explore(
    problem: Problem,
    means: Any = None,
    *,
    nonnegative: bool = False,
    lower: Any = None,
    upper: Any = None,
    step: Any = "1/100",
) -> Explorer:
    """A page with a slider for the correlation of two members' errors."""
    given = None if means is None else problem.members.vector(means, "means")[0].entries()
    bounds = problem.members.bounds(nonnegative, lower, upper)
    moments, shortened = _short(problem.moments)
    settings = list(sweep(moments, bounds, stride := to_rational(step, "the step")))
    M, C = doubles(moments.matrix), doubles(moments.covariance)
    names = [escape(printable(name)) for name in moments.members.names]
    own = C[0, 1] / math.sqrt(C[0, 0] * C[1, 1]) if C[0, 0] * C[1, 1] > 0 else 0.0
    opening = min(settings, key=lambda setting: abs(to_double(setting.correlation) - own))
    means = given or [ONE, ZERO]
    top, other = doubles(Matrix.column(means))[:, 0]
    # The view holds each member alone, the first optimum, and the others unless they are far out.
    firsts = [
        0,
        1,
        float(opening.weights[0]),
        *(np.clip(float(s.weights[0]), -1, 2) for s in settings),
    ]
    margin = (max(firsts) - min(firsts)) / 6
    reach = min(firsts) - margin, max(firsts) + margin
    gap = top - other if abs(top - other) > 1e-9 * abs(top) else abs(top) or 1
    tallest = 1.5 * (max(M.max(), float(opening.risk)) or 1)
    curve = Chart.of(reach, (0, tallest))
    frontier = Chart.of((0, tallest**0.5), sorted(other + t * gap for t in reach))
    span = allowed(bounds, *reach)
    frames = [_frame(setting, means, span, curve, frontier) for setting in settings]
    alone = zip(
        curve.points([1, 0], M.diagonal()),
        frontier.points(M.diagonal() ** 0.5, [top, other]),
        strict=True,
    )
    members = ["", ""]
    for name, places in zip(names, alone, strict=True):
        for k, place in enumerate(places):
            members[k] += (
                f'<g transform="translate({place})"><circle r="4"/><text y="-9">{name}</text></g>'
            )
    template = Template(resources(__package__).joinpath("explorer.html").read_text("utf-8"))
    return Explorer(
        template.substitute(
            first=names[0],
            second=names[1],
            facts=_facts(moments, given, bounds, shortened),
            step=repr(to_double(stride)),
            start=decimal(opening.correlation),
            shade=curve.band(span) if bounds else "",
            mean="mean" if given else f"weight of {names[0]}",
            mean_row="" if given else "hidden",
            curve_grid=curve.grid(),
            frontier_grid=frontier.grid(),
            curve_members=members[0],
            frontier_members=members[1],
            frames=json.dumps(frames, separators=(",", ":")).replace("<", "\\u003c"),
        )
    )


def _short(moments: Moments) -> tuple[Moments, bool]:
    """The problem, rounded if its numbers are so long that no reader could use their surds."""
    variances, bias = moments.covariance.diagonal(), moments.bias.entries() if moments.bias else []
    if len(variances) != 2 or all(x.height_bits() <= MOST_BITS for x in [*variances, *bias]):
        return moments, False
    first, second, *biases = (to_rational(rounded(x, 6)[0], "") for x in [*variances, *bias])
    cross = moments.covariance[0, 1] * fmpq(9999, 10000)  # which only places the slider
    C = [[first, cross], [cross, second]]
    return Problem.from_covariance(C, biases or None, moments.members.names).moments, True


def _facts(moments: Moments, means: Vector | None, bounds: Bounds, shortened: bool) -> str:
    pairs = {
        "variances": moments.covariance.diagonal(),
        "biases": moments.bias.entries() if moments.bias is not None and moments.biased else (),
        "means": means or (),
        "lower bounds": bounds.lower,
        "upper bounds": bounds.upper,
    }
    said = (
        f"The {what} are {' and '.join('none' if x is None else brief(x) for x in pair)}."
        for what, pair in pairs.items()
        if any(x is not None for x in pair)
    )
    rounding = " Variances and biases are rounded to 6 digits." if shortened else ""
    return escape(" ".join(said)) + rounding


def _frame(
    setting: Setting, means: Vector, span: Reals, curve: Chart, frontier: Chart
) -> dict[str, Any]:
    M, (top, other) = np.array(setting.matrix, dtype=float), map(to_double, means)
    best, risk = float(setting.weights[0]), float(setting.risk)

    def risks(t: Reals) -> Reals:
        return risks_of(M, np.array([t, 1 - t]))

    # A parabola is one Bezier curve. Its control point follows from its ends and its middle.
    ends = np.linspace(curve.x.low, curve.x.high, 3)
    left, middle, right = risks(ends)
    a, control, b = curve.points(ends, [left, 2 * middle - (left + right) / 2, right])
    # The frontier bends most at the least risk, so the points crowd there.
    turn, spread = np.clip(best, *span), np.linspace(0, 1, POINTS // 2) ** 2
    halves = [turn + (end - turn) * spread for end in span]
    below, above = (
        " ".join(frontier.points(risks(t) ** 0.5, other + t * (top - other))) for t in halves
    )
    mean = setting.weights.dot(list(map(sympy_number, means))).expand()
    values = {
        "first": setting.weights[0],
        "second": setting.weights[1],
        "risk": setting.risk,
        "mean": mean,
    }
    note = "" if setting.unique else "Other weights do just as well here."
    if not ends[0] <= best <= ends[2]:
        note = "The optimum lies outside the charts."
    return {
        "text": {
            "correlation": decimal(setting.correlation),
            "note": note,
            **{key: surd(value) for key, value in values.items()},
            **{f"{key}-rounded": _rounded(value) for key, value in values.items()},
        },
        "paths": {
            "curve": f"M{a}Q{control} {b}",
            "efficient": f"M{above if top >= other else below}",
            "inefficient": f"M{below if top >= other else above}",
        },
        "marks": {
            "curve-optimum": curve.points(best, risk)[0],
            "frontier-optimum": frontier.points(max(risk, 0) ** 0.5, float(mean))[0],
        },
    }


def _rounded(value: Any) -> str:
    if value.is_Rational:
        return (
            ""
            if value.q == 1
            else decimal(fmpq(value.p, value.q)).replace("~", "\N{ALMOST EQUAL TO} ")
        )
    return f"\N{ALMOST EQUAL TO} {value.evalf(6)}"
