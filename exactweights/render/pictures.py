"""Pictures of results. Floats place the ink; each label is exact, or is marked as rounded."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq

from exactweights.ensemble.frontier import Corner, Frontier
from exactweights.ensemble.rules import Comparison, own_rule
from exactweights.ensemble.solution import Solution
from exactweights.ensemble.tangency import Tangency
from exactweights.errors import InputError, listing, require
from exactweights.exact.display import decimal, printable
from exactweights.exact.doubles import Reals
from exactweights.exact.matrix import ONE, Matrix, Vector, dot, from_double, to_double
from exactweights.qp.bounds import Bounds
from exactweights.qp.statement import Row
from exactweights.storage import files

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

KINDS = ("png", "svg", "pdf")
# Okabe and Ito's colours, which stay apart for the colour-blind.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000")
MARKERS = "osD^vP*"
MOST_LABELS = 12


@dataclass(frozen=True, eq=False)
class Picture:
    figure: "Figure"  # Matplotlib's, for changes of your own

    def save(self, path: str | Path) -> None:
        """Write the format that the suffix names: .png, .svg or .pdf."""
        files.write(Path(path), self._content(kind_of(Path(path))))

    def _content(self, kind: str, dpi: int = 150) -> bytes:
        content = io.BytesIO()
        self.figure.savefig(content, format=kind, dpi=dpi, bbox_inches="tight")
        return content.getvalue()

    def _repr_png_(self) -> bytes:
        return self._content("png", 75)

    def __repr__(self) -> str:
        return "<Picture>"


def kind_of(path: Path) -> str:
    """Also a check, before any long work, that the picture can be made."""
    require("matplotlib", "plot")
    kind = path.suffix.lower()[1:]
    if kind not in KINDS:
        raise InputError(f"{path} must end in .png, .svg or .pdf")
    return kind


def canvas(across: str, up: str) -> "Axes":
    require("matplotlib", "plot")
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6.4, 4.8)).add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(_plain(across))
    axes.set_ylabel(_plain(up))
    return axes


def finished(axes: "Axes", title: str) -> Picture:
    axes.set_title(_plain(title), loc="left")
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, labelspacing=0.9)
    figure: Any = axes.figure
    return Picture(figure)


def _plain(text: str) -> str:
    """A pair of dollar signs would be set as mathematics."""
    return printable(text).replace("$", r"\$")


def _label(value: fmpq) -> str:
    return str(value) if value.height_bits() <= 20 else decimal(value, 5)


def doubles(matrix: Matrix) -> Reals:
    values = matrix.doubles()
    if matrix.ints.any() and not 1e-100 < np.abs(values).max() < 1e100:
        raise InputError("the numbers are too large or too small to draw; rescale them")
    return values


def _marks(rules: Comparison) -> Iterator[tuple[Reals, dict[str, Any]]]:
    """Each point that some rule reaches, and how to mark it."""
    sharing: dict[tuple[fmpq, ...], list[str]] = {}
    for name, rule in rules.items():
        sharing.setdefault(tuple(rule.exact_weights), []).append(name)
    answer = own_rule(rules.region) or ("nonnegative" if rules.bounds else "optimal")
    for k, (weights, names) in enumerate(sharing.items()):
        values = (
            f"w = ({', '.join(map(_label, weights))}), risk {_label(rules[names[0]].exact_risk)}"
        )
        look = -1 if answer in names else k % (len(COLOURS) - 1)
        yield (
            doubles(Matrix.column(weights))[:, 0],
            {
                "label": f"{', '.join(names).replace('_', ' ')}\n{values}",
                "marker": MARKERS[look],
                "color": COLOURS[look],
                "s": 130 if look == -1 else 55,
                "edgecolors": "white",
                "zorder": 3,
                "clip_on": False,
            },
        )


def of_rules(rules: Comparison) -> Picture:
    size = len(rules.names)
    if rules.region.free_sum or rules.region.intercept:
        raise InputError("the risk is drawn for weights that sum to one, with no intercept")
    if size not in (2, 3):
        raise InputError(
            f"the risk can be drawn for 2 or 3 members, not {size}; pick with --columns"
        )
    return (_curve if size == 2 else _contours)(rules, doubles(rules.matrix), list(_marks(rules)))


def _curve(rules: Comparison, M: Reals, marks: list[tuple[Reals, dict[str, Any]]]) -> Picture:
    axes, firsts = canvas(f"weight of {rules.names[0]}", "risk"), [0, 1, *(w[0] for w, _ in marks)]
    margin = (max(firsts) - min(firsts)) / 8
    t = np.linspace(min(firsts) - margin, max(firsts) + margin, 300)
    inside = t[_room(rules, np.array([t, 1 - t])) >= 0]
    span = allowed(rules.bounds, t[0], t[-1]) if rules.bounds else (0, 1)
    if rules.region.constraints:
        span = (inside[0], inside[-1]) if inside.size else (t[0], t[0])
    axes.axvspan(span[0], span[1], color="0.94", label=_shading(rules), zorder=0)
    axes.plot(t, risks_of(M, np.array([t, 1 - t])), color="0.35")
    for w, style in marks:
        axes.scatter(w[0], w @ M @ w, **style)
    return finished(axes, f"The risk of combining {rules.names[0]} and {rules.names[1]}")


def _shading(rules: Comparison) -> str:
    if rules.region.constraints:
        return "within the constraints"
    return "within the bounds" if rules.bounds else "no negative weight"


def _room(rules: Comparison, weights: Reals) -> Reals:
    """How far the weights along the first axis are inside the region; negative outside it."""
    size, rows = len(rules.names), list(rules.region.constraints)
    bounds = rules.bounds if rules.bounds or rows else Bounds.nonnegative(size)
    rows += (
        Row("", {i: ONE}, *x) for i, x in enumerate(zip(bounds.lower, bounds.upper, strict=True))
    )
    gaps = [
        sign * (sum(to_double(x) * weights[j] for j, x in row.terms.items()) - to_double(limit))
        + 0 * weights[0]
        for row in rows
        for sign, limit in ((1, row.lower), (-1, row.upper))
        if limit is not None
    ]
    return np.asarray(np.min(gaps, axis=0))


def allowed(bounds: Bounds, low: float, high: float) -> Reals:
    """The least and the greatest first weight in this range that two members' bounds allow."""
    firsts = (bounds.clip(0, 1 - bounds.clip(1, 1 - from_double(end))) for end in (low, high))
    return np.array(list(map(to_double, firsts)))


