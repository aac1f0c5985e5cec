"""The frame of a chart in SVG: its scales, its grid, and the places of points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactweights.exact.doubles import Reals

LEFT, RIGHT, TOP, BOTTOM = 56, 388, 12, 262  # of a chart, in a picture of 400 by 310


@dataclass(frozen=True)
class Axis:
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
class Chart:
    x: Axis
    y: Axis

    @staticmethod
    def of(across: Sequence[float], up: Sequence[float]) -> "Chart":
        return Chart(Axis(across[0], across[1], LEFT, RIGHT), Axis(up[0], up[1], BOTTOM, TOP))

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

    def band(self, across: Reals) -> str:
        left, right = self.x.place(across)
        return f'<rect x="{left}" y="{TOP}" width="{right - left:.1f}" height="{BOTTOM - TOP}"/>'
