"""What a solver gave back, brought to plain doubles or to the reason why it is no answer."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactweights.errors import quote


@dataclass(frozen=True)
class Answer:
    weights: tuple[float, ...] = ()
    failure: str = ""  # continues a sentence: "The solver ..."
    cause: str = ""  # the same for failures of one kind: "hung", or the name of an exception
    warning: str = ""  # the first that the solver gave

    @staticmethod
    def of(returned: Any, size: int) -> "Answer":
        """A list, a series, a row or a column of real numbers."""
        try:
            array = np.asarray(returned)
            numeric = array.dtype.kind in "fiuO" and returned is not None
            weights = tuple(map(float, array.flat)) if numeric else None
        except (TypeError, ValueError, OverflowError):
            weights = None
        if weights is None:
            return Answer(failure=f"returned {quote(returned)}, not an array of real numbers")
        if array.shape not in ((size,), (size, 1), (1, size)):
            return Answer(failure=f"returned the shape {array.shape} for {size} members")
        if not all(map(math.isfinite, weights)):
            return Answer(failure=f"returned {next(x for x in weights if not math.isfinite(x))}")
        return Answer(weights)
