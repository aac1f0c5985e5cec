"""An audit as a picture: correct digits against the condition number."""

import numpy as np

from exactweights.audit.report import Report
from exactweights.audit.truth import EPSILON, ROUNDINGS
from exactweights.render.pictures import COLOURS, Picture, canvas, finished

_LOOKS = {"correct": (2, "o"), "inaccurate": (1, "s"), "wrong": (5, "v"), "failed": (6, "x")}


def of_audit(report: Report) -> Picture:
    axes = canvas("condition number", "correct digits of the weights")
    for verdict, (colour, marker) in _LOOKS.items():
        found = [result for result in report.results if result.verdict == verdict]
        axes.scatter(
            [result.truth.condition for result in found],
            [-1 if result.digits is None else result.digits for result in found],
            s=18,
            color=COLOURS[colour],
            marker=marker,
            alpha=0.7,
            label=f"{verdict}: {len(found)}",
        )
    conditions = np.array([1, max(10, *(result.truth.condition for result in report.results))])
    line = -np.log10(2 * ROUNDINGS * EPSILON * conditions)
    axes.plot(conditions, line, "--", color="0.4", label="the tolerance\nfor two members")
    axes.set(xscale="log", ylim=(-2, 17))
    axes.set_yticks([-1, 2, 4, 6, 8, 10, 12, 14, 16], ["no answer", *map(str, range(2, 17, 2))])
    return finished(axes, f"Audit of {report.solver}")
