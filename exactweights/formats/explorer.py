"""The correlation explorer: one page, whose script only shows frames that were computed here."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files as resources
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
from flint import fmpq

from exactweights.exact.display import brief, decimal, printable, sympy_number
from exactweights.exact.doubles import Reals
from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector, to_double
from exactweights.exact.numbers import to_rational
from exactweights.formats import files
from exactweights.formats.pictures import allowed, doubles, risks_of
from exactweights.weights.bounds import Bounds
from exactweights.weights.moments import Moments, from_covariance
from exactweights.weights.problem import Problem
from exactweights.weights.sweep import Setting, sweep

LEFT, RIGHT, TOP, BOTTOM = 56, 388, 12, 262  # of a chart, in a picture of 400 by 310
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
    moments = problem.rational("explore")
    column = None if means is None else moments.members.vector(means, "means")[0].entries()
    return page(moments, column, moments.members.bounds(nonnegative, lower, upper), step)


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    start: int  # in the picture
    end: int

    def place(self, values: Any) -> Reals:
        shares = (np.asarray(values, dtype=float) - self.low) / (self.high - self.low)
        return np.asarray(self.start + shares.clip(-1e4, 1e4) * (self.end - self.start)).round(1)

    def ticks(self) -> list[tuple[float, str]]:
        power = 10.0 ** math.floor(math.log10((self.high - self.low) / 6))
        step = next(k * power for k in (1, 2, 5, 10) if (self.high - self.low) / (k * power) <= 6)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(float(self.place(k * step)), f"{k * step:.12g}") for k in counts]


@dataclass(frozen=True)
class _Chart:
    x: _Axis
    y: _Axis

    @staticmethod
    def of(across: Sequence[float], up: Sequence[float]) -> "_Chart":
        return _Chart(_Axis(across[0], across[1], LEFT, RIGHT), _Axis(up[0], up[1], BOTTOM, TOP))

    def points(self, x: Any, y: Any) -> list[str]:
        pairs = zip(self.x.place(x).flat, self.y.place(y).flat, strict=True)
        return [f"{a:g},{b:g}" for a, b in pairs]

    def grid(self) -> str:
        across = (
            f'<path d="M{at},{TOP}V{BOTTOM}"/><text x="{at}" y="{BOTTOM + 16}">{label}</text>'
            for at, label in self.x.ticks()
        )
        up = (
            f'<path d="M{LEFT},{at}H{RIGHT}"/>'
            f'<text class="up" x="{LEFT - 5}" y="{at + 4:.1f}">{label}</text>'
            for at, label in self.y.ticks()
        )
        return "".join([*across, *up])


def page(moments: Moments, given: Vector | None, bounds: Bounds, step: Any) -> Explorer:
    moments, shortened = _short(moments)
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
    curve = _Chart.of(reach, (0, tallest))
    frontier = _Chart.of((0, tallest**0.5), sorted(other + t * gap for t in reach))
    span = allowed(bounds, *reach)
    left, right = curve.x.place(span)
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
            facts=_facts(moments, given, bounds)
            + " Variances and biases are rounded to 6 digits." * shortened,
            step=repr(to_double(stride)),
            start=decimal(opening.correlation),
            shade=f'<rect x="{left}" y="{TOP}" width="{right - left:.1f}" height="{BOTTOM - TOP}"/>'
            * bool(bounds),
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
    first, second, *biases = (
        to_rational(decimal(x, 6).lstrip("~"), "") for x in [*variances, *bias]
    )
    cross = moments.covariance[0, 1] * fmpq(9999, 10000)  # which only places the slider
    C = [[first, cross], [cross, second]]
    return from_covariance(C, biases or None, moments.members.names, "decimal", None), True


def _facts(moments: Moments, means: Vector | None, bounds: Bounds) -> str:
    biased = moments.bias is not None and moments.bias.ints.any()
    pairs = {
        "variances": moments.covariance.diagonal(),
        "biases": moments.bias.entries() if moments.bias is not None and biased else (),
        "means": means or (),
        "least weights": bounds.lower,
        "greatest weights": bounds.upper,
    }
    said = (
        f"The {what} are {' and '.join('unlimited' if x is None else brief(x) for x in pair)}."
        for what, pair in pairs.items()
        if any(x is not None for x in pair)
    )
    return escape(" ".join(said))


def _frame(
    setting: Setting, means: Vector, span: Reals, curve: _Chart, frontier: _Chart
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
    return {
        "text": {
            "correlation": decimal(setting.correlation),
            "note": "Other weights do just as well here." * (not setting.unique)
            + "The optimum lies outside the charts." * (not ends[0] <= best <= ends[2]),
            **{key: _exact(value) for key, value in values.items()},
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


def _exact(value: Any) -> str:
    """A fraction, or a surd over one denominator, such as (3 + 2√5)/7."""
    if value.is_Rational:
        return str(value)
    whole, surd = value.expand().as_coeff_Add()
    part, root = surd.as_coeff_Mul()
    bottom = math.lcm(whole.q, part.q)
    top = f"{abs(part) * bottom if abs(part) * bottom != 1 else ''}\N{SQUARE ROOT}{root**2}"
    top = f"{whole * bottom} {'-+'[bool(part > 0)]} {top}" if whole else "-" * bool(part < 0) + top
    return top if bottom == 1 else f"({top})/{bottom}"


def _rounded(value: Any) -> str:
    if value.is_Rational:
        return (
            ""
            if value.q == 1
            else decimal(fmpq(value.p, value.q)).replace("~", "\N{ALMOST EQUAL TO} ")
        )
    return f"\N{ALMOST EQUAL TO} {value.evalf(6)}"