def risks_of(M: Reals, weights: Reals) -> Reals:
    """Of the weights along the first axis."""
    return np.asarray(np.einsum("i...,ij,j...->...", weights, M, weights)).clip(0)


def _contours(rules: Comparison, M: Reals, marks: list[tuple[Reals, dict[str, Any]]]) -> Picture:
    axes, corners = canvas("", ""), np.array([[0, 1, 0.5], [0, 0, 0.75**0.5]])
    points = np.column_stack([corners, *(corners @ w for w, _ in marks)])
    margin = np.ptp(points, axis=1).max() / 8
    x, y = np.meshgrid(*(np.linspace(p.min() - margin, p.max() + margin, 200) for p in points))
    to_weights = np.linalg.inv(np.vstack([corners, np.ones(3)]))
    weights = np.tensordot(to_weights, np.array([x, y, np.ones_like(x)]), 1)
    risks = risks_of(M, weights)
    axes.contourf(x, y, _room(rules, weights), [0, np.inf], colors="0.94", zorder=0)
    axes.fill([], [], color="0.94", label=_shading(rules))
    least = to_double(rules["optimal"].exact_risk)
    if (height := risks.max() - least) > 1e-9 * risks.max():
        # The rise is quadratic, so these contours lie evenly apart.
        levels = least + height * np.linspace(0.07, 0.9, 9) ** 2
        lines = axes.contour(x, y, risks, levels, colors="0.55", linewidths=0.8)
        axes.clabel(lines, fmt=" %.3g ", fontsize=8, inline_spacing=14)
    axes.fill(*corners, facecolor="none", edgecolor="0.2")
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    for name, at, rise in zip(rules.names, corners.T, (-16, -16, 10), strict=True):
        axes.annotate(
            _plain(name),
            tuple(at),
            (0, rise),
            textcoords="offset points",
            ha="center",
            bbox=backing,
        )
    for w, style in marks:
        axes.scatter(*corners @ w, **style)
    axes.set_aspect("equal")
    axes.set_axis_off()
    return finished(axes, f"Contours of the risk over the weights of {listing(rules.names)}")


def of_frontier(frontier: Frontier, point: Solution | Tangency | None = None) -> Picture:
    axes = canvas("square root of the risk", "mean")
    corners = frontier.corners
    means = frontier.means
    deviations = np.sqrt(doubles(frontier.moments.matrix).diagonal())
    heights = doubles(Matrix.column(means))[:, 0]
    axes.scatter(deviations, heights, color="0.6", s=14, label="members")
    for name, x, y in zip(frontier.names, deviations, heights, strict=True):
        if len(means) <= MOST_LABELS:
            axes.annotate(_plain(name), (x, y), (6, -3), textcoords="offset points", color="0.4")
    mean = None if point is None else dot(means, point.exact_weights)
    reached = [*means, *([] if mean is None else [mean])]
    axes.plot(*_trace(frontier, reached), color=COLOURS[0])
    across, down = _trace(frontier.mirrored, [-x for x in reached])
    if min(down) < max(down):
        axes.plot(across, np.negative(down), "--", color=COLOURS[0], label="not efficient")
    _mark_corners(axes, corners)
    if point and mean is not None:
        kind = "tangency" if isinstance(point, Tangency) else "target"
        label = f"{kind}: mean {_label(mean)}, risk {_label(point.exact_risk)}"
        x, y = to_double(point.exact_risk) ** 0.5, to_double(mean)
        axes.scatter(x, y, 130, "black", marker="*", zorder=4, label=label)
    if isinstance(point, Tangency):
        rate, beyond = to_double(point.exact_riskless), 1.4
        label = f"capital market line, from {_label(point.exact_riskless)}"
        axes.plot(
            [0, beyond * x], [rate, rate + beyond * (y - rate)], color=COLOURS[1], label=label
        )
    axes.margins(0.12, 0.06)
    return finished(axes, "The efficient frontier and its corners")


def _mark_corners(axes: "Axes", corners: Sequence[Corner]) -> None:
    places = np.array([[to_double(c.exact_risk) ** 0.5, to_double(c.exact_mean)] for c in corners])
    axes.scatter(places[:, 0], places[:, 1], color=COLOURS[0], s=22, zorder=3)
    groups: list[list[int]] = []  # of corners too close to number apart
    for k in np.unique(np.linspace(0, len(corners) - 1, MOST_LABELS).round().astype(int)):
        mean, risk = _label(corners[k].exact_mean), _label(corners[k].exact_risk)
        axes.scatter([], [], color=COLOURS[0], s=22, label=f"{k + 1}: mean {mean}, risk {risk}")
        if (
            groups
            and (abs(places[k] - places[groups[-1][0]]) < np.array(axes.dataLim.size) / 24).all()
        ):
            groups[-1].append(k)
        else:
            groups.append([k])
    for group in groups:
        numbers = ", ".join(str(k + 1) for k in group)
        axes.annotate(
            numbers,
            places[group[0]],
            (-6, 1),
            textcoords="offset points",
            ha="right",
            color=COLOURS[0],
        )


def _trace(frontier: Frontier, means: Vector) -> tuple[Sequence[float], Sequence[float]]:
    """Points along the frontier. Without a top, it goes a little past the given means."""
    corners, deviations, heights = frontier.corners, [], []
    doubles(Matrix.column([*means, corners[0].risk_at(max(means))]))  # which refuses the undrawable
    reach = max(*means, corners[0].exact_mean) + ((max(means) - min(means)) or ONE) / 4
    for corner, end in zip(corners, [reach, *(c.exact_mean for c in corners)], strict=False):
        gains = np.linspace(to_double(end - corner.exact_mean) if corner.onward else 0, 0, 40)
        slope, curvature = map(to_double, corner.onward) if corner.onward else (0, 0)
        deviations += list(
            np.sqrt(to_double(corner.exact_risk) + gains * (slope + gains * curvature))
        )
        heights += list(to_double(corner.exact_mean) + gains)
    return deviations, heights
